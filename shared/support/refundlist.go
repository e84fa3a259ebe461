package support

import (
	"context"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// Refund is a row of the list of refunds.
type Refund struct {
	*payment.Refund
	Order *payment.Order
	// At is when the refund was paid, or was recorded as paid if it has been taken back.
	At time.Time
}

// Paid is what the refund adds to its day's total: see [payment.Order.CountedRefund].
func (r Refund) Paid() money.Won { return r.Order.CountedRefund(r.Refund) }

// Refunds lists refunds by when they were paid, newest first, and returns the cursor of the next page. A refund
// from the gateway's console is listed under the gateway's time, however late it was imported.
func (s Support) Refunds(ctx context.Context, by actor.Actor, span engine.Span) (rows []Refund, next string, _ error) {
	if err := by.Require(actor.Viewer); err != nil {
		return nil, "", err
	}
	found, next, err := s.Orders.Catalog().Refunds(ctx, span)
	for _, each := range found {
		r := &each.Order.Refunds[each.Number-1]
		rows = append(rows, Refund{Refund: r, Order: each.Order, At: each.Order.RecordedPaidAt(r)})
	}
	return rows, next, err
}

// byRefundedAt lists each order at its latest refund in the span, so that pagination returns the order only once.
func (s Support) byRefundedAt(ctx context.Context, by actor.Actor, span engine.Span) (Page, error) {
	rows, next, err := s.Refunds(ctx, by, span)
	page := Page{Next: next}
	for _, row := range rows {
		if row.Refund == latestRefund(row.Order, span) {
			page.Orders = append(page.Orders, row.Order)
		}
	}
	return page, err
}

// latestRefund returns the order's latest paid refund in the span, or nil.
func latestRefund(o *payment.Order, span engine.Span) (latest *payment.Refund) {
	for i := range o.Refunds {
		r := &o.Refunds[i]
		at := o.RecordedPaidAt(r)
		if r.Status != payment.RefundCompleted || !span.Contains(at) {
			continue
		}
		if latest == nil || !at.Before(o.RecordedPaidAt(latest)) {
			latest = r
		}
	}
	return latest
}
