package ordersfn

import (
	"context"
	"net/http"

	"hanbeon/shared/payments/receipts"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func receiptReply(outcome receipts.Outcome, err error) (httpapi.Response, error) {
	if err != nil {
		return httpapi.Response{}.Replayed(outcome.Replayed), err
	}
	return httpapi.ReplyOrReplay(http.StatusOK, wire.FromReceipt(&outcome.Receipt), outcome.Replayed)
}

func (a *API) issueReceipt(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.IssueReceipt
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	return receiptReply(a.Receipts.Issue(ctx, r.Actor, r.Path("orderNo"), receipts.Request(body)))
}

func (a *API) cancelReceipt(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.CancelReceipt
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	return receiptReply(a.Receipts.Cancel(ctx, r.Actor, r.Path("orderNo"), body.ReceiptID))
}
