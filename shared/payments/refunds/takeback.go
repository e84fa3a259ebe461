package refunds

import (
	"context"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// TakeBack corrects a refund that is recorded as paid on a person's word, and that was never paid. No money
// moves. If the refund has already been taken back, TakeBack replays that result.
func (r Refunds) TakeBack(ctx context.Context, by actor.Actor, orderNo string, req payment.TakeBack) (orders.Outcome, error) {
	req.Operator = by.Operator(req.Operator)
	if err := req.Check(); err != nil {
		return orders.Outcome{}, err
	}
	order, err := r.Orders.ReadAs(ctx, by, actor.Finance, orderNo)
	if err != nil {
		return orders.Outcome{}, err
	}
	// A refund with a Ref was sent to the gateway, which may have paid it since the last look-up.
	if refund := order.Refund(req.RefundID); order.CheckTakeBack(req.RefundID) == nil && refund.Ref != "" {
		if order, err = r.lookUp(r.Orders.WithID(ctx, refund.PGOrderID), order, refund.PGOrderID); err != nil {
			return orders.Outcome{}, err
		}
	}

	var replayed bool
	// Wake starts the look-up that a take-back asks for.
	order, err = r.Orders.Update(ctx, order, engine.Options{Wake: true}, func(o *payment.Order, at clock.Moment) error {
		refund := o.Refund(req.RefundID)
		if replayed = refund != nil && refund.TakenBack(); replayed {
			return engine.ErrUnchanged
		}
		if err := o.TakeBackRefund(req, at); err != nil {
			return err
		}
		orders.LogAction(o, by, actor.Action{Kind: actor.ActionTakeBackRefund, Part: req.RefundID, Amount: int64(refund.Amount), Reason: req.Reason}, at)
		return nil
	})
	if err != nil {
		return orders.Outcome{}, err
	}
	return orders.Outcome{Order: order, Replayed: replayed}, nil
}

// lookUp stores what the gateway shows of an attempt. A gateway that does not answer is not an error: a
// refund that is taken back is watched, and cannot be sent again until a look-up gets an answer.
func (r Refunds) lookUp(ctx context.Context, order *payment.Order, pgOrderID string) (*payment.Order, error) {
	session := r.Open(ctx, order, pgOrderID)
	if err := session.Lock(ctx, nil, settle.NoChange); err != nil {
		return nil, err
	}
	_, err := session.LookUp(ctx, "an operator is about to take a refund back", r.Orders.Timing.ShortTimeout())
	if !session.End(ctx, err, nil) {
		return nil, apperr.Errorf(apperr.CodeUnavailable, "the gateway's answer could not be stored; nothing was taken back")
	}
	return session.Stored, nil
}
