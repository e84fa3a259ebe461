package simulator

import (
	"slices"
	"strconv"
	"time"

	"hanbeon/sandbox/fakepg"
)

// Some gateways do not always show who made a cancel, so a console refund can look like a refund of ours.
// This file decides when hanbeon may take such a lookalike for the refund.

// lookalikeOf returns the index of the cancel that has the amount and the time that are recorded for a refund, or -1.
// Where a look-up shows only a sum, that cancel can be the last of several in a row that add up to the amount.
func (w *world) lookalikeOf(f refundJSON, entries fakepg.Entries) int {
	for last, e := range entries {
		if f.paidAt(e) {
			return last
		}
		if g := w.gatewayWith(e.Key); !g.HasAny(g.Traits().HidesCancelAmounts) || e.At.Sub(f.RefundedAt).Abs() >= time.Second {
			continue
		}
		var sum int64
		for _, earlier := range slices.Backward(entries[:last+1]) {
			if earlier.Key != e.Key || earlier.Kind != fakepg.Cancel {
				continue // another attempt's money can move in between
			}
			if sum += earlier.Amount; sum == -f.Amount {
				return last
			}
		}
	}
	return -1
}

// mayBeInConsoleSum reports whether a look-up could show only a sum of console cancels that covers a refund.
func (w *world) mayBeInConsoleSum(r orderJSON, f refundJSON) bool {
	return slices.ContainsFunc(r.Attempts, func(a attemptJSON) bool {
		g := w.gateways[a.Gateway]
		p, _ := g.Payment(a.PaymentKey)
		return g.HasAny(g.Traits().HidesCancelAmounts) && -cancelsSince(f, p, w.now).Net() >= f.Amount
	})
}

// hiddenInSum reports whether a look-up at a given time could show only a sum of cancels that is at least the
// refund's amount, and that may or may not include the refund. Console cancels must be part of that sum.
func hiddenInSum(f refundJSON, g *fakepg.Gateway, p fakepg.Payment, at time.Time) bool {
	fresh := cancelsSince(f, p, at)
	couldHoldRefund := -fresh.Net() > f.Amount || -fresh.Net() == f.Amount && len(fresh) > 1
	return g.HasAny(g.Traits().HidesCancelAmounts) && slices.ContainsFunc(fresh, fromConsole) && couldHoldRefund
}

// mayBeInLateRefund reports whether late, a larger refund that had been given up, was paid after f was requested, at a
// gateway that shows only the sum of its cancels. That sum could include f.
func (w *world) mayBeInLateRefund(r orderJSON, f, late refundJSON) bool {
	return late.endedUnpaid() && late.Amount > f.Amount && slices.ContainsFunc(r.Attempts, func(a attemptJSON) bool {
		g := w.gateways[a.Gateway]
		return g.HasAny(g.Traits().HidesCancelAmounts) && slices.ContainsFunc(w.gatewayPayment(a).Cancels, func(e fakepg.Entry) bool {
			return sentFor(late.RefundID)(e) && e.At.After(f.RequestedAt.Add(-longestLag))
		})
	})
}

func (w *world) mayBeInAnyLateRefund(r orderJSON, f refundJSON) bool {
	return slices.ContainsFunc(r.Refunds, func(late refundJSON) bool { return w.mayBeInLateRefund(r, f, late) })
}

// cancelsSince returns the console cancels up to a given time that the look-up before a refund may not have shown, and
// the refund's own cancel.
func cancelsSince(f refundJSON, p fakepg.Payment, until time.Time) fakepg.Entries {
	unseen := span{f.RequestedAt.Add(-longestLag), until.Add(2 * maxSkew)}
	return slices.DeleteFunc(slices.Clone(p.Cancels), func(e fakepg.Entry) bool {
		return !unseen.contains(e.At) || !fromConsole(e) && !sentFor(f.RefundID)(e)
	})
}

// whyLookalikePassed returns the known limit under which another cancel may have been recorded as a refund, or
// "" if there is none. In every other situation, hanbeon could have found out by resending the refund.
func (w *world) whyLookalikePassed(r orderJSON, f refundJSON) string {
	entries := w.untaggedEntries(r.OrderNo)
	i := w.lookalikeOf(f, entries)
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
