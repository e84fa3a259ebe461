package ordersfn

import (
	"context"
	"net/http"

	"hanbeon/shared/support"
	"hanbeon/shared/web/httpapi"
)

func (a *API) doctor(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	doctor := a.Support
	doctor.BaseURL = r.BaseURL(a.PublicURL)
	checks, err := doctor.Examine(ctx, r.Actor)
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusOK, struct {
		Checks []support.Check `json:"checks"`
		Stack  support.Stack   `json:"stack"`
	}{checks, doctor.Deployment.Stack})
}
