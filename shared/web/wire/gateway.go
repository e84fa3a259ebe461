package wire

import (
	"errors"
	"time"

	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

// PauseGateway is the body of POST /gateways/{gateway}/pause, and of /resume.
type PauseGateway struct {
	Operator string `json:"operator,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// Gateways is the response to GET /gateways.
type Gateways struct {
	Gateways []GatewayState `json:"gateways"`
}

// GatewayState says whether new buyers are sent to a gateway.
type GatewayState struct {
	Gateway payment.GatewayName `json:"gateway"`
	Title   string              `json:"title"`
	SetUp   bool                `json:"setUp"`
	// Mode is "live" or "test". It is empty if the keys are missing or faulty.
	Mode        string           `json:"mode,omitempty"`
	Usable      bool             `json:"usable"`
	Answering   bool             `json:"answering"`
	Paused      bool             `json:"paused"`
	PausedBy    string           `json:"pausedBy,omitempty"`
	PausedAt    time.Time        `json:"pausedAt,omitzero"`
	PauseReason string           `json:"pauseReason,omitempty"`
	Methods     []payment.Method `json:"methods"`
	SoleFor     []payment.Method `json:"soleFor"`
}

// FromGatewayState converts a gateway's state. It leaves out the keys' error, which may be internal.
func FromGatewayState(g support.GatewayState) GatewayState {
	title, _ := g.Driver.Title()
	shown := GatewayState{
		Gateway: g.Driver.Name(), Title: title, SetUp: g.SetUp(), Usable: g.KeysErr == nil, Answering: g.Answering,
		Paused: g.Pause.Active(), PausedBy: g.Pause.Operator, PausedAt: local(g.Pause.Since), PauseReason: g.Pause.Reason,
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
