package simulator

import "time"

// In a payment world, buyers pay for orders within a few minutes of each other, and the shop cancels and refunds
// some. This file has the plot. buyers.go and shop.go have the callers.

// playPayments plays and judges a payment world.
func (w *world) playPayments(payments int, naive bool) {
	faults := w.startRandomFaults()
	w.closesBooks = true
	// Even with no outage, the faults last into the watch that follows each outcome.
	operator, lasts := w.knowingOperator, arrivalSpan+accountLife
	if naive {
		w.addTrouble()
		operator, lasts = w.naiveOperators, longestCancelTrouble
	} else if w.chance(0.5) {
		operator = func(time.Time) {} // nobody works on the cases
	}
	until := later(w.start.Add(lasts), faults.end())
	if naive {
		until = until.Add(3 * time.Hour) // some cases open only once the gateway answers again
	}
	w.play(func() {
		w.startRandomSales(payments)
		w.startActor(0, func() { operator(until) })
	}, until)
}

// play runs a scenario in two phases. In the first, faults are injected and the safety checks run. In the
// second there are no faults, and everything must settle.
func (w *world) play(story func(), faultsUntil time.Time) {
	w.run(func() {
		story()
		for !w.actorsAreDone() || w.now.Before(faultsUntil) {
			w.tick()
		}
		w.stopFaults()
		if w.now.Sub(w.start) > day {
			w.runFor(slowestPoll) // after a long outage, the next look-up can be that far off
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

// comeToRest runs the schedules with no callers until the only work left is on orders with a case. It then
// runs a little longer, so that a case whose cause has gone can close.
func (w *world) comeToRest(within time.Duration) {
	const clearWithin = 20 * time.Minute
	limit := w.now.Add(within)
	quietSince := w.now
	for w.now.Before(limit) && w.now.Sub(quietSince) < clearWithin {
		due := w.nextDueWithoutPerson()
		if isQuiet := w.actorsAreDone() && (due.IsZero() || !due.Before(limit)); !isQuiet {
			if idle := due.Sub(w.now); w.actorsAreDone() && idle > clearWithin {
				w.skipped = append(w.skipped, span{w.now, due})
				w.sleep(idle - time.Minute) // nothing happens until then
			}
			quietSince = w.now
		}
		w.tick()
	}
}
