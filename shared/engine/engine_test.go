package engine_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/store/memory"
	"hanbeon/tests/testkit"
)

// counter is a kind of record that has nothing to do with payments. That it needs no code in the engine
// or in the store is part of what these tests show.
type counter struct {
	record.Header
	name      string
	count     int
	wakeAt    time.Time
	newEvents []record.Event
}

func (c *counter) ID() string  { return c.name }
func (c *counter) MarkStored() { c.newEvents = nil }

func (c *counter) WantsDispatch(now time.Time) bool { return clock.Reached(c.wakeAt, now) }

func (c *counter) Clone() *counter {
	clone := *c
	clone.Header, clone.newEvents = c.Copy(), slices.Clone(c.newEvents)
	return &clone
}

func (c *counter) Check(before *counter) error {
	if c.count < before.count {
		return errors.New("the count fell")
	}
	return nil
}

type incremented struct{ record.EventMeta }

func (e incremented) Meta() record.EventMeta { return e.EventMeta }

func increment(c *counter, at clock.Moment) error {
	c.count, c.Sequence = c.count+1, c.Sequence+1
	c.newEvents = append(c.newEvents, incremented{record.EventMeta{RecordID: c.name, Sequence: c.Sequence, Type: "incremented", At: at.Now}})
	return nil
}

var errBusy = errors.New("busy")

func counterKind(name string) *engine.Kind[*counter] {
	return &engine.Kind[*counter]{
		Name: name, New: func() *counter { return new(counter) }, ListPrefix: name + "_",
		Listing: func(c *counter) engine.Listing {
			return engine.Listing{List: engine.Partition{Name: name}, Position: engine.Position{At: testkit.Epoch, RecordID: c.name}}
		},
		Due: func(c *counter) (due record.Due) {
			due.Set("wake", c.wakeAt)
			due.Set(record.QueueEvents, c.Outbox.NextTry())
			return due
		},
		Events: engine.EventKind[*counter]{
			Name: "INCREMENT", Decode: engine.DecodeEvent[incremented], Pending: func(c *counter) []record.Event { return c.newEvents },
		},
		Busy:   func(*counter) error { return errBusy },
		WithID: func(ctx context.Context, id string) context.Context { return telemetry.With(ctx, "counter", id) },
	}
}

// lossyStore can lose the reply to a write.
type lossyStore struct {
	*memory.Store
	// afterCommit, if set, runs once when a write has been applied. That write's reply is then lost.
	afterCommit func()
	// gets counts the reads of single items.
	gets atomic.Int64
}

func (s *lossyStore) Get(ctx context.Context, key engine.Key) (engine.Stored, error) {
	s.gets.Add(1)
	return s.Store.Get(ctx, key)
}

func (s *lossyStore) Commit(ctx context.Context, tx engine.Transaction) error {
	err := s.Store.Commit(ctx, tx)
	if then := s.afterCommit; then != nil && err == nil {
		s.afterCommit = nil
		then()
		return errors.New("no reply")
	}
	return err
}

type fixture struct {
	*engine.Table[*counter]
	// others is the table of a second kind of record.
	others *engine.Table[*counter]
	store  *lossyStore
	clock  *testkit.Clock
	log    *bytes.Buffer
	t      *testing.T
}

// setUp returns the tables, and a stored counter named "a".
func setUp(t *testing.T) (fixture, *counter) {
	f := fixture{store: &lossyStore{Store: memory.New()}, clock: new(testkit.Clock), log: new(bytes.Buffer), t: t}
	counters, others := counterKind("COUNTER"), counterKind("OTHER")
	db := &engine.DB{
		Runtime: engine.Runtime{Host: f.clock, Log: telemetry.NewLogger(f.log, "test"), Timing: clock.DefaultTiming()},
		Store:   f.store, Kinds: []engine.AnyKind{counters, others}, Post: func(context.Context, record.Event) error { return nil },
	}
	f.Table, f.others = engine.NewTable(db, counters), engine.NewTable(db, others)
	return f, f.create(f.Table, &counter{name: "a"})
}

func (f fixture) create(table *engine.Table[*counter], c *counter) *counter {
	f.t.Helper()
	c, err := table.Update(f.t.Context(), c, engine.Options{}, func(*counter, clock.Moment) error { return nil })
	require.NoError(f.t, err)
	return c
}

func (f fixture) increment(c *counter) *counter {
	f.t.Helper()
	c, err := f.Update(f.t.Context(), c, engine.Options{}, increment)
	require.NoError(f.t, err)
	return c
}

func (f fixture) stored(table *engine.Table[*counter], name string) *counter {
	f.t.Helper()
	c, err := table.Get(f.t.Context(), name)
	require.NoError(f.t, err)
	return c
}

func TestWithID_AcceptsAKindWithOnlyItsRequiredFields(t *testing.T) {
	t.Parallel()
	db := &engine.DB{Kinds: []engine.AnyKind{&engine.Kind[*counter]{Name: "COUNTER", New: func() *counter { return new(counter) }}}}
	require.Equal(t, t.Context(), db.WithID(t.Context(), "any"))
}
