package support

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// GatewayState is what is known about a gateway without calling it.
type GatewayState struct {
	Driver gateway.Driver
	// KeysErr says why the gateway cannot be opened. It is [gateway.ErrNotSetUp] if the shop does not use the gateway.
	KeysErr   error
	Livemode  bool
	Answering bool
	Pause     *gateway.Pause
	// Methods are the hosted checkout's methods that the gateway can open.
	Methods []payment.Method
	// SoleFor are those of Methods that no other gateway would take over during a pause.
	SoleFor []payment.Method
}

// SetUp reports whether the shop has given keys for the gateway, usable or not.
func (g GatewayState) SetUp() bool { return !errors.Is(g.KeysErr, gateway.ErrNotSetUp) }

// GatewayStates returns the state of every gateway, the default first.
func (s Support) GatewayStates(ctx context.Context, by actor.Actor) ([]GatewayState, error) {
	if err := by.Require(actor.Viewer); err != nil {
		return nil, err
	}
	states := make([]GatewayState, len(s.Gateways.Drivers))
	for i, driver := range s.Gateways.Drivers {
		var err error
		if states[i], err = s.gatewayState(ctx, driver); err != nil {
			return nil, err
		}
	}
	for i, state := range states {
		states[i].SoleFor = slices.DeleteFunc(slices.Clone(state.Methods), func(method payment.Method) bool {
			return slices.ContainsFunc(states, func(other GatewayState) bool {
				return other.Driver.Name() != state.Driver.Name() && !other.Pause.Active() && slices.Contains(other.Methods, method)
			})
		})
	}
	return states, nil
}

func (s Support) gatewayState(ctx context.Context, driver gateway.Driver) (state GatewayState, err error) {
	name := driver.Name()
	state = GatewayState{Driver: driver, Answering: true}
	if state.Pause, err = gateway.ReadPause(ctx, s.Orders.DB, name); err != nil {
		return state, err
	}
	var g gateway.Gateway
	if g, state.KeysErr = s.Gateways.Open(ctx, name); state.KeysErr == nil {
		state.Livemode, state.Answering = g.Capabilities().Keys.Livemode, s.Health.Answering(ctx, name)
		state.Methods = slices.DeleteFunc(s.Gateways.ContractedMethods(), func(method payment.Method) bool {
			return s.Gateways.ContractedFor(method).Find(name) == nil || gateway.CheckMethod(g, method) != nil
		})
	}
	return state, nil
}

// GatewayState returns the state of the gateway with that name or title.
func (s Support) GatewayState(ctx context.Context, by actor.Actor, name string) (GatewayState, error) {
	states, err := s.GatewayStates(ctx, by)
	if err != nil {
		return GatewayState{}, err
	}
	driver, err := s.findGateway(name)
	if err != nil {
		return GatewayState{}, err
	}
	return states[slices.Index(s.Gateways.Names(), driver.Name())], nil
}

func (s Support) findGateway(name string) (gateway.Driver, error) {
	if driver := s.Gateways.FindTyped(name); driver != nil {
		return driver, nil
	}
	return nil, apperr.Errorf(apperr.CodeNotFound, "no such gateway; the gateways are %v", s.Gateways.Names())
}

// PauseRequest asks to pause a gateway or to resume it. Operator and Reason are optional.
type PauseRequest struct {
	Gateway          string
	Paused           bool
	Operator, Reason string
}

// SetPaused pauses or resumes a gateway, and logs that in the same write. It is idempotent: replayed is true if the
// gateway was in that state already, and an earlier pause then keeps its operator and its time.
func (s Support) SetPaused(ctx context.Context, by actor.Actor, req PauseRequest) (_ GatewayState, replayed bool, _ error) {
	operator, reason := strings.TrimSpace(req.Operator), strings.TrimSpace(req.Reason)
	driver, err := s.findGateway(req.Gateway)
	if err := cmp.Or(by.Require(actor.Support), err, payment.CheckOptionalDecision(operator, reason)); err != nil {
		return GatewayState{}, false, err
	}
	// Nobody has verified the name that comes with the API key, so the record marks it.
	operator = by.Operator(strings.TrimSpace("API key " + operator))
	_, err = engine.NewTable(s.Orders.DB, gateway.PauseKind).GetAndUpdate(ctx, &gateway.Pause{Gateway: driver.Name()}, func(p *gateway.Pause, at clock.Moment) error {
		if replayed = p.Active() == req.Paused; replayed {
			return engine.ErrUnchanged
		}
		*p = gateway.Pause{Header: p.Header, Gateway: p.Gateway}
		p.NewAction = &actor.Action{At: at.Now, By: operator, Kind: actor.ActionResumeGateway, Subject: p.ID(), Reason: reason}
		if req.Paused {
			p.Since, p.Operator, p.Reason = at.Now, operator, reason
			p.NewAction.Kind = actor.ActionPauseGateway
		}
		return nil
	})
	if err != nil {
		return GatewayState{}, false, err
	}
	state, err := s.GatewayState(ctx, by, req.Gateway)
	return state, replayed, err
}
