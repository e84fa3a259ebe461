package returnpage

import (
	"context"
	"time"

	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/receipts"
)

// Situation is all that the notice about an order is decided from.
type Situation struct {
	Order *payment.Order
	// Attempt is the buyer's own attempt. On the hosted checkout of an order that has none, it is the zero attempt.
	Attempt *payment.Attempt
	Arrival Arrival
	// BuyerCanceled is true if the arrival's code means that the buyer pressed 취소 in the payment window.
	BuyerCanceled bool
	Restore       record.Restore
	Now           time.Time
	// IssuesReceipts is true if the order is paid in cash or awaits a deposit, at a gateway that issues cash receipts
	// with our keys.
	IssuesReceipts bool
	// CheckoutURL and Shop are set on the return page of an attempt that the hosted checkout opened.
	CheckoutURL, Shop string
}

// SituationOf returns the present situation of an attempt's buyer. It writes nothing.
func SituationOf(ctx context.Context, c checkout.Checkout, order *payment.Order, attempt *payment.Attempt, arrival Arrival) (s Situation, err error) {
	s = Situation{Order: order, Attempt: attempt, Arrival: arrival, BuyerCanceled: c.BuyerCanceled(attempt, arrival.Code), Now: c.Orders.Host.Now()}
	if active := order.ActiveAttempt(); active != nil {
		s.IssuesReceipts = active.PaidInCash() && receipts.Receipts{Settler: c.Settler}.Offered(ctx, order)
	} else {
		// A restore changes only what is said of an unpaid order, so no other notice waits for this read.
		s.Restore, err = c.Orders.RestoreFor(ctx, order.CreatedAt)
	}
	return s, err
}

// held reports whether the order is open, but on hold after a restore.
func (s Situation) held() bool {
	return s.Order.Status() == payment.OrderOpen && s.Restore.Holds(s.Order.CreatedAt)
}

// status is the order's status, with an expiry that is due but not stored yet.
func (s Situation) status() payment.OrderStatus {
	if s.Order.ShouldExpireAfter(s.Restore, s.Now) {
		return payment.OrderExpired
	}
	return s.Order.Status()
}

func (s Situation) wasPaid() bool { return s.status().Paid() || s.status() == payment.OrderRefunded }
