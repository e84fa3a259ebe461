package simulator

import (
	"slices"
	"strconv"
	"strings"

	"hanbeon/sandbox/fakepg"
)

// This file checks that a buyer gets each refund once, however often it fails and whatever an operator says.

// judgeRefunds checks G7 against the cancels in the gateways' ledgers.
func (w *world) judgeRefunds(r orderJSON) {
	entries := w.entries(r.OrderNo)
	// A late_refund case reports a cancel only if the case had not been closed before that cancel was made.
	reportedLate := func(f refundJSON) bool {
		paid := entries[slices.IndexFunc(entries, sentFor(f.RefundID))]
		return slices.ContainsFunc(r.Cases, func(c caseJSON) bool { return c.Kind == "late_refund" && (c.isOpen() || c.ClosedAt.After(paid.At)) })
	}
	// adopted reports whether a refund is COMPLETED although no cancel was made for it. If the gateway shows no
	// tags, hanbeon can take another cancel for the refund.
	adopted := func(f refundJSON) bool {
		return f.Status == "COMPLETED" && f.Source == "api" && !slices.ContainsFunc(entries, sentFor(f.RefundID))
	}
	for _, f := range r.Refunds {
		paidAnother := slices.ContainsFunc(r.Refunds, func(other refundJSON) bool {
			tookItsCancel := slices.ContainsFunc(entries, func(e fakepg.Entry) bool { return sentFor(f.RefundID)(e) && other.paidAt(e) })
			return adopted(other) && (tookItsCancel || r.vouched(other) && w.mayBeInLateRefund(r, other, f))
		})
		switch paidOut := count(entries, sentFor(f.RefundID)); {
		case paidOut > 1:
			w.violate("G7", r.OrderNo, "%s moved money %d times", f.RefundID, paidOut)
		case slices.ContainsFunc(entries, func(e fakepg.Entry) bool {
			return sentFor(f.RefundID)(e) && -e.Amount > max(f.Amount, f.RequestedAmount)
		}):
			w.violate("G7", r.OrderNo, "%s took more than was asked", f.RefundID)
		case f.Source == "manual" && !w.manualRefunds[refundKey{r.OrderNo, f.RefundID}]:
			w.violate("G7", r.OrderNo, "%s is recorded as paid by hand, and nobody said that it was", f.RefundID)
		case f.endedUnpaid() && paidOut > 0 && returnedWrongDeposit(entries, f, r.Amount):
			w.report.Limits["refund given up with an undone deposit, which then returned a later deposit of the wrong sum"]++
		case f.endedUnpaid() && paidOut > 0 && !reportedLate(f) && !paidAnother:
			w.violate("G7", r.OrderNo, "%s was reported refused or paid by hand, moved money, and raised no alarm", f.RefundID)
		case adopted(f) && r.vouched(f):
			w.judgeVouched(r, f)
		case adopted(f) && !w.wasPaidOut(r.OrderNo, f):
			w.violate("G7", r.OrderNo, "%s is COMPLETED, and moved no money", f.RefundID)
		case adopted(f) && w.whyLookalikePassed(r, f) == "":
			w.violate("G7", r.OrderNo, "%s was matched to another cancel, and a resend would have paid it", f.RefundID)
		case adopted(f):
			w.report.Limits["refund matched to another cancel: "+w.whyLookalikePassed(r, f)]++
		}
	}
	// After a bank undoes a deposit, the order can be paid and refunded again. Only manual refunds can precede
	// that, since a bank cannot undo a deposit that has a cancel.
	ofUndoneDeposits := min(r.refunded("manual"), r.Amount*int64(count(entries, ofKind(fakepg.DepositReversal))))
	if total := r.refunded("api", "manual"); total > r.Amount+ofUndoneDeposits {
		w.violate("G7", r.OrderNo, "the shop was let refund %d of %d", total, r.Amount)
	}
}

