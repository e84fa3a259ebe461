package simulator

import (
	"context"
	"time"

	"hanbeon/functions/billing/billingfn"
	"hanbeon/functions/reconcile/reconcilefn"
	"hanbeon/shared/app"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

// This file plays the schedules that start reconcile and billing every minute, and lets simulated time pass.

// tick runs the schedules for one minute.
func (w *world) tick() {
	w.startIfDue(w.nextDue(), w.runReconcile)
	w.startIfDue(w.nextBillingDue(), w.runBilling)
	w.sleep(time.Minute)
}

// startIfDue starts a scheduled function at a random time in the next minute, and sometimes starts it twice. To save
// time, it skips a run that would find nothing due.
func (w *world) startIfDue(due time.Time, run func()) {
	if !due.IsZero() && due.Before(w.now.Add(time.Minute)) {
		for range pick(w.rng, 1, 1, 1, 1, 2) {
			w.after(between(w.rng, 0, pick(w.rng, time.Second, time.Minute)), run)
		}
	}
}

func (w *world) runReconcile() { w.invokeReconcile(reconcilefn.Event{}) }

func (w *world) startReconcile(_ context.Context, event reconcilefn.Event) error {
	w.after(between(w.rng, 0, time.Second), func() { w.invokeReconcile(event) })
	return nil
}

func (w *world) invokeReconcile(event reconcilefn.Event) {
	w.invoke("reconcile", scheduledTimeout, func(ctx context.Context, core app.Core) {
		_, _ = reconcilefn.New(core, w.startReconcile)(ctx, event) // a failed run leaves its work due
	})
}

func (w *world) runBilling() {
	w.invoke("billing", billingTimeout, func(ctx context.Context, core app.Core) { _, _ = billingfn.Service(core).RunDue(ctx) })
}

// nextBillingDue returns the earliest time at which a card or a subscription has work due, or zero.
func (w *world) nextBillingDue() (first time.Time) {
	for card := range w.store.AllCards {
		first = clock.Earliest(first, card.Due().At())
	}
	for s := range w.store.AllSubscriptions {
		first = clock.Earliest(first, s.Due().At())
	}
	return first
}

// skipAhead runs the schedules over months of simulated time. It skips the minutes in which nothing is due and
// no task wakes. It returns at limit, or once done reports true.
func (w *world) skipAhead(limit time.Time, done func() bool) {
	for w.now.Before(limit) && !done() {
		next := clock.Earliest(clock.Earliest(w.nextDue(), w.nextBillingDue()), limit)
		isStopped := w.schedulesDown.contains(w.now)
		if isStopped {
			next = clock.Earliest(w.schedulesDown.to, limit)
		}
		if len(w.queue) > 0 && !isStopped {
			next = clock.Earliest(next, w.queue[0].at)
		}
		if idle := next.Sub(w.now); idle > time.Minute {
			w.sleep(idle - between(w.rng, time.Second, time.Minute))
		} else {
			w.tick()
		}
	}
}

// runFor runs the schedules for a fixed time.
func (w *world) runFor(d time.Duration) { w.skipAhead(w.now.Add(d), func() bool { return false }) }

// isAtRest reports whether no work is left, except on the orders that wait for a person.
func (w *world) isAtRest() bool {
	return w.actorsAreDone() && w.nextDueWithoutPerson().IsZero() && w.nextBillingDue().IsZero()
}

// requireRest runs the schedules until the world is at rest. If that takes too long, G4 is broken.
func (w *world) requireRest(within time.Duration) {
	w.skipAhead(w.now.Add(within), w.isAtRest)
	if !w.isAtRest() {
		w.violate("G4", w.firstDue(), "there is still work due, long after the last fault")
	}
}

// nextDue returns the earliest time in the orders' Due index, or zero.
func (w *world) nextDue() (first time.Time) {
	for _, due := range w.store.All {
		if len(due.Timers) > 0 {
			first = clock.Earliest(first, due.At())
		}
	}
	return first
}

// nextDueWithoutPerson is like nextDue, but leaves out the orders that wait for a person. Such an order has an
// unknown outcome and an open case, and may be polled for ever. An order that has yet to expire still counts.
func (w *world) nextDueWithoutPerson() (first time.Time) {
	for order, due := range w.store.All {
		if len(due.Timers) == 0 {
			continue
		}
		waitsForPerson := order.Cases.AnyOpen() && order.Status() != payment.OrderOpen && !order.Due().UnknownSince.IsZero()
		if !waitsForPerson {
			first = clock.Earliest(first, due.At())
		}
	}
	return first
}

// firstDue names an order that has work left, if any has.
func (w *world) firstDue() string {
	for order, due := range w.store.All {
		if len(due.Timers) > 0 {
			return order.OrderNo
		}
	}
	return ""
}
