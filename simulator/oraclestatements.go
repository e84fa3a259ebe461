package simulator

import (
	"slices"
	"strconv"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/store/memory"
)

// paymentMonth identifies one payment in one month.
type paymentMonth struct{ key, month string }

// share sums a payment's month: the money in, the money back, and the gateway's fee and payout for both.
type share struct{ in, out, fee, payout int64 }

func (s share) plus(amount, fee, payout int64) share {
	return share{s.in + max(amount, 0), s.out + min(amount, 0), s.fee + fee, s.payout + payout}
}

// closeBooks judges the statements of a world that has made none so far.
func (w *world) closeBooks() {
	rowsWithin := w.addSettlementQuirks()
	if w.chance(0.125) {
		w.followLateCancels(pick(w.rng, 7, 7, 28))
	}
	w.judgeStatements(rowsWithin)
}

// judgeStatements checks G9 for the monthly statements. It waits until the gateways list every settlement row.
// Each statement must then show the same money, fee and payout for each payment as its gateway does.
func (w *world) judgeStatements(rowsWithin time.Duration) {
	last, keptDaily := w.now, w.books != nil
	w.sleep(rowsWithin)
	if keptDaily {
		w.updateBooks()
	} else {
		w.books = new(memory.Files)
	}

	orders := w.readOrderFacts()
	stated, opening := map[paymentMonth]share{}, int64(0)
	var differences []statedDifference
	var statements []madeStatement
	for _, month := range monthsBetween(w.start, last) {
		made := w.statementOf(books.Month(month), w.books)
		statements = append(statements, made)
		w.judgeUnlisted(made.report, month < monthOf(w.now), orders.ambiguousWithNoList)
		if made.report.Final && slices.ContainsFunc(orders.refundsUnknownSince, func(at time.Time) bool { return monthOf(at) <= month }) {
			w.violate("G9", "", "the statement of %s is final, and the outcome of a refund is unknown", month)
		}
		w.addStatedShares(stated, month, made, orders)
		w.judgeTotals(month, made, opening)
		opening = int64(made.report.Receivable.Closing)
		for _, d := range made.differences {
			// A statement rightly reports an operator's word that no settlement row confirms.
			if !orders.unshown[d.entryID] {
				differences = append(differences, d)
			}
		}
	}
	w.judgeStatedDifferences(differences, w.compareShares(stated, orders.ambiguous))
	if keptDaily {
		w.judgeRemakes(statements)
	}
}

// orderFacts is what the checks of the statements take from the orders.
type orderFacts struct {
	// sold holds the keys of the payments that paid an order, and ambiguous those with an open ambiguous_refund case.
	sold, ambiguous map[string]bool
	// ambiguousWithNoList is set if such a case is at a gateway with no settlement list. That gateway may hold less
	// than the books say.
	ambiguousWithNoList bool
	// unshown holds the ids of the entries whose money no gateway has shown. They have no settlement row.
	unshown map[string]bool
	// refundsUnknownSince has the time of the request of each refund whose outcome is still unknown.
	refundsUnknownSince []time.Time
}

func (w *world) readOrderFacts() orderFacts {
	facts := orderFacts{sold: map[string]bool{}, ambiguous: map[string]bool{}, unshown: map[string]bool{}}
	for _, r := range w.readOrders() {
		for _, f := range r.Refunds {
			if f.Status == "IN_PROGRESS" {
				facts.refundsUnknownSince = append(facts.refundsUnknownSince, f.RequestedAt)
			}
		}
		for _, e := range r.Entries {
			facts.unshown[e.EntryID] = !r.shownByGateway(e)
		}
		for _, a := range r.Attempts {
			if a.Status == "COMPLETED" {
				facts.sold[a.PaymentKey] = true
			}
			if r.hasOpenCase("ambiguous_refund", a.PGOrderID) {
				facts.ambiguous[a.PaymentKey] = true
			}
			if facts.ambiguous[a.PaymentKey] && !w.gateways[a.Gateway].Traits().ListsSettlements {
				facts.ambiguousWithNoList = true
			}
		}
	}
	return facts
}

