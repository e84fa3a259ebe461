package support

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// periodPageSize is how many of a customer's orders one query reads. It is enough for nearly every period.
const periodPageSize = 100

// byPeriod is [Support.ByReference] for the reference of a subscription's period. A period's order takes no claim on
// its reference, which saves a write in every renewal. The cursor is the number of the page's first order.
func (s Support) byPeriod(ctx context.Context, by actor.Actor, ref billing.PeriodReference, span engine.Span) (Page, error) {
	// The shop may have given the same reference to an order of its own.
	shopsOwn, err := s.byClaim(ctx, by, ref.String(), engine.Span{Limit: periodPageSize})
	if err != nil {
		return Page{}, err
	}
	found, err := s.ordersOfPeriod(ctx, ref)
	if err != nil {
		return Page{}, err
	}
	found = append(found, shopsOwn.Orders...)
	slices.SortFunc(found, func(a, b *payment.Order) int {
		return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(b.OrderNo, a.OrderNo))
	})
	found = slices.CompactFunc(found, func(a, b *payment.Order) bool { return a.OrderNo == b.OrderNo })

	first := slices.IndexFunc(found, func(o *payment.Order) bool { return span.Cursor == "" || o.OrderNo == span.Cursor })
	if first < 0 {
		return Page{}, nil
	}
	page := Page{Orders: found[first:]}
	if len(page.Orders) > span.Limit {
		page = Page{Orders: page.Orders[:span.Limit], Next: page.Orders[span.Limit].OrderNo}
	}
	for i, order := range page.Orders {
		if page.Orders[i], err = s.Orders.ExpireIfDue(ctx, order); err != nil {
			return Page{}, err
		}
	}
	return page, nil
}

// ordersOfPeriod reads the period's latest order by its key, because the index can lag a write. It finds the other
// orders in the customer's index, so it can return an order twice.
func (s Support) ordersOfPeriod(ctx context.Context, ref billing.PeriodReference) (found []*payment.Order, _ error) {
	subscription, err := autopay.NewTables(s.Orders.DB).Subscriptions.Get(ctx, ref.SubscriptionID)
	if errors.Is(err, engine.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	latest, from, to := subscription.OrdersOfPeriod(ref.Period)
	if latest != "" {
		if found, err = s.Orders.Catalog().Orders(ctx, []string{latest}); err != nil {
			return nil, err
		}
	}
	ofPeriod := func(hit orders.Hit) bool {
		return hit.Order.SubscriptionID == ref.SubscriptionID && hit.Order.Reference == ref.String()
	}
	span := engine.Span{From: from, To: to, Limit: periodPageSize}
	for {
		page, err := s.search(ctx, span, ofPeriod, orders.TermOf(orders.FieldCustomer, subscription.CustomerID))
		found = append(found, page.Orders...)
		if err != nil || page.Next == "" {
			return found, err
		}
		span.Cursor = page.Next
	}
}
