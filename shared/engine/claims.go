package engine

import (
	"context"
	"errors"
)

// Claim is a uniqueness constraint. It gives a key, such as a shop's reference, to one holder, and is
// written in the same transaction as the holder's record.
type Claim struct {
	Key    Key
	Holder string
	// From is the present holder, if the claim is to be taken over. With no From, the key must be free.
	From string
}

// storedClaim is the value of a claim's item.
type storedClaim struct {
	Holder string `store:"target"`
}

func (c *Claim) item() Item { return Item{Key: c.Key, Value: storedClaim{c.Holder}, Claim: c} }

// Linked returns the claim as a linked write, for a transaction that needs a second claim.
func (c *Claim) Linked() Linked { return Linked{items: []Item{c.item()}} }

// HolderOf returns the holder of a claim, or fails with [ErrNotFound].
func (db *DB) HolderOf(ctx context.Context, key Key) (string, error) {
	var claim storedClaim
	err := db.Load(ctx, key, &claim)
	return claim.Holder, err
}

// ClaimIfFree returns a claim on the first of the keys that has no holder, or nil if all are taken. It
// is for a claim that only helps to find a record, and so must not make the record's write fail.
func (db *DB) ClaimIfFree(ctx context.Context, holder string, keys ...Key) (*Claim, error) {
	for _, key := range keys {
		if _, err := db.HolderOf(ctx, key); errors.Is(err, ErrNotFound) {
			return &Claim{Key: key, Holder: holder, From: holder}, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, nil
}
