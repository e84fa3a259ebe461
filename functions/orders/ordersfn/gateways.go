package ordersfn

import (
	"context"
	"net/http"

	"hanbeon/shared/support"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func (a API) listGateways(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	states, err := a.Support.GatewayStates(ctx, r.Actor)
	if err != nil {
		return httpapi.Response{}, err
	}
	var all wire.Gateways
	for _, state := range states {
		all.Gateways = append(all.Gateways, wire.FromGatewayState(state))
	}
	return httpapi.Reply(http.StatusOK, all)
}

func (a API) pauseGateway(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return a.setPaused(ctx, r, true)
}

func (a API) resumeGateway(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return a.setPaused(ctx, r, false)
}

func (a API) setPaused(ctx context.Context, r *httpapi.Request, paused bool) (httpapi.Response, error) {
	var body wire.PauseGateway
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	req := support.PauseRequest{Gateway: r.Path("gateway"), Paused: paused, Operator: body.Operator, Reason: body.Reason}
	state, replayed, err := a.Support.SetPaused(ctx, r.Actor, req)
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.ReplyOrReplay(http.StatusOK, wire.FromGatewayState(state), replayed)
}
