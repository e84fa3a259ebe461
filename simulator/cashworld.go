package simulator

import (
	"log/slog"
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
)

// In a cash world, most buyers pay by transfer or deposit, ask for cash receipts, and may pay into escrow. It lasts for
// weeks, because the tax office and the couriers are slow. This file has the plot. receiptshop.go and escrowshop.go have
// the callers, and cashoperator.go has the operator. The other "receipt" and "escrow" files have the checks.

const (
	salesPerCashWorld = 8
	// Every calmEvery-th cash world has no faults and no rejections, unless it is a restore world. No fault can excuse
	// a case there.
	calmEvery = 4
	// Every restoredEvery-th cash world is a restore world whose buyers pay in cash.
	restoredEvery = 5
	// cashStoryLasts is how long the callers of a cash world begin new things.
	cashStoryLasts = 3 * day
	// receiptsSettleWithin covers the fourteen days for which hanbeon waits for the tax office, and a few retries.
	receiptsSettleWithin = 18 * day
)

type cashWorld struct {
	*world
	// calm is set in a world with no faults and no rejections.
	calm bool
	// receiptRequests and parcels hold what the callers have asked for, by orderNo.
	receiptRequests map[string][]*receiptRequest
	parcels         map[string][]*parcel
	shopLog         []sentRequest
	// buyersNumbers holds the digits of every number that a buyer has given.
	buyersNumbers []string
	// receiptIntents holds the ref of each issue and cancel whose intent has been stored. receiptWriters holds the
	// invocations that stored those intents, by pgOrderId.
	receiptIntents map[string]bool
	receiptWriters map[string][]*process
	// cancelRequested holds the keys of the escrows that a buyer has asked to cancel.
	cancelRequested map[string]bool
}

// addCash makes a world's buyers pay in cash, and draws the gateways' quirks of receipts and escrow.
func (w *world) addCash() *cashWorld {
	w.cash = &cashWorld{
		world: w, receiptRequests: map[string][]*receiptRequest{}, parcels: map[string][]*parcel{},
		receiptIntents: map[string]bool{}, receiptWriters: map[string][]*process{}, cancelRequested: map[string]bool{},
	}
	w.log = slog.New(numberLeaks{Handler: w.log.Handler(), w: w.cash})
	for _, name := range gatewayNames {
		g := w.gateways[name]
		addQuirks(g, w.someOf(slices.Concat(g.Quirks().Receipts, g.Quirks().Escrow), 0.2)...)
	}
	return w.cash
}

func (w *cashWorld) tallyCash(what string) { w.report.Cash[what]++ }

// someTime draws a delay within the story. Short delays are the likeliest, since they make the races.
func (w *cashWorld) someTime() time.Duration {
	return between(w.rng, 0, pick(w.rng, 2*time.Second, time.Minute, 20*time.Minute, 3*time.Hour, cashStoryLasts))
}

func (w *cashWorld) playCash() {
	until := w.start.Add(cashStoryLasts)
	if !w.calm {
		w.startRandomFaults()
	}
	w.closesBooks = true
	rowsWithin := w.addSettlementQuirks()
	w.run(func() {
		w.tallyCash("worlds")
		for i := range salesPerCashWorld {
			w.startActor(between(w.rng, 0, arrivalSpan), func() { w.sell(i) })
		}
		if w.chance(0.5) {
			w.startActor(0, func() { w.operateUntil(until) })
		}
		w.skipAhead(until.Add(8*week), w.actorsAreDone)
		w.settleCash()
		w.judgeStatements(rowsWithin)
	})
}

// sell starts a sale. What follows a payment is timed from the moment when the gateway has the money.
func (w *cashWorld) sell(i int) {
	s := w.createOrder(i, "")
	w.startActor(0, func() { w.actAsBuyer(s) })
	if w.chance(0.1) { // too early
		w.startActor(between(w.rng, 0, time.Minute), func() { w.askForReceipt(s) })
	}
	if !w.awaitMoney(s) {
		return
	}
	w.planReceipts(s)
	w.planEscrow(s)
	for range pick(w.rng, 0, 1, 1, 2, 3) {
		w.startActor(w.someTime(), func() { w.refundSomehow(s) })
	}
}

func (w *cashWorld) awaitMoney(s *sale) (came bool) {
	for giveUp := w.now.Add(2 * accountLife); w.now.Before(giveUp); w.sleep(between(w.rng, time.Second, time.Minute)) {
		if w.entries(s.OrderNo).Net() > 0 {
			return true
		}
	}
	return false
}

// chooseInWindow adds what the buyer chooses in the payment window.
func (w *cashWorld) chooseInWindow(g *fakepg.Gateway, purchase *fakepg.Purchase) {
	if !g.Traits().IssuesReceipts {
		return
	}
	if purchase.Method == fakepg.Card && w.chance(0.5) {
		purchase.Method, purchase.Funding = fakepg.EasyPay, fakepg.FundedByMoney
	}
	purchase.CashReceipt = w.chance(0.25)
	if purchase.CashReceipt {
		purchase.ReceiptDelaySeconds = int64(pick(w.rng, 0, 0, 5*time.Minute, 3*time.Hour) / time.Second)
	}
	purchase.Escrow = g.Traits().HasEscrow && w.restores == nil && w.chance(0.25)
	if purchase.Escrow {
		purchase.EscrowProducts = pick(w.rng, 1, 1, 3)
	}
}

