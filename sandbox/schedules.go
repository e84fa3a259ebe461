package sandbox

import (
	"context"
	"errors"
	"time"

	"hanbeon/functions/audit/auditfn"
	"hanbeon/functions/billing/billingfn"
	"hanbeon/functions/dispatch/dispatchfn"
	"hanbeon/functions/reconcile/reconcilefn"
	"hanbeon/shared/app"
	"hanbeon/shared/engine"
)

// Reconcile invokes the reconcile function as its schedule does.
func (s *Sandbox) Reconcile() (engine.Report, error) { return s.reconcile(reconcilefn.Event{}) }

func (s *Sandbox) reconcile(event reconcilefn.Event) (report engine.Report, err error) {
	f := s.functions["reconcile"]
	err = s.invokeAsync(f, func(ctx context.Context) (err error) {
		report, err = reconcilefn.New(f.core, s.startReconcile)(ctx, event)
		return err
	})
	return report, err
}

// startReconcile stands in for Lambda's asynchronous invocation.
func (s *Sandbox) startReconcile(_ context.Context, event reconcilefn.Event) error {
	s.tasks.start(func() { _, _ = s.reconcile(event) })
	return nil
}

// Bill invokes the billing function as its schedule does.
func (s *Sandbox) Bill() error { return s.bill(app.RenewEvent{}) }

func (s *Sandbox) bill(event app.RenewEvent) error {
	f := s.functions["billing"]
	return s.invokeAsync(f, func(ctx context.Context) error {
		_, err := billingfn.New(f.core)(ctx, billingfn.Event{RenewEvent: event})
		return err
	})
}

// startBilling stands in for Lambda's asynchronous invocation, whose caller never hears how it went.
func (s *Sandbox) startBilling(_ context.Context, event app.RenewEvent) error {
	s.tasks.start(func() { _ = s.bill(event) })
	return nil
}

// dispatch is the dispatch function's handler.
func (s *Sandbox) dispatch(ctx context.Context, event dispatchfn.Event) error {
	return dispatchfn.New(s.functions["dispatch"].core, dispatchfn.Starters{Billing: s.startBilling, Dispatch: s.startDispatch})(ctx, event)
}

// startDispatch stands in for Lambda's asynchronous invocation.
func (s *Sandbox) startDispatch(_ context.Context, event dispatchfn.Event) error {
	s.tasks.start(func() {
		_ = s.invokeAsync(s.functions["dispatch"], func(ctx context.Context) error { return s.dispatch(ctx, event) })
	})
	return nil
}

// Audit invokes the audit function as its daily schedule does.
func (s *Sandbox) Audit() error { return s.audit(auditfn.Event{}) }

// CountSales invokes the audit function as its schedule does each minute, to count the sales that the console's home shows.
func (s *Sandbox) CountSales() error { return s.audit(auditfn.Event{CountSales: true}) }

func (s *Sandbox) audit(event auditfn.Event) error {
	f := s.functions["audit"]
	return s.invokeAsync(f, func(ctx context.Context) error { return auditfn.New(f.core)(ctx, event) })
}

// runSchedules runs the template's every-minute schedules, at the interval of Options.ReconcileEvery.
func (s *Sandbox) runSchedules() {
	go s.runSchedule(s.Bill)
	go s.runSchedule(func() error {
		_, err := s.Reconcile()
		return errors.Join(err, s.CountSales())
	})
}

// runSchedule starts a run on each tick. Runs may overlap, as on AWS. A tick is skipped while maxOverlap runs are going.
func (s *Sandbox) runSchedule(run func() error) {
	const maxOverlap = 16
	running := make(chan struct{}, maxOverlap)
	for ticks := time.Tick(s.options.ReconcileEvery); ; {
		select {
		case running <- struct{}{}:
			s.tasks.start(func() {
				if err := run(); err != nil && s.ctx.Err() == nil {
					s.functions["reconcile"].core.Orders.Log.Error("a scheduled run failed", "error", err)
				}
				<-running
			})
		default:
		}
		select {
		case <-ticks:
		case <-s.ctx.Done():
			return
		}
	}
}
