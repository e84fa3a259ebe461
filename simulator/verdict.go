package simulator

import (
	"net/http"
	"slices"
	"strings"

	"hanbeon/sandbox/fakenicepay"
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

// records reads every order as the shop would.
func (w *world) records() (records []record) {
	for order := range w.store.All {
		records = append(records, record{OrderNo: order.OrderNo})
	}
	for i, r := range records {
		w.read("GET /orders/{orderNo}", r.OrderNo, &records[i])
	}
	return records
}

// judge checks a world at rest. Before the audit it asks only what must hold
// with no help from one: that nothing is unknown, and no money is stranded.
func (w *world) judge(afterAudit bool) {
	records := w.records()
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
		w.judgeLedger(r)
		w.judgeAlarms(r)
		w.report.Orders[r.Status]++
		for _, a := range r.Attempts {
			w.report.Attempts[a.Status]++
		}
		for _, s := range w.sales {
			if s.OrderNo == r.OrderNo {
				w.judgePromises(s, r)
			}
		}
	}
}

// judgeSettled is G4: with no caller, each unknown has ended or has its alarm.
func (w *world) judgeSettled(r record) {
	for _, a := range r.Attempts {
		unsettled := a.Status == "IN_PROGRESS" || a.Status == "NET_CANCELING" || a.Status == "WAITING_FOR_DEPOSIT" ||
			a.Reversal != nil && a.Reversal.Status == "PENDING"
		if unsettled && !r.alarmed("stray_money", a.PGOrderID) {
			w.violate("G4", r.OrderNo, "%s is still %s, with no alarm", a.PGOrderID, a.Status)
		}
		if a.Status == "COMPLETED" && r.refunding() && !r.alarmed("ambiguous_refund", a.PGOrderID) {
			w.violate("G4", r.OrderNo, "a refund is still unknown, with no alarm")
		}
	}
	if r.Status == "OPEN" {
		w.violate("G4", r.OrderNo, "the order never expired")
	}
}

// judgeMoney is G1 and G6, payment by payment.
func (w *world) judgeMoney(records []record, afterAudit bool) {
	for _, r := range records {
		if n := r.attempts("COMPLETED"); n > 1 {
			w.violate("G1", r.OrderNo, "%d attempts are COMPLETED", n)
		}
	}
	for _, auth := range w.authentications {
		p, _ := auth.gateway.Payment(auth.key)
		// Ours have a ref; the console's have none. Refunds carry their own reason.
		unasked := slices.ContainsFunc(p.Cancels, func(e fakepg.Entry) bool {
			return e.Kind == fakepg.Cancel && e.Ref != "" && !strings.HasPrefix(e.Reason, "refund-")
		})
		if auth.foreign {
			if len(p.Cancels) > 0 {
				w.violate("G6", holderOf(records, auth.key), "another system's payment %s was cancelled", p.OrderID)
			}
			continue
		}
		var want int64
		paid, excused := false, false
		for _, r := range records {
			for _, a := range r.Attempts {
				if a.PaymentKey != auth.key || a.Gateway != auth.gateway.Name() {
					continue
				}
				excused = excused || r.alarmed("stray_money", a.PGOrderID) || r.alarmed("ambiguous_refund", a.PGOrderID)
				// Money that an operator has paid back stays at the gateway, and G9 weighs it.
				excused = excused || a.Reversal != nil && a.Reversal.Status == "MANUAL"
				if a.Status == "COMPLETED" {
					paid, want = true, want+r.Amount+r.sum(a.PGOrderID, func(e entryJSON) bool { return e.RefundID != "" && e.Via == "gateway" })
					if p.OrderID != a.PGOrderID || p.Amount != r.Amount {
						w.violate("G3", r.OrderNo, "%s is COMPLETED by a payment of %d for %s", a.PGOrderID, p.Amount, p.OrderID)
					}
				}
				// One quirk lets a gateway call a payment failed and then approve it, and a charge can come very late.
				if a.Status == "FAILED" && p.Method == fakepg.Card && p.OrderID == a.PGOrderID && p.Status == fakepg.Paid && !w.cameLate(p) &&
					!auth.gateway.Has(fakenicepay.ShowsUnapprovedAsFailed) {
					w.violate("G3", r.OrderNo, "%s is FAILED, and was charged", a.PGOrderID)
				}
			}
		}
		switch {
		case paid && unasked:
			w.violate("G6", p.OrderID, "the payment that paid %s was cancelled, and not by a refund", p.OrderID)
		case p.Balance != want && !excused && (afterAudit || !paid):
			w.violate("G1", p.OrderID, "the gateway holds %d for %s, and the record says %d", p.Balance, p.OrderID, want)
		}
	}
}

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

