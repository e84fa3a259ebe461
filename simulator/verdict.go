package simulator

import (
	"net/http"
	"slices"
	"strings"

	"hanbeon/sandbox/fakepg"
)

func (w *world) read(route, orderNo string, into any) {
	got := w.send(request{route: route, credential: apiKey, id: orderNo})
	if got.status != http.StatusOK {
		w.violate("G4", orderNo, "%s answered %d with no faults", route, got.status)
		return
	}
	got.into(into)
}

// records reads every order through the API. Only the list of order numbers comes from the store.
func (w *world) records() (records []record) {
	for order := range w.store.All {
		records = append(records, record{OrderNo: order.OrderNo})
	}
	for i, r := range records {
		w.read(orderRoute, r.OrderNo, &records[i])
	}
	return records
}

// judge checks a world at rest. Before the audit, it checks only what must hold without an audit: no outcome
// is unknown, and the gateway holds no money that should have been returned.
func (w *world) judge(afterAudit bool) {
	records := w.records()
	w.judgeNoneLost(records)
	for _, r := range records {
		w.checkEntries(r)
		w.judgeSettled(r)
	}
	w.judgeMoney(records, afterAudit)
	if !afterAudit {
		return
	}
	w.judgeDifferences(records)
	for _, r := range records {
		w.read("GET /orders/{orderNo}/events", r.OrderNo, &r)
		w.judgeRefunds(r)
		w.judgeEvents(r)
		w.judgeTransfers(r)
		w.judgeLedger(r)
		w.judgeOwed(r)
		w.judgeNotGivenUp(r)
		w.judgeAlarms(r)
		w.report.Orders[r.Status]++
		w.countAttempts(r)
		for _, s := range w.sales {
			if s.OrderNo == r.OrderNo {
				w.judgeRetries(s, r)
				w.judgePromises(s, r)
			}
		}
	}
}

// judgeNoneLost requires a record of every order that the shop created. The other checks start from the records,
// so they would not notice a missing order.
func (w *world) judgeNoneLost(records []record) {
	for _, s := range w.sales {
		if !slices.ContainsFunc(records, func(r record) bool { return r.OrderNo == s.OrderNo }) {
			w.violate("G4", s.OrderNo, "the order was created, and is no longer stored")
		}
	}
}

// judgeSettled checks G4: with no caller, each unknown outcome has been settled or has a case.
func (w *world) judgeSettled(r record) {
	for _, a := range r.Attempts {
		unsettled := a.Status == "IN_PROGRESS" || a.Status == "NET_CANCELING" || a.Status == "WAITING_FOR_DEPOSIT" ||
			a.Reversal != nil && a.Reversal.Status == "PENDING"
		if unsettled && !r.alarmed("stray_money", a.PGOrderID) {
			w.violate("G4", r.OrderNo, "%s is still %s, with no alarm", a.PGOrderID, a.Status)
		}
	}
	// judgeAlarms checks that each of these cases has a cause.
	reported := func(a attemptJSON) bool {
		sentOnce := !w.gateways[a.Gateway].Traits().DeduplicatesCancels
		return a.Status == "COMPLETED" && (r.alarmed("ambiguous_refund", a.PGOrderID) || sentOnce && r.alarmed("overdue", a.PGOrderID))
	}
	if r.refunding() && !slices.ContainsFunc(r.Attempts, reported) {
		w.violate("G4", r.OrderNo, "a refund is still unknown, with no alarm")
	}
	if r.Status == "OPEN" {
		w.violate("G4", r.OrderNo, "the order never expired")
	}
}

// judgeMoney checks G1, G3 and G6 for each payment at the gateways.
func (w *world) judgeMoney(records []record, afterAudit bool) {
	for _, r := range records {
		w.judgePaidOnce(r)
	}
	for _, auth := range w.authentications {
		p, _ := auth.gateway.Payment(auth.key)
		if !auth.foreign {
			w.judgeOwnPayment(auth, p, records, afterAudit)
		} else if len(p.Cancels) > 0 {
			w.violate("G6", holderOf(records, auth.key), "another system's payment %s was cancelled", p.OrderID)
		}
	}
}

// judgePaidOnce checks part of G1: an order has at most one COMPLETED attempt.
func (w *world) judgePaidOnce(r record) {
	if n := r.attempts("COMPLETED"); n > 1 {
		w.violate("G1", r.OrderNo, "%d attempts are COMPLETED", n)
	}
}

