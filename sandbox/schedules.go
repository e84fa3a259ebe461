package sandbox

import (
	"context"
	"errors"
	"time"

	"hanbeon/shared/app"
	"hanbeon/shared/app/background"
	"hanbeon/shared/app/finance"
	"hanbeon/shared/app/recurring"
	"hanbeon/shared/engine"
)

// Reconcile invokes the reconcile function as its schedule does.
func (s *Sandbox) Reconcile() (engine.Report, error) { return s.reconcile(background.ReconcileEvent{}) }

func (s *Sandbox) reconcile(event background.ReconcileEvent) (report engine.Report, err error) {
	f := s.functions["reconcile"]
	err = s.invoke(f, func(ctx context.Context) (err error) {
		report, err = background.Reconcile(f.core, s.startReconcile)(ctx, event)
		return err
	})
	return report, err
}

// startReconcile stands in for Lambda's asynchronous invocation.
func (s *Sandbox) startReconcile(_ context.Context, event background.ReconcileEvent) error {
	s.tasks.start(func() { _, _ = s.reconcile(event) })
	return nil
}

// Bill invokes the billing function as its schedule does.
func (s *Sandbox) Bill() error { return s.bill(app.RenewEvent{}) }

func (s *Sandbox) bill(event app.RenewEvent) error {
	f := s.functions["billing"]
	return s.invoke(f, func(ctx context.Context) error {
		_, err := recurring.Handler(f.core)(ctx, recurring.Event{RenewEvent: event})
		return err
	})
}

// startBilling stands in for Lambda's asynchronous invocation, whose caller never hears how it went.
func (s *Sandbox) startBilling(_ context.Context, event app.RenewEvent) error {
	s.tasks.start(func() { _ = s.bill(event) })
	return nil
}

// Audit invokes the audit function as its daily schedule does.
func (s *Sandbox) Audit() error {
	f := s.functions["audit"]
	return s.invoke(f, func(ctx context.Context) error { return finance.Audit(f.core)(ctx, finance.AuditEvent{}) })
}

// CountSales invokes the audit function as its schedule does each minute, to count the sales that the console's home shows.
func (s *Sandbox) CountSales() error {
	f := s.functions["audit"]
	return s.invoke(f, func(ctx context.Context) error {
		return finance.Audit(f.core)(ctx, finance.AuditEvent{CountSales: true})
	})
}

// runSchedules starts on each tick what the template runs every minute.
func (s *Sandbox) runSchedules() {
	go s.runSchedule(s.Bill)
	go s.runSchedule(func() error {
		_, err := s.Reconcile()
		return errors.Join(err, s.CountSales())
	})
}

// runSchedule lets runs overlap, as on AWS.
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
