package ordersfn

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func (a *API) listGateways(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	states, err := a.gatewayReports(ctx, r.Actor)
	if err != nil {
		return httpapi.Response{}, err
	}
	var all wire.Gateways
	for _, state := range states {
		all.Gateways = append(all.Gateways, showGateway(state))
	}
	return httpapi.Reply(http.StatusOK, all)
}

func (a *API) gatewayReports(ctx context.Context, by actor.Actor) ([]support.GatewayReport, error) {
	summary, err := a.Sales.Recent(ctx, by, true) // the answers are the same in both modes
	if err != nil {
		return nil, err
	}
	return a.Support.GatewayReports(ctx, by, summary.LastAnswers)
}

func (a *API) pauseGateway(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return a.setPaused(ctx, r, true)
}

func (a *API) resumeGateway(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return a.setPaused(ctx, r, false)
}

func (a *API) setPaused(ctx context.Context, r *httpapi.Request, paused bool) (httpapi.Response, error) {
	var body wire.PauseGateway
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	req := support.PauseRequest{Gateway: r.Path("gateway"), Paused: paused, Operator: body.Operator, Reason: body.Reason}
	state, replayed, err := a.Support.SetPaused(ctx, r.Actor, req)
	if err != nil {
		return httpapi.Response{}, err
	}
	reports, err := a.gatewayReports(ctx, r.Actor)
	if err != nil {
		return httpapi.Response{}, err
	}
	i := slices.IndexFunc(reports, func(g support.GatewayReport) bool { return g.Driver.Name() == state.Driver.Name() })
	return httpapi.ReplyOrReplay(http.StatusOK, showGateway(reports[i]), replayed)
}

// showGateway converts a gateway's state. It leaves out the keys' error, which may be internal.
func showGateway(g support.GatewayReport) wire.GatewayState {
	title, _ := g.Driver.Title()
	shown := wire.GatewayState{
		Gateway: g.Driver.Name(), Title: title, SetUp: g.SetUp(), Usable: g.KeysErr == nil, Answering: g.Answering && g.Condition != gateway.ConditionFailing,
		Paused: g.Pause.Active(), PausedBy: g.Pause.Operator, PausedAt: g.Pause.Since.In(clock.KST), PauseReason: g.Pause.Reason,
		Methods: append([]payment.Method{}, g.Methods...), SoleFor: append([]payment.Method{}, g.SoleFor...),
		Condition: string(g.Condition), LastAnswerAt: g.LastAnswerAt.In(clock.KST), CaseWaits: g.CaseWaits,
	}
	if last := g.LastFailure; !last.At.IsZero() {
		shown.LastFailure = &wire.FailedCall{At: last.At.In(clock.KST), Kind: string(last.Kind), GatewayCode: last.Code}
	}
	switch {
	case g.Livemode:
		shown.Mode = "live"
	case g.KeysErr == nil || errors.Is(g.KeysErr, gateway.ErrTestKeys):
		shown.Mode = "test"
	}
	return shown
}
