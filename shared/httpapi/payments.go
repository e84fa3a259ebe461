package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"hanbeon/shared/payment"
	"hanbeon/shared/service"
	"hanbeon/shared/wire"
)

func (a *API) prepare(ctx context.Context, r *request) (response, error) {
	var body wire.Prepare
	if err := r.decode(&body, ignoreOthers); err != nil {
		return response{}, err
	}
	if body.OrderNo == "" {
		return response{}, payment.Invalidf("orderNo is required")
	}
	r.subject = body.OrderNo
	prepared, err := a.Service.Prepare(service.About(ctx, body.OrderNo), r.caller, service.PrepareRequest{
		OrderNo: body.OrderNo, Gateway: body.Gateway, AbandonDeposit: body.AbandonDeposit, Key: r.event.Headers["idempotency-key"],
	})
	if err != nil {
		return response{}, err
	}
	order, attempt := prepared.Order, prepared.Attempt
	r.subject = attempt.PGOrderID
	returnURL := strings.Join([]string{a.baseURL(r), "return", string(attempt.Gateway), attempt.PGOrderID, order.CheckoutToken}, "/")
	resp, err := reply(http.StatusOK, wire.Prepared{
		PGOrderID: attempt.PGOrderID, Amount: order.Amount, OrderName: order.Name, Gateway: attempt.Gateway,
		AttemptNumber: 1 + slices.IndexFunc(order.Attempts, func(each payment.Attempt) bool { return each.PGOrderID == attempt.PGOrderID }),
		Window:        prepared.Gateway.Window(order, attempt.PGOrderID, returnURL),
	})
	return resp.replayed(prepared.Replayed), err
}

// baseURL takes the host from API Gateway's own record, which no header can set.
func (a *API) baseURL(r *request) string {
	scheme := "https://"
	if r.event.Headers["x-forwarded-proto"] == "http" {
		scheme = "http://"
	}
	return cmp.Or(a.PublicURL, scheme+r.event.RequestContext.DomainName)
}

func (a *API) confirm(ctx context.Context, r *request) (response, error) {
	var body wire.Confirm
	if err := r.decode(&body, ignoreOthers); err != nil {
		return response{}, err
	}
	r.subject = body.OrderID
	auth := service.Authentication{
		PGOrderID: body.OrderID, PaymentKey: cmp.Or(body.PaymentKey, body.TID), Amount: payment.Won(body.Amount), PaymentType: body.PaymentType,
		ResultCode: body.ResultCode, AuthToken: body.AuthToken, ClientID: body.ClientID, Signature: body.Signature,
	}
	outcome, err := a.Service.Confirm(ctx, r.caller, auth)
	if err != nil {
		return response{isReplay: outcome.Replayed}, err
	}
	resp, err := reply(http.StatusOK, wire.FromOutcome(outcome.Order, outcome.Order.Attempt(body.OrderID)))
	return resp.replayed(outcome.Replayed), err
}

func (a *API) getPayment(ctx context.Context, r *request) (response, error) {
	order, attempt, err := a.Service.Attempt(ctx, r.caller, r.path("pgOrderId"))
	if err != nil {
		return response{}, err
	}
	return reply(http.StatusOK, wire.FromPayment(order, attempt))
}
