package checkout

import (
	"cmp"
	"context"
	"errors"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// addWithSession begins a payment at the gateway, and then stores its attempt and its session in one write. A failure
// uses up no attempt, and a lost reply needs no recovery, because no browser has seen that session.
//
// The call is made under a lock. Otherwise one buyer's concurrent requests could spend the gateway's daily quota,
// which all buyers need. The lock is not the order's own, so that a slow call holds up no confirm.
func (c Checkout) addWithSession(
	ctx context.Context, order *payment.Order, name payment.GatewayName, g gateway.Beginner, req PrepareRequest, add orders.Change,
) (*payment.Order, error) {
	holder, err := c.Orders.Lock(ctx, order, order.OrderNo+"_begin", c.Orders.Timing.LockLease, nil, func(o *payment.Order, at clock.Moment) error {
		if o.AttemptByPrepareKey(req.Key) != nil {
			return payment.ErrBusy // the retry replays that attempt
		}
		return o.CheckMayPrepare(at.Now)
	})
	if err != nil {
		return holder.Stored, err
	}
	pgOrderID := holder.Stored.NextPGOrderID()
	session, refusal := c.begin(ctx, holder.Stored, name, g, req)
	if refusal == nil {
		// A refusal is kept in a variable and not returned, because a change that fails would not free the lock.
		holder.Apply(func(o *payment.Order, at clock.Moment) {
			if o.NextPGOrderID() != pgOrderID {
				refusal = payment.ErrBusy // a prepare at another gateway has taken the id that the session names
			} else if refusal = add(o, at); refusal == nil {
				o.Attempt(pgOrderID).Session = session
			}
		})
	}
	if err = holder.Release(ctx, nil); errors.Is(err, engine.ErrLockLost) {
		err = payment.ErrBusy
	}
	return holder.Stored, cmp.Or(err, refusal)
}

// begin asks the gateway for the session of the order's next attempt.
func (c Checkout) begin(ctx context.Context, order *payment.Order, name payment.GatewayName, beginner gateway.Beginner, req PrepareRequest) (*payment.Session, error) {
	h, pgOrderID := c.Orders.Host, order.NextPGOrderID()
	started := h.Now()
	callCtx, cancel := h.WithDeadline(ctx, c.Orders.CallDeadline(ctx, started.Add(c.Orders.Timing.GatewayTimeout)))
	defer cancel()
	session, answer := beginner.Begin(callCtx, order, pgOrderID, req.returnURL(order, name, pgOrderID))
	call := settle.Call{Gateway: name, Step: payment.Step{Action: payment.ActionBegin, Reason: "the buyer wants to pay"}, Took: h.Now().Sub(started)}
	call.Log(ctx, c.Orders.Log, answer)

	switch {
	case answer.Verdict == payment.Found && session.Fits():
		c.Health.Answered(ctx, name)
		return session, nil
	case answer.Verdict == payment.Refused && answer.Cause == "":
		return nil, &apperr.Error{Code: apperr.CodeInvalidRequest, Detail: "the gateway does not take this order; choose another gateway", Gateway: answer.Reason}
	default:
		c.Health.Failed(ctx, name, pgOrderID, answer)
		return nil, &apperr.Error{Code: apperr.CodeUnavailable, Detail: "the gateway did not begin the payment; send this request again, or choose another gateway", Gateway: answer.Reason}
	}
}