// addStatedShares adds to stated each line of a statement whose money a gateway has moved. It requires that money coming
// in counts as a sale exactly if it paid an order.
func (w *world) addStatedShares(stated map[paymentMonth]share, month string, made madeStatement, orders orderFacts) {
	for _, e := range made.entries {
		if e["class"] == "undone" || e["byHand"] != "false" || orders.unshown[e["entryId"]] {
			continue
		}
		amount, at := parseWon(e["amount"]), paymentMonth{e["paymentKey"], month}
		stated[at] = stated[at].plus(amount, parseWon(e["fee"]), parseWon(e["payout"]))
		if amount > 0 && orders.sold[at.key] != (e["class"] == "sale") {
			w.violate("G9", e["orderNo"], "the statement counts %s as %s", e["entryId"], e["class"])
		}
	}
}

// judgeTotals requires that a statement's totals agree with its own lines. opening is the receivable with which the month
// before closed.
func (w *world) judgeTotals(month string, made madeStatement, opening int64) {
	var charged, refunded int64
	for _, e := range made.entries {
		switch e["class"] {
		case "sale":
			charged += parseWon(e["amount"])
		case "refund":
			refunded -= parseWon(e["amount"])
		}
	}
	totals, r := made.report.Totals, made.report.Receivable
	if int64(totals.Charged) != charged || int64(totals.Refunded) != refunded || int64(r.Opening) != opening ||
		r.Opening+r.Sales-r.Refunds+r.NoSale-r.Fees-r.Payout-r.Other != r.Closing {
		w.violate("G9", "", "the statement of %s does not add up: %+v, %+v", month, totals, r)
	}
	if made.report.Differences != len(made.differences) {
		w.violate("G9", "", "the statement of %s counts %d differences, and lists %d", month, made.report.Differences, len(made.differences))
	}
}

// judgeStatedDifferences accepts a difference only if it is a settlement row with no entry, and belongs to a
// payment whose entries are incomplete for a known reason. It also accepts a missing row while the money is in escrow.
func (w *world) judgeStatedDifferences(differences []statedDifference, incomplete map[string]bool) {
	for _, d := range differences {
		if d.kind == "row_overdue" && w.isKeptInEscrow(d.paymentKey) {
			continue
		}
		if d.kind != "row_with_no_entry" || !incomplete[d.paymentKey] {
			w.violate("G9", d.pgOrderID, "a statement reports %s for the payment %s, with no cause", d.kind, d.paymentKey)
		}
	}
}

// compareShares compares the statements with the gateways' settlements, for each payment and month. It returns
// the keys of the payments whose entries are incomplete, because a refund is ambiguous or a deposit is hidden.
func (w *world) compareShares(stated map[paymentMonth]share, ambiguous map[string]bool) (incomplete map[string]bool) {
	incomplete = map[string]bool{}
	for _, name := range gatewayNames {
		g := w.gateways[name]
		ledger, all := settledShares(g)
		for _, at := range all {
			switch p, _ := g.Payment(at.key); {
			case stated[at] == ledger[at]:
			case g.HasAny(g.Traits().HidesCancelAmounts) && spansMonths(p.Cancels) && stated[at].in == ledger[at].in && totalOut(stated, at.key) == totalOut(ledger, at.key):
				w.report.Limits["month misstated, since cancels of two months were found together as one sum"]++
			case ambiguous[at.key] && stated[at].in == ledger[at].in && stated[at].out > ledger[at].out:
				incomplete[at.key] = true // the cancels that could be the ambiguous refund are not entered yet
			case stated[at] == (share{}) && w.isHiddenDeposit(g, p):
				if !incomplete[at.key] {
					w.report.Limits["deposit and refund that no reply of the gateway could show"]++
				}
				incomplete[at.key] = true
			default:
				w.violate("G9", p.OrderID, "for %s the statement has %+v, and the gateway %+v", at.month, stated[at], ledger[at])
			}
		}
		for _, at := range all {
			delete(stated, at)
		}
	}
	for at, s := range stated {
		var subject string
		if g := w.gatewayWith(at.key); g != nil {
			p, _ := g.Payment(at.key)
			subject = p.OrderID
		}
		w.violate("G9", subject, "for %s the statement has %+v under %s, and no gateway has anything", at.month, s, at.key)
	}
	return incomplete
}

