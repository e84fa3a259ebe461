package billingfn

import (
	"context"
	"net/http"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func subscriptionReply(outcome autopay.SubscriptionOutcome, err error) (httpapi.Response, error) {
	if err != nil {
		return httpapi.Response{}.Replayed(outcome.Replayed), err
	}
	return httpapi.ReplyOrReplay(http.StatusOK, wire.FromSubscription(outcome.Subscription), outcome.Replayed)
}

func (a *api) createSubscription(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.CreateSubscription
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	startsAt, err := optionalTime("startsAt", body.StartsAt)
	if err != nil {
		return httpapi.Response{}, err
	}
	paidThrough, err := firstChargeOf("paidThrough", body.PaidThrough)
	if err != nil {
		return httpapi.Response{}, err
	}
	outcome, err := a.Billing.CreateSubscription(ctx, r.Actor, billing.Terms{
		Plan:      billing.Plan{Price: billing.Price{Amount: money.Won(body.Amount), TaxFree: money.Won(body.TaxFree)}, Name: body.Name, Interval: body.Interval},
		Reference: body.Reference, Product: body.Product, Metadata: body.Metadata,
		CardID: body.CardID, StartsAt: startsAt, PaidThrough: paidThrough, BillingDay: int(body.BillingDay),
		CustomerID: body.CustomerID, ReturnURL: body.ReturnURL, TrialDays: int(body.TrialDays),
	})
	if err != nil {
		return httpapi.Response{}, err
	}
	s, shown := outcome.Subscription, wire.FromSubscription(outcome.Subscription)
	r.Subject = s.SubscriptionID
	if s.Join != nil {
		shown.URL = strings.Join([]string{r.BaseURL(a.PublicURL), "subscriptions", s.SubscriptionID, "join", s.Join.Token}, "/")
	}
	return httpapi.ReplyOrReplay(http.StatusCreated, shown, outcome.Replayed)
}

func (a *api) getSubscription(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	s, err := a.Billing.Subscription(ctx, r.Actor, actor.Viewer, r.Path("subscriptionId"))
	return subscriptionReply(autopay.SubscriptionOutcome{Subscription: s}, err)
}

func (a *api) listSubscriptions(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	query, span, err := r.ReadQuery(a.Billing.Orders.Host.Now(), "customerId", "reference", "status")
	if err != nil {
		return httpapi.Response{}, err
	}
	filter := autopay.SubscriptionFilter{Status: billing.Status(strings.ToUpper(query.Get("status")))}
	if query.Has("customerId") {
		filter.CustomerID = new(query.Get("customerId"))
	}
	if query.Has("reference") {
		filter.Reference = new(query.Get("reference"))
	}
	return httpapi.FittingPage(span, func(span engine.Span) (any, error) {
		found, next, err := a.Billing.ListSubscriptions(ctx, r.Actor, filter, span)
		body := wire.Subscriptions{Subscriptions: []wire.Subscription{}, NextCursor: httpapi.NextCursor(next)}
		for _, s := range found {
			body.Subscriptions = append(body.Subscriptions, wire.FromSubscription(s))
		}
		return body, err
	})
}

func (a *api) cancel(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.CancelSubscription
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	return subscriptionReply(a.Billing.CancelSubscription(ctx, r.Actor, r.Path("subscriptionId"), body.When))
}

func (a *api) resume(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return subscriptionReply(a.Billing.ResumeSubscription(ctx, r.Actor, r.Path("subscriptionId")))
}

func (a *api) changeCard(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.ChangeCard
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	return subscriptionReply(a.Billing.ChangeCard(ctx, r.Actor, r.Path("subscriptionId"), body.CardID))
}

func (a *api) setProduct(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.SetProduct
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	return subscriptionReply(a.Billing.SetProduct(ctx, r.Actor, r.Path("subscriptionId"), body.Product))
}

func (a *api) pause(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.PauseSubscription
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	until, err := timeOfCharge("until", body.Until, 0)
	if err != nil {
		return httpapi.Response{}, err
	}
	return subscriptionReply(a.Billing.PauseSubscription(ctx, r.Actor, r.Path("subscriptionId"), until))
}

func (a *api) extend(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.ExtendSubscription
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	to, err := timeOfCharge("to", body.To, 0)
	if err != nil {
		return httpapi.Response{}, err
	} else if to.IsZero() {
		return httpapi.Response{}, apperr.Invalidf("to is required: the time of the next charge")
	}
	return subscriptionReply(a.Billing.ExtendSubscription(ctx, r.Actor, r.Path("subscriptionId"), to))
}

func (a *api) retry(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.RetrySubscription
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	outcome, err := a.Billing.Retry(ctx, r.Actor, r.Path("subscriptionId"), body.RetryID)
	return chargeReply(outcome, billing.RetryRequest(body.RetryID).ID, err)
}
