package autopay

import (
	"context"
	"sync/atomic"
	"time"

	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
)

const (
	// batchesPerSecond is how often the scheduled run takes turns from the pacer.
	batchesPerSecond = 4
	// pauseAfterThrottling is how long a run sends nothing after the gateway has throttled a charge.
	pauseAfterThrottling = 5 * time.Second
)

// backlog sends a scheduled run's renewals at a steady rate, for [RunWindow]. This is the only work that
// pauses for the rate limit, and it takes one invocation however long the backlog is.
type backlog struct {
	*renewalQueue
	// nextAt is when to take turns again, and end is when to stop.
	nextAt, end time.Time
	// rate starts as the pacer's rate, and is halved each time that the gateway throttles the run.
	rate int
	// throttledAt is when the gateway last throttled a charge, and resumedAt is when the run's last pause ended.
	throttledAt atomic.Pointer[time.Time]
	resumedAt   time.Time
}

func (svc Service) renewBacklog(ctx context.Context, jobs []engine.Job) engine.Report {
	ids := make([]string, len(jobs))
	for i, job := range jobs {
		ids[i] = job.ID
	}
	now := svc.Pacer.Moment().Now
	b := &backlog{nextAt: now, end: now.Add(RunWindow), rate: svc.Pacer.Rate}
	svc.onThrottled = func() { b.throttledAt.Store(new(svc.Pacer.Host.Now())) }
	b.renewalQueue = svc.newRenewalQueue(ids)
	for svc.Pacer.Rate > 0 && b.left() > 0 && b.inTime(ctx) {
		b.send(ctx)
	}
	return engine.Report{Due: len(jobs), Failed: b.failed, Left: b.left()}
}

func (b *backlog) inTime(ctx context.Context) bool { return b.nextAt.Before(b.end) && ctx.Err() == nil }

// send starts one batch after another, until the window ends or only the renewals of busy cards are left. It
// returns when every charge that it started has finished.
func (b *backlog) send(ctx context.Context) {
	for {
		b.slowDownIfThrottled()
		if !b.inTime(ctx) {
			return
		}
		size := (billing.BacklogRate(b.rate) + batchesPerSecond - 1) / batchesPerSecond
		batch := b.next(ctx, size)
		if len(batch) == 0 {
			return
		}
		if turns := b.takeTurns(ctx, len(batch)); turns > 0 {
			// The next batches must not wait for this batch's answers.
			both := []func(){b.start(ctx, batch[:turns]), func() { b.send(ctx) }}
			b.svc.Pacer.Host.Each(len(both), len(both), func(i int) { both[i]() })
			return
		}
	}
}

// slowDownIfThrottled pauses the run and halves its rate, if the gateway has throttled a charge since the last pause.
//
// A throttled charge has an unknown outcome, and is looked up for half an hour. If the run kept its rate, those
// look-ups would get more charges throttled, and most of the backlog would end up waiting for them.
func (b *backlog) slowDownIfThrottled() {
	if at := b.throttledAt.Load(); at != nil && !at.Before(b.resumedAt) {
		b.rate = max(b.rate/2, 1)
		b.resumedAt = b.nextAt.Add(pauseAfterThrottling)
		b.nextAt = b.resumedAt
	}
}

// takeTurns pauses until nextAt, takes up to n turns, and plans the next batch.
func (b *backlog) takeTurns(ctx context.Context, n int) int {
	p := b.svc.Pacer
	if pause := b.nextAt.Sub(p.Host.Now()); pause > 0 && p.Host.Sleep(ctx, pause) != nil {
		return 0
	}
	// The time of a batch is never before the time that was planned for it, even if the clock has been set back.
	atLeastPlanned := func(now time.Time) time.Time { return now.Add(max(b.nextAt.Sub(now), 0)) }
	turns, pace, err := p.take(ctx, func(pace *billing.Pace, now time.Time) int {
		if now = atLeastPlanned(now); now.Before(b.end) {
			return pace.TakeForBacklog(min(n, b.room()), b.rate, now)
		}
		return 0
	})
	if err != nil {
		p.Log.WarnContext(ctx, "could not take turns for charges", "error", err)
	}
	if turns > 0 {
		b.nextAt = pace.FreeAt
	} else {
		b.nextAt = atLeastPlanned(p.Moment().Now).Add(time.Second / batchesPerSecond)
	}
	return turns
}
