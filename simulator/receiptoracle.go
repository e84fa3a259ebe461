package simulator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/cashreceipt"
)

// This file checks G11. What a receipt stands for comes from the gateway's ledger of receipts. The cash that the shop
// holds comes from the gateway's balance and the simulator's bank ledger.

// checkCashCall is called just before each call to a gateway.
func (p *process) checkCashCall(g *fakepg.Gateway, call fakepg.Call) {
	switch call.Op {
	case fakepg.OpReceiptIssue:
		if paid, err := g.ApprovedFor(attemptOfSlip(call.OrderID)); err != nil || paid.Method != fakepg.Transfer && paid.Method != fakepg.VirtualAccount {
			p.violate("G11", call.OrderID, "a receipt was asked for, and %s was not paid in cash", attemptOfSlip(call.OrderID))
		}
		fallthrough
	case fakepg.OpReceiptCancel:
		if !p.cash.receiptIntents[call.Ref] {
			p.violate("G2", call.OrderID, "a call to %s was sent with no stored intent", call.Op)
		}
	case fakepg.OpCancel:
		p.cash.checkEscrowRefund(g, call, p.refundSentAs(call))
	default:
	}
}

// attemptOfSlip returns the pgOrderId in the order id of a receipt that hanbeon has issued.
func attemptOfSlip(orderID string) string {
	pgOrderID, _, _ := strings.Cut(orderID, "_c")
	return pgOrderID
}

// noteReceiptIntents reads only the fields of a stored book.
func (p *process) noteReceiptIntents(tx engine.Transaction) {
	for _, item := range tx.Items {
		if book, isBook := item.Value.(*cashreceipt.Book); isBook {
			for _, slip := range book.Slips {
				if slip.Call != nil {
					p.cash.receiptIntents[slip.Call.Ref] = true
					p.cash.receiptWriters[book.PGOrderID] = append(p.cash.receiptWriters[book.PGOrderID], p)
				}
			}
		}
	}
}

// receiptsOf returns the receipts whose order id starts with prefix, at every gateway.
func (w *world) receiptsOf(prefix string) (all fakepg.Receipts) {
	for _, name := range gatewayNames {
		all = append(all, w.gateways[name].Receipts(prefix)...)
	}
	return all
}

func (w *cashWorld) receiptsFor(orderNo string, r *receiptRequest) fakepg.Receipts {
	return slices.DeleteFunc(w.receiptsOf(orderNo), func(receipt fakepg.Receipt) bool { return receipt.Number != r.digits })
}

// coverage is one payment's receipts, and the cash that they must cover.
type coverage struct {
	g       *fakepg.Gateway
	payment fakepg.Payment
	// own are the receipts that hanbeon has issued.
	own, ofGateway fakepg.Receipts
	// cash lists the amounts that the shop may rightly be said to hold, the least first. There are several only if a
	// deposit was undone and made again, since a manual refund may then belong to either deposit.
	cash []int64
	// paidByHand is set if the shop has refunded anything outside the gateway.
	paidByHand bool
}

func (w *cashWorld) coverageOf(orderNo string, a attemptJSON) coverage {
	c := coverage{g: w.gateways[a.Gateway], cash: []int64{0}}
	c.payment, _ = c.g.Payment(a.PaymentKey)
	for _, receipt := range c.g.Receipts(orderNo) {
		if receipt.ByGateway() && receipt.PaymentKey == a.PaymentKey {
			c.ofGateway = append(c.ofGateway, receipt)
		} else if !receipt.ByGateway() && attemptOfSlip(receipt.OrderID) == a.PGOrderID {
			c.own = append(c.own, receipt)
		}
	}
	if a.Status != "COMPLETED" { // G1 checks that this attempt holds no money, or has a case
		return c
	}
	left, undone := c.payment.Balance, w.hadDepositUndone(orderNo)
	c.cash[0] = left
	for _, t := range slices.Backward(w.bank) {
		if t.orderNo == orderNo && t.refundID != "" {
			left, c.paidByHand = max(left-t.amount, 0), true
			c.cash = slices.Insert(c.cash, 0, left)
		}
	}
	if !undone {
		c.cash = c.cash[:1]
	}
	return c
}

func (c coverage) mostCash() int64 { return c.cash[len(c.cash)-1] }

func (c coverage) standing() int64 { return c.own.Standing() + c.ofGateway.Standing() }

// stands reports whether any of a receipt's amount is neither cancelled nor rejected.
func stands(r fakepg.Receipt) bool { return fakepg.Receipts{r}.Standing() > 0 }

