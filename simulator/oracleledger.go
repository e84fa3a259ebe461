package simulator

import "slices"

// judgeEntriesUnchanged checks the first part of G9: an entry never changes once the API has shown it.
func (w *world) judgeEntriesUnchanged(r orderJSON) {
	if earlier := w.ledgers[r.OrderNo]; len(r.Entries) < len(earlier) || !slices.Equal(r.Entries[:len(earlier)], earlier) {
		w.violate("G9", r.OrderNo, "the entries were %v, and later %v", earlier, r.Entries)
	}
	w.ledgers[r.OrderNo] = r.Entries
}

// judgeLedger checks the second part of G9: each attempt's entries add up to what the gateway holds, and money
// that the operator paid by hand is entered.
func (w *world) judgeLedger(r orderJSON) {
	for _, a := range r.Attempts {
		id, held := a.PGOrderID, int64(0)
		// A buyer may have brought the key of another system's payment, or of another order's saved-card
		// charge. That money does not belong to this attempt.
		if p := w.gatewayPayment(a); isOurs(p.OrderID) && (p.CustomerKey == "" || p.OrderID == id) {
			held = p.Balance
		}
		entered := r.sumEntries(id, r.shownByGateway)
		byHand := -r.sumEntries(id, func(e entryJSON) bool { return e.Via == "manual" && !e.Sale })
		// While a refund is ambiguous, the cancels that could be that refund are not entered yet.
		awaitsCancels := r.hasOpenCase("ambiguous_refund", id) && held < entered && entered <= r.Amount
		switch {
		case entered != held && !awaitsCancels:
			w.violate("G9", r.OrderNo, "the entries of %s add up to %d, and the gateway holds %d", id, entered, held)
		case byHand != w.returnedByHand(id):
			w.violate("G9", r.OrderNo, "the operator paid %d for %s, and %d is entered", w.returnedByHand(id), id, byHand)
		case byHand != 0 && byHand != held && !r.toldPerson("balance_mismatch", id):
			w.violate("G9", r.OrderNo, "the operator paid %d for %s, which holds %d, and nobody was told", byHand, id, held)
		case a.Status == "COMPLETED" && r.sumEntries(id, func(e entryJSON) bool { return e.Sale }) != r.Amount-r.RefundedAmount:
			w.violate("G9", r.OrderNo, "the sale's entries do not add up to its amount less its refunds")
		}
	}
}

// judgeDifferences checks the third part of G9: each difference that the last audit finds under our order ids
// has a case. The case is on the attempt that holds the payment key. That attempt can belong to another order
// than the difference names, because a buyer can bring one order's key to another order.
func (w *world) judgeDifferences(records []orderJSON) {
	for _, d := range w.differences {
		hasCase := func(r orderJSON) bool {
			return slices.ContainsFunc(r.Attempts, func(a attemptJSON) bool {
				return a.PaymentKey == d.PaymentKey && (r.toldPerson("audit_difference", a.PGOrderID) || r.hasOpenCase("ambiguous_refund", a.PGOrderID) ||
					r.hasOpenCase("balance_mismatch", a.PGOrderID))
			})
		}
		if isOurs(d.PGOrderID) && !slices.ContainsFunc(records, hasCase) {
			w.violate("G9", d.PGOrderID, "the audit still finds %d here and %d at the gateway for %s, with no case", d.Here, d.AtGateway, d.PGOrderID)
		}
	}
}
