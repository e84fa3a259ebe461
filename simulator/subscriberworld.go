package simulator

import (
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

// In a subscriber world, a few members are followed for two years. This file has the plot. subscribers.go and the
// other files whose names start with "subscriber" have the callers and the checks.

const (
	// subscribedFor is how long faults are injected in a world of subscribers.
	subscribedFor = 2 * 365 * day
	// longestBillingOutage lets a monthly subscription miss a whole period.
	longestBillingOutage = 9 * week
)

// playSubscribers plays and judges a subscriber world.
func (w *world) playSubscribers(subscribers int) {
	w.startRandomFaults()
	w.schedulesDown = w.maybeLongOutage()
	w.gatewayDown = w.maybeLongOutage()
	w.outages[cardGatewayName] = w.gatewayDown
	w.setUpBilling()
	until := w.start.Add(subscribedFor)
	w.playLong(func() { w.startSubscribers(subscribers, until) }, until)
	w.report.Payments = 0 // the subscribers' orders are not among the payments that were asked for
}

// maybeLongOutage draws an outage of days or weeks. Most worlds get the zero span, which means no outage.
func (w *world) maybeLongOutage() span {
	from := w.start.Add(between(w.rng, 0, subscribedFor-longestBillingOutage))
	if !w.chance(0.3) {
		return span{}
	}
	return span{from, from.Add(between(w.rng, day, longestBillingOutage))}
}

// playLong is like play, for a scenario that lasts months. Afterwards the shop cancels every subscription, and
// the world runs until no work is left.
func (w *world) playLong(story func(), faultsUntil time.Time) {
	w.run(func() {
		story()
		w.skipAhead(faultsUntil.Add(subscribedFor), func() bool { return w.actorsAreDone() && !w.now.Before(faultsUntil) })
		w.faults = noFaults{}
		w.runFor(8 * time.Hour)
		for _, m := range w.memberships {
			w.startActor(0, func() { w.cancelSubscription(m, "now") })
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

// mendAfterOutages follows the runbook: it resends the events whose delivery was given up, and runs audits. It
// returns the days whose audit found a difference.
func (w *world) mendAfterOutages() (disputedDays []string) {
	for _, order := range w.readOrders() {
		if order.hasOpenCase("undelivered_event", "") {
			w.post(resendRoute, order.OrderNo, "", 0)
		}
	}
	// Auditing all two years would take most of the run's time. So audit each day on which something other
	// than a charge happened, and a sample of the other days.
	sample := slices.DeleteFunc(w.entries(""), func(e fakepg.Entry) bool { return e.Kind == fakepg.Charge && !w.chance(0.05) })
	return w.findDisputedDays(sample)
}

// setUpBilling gives the gateway that saves cards random billing quirks and, in half of the worlds, separate keys for
// billing.
func (w *world) setUpBilling() {
	g, name := w.cardGateway(), payment.GatewayName(cardGatewayName)
	addQuirks(g, w.someOf(g.Quirks().Billing, 0.5)...)
	if w.chance(0.5) {
		config := w.configs[name]
		config.Billing.ClientKey, config.Billing.SecretKey = cardSaver.BillingKeys()
		w.configs[name] = config
	}
}
