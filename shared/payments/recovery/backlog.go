package recovery

import (
	"context"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
)

const (
	// longQueue is how many orders of one queue a single run can finish in time, even if each takes a second.
	longQueue = 2000
	// maxShare is the most orders in one Share. It keeps the Share within Lambda's payload limit of 256 KB,
	// even with the longest order numbers.
	maxShare = 6500
)

// Share is the part of a backlog that a scheduled run hands to another run.
type Share struct {
	OrderNos map[record.Queue][]string `json:"orders"`
	// Until is the deadline of the scheduled run, which the other run keeps too. The next scheduled run picks
	// up whatever is left.
	Until time.Time `json:"until"`
}

// shareBacklog starts further runs if a queue is too long for one run, and removes the orders that it gives
// them from queues. The orders are distributed round-robin, so that every run starts with some of the oldest.
func (r Recovery) shareBacklog(ctx context.Context, queues map[record.Queue][]engine.Job) {
	var long []record.Queue
	runs := 1
	for _, queue := range slices.Sorted(maps.Keys(queues)) {
		if n := len(queues[queue]); n > longQueue {
			long = append(long, queue)
			needed := (n + longQueue - 1) / longQueue
			runs = min(max(runs, needed), r.MaxRuns)
		}
	}
	until, hasDeadline := r.Orders.Host.Deadline(ctx)
	if runs < 2 || !hasDeadline {
		return
	}
	shares := make([]Share, runs)
	for i := range shares {
		shares[i] = Share{OrderNos: map[record.Queue][]string{}, Until: until}
	}
	for _, queue := range long {
		var own []engine.Job
		for i, job := range queues[queue] {
			run := i % runs // run 0 is this run
			if theirs := shares[run].OrderNos; run > 0 && len(theirs[queue]) < maxShare/len(long) {
				theirs[queue] = append(theirs[queue], job.ID)
			} else {
				own = append(own, job)
			}
		}
		queues[queue] = own
	}
	r.Orders.Host.Each(runs-1, runs-1, func(i int) {
		if err := r.StartRun(ctx, shares[i+1]); err != nil {
			r.Orders.LogFailure(ctx, "could not start a further run; its orders stay due", err)
		}
	})
}

// RunShare does the work that a scheduled run has handed over.
func (r Recovery) RunShare(ctx context.Context, share Share) engine.Report {
	ctx, cancel := r.Orders.Host.WithDeadline(ctx, share.Until)
	defer cancel()
	queues := map[record.Queue][]engine.Job{}
	for queue, orderNos := range share.OrderNos {
		queues[queue] = engine.JobsOf(orderNos)
	}
	report := r.Orders.RunQueues(ctx, queues, r.forOneRun().work)
	r.Orders.Log.InfoContext(ctx, "reconciled a share", "due", report.Due, "failed", report.Failed, "left", report.Left)
	return report
}
