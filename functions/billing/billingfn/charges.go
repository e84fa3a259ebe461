package billingfn

import (
	"context"
	"net/http"

	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func (a *api) charge(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.Charge
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	outcome, err := a.Billing.Charge(ctx, r.Actor, r.Path("orderNo"), autopay.ChargeRequest(body))
	return chargeReply(outcome, body.ChargeID, err)
}

func chargeReply(outcome orders.Outcome, chargeID string, err error) (httpapi.Response, error) {
	if err != nil {
		return httpapi.Response{}.Replayed(outcome.Replayed), err
	}
	return httpapi.ReplyOrReplay(http.StatusOK, wire.FromOutcome(outcome.Order, outcome.Order.AttemptByChargeID(chargeID)), outcome.Replayed)
}
