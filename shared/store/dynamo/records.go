package dynamo

import (
	"context"

	"hanbeon/shared/engine"
)

// records implements [engine.Store] for a kind of record other than the order.
type records[T any, R interface {
	*T
	engine.Record[R]
}] struct {
	*Store
	kind string
	// index adds a record's index keys to its item.
	index func(it item, r R)
}

// Get implements [engine.Store].
func (s records[T, R]) Get(ctx context.Context, id string) (R, error) {
	r := R(new(T))
	if err := s.Load(ctx, engine.Key{Kind: s.kind, Name: id}, r); err != nil {
		return nil, err
	}
	return r, nil
}

// Commit implements [engine.Store].
func (s records[T, R]) Commit(ctx context.Context, write engine.Write[R]) error {
	var tx transaction
	s.addLock(&tx, write.Options, write.Now)
	it, err := encode(placeOf(engine.Key{Kind: s.kind, Name: write.Record.ID()}), write.Record)
	if err == nil {
		s.index(it, write.Record)
	}
	s.addRecord(&tx, write.Record.Head(), it, err)
	s.addClaim(&tx, write.Claim)
	return s.run(ctx, tx)
}
