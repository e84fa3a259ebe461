package simulator

import (
	"slices"
	"strings"

	"hanbeon/sandbox/fakepg"
)

func isCashCase(c caseJSON) bool {
	return strings.HasPrefix(c.Kind, "receipt_") || strings.HasPrefix(c.Kind, "escrow_")
}

// cashCaseHasCause reports whether the gateway's ledgers or the injected faults explain a case about a receipt or an escrow.
// Without this check, hanbeon could keep G11 by opening a case for every receipt.
func (w *cashWorld) cashCaseHasCause(c caseJSON, r orderJSON, a attemptJSON) bool {
	cover := w.coverageOf(r.OrderNo, a)
	rejected := func(receipts fakepg.Receipts, cancel bool) bool {
		return slices.ContainsFunc(receipts, func(receipt fakepg.Receipt) bool {
			return slices.ContainsFunc(receipt.Rows, func(row fakepg.ReceiptRow) bool { return row.Cancel == cancel && row.Answer == fakepg.TaxRejected })
		})
	}
	byHand := slices.ContainsFunc(r.Refunds, func(f refundJSON) bool { return w.manualRefunds[refundKey{r.OrderNo, f.RefundID}] })
	spoiled := func(op fakepg.Op) bool { return w.receiptCallSpoiled(a, op, c) }
	hiddenRejection := rejected(cover.own, false) && cover.g.HasAny(cover.g.Traits().HidesReceiptOutcome)

	switch ofGateway := strings.Contains(c.Detail, "the gateway's cash receipt"); {
	case c.Kind == "escrow_cancel_requested":
		return w.cancelRequested[a.PaymentKey]
	case c.Kind == "escrow_undelivered":
		return w.wasUndelivered(cover.payment, c.OpenedAt)
	case c.Kind == "receipt_failed" && ofGateway:
		return rejected(cover.ofGateway, false)
	case c.Kind == "receipt_too_large" && ofGateway:
		return len(cover.ofGateway) > 0 && (byHand || rejected(cover.ofGateway, true) || cover.g.Has(fakepg.KeepsReceiptOnRefund) && len(cover.payment.Cancels) > 0)
	case c.Kind == "receipt_failed":
		return rejected(cover.own, false) || spoiled(fakepg.OpReceiptIssue)
	case c.Kind == "receipt_unknown":
		return spoiled(fakepg.OpReceiptIssue) || spoiled(fakepg.OpReceiptCancel)
	case c.Kind == "receipt_too_large":
		return rejected(cover.own, true) || hiddenRejection || spoiled(fakepg.OpReceiptCancel) || !cover.g.Traits().ListsReceipts && spoiled(fakepg.OpReceiptIssue)
	case c.Kind == "receipt_too_small":
		// The buyer's number is erased once no new receipt is expected. So the cash must have grown unexpectedly, or a receipt
		// of the gateway's own, for which hanbeon cancelled its own, must have failed. A rejection can also show as nothing but a balance of 0.
		grew := slices.ContainsFunc(r.Refunds, refundJSON.takenBack) || w.hadDepositUndone(r.OrderNo)
		return grew || rejected(cover.ofGateway, false) || hiddenRejection
	default:
		return false
	}
}

// receiptCallSpoiled reports whether a fault met an invocation that was to make such a call for the attempt, before the case opened.
func (w *cashWorld) receiptCallSpoiled(a attemptJSON, op fakepg.Op, c caseJSON) bool {
	before := span{to: c.OpenedAt.Add(maxSkew)}
	sent := slices.ContainsFunc(w.calls, func(call gatewayCall) bool {
		return call.op == op && attemptOfSlip(call.orderID) == a.PGOrderID && before.contains(call.at) && (call.fault != noFault || w.disturbed(call.by, a))
	})
	// A process that dies right after storing an intent sends nothing, and hanbeon cannot know that.
	return sent || slices.ContainsFunc(w.receiptWriters[a.PGOrderID], func(by *process) bool { return w.disturbed(by, a) })
}
