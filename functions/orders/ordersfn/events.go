package ordersfn

import (
	"context"
	"net/http"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

// The limits on a page of one record's events. Each event repeats the record's metadata, which can take about
// 75 KB in a response.
const (
	maxEventsPerPage   = 200
	maxEventsPageBytes = 2 << 20
)

// eventsPage answers with a page of the events of the record that read returns. read must check the actor's role.
func eventsPage[R engine.Record[R]](ctx context.Context, r *httpapi.Request, table *engine.Table[R], read func() (R, error)) (httpapi.Response, error) {
	span, err := r.ReadPagination(maxEventsPerPage)
	if err != nil {
		return httpapi.Response{}, err
	}
	record, err := read()
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.PageWithin(maxEventsPageBytes, span, func(span engine.Span) (any, error) {
		events, next, err := table.EventsPage(ctx, record.ID(), span.Cursor, span.Limit)
		body := wire.FromEvents(events)
		body.NextCursor = httpapi.NextCursor(next)
		for _, delivery := range record.Head().Outbox {
			body.Undelivered = append(body.Undelivered, delivery.Sequence)
		}
		return body, err
	})
}

func (a *API) orderEvents(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return eventsPage(ctx, r, a.Support.Orders.Table, func() (*payment.Order, error) {
		return a.Support.Orders.ReadAndExpire(ctx, r.Actor, actor.Viewer, r.Path("orderNo"))
	})
}

func (a *API) subscriptionEvents(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return eventsPage(ctx, r, a.Billing.Subscriptions, func() (*billing.Subscription, error) {
		return a.Billing.Subscription(ctx, r.Actor, actor.Viewer, r.Path("subscriptionId"))
	})
}

func (a *API) resend(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.Resend
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	order, err := a.Support.Resend(ctx, r.Actor, r.Path("orderNo"), int(body.Sequence))
	return orderReply(orders.Outcome{Order: order}, err)
}

func (a *API) resendSubscriptionEvents(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.Resend
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	s, err := a.Billing.ResendSubscriptionEvents(ctx, r.Actor, r.Path("subscriptionId"), int(body.Sequence))
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusOK, wire.FromSubscription(s))
}

func (a *API) listEvents(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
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
