// Package settle calls the gateway until an attempt or a refund has a known outcome. Confirm, refunds,
// reconcile and the operators' commands all use this one loop.
//
// The package makes no decisions. [payment.Order.Next] chooses each step, and a [Session] carries the step
// out while it holds the attempt's lock.
package settle

import (
	"context"
	"errors"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/merchants"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// Settler holds what is needed to settle attempts. The use cases embed it.
type Settler struct {
	Orders    orders.Table
	Gateways  gateway.Set
	Merchants merchants.Directory
	Health    *gateway.Health
	Policy    payment.Policy
}

// ErrSettled is returned by the change that is passed to [Settler.Settle], if another request has already
// done the work. Settle then succeeds without taking the lock or calling the gateway.
var ErrSettled = errors.New("settled meanwhile")

// NoChange is the change to pass when the write that takes the lock should change nothing else.
func NoChange(*payment.Order, clock.Moment) error { return nil }

// Settle takes the lock, settles one attempt as far as the gateway's answers allow, and returns the order as
// it is stored. The change is applied in the write that takes the lock, and can refuse by returning an
// error. answered is true if the gateway gave a conclusive answer about the payment, and that answer was
// stored.
func (s Settler) Settle(ctx context.Context, order *payment.Order, pgOrderID string, why payment.Trigger, change orders.Change) (_ *payment.Order, answered bool, err error) {
	ctx = s.Orders.WithID(ctx, pgOrderID)
	// A net-cancel that failed before may hang again. If the attempt is stuck, abandon it before calling the
	// gateway, so that the buyer can pay again during the call.
	if order.Attempt(pgOrderID).Status == payment.AttemptNetCanceling {
		if order, err = s.AbandonIfStuck(ctx, order); err != nil {
			return order, false, err
		}
	}
	return s.SettleIn(ctx, s.Open(ctx, order, pgOrderID), why, change)
}

// SettleIn is Settle for a session that the caller has already opened.
func (s Settler) SettleIn(ctx context.Context, session *Session, why payment.Trigger, change orders.Change) (_ *payment.Order, answered bool, err error) {
	pgOrderID := session.pgOrderID
	ctx = s.Orders.WithID(ctx, pgOrderID)
	err = session.Lock(ctx, nil, func(o *payment.Order, at clock.Moment) error {
		if err := change(o, at); err != nil {
			return err
		}
		o.StopRestoredRefund(session.run.Restore)
		o.BeginSettling(pgOrderID, session.run.Policy, at)
		return session.restoreErr
	})
	if errors.Is(err, ErrSettled) {
		return session.Stored, false, nil
	} else if err != nil {
		return session.Stored, false, err
	}
	stored := session.End(ctx, session.Run(ctx, why), nil)
	return session.Stored, stored && session.answered, nil
}

// SettleDue settles an attempt whose scheduled look-up is due. It does nothing if another run has made that
// look-up in the meantime.
func (s Settler) SettleDue(ctx context.Context, order *payment.Order, pgOrderID string) (*payment.Order, error) {
	if order.Attempt(pgOrderID).OnlyAwaitsDeposit(s.Orders.Host.Now()) {
		if order, done, err := s.checkUnfunded(s.Orders.WithID(ctx, pgOrderID), order, pgOrderID); done || err != nil {
			return order, err
		}
	}
	order, _, err := s.Settle(ctx, order, pgOrderID, payment.Background, func(o *payment.Order, at clock.Moment) error {
		if !o.Attempt(pgOrderID).LookUpDue(at.Now) {
			return ErrSettled
		}
		return nil
	})
	return order, err
}

// checkUnfunded polls an open virtual account without taking the lock, which saves a write, since most polls
// find no deposit. If the account is still empty, it stores only the time of the next look-up, so a stale
// answer does no harm. Otherwise it stores nothing, and the caller must look up again under the lock.
func (s Settler) checkUnfunded(ctx context.Context, order *payment.Order, pgOrderID string) (_ *payment.Order, unfunded bool, err error) {
	session, t := s.Open(ctx, order, pgOrderID), s.Orders
	if session.Gateway == nil {
		return order, false, nil
	}
	timeout := t.CallDeadline(ctx, t.Host.Now().Add(t.Timing.ShortTimeout())).Sub(t.Host.Now())
	answer := session.send(ctx, payment.Step{Action: payment.ActionLookUp, Reason: "the buyer may have deposited"}, timeout, session.lookUp)
	order, err = t.Update(ctx, order, engine.Options{}, func(o *payment.Order, at clock.Moment) error {
		if unfunded = o.StillUnfunded(pgOrderID, answer.Payment, at); !unfunded {
			return engine.ErrUnchanged
		}
		return nil
	})
	return order, unfunded, err
}

// AbandonIfStuck abandons the attempt that holds the order, if that attempt is stuck and can never become
// paid. The order can then be paid again. No gateway is called, so the buyer does not have to wait for a
// gateway that is down, or for reconcile's backlog.
func (s Settler) AbandonIfStuck(ctx context.Context, order *payment.Order) (*payment.Order, error) {
	restore, err := s.Orders.Restore(ctx)
	if err != nil {
		return order, err
	}
	policy := order.PolicyAfter(restore, s.Policy)
	// The write requires that the order's lock is free or expired, and deletes it. A previous holder that
	// stalled can then no longer store an answer for the abandoned attempt.
	options := engine.Options{LockStep: engine.LockClear, Lock: engine.Lock{Name: order.OrderNo}}
	return s.Orders.Update(ctx, order, options, func(o *payment.Order, at clock.Moment) error {
		a := o.ActiveAttempt()
		if a == nil || !a.ShouldAbandon(policy, at) {
			return engine.ErrUnchanged
		}
		o.Abandon(a.PGOrderID, policy, at)
		return nil
	})
}
