package simulator

import (
	"slices"
	"strings"
)

// checkEntries is the first part of G9: an entry that was shown once never changes.
func (w *world) checkEntries(r record) {
	if earlier := w.ledgers[r.OrderNo]; len(r.Entries) < len(earlier) || !slices.Equal(r.Entries[:len(earlier)], earlier) {
		w.violate("G9", r.OrderNo, "the entries were %v, and later %v", earlier, r.Entries)
	}
	w.ledgers[r.OrderNo] = r.Entries
}

// judgeLedger is the second: the entries add up to what the gateway holds, and money paid by hand is entered.
func (w *world) judgeLedger(r record) {
	for _, a := range r.Attempts {
		id, held := a.PGOrderID, int64(0)
		// Another system's payment is none of this attempt's money, and nor is another order's charge.
		if p, _ := w.gateways[a.Gateway].Payment(a.PaymentKey); strings.HasPrefix(p.OrderID, "SIM-") && (p.CustomerKey == "" || p.OrderID == id) {
			held = p.Balance
		}
		entered := r.sum(id, func(e entryJSON) bool { return e.Via == "gateway" })
		byHand := -r.sum(id, func(e entryJSON) bool { return e.Via == "manual" && !e.Sale })
		switch {
		case entered != held && !r.alarmed("ambiguous_refund", id):
			w.violate("G9", r.OrderNo, "the entries of %s add up to %d, and the gateway holds %d", id, entered, held)
		case byHand != w.paidByHand[id] && !w.unsure[id]:
			w.violate("G9", r.OrderNo, "the operator paid %d for %s, and %d is entered", w.paidByHand[id], id, byHand)
		case byHand != 0 && byHand != held && !r.reported("balance_mismatch", id):
			w.violate("G9", r.OrderNo, "the operator paid %d for %s, which holds %d, and nobody was told", byHand, id, held)
		case a.Status == "COMPLETED" && r.sum(id, func(e entryJSON) bool { return e.Sale }) != r.Amount-r.RefundedAmount:
			w.violate("G9", r.OrderNo, "the sale's entries do not add up to its amount less its refunds")
		}
	}
}

// judgeDifferences is the third: what the last audit still finds has a case. That is on the attempt
// that holds the payment's key, which a buyer may have brought from the order that the row names.
func (w *world) judgeDifferences(records []record) {
	for _, d := range w.differences {
		named := func(r record) bool { return r.OrderNo == orderNoIn(d.PGOrderID) }
		hasCase := func(r record) bool {
			return slices.ContainsFunc(r.Attempts, func(a attemptJSON) bool {
				return a.PaymentKey == d.PaymentKey && (r.reported("audit_difference", a.PGOrderID) || r.alarmed("ambiguous_refund", a.PGOrderID) ||
					r.alarmed("balance_mismatch", a.PGOrderID))
			})
		}
		if slices.ContainsFunc(records, named) && !slices.ContainsFunc(records, hasCase) {
			w.violate("G9", d.PGOrderID, "the audit still finds %d here and %d at the gateway for %s, with no case", d.Here, d.AtGateway, d.PGOrderID)
		}
	}
}
