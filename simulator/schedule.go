package simulator

import (
	"context"
	"maps"
	"slices"
	"time"

	"hanbeon/functions/audit/auditfn"
	"hanbeon/functions/billing/billingfn"
	"hanbeon/functions/reconcile/reconcilefn"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/app"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/payments/payment"
)

// tick runs the schedules for one minute.
func (w *world) tick() {
	w.fire(w.nextDue(), w.reconcile)
	w.fire(w.nextBillingDue(), w.bill)
	w.sleep(time.Minute)
}

// fire starts a scheduled function at a random time in the next minute, and sometimes starts it twice. To save
// time, it skips a run that would find nothing due.
func (w *world) fire(due time.Time, run func()) {
	if !due.IsZero() && due.Before(w.now.Add(time.Minute)) {
		for range pick(w.rng, 1, 1, 1, 1, 2) {
			w.after(between(w.rng, 0, pick(w.rng, time.Second, time.Minute)), run)
		}
	}
}

func (w *world) reconcile() { w.invokeReconcile(reconcilefn.Event{}) }

func (w *world) startReconcile(_ context.Context, event reconcilefn.Event) error {
	w.after(between(w.rng, 0, time.Second), func() { w.invokeReconcile(event) })
	return nil
}

func (w *world) invokeReconcile(event reconcilefn.Event) {
	w.invoke("reconcile", scheduledTimeout, func(ctx context.Context, core app.Core) {
		_, _ = reconcilefn.New(core, w.startReconcile)(ctx, event) // a failed run leaves its work due
	})
}

func (w *world) bill() {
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
		isStopped := w.stopped.contains(w.now)
		if isStopped {
			next = clock.Earliest(w.stopped.to, limit)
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

// actorsAreDone reports whether every actor has finished.
func (w *world) actorsAreDone() bool { return w.busy == 0 }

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

// comeToRest runs the schedules with no callers until the only work left is on orders with a case. It then
// runs a little longer, so that a case whose cause has gone can close.
func (w *world) comeToRest(within time.Duration) {
	const clearWithin = 20 * time.Minute
	limit := w.now.Add(within)
	for quietSince := w.now; w.now.Before(limit) && w.now.Sub(quietSince) < clearWithin; w.tick() {
		due := w.nextDueWithoutPerson()
		if w.busy == 0 && (due.IsZero() || !due.Before(limit)) {
			continue
		}
		if idle := due.Sub(w.now); w.busy == 0 && idle > clearWithin {
			w.sleep(idle - time.Minute) // nothing happens until then
		}
		quietSince = w.now
	}
}

// play runs a scenario in two phases. In the first, faults are injected and the safety checks run. In the
// second there are no faults, and everything must settle.
func (w *world) play(story func(), faultsUntil time.Time) {
	w.run(func() {
		story()
		for w.busy > 0 || w.now.Before(faultsUntil) {
			w.tick()
		}
		w.stopFaults()
		if w.now.Sub(w.start) > day {
			w.runFor(slowestPoll)
		}
		lastDay := w.now.Add(settleWithin)
		w.comeToRest(settleWithin)
		// Judge once before any audit. The audit finds stray money too, so it would hide a broken watch.
		w.judge(false)
		w.comeToRest(watchWithin)
		// The first audit finds the console refunds whose webhooks were all lost. A scripted flow has none, so there a
		// second audit follows only a difference.
		w.differences = w.auditThrough(lastDay)
		if len(w.differences) > 0 || w.closesBooks {
			w.comeToRest(settleWithin)
			w.differences = w.auditThrough(lastDay)
		}
		w.comeToRest(settleWithin)
		w.judge(true)
		if w.closesBooks {
			w.closeBooks()
		}
	})
}

// auditThrough runs the audit of each day from the world's first to lastDay, and returns their differences.
func (w *world) auditThrough(lastDay time.Time) []audit.Difference {
	var dates []string
	last := dateOf(clock.Earliest(lastDay, w.now.Add(-time.Second)))
	for day := w.start.In(fakepg.KST); dateOf(day) <= last; day = day.AddDate(0, 0, 1) {
		dates = append(dates, dateOf(day))
	}
	return w.auditDays(dates)
}

// findDisputedDays audits each day that has one of the entries. It returns the dates whose audit found a difference.
func (w *world) findDisputedDays(entries fakepg.Entries) (disputed []string) {
	dates := map[string]bool{}
	for _, e := range entries {
		dates[dateOf(e.At)] = true
	}
	for _, date := range slices.Sorted(maps.Keys(dates)) {
		if len(w.auditDay(date)) > 0 {
			disputed = append(disputed, date)
		}
	}
	return disputed
}

func (w *world) auditDays(dates []string) (differences []audit.Difference) {
	for _, date := range dates {
		differences = append(differences, w.auditDay(date)...)
	}
	return differences
}

// dateOf returns a time's date in Korea, as yyyy-mm-dd.
func dateOf(t time.Time) string { return t.In(fakepg.KST).Format(time.DateOnly) }

func (w *world) auditDay(date string) (differences []audit.Difference) {
	w.invoke("audit", auditTimeout, func(ctx context.Context, core app.Core) {
		auditor := auditfn.Auditor(core)
		result, err := auditor.Run(ctx, actor.Self, date)
		if err != nil || result.Status == audit.Incomplete {
			w.violate("G4", "", "the audit of %s did not complete with no faults: %v", date, err)
			return
		}
		for page := range result.Pages {
			found, _ := auditor.Archive.Differences(ctx, result, page) // it has just been stored
			differences = append(differences, found...)
		}
	})
	return differences
}

// playLong is like play, for a scenario that lasts months. Afterwards the shop cancels every subscription, and
// the world runs until no work is left.
func (w *world) playLong(story func(), faultsUntil time.Time) {
	w.run(func() {
		story()
		w.skipAhead(faultsUntil.Add(subscribedFor), func() bool { return w.busy == 0 && !w.now.Before(faultsUntil) })
		w.faults = noFaults{}
		w.runFor(8 * time.Hour)
		for _, m := range w.memberships {
			w.actor(0, func() { w.cancel(m, "now") })
		}
		// An unpaid order for a yearly period takes that year to expire.
		w.skipAhead(w.now.Add(400*day), w.isAtRest)
		disputedDays := w.mendAfterOutages()
		w.requireRest(week)
		w.differences = w.auditDays(disputedDays)
		w.judge(true)
		w.judgeBilling()
	})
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

// mendAfterOutages follows the runbook: it resends the events whose delivery was given up, and runs audits. It
// returns the days whose audit found a difference.
func (w *world) mendAfterOutages() (disputedDays []string) {
	for _, order := range w.records() {
		if order.alarmed("undelivered_event", "") {
			w.post(resendRoute, order.OrderNo, "", 0)
		}
	}
	// Auditing all two years would take most of the run's time. So audit each day on which something other
	// than a charge happened, and a sample of the other days.
	sample := slices.DeleteFunc(w.entries(""), func(e fakepg.Entry) bool { return e.Kind == fakepg.Charge && !w.chance(0.05) })
	return w.findDisputedDays(sample)
}
