package preparefn

import (
	"context"
	"net/http"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/receipts"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/returnpage"
	"hanbeon/shared/web/wire"
)

func (a api) requestReceipt(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.BuyerReceiptRequest
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	if body.OrderNo == "" {
		return httpapi.Response{}, apperr.Invalidf("orderNo is required")
	}
	r.Subject = body.OrderNo
	req := receipts.Request{ReceiptID: body.ReceiptID, Type: body.Type, Number: body.Number}
	outcome, err := a.Receipts.Issue(a.Receipts.Orders.WithID(ctx, body.OrderNo), r.Actor, body.OrderNo, req)
	if err != nil {
		return httpapi.Response{}.Replayed(outcome.Replayed), returnpage.ReceiptErrorForBuyer(err)
	}
	return httpapi.ReplyOrReplay(http.StatusOK, wire.BuyerReceipt{Status: outcome.Receipt.Status, Amount: outcome.Receipt.Amount}, outcome.Replayed)
}
