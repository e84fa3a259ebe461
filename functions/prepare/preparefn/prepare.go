package preparefn

import (
	"context"
	"net/http"
	"slices"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func (a api) prepare(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.Prepare
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	if body.OrderNo == "" {
		return httpapi.Response{}, apperr.Invalidf("orderNo is required")
	}
	r.Subject = body.OrderNo
	prepared, err := a.Checkout.Prepare(a.Checkout.Orders.WithID(ctx, body.OrderNo), r.Actor, checkout.PrepareRequest{
		OrderNo: body.OrderNo, Gateway: body.Gateway, AbandonDeposit: body.AbandonDeposit, Key: r.Event.Headers["idempotency-key"],
		Method: body.Method, BaseURL: r.BaseURL(a.PublicURL),
	})
	if err != nil {
		return httpapi.Response{}, err
	}
	r.Subject = prepared.Attempt.PGOrderID
	return httpapi.ReplyOrReplay(http.StatusOK, showPrepared(prepared, body.Method), prepared.Replayed)
}

func showPrepared(prepared checkout.Prepared, method payment.Method) wire.Prepared {
	order, attempt := prepared.Order, prepared.Attempt
	return wire.Prepared{
		PGOrderID: attempt.PGOrderID, Amount: order.Amount, OrderName: order.Name, Gateway: attempt.Gateway,
		AttemptNumber: 1 + slices.IndexFunc(order.Attempts, func(each payment.Attempt) bool { return each.PGOrderID == attempt.PGOrderID }),
		Method:        method, Window: prepared.Window,
	}
}
