package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/telemetry"
)

const (
	maxWriteTries       = 10
	firstWriteBackoff   = 8 * time.Millisecond
	longestWriteBackoff = 250 * time.Millisecond
)

// Change is a pure state transition. If another writer gets in first, it runs again on the newer record.
type Change[R any] func(r R, at clock.Moment) error

var (
	// ErrUnchanged is returned by a [Change] that has nothing to write. Update then succeeds.
	ErrUnchanged = errors.New("nothing to write")
	// ErrInvariant means that a change was refused because the record's Check failed.
	ErrInvariant = errors.New("an invariant would be broken")
)

// Table reads and writes one kind of record.
type Table[R Record[R]] struct {
	*DB
	Kind *Kind[R]
	// BeforeCommit, if set, is a hook that runs before each try at a write. It may add a claim or linked
	// writes to the transaction. An error refuses the write.
	BeforeCommit func(ctx context.Context, before R, write *Write[R]) error
}

// NewTable returns the table of one kind of record.
func NewTable[R Record[R]](db *DB, kind *Kind[R]) *Table[R] { return &Table[R]{DB: db, Kind: kind} }

// Write is one atomic change of a record.
type Write[R any] struct {
	// Record replaces the version before its own, and its new events are appended. Version 1 creates it.
	Record R
	// Before is the stored record that Record replaces. It is nil in a write that [Table.Update] did not prepare.
	Before *R
	Options
	Now time.Time
}

// Options are what a write does besides replacing its record.
type Options struct {
	LockStep LockStep
	Lock     Lock
	Claim    *Claim
	// Linked are writes of other records in the same transaction, each under its own optimistic lock.
	Linked []Linked
	// Wake asks the dispatch function to do the record's work at once.
	Wake bool
}

// Get returns the record with that id, or fails with [ErrNotFound].
func (t *Table[R]) Get(ctx context.Context, id string) (R, error) {
	r, err := t.read(ctx, id)
	if err == nil {
		t.cacheForLink(ctx, r)
	}
	return r, err
}

func (t *Table[R]) read(ctx context.Context, id string) (none R, _ error) {
	stored, err := t.Store.Get(ctx, t.Kind.Key(id))
	if err != nil {
		return none, err
	}
	r, err := t.Kind.decode(stored)
	if err != nil {
		return none, t.reportUnreadable(ctx, stored.Key, err)
	}
	return r, nil
}

// GetAll returns the records that exist and can be read, in the order of the ids. No id may be given twice.
func (t *Table[R]) GetAll(ctx context.Context, ids []string) ([]R, error) {
	keys := make([]Key, len(ids))
	for i, id := range ids {
		keys[i] = t.Kind.Key(id)
	}
	items, err := t.Store.GetAll(ctx, keys)
	return decodeReadable(ctx, t.DB, items, t.Kind.decode), err
}

// Update is how every record is written. It applies the change, checks the invariants, and commits on
// condition that the stored version is still the one that was read (an optimistic lock). If another
// writer got in first, it reads the record again and retries.
//
// It always returns the newest record that it knows of, even with an error.
func (t *Table[R]) Update(ctx context.Context, r R, options Options, change Change[R]) (R, error) {
	writeID := t.NewID(1)
	for try := 1; ; try++ {
		write, err := t.prepare(ctx, r, options, writeID, change)
		if errors.Is(err, ErrUnchanged) {
			return r, nil
		} else if err != nil {
			return r, err
		}
		if t.BeforeCommit != nil {
			if err := t.BeforeCommit(ctx, r, &write); err != nil {
				return r, err
			}
		}

		err = t.Commit(ctx, write)
		switch {
		case err == nil:
			t.afterCommit(ctx, r, write)
			// Cache the linked records only here. After a lost reply, the stored write may be an earlier try, whose
			// linked records differ from this try's.
			for _, linked := range write.Linked {
				if linked.cache != nil {
					linked.cache(ctx)
				}
			}
			return markStored(write.Record), nil
		case errors.Is(err, ErrLocked):
			return r, t.Kind.Busy(r)
		case errors.Is(err, ErrClaimed):
			return r, err
		}

		// DynamoDB may have applied the write and lost the reply. The SDK's own retry then fails its
		// condition against our write. So read the record: if it carries our write id, we have succeeded.
		if current, readErr := t.Get(ctx, r.ID()); readErr == nil {
			if head := current.Head(); head.WriteID == writeID || head.LockWrites[options.Lock.Name] == writeID {
				t.afterCommit(ctx, r, write)
				return current, nil
			}
			if r.Head().Version == 0 {
				return r, ErrStale // we were creating the record, and another record has its id
			}
			r = current
		}
		if errors.Is(err, ErrLockLost) {
			return r, err
		}
		if try >= t.triesFor(write) || t.SleepWithJitter(ctx, pauseAfter(try)) != nil {
			return r, fmt.Errorf("writing after %d tries: %w", try, err)
		}
	}
}

