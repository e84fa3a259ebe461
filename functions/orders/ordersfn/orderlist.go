package ordersfn

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

// lookups has the parameters of GET /orders that name a value to look up.
var lookups = map[string]orders.Field{
	"reference": orders.FieldReference, "paymentKey": orders.FieldPaymentKey, "pgOrderId": support.FieldPGOrderID,
	"customerId": orders.FieldCustomer, "approvalNumber": orders.FieldApproval, "accountNumber": orders.FieldAccount,
	"buyer": orders.FieldBuyerName, "cashReceipt": support.FieldMissingReceipt,
}

func (a *API) listOrders(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	names := append(slices.Collect(maps.Keys(lookups)), "amount", "status", "by", "gateway", "method", "gatewayCode")
	query, span, err := r.ReadQuery(a.Support.Orders.Host.Now(), names...)
	if err != nil {
		return httpapi.Response{}, err
	}
	filter, err := orderFilter(query)
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.FittingPage(span, func(span engine.Span) (any, error) {
		page, err := a.Support.ListOrders(ctx, r.Actor, filter, span)
		if err != nil {
			return nil, err
		}
		body := wire.Orders{Orders: []wire.Order{}, NextCursor: httpapi.NextCursor(page.Next)}
		body.From, body.To = span.From.In(clock.KST), span.To.In(clock.KST)
		for _, order := range page.Orders {
			body.Orders = append(body.Orders, wire.FromOrder(order))
		}
		return body, nil
	})
}

func orderFilter(query url.Values) (support.OrderFilter, error) {
	filter := support.OrderFilter{
		By: support.OrderTime(query.Get("by")), Status: payment.OrderStatus(strings.ToUpper(query.Get("status"))),
		Failure: support.FailureFilter{
			AttemptFilter: support.AttemptFilter{Gateway: payment.GatewayName(query.Get("gateway")), Method: payment.Method(query.Get("method"))},
			Code:          query.Get("gatewayCode"),
		},
	}
	if filter.By == support.ByCreatedAt {
		filter.By = support.ByDefault // released clients send it with every filter, and mean the default
	}
	if query.Has("amount") {
		amount, _ := typed.Won(query.Get("amount")) // invalid text becomes 0, which the list refuses
		filter.Amount = &amount
	}
	given := slices.DeleteFunc(slices.Sorted(maps.Keys(lookups)), func(name string) bool { return !query.Has(name) })
	switch {
	case len(given) > 1:
		return filter, apperr.Invalidf("%s cannot be combined", strings.Join(given, " and "))
	case query.Has("cashReceipt") && query.Get("cashReceipt") != "missing":
		return filter, apperr.Invalidf("cashReceipt must be missing")
	case len(given) == 1:
		filter.Lookup = support.Lookup{Field: lookups[given[0]], Value: query.Get(given[0])}
	}
	return filter, nil
}