// judgeCash checks a world at rest. Once the operator has worked on every case, no case may be left to excuse anything.
func (w *cashWorld) judgeCash(records []orderJSON, operated bool) {
	for _, r := range records {
		for _, a := range r.Attempts {
			w.judgeReceipts(r, a)
			w.judgeEscrow(r, a)
		}
		for _, c := range r.Cases {
			if isCashCase(c) && c.isOpen() && operated {
				w.violate("G11", r.OrderNo, "an operator who knows the truth cannot close %s: %s", c.Kind, c.Detail)
			}
		}
	}
}

func (w *cashWorld) judgeReceipts(r orderJSON, a attemptJSON) {
	// While a refund is ambiguous, the cancels that could be that refund are not entered yet.
	if r.hasOpenCase("ambiguous_refund", a.PGOrderID) {
		return
	}
	c := w.coverageOf(r.OrderNo, a)
	wrong := cmp.Or(w.wrongAmount(r, a, c), w.brokenPromise(r, a, c), wronglyShown(r, a, c))
	switch limit := w.receiptLimit(a, c); {
	case wrong == "" && len(c.own)+len(c.ofGateway) > 0:
		w.tallyCash("checks that a payment's receipts passed")
	case wrong == "":
	case limit != "":
		w.report.Limits[limit]++
	default:
		w.violate("G11", r.OrderNo, "%s: %s", a.PGOrderID, wrong)
	}
}

// hasReceiptCase reports whether the attempt has an open case of that kind, or a call of unknown outcome that waits for a person.
func hasReceiptCase(r orderJSON, a attemptJSON, kind string) bool {
	return r.hasOpenCase(kind, a.PGOrderID) || r.hasOpenCase("receipt_unknown", a.PGOrderID)
}

// wrongAmount compares the receipts with the cash. Like the two functions below, it returns what is wrong, or "".
func (w *cashWorld) wrongAmount(r orderJSON, a attemptJSON, c coverage) string {
	switch own, ofGateway := c.own.Standing(), c.ofGateway.Standing(); {
	case hasReceiptCase(r, a, "receipt_too_large"):
	case count(c.own, stands) > 1 || own > 0 && ofGateway > 0:
		return "the cash has two receipts, and there is no case"
	case own > c.mostCash() || ofGateway > c.mostCash() && a.Status == "COMPLETED",
		own > 0 && !slices.Contains(c.cash, own) && !hasReceiptCase(r, a, "receipt_too_small"):
		return fmt.Sprintf("a receipt stands for %d, the shop holds %d, and there is no case", c.standing(), c.mostCash())
	case own > 0 && own == c.payment.Balance && !c.paidByHand && taxFreeOf(c.own) != c.payment.TaxFreeBalance && !w.taxFreeIsInDoubt(c):
		return fmt.Sprintf("the receipt has %d tax-free, and the payment has %d", taxFreeOf(c.own), c.payment.TaxFreeBalance)
	}
	return ""
}

// brokenPromise compares the receipts with what each caller was told.
func (w *cashWorld) brokenPromise(r orderJSON, a attemptJSON, c coverage) string {
	hadCase := r.toldPerson("receipt_failed", a.PGOrderID) || r.toldPerson("receipt_too_small", a.PGOrderID) || r.hasOpenCase("receipt_unknown", a.PGOrderID)
	requests := w.receiptRequests[r.OrderNo]
	for i, asked := range requests {
		// If a later request for another receipt was refused, that refusal has told the caller. If the shop cancelled
		// a later request, which had replaced this one, then the shop wants no receipt.
		told := hadCase || slices.ContainsFunc(requests[i+1:], func(later *receiptRequest) bool { return later.refused || later.cancelTaken })
		issued := slices.DeleteFunc(slices.Clone(c.own), func(receipt fakepg.Receipt) bool { return receipt.Number != asked.digits })
		isLatest := len(issued) > 0 && c.own[len(c.own)-1].Number == asked.digits
		switch {
		case (asked.canceled || asked.refused) && issued.Standing() > 0 && !hasReceiptCase(r, a, "receipt_too_large"):
			return fmt.Sprintf("%s was answered as cancelled or refused, and its receipt stands for %d", asked.id, issued.Standing())
		case asked.accepted && !asked.cancelTaken && isLatest && c.standing() == 0 && c.cash[0] > 0 && !told:
			return fmt.Sprintf("%s was answered as issued, no receipt stands for the %d that the shop holds, and nobody was told", asked.id, c.cash[0])
		}
	}
	return ""
}

func taxFreeOf(receipts fakepg.Receipts) (total int64) {
	for _, r := range receipts {
		_, taxFree := r.Standing()
		total += taxFree
	}
	return total
}

