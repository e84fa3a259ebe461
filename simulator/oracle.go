package simulator

import (
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/finance/audit"
)

// The oracle compares the JSON that callers saw with the simulated gateways' ledgers and the injected faults.
// It never asks production code what the right answer is. judge, below, starts the checks of a world at rest. The
// files whose names start with "oracle" each hold the checks of one subject.

// evidence is what the oracle has gathered.
type evidence struct {
	callLog
	sales           []*sale
	authentications []*authentication
	// delivered holds the ids of the events that reached the shop.
	delivered map[string]bool
	// outcomes holds the first outcome of each request, by its order and body.
	outcomes map[string]answer
	// ledgers holds each order's entries as they were last shown.
	ledgers map[string][]entryJSON
	// bank holds the transfers that the operators really made.
	bank []transfer
	// manualRefunds holds the refunds that the shop or an operator said were paid by hand.
	manualRefunds map[refundKey]bool
	// vouchedFor holds the orders on which an operator has sent the finding "returned".
	vouchedFor map[string]bool
	// differences holds what the last audit found.
	differences []audit.Difference

	subscribers []*subscriber
	memberships []*membership
	// cardLostAt has the earliest time at which each card, by its id, may have become unusable.
	cardLostAt map[string]time.Time
	// chargeErrors holds the error codes with which the gateway has answered each charge, by its pgOrderId.
	chargeErrors map[string][]string
	// intents holds the stored intents of each charge, by its pgOrderId.
	intents map[string]*chargeIntents
	// cancelIntents holds the attempts for which an intent to cancel in full has ever been stored.
	cancelIntents map[string]bool
	// refundSends holds the sends of each refund at the gateways that do not deduplicate cancels.
	refundSends map[refundKey]refundSend
}

func newEvidence() evidence {
	return evidence{
		delivered: map[string]bool{}, outcomes: map[string]answer{}, ledgers: map[string][]entryJSON{},
		vouchedFor: map[string]bool{}, manualRefunds: map[refundKey]bool{},
		intents: map[string]*chargeIntents{}, cancelIntents: map[string]bool{}, refundSends: map[refundKey]refundSend{},
		cardLostAt: map[string]time.Time{}, chargeErrors: map[string][]string{},
		callLog: callLog{visits: map[visitKey]visit{}},
	}
}

// readOrders reads every order through the API. Only the list of order numbers comes from the store.
func (w *world) readOrders() (records []orderJSON) {
	for order := range w.store.All {
		records = append(records, orderJSON{OrderNo: order.OrderNo})
	}
	for i, r := range records {
		w.read(orderRoute, r.OrderNo, &records[i])
	}
	return records
}

// judge checks a world at rest. Before the audit, it checks only what must hold without an audit: no outcome
// is unknown, and the gateway holds no money that should have been returned.
func (w *world) judge(afterAudit bool) {
	records := w.readOrders()
	w.judgeNoneLost(records)
	for _, r := range records {
		w.judgeEntriesUnchanged(r)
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
func (w *world) judgeNoneLost(records []orderJSON) {
	for _, s := range w.sales {
		if !slices.ContainsFunc(records, func(r orderJSON) bool { return r.OrderNo == s.OrderNo }) {
			w.violate("G4", s.OrderNo, "the order was created, and is no longer stored")
		}
	}
}

// judgeSettled checks G4: with no caller, each unknown outcome has been settled or has a case.
func (w *world) judgeSettled(r orderJSON) {
	for _, a := range r.Attempts {
		unsettled := a.Status == "IN_PROGRESS" || a.Status == "NET_CANCELING" || a.Status == "WAITING_FOR_DEPOSIT" ||
			a.Reversal != nil && a.Reversal.Status == "PENDING"
		if unsettled && !r.hasOpenCase("stray_money", a.PGOrderID) {
			w.violate("G4", r.OrderNo, "%s is still %s, with no alarm", a.PGOrderID, a.Status)
		}
	}
	// judgeAlarms checks that each of these cases has a cause.
	reported := func(a attemptJSON) bool {
		sentOnce := !w.gateways[a.Gateway].Traits().DeduplicatesCancels
		return a.Status == "COMPLETED" && (r.hasOpenCase("ambiguous_refund", a.PGOrderID) || sentOnce && r.hasOpenCase("overdue", a.PGOrderID))
	}
	// comeToRest does not wait for an order that has an open case. So if an earlier refund has failed with a case, a later
	// refund can be judged before its own overdue case is due.
	earlierFailed := slices.ContainsFunc(r.Cases, func(c caseJSON) bool { return c.Kind == "refund_failed" && c.isOpen() })
	notOverdueYet := earlierFailed && slices.ContainsFunc(r.Refunds, func(f refundJSON) bool {
		return f.Status == "IN_PROGRESS" && w.now.Sub(f.RequestedAt) < overdueAfter+longestLag
	})
	if r.hasUnknownRefund() && !slices.ContainsFunc(r.Attempts, reported) && !notOverdueYet {
		w.violate("G4", r.OrderNo, "a refund is still unknown, with no alarm")
	}
	if r.Status == "OPEN" && !w.isOpenAfterClosedAccount(r) {
		w.violate("G4", r.OrderNo, "the order never expired")
	}
}

// isOpenAfterClosedAccount reports whether an order is in the half hour that its buyer gets to pay another way, once
// hanbeon has learnt from the gateway that the order's virtual account is closed.
func (w *world) isOpenAfterClosedAccount(r orderJSON) bool {
	learntAt := r.ExpiresAt.Add(-30 * time.Minute)
	return !r.ExpiresAt.Before(w.now) && slices.ContainsFunc(r.Attempts, func(a attemptJSON) bool {
		asked := w.callsAbout(a, span{learntAt.Add(-longestLag), learntAt.Add(maxSkew)})
		return a.Status == "FAILED" && w.gatewayPayment(a).Method == fakepg.VirtualAccount && len(asked) > 0
	})
}

func count[T any](items []T, match func(T) bool) (n int) {
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}
