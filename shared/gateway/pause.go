package gateway

import (
	"context"
	"errors"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// Pause is an operator's decision to send new buyers to other gateways. It is a record of its own, so that no
// write of [Health] can overwrite it.
type Pause struct {
	record.Header
	Gateway payment.GatewayName `store:"id"`
	// Since is zero while the gateway is not paused.
	Since    time.Time `store:"since,omitempty"`
	Operator string    `store:"operator,omitempty"`
	Reason   string    `store:"reason,omitempty"`
}

// PauseKind describes how a [Pause] is stored.
var PauseKind = &engine.Kind[*Pause]{Name: "PAUSE", New: func() *Pause { return new(Pause) }}

// Active reports whether the gateway is paused.
func (p *Pause) Active() bool { return !p.Since.IsZero() }

// ID implements [engine.Record].
func (p *Pause) ID() string { return string(p.Gateway) }

// Clone implements [engine.Record].
func (p *Pause) Clone() *Pause {
	c := *p
	c.Header = p.Copy()
	return &c
}

// Check implements [engine.Record]. A pause has no invariants.
func (*Pause) Check(*Pause) error { return nil }

// ReadPause returns a gateway's pause. It is not active if the gateway has never been paused.
func ReadPause(ctx context.Context, db *engine.DB, name payment.GatewayName) (*Pause, error) {
	pause, err := engine.NewTable(db, PauseKind).Get(ctx, string(name))
	if errors.Is(err, engine.ErrNotFound) {
		return &Pause{Gateway: name}, nil
	}
	return pause, err
}