// markStored clears what only the record's last write carried, such as its new events.
func markStored[R Record[R]](r R) R {
	r.MarkStored()
	r.Head().NewAction = nil
	return r
}

// pauseAfter returns the exponential backoff after a failed try at a write.
func pauseAfter(try int) time.Duration {
	doublings := min(try-1, maxWriteTries) // a longer shift could overflow
	return min(firstWriteBackoff<<doublings, longestWriteBackoff)
}

// triesFor returns how often a write may be tried: as often as the most contended of its records needs.
func (t *Table[R]) triesFor(write Write[R]) int {
	tries := max(maxWriteTries, t.Kind.WriteTries)
	for _, linked := range write.Linked {
		tries = max(tries, linked.tries)
	}
	return tries
}

// Commit sends one write to the store as it is, with no check and no retry. Use cases call [Table.Update].
func (t *Table[R]) Commit(ctx context.Context, write Write[R]) error {
	items := t.Kind.items(write)
	for _, linked := range write.Linked {
		items = append(items, linked.items...)
	}
	return t.Store.Commit(ctx, Transaction{Items: items, LockStep: write.LockStep, Lock: write.Lock, Now: write.Now})
}

// prepare applies a change to a copy of the record, checks the result, and brings its header up to date.
func (t *Table[R]) prepare(ctx context.Context, before R, options Options, writeID string, change Change[R]) (Write[R], error) {
	next, at := before.Clone(), t.Moment()
	if err := t.jumpSequence(ctx, next); err != nil {
		return Write[R]{}, err
	}
	lastSequence := next.Head().Sequence
	if err := change(next, at); err != nil {
		return Write[R]{}, err
	}
	if err := next.Check(before); err != nil {
		t.Log.LogAttrs(t.WithID(ctx, before.ID()), slog.LevelError, "invariant broken", slog.Any("error", err), telemetry.BrokenRecords.Of(1))
		return Write[R]{}, fmt.Errorf("%w on %s: %w", ErrInvariant, before.ID(), err)
	}

	head := next.Head()
	head.Version++
	head.WriteID = writeID
	switch options.LockStep {
	case LockTake, LockKeep:
		if head.LockWrites == nil {
			head.LockWrites = map[string]string{}
		}
		head.LockWrites[options.Lock.Name] = writeID
	case LockRelease, LockClear:
		delete(head.LockWrites, options.Lock.Name)
		if len(head.LockWrites) == 0 {
			head.LockWrites = nil
		}
		// Work that was requested while the lock was held could not start then. It can now.
		options.Wake = options.Wake || next.WantsDispatch(at.Now)
	case LockIgnore:
	}
	if t.Post != nil {
		for sequence := lastSequence + 1; sequence <= head.Sequence; sequence++ {
			head.Enqueue(sequence, at)
			options.Wake = true
		}
	}
	return Write[R]{Record: next, Before: &before, Options: options, Now: at.Now}, nil
}

// afterCommit logs the events and the cases of a stored write, and those of its linked writes.
func (t *Table[R]) afterCommit(ctx context.Context, before R, write Write[R]) {
	t.logNewEvents(ctx, write.Record)
	for _, linked := range write.Linked {
		if linked.afterCommit != nil {
			linked.afterCommit(ctx)
		}
	}
	t.logNewCases(ctx, before, write.Record)
}
