package refunds

import (
	"context"
	"errors"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

var errNotLost = apperr.Errorf(apperr.CodeUnavailable,
	"the gateway shows no lost refund with this amount and reason, and a new refund is on hold until `hanbeon restore --finish`; nothing was sent")

// reenter handles a new refund id for an order that is on hold after a restore. Nothing is sent. If the gateway
// paid such a refund in the lost interval, that refund gets the id. Any other refund must wait for the hold to
// be lifted.
func (r Refunds) reenter(ctx context.Context, by actor.Actor, order *payment.Order, req payment.RefundRequest, restore record.Restore) (*payment.Order, error) {
	a := order.ActiveAttempt()
	// A member of staff makes up a new id for each refund, so their request is never the retry of a lost one.
	if by.Kind != actor.KindShop || a == nil {
		return nil, engine.ErrHeld
	}
	ctx = r.Orders.WithID(ctx, a.PGOrderID)
	session := r.Open(ctx, order, a.PGOrderID)
	if err := session.Lock(ctx, nil, settle.NoChange); err != nil {
		return nil, err
	}
	seen, err := session.LookUp(ctx, "the refund may have been paid before the restore", r.Orders.Timing.ShortTimeout())
	// errNotLost tells the operator that the refund was never paid, so a failure must not be answered with it. The
	// look-up's result is saved first, because a refund that it imports must be stored before its id changes.
	if err != nil || seen.Verdict != payment.Found || session.Save(ctx) != nil {
		session.End(ctx, nil, nil)
		return nil, apperr.ErrUnknown
	}
	err = session.Try(func(o *payment.Order, _ clock.Moment) error { return o.ReenterRefund(req, seen.Payment, restore) })
	switch stored := session.End(ctx, nil, nil); {
	case errors.Is(err, payment.ErrNoLostRefund):
		return nil, errNotLost
	case err == nil && !stored:
		return nil, apperr.ErrUnknown
	default:
		return session.Stored, err
	}
}
