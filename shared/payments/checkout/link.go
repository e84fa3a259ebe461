package checkout

import (
	"cmp"
	"context"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// CheckHasLink returns nil if a buyer could still pay the order at its hosted checkout.
func CheckHasLink(order *payment.Order, now time.Time) error {
	if order.Status() == payment.OrderWaitingForDeposit {
		return nil
	}
	return cmp.Or(order.CheckNotSubscriptionOrder(), order.CheckOpen(now))
}

// RevealLink logs that a member of staff is about to see an order's [URL], and returns the order. The address must not
// be shown after an error.
func (c Checkout) RevealLink(ctx context.Context, by actor.Actor, orderNo string) (*payment.Order, error) {
	order, err := c.Orders.ReadAndExpire(ctx, by, actor.Support, orderNo)
	if err != nil {
		return nil, err
	}
	if err := c.Orders.CheckNotHeld(ctx, order.CreatedAt); err != nil {
		return nil, err
	}
	return c.Orders.Update(ctx, order, engine.Options{}, func(o *payment.Order, at clock.Moment) error {
		orders.LogAction(o, by, actor.Action{Kind: actor.ActionRevealPaymentLink}, at)
		return CheckHasLink(o, at.Now)
	})
}