// settledShares sums a gateway's own figures for the shop's payments. inOrder has the key of each movement of money,
// so that the first violation does not depend on the order of a map.
func settledShares(g *fakepg.Gateway) (shares map[paymentMonth]share, inOrder []paymentMonth) {
	shares = map[paymentMonth]share{}
	for _, s := range slices.Concat(g.Settled(), keptInEscrow(g)) {
		if !isOurs(s.OrderID) {
			continue
		}
		at := paymentMonth{s.Key, monthOf(s.At)}
		if !g.Traits().ListsSettlements || g.Has(fakepg.HasNoSettlements) || s.Merged {
			shares[at] = shares[at].plus(s.Amount, 0, 0)
		} else {
			shares[at] = shares[at].plus(s.Amount, s.Fee, s.Payout())
		}
		inOrder = append(inOrder, at)
	}
	return shares, inOrder
}

func (w *world) isKeptInEscrow(paymentKey string) bool {
	g := w.gatewayWith(paymentKey)
	if g == nil {
		return false
	}
	p, _ := g.Payment(paymentKey)
	return p.Escrow && p.Held.ConfirmedAt.IsZero() && p.Balance > 0
}

// keptInEscrow returns the movements of the escrows that were never confirmed. They have no fee and no payout.
func keptInEscrow(g *fakepg.Gateway) (kept []fakepg.Settlement) {
	for _, e := range g.Entries("") {
		switch p, _ := g.Payment(e.Key); {
		case !p.Escrow || !p.Held.ConfirmedAt.IsZero() || e.Amount == 0:
		case e.Kind == fakepg.DepositReversal:
			kept = slices.DeleteFunc(kept, func(s fakepg.Settlement) bool { return s.Key == e.Key })
		default:
			kept = append(kept, fakepg.Settlement{Entry: e, Merged: true}) // a merged row states no fee either
		}
	}
	return kept
}

func spansMonths(cancels []fakepg.Entry) bool {
	return len(cancels) > 1 && monthOf(cancels[0].At) != monthOf(cancels[len(cancels)-1].At)
}

// totalOut returns the money that went back of a payment, in all months.
func totalOut(shares map[paymentMonth]share, key string) (total int64) {
	for at, s := range shares {
		if at.key == key {
			total += s.out
		}
	}
	return total
}

func parseWon(cell string) int64 {
	n, _ := strconv.ParseInt(cell, 10, 64) // an empty cell is a figure that is not known
	return n
}

// isHiddenDeposit reports whether a payment meets a known limit. The console refunded a whole deposit whose time passed
// for the time of issue. Either the two times are too close, or hanbeon never learnt the time of issue, and the
// transaction list did not give the deposit's time.
func (w *world) isHiddenDeposit(g *fakepg.Gateway, p fakepg.Payment) bool {
	emptiedInConsole := p.Method == fakepg.VirtualAccount && p.Balance == 0 && len(p.Cancels) == 1 && fromConsole(p.Cancels[0])
	if !emptiedInConsole || len(g.Traits().HidesDepositTime) == 0 {
		return false
	}
	ledger := ledgerOf(g, p)
	neverSeenOpen := func(r orderJSON) bool {
		return slices.ContainsFunc(r.Attempts, func(a attemptJSON) bool { return a.PaymentKey == p.Key && a.Status == "NET_CANCELED" })
	}
	listHidesTime := g.HasAny(g.Traits().HidesDepositTime)
	return depositedWithin(ledger, sameInstant) || listHidesTime && depositedWithin(ledger, overdueAfter) && slices.ContainsFunc(w.readOrders(), neverSeenOpen)
}
