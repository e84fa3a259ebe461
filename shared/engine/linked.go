package engine

import (
	"context"
	"errors"
	"fmt"
)

// Linked is a write that [Table.Link] has prepared, for another record's write to carry. The zero value
// writes nothing.
type Linked struct {
	items []Item
	// tries is the [Kind.WriteTries] of the linked record.
	tries int
	// afterCommit, if set, is called once the write is known to be stored.
	afterCommit func(ctx context.Context)
	// cache, if set, puts the changed record into the context's link cache.
	cache func(ctx context.Context)
}

// Link reads a record and prepares a change of it, to be committed in another record's transaction.
// If the linked record changes before that, the whole transaction fails as stale and is retried.
func (t *Table[R]) Link(ctx context.Context, id string, change Change[R]) (Linked, error) {
	// A cached copy may be outdated, and only a write checks its version. So if the change fails or writes nothing,
	// read the record and apply the change again.
	if cached, found := t.takeCached(ctx, id); found {
		if linked, _, err := t.LinkRecord(ctx, cached, change); err == nil && len(linked.items) > 0 {
			return linked, nil
		}
	}
	r, err := t.read(ctx, id)
	if err != nil {
		return Linked{}, fmt.Errorf("reading %s: %w", id, err)
	}
	linked, _, err := t.LinkRecord(ctx, r, change)
	return linked, err
}

// LinkRecord is [Table.Link] for a record that the caller has already read. It also returns the record as it will be
// stored.
func (t *Table[R]) LinkRecord(ctx context.Context, r R, change Change[R]) (Linked, R, error) {
	write, err := t.prepare(ctx, r, Options{}, t.NewID(1), change)
	if errors.Is(err, ErrUnchanged) {
		return Linked{}, r, nil
	} else if err != nil {
		return Linked{}, r, err
	}
	// Work that the change has made due, such as a new member's first charge, must not wait for the schedule.
	write.Wake = write.Wake || write.Record.WantsDispatch(write.Now) && !r.WantsDispatch(write.Now)
	return Linked{
		items: t.Kind.items(write), tries: t.Kind.WriteTries,
		afterCommit: func(ctx context.Context) { t.afterCommit(ctx, r, write) },
		cache:       func(ctx context.Context) { t.cacheForLink(ctx, markStored(write.Record)) },
	}, write.Record, nil
}
