package simulator

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
)

// The operator of a cash world reads the gateway's console, which shows its receipts and escrows. So each finding is true.

// mostOperatorRounds is how often the operator goes through the cases once the faults have stopped. One case can lead to another:
// a receipt whose key was lost is first found, then cancelled by hand, and then issued again.
const mostOperatorRounds = 5

var (
	slipInCase   = regexp.MustCompile(`order id ([\w-]+)`)
	amountInCase = regexp.MustCompile(`(\d+) won`)
	cashInCase   = regexp.MustCompile(`the shop holds (\d+)`)
)

// operateUntil works on the cases while the faults strike.
func (w *cashWorld) operateUntil(until time.Time) {
	for w.now.Before(until) {
		w.sleep(between(w.rng, time.Minute, pick(w.rng, time.Hour, 12*time.Hour)))
		w.syncOrResend()
		w.workCashCases()
	}
}

// workCashCases reports whether any case about a receipt or an escrow was open.
func (w *cashWorld) workCashCases() (found bool) {
	for _, listed := range w.openCases() {
		if !isCashCase(listed) {
			continue
		}
		found = true
		// A call that is still on its way would make a finding false.
		w.sleep(listed.OpenedAt.Add(longestLag).Sub(w.now))
		if p, isOpen := w.openPage(listed); isOpen {
			w.workCashCase(p)
		}
	}
	return found
}

func (w *cashWorld) workCashCase(p casePage) {
	s, a := cmp.Or(w.saleOf(p.OrderNo), &sale{OrderNo: p.OrderNo}), *p.order.attempt(p.PGOrderID)
	cover, finding := w.coverageOf(p.OrderNo, a), ""
	switch p.Assessment.Situation {
	case "receipt_unknown":
		finding = w.findingOnReceiptCall(p, cover)
	case "receipt_too_large":
		finding = w.cancelOwnInConsole(p, cover)
	case "gateway_receipt_too_large":
		finding = w.cancelGatewaysInConsole(p, cover)
	case "receipt_failed", "receipt_too_small":
		finding = w.issueAgain(s, p)
	case "escrow_undelivered":
		w.ship(s, patient)
	case "escrow_cancel_requested":
		w.refund(s, cover.payment.Balance, false, patient)
		if held, _ := cover.g.Payment(a.PaymentKey); held.Balance > 0 { // the refund was refused, so the buyer gives up
			_, _ = cover.g.WithdrawEscrowCancel(a.PaymentKey)
		}
	case "escrow_refunded_by_hand": // the buyer keeps the goods
		_, _ = cover.g.WithdrawEscrowCancel(a.PaymentKey) // refused if there is no request
		w.ship(s, patient)
	}
	w.report.Operator["work on "+p.Assessment.Situation]++
	if finding != "" {
		w.resolve(p, finding, w.newOperatorName("knowing"))
	}
}

// findingOnReceiptCall says whether the gateway has carried out the call that a case asks about. The API does not show
// a call's id, so the operator takes it from the stored case.
func (w *cashWorld) findingOnReceiptCall(p casePage, cover coverage) string {
	if strings.Contains(p.Detail, "a restore may have lost") {
		return w.findingOnLostReceipts(p, cover)
	}
	var ref string
	for _, stored := range w.store.order(p.OrderNo).Cases {
		if stored.Number == p.Number {
			ref = stored.Key
		}
	}
	for _, receipt := range cover.own {
		for _, row := range receipt.Rows {
			switch {
			case row.Ref != ref || row.Answer == fakepg.TaxRejected:
			case row.Answer == fakepg.TaxPending:
				return "" // the operator waits for the tax office
			default:
				return "done"
			}
		}
	}
	return "not_done"
}

// findingOnLostReceipts cancels whatever a restore has lost, so that hanbeon can issue the receipt anew.
func (w *cashWorld) findingOnLostReceipts(p casePage, cover coverage) string {
	for _, receipt := range cover.own {
		if standing, _ := receipt.Standing(); standing > 0 {
			_, _ = cover.g.ConsoleCancelReceipt(receipt.Key, standing) // it stands for that much
			w.tallyCash("lost receipts cancelled in the console")
		}
	}
	if own := w.coverageOf(p.OrderNo, *p.order.attempt(p.PGOrderID)).own; own.Standing() > 0 || !w.troubleOver {
		return "" // the tax office may still reject a cancel
	}
	return "not_done"
}

func (w *cashWorld) cancelOwnInConsole(p casePage, cover coverage) (finding string) {
	if !w.troubleOver {
		return "" // the tax office may still reject this cancel, and the case cannot say so
	}
	for _, receipt := range cover.own {
		if receipt.OrderID == slipInCase.FindStringSubmatch(p.Detail)[1] {
			_, _ = cover.g.ConsoleCancelReceipt(receipt.Key, parseWon(amountInCase.FindStringSubmatch(p.Detail)[1])) // refused if less stands
		}
	}
	return "done"
}

// cancelGatewaysInConsole cancels what the case asks for. The case then closes by itself, unless the gateway hides its cancels.
func (w *cashWorld) cancelGatewaysInConsole(p casePage, cover coverage) (finding string) {
	excess := cover.ofGateway.Standing() - parseWon(cashInCase.FindStringSubmatch(p.Detail)[1])
	if excess <= 0 && cover.ofGateway.Pending() {
		return "" // the tax office may still reject the cancel
	} else if excess <= 0 {
		return "noted"
	}
	for _, receipt := range slices.Backward(cover.ofGateway) {
		if standing := min(fakepg.Receipts{receipt}.Standing(), excess); standing > 0 {
			_, _ = cover.g.ConsoleCancelReceipt(receipt.Key, standing) // it stands for that much
			excess -= standing
		}
	}
	w.post(syncRoute, p.OrderNo, "", patient)
	return ""
}

// issueAgain asks the buyer for the number again, and replaces the receipt.
func (w *cashWorld) issueAgain(s *sale, p casePage) (finding string) {
	for _, r := range w.receiptRequests[s.OrderNo] {
		if r.id == strings.TrimPrefix(p.order.CashReceipt.ReceiptID, "buyer:") {
			w.cancelReceipt(s, r, patient)
		}
	}
	r := w.newReceiptRequest(s)
	if got := w.untilFinal(patient, func() answer { return w.sendReceiptRequest(s, r) }); strings.Contains(got.body, "too_many_receipts") {
		return "noted"
	}
	return ""
}
