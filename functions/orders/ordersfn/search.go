package ordersfn

import (
	"context"
	"slices"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func (a *API) search(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	query, span, err := r.ReadQuery(a.Support.Orders.Host.Now(), "q")
	if err != nil {
		return httpapi.Response{}, err
	}
	found, err := a.Support.Find(ctx, r.Actor, query.Get("q"), span)
	if err != nil {
		return httpapi.Response{}, err
	}
	// The search has no cursor. If the response is too large, the matches that do not fit are reported in More.
	span.Limit = max(len(found.Matches), 1)
	return httpapi.FittingPage(span, func(span engine.Span) (any, error) {
		body := wire.Found{Text: found.Text, Searched: found.Searched, Matches: []wire.Match{}, More: append([]orders.Field{}, found.More...)}
		body.CustomerIDs, body.OnlyAmountMatches = found.Customers, found.OnlyAmountMatches
		for _, s := range found.Subscriptions {
			body.Subscriptions = append(body.Subscriptions, wire.FromSubscription(s))
		}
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
