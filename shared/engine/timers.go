package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"hanbeon/shared/engine/record"
)

// WorkersPerQueue is how many records of one queue are worked on at once.
const WorkersPerQueue = 64

// Report counts the work of one run. A record counts once for each queue in which it was due.
type Report struct {
	Due int `json:"due"`
	// Failed and Left count the records that failed, and those that the run had no time for. Both are
	// still due in the next run.
	Failed int `json:"failed"`
	Left   int `json:"left"`
}

// Add returns the sum of two reports.
func (r Report) Add(other Report) Report {
	return Report{Due: r.Due + other.Due, Failed: r.Failed + other.Failed, Left: r.Left + other.Left}
}

// Work does what is due for a record in one queue. The index that listed the record can be stale, and
// runs can overlap. So Work must check the record itself, and reserve the work with a write.
type Work[R any] func(ctx context.Context, queue record.Queue, r R) error

// DueItems lists the records that have work due by that time, and those that have an unknown outcome.
func (t *Table[R]) DueItems(ctx context.Context, dueBy time.Time) ([]DueItem, error) {
	items, err := t.Store.DueItems(ctx, t.Kind.ListPrefix, dueBy)
	if err != nil {
		return nil, fmt.Errorf("listing due work: %w", err)
	}
	for i := range items {
		if item := &items[i]; item.OldFormat && t.Kind.UpgradeTimer != nil {
			item.Timers, item.OldFormat = t.Kind.UpgradeTimer(item.Timers[0]), false
		}
	}
	return items, nil
}

// Job is a record that is due in a queue, and the time at which it became due.
type Job struct {
	ID string
	At time.Time
}

// JobsOf makes a queue from the ids of records that another process found due.
func JobsOf(ids []string) []Job {
	jobs := make([]Job, len(ids))
	for i, id := range ids {
		jobs[i].ID = id
	}
	return jobs
}

// QueuesOf groups the timers that are due by now into their queues, each with the oldest job first.
func QueuesOf(items []DueItem, now time.Time) map[record.Queue][]Job {
	queues := map[record.Queue][]Job{}
	for _, item := range items {
		for _, timer := range item.Timers {
			if !timer.At.After(now) {
				queues[timer.Queue] = append(queues[timer.Queue], Job{item.ID, timer.At})
			}
		}
	}
	for _, jobs := range queues {
		slices.SortFunc(jobs, func(a, b Job) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	}
	return queues
}

// RunQueues works through all the queues concurrently, until ctx's deadline comes near. It delivers the
// events of [record.QueueEvents] itself, and calls work for every other queue.
func (t *Table[R]) RunQueues(ctx context.Context, queues map[record.Queue][]Job, work Work[R]) Report {
	var due, failed, left atomic.Int64
	names := slices.Sorted(maps.Keys(queues))
	t.Host.Each(len(names), len(names), func(q int) {
		queue := names[q]
		jobs := queues[queue]
		do := func(ctx context.Context, r R) error { return work(ctx, queue, r) }
		mayStart := t.MayStartWork
		if queue == record.QueueEvents {
			do, mayStart = t.DeliverDue, t.mayStartDelivery
		}
		due.Add(int64(len(jobs)))
		t.Host.Each(len(jobs), WorkersPerQueue, func(i int) {
			if !mayStart(ctx) {
				left.Add(1)
			} else if !t.WorkOn(ctx, jobs[i].ID, do) {
				failed.Add(1)
			}
		})
	})
	return Report{Due: int(due.Load()), Failed: int(failed.Load()), Left: int(left.Load())}
}

// WorkOn reads a record, calls work on it, and reports whether that succeeded. An error or a panic is
// only logged, so that it cannot stop the work on other records.
func (t *Table[R]) WorkOn(ctx context.Context, id string, work func(context.Context, R) error) (ok bool) {
	return t.runAndLog(ctx, id, func(ctx context.Context) error {
		r, err := t.Get(ctx, id)
		if err != nil {
			return err
		}
		return work(ctx, r)
	})
}

// runAndLog calls work, and logs its error or panic under the record's id.
func (t *Table[R]) runAndLog(ctx context.Context, id string, work func(context.Context) error) (ok bool) {
	ctx = t.WithID(ctx, id)
	err := recoverPanic(func() error { return work(ctx) })
	if err != nil {
		t.LogFailure(ctx, "due work failed", err)
	}
	return err == nil
}
