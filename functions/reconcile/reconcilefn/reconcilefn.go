// Package reconcilefn wires the reconcile function: the work on orders that is due each minute.
package reconcilefn

import (
	"context"

	"hanbeon/shared/app"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/recovery"
	"hanbeon/shared/support/approval"
)

// Event is the function's input. Share is set when another run hands over part of its backlog, and nil in a
// scheduled invocation.
type Event struct {
	Share *recovery.Share `json:"share"`
}

// New returns the function's Lambda handler. start invokes another instance of the same function.
func New(core app.Core, start func(context.Context, Event) error) func(context.Context, Event) (engine.Report, error) {
	r := recovery.Recovery{Settler: core.Settler, MaxRuns: core.Settings.ReconcileRuns}
	r.StartRun = func(ctx context.Context, share recovery.Share) error { return start(ctx, Event{&share}) }
	return func(ctx context.Context, event Event) (engine.Report, error) {
		ctx = app.InBackground(ctx)
		if event.Share != nil {
			return r.RunShare(ctx, *event.Share), nil
		}
		report, err := r.Reconcile(ctx)
		// This comes last and fails no run, because no money depends on it.
		if err == nil && core.DB.MayStartWork(ctx) {
			if err := approval.CloseExpired(ctx, core.DB); err != nil {
				core.DB.LogFailure(ctx, "could not close the expired requests for approval", err)
			}
		}
		return report, err
	}
}
