package autopay

import (
	"cmp"
	"context"
	"errors"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// ChargeRequest asks for one charge of an order.
type ChargeRequest struct{ ChargeID, CardID string }

// Charge charges a saved card for an order, for a shop that keeps its own schedule. If the order already has
// a charge with that id, it continues that charge. It returns nil as its error only if the stored attempt is
// paid.
func (svc Service) Charge(ctx context.Context, by actor.Actor, orderNo string, req ChargeRequest) (orders.Outcome, error) {
	order, err := svc.Orders.ReadAs(ctx, by, actor.Support, orderNo)
	if err != nil {
		return orders.Outcome{}, err
	}
	if err := cmp.Or(payment.CheckChargeID(req.ChargeID), billing.CheckCardID(req.CardID), order.CheckNotSubscriptionOrder()); err != nil {
		return orders.Outcome{}, err
	}
	replayed := false
	switch a := order.AttemptByChargeID(req.ChargeID); {
	case a == nil:
		order, err = svc.chargeFirst(ctx, order, req)
	case a.Outcome != "" || a.Charge.CardID != req.CardID:
		replayed = a.Charge.CardID == req.CardID
	default:
		if err = svc.Pacer.TakeTurn(ctx); err == nil {
			order, err = svc.continueCharge(ctx, order, a.PGOrderID)
		}
	}

	// A concurrent request with the same chargeId may have stored the attempt, even if this request failed.
	// So the answer comes from the stored attempt.
	switch a := order.AttemptByChargeID(req.ChargeID); {
	case a == nil:
		return orders.Outcome{}, svc.Orders.StoreExpiryIfRefused(ctx, order, err)
	case a.Charge.CardID != req.CardID:
		return orders.Outcome{}, apperr.Errorf(apperr.CodeIdempotencyMismatch, "this chargeId was used with another cardId")
	case err != nil && !apperr.IsPublic(err):
		return orders.Outcome{}, err
	default:
		return orders.Outcome{Order: order, Replayed: replayed}, a.Err()
	}
}

// chargeFirst validates and starts a charge whose id is new. It returns the newest order that it knows of,
// even with an error.
func (svc Service) chargeFirst(ctx context.Context, order *payment.Order, req ChargeRequest) (*payment.Order, error) {
	card, err := svc.requestedCard(ctx, req.CardID)
	if err != nil {
		return order, err
	}
	if err := cmp.Or(card.CheckPaysFor(order.CustomerID), svc.Orders.CheckNotHeld(ctx, card.CreatedAt)); err != nil {
		return order, err
	}
	if order, err = svc.AbandonIfStuck(ctx, order); err != nil {
		return order, err
	}
	if err := order.CheckChargeable(svc.Orders.Host.Now()); err != nil {
		return order, err
	}
	if err := svc.Pacer.TakeTurn(ctx); err != nil {
		return order, err
	}
	return svc.startCharge(ctx, order, card, req.ChargeID)
}

var (
	errAttemptIDTaken = errors.New("another attempt was opened meanwhile")
	errOutOfTime      = apperr.Errorf(apperr.CodeUnavailable, "too little time is left to wait for the gateway; nothing was sent")
)

// startCharge runs both phases of a new charge. The caller must have taken a turn from the pacer. If
// there is an error, nothing was sent. It always returns the newest order that it knows of.
func (svc Service) startCharge(ctx context.Context, order *payment.Order, card *billing.Card, chargeID string) (*payment.Order, error) {
	id := order.NextPGOrderID()
	ctx = svc.Orders.WithID(svc.Orders.WithID(ctx, card.CardID), id)
	g, card, err := svc.accountToCharge(ctx, order, card)
	if err != nil {
		return order, err
	}
	session := svc.chargeSession(ctx, order, id, card)
	session.ChargeAt(g)
	if err := session.CheckUsable(ctx); err != nil {
		return order, err
	}
	if end := svc.Orders.Host.Now().Add(payment.ChargeTimeout); svc.Orders.CallDeadline(ctx, end).Before(end) {
		return order, errOutOfTime
	}

	// Phase 1: one transaction takes the lock, stores the attempt, and records the charge as open on its card
	// and its subscription.
	err = session.Lock(ctx, nil, func(o *payment.Order, at clock.Moment) error {
		switch {
		case o.AttemptByChargeID(chargeID) != nil:
			return payment.ErrBusy
		case o.NextPGOrderID() != id:
			return errAttemptIDTaken
		}
		return o.StartCharge(card.Gateway, payment.Charge{ChargeID: chargeID, CardID: card.CardID}, session.Keys(), at)
	})
	if errors.Is(err, errAttemptIDTaken) {
		return svc.startCharge(ctx, session.Stored, card, chargeID) // the recursion is bounded by the limit on attempts
	} else if err != nil {
		return session.Stored, err
	}
	// Phase 2: after the call, one transaction stores the outcome on the order, the card and the
	// subscription, with their events, and releases the lock.
	session.End(ctx, session.Run(ctx, payment.FirstCharge), nil)
	if a := session.Stored.Attempt(id); a.Merchant != card.Merchant && a.Outcome == payment.AttemptCompleted {
		svc.proveByCharge(ctx, session.Stored, card)
	}
	return session.Stored, nil
}

// chargeSession returns a settle session whose charge step charges that card.
func (svc Service) chargeSession(ctx context.Context, order *payment.Order, pgOrderID string, card *billing.Card) *settle.Session {
	return svc.OpenCharge(ctx, order, pgOrderID, card.Gateway, func(ctx context.Context, g gateway.Gateway, order *payment.Order) payment.Answer {
		answer := g.(gateway.Biller).Charge(ctx, card, order, pgOrderID)
		if answer.Cause == payment.CauseThrottled && svc.onThrottled != nil {
			svc.onThrottled()
		}
		return answer
	})
}

// continueCharge looks up a charge whose outcome is unknown, and resends it if that is safe and still wanted.
// The caller must have taken a turn from the pacer.
func (svc Service) continueCharge(ctx context.Context, order *payment.Order, pgOrderID string) (*payment.Order, error) {
	card, err := svc.Card(ctx, actor.Self, order.Attempt(pgOrderID).Charge.CardID)
	if err != nil {
		return order, err
	}
	order, _, err = svc.SettleIn(ctx, svc.chargeSession(ctx, order, pgOrderID, card), payment.RepeatedCharge, func(o *payment.Order, _ clock.Moment) error {
		if o.Attempt(pgOrderID).Outcome != "" {
			return settle.ErrSettled
		}
		return nil
	})
	return order, err
}
