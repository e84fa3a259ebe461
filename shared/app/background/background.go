// Package background wires the functions that a schedule, the table's stream or a gateway starts.
package background

import (
	"context"

	"hanbeon/shared/app"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/httpapi"
	"hanbeon/shared/httpapi/webhookapi"
	"hanbeon/shared/payment"
	"hanbeon/shared/recovery"
)

// Recovery wires the use cases behind reconcile and dispatch.
func Recovery(core app.Core) recovery.Recovery {
	return recovery.Recovery{
		Settler: core.Settler, Catalog: core.Store, Documents: core.Store, Billing: core.Customers.Relays(app.Poster[billing.Event](core)),
		Relay: engine.Relay[*payment.Order, payment.Event]{Table: core.Orders.Table, Events: core.Store.Events, Post: app.Poster[payment.Event](core)},
	}
}

// ReconcileEvent is a share of another run's backlog, or else the schedule.
type ReconcileEvent struct {
	Share *recovery.Share `json:"share"`
}

// Reconcile wires functions/reconcile. start invokes that function again.
func Reconcile(core app.Core, start func(context.Context, ReconcileEvent) error) func(context.Context, ReconcileEvent) (engine.Report, error) {
	r := Recovery(core)
	r.MaxRuns = core.Settings.ReconcileRuns
	r.StartRun = func(ctx context.Context, share recovery.Share) error { return start(ctx, ReconcileEvent{&share}) }
	return func(ctx context.Context, event ReconcileEvent) (engine.Report, error) {
		if event.Share != nil {
			return r.RunShare(app.InBackground(ctx), *event.Share), nil
		}
		return r.Reconcile(app.InBackground(ctx))
	}
}

// Dispatch wires functions/dispatch. It never fails a batch, which would block
// the stream's shard: whatever it leaves stays due for the schedules.
func Dispatch(core app.Core, startBilling func(context.Context, app.RenewEvent) error) func(context.Context, app.StreamEvent) error {
	r := Recovery(core)
	r.StartRenewals = func(ctx context.Context, ids []string) error {
		return startBilling(ctx, app.RenewEvent{SubscriptionIDs: ids})
	}
	return func(ctx context.Context, event app.StreamEvent) error {
		r.Dispatch(app.InBackground(ctx), event.Subjects())
		return nil
	}
}

// Webhook wires functions/webhook.
func Webhook(core app.Core) httpapi.Function {
	return core.Serve(webhookapi.Routes(recovery.Webhooks{Orders: core.Orders, Cards: core.Customers.Cards, Gateways: core.Gateways}))
}
