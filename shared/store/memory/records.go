package memory

import (
	"context"

	"hanbeon/shared/engine"
)

// records implements [engine.Store] for a kind of record other than the order.
type records[R engine.Record[R]] struct {
	*Store
	byID map[string]R
}

// Get implements [engine.Store].
func (s records[R]) Get(_ context.Context, id string) (none R, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r, ok := s.byID[id]; ok {
		return r.Clone(), nil
	}
	return none, engine.ErrNotFound
}

// Commit implements [engine.Store].
func (s records[R]) Commit(_ context.Context, write engine.Write[R]) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, stored := write.Record.Clone(), int64(0)
	if before, ok := s.byID[r.ID()]; ok {
		stored = before.Head().Version
	}
	if err := s.check(write.Options, write.Now, stored == r.Head().Version-1); err != nil {
		return err
	}
	s.apply(write.Options, r.ID(), r.Head())
	s.byID[r.ID()] = r
	return nil
}