// judgeOwnPayment compares a payment with each attempt that has its key. A buyer can bring one key to several orders.
func (w *world) judgeOwnPayment(auth *authentication, p fakepg.Payment, records []record, afterAudit bool) {
	var recordedBalance int64
	paidAnOrder, mayDiffer := false, false
	for _, r := range records {
		for _, a := range r.Attempts {
			if a.PaymentKey != auth.key || a.Gateway != auth.gateway.Name() {
				continue
			}
			w.judgeAttemptOutcome(r, a, p)
			// Money that an operator has paid back by hand stays at the gateway. judgeLedger checks those amounts.
			if r.alarmed("stray_money", a.PGOrderID) || r.alarmed("ambiguous_refund", a.PGOrderID) || w.returnedByHand(a.PGOrderID) > 0 {
				mayDiffer = true
			}
			if a.Status == "COMPLETED" {
				paidAnOrder = true
				recordedBalance += r.Amount + r.sum(a.PGOrderID, func(e entryJSON) bool { return e.RefundID != "" && r.shownByGateway(e) })
			}
		}
	}
	// hanbeon's cancels have a ref, and a refund's cancel has the refund id as its reason.
	canceledUnasked := slices.ContainsFunc(p.Cancels, func(e fakepg.Entry) bool {
		return e.Kind == fakepg.Cancel && e.Ref != "" && !strings.HasPrefix(e.Reason, "refund-")
	})
	switch {
	case paidAnOrder && canceledUnasked:
		w.violate("G6", p.OrderID, "the payment that paid %s was cancelled, and not by a refund", p.OrderID)
	case paidAnOrder && !afterAudit: // only the audit finds a console refund whose webhook was lost
	case p.Balance != recordedBalance && !mayDiffer:
		w.violate("G1", p.OrderID, "the gateway holds %d for %s, and the record says %d", p.Balance, p.OrderID, recordedBalance)
	}
}

// judgeAttemptOutcome checks G3: a COMPLETED attempt was paid by its own payment, and a FAILED attempt was not charged.
func (w *world) judgeAttemptOutcome(r record, a attemptJSON, p fakepg.Payment) {
	switch a.Status {
	case "COMPLETED":
		if p.OrderID != a.PGOrderID || p.Amount != r.Amount {
			w.violate("G3", r.OrderNo, "%s is COMPLETED by a payment of %d for %s", a.PGOrderID, p.Amount, p.OrderID)
		}
	case "FAILED":
		g := w.gateways[a.Gateway]
		charged := p.Method != fakepg.VirtualAccount && p.OrderID == a.PGOrderID && p.Status == fakepg.Paid
		// With some quirks, a gateway answers "failed" to a look-up that overtakes the approval, and then approves.
		saidFailed := g.HasAny(g.Traits().CallsUnapprovedFailed) && w.lookedUpBefore(a, p.ApprovedAt)
		if charged && !w.cameLate(p) && !saidFailed {
			w.violate("G3", r.OrderNo, "%s is FAILED, and was charged", a.PGOrderID)
		}
	}
}

// holderOf returns the first order that has an attempt with the payment key, or "".
func holderOf(records []record, key string) string {
	for _, r := range records {
		if slices.ContainsFunc(r.Attempts, func(a attemptJSON) bool { return a.PaymentKey == key }) {
			return r.OrderNo
		}
	}
	return ""
}

func (r record) refunded(sources ...string) (sum int64) {
	for _, f := range r.Refunds {
		if f.Status == "COMPLETED" && slices.Contains(sources, f.Source) {
			sum += f.Amount
		}
	}
	return sum
}

// returnedWrongDeposit reports whether the refund's cancel took exactly a deposit of the wrong sum. The order did not
// keep that deposit, so it had to go back to the buyer anyway.
func returnedWrongDeposit(entries []fakepg.Entry, f refundJSON, orderAmount int64) bool {
	i := slices.IndexFunc(entries, sentFor(f.RefundID))
	return i > 0 && entries[i-1].Kind == fakepg.Deposit && entries[i-1].Amount != orderAmount && entries[i].Amount == -entries[i-1].Amount
}

