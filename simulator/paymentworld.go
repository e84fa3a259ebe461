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
		w.crowd(payments)
		w.actor(0, func() { operator(until) })
	}, until)
}
