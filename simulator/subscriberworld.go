package simulator

// In a subscriber world, a few members are followed for two years. This file has the plot. subscribers.go and the
// other files whose names start with "subscriber" have the callers and the checks.

// playSubscribers plays and judges a subscriber world.
func (w *world) playSubscribers(subscribers int) {
	w.startRandomFaults()
	w.stopped = w.maybeLongOutage()
	w.gatewayDown = w.maybeLongOutage()
	w.outages[cardGatewayName] = w.gatewayDown
	w.openBilling()
	until := w.start.Add(subscribedFor)
	w.playLong(func() { w.members(subscribers, until) }, until)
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
