package httpapi

import (
	"context"
	"net/http"

	"hanbeon/shared/support"
)

func (a *API) getAudit(ctx context.Context, r *request) (response, error) {
	report, err := a.Auditor.Report(ctx, r.path("day"), r.event.QueryStringParameters["cursor"])
	if err != nil {
		return response{}, err
	}
	return reply(http.StatusOK, report)
}

func (a *API) requestAudit(ctx context.Context, r *request) (response, error) {
	if err := a.Auditor.Request(ctx, r.path("day")); err != nil {
		return response{}, err
	}
	return reply(http.StatusAccepted, struct {
		Day string `json:"day"`
	}{r.path("day")})
}

func (a *API) doctor(ctx context.Context, _ *request) (response, error) {
	return reply(http.StatusOK, struct {
		Checks []support.Check `json:"checks"`
	}{a.Desk.Examine(ctx)})
}