// judgeRefunds is G7.
func (w *world) judgeRefunds(r record) {
	entries := w.entries(r.OrderNo)
	late := slices.ContainsFunc(r.Cases, func(c caseJSON) bool { return c.Kind == "late_refund" })
	// adopted is a refund that was matched to a cancel that it did not send.
	adopted := func(f refundJSON) bool {
		return f.Status == "COMPLETED" && f.Source == "api" && !slices.ContainsFunc(entries, sentFor(f.RefundID))
	}
	for _, f := range r.Refunds {
		paidAnother := slices.ContainsFunc(r.Refunds, func(other refundJSON) bool { return adopted(other) && other.Amount == f.Amount })
		switch paidOut := count(entries, sentFor(f.RefundID)); {
		case paidOut > 1:
			w.violate("G7", r.OrderNo, "%s moved money %d times", f.RefundID, paidOut)
		case slices.ContainsFunc(entries, func(e fakepg.Entry) bool {
			return sentFor(f.RefundID)(e) && -e.Amount > max(f.Amount, f.RequestedAmount)
		}):
			w.violate("G7", r.OrderNo, "%s took more than was asked", f.RefundID)
		case (f.Status == "FAILED" || f.Source == "manual") && paidOut > 0 && !late && !paidAnother:
			w.violate("G7", r.OrderNo, "%s was reported refused or paid by hand, moved money, and raised no alarm", f.RefundID)
		case adopted(f) && !w.wasPaidOut(r.OrderNo, f):
			w.violate("G7", r.OrderNo, "%s is COMPLETED, and moved no money", f.RefundID)
		case adopted(f):
			w.report.Limits["NICEPAY refund matched to another cancel of its amount"]++
		}
	}
	if total := r.refunded("api", "manual"); total > r.Amount && !slices.ContainsFunc(entries, is(fakepg.DepositReversal)) {
		w.violate("G7", r.OrderNo, "the shop was let refund %d of %d", total, r.Amount)
	}
}

func is(kind fakepg.Kind) func(fakepg.Entry) bool {
	return func(e fakepg.Entry) bool { return e.Kind == kind }
}

// judgeEvents is G8: one event for each change, none for what did not happen,
// each delivered, and the last one telling the truth.
func (w *world) judgeEvents(r record) {
	emitted := map[string]int{}
	for i, e := range r.Events {
		emitted[e.Type]++
		if e.Data.Sequence != i+1 || !w.delivered[e.ID] {
			w.violate("G8", r.OrderNo, "event %s is out of sequence, or was never delivered", e.ID)
		}
	}
	refunds := func(status string) int {
		return count(r.Refunds, func(f refundJSON) bool { return f.Status == status })
	}
	closed := count([]string{"CANCELED", "EXPIRED"}, func(status string) bool { return status == r.Status })
	entries := w.entries(r.OrderNo)
	if emitted["payment.completed"]-emitted["payment.deposit_reversed"] != r.attempts("COMPLETED") ||
		emitted["payment.deposit_reversed"] > count(entries, is(fakepg.DepositReversal)) ||
		emitted["payment.completed"] > count(entries, is(fakepg.Charge))+count(entries, is(fakepg.Deposit)) ||
		emitted["payment.failed"] != r.attempts("FAILED") || emitted["payment.net_canceled"] != r.attempts("NET_CANCELED") ||
		emitted["payment.abandoned"] > r.attempts("NET_CANCELED")+r.attempts("NET_CANCELING") ||
		emitted["refund.completed"] != refunds("COMPLETED") || emitted["refund.failed"] != refunds("FAILED") ||
		emitted["order.canceled"]+emitted["order.expired"] != closed {
		w.violate("G8", r.OrderNo, "the events %v do not add up to the record and the ledger", emitted)
	}
	if n := len(r.Events); n > 0 && r.Status != "PROCESSING" {
		if last := r.Events[n-1].Data; last.OrderStatus != r.Status || last.RefundedAmount != r.RefundedAmount {
			w.violate("G8", r.OrderNo, "the last event says %s, and the order is %s", last.OrderStatus, r.Status)
		}
	}
}

// judgePromises holds the record to what callers were told, and asks again.
func (w *world) judgePromises(s *sale, r record) {
	for _, a := range r.Attempts {
		if slices.Contains(s.approved, a.PGOrderID) && a.VirtualAccount == nil && a.Status != "COMPLETED" {
			w.violate("G1", r.OrderNo, "the buyer was told that %s was paid, and it is %s", a.PGOrderID, a.Status)
		}
	}
	for _, again := range s.decided {
		if got := w.send(again); got != w.outcomes[s.OrderNo+again.body] {
			w.violate("G5", s.OrderNo, "hours later, %s answered otherwise: %d %s", again.route, got.status, got.body)
		}
	}
}
