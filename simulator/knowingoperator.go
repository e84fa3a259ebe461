package simulator

import (
	"slices"
	"time"
)

// knowingOperator follows the runbook while faults are being injected. This operator reads the gateway's
// console, which shows its ledger, so each finding is true at the moment when it is made.
func (w *world) knowingOperator(until time.Time) {
	for w.now.Before(until) {
		w.sleep(between(w.rng, time.Minute, 20*time.Minute))
		w.syncOrResend()
		for _, listed := range w.openCases() {
			if w.chance(0.5) {
				w.workKnowingly(listed)
			}
		}
	}
	w.returnToStrayMoney(w.workKnowingly)
}

func (w *world) workKnowingly(listed caseJSON) {
	if p, isOpen := w.openPage(listed); isOpen {
		if finding := w.trueFinding(p); slices.Contains(p.Findings, finding) {
			w.resolve(p, finding, w.newOperatorName("knowing"))
		}
	}
}

// trueFinding returns the finding that the gateway's ledger bears out.
func (w *world) trueFinding(p casePage) string {
	a := p.order.attempt(p.PGOrderID)
	switch p.Assessment.Situation {
	case "refund_unknown":
		i := slices.IndexFunc(p.order.Refunds, func(f refundJSON) bool { return f.Status == "IN_PROGRESS" })
		if slices.ContainsFunc(w.entries(p.OrderNo), sentFor(p.order.Refunds[i].RefundID)) {
			return "returned"
		}
		return "not_returned"
	case "return_unknown", "return_refused":
		if held := w.gatewayPayment(*a); held.Balance == 0 {
			return "returned"
		}
		if w.chance(0.3) {
			_, _ = w.gateways[a.Gateway].ConsoleRefund(a.PaymentKey, 1000) // refused if less is left
		}
		return "paid_by_hand"
	default:
		return "noted"
	}
}
