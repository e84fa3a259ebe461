package payment

import (
	"fmt"
	"slices"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
)

// reportBounce opens a case for a refund whose bank transfer has not reached the buyer. Every later look-up
// shows the same failure, so the event is emitted only when the case first names the refund.
func (o *Order) reportBounce(a *Attempt, r *Refund, at clock.Moment) {
	reported := o.bounceReported(r)
	o.OpenCase(Case{Kind: CaseRefundBounced, Subject: a.PGOrderID, Detail: bounceDetail(r)}, at)
	if !reported && o.bounceReported(r) {
		o.emit(Event{Type: EventRefundBounced, PGOrderID: a.PGOrderID, RefundID: r.RefundID, RefundAmount: r.Amount}, at)
	}
}

// latestTransferredRefund returns the refund that the gateway's transfer status is about. The gateway has one
// such status for the whole payment, so this is the latest refund that the gateway has paid. If no cancel is
// recorded yet, it is the latest refund of any kind. The order must have a refund.
func (o *Order) latestTransferredRefund() *Refund {
	for i := range slices.Backward(o.Refunds) {
		if o.Refunds[i].CancelID != "" {
			return &o.Refunds[i]
		}
	}
	return &o.Refunds[len(o.Refunds)-1]
}

// bounceDetail is the text of a refund_bounced case. Do not reword it: bounceReported compares it with the text of stored
// cases, which is the only link from such a case to its refund.
func bounceDetail(r *Refund) string {
	return text.TruncateBytes(fmt.Sprintf("a refund's bank transfer, up to refund %q, has not reached the buyer", r.RefundID), text.MaxMessageBytes)
}

// HasBouncedRefund reports whether the bank transfer of one of the attempt's refunds has not reached the
// buyer. It is true until an operator resolves the refund_bounced case.
func (o *Order) HasBouncedRefund(a *Attempt) bool {
	return o.Cases.FindOpen(caseAbout(CaseRefundBounced, a)) != nil
}

// bounceReported reports whether the open refund_bounced case names this refund.
func (o *Order) bounceReported(r *Refund) bool {
	c := o.Cases.FindOpen(caseAbout(CaseRefundBounced, o.Attempt(r.PGOrderID)))
	return c != nil && c.Detail == bounceDetail(r)
}

// followReturnPayout is [Order.followPayout] for an unwanted deposit that was cancelled in the gateway's console.
// That cancel closes the stray_money case, so without a new case nobody would learn that the transfer failed.
func (o *Order) followReturnPayout(a *Attempt, p Snapshot, at clock.Moment) {
	a.ensurePoll().PayoutPending = false
	returned := o.Entries.latestUnreversed(func(e *Entry) bool { return returnOf(a)(e) && !e.ByHand })
	switch {
	case p.Payout == PayoutNone || returned == 0:
	case p.Payout == PayoutPending && at.Now.Sub(o.Entries[returned-1].At) < payoutWithin:
		a.Poll.PayoutPending = true
	default:
		o.OpenCase(Case{Kind: CaseRefundBounced, Subject: a.PGOrderID, Detail: "the bank transfer that returns a deposit has not reached the buyer"}, at)
	}
}
