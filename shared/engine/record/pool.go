package record

import (
	"slices"
	"time"
)

// maxWaiting limits the size of a [Pool].
const maxWaiting = 256

// Pool is the shared state of a bounded number of runs: a semaphore whose permits are leased, and a short
// queue of records that wait for a run. It only makes work start sooner. Every record in it is also in the
// Due index, so nothing is lost if the pool forgets a record.
type Pool struct {
	Header
	Name    string   `store:"name"`
	Permits []Permit `store:"permits,omitempty"`
	// Waiting holds the ids of the records that came while every permit was taken.
	Waiting []string `store:"waiting,omitempty"`
}

// Permit is one run's place in a pool. If the run dies, the permit is free again at Until.
type Permit struct {
	ID    string    `store:"id"`
	Until time.Time `store:"until"`
}

// Admit takes a permit, unless size permits are taken already. It reports whether the pool has the permit.
func (p *Pool) Admit(permit Permit, size int, now time.Time) bool {
	// The permit may be there already, if an earlier try of this write was stored and its reply was lost.
	p.Permits = slices.DeleteFunc(p.Permits, func(held Permit) bool { return held.ID == permit.ID || !held.Until.After(now) })
	if len(p.Permits) >= size {
		return false
	}
	p.Permits = append(p.Permits, permit)
	return true
}

// Release frees a permit, and reports whether the pool had it.
func (p *Pool) Release(permitID string) bool {
	before := len(p.Permits)
	p.Permits = slices.DeleteFunc(p.Permits, func(held Permit) bool { return held.ID == permitID })
	return len(p.Permits) < before
}

// Enqueue adds the ids that are not waiting yet, as far as there is room. It reports whether it added any.
func (p *Pool) Enqueue(ids []string) bool {
	before := len(p.Waiting)
	for _, id := range ids {
		if len(p.Waiting) < maxWaiting && !slices.Contains(p.Waiting, id) {
			p.Waiting = append(p.Waiting, id)
		}
	}
	return len(p.Waiting) > before
}

// ID implements engine.Record.
func (p *Pool) ID() string { return p.Name }

// Clone implements engine.Record.
func (p *Pool) Clone() *Pool {
	return &Pool{Header: p.Copy(), Name: p.Name, Permits: slices.Clone(p.Permits), Waiting: slices.Clone(p.Waiting)}
}

// Check implements engine.Record. A pool has no invariants.
func (*Pool) Check(*Pool) error { return nil }
