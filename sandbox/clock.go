package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
)

// movableClock is the sandbox's time: that of the host beneath it, plus an offset.
// Contexts keep the host's own time, since the network reads their deadlines.
type movableClock struct {
	clock.Host
	offset atomic.Int64
}

func (c *movableClock) ahead() time.Duration { return time.Duration(c.offset.Load()) }

func (c *movableClock) move(by time.Duration) { c.offset.Add(int64(by)) }

// Now implements [clock.Host].
func (c *movableClock) Now() time.Time { return c.Host.Now().Add(c.ahead()) }

// WithDeadline implements [clock.Host].
func (c *movableClock) WithDeadline(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	return c.Host.WithDeadline(ctx, deadline.Add(-c.ahead()))
}

// Deadline implements [clock.Host].
func (c *movableClock) Deadline(ctx context.Context) (time.Time, bool) {
	deadline, ok := c.Host.Deadline(ctx)
	return deadline.Add(c.ahead()), ok
}

// DailyAuditAt is the time of day, in Korea, at which the template schedules the audit.
const DailyAuditAt = 6 * time.Hour

// longestMove keeps a mistyped year from running audits for hours.
const longestMove = 10 * 366 * 24 * time.Hour

// Far into a long move, work that falls due close together is done in one run. So a jump covers at least a twentieth of
// the time moved so far, or six hours if that is less.
const (
	minJumpDivisor = 20
	minJumpCap     = 6 * time.Hour
)

// Now is the sandbox's time.
func (s *Sandbox) Now() time.Time { return s.clock.Now() }

// HurriedClock returns the sandbox's clock with a Sleep that moves the time on at once. Unlike [Sandbox.MoveClock], it
// runs no schedule on the way, so it is for a caller that uses only the simulated gateways.
func (s *Sandbox) HurriedClock() clock.Host { return hurriedClock{s.clock} }

type hurriedClock struct{ *movableClock }

// Sleep implements [clock.Host].
func (c hurriedClock) Sleep(ctx context.Context, d time.Duration) error {
	c.move(max(d, 0))
	return ctx.Err()
}

// MoveClock moves the time forward. It jumps from one due time to the next, and
// runs reconcile, billing and the daily audits on the way, as their schedules would.
func (s *Sandbox) MoveClock(ctx context.Context, to time.Time) error {
	s.movingClock.Lock()
	defer s.movingClock.Unlock()
	// Accept a time up to a minute ago, because a caller who sends the current time is a little late.
	if now := s.Now(); to.Before(now.Add(-time.Minute)) || to.After(now.Add(longestMove)) {
		return fmt.Errorf("to must be after the sandbox's time, %s, by at most ten years", now.In(clock.KST).Format(time.RFC3339))
	}
	defer s.tellGateways(false)
	began, billedAt, auditAt := s.Now(), s.Now(), nextAudit(s.Now())
	for pause := time.Duration(0); ctx.Err() == nil; {
		s.Wait()
		due, renewal, err := s.nextDue(ctx, billedAt, to)
		if err != nil {
			return err
		}
		// Work can stay due, for example while a dead invocation holds its lock. Such work is retried with backoff.
		if now := s.Now(); due.IsZero() || due.After(now) {
			pause = 0
		} else {
			due = now.Add(pause)
			pause = min(2*pause+time.Second, 24*time.Hour)
		}
		if soonest := s.Now().Add(min(s.Now().Sub(began)/minJumpDivisor, minJumpCap)); !due.IsZero() && due.Before(soonest) {
			due = soonest
		}
		// Never jump past a renewal. Its retries are scheduled from the time of the try, so a late try would delay them all.
		due = clock.Earliest(due, renewal)
		next := clock.Earliest(clock.Earliest(due, auditAt), to)
		s.clock.move(max(next.Sub(s.Now()), 0))
		s.tellGateways(true)

		if next.Equal(auditAt) {
			if err := s.Audit(); err != nil {
				return fmt.Errorf("the daily audit failed: %w", err)
			}
			auditAt = auditAt.AddDate(0, 0, 1)
		}
		if next.Equal(due) || next.Equal(to) {
			if _, err := s.Reconcile(); err != nil {
				return fmt.Errorf("reconcile failed: %w", err)
			}
			billedAt = s.Now()
			if err := s.Bill(); err != nil && !errors.Is(err, errKilled) {
				return fmt.Errorf("billing failed: %w", err)
			}
		}
		if next.Equal(to) {
			s.Wait()
			return s.CountSales()
		}
	}
	return ctx.Err()
}

func (s *Sandbox) tellGateways(moreJumps bool) {
	for _, g := range s.Gateways {
		g.ClockJumped(moreJumps)
	}
}

func nextAudit(now time.Time) time.Time {
	return fakepg.DayOf(now.Add(-DailyAuditAt)).AddDate(0, 0, 1).Add(DailyAuditAt)
}

// nextDue reads the orders, cards and subscriptions that have work due no later than by. first is the earliest due time.
// renewal is the earliest timer of a subscription after billedAt. It ignores the delivery of events, and subscriptions
// that are blocked or have an unknown outcome. Either result is zero if there is no such work.
func (s *Sandbox) nextDue(ctx context.Context, billedAt, by time.Time) (first, renewal time.Time, _ error) {
	core := s.functions["reconcile"].core
	orders, ordersErr := core.Orders.DueItems(ctx, by)
	cards, cardsErr := core.Billing.Cards.DueItems(ctx, by)
	subscriptions, err := core.Billing.Subscriptions.DueItems(ctx, by)
	for _, item := range slices.Concat(orders, cards, subscriptions) {
		first = clock.Earliest(first, item.At())
	}
	for _, item := range subscriptions {
		for _, timer := range item.Timers {
			if timer.Queue != record.QueueEvents && item.UnknownSince.IsZero() && timer.At.After(billedAt) {
				renewal = clock.Earliest(renewal, timer.At)
			}
		}
	}
	return first, renewal, errors.Join(ordersErr, cardsErr, err)
}
