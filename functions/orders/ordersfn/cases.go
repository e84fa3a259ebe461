package ordersfn

import (
	"context"
	"net/http"
	"strconv"

	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func (a *API) listCases(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	_, span, err := r.ReadQuery(a.Support.Orders.Host.Now())
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.FittingPage(span, func(span engine.Span) (any, error) {
		open, next, err := a.Support.OpenCases(ctx, r.Actor, span)
		body := wire.Cases{Cases: []wire.Case{}, NextCursor: httpapi.NextCursor(next)}
		for _, c := range open {
			body.Cases = append(body.Cases, wire.FromCase(c.Record, c.Case))
		}
		return body, err
	})
}

// readResolution returns the case's number from the path, and the resolution from the body.
func readResolution(r *httpapi.Request) (number int, _ record.Resolution, _ error) {
	var body wire.Resolution
	err := r.Decode(&body, httpapi.KnownOnly)
	number, _ = strconv.Atoi(r.Path("number")) // invalid text becomes 0, and no case has that number
	return number, record.Resolution(body), err
}

func (a *API) resolveOrderCase(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	number, res, err := readResolution(r)
	if err != nil {
		return httpapi.Response{}, err
	}
	return orderReply(a.Support.Resolve(ctx, r.Actor, r.Path("orderNo"), number, res))
}

func (a *API) resolveCardCase(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	number, res, err := readResolution(r)
	if err != nil {
		return httpapi.Response{}, err
	}
	cards := autopay.Service{Tables: a.Billing, Settler: a.Support.Settler}
	outcome, err := cards.ResolveCardCase(ctx, r.Actor, r.Path("cardId"), number, res)
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.ReplyOrReplay(http.StatusOK, wire.FromCard(outcome.Card), outcome.Replayed)
}

func (a *API) resolveSubscriptionCase(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	number, res, err := readResolution(r)
	if err != nil {
		return httpapi.Response{}, err
	}
	outcome, err := a.Billing.ResolveSubscriptionCase(ctx, r.Actor, r.Path("subscriptionId"), number, res)
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.ReplyOrReplay(http.StatusOK, wire.FromSubscription(outcome.Subscription), outcome.Replayed)
}
