// Package refunds refunds paid orders. The refund id is an idempotency key: each id moves money at most once.
package refunds

import (
	"cmp"
	"context"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// Refunds runs the use cases that make a refund and that take one back.
type Refunds struct{ settle.Settler }

// Refund starts a refund. If the order already has a refund with that id, it continues that refund or replays
// its result. It returns nil only if the refund is stored as completed.
func (r Refunds) Refund(ctx context.Context, by actor.Actor, orderNo string, req payment.RefundRequest) (orders.Outcome, error) {
	req.Operator = by.Operator(req.Operator)
	if err := req.Check(); err != nil {
		return orders.Outcome{}, err
	}
	order, err := r.Orders.ReadAs(ctx, by, actor.Support, orderNo)
	if err != nil {
		return orders.Outcome{}, err
	}
	refund := order.Refund(req.RefundID)
	if refund != nil {
		if err := refund.CheckRepeat(req); err != nil {
			return orders.Outcome{}, err
		}
	}

	restore, err := r.Orders.RestoreFor(ctx, order.CreatedAt)
	if err != nil {
		return orders.Outcome{}, err
	}

	replayed := false
	switch {
	case refund == nil && !req.Manual && restore.Holds(order.CreatedAt):
		order, err = r.reenter(ctx, by, order, req, restore)
		replayed = true
	case refund == nil:
		order, err = r.refundFirst(ctx, by, order, req, restore)
	case refund.Status == payment.RefundInProgress:
		order, _, err = r.Settle(ctx, order, refund.PGOrderID, payment.Background, settle.NoChange)
	default:
		replayed = true
	}
	if err != nil {
		return orders.Outcome{}, err
	}
	return orders.Outcome{Order: order, Replayed: replayed}, order.Refund(req.RefundID).Err()
}

// Check validates a new refund without calling the gateway or writing anything. Refund can still refuse the
// request, since its look-up may show a different balance. The error is [actor.ErrNeedsApproval] only if nothing else
// is wrong with the request.
func (r Refunds) Check(ctx context.Context, by actor.Actor, order *payment.Order, req payment.RefundRequest) error {
	req.Operator = by.Operator(req.Operator)
	if err := cmp.Or(by.Require(actor.Support), req.Check(), order.CheckRefund(req, r.Orders.Moment())); err != nil {
		return err
	}
	_, err := formOf(ctx, r.Open(ctx, order, order.ActiveAttempt().PGOrderID), req)
	return cmp.Or(err, orders.CheckRefundLimit(order, by, req.Amount))
}

// TakesAccount reports whether the gateway would send this paid order's refund to a bank account, so that a
// form knows whether to ask for the account.
func (r Refunds) TakesAccount(ctx context.Context, order *payment.Order) bool {
	a := order.ActiveAttempt()
	g, err := r.Gateways.OpenFor(ctx, a)
	if err != nil {
		return false
	}
	form, _ := g.RefundForm(order, a, payment.RefundRequest{}) // the only possible error is the missing account
	return form.WithAccount
}

// refundFirst handles a refund id that the order does not have yet. Under the lock it looks the payment up,
// stores the refund, and sends it. A manual refund is looked up and stored, but not sent.
func (r Refunds) refundFirst(ctx context.Context, by actor.Actor, order *payment.Order, req payment.RefundRequest, restore record.Restore) (*payment.Order, error) {
	if err := order.CheckRefund(req, r.Orders.Moment()); err != nil {
		return nil, r.Orders.StoreExpiryIfRefused(ctx, order, err)
	}
	id := order.ActiveAttempt().PGOrderID
	ctx = r.Orders.WithID(ctx, id)
	session := r.Open(ctx, order, id)
	form, err := formOf(ctx, session, req)
	if err != nil {
		return nil, err
	}
	err = session.Lock(ctx, nil, func(o *payment.Order, at clock.Moment) error {
		if a := o.ActiveAttempt(); a == nil || a.PGOrderID != id {
			return payment.ErrBusy
		}
		return o.CheckRefund(req, at)
	})
	if err != nil {
		return nil, err
	}

	seen, err := session.LookUp(ctx, "a console refund would change the balance, and could pass for this one", r.Orders.Timing.ShortTimeout())
	seen.Keys = session.Keys()
	if err == nil {
		err = session.Try(func(o *payment.Order, at clock.Moment) error {
			if err := cmp.Or(o.CheckNotInLostSum(req, seen.Payment, restore), orders.CheckRefundLimit(o, by, req.Amount)); err != nil {
				return err
			}
			orders.LogAction(o, by, actionOf(req), at)
			return o.StartRefund(req, form, seen, at)
		})
	}
	if err != nil {
		session.End(ctx, nil, nil)
		return nil, r.Orders.StoreExpiryIfRefused(ctx, session.Stored, err)
	}
	// Phase 1: store the refund before sending it. This reserves the amount, and fixes the id and the form of
	// the request, so that every retry sends the same request.
	if err := session.Save(ctx); err != nil {
		session.End(ctx, nil, nil)
		return nil, apperr.ErrUnknown
	}
	if req.Manual {
		session.End(ctx, nil, nil)
		return session.Stored, nil
	}
	// Phase 2: call the gateway, store the outcome and release the lock.
	session.End(ctx, session.Run(ctx, payment.FirstRefund), nil)
	return session.Stored, nil
}

func actionOf(req payment.RefundRequest) actor.Action {
	action := actor.Action{Kind: actor.ActionRefund, Part: req.RefundID, Amount: int64(req.Amount), Reason: req.Reason}
	if req.Manual {
		action.Kind = actor.ActionManualRefund
	}
	return action
}

// formOf asks the gateway's adapter which form of request the refund needs. A manual refund needs none.
func formOf(ctx context.Context, session *settle.Session, req payment.RefundRequest) (payment.RefundForm, error) {
	if req.Manual {
		return payment.RefundForm{}, nil
	}
	if err := session.CheckUsable(ctx); err != nil {
		return payment.RefundForm{}, err
	}
	form, err := session.Gateway.RefundForm(session.Stored, session.Stored.ActiveAttempt(), req)
	form.NotIdempotent = !session.Gateway.Capabilities().ResendsRefund
	return form, err
}
