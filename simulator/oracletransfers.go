package simulator

import "hanbeon/sandbox/fakepg"

// returnedByHand sums the transfers that returned an attempt's unwanted money.
func (w *world) returnedByHand(pgOrderID string) (sum int64) {
	for _, t := range w.bank {
		if t.pgOrderID == pgOrderID && t.refundID == "" {
			sum += t.amount
		}
	}
	return sum
}

// judgeTransfers checks G9 against the bank's ledger and the gateways' together.
func (w *world) judgeTransfers(r orderJSON) {
	for _, t := range w.bank {
		if t.orderNo != r.OrderNo {
			continue
		}
		if t.refundID == "" {
			w.judgeReturnByHand(t, *r.attempt(t.pgOrderID))
		} else if f := r.refund(t.refundID); f == nil || f.Status != "COMPLETED" || f.Source != "manual" || f.Amount != t.amount {
			w.violate("G9", r.OrderNo, "the operator transferred %d for %s, and the record does not say so", t.amount, t.refundID)
		}
	}
}

// judgeReturnByHand requires that a transfer was owed when hanbeon decided on it, and that it stayed owed: the
// gateway held exactly that sum, and has not returned any of it since. The exceptions are the known limits, in
// which somebody else moves the money afterwards. judgeLedger requires a case for each of those.
func (w *world) judgeReturnByHand(t transfer, a attemptJSON) {
	g := w.gateways[a.Gateway]
	p, _ := g.Payment(a.PaymentKey)
	ledger := ledgerOf(g, p)
	shownFrom := t.decided.from
	if g.HasAny(g.Traits().ShowsCancelsLate) {
		shownFrom = shownFrom.Add(-g.Lag())
	}
	// Find the last moment at which the gateway held the sum, of those that the decision could see. ledger[n:] came after it.
	n := count(ledger, func(e fakepg.Entry) bool { return !e.At.After(t.decided.to.Add(maxSkew)) })
	for ledger[:n].Net() != t.amount && n > 0 && !ledger[n-1].At.Before(shownFrom) {
		n--
	}
	if ledger[:n].Net() != t.amount || a.Status == "COMPLETED" || w.returnedByHand(a.PGOrderID) != t.amount {
		w.violate("G9", t.orderNo, "the operator was told to transfer %d for %s, which was not owed", t.amount, a.PGOrderID)
		return
	}
	for _, e := range ledger[n:] {
		switch {
		case e.Amount >= 0:
		case fromConsole(e) && e.Reason != operatorsReason:
			w.report.Limits["console refund, outside any case, of money that was returned by hand"]++
		case fromConsole(e) && e.At.Before(t.decided.to.Add(longestLag)):
			w.report.Limits["cancel in the console while another operator chose paid_by_hand"]++
		default:
			w.violate("G9", t.orderNo, "the operator was told to transfer %d for %s, and the gateway then returned %d as well", t.amount, a.PGOrderID, -e.Amount)
		}
	}
}
