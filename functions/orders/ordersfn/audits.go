package ordersfn

import (
	"context"
	"net/http"

	"hanbeon/shared/web/httpapi"
)

func (a *API) getAudit(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	report, err := a.Auditor.Report(ctx, r.Actor, r.Path("day"), r.Event.QueryStringParameters["cursor"])
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusOK, report)
}

func (a *API) requestAudit(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	if err := a.Auditor.Request(ctx, r.Actor, r.Path("day")); err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusAccepted, struct {
		Day string `json:"day"`
	}{r.Path("day")})
}
