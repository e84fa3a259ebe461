package support

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// Page is one page of orders. Next is the cursor of the next page, or "" after the last.
type Page struct {
	Orders []*payment.Order
	Next   string
}

// ByReference lists the orders with a reference, newest first. A reference can be used again once its order
// has expired or been cancelled, and each order links to the previous one.
func (s Support) ByReference(ctx context.Context, by actor.Actor, reference string, span engine.Span) (Page, error) {
	if err := cmp.Or(by.Require(actor.Viewer), payment.CheckReference(reference)); err != nil {
		return Page{}, err
	}
	if ref, ok := billing.ReadPeriodReference(reference); ok && ref.String() == reference {
		return s.byPeriod(ctx, by, ref, span)
	}
	return s.byClaim(ctx, by, reference, span)
}

// byClaim starts at the order that holds the claim on a reference, and follows the links to the earlier orders. The
// cursor is the number of the page's first order.
func (s Support) byClaim(ctx context.Context, by actor.Actor, reference string, span engine.Span) (Page, error) {
	var err error
	page := Page{Next: span.Cursor}
	if page.Next == "" {
		page.Next, err = s.Orders.HolderOf(ctx, orders.ReferenceKey(reference))
	}
	for err == nil && page.Next != "" && len(page.Orders) < span.Limit {
		var order *payment.Order
		if order, err = s.Orders.ReadAndExpire(ctx, by, actor.Viewer, page.Next); err == nil {
			page.Orders, page.Next = append(page.Orders, order), order.Previous
		}
	}
	return noneIfMissing(page, err)
}

// ByPGOrderID returns the order that has that attempt, if any.
func (s Support) ByPGOrderID(ctx context.Context, by actor.Actor, pgOrderID string) (Page, error) {
	if err := by.Require(actor.Viewer); err != nil {
		return Page{}, err
	}
	order, _, err := s.Orders.Attempt(ctx, by, pgOrderID)
	if err != nil {
		return noneIfMissing(Page{}, err)
	}
	return Page{Orders: []*payment.Order{order}}, nil
}

// ByPaymentKey returns the orders that were confirmed with that key: at most one for each gateway.
func (s Support) ByPaymentKey(ctx context.Context, by actor.Actor, paymentKey string) (Page, error) {
	if err := cmp.Or(by.Require(actor.Viewer), payment.CheckPaymentKey("paymentKey", paymentKey)); err != nil {
		return Page{}, err
	}
	var page Page
	for _, name := range s.Gateways.Names() {
		switch order, _, err := s.Orders.ByPaymentKey(ctx, name, paymentKey); {
		case apperr.CodeOf(err) == apperr.CodeNotFound:
		case err != nil:
			return Page{}, err
		case !slices.ContainsFunc(page.Orders, func(o *payment.Order) bool { return o.OrderNo == order.OrderNo }):
			page.Orders = append(page.Orders, order)
		}
	}
	return page, nil
}

func noneIfMissing(page Page, err error) (Page, error) {
	if errors.Is(err, engine.ErrNotFound) || apperr.CodeOf(err) == apperr.CodeNotFound {
		return Page{}, nil
	}
	return page, err
}

// ByStatus lists the orders with a status, or all orders for "", newest first by creation time. PROCESSING is
// special: it lists every order with an unknown outcome, including that of a refund or of an abandoned
// attempt.
func (s Support) ByStatus(ctx context.Context, by actor.Actor, status payment.OrderStatus, span engine.Span) (Page, error) {
	if err := cmp.Or(by.Require(actor.Viewer), checkStatus(status)); err != nil {
		return Page{}, err
	}
	if status == payment.OrderProcessing {
		return s.withUnknownOutcome(ctx, span)
	}
	found, next, err := s.Orders.Catalog().OrdersByStatus(ctx, status, span)
	found = slices.DeleteFunc(found, func(o *payment.Order) bool { return status != "" && o.Status() != status })
	return Page{Orders: found, Next: next}, err
}

// byPaidAt lists the orders that were paid in a span, newest first, whether or not they were refunded since.
func (s Support) byPaidAt(ctx context.Context, span engine.Span) (Page, error) {
	charges, next, err := s.Orders.Catalog().Charges(ctx, span)
	page := Page{Next: next}
	for _, c := range charges {
		if ledger := c.Order.Entries; ledger[c.Number-1].Sale && !ledger.IsReversed(c.Number) {
			page.Orders = append(page.Orders, c.Order)
		}
	}
	return page, err
}

// Unreceipted lists the cash sales that lack a required cash receipt, by when they were paid.
func (s Support) Unreceipted(ctx context.Context, by actor.Actor, span engine.Span, newestFirst bool) (Page, error) {
	if err := by.Require(actor.Viewer); err != nil {
		return Page{}, err
	}
	found, next, err := s.Orders.Catalog().Unreceipted(ctx, span, newestFirst)
	return Page{Orders: found, Next: next}, err
}

func checkStatus(status payment.OrderStatus) error {
	if status != "" && !slices.Contains(payment.OrderStatuses(), status) {
		return apperr.Invalidf("status must be one of %v", payment.OrderStatuses())
	}
	return nil
}

// withUnknownOutcome lists the orders that have an unknown outcome, from the Due index.
func (s Support) withUnknownOutcome(ctx context.Context, span engine.Span) (Page, error) {
	items, err := s.Orders.DueItems(ctx, time.Time{})
	if err != nil {
		return Page{}, err
	}
	// Paginate by order number. Due times change between two requests, so they would make an unstable cursor.
	var orderNos []string
	for _, item := range items {
		if span.Cursor == "" || item.ID < span.Cursor {
			orderNos = append(orderNos, item.ID)
		}
	}
	slices.Sort(orderNos)
	slices.Reverse(orderNos)
	var page Page
	if len(orderNos) > span.Limit {
		orderNos, page.Next = orderNos[:span.Limit], orderNos[span.Limit-1]
	}
	found, err := s.Orders.Catalog().Orders(ctx, orderNos)
	page.Orders = slices.DeleteFunc(found, func(o *payment.Order) bool {
		return o.Due().UnknownSince.IsZero() || !span.Contains(o.CreatedAt)
	})
	return page, err
}
