package engine

import (
	"context"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
)

// PoolKind describes how the state of a [Pool] is stored.
var PoolKind = &Kind[*record.Pool]{
	Name: "POOL", New: func() *record.Pool { return new(record.Pool) },
	// In a burst, every batch of the stream writes this record. A run that could not free its permit would leave the pool
	// one run short until the permit expires.
	WriteTries: 30,
}

// Pool does work that should start at once but may be slow, such as a call to a gateway. The work runs in
// invocations of its own, and the pool limits their number. All functions of an account share one quota of
// concurrent invocations, so without a limit a burst would leave none for the buyers.
//
// The pool returns no errors. Whatever it does not get done is still due, and a schedule picks it up.
type Pool struct {
	*DB
	Name string
	// Size is the most runs at a time.
	Size int
	// Window is how long a run may start new work, and LongestWork is how long that work can then take.
	Window, LongestWork time.Duration
}

// Handover is the input of one run of a pool.
type Handover struct {
	IDs      []string `json:"ids"`
	PermitID string   `json:"permit"`
	// StartBy is the end of the run's window. The window starts when the permit is taken, so that a run that
	// Lambda has delayed cannot outlive its permit.
	StartBy time.Time `json:"startBy"`
}

// Submit has the records worked on, and does not wait for that. If a permit is free, it calls start, which must
// invoke a function that calls [Pool.Run]. Otherwise the next run that finishes its own work takes the records.
func (p Pool) Submit(ctx context.Context, ids []string, start func(context.Context, Handover) error) {
	handover := Handover{IDs: ids, PermitID: p.NewID(1)}
	admitted := false
	err := p.update(ctx, func(pool *record.Pool, at clock.Moment) error {
		handover.StartBy = at.Now.Add(p.Window)
		admitted = pool.Admit(record.Permit{ID: handover.PermitID, Until: handover.StartBy.Add(p.LongestWork)}, p.Size, at.Now)
		if !admitted && !pool.Enqueue(ids) {
			return ErrUnchanged
		}
		return nil
	})
	if err == nil && admitted {
		if err = start(ctx, handover); err != nil {
			p.nextOrRelease(ctx, handover.PermitID, false)
		}
	}
	if err != nil {
		p.Log.WarnContext(ctx, "could not start a run; the schedule will do its work", "pool", p.Name, "error", err)
	}
}

// Run calls work on the records that were handed over, and then on those that are waiting. It frees its permit
// when no record is waiting or its window is over.
func (p Pool) Run(ctx context.Context, handover Handover, work func(ids []string)) {
	inWindow := func() bool { return p.Host.Now().Before(handover.StartBy) }
	for ids := handover.IDs; len(ids) > 0; ids = p.nextOrRelease(ctx, handover.PermitID, inWindow()) {
		if inWindow() {
			work(ids)
		}
	}
}

// nextOrRelease takes the waiting records if wantsMore is true. If it takes none, it frees the permit. One
// write does both, so that no record can start waiting for a run that has decided to stop.
func (p Pool) nextOrRelease(ctx context.Context, permitID string, wantsMore bool) (ids []string) {
	err := p.update(ctx, func(pool *record.Pool, _ clock.Moment) error {
		ids = nil
		if wantsMore && len(pool.Waiting) > 0 {
			ids, pool.Waiting = pool.Waiting, nil
		} else if !pool.Release(permitID) {
			return ErrUnchanged
		}
		return nil
	})
	if err != nil {
		p.Log.WarnContext(ctx, "could not free a run's permit; it will expire", "pool", p.Name, "error", err)
		return nil
	}
	return ids
}

func (p Pool) update(ctx context.Context, change Change[*record.Pool]) error {
	_, err := NewTable(p.DB, PoolKind).GetAndUpdate(ctx, &record.Pool{Name: p.Name}, change)
	return err
}
