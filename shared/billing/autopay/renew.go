package autopay

import (
	"cmp"
	"context"
	"errors"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// renew starts the charge that is due, or continues the open charge. Concurrent runs are safe, because each
// write is refused if the subscription has changed in a way that matters.
func (svc Service) renew(ctx context.Context, s *billing.Subscription) (err error) {
	switch {
	case s.Renewal.OpenCharge != "":
		err = svc.resend(ctx, s)
	case s.ChargeDue(svc.Orders.Host.Now()):
		_, err = svc.chargePeriod(ctx, s)
	case s.JoinHasLapsed(svc.Orders.Host.Now()):
		// A join that the last release stored has no timer for its end.
		err = svc.followCalendar(ctx, billing.QueueCalendar, s)
	}
	if apperr.CodeOf(err) == apperr.CodeInProgress {
		return nil // another run is charging it, or it stays due for the next run
	}
	return err
}

// chargePeriod charges the period that is due. If the charge cannot be sent, it stores what happens next, and returns
// the reason in notSent. After an error the subscription is unchanged, and the next run can simply retry.
func (svc Service) chargePeriod(ctx context.Context, s *billing.Subscription) (notSent, _ error) {
	card, err := svc.Card(ctx, actor.Self, s.CardID)
	if err != nil {
		return nil, err
	}
	if notSent = svc.checkMayCharge(ctx, s, card); notSent == nil {
		order, err := svc.orderOfPeriod(ctx, s)
		if err != nil {
			return nil, err
		}
		if order.AttemptByChargeID(s.Renewal.RetryID) != nil {
			_, err = svc.Subscriptions.Update(ctx, s, engine.Options{}, func(s *billing.Subscription, at clock.Moment) error { return s.RetryWasCharged(order, at) })
			return nil, err
		}
		_, notSent = svc.startCharge(ctx, order, card, s.NextChargeID(order))
	}

	var next engine.Change[*billing.Subscription]
	switch code := apperr.CodeOf(notSent); {
	case code == apperr.CodeInProgress || !apperr.IsPublic(notSent):
		return nil, notSent
	case code == apperr.CodeCardUnusable:
		next = func(s *billing.Subscription, at clock.Moment) error { return s.CardUnusable(card, at) }
	default:
		svc.Orders.Log.WarnContext(ctx, "a renewal cannot be sent now", "code", code)
		next = (*billing.Subscription).Postpone
	}
	_, err = svc.Subscriptions.Update(ctx, s, engine.Options{}, next)
	return notSent, err
}

func (svc Service) checkMayCharge(ctx context.Context, s *billing.Subscription, card *billing.Card) error {
	return cmp.Or(svc.Orders.CheckNotHeld(ctx, clock.Earliest(s.CreatedAt, card.CreatedAt)), card.CheckPaysFor(s.CustomerID))
}

func (svc Service) newOrderNo() string {
	return payment.NewOrderNo(svc.OrderPrefix, svc.Orders.Moment().Now, uint16(svc.Orders.Host.Random()))
}

// maxOrderNoTries limits the retries when a random order number is already taken.
const maxOrderNoTries = 8

// orderOfPeriod returns the present period's order, and creates it if there is none. If the order can take no
// further attempt, it creates a replacement.
func (svc Service) orderOfPeriod(ctx context.Context, s *billing.Subscription) (*payment.Order, error) {
	t := svc.Orders
	if orderNo := s.OrderOf(s.PeriodAt(t.Host.Now())); orderNo != "" {
		order, err := t.Read(ctx, actor.Self, orderNo)
		if err == nil {
			order, err = t.ExpireIfDue(ctx, order)
		}
		if err != nil || !order.UsedUp() {
			return order, err
		}
	}
	for range maxOrderNoTries {
		order := s.NewOrder(svc.newOrderNo(), svc.newToken(), t.Moment())
		if order, err := t.Update(ctx, order, engine.Options{}, settle.NoChange); !errors.Is(err, engine.ErrStale) {
			return order, err
		}
	}
	return nil, payment.ErrBusy
}

func (svc Service) resend(ctx context.Context, s *billing.Subscription) error {
	order, attempt, err := svc.Orders.Attempt(ctx, actor.Self, s.Renewal.OpenCharge)
	if err != nil {
		return err
	}
	_, err = svc.Subscriptions.Update(ctx, s, engine.Options{}, func(s *billing.Subscription, at clock.Moment) error {
		if !s.PlanResend(attempt, at) {
			return billing.ErrSubscriptionChanged
		}
		return nil
	})
	if err == nil {
		_, err = svc.continueCharge(ctx, order, attempt.PGOrderID)
	}
	return err
}
