package engine

import (
	"context"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
)

// Lock is the right to call a gateway about a record, or about a part of one, and to store the answer.
// It is leased: once Until has passed, another caller may take it.
type Lock struct {
	Name, Owner string
	Until       time.Time
}

// LockStep is what a write does with a lock.
type LockStep int

const (
	// LockIgnore needs no lock. It is for changes that do not depend on a gateway's answer.
	LockIgnore LockStep = iota
	// LockTake takes the lock. The lock must be free, expired, or ours already.
	LockTake
	// LockKeep requires that the lock is still ours.
	LockKeep
	// LockRelease requires that the lock is still ours, and frees it.
	LockRelease
	// LockClear requires that the lock is free or expired, and deletes it. A holder that stalled past its
	// lease can then no longer write.
	LockClear
)

// LockHolder is a caller that holds a lock. It applies a gateway's answers to a draft, and stores the
// draft only in a write that also checks the lock. So a holder that has lost the lock stores nothing.
type LockHolder[R Record[R]] struct {
	// Stored is the newest record that is known to be in the store, and Draft has the unsaved changes
	// too. The answer to a caller must come from Stored.
	Stored, Draft R

	table   *Table[R]
	lock    Lock
	unsaved []Change[R]
	linked  []Linked
}

// Lock takes the named lock for a lease. The same write stores a first change and a claim, which may be
// nil. If the lock is held, Lock does not wait, and returns the kind's Busy error.
//
// After an error, only the holder's Stored may be used.
func (t *Table[R]) Lock(ctx context.Context, r R, name string, lease time.Duration, claim *Claim, first Change[R]) (*LockHolder[R], error) {
	h := &LockHolder[R]{
		Stored: r, table: t, unsaved: []Change[R]{first},
		lock: Lock{Name: name, Owner: t.NewID(2), Until: t.Host.Now().Add(lease)},
	}
	return h, h.write(ctx, Options{LockStep: LockTake, Claim: claim})
}

// LockName is the name of the lock that is held.
func (h *LockHolder[R]) LockName() string { return h.lock.Name }

// Try applies a change to the draft. If the change fails, the draft stays as it was.
func (h *LockHolder[R]) Try(change Change[R]) error {
	next := h.Draft.Clone()
	if err := change(next, h.table.Moment()); err != nil {
		return err
	}
	h.Draft, h.unsaved = next, append(h.unsaved, change)
	return nil
}

// Apply applies a change that cannot fail to the draft.
func (h *LockHolder[R]) Apply(change func(r R, at clock.Moment)) {
	_ = h.Try(func(r R, at clock.Moment) error { change(r, at); return nil })
}

// Attach makes the next write of the draft carry the write of another record. The linked write is not prepared again
// after a conflict, so only the holder of this lock may ever write that record.
func (h *LockHolder[R]) Attach(linked Linked) { h.linked = append(h.linked, linked) }

// Save stores the draft and keeps the lock. If it fails, the draft is dropped.
func (h *LockHolder[R]) Save(ctx context.Context) error {
	return h.write(ctx, Options{LockStep: LockKeep})
}

// Release stores the draft with a claim, which may be nil, and frees the lock.
func (h *LockHolder[R]) Release(ctx context.Context, claim *Claim) error {
	return h.write(ctx, Options{LockStep: LockRelease, Claim: claim})
}

// TimeLeft is how long the holder may still make calls, within both its lease and its invocation.
func (h *LockHolder[R]) TimeLeft(ctx context.Context) time.Duration {
	return h.table.CallDeadline(ctx, h.lock.Until.Add(-h.table.Timing.Margin())).Sub(h.table.Host.Now())
}

// write replays the unsaved changes instead of storing the draft, because a write that needs no lock
// may have changed the record since the draft was made.
func (h *LockHolder[R]) write(ctx context.Context, options Options) error {
	options.Lock, options.Linked = h.lock, slices.Clip(h.linked)
	r, err := h.table.Update(ctx, h.Stored, options, func(r R, at clock.Moment) error {
		for _, change := range h.unsaved {
			if err := change(r, at); err != nil {
				return err
			}
		}
		return nil
	})
	h.Stored, h.Draft, h.unsaved, h.linked = r, r, nil, nil
	return err
}
