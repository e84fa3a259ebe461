package audit

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// silentAfter is how many look-ups in a row may get no usable answer before the rest are left for a later run.
const silentAfter = 2 * parallelCalls

// Subject is one of our payments at a gateway that has no transaction list.
type Subject struct {
	Order   *payment.Order
	Attempt *payment.Attempt
}

// Finding is the result of looking a [Subject] up.
type Finding struct {
	// Asked is false if the look-up was never sent.
	Asked bool
	Seen  payment.Observation
	// After is the order as it will be once it has recorded the look-up.
	After *payment.Order
	// Err says why the look-up did not show the payment.
	Err error
}

// Checker looks payments up at one gateway that has no transaction list. The audit uses it for a day's payments,
// and the books for older payments. It stores nothing.
//
// Such a gateway may have a daily quota that buyers need too. So the checker stops at the first call that the
// gateway refuses for its keys or its quota, and after silentAfter failures in a row.
type Checker struct {
	Orders   orders.Table
	Gateways gateway.Set

	mu       sync.Mutex
	failures int
	stopped  error
}

// Stopped returns why the checker sends no more look-ups, or nil.
func (c *Checker) Stopped() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stopped
}

// Check looks the payments up, a few at a time, and returns a finding for each.
func (c *Checker) Check(ctx context.Context, subjects []Subject) []Finding {
	findings := make([]Finding, len(subjects))
	c.Orders.Host.Each(len(subjects), parallelCalls, func(i int) { findings[i] = c.check(ctx, subjects[i]) })
	return findings
}

func (c *Checker) check(ctx context.Context, s Subject) Finding {
	if err := c.Stopped(); err != nil {
		return Finding{After: s.Order, Err: err}
	}
	accounts, err := c.Gateways.AccountsFor(ctx, s.Attempt)
	if err != nil {
		return Finding{After: s.Order, Err: err}
	}
	h := c.Orders.Host
	askedAt := h.Now()
	ctx, cancel := h.WithDeadline(ctx, askedAt.Add(c.Orders.Timing.GatewayTimeout))
	defer cancel()
	g, answer := accounts.LookUp(ctx, gateway.QueryFor(s.Attempt))
	seen := payment.Observation{Answer: answer, AskedAt: askedAt, LookUp: true, Keys: g.Capabilities().Keys, Foreign: s.Attempt.Foreign != ""}
	seen.OtherMerchant = answer.Verdict == payment.NotFound && seen.Keys.DifferFrom(s.Attempt)

	f := Finding{Asked: true, Seen: seen, After: s.Order}
	if !seen.OtherMerchant {
		f.After = s.Order.ExpectedAfter(s.Attempt.PGOrderID, seen, c.Orders.Moment())
	}
	if !seen.Conclusive(s.Attempt) {
		f.Err = fmt.Errorf("the look-up of %s got no usable answer: %s %s", s.Attempt.PGOrderID, answer.Cause, answer.Reason.Code)
	}
	c.note(s, f)
	return f
}

// note counts the look-ups that fail in a row, and decides when the checker stops.
func (c *Checker) note(s Subject, f Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case f.Err == nil:
		c.failures = 0
	case f.Seen.Cause == payment.CauseSetup || f.Seen.Cause == payment.CauseThrottled:
		c.stopped = f.Err
	case f.Seen.IsError() && (f.Seen.Keys.DifferFrom(s.Attempt) || s.Order.NothingAtStake(s.Attempt)):
		// A working gateway may not know another account's payment, or a payment that was never approved.
	default:
		c.failures++
		if c.failures >= silentAfter {
			c.stopped = f.Err
		}
	}
}

// compareByLookUp compares the day's payments at a gateway that has no list. Each look-up stands in for the rows
// of its payment.
func (a *Auditor) compareByLookUp(ctx context.Context, c *comparison) {
	h := a.Orders.Host
	ctx, cancel := h.WithDeadline(ctx, h.Now().Add(listTimeout))
	defer cancel()
	checker := Checker{Orders: a.Orders, Gateways: a.Gateways}
	for i, f := range checker.Check(ctx, c.subjects) {
		s := c.subjects[i]
		p := &comparedPayment{order: s.Order, attempt: s.Attempt, seen: f.Seen}
		if f.Err != nil {
			// The gap makes the day incomplete only if the payment has a movement on that day.
			p.gaps = gateway.Gaps{{PaymentKey: s.Attempt.PaymentKey, Cause: f.Err}}
		} else {
			p.theirs = rowsShown(s, f, a.Orders.Moment())
		}
		switch {
		case len(f.After.Entries) > len(s.Order.Entries) || len(c.day.try(p).differences) > 0:
			c.disputed = append(c.disputed, p)
		case s.Order.Cases.AnyOpen():
			c.cleared = append(c.cleared, p)
		}
		before := len(c.differences)
		c.match(p)
		if c.day.lastingDifference(p, f.After, h.Now().Add(slack)) == nil {
			c.routine += len(c.differences) - before
		}
	}
}

// rowsShown returns the movements that a conclusive look-up shows. Its cancels may lack amounts or times, which the
// order works out as it records them. So if the order will agree with the gateway's balance, its movements are used.
func rowsShown(s Subject, f Finding, at clock.Moment) []payment.Movement {
	id := s.Attempt.PGOrderID
	seen := s.Order.Interpret(id, f.Seen, at)
	if !seen.Conclusive(s.Attempt) {
		return s.Order.Movements(s.Attempt) // the look-up lags behind what the gateway's own reply has shown
	}
	var balance money.Won
	if seen.Payment.State == payment.StateCharged {
		balance = seen.Payment.Balance
	}
	recorded := slices.DeleteFunc(f.After.Movements(f.After.Attempt(id)), func(m payment.Movement) bool { return m.Undone })
	for _, m := range recorded {
		balance -= m.Amount
	}
	if balance == 0 && (len(recorded) == 0 || recorded[0].Amount == seen.Payment.Amount) {
		return recorded
	}
	return s.Order.ShownMovements(s.Attempt, seen, s.Attempt.ApprovedAt, at)
}
