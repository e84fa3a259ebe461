package engine

import (
	"context"
	"errors"
)

// GetAndUpdate is [Table.Update] for a record that all processes share, such as a rate limiter. If the record
// does not exist yet, the change is applied to empty, which also gives the record's id.
func (t *Table[R]) GetAndUpdate(ctx context.Context, empty R, change Change[R]) (R, error) {
	r, err := t.Get(ctx, empty.ID())
	if errors.Is(err, ErrNotFound) {
		if r, err = t.Update(ctx, empty, Options{}, change); !errors.Is(err, ErrStale) {
			return r, err
		}
		r, err = t.Get(ctx, empty.ID()) // another process has just created the record
	}
	if err != nil {
		return empty, err
	}
	return t.Update(ctx, r, Options{}, change)
}

// LinkOrCreate is [Table.Link] for a shared record that may not exist yet. If another process creates the record
// first, the transaction fails as stale and is retried.
func (t *Table[R]) LinkOrCreate(ctx context.Context, empty R, change Change[R]) (Linked, error) {
	r, err := t.GetOrEmpty(ctx, empty)
	if err != nil {
		return Linked{}, err
	}
	linked, _, err := t.LinkRecord(ctx, r, change)
	return linked, err
}

// GetOrEmpty returns the stored record that has the id of empty. If there is no such record, it returns empty.
func (t *Table[R]) GetOrEmpty(ctx context.Context, empty R) (R, error) {
	r, err := t.Get(ctx, empty.ID())
	if errors.Is(err, ErrNotFound) {
		return empty, nil
	}
	return r, err
}
