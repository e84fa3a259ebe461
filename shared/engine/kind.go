package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"hanbeon/shared/engine/record"
)

// Record is a pointer to a struct that is read and written whole. The struct embeds [record.Header].
type Record[R any] interface {
	record.Any
	// Clone returns a copy that can be changed without touching the original.
	Clone() R
	// Check compares the changed record with the stored one, and returns the first broken invariant.
	Check(before R) error
	// WantsDispatch reports whether the record has work that should not wait for the next schedule.
	WantsDispatch(now time.Time) bool
	// MarkStored forgets the new events, once they are stored.
	MarkStored()
}

// Kind is all that the engine and the stores know about one kind of record. Only Name and New are required.
type Kind[R Record[R]] struct {
	// Name is the [Key.Kind] of the record's items.
	Name string
	New  func() R

	// Format is the newest format that this release reads. Zero means 1.
	Format int64
	// FormatOf returns the oldest format that holds the record, and is asked at every write. After a
	// rollback, the previous release can then read every record that uses no new feature. Without
	// FormatOf, every record is written in Format.
	FormatOf func(r R) int64
	// Upgrade runs on every record that is read. It converts an older format to the present one, and
	// can refuse a damaged record. The item itself stays as it is until the record's next write.
	Upgrade func(r R, stored Stored) error
	// UpgradeTimer converts an entry of the Due index that has [DueItem.OldFormat].
	UpgradeTimer func(old record.Timer) []record.Timer

	// Listing returns the record's own index entries. They are computed again for every write.
	Listing func(r R) Listing
	// ClaimListing returns the index entries of a claim that is written with the record.
	ClaimListing func(r R, claim Key) Listing
	// IndexItems returns further items to write with the record. An item has room for only one entry in
	// each index, so a record that needs more has items that do nothing but hold an entry. before is the stored
	// record that r replaces.
	IndexItems func(before, r R, now time.Time) []Item
	// ListPrefix starts the names of the kind's lists of due work and of open cases, so that a function
	// never reads another kind's backlog. A kind with timers or cases needs its own: the orders have the empty one.
	ListPrefix string

	// CreatedAt says whether the record is from before a restore. A kind with events needs it.
	CreatedAt func(r R) time.Time
	// Due returns the record's timers.
	Due func(r R) record.Due
	// Events describes the record's events.
	Events EventKind[R]

	// WriteTries raises the limit on the tries at one write, for a record that many writers change at once.
	WriteTries int
	// Busy returns the error for a caller who finds the record locked. A kind that is never locked has none.
	Busy func(r R) error
	// WithID adds the id to the context's log fields, if it is the id of such a record or of a part of one.
	WithID func(ctx context.Context, id string) context.Context
}

// Key returns the key of the record with that id.
func (k *Kind[R]) Key(id string) Key { return Key{Kind: k.Name, Name: id} }

// AnyKind is a [Kind] of any type of record.
type AnyKind interface {
	name() string
	withID(ctx context.Context, id string) context.Context
	casesPartition() Partition
	eventsPartition() Partition
	decodeAny(stored Stored) (record.Any, error)
	decodeEvent(stored Stored) (record.Event, error)
}

func (k *Kind[R]) name() string { return k.Name }

func (k *Kind[R]) withID(ctx context.Context, id string) context.Context {
	if k.WithID == nil {
		return ctx
	}
	return k.WithID(ctx, id)
}

func (k *Kind[R]) decodeAny(stored Stored) (record.Any, error) { return k.decode(stored) }

// kindOf returns the kind that an item from one of the mixed lists belongs to.
func (db *DB) kindOf(key Key) (AnyKind, error) {
	i := slices.IndexFunc(db.Kinds, func(kind AnyKind) bool { return kind.name() == key.Kind })
	if i < 0 {
		return nil, errors.New("this release does not know the kind")
	}
	return db.Kinds[i], nil
}

// items returns all that one write of a record stores: the record, a claim, the staff action that
// caused the write, the new events, and the kind's index items.
func (k *Kind[R]) items(write Write[R]) []Item {
	r, head := write.Record, write.Record.Head()
	key := k.Key(r.ID())

	value := r.Clone()
	value.MarkStored()
	value.Head().NewAction = nil
	own := Item{
		Key: key, Format: formatToWrite(r, k.FormatOf, k.Format), Value: value, Version: head.Version,
		DuePrefix: k.ListPrefix, Wake: write.Wake,
	}
	if k.Listing != nil {
		own.Listing = k.Listing(r)
	}
	if head.Cases.AnyOpen() {
		own.Listing.Cases = k.casesPartition()
	}
	if k.Due != nil {
		own.Due = k.Due(r)
	}
	items := []Item{own}

	if c := write.Claim; c != nil {
		claim := c.item()
		if k.ClaimListing != nil {
			claim.Listing = k.ClaimListing(r, c.Key)
		}
		items = append(items, claim)
	}
	if head.NewAction != nil {
		items = append(items, actionItem(key, head.Version, *head.NewAction))
	}
	for _, event := range k.newEvents(r) {
		items = append(items, k.eventItem(key, event))
	}
	if k.IndexItems != nil {
		items = append(items, k.IndexItems(*cmp.Or(write.Before, new(k.New())), r, write.Now)...)
	}
	return items
}
