package billingfn

import (
	"context"
	"net/http"

	"hanbeon/shared/app"
	"hanbeon/shared/support/restore"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

// Restore builds the use cases of a restored table. They run in this function because they must read saved
// cards, and because a gateway's list can take longer than the other functions' timeout.
func Restore(core app.Core) restore.Service {
	return restore.Service{Settler: core.Settler, Billing: core.Billing, Prefix: core.Settings.OrderPrefix}
}

func (a *api) getRestore(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return restoreReply(a.Restore.Status(ctx, r.Actor))
}

func (a *api) checkRestore(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.CheckRestore
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	return restoreReply(a.Restore.Check(ctx, r.Actor, body.Decisions()))
}

func (a *api) finishRestore(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.FinishRestore
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	return restoreReply(a.Restore.Finish(ctx, r.Actor, restore.FinishRequest(body)))
}

func restoreReply(status restore.Status, err error) (httpapi.Response, error) {
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusOK, wire.FromRestore(status))
}
