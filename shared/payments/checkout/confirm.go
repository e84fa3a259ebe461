package checkout

import (
	"cmp"
	"context"
	"errors"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// Confirm asks the gateway to approve the payment. It is idempotent: however often it is called, the buyer is
// charged at most once. It returns nil only if the attempt is stored as approved.
//
// Each gateway has its own name for the authorization, so the attempt's gateway reads it from auth.Fields.
func (c Checkout) Confirm(ctx context.Context, by actor.Actor, auth gateway.Authentication) (orders.Outcome, error) {
	if err := checkConfirm(auth); err != nil {
		return orders.Outcome{}, err
	}
	id := auth.PGOrderID
	ctx = c.Orders.WithID(ctx, id)
	order, attempt, err := c.Orders.Attempt(ctx, by, id)
	if err != nil {
		return orders.Outcome{}, err
	}
	if auth.Authorization, err = c.Gateways.Find(attempt.Gateway).Authorization(auth.Fields); err != nil {
		return orders.Outcome{}, err
	}
	if attempt.Status == payment.AttemptReady {
		order, err = c.confirmFirst(ctx, order, auth)
		if !errors.Is(err, errAlreadyStarted) {
			return confirmResult(orders.Outcome{Order: order}, id, err)
		}
		attempt = order.Attempt(id)
	}

	if err := order.CheckConfirm(attempt, attempt.KeyOf(auth.Authorization), auth.Amount); err != nil {
		return orders.Outcome{}, err
	}
	if attempt.Outcome != "" {
		return confirmResult(orders.Outcome{Order: order, Replayed: true}, id, nil)
	}
	replayed := false
	order, _, err = c.Settle(ctx, order, id, payment.RepeatedConfirm, func(o *payment.Order, _ clock.Moment) error {
		if replayed = o.Attempt(id).Outcome != ""; replayed {
			return settle.ErrSettled
		}
		return nil
	})
	return confirmResult(orders.Outcome{Order: order, Replayed: replayed}, id, err)
}

func checkConfirm(auth gateway.Authentication) error {
	switch {
	case auth.PGOrderID == "":
		return apperr.Invalidf("orderId is required")
	case payment.ValidOrderNo(auth.PGOrderID):
		return apperr.Invalidf("orderId must be the pgOrderId that prepare gave, not the orderNo")
	}
	return money.CheckAmounts(auth.Amount, 0)
}

// confirmResult turns the attempt's stored state into Confirm's result, unless err is set.
func confirmResult(outcome orders.Outcome, pgOrderID string, err error) (orders.Outcome, error) {
	if err != nil {
		return orders.Outcome{}, err
	}
	return outcome, outcome.Order.Attempt(pgOrderID).Err()
}

// errAlreadyStarted means that a concurrent confirm started the attempt first. The caller continues as a retry.
var errAlreadyStarted = errors.New("started meanwhile")

// confirmFirst handles the first confirm of a READY attempt. It stores the intent, calls the gateway, and
// stores the outcome.
func (c Checkout) confirmFirst(ctx context.Context, order *payment.Order, auth gateway.Authentication) (*payment.Order, error) {
	order, err := c.AbandonIfStuck(ctx, order)
	if err != nil {
		return nil, err
	}
	session := c.Open(ctx, order, auth.PGOrderID)
	session.Authorization = auth.Authorization
	if err := c.checkFirstSend(ctx, session, auth); err != nil {
		return order, c.Orders.StoreExpiryIfRefused(ctx, order, err)
	}

	// Phase 1: one transaction takes the lock, stores the intent and claims the payment key.
	if err := c.lockAndStart(ctx, session, auth); err != nil {
		return session.Stored, c.Orders.StoreExpiryIfRefused(ctx, session.Stored, err)
	}
	// Phase 2: call the gateway. Then one transaction stores the outcome and its event, and releases the
	// lock.
	session.End(ctx, session.Run(ctx, payment.FirstConfirm), nil)
	return session.Stored, nil
}

// checkFirstSend runs all validation that needs no write. After a refusal here the attempt is still READY, so
// a corrected request can confirm it.
func (c Checkout) checkFirstSend(ctx context.Context, session *settle.Session, auth gateway.Authentication) error {
	order := session.Stored
	attempt := order.Attempt(auth.PGOrderID)
	if attempt.Status != payment.AttemptReady {
		return errAlreadyStarted
	}
	if err := cmp.Or(order.CheckPayable(c.Orders.Host.Now()), order.CheckConfirm(attempt, attempt.KeyOf(auth.Authorization), auth.Amount)); err != nil {
		return err
	}
	if err := session.CheckUsable(ctx); err != nil {
		return err
	}
	return session.Gateway.Verify(auth)
}

// lockAndStart takes the lock, marks the attempt IN_PROGRESS and claims the payment key, in one transaction.
func (c Checkout) lockAndStart(ctx context.Context, session *settle.Session, auth gateway.Authentication) error {
	attempt := session.Stored.Attempt(auth.PGOrderID)
	name, paymentKey := attempt.Gateway, attempt.KeyOf(auth.Authorization)
	for _, key := range orders.PaymentKeyClaims(name, paymentKey) {
		err := session.Lock(ctx, &engine.Claim{Key: key, Holder: auth.PGOrderID}, func(o *payment.Order, at clock.Moment) error {
			if o.Attempt(auth.PGOrderID).Status != payment.AttemptReady {
				return errAlreadyStarted
			}
			return o.Start(auth.PGOrderID, paymentKey, session.Keys(), at)
		})
		if !errors.Is(err, engine.ErrClaimed) {
			return err
		}
		// The claim is taken. Try the gateway-scoped claim only if the holder is an attempt at another
		// gateway.
		if _, _, err := c.Orders.ByPaymentKey(ctx, name, paymentKey); err == nil {
			break
		} else if apperr.CodeOf(err) != apperr.CodeNotFound {
			return err
		}
	}
	return apperr.Errorf(apperr.CodePaymentKeyUsed, "this payment key was used for another attempt")
}
