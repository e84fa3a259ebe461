package engine

import (
	"context"
	"slices"
)

// Dispatcher does the new work of one kind of record.
type Dispatcher struct {
	kind     string
	dispatch func(ctx context.Context, ids []string)
}

// Dispatcher returns the dispatcher of this table's records. It posts their new events. It also calls submit,
// once for a batch, with the records whose WantsDispatch is true. submit may be nil for a kind that has none.
//
// The stream sends the next batch only when this batch is done. So submit must not call a gateway, and gives
// the records to a [Pool] instead.
func (t *Table[R]) Dispatcher(submit func(ctx context.Context, records []R)) Dispatcher {
	return Dispatcher{kind: t.Kind.Name, dispatch: func(ctx context.Context, ids []string) {
		records := t.readEach(ctx, ids)
		wanting := slices.DeleteFunc(slices.Clone(records), func(r R) bool { return !r.WantsDispatch(t.Host.Now()) })
		// Do both concurrently, so that a slow shop does not delay the batch's other work.
		err := t.RunConcurrently(
			func() error {
				if len(wanting) > 0 {
					submit(ctx, wanting)
				}
				return nil
			},
			func() error {
				t.Host.Each(len(records), WorkersPerQueue, func(i int) {
					t.runAndLog(ctx, records[i].ID(), func(ctx context.Context) error { return t.DeliverNew(ctx, records[i]) })
				})
				return nil
			},
		)
		if err != nil {
			t.LogFailure(ctx, "dispatch failed", err)
		}
	}}
}

// readEach returns the records that could be read, and logs the failures.
func (t *Table[R]) readEach(ctx context.Context, ids []string) (records []R) {
	all, found := make([]R, len(ids)), make([]bool, len(ids))
	t.Host.Each(len(ids), WorkersPerQueue, func(i int) {
		found[i] = t.WorkOn(ctx, ids[i], func(_ context.Context, r R) error { all[i] = r; return nil })
	})
	for i, r := range all {
		if found[i] {
			records = append(records, r)
		}
	}
	return records
}

// Dispatch does the new work of records that were just written, without waiting for a schedule.
// Whatever it leaves is still due, and the schedules pick it up.
func (db *DB) Dispatch(ctx context.Context, keys []Key, dispatchers ...Dispatcher) {
	db.Host.Each(len(dispatchers), len(dispatchers), func(i int) {
		var ids []string
		for _, key := range keys {
			if key.Kind == dispatchers[i].kind {
				ids = append(ids, key.Name)
			}
		}
		if len(ids) > 0 {
			dispatchers[i].dispatch(ctx, ids)
		}
	})
}

// IDsOf returns the ids of the records.
func IDsOf[R Record[R]](records []R) []string {
	ids := make([]string, len(records))
	for i, r := range records {
		ids[i] = r.ID()
	}
	return ids
}
