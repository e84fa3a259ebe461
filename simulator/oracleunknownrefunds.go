package simulator

import (
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
)

// At a gateway that does not deduplicate cancels, a refund that leaves a balance is sent once. If that send is lost,
// nothing but a person can end the refund. This file decides when that is so.

// waitsForPerson reports whether a refund's outcome could not be known by a given time: a resend was not safe, a fault or
// a console cancel met the only send, and the gateway had not paid the refund.
func (w *world) waitsForPerson(f refundJSON, a attemptJSON, at time.Time) bool {
	g := w.gateways[a.Gateway]
	p, _ := g.Payment(a.PaymentKey)
	before := func(t time.Time) fakepg.Entries {
		return slices.DeleteFunc(ledgerOf(g, p), func(e fakepg.Entry) bool { return e.At.After(t) })
	}
	sending := span{f.RequestedAt.Add(-longestLag), f.RequestedAt.Add(longestLag)}
	// A console cancel changes the balance, so the gateway may refuse our cancel with an error that proves nothing.
	raced := slices.ContainsFunc(p.Cancels, func(e fakepg.Entry) bool { return fromConsole(e) && sending.contains(e.At) })
	leavesBalance := f.Amount < before(sending.from).Net() || f.Amount < before(f.RequestedAt).Net() || raced && f.Amount < p.Amount
	return !g.Traits().DeduplicatesCancels && f.Source == "api" && leavesBalance && !paidBefore(p, f, at.Add(-longestLag)) &&
		(raced || w.disturbedDuring(a, sending) || w.troubledDuring(a, sending))
}

// overdueForPerson reports whether a refund that waits for a person explains an overdue case. An open case must be
// about a refund that is still unknown, and that the gateway could still pay.
func (w *world) overdueForPerson(c caseJSON, r orderJSON, a attemptJSON) bool {
	held := w.gatewayPayment(a)
	return slices.ContainsFunc(r.Refunds, func(f refundJSON) bool {
		if c.isOpen() {
			return f.Status == "IN_PROGRESS" && f.Amount <= held.Balance && w.waitsForPerson(f, a, w.now)
		}
		unknown := span{f.RequestedAt.Add(overdueAfter - 2*maxSkew), r.endedAt(f, w.now).Add(2 * maxSkew)}
		return unknown.contains(c.OpenedAt) && w.waitsForPerson(f, a, c.OpenedAt)
	})
}

// judgeNotGivenUp checks G4 for a refund that is sent once, and whose send got no answer. The gateway may pay it at any
// time, so only an operator or too low a balance may fail it.
func (w *world) judgeNotGivenUp(r orderJSON) {
	decided := slices.ContainsFunc(r.Cases, func(c caseJSON) bool { return c.Resolution != nil && c.Resolution.Finding == "not_returned" })
	for _, f := range r.Refunds {
		sent := w.refundSends[refundKey{r.OrderNo, f.RefundID}]
		if f.Status != "FAILED" || !sent.leavesBalance || !sent.unanswered || decided {
			continue
		}
		if held, _ := w.gatewayWith(sent.paymentKey).Payment(sent.paymentKey); held.Balance >= f.Amount {
			w.violate("G4", r.OrderNo, "%s got no answer and could still be paid, and was failed without a person", f.RefundID)
		}
	}
}
