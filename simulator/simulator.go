package simulator

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// A run is split into many small worlds, and each is dropped once it is judged. That keeps memory use
// constant.
const (
	paymentsPerWorld    = 25
	subscribersPerWorld = 4
	naiveEvery          = 12
)

// playWithTimeline runs a world. If that finds a violation, it runs the world again with tracing, to get the
// timeline.
func playWithTimeline(where string, play func(tracing bool) *world) Report {
	if w := play(false); w.report.Violation == nil {
		return w.report
	}
	w := play(true)
	v := w.report.Violation
	v.Where, v.Timeline = fmt.Sprintf("%s, policy %s", where, w.policy), w.timeline(v.OrderNo)
	return w.report
}

// World runs a single world of a seed, with at most that many payments.
// Every twelfth world has naive operators and lasting trouble. Half of the others have a knowing operator.
func World(seed uint64, number, payments int) Report {
	return playWithTimeline(fmt.Sprintf("seed %d, world %d", seed, number), func(tracing bool) *world {
		w := newWorld(seed, uint64(number))
		w.tracing = tracing
		w.playPayments(min(payments, paymentsPerWorld), number%naiveEvery == 0)
		return w
	})
}

// Run simulates that many payments. It calls progress with each batch's size.
func Run(ctx context.Context, seed uint64, payments int, progress func(int)) Report {
	worlds := (payments + paymentsPerWorld - 1) / paymentsPerWorld
	return inParallel(ctx, worlds, progress, func(i int) Report { return World(seed, i, payments-i*paymentsPerWorld) })
}

// RunNaive is like Run, but plays only the seed's worlds that have naive operators.
func RunNaive(ctx context.Context, seed uint64, payments int, progress func(int)) Report {
	worlds := (payments + paymentsPerWorld - 1) / paymentsPerWorld
	return inParallel(ctx, worlds, progress, func(i int) Report { return World(seed, i*naiveEvery, payments-i*paymentsPerWorld) })
}

// SubscriberWorld runs a single subscriber world of a seed, with at most that many subscribers.
func SubscriberWorld(seed uint64, number, subscribers int) Report {
	return playWithTimeline(fmt.Sprintf("seed %d, subscriber world %d", seed, number), func(tracing bool) *world {
		w := newWorld(seed, ^uint64(number))
		w.tracing = tracing
		w.playSubscribers(min(subscribers, subscribersPerWorld))
		return w
	})
}

// RunSubscribers simulates that many subscribers. It calls progress with each batch's size.
func RunSubscribers(ctx context.Context, seed uint64, subscribers int, progress func(int)) Report {
	worlds := (subscribers + subscribersPerWorld - 1) / subscribersPerWorld
	return inParallel(ctx, worlds, progress, func(i int) Report { return SubscriberWorld(seed, i, subscribers-i*subscribersPerWorld) })
}

// RestoreWorld runs a single restore world of a seed.
func RestoreWorld(seed uint64, number int) Report {
	return playWithTimeline(fmt.Sprintf("seed %d, restore world %d", seed, number), func(tracing bool) *world {
		w := newRestoreWorld(seed, number)
		w.tracing = tracing
		w.playRestore()
		return w.world
	})
}

// RunRestores simulates that many restore worlds. It calls progress with 1 after each.
func RunRestores(ctx context.Context, seed uint64, worlds int, progress func(int)) Report {
	return inParallel(ctx, worlds, func(int) { progress(1) }, func(i int) Report { return RestoreWorld(seed, i) })
}

// CashWorld runs a single cash world of a seed.
func CashWorld(seed uint64, number int) Report {
	return playWithTimeline(fmt.Sprintf("seed %d, cash world %d", seed, number), func(tracing bool) *world {
		// The offset keeps these worlds' random numbers apart from those of the seed's other worlds.
		const offset = 1 << 61
		if number%restoredEvery == restoredEvery-1 {
			w := newRestoreWorld(seed, offset+number)
			w.tracing = tracing
			w.addCash().tallyCash("worlds with a restore")
			w.playRestore()
			return w.world
		}
		w := newWorld(seed, offset+uint64(number)).addCash()
		w.tracing, w.calm = tracing, number%calmEvery == 0
		w.playCash()
		return w.world
	})
}

// RunCash simulates that many cash worlds. It calls progress with 1 after each.
func RunCash(ctx context.Context, seed uint64, worlds int, progress func(int)) Report {
	return inParallel(ctx, worlds, func(int) { progress(1) }, func(i int) Report { return CashWorld(seed, i) })
}

// inParallel runs n independent worlds and sums their reports. It stops at a violation, and reports that of
// the lowest-numbered world, so that the violation does not depend on the number of cores.
func inParallel(ctx context.Context, n int, progress func(int), play func(i int) Report) Report {
	var (
		mu       sync.Mutex
		next     atomic.Int64
		workers  sync.WaitGroup
		total    = newReport()
		failedAt = n
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for failed := false; !failed && ctx.Err() == nil; {
				i := int(next.Add(1)) - 1
				if i >= n {
					return
				}
				report := play(i)
				mu.Lock()
				total.Add(report)
				if report.Violation != nil && i < failedAt {
					total.Violation, failedAt = report.Violation, i
				}
				failed = total.Violation != nil
				progress(cmp.Or(report.Subscribers, report.Payments))
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	return total
}
