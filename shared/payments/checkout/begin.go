package checkout

import (
	"context"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// begin asks a [gateway.Beginner] for the session of the order's next attempt. For any other gateway it returns nil.
// A failure uses up no attempt, and a lost reply needs no recovery, because no browser has seen that session.
func (c Checkout) begin(ctx context.Context, order *payment.Order, name payment.GatewayName, g gateway.Gateway, req PrepareRequest) (*payment.Session, error) {
	beginner, ok := g.(gateway.Beginner)
	if !ok {
		return nil, nil
	}
	h, pgOrderID := c.Orders.Host, order.NextPGOrderID()
	started := h.Now()
	if err := order.CheckMayPrepare(started); err != nil {
		return nil, err
	}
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
		c.Health.Failed(ctx, name, pgOrderID)
		return nil, &apperr.Error{Code: apperr.CodeUnavailable, Detail: "the gateway did not begin the payment; send this request again, or choose another gateway", Gateway: answer.Reason}
	}
}
