// Package orders stores and finds orders. [Kind] tells the engine how an order is stored and indexed. [Table]
// reads and writes one order: it checks who may read the order, stores its expiry, and finds it by its
// reference or payment key. [Catalog] lists and searches orders through the indexes.
//
// The rules of an order are in package payment, and the calls to gateways are in package settle.
package orders

import (
	"cmp"
	"context"
	"errors"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// Table reads and writes orders.
type Table struct {
	*engine.Table[*payment.Order]
}

// Change is a pure transition of an order.
type Change = engine.Change[*payment.Order]

// Outcome is the result of a use case: the order as it is stored afterwards. A use case can return an Outcome
// together with an error, because a stored refusal, such as a declined card, is replayed like a success.
type Outcome struct {
	Order *payment.Order
	// Replayed is true if an earlier request decided the result, and this request only repeats it.
	Replayed bool
}

// NewTable returns the table of orders.
func NewTable(db *engine.DB) Table { return Table{engine.NewTable(db, Kind)} }

// Read returns an order. The shop and its staff may read any order, and a buyer only the order that their
// checkout token belongs to. A buyer gets the same error for a missing order as for somebody else's, and so
// cannot find out which order numbers exist.
func (t Table) Read(ctx context.Context, by actor.Actor, orderNo string) (*payment.Order, error) {
	var order *payment.Order
	err := engine.ErrNotFound
	if payment.ValidOrderNo(orderNo) {
		order, err = t.Get(ctx, orderNo)
	}
	switch missing := errors.Is(err, engine.ErrNotFound); {
	case err != nil && !missing:
		return nil, err
	case !by.Trusted() && (missing || !order.AcceptsToken(by.Token())):
		return nil, apperr.ErrUnauthorized
	case missing:
		return nil, apperr.Errorf(apperr.CodeNotFound, "no such order; this takes the orderNo, not your reference")
	}
	return order, nil
}

// ReadAs is Read for a use case that requires a role. Buyers have no role, so it always refuses them.
func (t Table) ReadAs(ctx context.Context, by actor.Actor, role actor.Role, orderNo string) (*payment.Order, error) {
	if err := by.Require(role); err != nil {
		return nil, err
	}
	return t.Read(ctx, by, orderNo)
}

// ReadAndExpire is ReadAs, and also stores the order's expiry if its deadline has passed.
func (t Table) ReadAndExpire(ctx context.Context, by actor.Actor, role actor.Role, orderNo string) (*payment.Order, error) {
	order, err := t.ReadAs(ctx, by, role, orderNo)
	if err != nil {
		return nil, err
	}
	return t.ExpireIfDue(ctx, order)
}

// LogAction adds an entry to the staff action log, to be stored in the same write as the order's change. It
// logs nothing unless the actor is a member of staff.
func LogAction(o *payment.Order, by actor.Actor, action actor.Action, at clock.Moment) {
	action.At, action.Subject = at.Now, o.OrderNo
	o.NewAction = by.StaffAction(action)
}

// CheckRefundLimit returns [actor.ErrNeedsApproval] if the actor may not pay out a further amount of the order alone.
// Call it inside the change that records the payout, so that two requests at once cannot both fit under the limit.
func CheckRefundLimit(o *payment.Order, by actor.Actor, amount money.Won) error {
	if amount == 0 {
		return nil
	}
	return by.CheckRefundLimit(amount, o.PaidOutBy(by.Operator("")))
}

// Attempt returns an attempt and its order, with the same access check as Read. It writes nothing.
func (t Table) Attempt(ctx context.Context, by actor.Actor, pgOrderID string) (*payment.Order, *payment.Attempt, error) {
	orderNo, _ := payment.OrderNoOf(pgOrderID)
	order, err := t.Read(ctx, by, orderNo)
	if err != nil {
		return nil, nil, err
	}
	attempt := order.Attempt(pgOrderID)
	if attempt == nil {
		return nil, nil, errNoAttempt
	}
	return order, attempt, nil
}

var errNoAttempt = apperr.Errorf(apperr.CodeNotFound, "no such attempt")

// ExpireIfDue stores the order's expiry if its deadline has passed, or if a restore has ended it. Call it before
// reporting an order as expired. Otherwise a machine with a slower clock could still accept a payment for that
// order.
func (t Table) ExpireIfDue(ctx context.Context, order *payment.Order) (*payment.Order, error) {
	if order.Status() != payment.OrderOpen {
		return order, nil
	}
	restore, err := t.RestoreFor(ctx, order.CreatedAt)
	if err != nil || !order.ShouldExpireAfter(restore, t.Host.Now()) {
		return order, err
	}
	return t.Update(ctx, order, engine.Options{}, func(o *payment.Order, at clock.Moment) error {
		if !o.ShouldExpireAfter(restore, at.Now) {
			return engine.ErrUnchanged
		}
		o.ExpireNow(at)
		return nil
	})
}

// CheckTakesAttempts refuses an order from before a restore, because a gateway may have seen the id of its next
// attempt. The order is on hold at first, and has expired once the hold is lifted.
func (t Table) CheckTakesAttempts(ctx context.Context, order *payment.Order) error {
	restore, err := t.RestoreFor(ctx, order.CreatedAt)
	switch {
	case err != nil || !restore.Affects(order.CreatedAt):
		return err
	case restore.Holding():
		return engine.ErrHeld
	}
	if order, err = t.ExpireIfDue(ctx, order); err != nil {
		return err
	}
	return order.CheckOpen(t.Host.Now())
}

// StoreExpiryIfRefused passes on the error of a refused request. If that error is "order expired", it first
// stores the expiry, as [Table.ExpireIfDue] requires. If the expiry cannot be stored, it returns the reason
// for that instead of err.
func (t Table) StoreExpiryIfRefused(ctx context.Context, order *payment.Order, err error) error {
	if apperr.CodeOf(err) != apperr.CodeOrderExpired {
		return err
	}
	order, writeErr := t.ExpireIfDue(ctx, order)
	if writeErr != nil {
		return writeErr
	}
	if order.Closed == "" {
		// The order did not expire, because it is on hold or a concurrent confirm started first.
		return cmp.Or(t.CheckNotHeld(ctx, order.CreatedAt), payment.ErrBusy)
	}
	return err
}

// RequestLookUp stores a request to look an attempt up at its gateway, and wakes the dispatch function. It is
// idempotent: while a request is pending, a repeat writes nothing.
func (t Table) RequestLookUp(ctx context.Context, order *payment.Order, pgOrderID string) error {
	_, err := t.Update(t.WithID(ctx, pgOrderID), order, engine.Options{Wake: true}, func(o *payment.Order, at clock.Moment) error {
		if !o.RequestLookUp(pgOrderID, at) {
			return engine.ErrUnchanged
		}
		return nil
	})
	return err
}
