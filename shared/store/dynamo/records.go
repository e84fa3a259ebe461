package dynamo

import (
	"context"
	"time"

	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
)

// records implements [engine.Store] for a kind of record other than the order.
type records[T any, R interface {
	*T
	engine.Record[R]
}] struct {
	*Store
	kind string
	// Each of these is nil for a kind that has no such thing. index adds a record's index keys to its item.
	index  func(it item, r R)
	due    func(r R) record.Due
	events func(r R) []billing.Event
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
	s.add(&tx, write)
	return s.run(ctx, tx)
}

func (s records[T, R]) add(tx *transaction, write engine.Write[R]) {
	r := write.Record
	s.addLock(tx, write.Options, write.Now)
	k := placeOf(engine.Key{Kind: s.kind, Name: r.ID()})
	it, err := encode(k, r)
	if err == nil && s.index != nil {
		s.index(it, r)
	}
	if err == nil && s.due != nil {
		s.fileAsDue(it, s.kind+"_", r.ID(), s.due(r), write.Wake)
	}
	s.addRecord(tx, r.Head(), it, err)
	s.addClaim(tx, write.Claim)
	if s.events != nil {
		for _, event := range s.events(r) {
			it, err := s.billingEventItem(k.pk, event)
			tx.put(s.Attempts, it, err, condition{})
		}
	}
}

// DueItems implements [engine.Store]. Each kind has partitions of its own, so that no run reads another's backlog.
func (s records[T, R]) DueItems(ctx context.Context, dueBy time.Time) ([]engine.DueItem, error) {
	return s.dueItems(ctx, s.kind+"_", dueBy)
}
