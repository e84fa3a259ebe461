package restore

import (
	"context"
	"errors"
	"maps"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// Decisions are what an operator tells a check. A lost charge of a saved card whose state is [NeedsDecision] waits for
// an answer in Renewals or OneOff. While the hold lasts, an answer also corrects an earlier answer or match.
type Decisions struct {
	// Renewals gives, for a pgOrderId, the subscription whose period that charge paid.
	Renewals map[string]string
	// OneOff lists the pgOrderIds that paid for no stored subscription.
	OneOff []string
	// Payments are the payments that were approved or canceled in the lost interval at a gateway that has no list.
	Payments []NamedPayment
}

// applyToRecorded validates the decisions, and corrects each recorded charge that a decision contradicts.
func (c *check) applyToRecorded(ctx context.Context) error {
	listed := map[string]*Payment{}
	for _, p := range c.sorted() {
		listed[p.PGOrderID] = p
	}
	// The one-offs come first, because each frees a period that a renewal may need.
	decided := slices.Concat(c.decisions.OneOff, slices.Sorted(maps.Keys(c.decisions.Renewals)))
	for _, pgOrderID := range decided {
		if listed[pgOrderID] == nil {
			return apperr.Invalidf("%.64q is not the pgOrderId of a payment in the lost interval", pgOrderID)
		}
		if c.decisions.Renewals[pgOrderID] != "" && slices.Contains(c.decisions.OneOff, pgOrderID) {
			return apperr.Invalidf("renewals and oneOff both name %s", pgOrderID)
		}
	}
	for _, pgOrderID := range decided {
		if p := listed[pgOrderID]; p.State == Recorded {
			if err := c.correct(ctx, p, c.decisions.Renewals[pgOrderID]); err != nil {
				return err
			}
		}
	}
	return nil
}

// correct makes a recorded charge the renewal of a subscription, or of none for "". One transaction changes the
// order, the subscription that loses the payment, and the subscription that gets it.
func (c *check) correct(ctx context.Context, p *Payment, subscriptionID string) error {
	order, attempt, err := c.Orders.Attempt(ctx, actor.Self, p.PGOrderID)
	switch {
	case err != nil || order.SubscriptionID == subscriptionID:
		return err
	case !c.restore.Holding():
		return apperr.Errorf(apperr.CodeNeedsReview, "the hold has been lifted, so %s stays as it is; refund any period that was then charged twice", p.PGOrderID)
	case !p.OrderLost || attempt.Charge == nil || attempt.Status != payment.AttemptCompleted:
		return apperr.Errorf(apperr.CodeNeedsReview, "%s is not a saved card's payment of an order that was lost, so there is nothing to decide", p.PGOrderID)
	}
	owner, err := c.checkMayRenew(ctx, subscriptionID, order.OrderNo, attempt.Charge.CardID)
	if err != nil {
		return err
	}
	table := orders.NewTable(c.Orders.DB)
	table.BeforeCommit = c.moveBetweenSubscriptions
	_, err = table.Update(ctx, order, engine.Options{}, func(o *payment.Order, _ clock.Moment) error {
		if o.SubscriptionID == subscriptionID {
			return engine.ErrUnchanged
		}
		billing.Reassign(o, owner)
		return nil
	})
	return err
}

// checkMayRenew returns the subscription, if a charge of that order and card can have renewed it. The card's id
// is empty if the card is lost. For no subscription id, it returns nil.
func (c *check) checkMayRenew(ctx context.Context, subscriptionID, orderNo, cardID string) (*billing.Subscription, error) {
	if subscriptionID == "" {
		return nil, nil
	}
	s, err := c.Billing.Subscription(ctx, actor.Self, actor.Support, subscriptionID)
	if err != nil {
		return nil, err
	}
	var card *billing.Card
	if cardID != "" {
		if card, err = c.Billing.Cards.Get(ctx, cardID); err != nil && !errors.Is(err, engine.ErrNotFound) {
			return nil, err
		}
	}
	return s, s.CheckMayAdopt(orderNo, card)
}

// moveBetweenSubscriptions is the before-commit hook of a correction.
func (c *check) moveBetweenSubscriptions(ctx context.Context, before *payment.Order, write *engine.Write[*payment.Order]) error {
	link := func(o *payment.Order, change func(*billing.Subscription, *payment.Order, clock.Moment) error) error {
		if o.SubscriptionID == "" {
			return nil
		}
		linked, err := c.Billing.Subscriptions.Link(ctx, o.SubscriptionID, func(s *billing.Subscription, at clock.Moment) error { return change(s, o, at) })
		write.Linked = append(write.Linked, linked)
		return err
	}
	if err := link(before, (*billing.Subscription).DisownPayment); err != nil {
		return err
	}
	return link(write.Record, (*billing.Subscription).AdoptPayment)
}
