package simulator

import (
	"slices"
	"strings"

	"hanbeon/sandbox/fakepg"
)

// judgeMoney checks G1, G3 and G6 for each payment at the gateways.
func (w *world) judgeMoney(records []orderJSON, afterAudit bool) {
	for _, r := range records {
		w.judgePaidOnce(r)
	}
	for _, auth := range w.authentications {
		p, _ := auth.gateway.Payment(auth.key)
		if !auth.foreign {
			w.judgeOwnPayment(auth, p, records, afterAudit)
		} else if len(p.Cancels) > 0 {
			w.violate("G6", holderOf(records, auth.key), "another system's payment %s was cancelled", p.OrderID)
		}
	}
}

// judgePaidOnce checks part of G1: an order has at most one COMPLETED attempt.
func (w *world) judgePaidOnce(r orderJSON) {
	if n := r.attemptCount("COMPLETED"); n > 1 {
		w.violate("G1", r.OrderNo, "%d attempts are COMPLETED", n)
	}
}

// judgeOwnPayment compares a payment with each attempt that has its key. A buyer can bring one key to several orders.
func (w *world) judgeOwnPayment(auth *authentication, p fakepg.Payment, records []orderJSON, afterAudit bool) {
	var recordedBalance int64
	paidAnOrder, mayDiffer := false, false
	for _, r := range records {
		for _, a := range r.Attempts {
			if a.PaymentKey != auth.key || a.Gateway != auth.gateway.Name() {
				continue
			}
			w.judgeAttemptOutcome(r, a, p)
			// Money that an operator has paid back by hand stays at the gateway. judgeLedger checks those amounts.
			if r.hasOpenCase("stray_money", a.PGOrderID) || r.hasOpenCase("ambiguous_refund", a.PGOrderID) || w.returnedByHand(a.PGOrderID) > 0 {
				mayDiffer = true
			}
			if a.Status == "COMPLETED" {
				paidAnOrder = true
				recordedBalance += r.Amount + r.sumEntries(a.PGOrderID, func(e entryJSON) bool { return e.RefundID != "" && r.shownByGateway(e) })
			}
		}
	}
	// hanbeon's cancels have a ref, and a refund's cancel has the refund id as its reason.
	canceledUnasked := slices.ContainsFunc(p.Cancels, func(e fakepg.Entry) bool {
		return e.Kind == fakepg.Cancel && e.Ref != "" && !strings.HasPrefix(e.Reason, "refund-")
	})
	switch {
	case paidAnOrder && canceledUnasked:
		w.violate("G6", p.OrderID, "the payment that paid %s was cancelled, and not by a refund", p.OrderID)
	case paidAnOrder && !afterAudit: // only the audit finds a console refund whose webhook was lost
	case p.Balance != recordedBalance && !mayDiffer:
		w.violate("G1", p.OrderID, "the gateway holds %d for %s, and the record says %d", p.Balance, p.OrderID, recordedBalance)
	}
}

// judgeAttemptOutcome checks G3: a COMPLETED attempt was paid by its own payment, and a FAILED attempt was not charged.
func (w *world) judgeAttemptOutcome(r orderJSON, a attemptJSON, p fakepg.Payment) {
	switch a.Status {
	case "COMPLETED":
		if p.OrderID != a.PGOrderID || p.Amount != r.Amount {
			w.violate("G3", r.OrderNo, "%s is COMPLETED by a payment of %d for %s", a.PGOrderID, p.Amount, p.OrderID)
		}
	case "FAILED":
		g := w.gateways[a.Gateway]
		charged := p.Method != fakepg.VirtualAccount && p.OrderID == a.PGOrderID && p.Status == fakepg.Paid
		// With some quirks, a gateway answers "failed" to a look-up that overtakes the approval, and then approves.
		saidFailed := g.HasAny(g.Traits().CallsUnapprovedFailed) && w.lookedUpBefore(a, p.ApprovedAt)
		if charged && !w.cameLate(p) && !saidFailed {
			w.violate("G3", r.OrderNo, "%s is FAILED, and was charged", a.PGOrderID)
		}
	}
}

// holderOf returns the first order that has an attempt with the payment key, or "".
func holderOf(records []orderJSON, key string) string {
	for _, r := range records {
		if slices.ContainsFunc(r.Attempts, func(a attemptJSON) bool { return a.PaymentKey == key }) {
			return r.OrderNo
		}
	}
	return ""
}
