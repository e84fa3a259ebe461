package simulator

import (
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/finance/statement"
)

// Some gateways have no list and send no webhook, so hanbeon learns of a console cancel only by looking the payment
// up. This file checks G9 for those gateways: how soon such a cancel is recorded, and what a statement says of them.

// lookUpAges are the ages of a payment, in days, at which the docs say that the morning's run looks it up. Later ages
// are left to the tests of the books.
var lookUpAges = []int{1, 2, 3, 4, 5, 6, 7, 14, 21, 28, 35}

const (
	// morning is the time of the daily schedule in Korea.
	morning = 6 * time.Hour
	// importWithin is how long after a morning's run a cancel that it found may take to reach the ledger.
	importWithin = 5 * time.Minute
)

func isSilent(g *fakepg.Gateway) bool {
	return !g.Traits().ListsTransactions && !g.Traits().SendsWebhooks
}

// recordedBy returns the time by which a console cancel must be in the ledger. It is zero if that is after the last
// of lookUpAges.
func recordedBy(paidAt, canceledAt time.Time) time.Time {
	for _, age := range lookUpAges {
		if run := fakepg.DayOf(paidAt).AddDate(0, 0, age).Add(morning); run.After(canceledAt.Add(longestGatewayLag)) {
			return run.Add(importWithin)
		}
	}
	return time.Time{}
}

// followLateCancels runs the daily schedule up to an age of lookUpAges. Meanwhile people cancel parts of the silent
// gateways' payments in the console. Nothing else looks those payments up.
func (w *world) followLateCancels(lastAge int) {
	var sales []attemptJSON
	for _, r := range w.readOrders() {
		i := slices.IndexFunc(r.Attempts, func(a attemptJSON) bool { return a.Status == "COMPLETED" && isSilent(w.gateways[a.Gateway]) })
		if i >= 0 && !slices.ContainsFunc(r.Cases, caseJSON.isOpen) {
			sales = append(sales, r.Attempts[i])
		}
	}
	lastCancel := fakepg.DayOf(w.start).AddDate(0, 0, lastAge)
	if len(sales) == 0 || !w.now.Before(lastCancel) {
		return
	}
	for _, a := range sales {
		w.startActor(between(w.rng, 0, lastCancel.Sub(w.now)), func() { w.cancelLate(a) })
	}
	for !w.actorsAreDone() {
		run := fakepg.DayOf(w.now.Add(-morning)).AddDate(0, 0, 1).Add(morning)
		w.sleep(run.Sub(w.now))
		w.runDaily()
		for w.now.Before(run.Add(importWithin + time.Minute)) {
			w.tick()
		}
	}
}

func (w *world) cancelLate(a attemptJSON) {
	p, err := w.gateways[a.Gateway].ConsoleRefund(a.PaymentKey, 500)
	if err != nil {
		return // nothing is left
	}
	w.sleep(recordedBy(p.PaidAt, w.now).Sub(w.now))
	var r orderJSON
	w.read(orderRoute, orderNoIn(a.PGOrderID), &r)
	if entered := r.sumEntries(a.PGOrderID, r.shownByGateway); entered != p.Balance {
		w.violate("G9", a.PGOrderID, "a console cancel left %d, and when it was due the entries add up to %d", p.Balance, entered)
	}
	w.report.Books["late console cancels recorded in time"]++
}

// judgeUnlisted checks a statement for the gateways that have no settlement list. Their fees and payouts must be
// unknown, and not zero. They must not keep a month that has ended from becoming final.
func (w *world) judgeUnlisted(report statement.Report, ended, hasAmbiguousRefund bool) {
	// mayWait is set if something else can rightly keep the month from becoming final.
	mayWait, hasUnlisted := false, false
	for _, name := range gatewayNames {
		mayWait = mayWait || w.gateways[name].Has(fakepg.HasNoSettlements)
	}
	for _, totals := range report.Gateways {
		if w.gateways[string(totals.Gateway)].Traits().ListsSettlements {
			mayWait = mayWait || totals.EntriesWithoutRow > 0
			continue
		}
		// A month with nothing but manual refunds has no fees, which is a known figure.
		if !slices.ContainsFunc(w.gateways[string(totals.Gateway)].Entries(""), func(e fakepg.Entry) bool { return monthOf(e.At) == string(report.Month) }) {
			continue
		}
		hasUnlisted = true
		if totals.Fees != nil || totals.FeeVAT != nil || totals.Payout != nil {
			w.violate("G9", "", "the statement of %s states fees or a payout that %s has never given", report.Month, totals.Gateway)
		}
	}
	// judgeStatedDifferences judges each row with no entry. Once the faults are over, an outcome can stay unknown
	// only while a person has been asked about it.
	askedAbout := func(orderNo string) bool {
		return slices.ContainsFunc(w.readOrders(), func(r orderJSON) bool { return r.OrderNo == orderNo && slices.ContainsFunc(r.Cases, caseJSON.isOpen) })
	}
	mayWait = mayWait || report.UnmatchedRows > 0 || slices.ContainsFunc(report.UnknownOutcomes, askedAbout)
	switch {
	case !hasUnlisted || !ended || mayWait || hasAmbiguousRefund:
	case report.Final:
		w.report.Books["final months with unknown fees"]++
	default:
		w.violate("G9", "", "the statement of %s is not final, and waits for no settlement row: unknown outcomes %v, undecided receipts %d",
			report.Month, report.UnknownOutcomes, report.UndecidedReceipts)
	}
}
