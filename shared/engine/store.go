package engine

import (
	"context"
	"errors"
	"time"

	"hanbeon/shared/engine/record"
)

// Store is a table of items with four indexes, and a table of locks. It knows no kind of record: the
// engine turns each write into items that carry their own keys, conditions and index entries.
//
// Reads by key are strongly consistent. The indexes can lag a write by a moment.
type Store interface {
	// Get fails with [ErrNotFound] for a key that has no item.
	Get(ctx context.Context, key Key) (Stored, error)
	// GetAll returns the items that exist, in the order of their keys. No key may be given twice.
	GetAll(ctx context.Context, keys []Key) ([]Stored, error)
	// Children returns a range of the items stored under a record, sorted by Part.
	Children(ctx context.Context, parent Key, which ChildRange) ([]Stored, error)
	// Commit applies all of a transaction or none of it. After an error that is not one of this
	// package's, the transaction may still have been applied.
	Commit(ctx context.Context, tx Transaction) error

	// List returns one page of index entries, and the cursor of the next page, or "" after the last.
	List(ctx context.Context, query Query) (entries []IndexEntry, next string, err error)
	// Walk calls visit for every index entry in the query's time range, in no particular order. It
	// ignores the query's cursor and limit, and is for ranges that are too large to sort in memory.
	Walk(ctx context.Context, query Query, visit func(IndexEntry)) error
	// DueItems lists the records of one kind that have work due by that time. It also lists those with
	// an unknown outcome, whenever they are due.
	DueItems(ctx context.Context, listPrefix string, dueBy time.Time) ([]DueItem, error)

	// Probe reads from each table and index, to show that they exist and that we may use them.
	Probe(ctx context.Context) error
}

// The errors of a store. If several conditions of a transaction fail, the lock's failure is reported,
// or else that of the earliest item.
var (
	ErrNotFound = errors.New("not found")
	ErrLockLost = errors.New("the lock is no longer ours")
	ErrLocked   = errors.New("the lock is held")
	ErrStale    = errors.New("the record changed since it was read")
	ErrClaimed  = errors.New("the claim has another holder")
	// ErrContended means that the write met another transaction or was throttled, and can be retried.
	ErrContended = errors.New("the write conflicted with another")
)

// The causes of a failed [Store.Probe]. Any other failure may be temporary.
var (
	ErrNoAccess      = errors.New("the table does not exist, or we may not read it")
	ErrIndexBuilding = errors.New("an index is still being built")
	// ErrNoIndex is also the answer during the first minutes of building an index.
	ErrNoIndex = errors.New("an index is missing")
)

// Key is the primary key of an item.
type Key struct {
	// Kind is a word in capitals, such as ORDER.
	Kind string
	// Name is the id of the record, or whatever a claim or a document is about.
	Name string
	// Part is empty for a record's own item. Its events and other child items each have a Part.
	Part string
}

// Child returns the key of an item that is stored under the same record.
func (k Key) Child(part string) Key { return Key{Kind: k.Kind, Name: k.Name, Part: part} }

// Transaction is one atomic write.
type Transaction struct {
	Items    []Item
	LockStep LockStep
	Lock     Lock
	// Now decides whether the lease of another lock holder has expired.
	Now time.Time
}

// Item is one value to put. It is put with no condition, unless it has a Version or a Claim.
type Item struct {
	Key Key
	// Format is the version of the value's stored form. Zero means 1.
	Format int64
	// Value is a struct whose `store` tags name the attributes. A store may keep the value itself, so
	// nobody changes it afterwards.
	Value any

	// Version is set on a record, and is its optimistic lock: the stored item must have the version
	// before it. Version 1 requires that the key has no item yet.
	Version int64
	// Claim is set on a claim, and requires that the key is free or held by Claim.From.
	Claim *Claim

	Listing Listing
	// Due is the record's entry in the Due index, under the lists that start with DuePrefix.
	Due       record.Due
	DuePrefix string
	// Wake makes the table's stream start the dispatch function for this item.
	Wake bool
}

// Stored is an item that was read and is not decoded yet.
type Stored struct {
	Key    Key
	Format int64
	// Decode fills the struct that into points to. The struct may share memory with the store.
	Decode func(into any) error
}

// DueItem is an entry of the Due index: a record's id, and its timers as of some recent write.
type DueItem struct {
	ID string
	record.Due
	// OldFormat is set on an entry that was written before timers had queues. See [Kind.UpgradeTimer].
	OldFormat bool
}

// ChildRange selects items that are stored under one record.
type ChildRange struct {
	// Prefix starts the Part of every item.
	Prefix string
	// After, if set, skips the items up to and including this Part. It must start with Prefix.
	After string
	// Limit is the most items to return. Zero means no limit.
	Limit int
	// FromEnd makes Limit keep the last items of the range instead of the first. Do not set After with it.
	FromEnd bool
	// Before, if set, leaves out this Part and the later ones. It must start with Prefix, and needs FromEnd.
	Before string
}
