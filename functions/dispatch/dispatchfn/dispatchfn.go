// Package dispatchfn wires the dispatch function: the work that a change in the table's stream triggers.
package dispatchfn

import (
	"context"

	"hanbeon/shared/app"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/recovery"
)

// Event is the function's input: either a batch from the table's stream, or the look-ups that an invocation by
// the stream has handed over.
type Event struct {
	app.StreamEvent
	LookUps *recovery.LookUps `json:"lookUps,omitempty"`
}

// Starters invoke a function asynchronously.
type Starters struct {
	Billing func(context.Context, app.RenewEvent) error
	// Dispatch invokes another instance of this function.
	Dispatch func(context.Context, Event) error
}

// New returns the function's Lambda handler.
//
// The handler never returns an error, because a failed batch would block the stream's shard. Unfinished work
// stays due, and the scheduled functions pick it up.
func New(core app.Core, start Starters) func(context.Context, Event) error {
	core.Merchants = core.Merchants.WithoutSearch()
	dispatchers := Dispatchers(core, start)
	return func(ctx context.Context, event Event) error {
		ctx = app.InBackground(ctx)
		if event.LookUps != nil {
			recovery.Recovery{Settler: core.Settler}.RunLookUps(ctx, *event.LookUps)
		} else {
			core.DB.Dispatch(ctx, event.Keys(), dispatchers...)
		}
		return nil
	}
}

// Dispatchers returns a dispatcher for each kind of record whose changes trigger the function.
func Dispatchers(core app.Core, start Starters) []engine.Dispatcher {
	ofBilling := core.Billing.Dispatchers(func(ctx context.Context, handover engine.Handover) error {
		return start.Billing(ctx, app.RenewEvent(handover))
	})
	return append(ofBilling, recovery.Recovery{Settler: core.Settler}.Dispatcher(func(ctx context.Context, lookUps recovery.LookUps) error {
		return start.Dispatch(ctx, Event{LookUps: &lookUps})
	}))
}
