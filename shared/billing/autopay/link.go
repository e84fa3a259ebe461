package autopay

import (
	"context"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// LinkToOrderWrite is the before-commit hook of the orders table. It adds the matching changes of the card
// and the subscription to an order's transaction. Every write of an order runs this hook, so no caller can
// start or settle a charge without updating them.
func (t Tables) LinkToOrderWrite(ctx context.Context, before *payment.Order, write *engine.Write[*payment.Order]) error {
	o := write.Record
	if before.Version == 0 {
		_, err := t.linkSubscription(ctx, write, func(s *billing.Subscription, at clock.Moment) error { return s.AddOrder(o, at) })
		return err
	}
	for i := range o.Attempts {
		if a := &o.Attempts[i]; a.Charge != nil {
			if err := t.linkCharge(ctx, write, before.Attempt(a.PGOrderID), a); err != nil {
				return err
			}
		}
	}
	return nil
}

// linkCharge links the changes for one charge. was is the attempt before the write, or nil if it is new,
// and a is the attempt after the write. When the charge gets its payment key, the write also claims that key.
func (t Tables) linkCharge(ctx context.Context, write *engine.Write[*payment.Order], was, a *payment.Attempt) (err error) {
	if was != nil && was.PaymentKey != a.PaymentKey && write.Claim == nil {
		places := orders.PaymentKeyClaims(a.Gateway, a.PaymentKey)
		if write.Claim, err = t.Cards.ClaimIfFree(ctx, a.PGOrderID, places[:]...); err != nil {
			return err
		}
	}
	if was != nil && was.Charge.Decline != a.Charge.Decline {
		if err := t.judgeDecline(ctx, a); err != nil {
			return err
		}
	}
	switch {
	case was == nil || was.Charge.Resends != a.Charge.Resends:
		return t.linkSend(ctx, write, a, was == nil)
	case was.Charging() && !a.Charging():
		return t.linkOutcome(ctx, write, a)
	}
	return nil
}

// linkSend records a charge as open on its subscription and its card, before the first send or a resend.
func (t Tables) linkSend(ctx context.Context, write *engine.Write[*payment.Order], a *payment.Attempt, first bool) error {
	o := write.Record
	purchase, err := t.linkSubscription(ctx, write, func(s *billing.Subscription, at clock.Moment) error { return s.BeginCharge(o, a, at) })
	if err == nil && first {
		err = t.linkCreditedOrder(ctx, write, purchase, func(old *payment.Order, _ clock.Moment) error {
			return old.ReserveCredit(payment.Credit{OrderNo: o.OrderNo, Amount: purchase.Credit.Amount, TaxFree: purchase.Credit.TaxFree}, purchase.Refunded)
		})
	}
	if err != nil {
		return err
	}
	return addLink(ctx, write, t.Cards, a.Charge.CardID, func(c *billing.Card, at clock.Moment) error { return c.BeginCharge(o, a, at) })
}

// linkOutcome gives a charge's outcome to its subscription and its card.
func (t Tables) linkOutcome(ctx context.Context, write *engine.Write[*payment.Order], a *payment.Attempt) error {
	o := write.Record
	if a.Status != payment.AttemptFailed {
		a.Charge.Decline, a.Charge.KeyRefused = "", false // the gateway sent an error, but it made the charge
	}
	lastTry := false
	purchase, err := t.linkSubscription(ctx, write, t.withRestoreHold(ctx, func(s *billing.Subscription, at clock.Moment) error {
		isRenewal := !s.Joining()
		s.EndCharge(o, a, at)
		lastTry = isRenewal && s.EndReason == billing.EndPaymentFailed
		return nil
	}))
	if err == nil {
		err = t.linkCreditedOrder(ctx, write, purchase, func(old *payment.Order, _ clock.Moment) error {
			old.SettleCredit(a.Status == payment.AttemptCompleted)
			return nil
		})
	}
	if err != nil {
		return err
	}
	return t.linkOutcomeToCard(ctx, write, a, lastTry)
}

// linkSubscription links a change of the order's subscription, if it has one. If the order was made for a change of
// plan, it also returns that purchase.
func (t Tables) linkSubscription(ctx context.Context, write *engine.Write[*payment.Order], change engine.Change[*billing.Subscription]) (purchase *billing.Purchase, err error) {
	if o := write.Record; o.SubscriptionID != "" {
		err = addLink(ctx, write, t.Subscriptions, o.SubscriptionID, func(s *billing.Subscription, at clock.Moment) error {
			purchase = s.PurchaseOf(o.OrderNo)
			return change(s, at)
		})
	}
	return purchase, err
}

// linkCreditedOrder links a change of the order whose unused time a purchase credits. purchase may be nil.
func (t Tables) linkCreditedOrder(ctx context.Context, write *engine.Write[*payment.Order], purchase *billing.Purchase, change orders.Change) error {
	if purchase == nil || purchase.CreditedOrder == "" {
		return nil
	}
	return addLink(ctx, write, orders.NewTable(t.Subscriptions.DB).Table, purchase.CreditedOrder, change)
}

// addLink adds a change of another record to the transaction of an order's write.
func addLink[R engine.Record[R]](ctx context.Context, write *engine.Write[*payment.Order], table *engine.Table[R], id string, change engine.Change[R]) error {
	linked, err := table.Link(ctx, id, change)
	write.Linked = append(write.Linked, linked)
	return err
}
