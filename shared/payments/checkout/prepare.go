package checkout

import (
	"cmp"
	"context"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// PrepareRequest asks for the next attempt at paying an order.
type PrepareRequest struct {
	OrderNo string
	// Gateway is a gateway's name, or Auto. Empty means Auto if there is a Method, and otherwise the first gateway
	// for cards that is set up.
	Gateway payment.GatewayName
	// Method is optional. It decides the gateway, and binds the attempt to nothing: the buyer can change it in some windows.
	Method payment.Method
	// AbandonDeposit first closes the order's virtual account, if it has had no deposit, so that the buyer
	// can pay another way.
	AbandonDeposit bool
	// Key is an optional idempotency key. A retry with the same key gets the same attempt.
	Key string
	// BaseURL is the address of the API, as the buyer's browser reaches it.
	BaseURL string
}

// returnURL is where an attempt's payment window sends the buyer.
func (req PrepareRequest) returnURL(order *payment.Order, name payment.GatewayName, pgOrderID string) string {
	return strings.Join([]string{req.BaseURL, "return", string(name), pgOrderID, order.CheckoutToken}, "/")
}

// Prepared is an attempt that is ready for the payment window.
type Prepared struct {
	orders.Outcome
	Attempt *payment.Attempt
	Window  gateway.Window
}

// Prepare adds an attempt to the order, for the payment window to use. No money moves.
func (c Checkout) Prepare(ctx context.Context, by actor.Actor, req PrepareRequest) (Prepared, error) {
	order, err := c.Orders.Read(ctx, by, req.OrderNo)
	if err != nil {
		return Prepared{}, err
	}
	if err := payment.CheckPrepareKey(req.Key); err != nil {
		return Prepared{}, err
	}
	if req.Method != "" {
		if err := req.Method.Check("method"); err != nil {
			return Prepared{}, err
		}
	}
	if earlier := order.AttemptByPrepareKey(req.Key); earlier != nil {
		return c.prepared(ctx, orders.Outcome{Order: order, Replayed: true}, earlier, req)
	}
	name, err := c.router().choose(ctx, order, req)
	if err != nil {
		return Prepared{}, err
	}
	g, err := c.router().open(ctx, name)
	if err != nil {
		return Prepared{}, err
	}
	if order, err = c.unblockOrder(ctx, by, order, req.AbandonDeposit); err != nil {
		return Prepared{}, err
	}
	if err := c.Orders.CheckTakesAttempts(ctx, order); err != nil {
		return Prepared{}, err
	}

	outcome, err := c.addAttempt(ctx, order, name, g, req)
	order = outcome.Order
	if err != nil {
		return Prepared{}, c.Orders.StoreExpiryIfRefused(ctx, order, err)
	}
	attempt := cmp.Or(order.AttemptByPrepareKey(req.Key), &order.Attempts[len(order.Attempts)-1])
	return c.prepared(ctx, outcome, attempt, req)
}

// addAttempt stores the next attempt, unless the request's key has one already.
func (c Checkout) addAttempt(ctx context.Context, order *payment.Order, name payment.GatewayName, g gateway.Gateway, req PrepareRequest) (outcome orders.Outcome, err error) {
	add := func(o *payment.Order, at clock.Moment) error {
		if outcome.Replayed = o.AttemptByPrepareKey(req.Key) != nil; outcome.Replayed {
			return engine.ErrUnchanged
		}
		if err := o.Prepare(name, g.Capabilities().Keys.Livemode, req.Key, at); err != nil {
			return err
		}
		o.Attempts[len(o.Attempts)-1].Chosen = req.Method
		return nil
	}
	if beginner, ok := g.(gateway.Beginner); ok {
		outcome.Order, err = c.addWithSession(ctx, order, name, beginner, req, add)
	} else {
		outcome.Order, err = c.Orders.Update(ctx, order, engine.Options{}, add)
	}
	return outcome, err
}

// prepared builds the result with the gateway that is stored on the attempt. A retry must get that gateway,
// even if Auto would choose another by then.
func (c Checkout) prepared(ctx context.Context, outcome orders.Outcome, attempt *payment.Attempt, req PrepareRequest) (Prepared, error) {
	if req.Gateway != "" && req.Gateway != Auto && req.Gateway != attempt.Gateway {
		return Prepared{}, apperr.Errorf(apperr.CodeIdempotencyMismatch, "this Idempotency-Key prepared an attempt at %s", attempt.Gateway)
	}
	g, err := c.router().open(ctx, attempt.Gateway)
	if err != nil {
		return Prepared{}, err
	}
	if req.Method != "" && !gateway.Opens(c.Gateways.Find(attempt.Gateway), req.Method) {
		return Prepared{}, apperr.Errorf(apperr.CodeIdempotencyMismatch,
			"this Idempotency-Key prepared an attempt at %s, which does not offer %s", attempt.Gateway, req.Method)
	}
	returnURL := req.returnURL(outcome.Order, attempt.Gateway, attempt.PGOrderID)
	return Prepared{Outcome: outcome, Attempt: attempt, Window: g.Window(outcome.Order, attempt, returnURL)}, nil
}

// unblockOrder ends the attempt that blocks the order, where that is allowed: a stuck attempt, or a virtual
// account that the buyer asks to abandon.
func (c Checkout) unblockOrder(ctx context.Context, by actor.Actor, order *payment.Order, abandonDeposit bool) (*payment.Order, error) {
	if !abandonDeposit || order.Status() != payment.OrderWaitingForDeposit {
		return c.AbandonIfStuck(ctx, order)
	}
	// Keep the account open if the order allows no further attempt, or the buyer would have no way to pay.
	if err := cmp.Or(order.CheckAnotherAttempt(), c.Orders.CheckNotHeld(ctx, order.CreatedAt)); err != nil {
		return nil, err
	}
	return c.closeAccount(ctx, by, order, payment.CloseAbandoned)
}
