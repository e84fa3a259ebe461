package ordersfn

import (
	"context"
	"errors"
	"net/http"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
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
		all.Gateways = append(all.Gateways, showGateway(state))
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
	return httpapi.ReplyOrReplay(http.StatusOK, showGateway(state), replayed)
}

// showGateway converts a gateway's state. It leaves out the keys' error, which may be internal.
func showGateway(g support.GatewayState) wire.GatewayState {
	title, _ := g.Driver.Title()
	shown := wire.GatewayState{
		Gateway: g.Driver.Name(), Title: title, SetUp: g.SetUp(), Usable: g.KeysErr == nil, Answering: g.Answering,
		Paused: g.Pause.Active(), PausedBy: g.Pause.Operator, PausedAt: g.Pause.Since.In(clock.KST), PauseReason: g.Pause.Reason,
		Methods: append([]payment.Method{}, g.Methods...), SoleFor: append([]payment.Method{}, g.SoleFor...),
	}
	switch {
	case g.Livemode:
		shown.Mode = "live"
	case g.KeysErr == nil || errors.Is(g.KeysErr, gateway.ErrTestKeys):
		shown.Mode = "test"
	}
	return shown
}
