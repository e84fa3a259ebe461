package simulator

import (
	"slices"
	"strconv"
	"time"

	"hanbeon/sandbox/fakepg"
)

// Some gateways do not always show who made a cancel. This file makes console refunds that look like a refund of
// ours, and decides when hanbeon may take one for that refund.

// raceInConsole sometimes has a person refund the same amount in such a gateway's console, just as the shop refunds.
func (w *world) raceInConsole(s *sale, amount int64) {
	if entries := w.untaggedEntries(s.OrderNo); len(entries) > 0 && w.chance(0.2) {
		key := slices.MaxFunc(entries, func(a, b fakepg.Entry) int { return a.At.Compare(b.At) }).Key
		w.actor(between(w.rng, 0, pick(w.rng, time.Second, 30*time.Second)), func() {
			_, _ = w.gatewayWith(key).ConsoleRefund(key, amount) // refused unless that much is left
		})
	}
}

// whyLookalikePassed returns the known limit under which another cancel may have been recorded as a refund, or
// "" if there is none. In every other situation, hanbeon could have found out by resending the refund.
func (w *world) whyLookalikePassed(r record, f refundJSON) string {
	entries := w.untaggedEntries(r.OrderNo)
	i := slices.IndexFunc(entries, f.paidAt)
	if i < 0 {
		return ""
	}
	g := w.gatewayWith(entries[i].Key)
	number := 1 + slices.IndexFunc(r.Refunds, func(other refundJSON) bool { return other.RefundID == f.RefundID })
	ref, completedAt := entries[i].OrderID+"_r"+strconv.Itoa(number), r.endedAt(f, f.RefundedAt).Add(maxSkew)
	sends := slices.DeleteFunc(slices.Clone(w.calls), func(call gatewayCall) bool { return call.ref != ref || call.at.After(completedAt) })
	left := slices.DeleteFunc(slices.Clone(entries), func(e fakepg.Entry) bool { return e.Key != entries[i].Key || e.At.After(completedAt) }).Net()
	switch {
	case left == 0 && max(f.Amount, f.RequestedAmount) == r.Amount:
		return "it was a full refund, so the buyer has everything back"
	case left < f.Amount:
		return "too little was left to pay both"
	case !g.Traits().DeduplicatesCancels:
		return "a resend could have paid it twice"
	case len(sends) > 1 && g.Used(ref) && !slices.ContainsFunc(entries, sentFor(f.RefundID)):
		return "a send that failed had used its id up"
	case count(sends, func(call gatewayCall) bool { return call.fault == keysRefused }) >= mostRefusedResends:
		return "its sends were refused three times"
	case w.vouchedFor[r.OrderNo]:
		return "an operator said that it was paid"
	}
	return ""
}
