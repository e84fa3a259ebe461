package ordersfn

import (
	"context"
	"net/http"

	"hanbeon/shared/payments/merchants"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func (a *API) listMerchantAccounts(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	all, err := a.Support.Merchants.List(ctx, r.Actor, a.Support.Gateways)
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusOK, wire.FromMerchants(all))
}

func (a *API) takeBackSameAccount(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.TakeBackSameAccount
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	registry, replayed, err := a.Support.Merchants.TakeBack(ctx, r.Actor, a.Support.Gateways.Drivers, merchants.TakeBack(body))
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.ReplyOrReplay(http.StatusOK, wire.FromKeyChange(registry, body.OldKeys, body.NewKeys), replayed)
}