func (w *cashWorld) refundSomehow(s *sale) {
	amount := pick(w.rng, 1500, 3000, 3000, 4000, s.amount)
	switch pick(w.rng, "api", "api", "api", "console", "manual", "mistyped") {
	case "api":
		w.refund(s, amount, false, w.somePatience())
	case "console":
		if g, p := w.latestPayment(s.OrderNo); g != nil {
			_, _ = g.ConsoleRefund(p.Key, amount) // refused if less is left, or by the escrow
		}
	case "manual":
		if id, send := w.refunder(s, refundPlan{amount: amount, manual: true}); w.refundIsPaid(s, id, send) {
			w.transfer(transfer{orderNo: s.OrderNo, refundID: id, amount: amount})
		}
	case "mistyped":
		w.mistypeRefund(s)
	}
}

// latestPayment returns the order's latest payment that has held money. g is nil if there is none.
func (w *cashWorld) latestPayment(orderNo string) (g *fakepg.Gateway, p fakepg.Payment) {
	for _, e := range w.entries(orderNo) {
		if holder := w.gatewayWith(e.Key); e.Amount > 0 && e.At.After(p.PaidAt) {
			g = holder
			p, _ = holder.Payment(e.Key)
		}
	}
	return g, p
}

// settleCash stops the faults, and judges the world twice: as hanbeon leaves it alone, and after an operator has worked on
// every case. The books are updated in between, so that later changes have to reach them.
func (w *cashWorld) settleCash() {
	w.stopFaults()
	for _, g := range w.gateways {
		g.Heal() // drops the tax office's rejections that have not struck yet
	}
	if w.closesBooks {
		w.updateBooks()
	}
	w.restAndAudit()
	w.judgeCash(w.readOrders(), false)
	if w.closesBooks {
		w.updateBooks()
	}

	for round := 0; round < mostOperatorRounds && w.workCashCases(); round++ {
		w.restAndAudit()
	}
	if w.restores == nil {
		w.judge(true)
	} else {
		w.restores.judgeAtRest()
	}
	w.judgeCash(w.readOrders(), true)
	w.countReceipts()
	w.countEscrows()
}

// restAndAudit lets everything settle. Only the audit finds a console refund whose webhook was lost.
func (w *cashWorld) restAndAudit() {
	w.runFor(settleWithin)
	disputed := w.findDisputedDays(w.entries(""))
	w.runFor(receiptsSettleWithin)
	w.differences = w.auditDays(disputed)
}

// countReceipts counts from the gateways' ledgers, so that a test can see that each kind of trouble has really happened.
func (w *cashWorld) countReceipts() {
	for _, name := range gatewayNames {
		for _, receipt := range w.gateways[name].Receipts("") {
			issuer := "hanbeon's receipts"
			if receipt.ByGateway() {
				issuer = "the gateways' receipts"
			}
			w.tallyCash(issuer)
			if receipt.ShownAt.After(receipt.Issue().At) {
				w.tallyCash(issuer + ": shown late")
			}
			for _, row := range receipt.Rows {
				switch rejected := row.Answer == fakepg.TaxRejected; {
				case !row.Cancel && rejected:
					w.tallyCash(issuer + ": issues rejected")
				case row.Cancel && rejected && receipt.Issue().Answer != fakepg.TaxRejected:
					w.tallyCash(issuer + ": cancels rejected")
				case row.Cancel && row.Ref == fakepg.ConsoleRef:
					w.tallyCash(issuer + ": cancels in the console")
				case row.Cancel:
					w.tallyCash(issuer + ": cancels")
				}
			}
		}
	}
	for _, call := range w.calls {
		if isCashCall(call.op) && call.fault != noFault {
			w.tallyCash("faults at " + string(call.op))
		}
	}
}

func isCashCall(op fakepg.Op) bool {
	return isReceiptCall(op) || op == fakepg.OpEscrowLookUp || op == fakepg.OpDelivery || op == fakepg.OpDeliveryCorrection
}

func isReceiptCall(op fakepg.Op) bool {
	return op == fakepg.OpReceiptIssue || op == fakepg.OpReceiptCancel || op == fakepg.OpReceiptList || op == fakepg.OpReceiptLookUp
}

func (w *cashWorld) countEscrows() {
	for _, auth := range w.authentications {
		if p, _ := auth.gateway.Payment(auth.key); p.Held.Key != "" {
			w.tallyCash("escrows at the end: " + string(p.Held.Status))
			w.report.Cash["deliveries"] += len(p.Held.Deliveries)
		}
	}
}
