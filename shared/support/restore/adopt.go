package restore

import (
	"context"
	"errors"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// adopt records each of the job's lost payments on its order, and rebuilds the order first if it is lost too.
func (c *check) adopt(ctx context.Context, j *job) error {
	for _, lost := range j.lost {
		if j.order == nil {
			j.order = c.rebuildOrder(j, lost.seen.Payment)
		}
		order, err := c.storeAdoption(ctx, j, lost)
		switch {
		case errors.Is(err, payment.ErrAttemptTaken) && !lost.seen.Payment.HoldsAnything():
			lost.markNothingToAdopt()
		case errors.Is(err, payment.ErrAttemptTaken):
			lost.State, lost.Detail = NeedsRefund, "its order has another payment under the same pgOrderId"
		case err != nil:
			return err
		default:
			if j.order, err = c.refresh(ctx, order, lost.PGOrderID, lost.Payment); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *check) rebuildOrder(j *job, from payment.Snapshot) *payment.Order {
	customerID := ""
	if j.card != nil {
		customerID = j.card.CustomerID
	}
	order := payment.RebuildOrder(from, customerID, payment.TokenPrefix+c.Orders.NewID(3), c.restore)
	if j.renews != nil {
		return j.renews.AsOrderOfPeriod(order)
	}
	return order
}

// storeAdoption adopts one payment in one transaction: the order, the claim on the payment key, and the subscription if
// the payment pays for its period.
func (c *check) storeAdoption(ctx context.Context, j *job, lost lostPayment) (*payment.Order, error) {
	wanted, err := c.wantsPayment(ctx, j.order)
	if err != nil {
		return nil, err
	}
	claimKeys := orders.PaymentKeyClaims(lost.Gateway, lost.PaymentKey)
	claim, err := c.Orders.ClaimIfFree(ctx, lost.PGOrderID, claimKeys[:]...)
	if err != nil {
		return nil, err
	}
	adopted := payment.LostPayment{Gateway: lost.Gateway, Seen: lost.seen}
	adopted.Began = lost.began
	if j.card != nil {
		adopted.CardID = j.card.CardID
	}
	// The usual before-commit hook would mark a charge as open on the card and the subscription. This charge has ended.
	table := orders.NewTable(c.Orders.DB)
	table.BeforeCommit = c.linkSubscription
	order, err := table.Update(ctx, j.order, engine.Options{Claim: claim}, func(o *payment.Order, at clock.Moment) error {
		if a := o.Attempt(lost.PGOrderID); a != nil && a.PaymentKey == lost.PaymentKey {
			return engine.ErrUnchanged // an overlapping check has adopted the payment
		}
		return o.Adopt(adopted, wanted, at)
	})
	if errors.Is(err, engine.ErrStale) {
		return nil, payment.ErrBusy // an overlapping check has rebuilt the order
	}
	return order, err
}

// wantsPayment returns false if the order is for a subscription's period that is already paid. A period can have had
// several orders.
func (c *check) wantsPayment(ctx context.Context, order *payment.Order) (bool, error) {
	if order.SubscriptionID == "" || order.Version == 0 {
		return true, nil
	}
	s, err := c.Billing.Subscriptions.Get(ctx, order.SubscriptionID)
	return err == nil && !s.HasPaid(order.Period), err
}

// linkSubscription is the before-commit hook of an adoption. It marks the period as paid in the same transaction.
func (c *check) linkSubscription(ctx context.Context, before *payment.Order, write *engine.Write[*payment.Order]) error {
	o := write.Record
	if o.SubscriptionID == "" || !before.PaidAt().IsZero() || o.PaidAt().IsZero() {
		return nil
	}
	linked, err := c.Billing.Subscriptions.Link(ctx, o.SubscriptionID, func(s *billing.Subscription, at clock.Moment) error {
		return s.AdoptPayment(o, at)
	})
	write.Linked = append(write.Linked, linked)
	return err
}
