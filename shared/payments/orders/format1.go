package orders

import (
	"cmp"
	"context"
	"slices"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// This file converts what was stored in format 1. The use cases see only the present format.

func upgradeOrder(o *payment.Order, stored engine.Stored) error {
	if stored.Format == 1 {
		var old payment.Format1
		if err := stored.Decode(&old); err != nil {
			return err
		}
		old.Upgrade(o)
	}
	return o.CheckComplete()
}

// upgradeEvents fills in the refund's amount, which a format 1 event did not hold, from the event's order.
func (c Catalog) upgradeEvents(ctx context.Context, events []payment.Event) error {
	for i := range events {
		if e := &events[i]; e.Type == payment.EventRefundCompleted && e.RefundAmount == 0 {
			found, err := c.Orders(ctx, []string{e.OrderNo})
			if err != nil {
				return err
			}
			for _, order := range found {
				e.RefundAmount = cmp.Or(order.Refund(e.RefundID), &payment.Refund{}).Amount
			}
		}
	}
	return nil
}

// salesOfOlderEvent works out the sales of an event that an earlier release stored without them.
func salesOfOlderEvent(e payment.Event) payment.SalesByDay {
	change := payment.DaySales{Day: e.Day(), Livemode: e.Livemode}
	switch e.Type {
	case payment.EventPaymentCompleted:
		change.Sales, change.Charged = 1, e.Amount
	case payment.EventPaymentDepositReversed:
		change.Sales, change.Charged = -1, -e.Amount
	case payment.EventRefundCompleted:
		change.Refunded = e.RefundAmount
	default:
		return nil
	}
	return payment.SalesByDay{change}
}

// upgradeIndexes writes the index items that format 1 did not have: the order's amount, and its charges.
// It is idempotent.
func (c Catalog) upgradeIndexes(ctx context.Context, o *payment.Order) error {
	// The order itself may have been rewritten in a newer format since, without those items. What shows
	// its age is an attempt that was sent to a gateway with no record of the merchant account.
	if !slices.ContainsFunc(o.Attempts, func(a payment.Attempt) bool { return a.PaymentKey != "" && a.Merchant == "" }) {
		return nil
	}
	// The order's next write gives it an entry of its own at the same position. A page shows only one of the two.
	items := []engine.Item{termItem(o, AmountTerm(o.Amount), 0, o.CreatedAt)}
	for _, number := range o.Entries.ChargesAfter(0) {
		items = append(items, chargeItems(o, number)...)
	}
	// The items do not depend on each other, and a transaction would cost twice as much.
	for _, item := range items {
		if err := c.table.Put(ctx, item); err != nil {
			return err
		}
	}
	return nil
}
