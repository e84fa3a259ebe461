package simulator

import (
	"slices"
	"strconv"
	"strings"
)

// This file checks that a buyer gets each refund once, however often it fails and whatever an operator says.

// firstTry returns the id of the refund that a refund repeats, or its own id if it is not a retry.
func (s *sale) firstTry(refundID string) string {
	if first, isRetry := s.retryOf[refundID]; isRetry {
		return first
	}
	return refundID
}

// judgeRetries checks the refunds that operators made, mistyped and took back.
func (w *world) judgeRetries(s *sale, r record) {
	// A refund can be repeated in parts, if a mistyped refund holds some of the balance until it is taken back.
	// So this counts won, by the id of the first try.
	entries, owed := w.entries(r.OrderNo), map[string]int64{}
	for _, f := range r.Refunds {
		first := s.firstTry(f.RefundID)
		if first == f.RefundID {
			owed[first] = f.Amount
		}
		timesPaid := count(entries, sentFor(f.RefundID)) +
			count(w.bank, func(t transfer) bool { return t.orderNo == r.OrderNo && t.refundID == f.RefundID })
		owed[first] -= int64(timesPaid) * f.Amount
		switch mistyped := slices.Contains(s.mistyped, f.RefundID); {
		case owed[first] < 0:
			w.violate("G7", r.OrderNo, "the operator was told to repeat %s, and the buyer got more than that refund", first)
		case mistyped && !f.takenBack():
			w.violate("G9", r.OrderNo, "%s was never transferred, and could not be taken back", f.RefundID)
		case f.takenBack() && !mistyped && !r.resolvedAs("not_returned", f):
			w.violate("G5", r.OrderNo, "%s was taken back, and nobody asked for that", f.RefundID)
		}
	}
}

// judgeOwed checks G4 for a refund that failed after its outcome was unknown. The buyer has been refunded
// since, or a case is open, or an operator has chosen the finding that drops the refund.
func (w *world) judgeOwed(r record) {
	for i, f := range r.Refunds {
		if f.Status != "FAILED" || f.Source != "api" || w.refusedAtOnce(r, i) {
			continue
		}
		repeated := slices.ContainsFunc(r.Refunds[i+1:], func(later refundJSON) bool { return later.Status == "COMPLETED" && later.Amount == f.Amount })
		nothingLeft := r.RefundedAmount >= r.Amount || w.hadDepositUndone(r.OrderNo)
		reported := slices.ContainsFunc(r.Cases, func(c caseJSON) bool { return c.Kind == "refund_failed" && c.names(f) && c.reachedPerson() })
		if !repeated && !nothingLeft && !reported {
			w.violate("G4", r.OrderNo, "%s failed after its outcome was unknown, and no case says that the buyer is owed", f.RefundID)
		}
	}
}

// refusedAtOnce reports whether the i-th refund may have failed by the answer to its only send. Its caller got
// that answer, so the refund needs no case.
func (w *world) refusedAtOnce(r record, i int) bool {
	sends := count(w.calls, func(call gatewayCall) bool {
		return orderNoIn(call.ref) == r.OrderNo && strings.Contains(call.ref+"-", "_r"+strconv.Itoa(i+1)+"-")
	})
	return sends == 1 && !r.Refunds[i].takenBack() && r.Refunds[i].GatewayCode != "NOT_RETURNED"
}

// judgeVouched checks a refund that an operator wrongly reported as paid by the gateway. A case must be open,
// unless a console refund of the same amount has passed for it.
func (w *world) judgeVouched(r record, f refundJSON) {
	confirmed := slices.ContainsFunc(r.Entries, func(e entryJSON) bool { return e.RefundID == f.RefundID && r.shownByGateway(e) })
	switch {
	case confirmed && w.vouchedInSum(r, f):
		w.report.Limits["refund reported as paid, and taken out of a larger sum of cancels"]++
	case confirmed && slices.ContainsFunc(w.entries(r.OrderNo), cancelOf(f.Amount)):
		w.report.Limits["refund reported as paid, and matched to another cancel of its amount"]++
	case !slices.ContainsFunc(r.Cases, func(c caseJSON) bool { return c.names(f) && c.isOpen() }):
		w.violate("G7", r.OrderNo, "%s is COMPLETED on an operator's word, moved no money, and has no open case", f.RefundID)
	}
}
