package memory

import (
	"context"
	"time"

	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
)

// records implements [engine.Store] for a kind of record other than the order.
type records[R engine.Record[R]] struct {
	*Store
	byID map[string]R
	// ids are in the order of creation, so that a list is the same on each run.
	ids []string
	// Each of these is nil for a kind that has no such thing.
	due    func(r R) record.Due
	events func(r R) []billing.Event
}

func newRecords[R engine.Record[R]](s *Store, due func(R) record.Due, events func(R) []billing.Event) *records[R] {
	return &records[R]{Store: s, byID: map[string]R{}, due: due, events: events}
}

// Get implements [engine.Store].
func (s *records[R]) Get(_ context.Context, id string) (none R, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r, ok := s.byID[id]; ok {
		return r.Clone(), nil
	}
	return none, engine.ErrNotFound
}

// Commit implements [engine.Store].
func (s *records[R]) Commit(_ context.Context, write engine.Write[R]) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.check(write.Options, write.Now, s.follows(write.Record)); err != nil {
		return err
	}
	s.put(write)
	return nil
}

// follows reports whether a record is the successor of the stored one.
func (s *records[R]) follows(r R) bool {
	before, stored := s.byID[r.ID()]
	return stored && before.Head().Version == r.Head().Version-1 || !stored && r.Head().Version == 1
}

func (s *records[R]) put(write engine.Write[R]) {
	r := write.Record.Clone()
	s.apply(write.Options, r.ID(), r.Head())
	if _, stored := s.byID[r.ID()]; !stored {
		s.ids = append(s.ids, r.ID())
	}
	if s.events != nil {
		s.billingEvents[r.ID()] = append(s.billingEvents[r.ID()], s.events(r)...)
	}
	r.MarkStored()
	s.byID[r.ID()] = r
}

// all yields each stored record, which must not be changed.
func (s *records[R]) all(yield func(R) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range s.ids {
		if !yield(s.byID[id]) {
			return
		}
	}
}

func (s *records[R]) matching(match func(R) bool) (found []R) {
	for r := range s.all {
		if match(r) {
			found = append(found, r.Clone())
		}
	}
	return found
}

// DueItems implements [engine.Store].
func (s *records[R]) DueItems(_ context.Context, dueBy time.Time) (items []engine.DueItem, _ error) {
	for r := range s.all {
		if due := s.due(r); isListed(due, dueBy) {
			items = append(items, engine.DueItem{ID: r.ID(), Due: due})
		}
	}
	return items, nil
}
