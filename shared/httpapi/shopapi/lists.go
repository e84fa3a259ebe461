package shopapi

import (
	"context"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"hanbeon/shared/actor"
	"hanbeon/shared/httpapi"
	"hanbeon/shared/orders"
	"hanbeon/shared/payment"
	"hanbeon/shared/support"
	"hanbeon/shared/typed"
	"hanbeon/shared/wire"
)

const (
	defaultPageSize = 50
	maxPageSize     = 100
	maxCursor       = 128
)

// readQuery returns the parameters and the page that they select. An unknown one
// is refused: a misspelt filter would otherwise list everything.
func (a API) readQuery(r *httpapi.Request, filters ...string) (url.Values, orders.Span, error) {
	span := orders.Span{Limit: defaultPageSize}
	query, err := url.ParseQuery(r.Event.RawQueryString)
	if err != nil {
		return nil, span, payment.Invalidf("the query string is not URL-encoded")
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		value := query.Get(name)
		switch {
		case slices.Contains(filters, name):
		case !slices.Contains([]string{"from", "to", "cursor", "limit"}, name):
			err = payment.Invalidf("%q is not a parameter of this request", payment.Truncate(name, 64))
		case value == "":
		case name == "cursor":
			span.Cursor, err = parseCursor(value)
		case name == "limit":
			if span.Limit, err = strconv.Atoi(value); err != nil || span.Limit < 1 || span.Limit > maxPageSize {
				err = payment.Invalidf("limit must be from 1 to %d", maxPageSize)
			}
		}
		if err != nil {
			return nil, span, err
		}
	}
	period, err := typed.Range(query.Get("from"), query.Get("to"), a.Support.Orders.Host.Now())
	span.From, span.To = period.Start, period.End
	return query, span, err
}

func parseCursor(value string) (string, error) {
	cursor, err := base64.RawURLEncoding.DecodeString(value)
	if err != nil || len(cursor) > maxCursor || !utf8.Valid(cursor) || !strings.Contains(string(cursor), "-") {
		return "", payment.Invalidf("cursor must be the nextCursor of an earlier page")
	}
	return string(cursor), nil
}

func nextCursor(next string) *string {
	if next == "" {
		return nil
	}
	return new(base64.RawURLEncoding.EncodeToString([]byte(next)))
}

// maxPageBytes leaves room under Lambda's limit of 6 MB on a response.
const maxPageBytes = 5 << 20

// fittingPage answers with a page that Lambda can return. One that is too large
// is read again with fewer items, so that its cursor is the list's own.
func fittingPage(span orders.Span, read func(orders.Span) (any, error)) (httpapi.Response, error) {
	for {
		body, err := read(span)
		if err != nil {
			return httpapi.Response{}, err
		}
		resp, err := httpapi.Reply(http.StatusOK, body)
		// The body travels inside JSON once more, where each quote and backslash doubles.
		size := len(resp.Content()) + strings.Count(resp.Content(), `"`) + strings.Count(resp.Content(), `\`)
		if err != nil || size <= maxPageBytes || span.Limit == 1 {
			return resp, err
		}
		span.Limit = max(span.Limit*maxPageBytes/size, 1)
	}
}

func (a API) listOrders(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	filters := []string{"reference", "paymentKey", "pgOrderId", "customerId", "approvalNumber", "amount", "status"}
	query, span, err := a.readQuery(r, append(filters, "by")...)
	if err != nil {
		return httpapi.Response{}, err
	}
	given := slices.DeleteFunc(filters, func(name string) bool { return !query.Has(name) || name == "status" && query.Get(name) == "" })
	if len(given) > 1 {
		return httpapi.Response{}, payment.Invalidf("%s cannot be combined", strings.Join(given, " and "))
	}
	return fittingPage(span, func(span orders.Span) (any, error) {
		page, err := a.findOrders(ctx, r.Actor, query, span)
		if err != nil {
			return nil, err
		}
		body := wire.Orders{Orders: []wire.Order{}, NextCursor: nextCursor(page.Next)}
		for _, order := range page.Orders {
			body.Orders = append(body.Orders, wire.FromOrder(order))
		}
		return body, nil
	})
}

func (a API) findOrders(ctx context.Context, by actor.Actor, query url.Values, span orders.Span) (support.Page, error) {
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
	case query.Has("amount"):
		amount, _ := typed.Won(query.Get("amount")) // what cannot be read is zero, which is refused
		return a.Support.ByAmount(ctx, by, amount, span)
	}
	switch status := payment.OrderStatus(strings.ToUpper(query.Get("status"))); query.Get("by") {
	case "", "createdAt":
		return a.Support.ByStatus(ctx, by, status, span)
	case "paidAt":
		return a.Support.ByPaidAt(ctx, by, status, span)
	default:
		return support.Page{}, payment.Invalidf("by must be createdAt or paidAt")
	}
}

func (a API) search(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	query, span, err := a.readQuery(r, "q")
	if err != nil {
		return httpapi.Response{}, err
	}
	found, err := a.Support.Find(ctx, r.Actor, query.Get("q"), span)
	if err != nil {
		return httpapi.Response{}, err
	}
	span.Limit = max(len(found.Matches), 1)
	return fittingPage(span, func(span orders.Span) (any, error) {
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
	_, span, err := a.readQuery(r)
	if err != nil {
		return httpapi.Response{}, err
	}
	return fittingPage(span, func(span orders.Span) (any, error) {
		events, next, err := a.Support.EventsIn(ctx, r.Actor, span)
		body := wire.FromEvents(events)
		body.NextCursor = nextCursor(next)
		return body, err
	})
}

func (a API) listCases(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	_, span, err := a.readQuery(r)
	if err != nil {
		return httpapi.Response{}, err
	}
	return fittingPage(span, func(span orders.Span) (any, error) {
		page, err := a.Support.WithCases(ctx, r.Actor, span)
		body := wire.Cases{Cases: []wire.Case{}, NextCursor: nextCursor(page.Next)}
		for _, order := range page.Orders {
			for _, c := range order.Cases {
				if c.IsOpen() {
					body.Cases = append(body.Cases, wire.FromCase(order, c))
				}
			}
		}
		return body, err
	})
}
