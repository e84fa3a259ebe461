package billingfn

import (
	"context"
	"net/http"

	"hanbeon/shared/billing"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func (a *api) createLink(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.CreateLink
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	return a.replyWithNewLink(ctx, r, r.Path("subscriptionId"), body)
}

// createProductLink makes a link to the member's page for a shop that keeps no subscription's id.
func (a *api) createProductLink(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.CreateProductLink
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	s, err := a.Billing.SubscriptionTo(ctx, r.Actor, body.CustomerID, body.Product)
	if err != nil {
		return httpapi.Response{}, err
	}
	r.Subject = s.SubscriptionID
	return a.replyWithNewLink(ctx, r, s.SubscriptionID, body.CreateLink)
}

func (a *api) replyWithNewLink(ctx context.Context, r *httpapi.Request, subscriptionID string, terms wire.CreateLink) (httpapi.Response, error) {
	link, err := a.Billing.CreateLink(ctx, r.Actor, subscriptionID, billing.LinkTerms(terms))
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusOK, wire.NewLink(link.URL(r.BaseURL(a.PublicURL)), link.ExpiresAt))
}
