package simulator

import (
	"slices"
	"strings"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

// Some gateways pay every cancel that they receive, as long as the balance allows. This file checks G7 there, at
// the moment when a refund is sent: a check of the ledger would pass whenever a fault had stopped the first send.

// refundSend is what is known of the sends of one refund.
type refundSend struct {
	ref, paymentKey string
	// leavesBalance is set if the gateway held more than the refund's amount when it was first sent.
	leavesBalance bool
	// mayBePaid is set once a send has had any other answer than "too many requests".
	mayBePaid bool
	// unanswered is set if a fault kept the gateway's answer from hanbeon.
	unanswered bool
}

// refundSentAs returns the stored refund that a cancel is sent for, or nil. It reads only fields of the record.
func (p *process) refundSentAs(call fakepg.Call) *payment.Refund {
	if call.Op != fakepg.OpCancel {
		return nil
	}
	order := p.store.order(orderNoIn(call.Ref))
	if order == nil {
		return nil
	}
	if i := slices.IndexFunc(order.Refunds, func(r payment.Refund) bool { return isRefOf(r, call.Ref) }); i >= 0 {
		return &order.Refunds[i]
	}
	return nil
}

// isRefOf reports whether a cancel's ref is the refund's, with or without the suffix that a deferral adds.
func isRefOf(r payment.Refund, ref string) bool {
	return r.Ref != "" && strings.HasPrefix(ref+"-", r.Ref+"-")
}

// checkResend requires that a refund that leaves a balance is never sent again while an earlier send may be paid.
func (w *world) checkResend(g *fakepg.Gateway, call fakepg.Call, r *payment.Refund, fault Fault) {
	if g.Traits().DeduplicatesCancels {
		return
	}
	id := refundKey{orderNoIn(r.Ref), r.RefundID}
	sent := w.refundSends[id]
	if sent.ref != r.Ref { // after a restore, a refund id that was lost is a new refund to hanbeon
		held, _ := g.Payment(call.PaymentKey)
		sent = refundSend{ref: r.Ref, paymentKey: call.PaymentKey, leavesBalance: int64(r.Amount) < held.Balance}
	}
	if sent.leavesBalance && sent.mayBePaid {
		w.violate("G7", call.OrderID, "%s was sent twice to a gateway that could pay it twice", r.RefundID)
	}
	sent.mayBePaid = sent.mayBePaid || fault != throttling && fault != toldLater
	sent.unanswered = slices.Contains([]Fault{lostRequest, lostReply, timeout, lateArrival, slowEffect, deathBefore, deathAfter, garbage, outage}, fault)
	w.refundSends[id] = sent
}

// withReasonInLedger returns a stand-in for call.Do that writes the refund's reason into the ledger. The oracle finds a
// refund's cancel by that reason, which some gateways do not take.
func withReasonInLedger(g *fakepg.Gateway, call fakepg.Call, reason string) func() fakepg.Reply {
	return func() fakepg.Reply {
		before, _ := g.Payment(call.PaymentKey)
		reply := call.Do()
		if after, _ := g.Payment(call.PaymentKey); len(after.Cancels) > len(before.Cancels) {
			g.LabelLastCancel(call.PaymentKey, reason)
		}
		return reply
	}
}

// checkRefundsBlocked requires that no refund of the shop is stored while another has an unknown outcome.
func (w *world) checkRefundsBlocked(order *payment.Order) {
	unknown := slices.IndexFunc(order.Refunds, func(r payment.Refund) bool { return r.Status == "IN_PROGRESS" })
	if unknown >= 0 && slices.ContainsFunc(order.Refunds[unknown+1:], func(r payment.Refund) bool { return r.Source != "gateway" }) {
		w.violate("G7", order.OrderNo, "a refund was stored while the outcome of %s was unknown", order.Refunds[unknown].RefundID)
	}
}
