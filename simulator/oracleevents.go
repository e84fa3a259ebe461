package simulator

import "hanbeon/sandbox/fakepg"

// judgeEvents checks G8. Each change has one event, and no event reports something that did not happen. Every
// event was delivered, and the last event agrees with the order.
func (w *world) judgeEvents(r orderJSON) {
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
func eventsAddUp(emitted map[string]int, r orderJSON, entries fakepg.Entries) bool {
	refunds := func(status string) int {
		return count(r.Refunds, func(f refundJSON) bool { return f.Status == status })
	}
	// A refund that was taken back is FAILED now, and was reported as completed first.
	takenBack := count(r.Refunds, refundJSON.takenBack)
	closed := 0
	if r.Status == "CANCELED" || r.Status == "EXPIRED" {
		closed = 1
	}
	return emitted["payment.completed"]-emitted["payment.deposit_reversed"] == r.attemptCount("COMPLETED") &&
		emitted["payment.deposit_reversed"] <= count(entries, ofKind(fakepg.DepositReversal)) &&
		emitted["payment.completed"] <= count(entries, ofKind(fakepg.Charge))+count(entries, ofKind(fakepg.Deposit)) &&
		emitted["payment.failed"] == r.attemptCount("FAILED") &&
		emitted["payment.net_canceled"] == r.attemptCount("NET_CANCELED") &&
		emitted["payment.abandoned"] <= r.attemptCount("NET_CANCELED")+r.attemptCount("NET_CANCELING") &&
		emitted["refund.completed"] == refunds("COMPLETED")+takenBack &&
		emitted["refund.failed"] == refunds("FAILED")-takenBack &&
		emitted["refund.taken_back"] == takenBack &&
		emitted["order.canceled"]+emitted["order.expired"] == closed
}

// givenUp reports whether an event's retries ran out in the shop's outage, and a case told a person so.
func (w *world) givenUp(r orderJSON, e eventJSON) bool {
	return r.toldPerson("undelivered_event", "") && e.Timestamp.Before(w.outages["shop"].to)
}
