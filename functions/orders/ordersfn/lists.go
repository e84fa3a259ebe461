package ordersfn

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func (a API) listOrders(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	filters := []string{"reference", "paymentKey", "pgOrderId", "customerId", "approvalNumber", "amount", "cashReceipt", "status"}
	query, span, err := r.ReadQuery(a.Support.Orders.Host.Now(), append(filters, "by")...)
	if err != nil {
		return httpapi.Response{}, err
	}
	given := slices.DeleteFunc(filters, func(name string) bool { return !query.Has(name) || name == "status" && query.Get(name) == "" })
	if len(given) > 1 {
		return httpapi.Response{}, apperr.Invalidf("%s cannot be combined", strings.Join(given, " and "))
	}
	return httpapi.FittingPage(span, func(span engine.Span) (any, error) {
		page, err := a.findOrders(ctx, r.Actor, query, span)
		if err != nil {
			return nil, err
		}
		body := wire.Orders{Orders: []wire.Order{}, NextCursor: httpapi.NextCursor(page.Next)}
		for _, order := range page.Orders {
			body.Orders = append(body.Orders, wire.FromOrder(order))
		}
		return body, nil
	})
}

func (a API) findOrders(ctx context.Context, by actor.Actor, query url.Values, span engine.Span) (support.Page, error) {
	switch {
	case query.Has("reference"):
		return a.Support.ByReference(ctx, by, query.Get("reference"), span)
	case query.Has("paymentKey"):
		return a.Support.ByPaymentKey(ctx, by, query.Get("paymentKey"))
	case query.Has("pgOrderId"):
		return a.Support.ByPGOrderID(ctx, by, query.Get("pgOrderId"))
	case query.Has("customerId"):
		return a.Support.ByCustomer(ctx, by, query.Get("customerId"), span)
	case query.Has("approvalNumber"):
		return a.Support.ByApproval(ctx, by, query.Get("approvalNumber"), span)
	case query.Get("cashReceipt") == "missing":
		return a.Support.Unreceipted(ctx, by, span, true)
	case query.Has("cashReceipt"):
		return support.Page{}, apperr.Invalidf("cashReceipt must be missing")
	case query.Has("amount"):
		amount, _ := typed.Won(query.Get("amount")) // invalid text becomes 0, which ByAmount refuses
		return a.Support.ByAmount(ctx, by, amount, span)
	}
	switch status := payment.OrderStatus(strings.ToUpper(query.Get("status"))); query.Get("by") {
	case "", "createdAt":
		return a.Support.ByStatus(ctx, by, status, span)
	case "paidAt":
		return a.Support.ByPaidAt(ctx, by, status, span)
	default:
		return support.Page{}, apperr.Invalidf("by must be createdAt or paidAt")
	}
}

func (a API) search(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	query, span, err := r.ReadQuery(a.Support.Orders.Host.Now(), "q")
	if err != nil {
		return httpapi.Response{}, err
	}
	found, err := a.Support.Find(ctx, r.Actor, query.Get("q"), span)
	if err != nil {
		return httpapi.Response{}, err
	}
	span.Limit = max(len(found.Matches), 1)
	return httpapi.FittingPage(span, func(span engine.Span) (any, error) {
		body := wire.Found{Text: found.Text, Searched: found.Searched, Matches: []wire.Match{}, More: append([]orders.Field{}, found.More...)}
		for i, m := range found.Matches {
			if i < span.Limit {
				body.Matches = append(body.Matches, wire.Match{Field: m.Field, Exact: m.Exact, Order: wire.FromOrder(m.Order)})
			} else if !slices.Contains(body.More, m.Field) {
				body.More = append(body.More, m.Field)
			}
		}
		return body, nil
	})
}

func (a API) listEvents(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	_, span, err := r.ReadQuery(a.Support.Orders.Host.Now())
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.FittingPage(span, func(span engine.Span) (any, error) {
		events, next, err := a.Support.AllEvents(ctx, r.Actor, span)
		body := wire.FromEvents(events)
		body.NextCursor = httpapi.NextCursor(next)
		return body, err
	})
}