// taxFreeIsInDoubt reports whether somebody else has chosen a tax-free part: a buyer who tampered, or a person who
// cancelled a part of the receipt in the console.
func (w *cashWorld) taxFreeIsInDoubt(c coverage) bool {
	tampered := slices.ContainsFunc(w.authentications, func(auth *authentication) bool { return auth.key == c.payment.Key && auth.wrongTaxFree })
	return tampered || slices.ContainsFunc(c.own, func(receipt fakepg.Receipt) bool {
		return stands(receipt) && slices.ContainsFunc(receipt.Rows, func(row fakepg.ReceiptRow) bool { return row.Ref == fakepg.ConsoleRef })
	})
}

// wronglyShown compares the order's cashReceipt with the receipt that stands at the gateway.
func wronglyShown(r orderJSON, a attemptJSON, c coverage) string {
	if a.Status != "COMPLETED" || hasReceiptCase(r, a, "receipt_too_large") {
		return ""
	}
	shown, all := r.CashReceipt, slices.Concat(c.own, c.ofGateway)
	i := slices.IndexFunc(all, stands)
	if i < 0 {
		if shown.Status == "ISSUED" || shown.Status == "PENDING" && !r.hasOpenCase("receipt_too_small", a.PGOrderID) {
			return fmt.Sprintf("the order shows %+v, and no receipt stands", shown)
		}
		return ""
	}
	want := receiptJSON{ReceiptID: shown.ReceiptID, Status: "ISSUED", IssuedBy: "hanbeon", Amount: c.standing(), IssueNumber: all[i].IssueNumber()}
	if all[i].ByGateway() {
		want.IssuedBy = "gateway"
	}
	// A gateway may hide the number, an operator's word has none, and a deposit that was made twice has two.
	if shown.IssueNumber == "" || len(c.ofGateway) > 1 {
		want.IssueNumber = shown.IssueNumber
	}
	if shown != want {
		return fmt.Sprintf("the order shows %+v, and the gateway has %+v", shown, want)
	}
	return ""
}

// receiptLimit names the known limit that keeps hanbeon from seeing the truth about a payment's receipts, or is "".
func (w *cashWorld) receiptLimit(a attemptJSON, c coverage) string {
	changed := func(receipt fakepg.Receipt) bool { return slices.ContainsFunc(receipt.Rows, isRejectedOrByHand) }
	switch traits := c.g.Traits(); {
	case w.restores != nil && !traits.ListsReceipts && w.restores.lostReceiptCall(a) && !w.restores.issuedAgain(c.own):
		return "receipt of a restore's lost interval, at a gateway that lists none"
	case c.g.HasAny(traits.HidesOwnReceiptChanges) && len(c.ofGateway) > 0 &&
		(slices.ContainsFunc(c.ofGateway, changed) || c.g.Has(fakepg.KeepsReceiptOnRefund) && len(c.payment.Cancels) > 0):
		return "change of the gateway's receipt, which shows only that it exists"
	case c.payment.Method == fakepg.EasyPay && len(c.ofGateway) > 0 && c.payment.ReceiptDelaySeconds > 0:
		return "receipt for a wallet's balance that the gateway showed late"
	case c.g.HasAny(traits.HidesReceiptOutcome) && slices.ContainsFunc(c.own, hasRejection):
		return "rejection by the tax office, which no look-up shows"
	default:
		return ""
	}
}

func isRejectedOrByHand(row fakepg.ReceiptRow) bool {
	return row.Answer == fakepg.TaxRejected || row.Ref == fakepg.ConsoleRef
}

func hasRejection(receipt fakepg.Receipt) bool {
	return slices.ContainsFunc(receipt.Rows, func(row fakepg.ReceiptRow) bool { return row.Answer == fakepg.TaxRejected })
}

// lostReceiptCall reports whether a restore has lost the record of an issue or a cancel of the attempt's receipt.
func (w *restoreWorld) lostReceiptCall(a attemptJSON) bool {
	return slices.ContainsFunc(w.calls, func(call gatewayCall) bool {
		if call.op != fakepg.OpReceiptIssue && call.op != fakepg.OpReceiptCancel || attemptOfSlip(call.orderID) != a.PGOrderID {
			return false
		}
		// A table's calls can be lost by any restore after it.
		return slices.ContainsFunc(w.lostSince[call.by.store.table.number:], call.at.After)
	})
}

// issuedAgain reports whether two of the receipts that stand were issued from different tables.
func (w *restoreWorld) issuedAgain(receipts fakepg.Receipts) bool {
	tables := map[int]bool{}
	for _, call := range w.calls {
		issued := func(r fakepg.Receipt) bool { return r.OrderID == call.orderID && stands(r) }
		if call.op == fakepg.OpReceiptIssue && slices.ContainsFunc(receipts, issued) {
			tables[call.by.store.table.number] = true
		}
	}
	return len(tables) > 1
}