// returnedWrongDeposit reports whether the refund's cancel took exactly a deposit of the wrong sum. The order did not
// keep that deposit, so it had to go back to the buyer anyway.
func returnedWrongDeposit(entries []fakepg.Entry, f refundJSON, orderAmount int64) bool {
	i := slices.IndexFunc(entries, sentFor(f.RefundID))
	return i > 0 && entries[i-1].Kind == fakepg.Deposit && entries[i-1].Amount != orderAmount && entries[i].Amount == -entries[i-1].Amount
}

// wasPaidOut reports whether a cancel in the ledger paid the refund. It allows for a known limit: some gateways do
// not always show who made a cancel, so hanbeon can take another cancel of the same amount for the refund.
// judgeRefunds checks later whether that was unavoidable.
func (w *world) wasPaidOut(orderNo string, r refundJSON) bool {
	return slices.ContainsFunc(w.entries(orderNo), sentFor(r.RefundID)) || w.lookalikeOf(r, w.untaggedEntries(orderNo)) >= 0
}

// firstTry returns the id of the refund that a refund repeats, or its own id if it is not a retry.
func (s *sale) firstTry(refundID string) string {
	if first, isRetry := s.retryOf[refundID]; isRetry {
		return first
	}
	return refundID
}

// judgeRetries checks the refunds that operators made, mistyped and took back.
func (w *world) judgeRetries(s *sale, r orderJSON) {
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
func (w *world) judgeOwed(r orderJSON) {
	for i, f := range r.Refunds {
		if f.Status != "FAILED" || f.Source != "api" || w.refusedAtOnce(r, i) {
			continue
		}
		repeated := slices.ContainsFunc(r.Refunds[i+1:], func(later refundJSON) bool { return later.Status == "COMPLETED" && later.Amount == f.Amount })
		nothingLeft := r.RefundedAmount >= r.Amount || w.hadDepositUndone(r.OrderNo)
		reported := slices.ContainsFunc(r.Cases, func(c caseJSON) bool { return c.Kind == "refund_failed" && c.namesRefund(f) && c.reachedPerson() })
		if !repeated && !nothingLeft && !reported {
			w.violate("G4", r.OrderNo, "%s failed after its outcome was unknown, and no case says that the buyer is owed", f.RefundID)
		}
	}
}

// refusedAtOnce reports whether the i-th refund may have failed by the answer to its only send. Its caller got
// that answer, so the refund needs no case.
func (w *world) refusedAtOnce(r orderJSON, i int) bool {
	sends := count(w.calls, func(call gatewayCall) bool {
		return orderNoIn(call.ref) == r.OrderNo && strings.Contains(call.ref+"-", "_r"+strconv.Itoa(i+1)+"-")
	})
	return sends == 1 && !r.Refunds[i].takenBack() && r.Refunds[i].GatewayCode != "NOT_RETURNED"
}

// judgeVouched checks a refund that an operator wrongly reported as paid by the gateway. A case must be open,
// unless a console refund of the same amount has passed for it.
func (w *world) judgeVouched(r orderJSON, f refundJSON) {
	confirmed := slices.ContainsFunc(r.Entries, func(e entryJSON) bool { return e.RefundID == f.RefundID && r.shownByGateway(e) })
	switch {
	case confirmed && (w.mayBeInConsoleSum(r, f) || w.mayBeInAnyLateRefund(r, f)):
		w.report.Limits["refund reported as paid, and taken out of a larger sum of cancels"]++
	case confirmed && slices.ContainsFunc(w.entries(r.OrderNo), cancelOf(f.Amount)):
		w.report.Limits["refund reported as paid, and matched to another cancel of its amount"]++
	case !slices.ContainsFunc(r.Cases, func(c caseJSON) bool { return c.namesRefund(f) && c.isOpen() }):
		w.violate("G7", r.OrderNo, "%s is COMPLETED on an operator's word, moved no money, and has no open case", f.RefundID)
	}
}
