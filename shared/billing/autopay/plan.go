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

// PreviewPlan returns what a change of plan would cost now. It writes nothing.
func (svc Service) PreviewPlan(ctx context.Context, by actor.Actor, id string, req billing.PlanRequest) (billing.Preview, error) {
	s, err := svc.Subscription(ctx, by, actor.Viewer, id)
	if err := cmp.Or(err, req.Check()); err != nil {
		return billing.Preview{}, err
	}
	credited, err := svc.orderToCredit(ctx, s)
	if err != nil {
		return billing.Preview{}, err
	}
	return s.PreviewPlan(req, credited, svc.Orders.Moment())
}

// ChangePlan changes the plan now or at the period's end. It is idempotent by the request's ChangeID. A change now
// returns nil as its error only if its charge is paid.
func (svc Service) ChangePlan(ctx context.Context, by actor.Actor, id string, req billing.PlanRequest) (SubscriptionOutcome, error) {
	s, err := svc.Subscription(ctx, by, actor.Support, id)
	if err := cmp.Or(err, payment.CheckID("changeId", req.ChangeID), req.Check()); err != nil {
		return SubscriptionOutcome{}, err
	}
	if req.When == billing.AtPeriodEnd {
		return svc.schedulePlan(ctx, by, id, req)
	}
	return svc.changePlanNow(ctx, s, req)
}

// changePlanNow charges a new request, and answers a new or a repeated request from its stored charge.
func (svc Service) changePlanNow(ctx context.Context, s *billing.Subscription, req billing.PlanRequest) (SubscriptionOutcome, error) {
	id := s.SubscriptionID
	known, err := s.FindRequest(req.Request())
	if err != nil {
		return SubscriptionOutcome{}, err
	}
	sent := false
	if known == nil {
		notSent := svc.purchase(ctx, s, req)
		// A concurrent copy of the request may have begun the charge, even if this request failed.
		if s, err = svc.Subscriptions.Get(ctx, id); err != nil {
			return SubscriptionOutcome{}, err
		}
		if known, err = s.FindRequest(req.Request()); known == nil && notSent != nil {
			return SubscriptionOutcome{}, cmp.Or(err, notSent)
		}
		sent = notSent == nil
	}
	charge, err := svc.answerRequest(ctx, s, req.Request(), sent)
	if err == nil && !sent {
		s, err = svc.Subscriptions.Get(ctx, id) // the charge may have been settled since the subscription was read
	}
	return SubscriptionOutcome{Subscription: s, Replayed: charge.Replayed}, err
}

func (t Tables) schedulePlan(ctx context.Context, by actor.Actor, id string, req billing.PlanRequest) (SubscriptionOutcome, error) {
	return t.changeSubscription(ctx, by, id, subscriptionChange{
		isDone: func(s *billing.Subscription) bool { known, _ := s.FindRequest(req.Request()); return known != nil },
		apply: func(s *billing.Subscription, at clock.Moment) error {
			if _, err := s.FindRequest(req.Request()); err != nil {
				return err
			}
			return s.ChangePlanAtPeriodEnd(req, at)
		},
	})
}

// purchase quotes a change of plan now, and charges it. If there is an error, this request sent nothing.
func (svc Service) purchase(ctx context.Context, s *billing.Subscription, req billing.PlanRequest) error {
	credited, err := svc.orderToCredit(ctx, s)
	if err != nil {
		return err
	}
	// Refuse what can be refused before anything is written, and before a turn is used.
	if _, err := s.Quote(req, credited, svc.Orders.Moment()); err != nil {
		return err
	}
	card, err := svc.Card(ctx, actor.Self, s.CardID)
	if err != nil {
		return err
	}
	if err := svc.checkMayCharge(ctx, s, card); err != nil {
		return err
	}
	if err := svc.Pacer.TakeTurn(ctx); err != nil {
		return err
	}
	orderNo := svc.newOrderNo()
	s, err = svc.Subscriptions.Update(ctx, s, engine.Options{}, func(s *billing.Subscription, at clock.Moment) error {
		if known, err := s.FindRequest(req.Request()); known != nil || err != nil {
			return cmp.Or(err, billing.ErrSubscriptionChanged)
		}
		quote, err := s.Quote(req, credited, at)
		if err == nil && !s.OfferPurchase(quote, orderNo) {
			return engine.ErrUnchanged
		}
		return err
	})
	if err != nil {
		return err
	}
	order, err := svc.orderOfPurchase(ctx, s)
	if err == nil {
		_, err = svc.startCharge(ctx, order, card, s.Purchase.Request.ID)
	}
	// After in_progress the quote stays, because a copy of this request may be about to charge it.
	mayBeCharged := apperr.CodeOf(err) == apperr.CodeInProgress && !errors.Is(err, errOrderNoTaken)
	if err != nil && !mayBeCharged {
		svc.withdrawPurchase(ctx, s)
	}
	return err
}

var errOrderNoTaken = apperr.Errorf(apperr.CodeInProgress, "the order's number is taken; send this request again")

// orderOfPurchase creates the order of the stored quote, or returns the order that a copy of the request has created.
func (svc Service) orderOfPurchase(ctx context.Context, s *billing.Subscription) (*payment.Order, error) {
	t := svc.Orders
	order, err := t.Update(ctx, s.NewPurchaseOrder(svc.newToken(), t.Moment().Now), engine.Options{}, settle.NoChange)
	if !errors.Is(err, engine.ErrStale) {
		return order, err
	}
	stored, err := t.Read(ctx, actor.Self, order.OrderNo)
	if err == nil && (stored.Reference != order.Reference || stored.Amount != order.Amount || stored.TaxFree != order.TaxFree) {
		return nil, errOrderNoTaken
	}
	return stored, err
}

// withdrawPurchase only tidies up. A quote that is left behind reserves nothing, and expires after two minutes.
func (t Tables) withdrawPurchase(ctx context.Context, s *billing.Subscription) {
	orderNo := s.Purchase.Request.OrderNo
	_, err := t.Subscriptions.Update(ctx, s, engine.Options{}, ifChanged(func(s *billing.Subscription, _ clock.Moment) bool {
		return s.WithdrawPurchase(orderNo)
	}))
	if err != nil {
		t.Subscriptions.Log.WarnContext(ctx, "could not withdraw the quote of a change of plan", "error", err)
	}
}

// orderToCredit returns the order that paid for the present period, or nil if there is none.
func (svc Service) orderToCredit(ctx context.Context, s *billing.Subscription) (order *payment.Order, err error) {
	if orderNo := s.OrderToCredit(svc.Orders.Host.Now()); orderNo != "" {
		order, err = svc.Orders.Read(ctx, actor.Self, orderNo)
	}
	return order, err
}