// judgeRefunds checks G7 against the cancels in the gateways' ledgers.
func (w *world) judgeRefunds(r record) {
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
			return adopted(other) && slices.ContainsFunc(entries, func(e fakepg.Entry) bool { return sentFor(f.RefundID)(e) && other.paidAt(e) })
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
	ofUndoneDeposits := min(r.refunded("manual"), r.Amount*int64(count(entries, is(fakepg.DepositReversal))))
	if total := r.refunded("api", "manual"); total > r.Amount+ofUndoneDeposits {
		w.violate("G7", r.OrderNo, "the shop was let refund %d of %d", total, r.Amount)
	}
}

func is(kind fakepg.Kind) func(fakepg.Entry) bool {
	return func(e fakepg.Entry) bool { return e.Kind == kind }
}

// judgeEvents checks G8. Each change has one event, and no event reports something that did not happen. Every
// event was delivered, and the last event agrees with the order.
func (w *world) judgeEvents(r record) {
	emitted := map[string]int{}
	for i, e := range r.Events {
		emitted[e.Type]++
		if e.Data.Sequence != i+1 || !w.delivered[e.ID] && !w.givenUp(r, e) {
			w.violate("G8", r.OrderNo, "event %s is out of sequence, or was never delivered", e.ID)
		}
	}
	if !eventsAddUp(emitted, r, w.entries(r.OrderNo)) {
		w.violate("G8", r.OrderNo, "the events %v do not add up to the record and the ledger", emitted)
	}
	if n := len(r.Events); n > 0 && r.Status != "PROCESSING" {
		if last := r.Events[n-1].Data; last.OrderStatus != r.Status || last.RefundedAmount != r.RefundedAmount {
			w.violate("G8", r.OrderNo, "the last event says %s, and the order is %s", last.OrderStatus, r.Status)
		}
	}
}

// eventsAddUp reports whether the number of events of each type fits the record and the gateway's ledger.
func eventsAddUp(emitted map[string]int, r record, entries fakepg.Entries) bool {
	refunds := func(status string) int {
		return count(r.Refunds, func(f refundJSON) bool { return f.Status == status })
	}
	// A refund that was taken back is FAILED now, and was reported as completed first.
	takenBack := count(r.Refunds, refundJSON.takenBack)
	closed := 0
	if r.Status == "CANCELED" || r.Status == "EXPIRED" {
		closed = 1
	}
	return emitted["payment.completed"]-emitted["payment.deposit_reversed"] == r.attempts("COMPLETED") &&
		emitted["payment.deposit_reversed"] <= count(entries, is(fakepg.DepositReversal)) &&
		emitted["payment.completed"] <= count(entries, is(fakepg.Charge))+count(entries, is(fakepg.Deposit)) &&
		emitted["payment.failed"] == r.attempts("FAILED") &&
		emitted["payment.net_canceled"] == r.attempts("NET_CANCELED") &&
		emitted["payment.abandoned"] <= r.attempts("NET_CANCELED")+r.attempts("NET_CANCELING") &&
		emitted["refund.completed"] == refunds("COMPLETED")+takenBack &&
		emitted["refund.failed"] == refunds("FAILED")-takenBack &&
		emitted["refund.taken_back"] == takenBack &&
		emitted["order.canceled"]+emitted["order.expired"] == closed
}

// givenUp reports whether an event's retries ran out in the shop's outage, and a case told a person so.
func (w *world) givenUp(r record, e eventJSON) bool {
	return r.reported("undelivered_event", "") && e.Timestamp.Before(w.outages["shop"].to)
}

// judgePromises checks that the record agrees with what callers were told. It then replays each request that
// had an outcome, and requires the same answer.
func (w *world) judgePromises(s *sale, r record) {
	for _, id := range s.approved {
		// A virtual account may go unfunded, so only a charge in the gateway's ledger must stay COMPLETED.
		if a := r.attempt(id); a == nil || a.Status != "COMPLETED" && slices.ContainsFunc(w.entries(id), is(fakepg.Charge)) {
			w.violate("G1", r.OrderNo, "the buyer was told that %s was paid, and the record does not say so", id)
		}
	}
	for _, again := range s.decided {
		if got := w.send(again); got != w.outcomes[s.OrderNo+again.body] && !answersTakeBack(again, got) {
			w.violate("G5", s.OrderNo, "hours later, %s answered otherwise: %d %s", again.route, got.status, got.body)
		}
	}
}
