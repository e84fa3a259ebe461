package billingfn

import (
	"context"
	"net/http"

	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func priceRequest(body wire.ChangePrice) (billing.PriceRequest, error) {
	consentedAt, err := optionalTime("consentedAt", body.ConsentedAt)
	return billing.PriceRequest{Amount: money.Won(body.Amount), TaxFree: optionalWon(body.TaxFree), ConsentedAt: consentedAt}, err
}

func (a *api) changePrice(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.ChangePrice
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	req, err := priceRequest(body)
	if err != nil {
		return httpapi.Response{}, err
	}
	return subscriptionReply(a.Billing.ChangePrice(ctx, r.Actor, r.Path("subscriptionId"), req))
}

func readPlanRequest(r *httpapi.Request) (billing.PlanRequest, error) {
	var body wire.ChangePlan
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return billing.PlanRequest{}, err
	}
	price, err := priceRequest(wire.ChangePrice{Amount: body.Amount, TaxFree: body.TaxFree, ConsentedAt: body.ConsentedAt})
	return billing.PlanRequest{
		PriceRequest: price, ChangeID: body.ChangeID, When: body.When, Name: body.Name, Interval: body.Interval,
		ExpectedCharge: optionalWon(body.ExpectedCharge),
	}, err
}

func (a *api) changePlan(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	req, err := readPlanRequest(r)
	if err != nil {
		return httpapi.Response{}, err
	}
	return subscriptionReply(a.Billing.ChangePlan(ctx, r.Actor, r.Path("subscriptionId"), req))
}

func (a *api) previewPlan(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	req, err := readPlanRequest(r)
	if err != nil {
		return httpapi.Response{}, err
	}
	preview, err := a.Billing.PreviewPlan(ctx, r.Actor, r.Path("subscriptionId"), req)
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusOK, wire.FromPreview(preview))
}
