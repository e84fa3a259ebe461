package payment

import (
	"cmp"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

// refundErrorLimit is the number of error replies after which we give up a refund that no look-up shows.
// Gateways replay an error for the same idempotency key, so more retries would not help.
const refundErrorLimit = 3

// RefundAnswered is phase 2 of a refund: it records the gateway's reply to one send. onlySend is true if no
// other send has used the refund's idempotency key. Only then does a refusal prove that the refund was not
// paid.
func (o *Order) RefundAnswered(answer Answer, onlySend bool, at clock.Moment) {
	r := o.UnsettledRefund()
	if r == nil {
		return
	}
	a := o.Attempt(r.PGOrderID)
	switch retryLater := answer.Verdict == Refused && answer.Cause == CauseThrottled; {
	case answer.Verdict == Found:
		if answer.Payment.PaymentKey == a.PaymentKey {
			o.applyRefundReply(a, r, answer.Payment, at)
		}
	case retryLater && onlySend:
		r.Deferrals++
		r.Deferred = true
	case retryLater:
		// This "retry later" may be a replay that never changes, so after StuckAfter it counts as an error.
		if !at.Now.Before(r.RequestedAt.Add(at.StuckAfter)) {
			r.countError(answer.Reason)
		}
	case answer.Verdict == Refused && onlySend:
		if r.Deferrals > 0 { // the caller was told to wait, and may no longer be asking
			o.failRefund(r, answer.Reason, at)
			return
		}
		// The caller gets this refusal as its answer, so it needs no case.
		r.Failure = answer.Reason.Truncated()
		o.moveRefund(r, RefundFailed, at)
	case answer.Cause == CauseDuplicate:
		// Every further resend would get the same answer. Only a look-up can say whether the refund was paid.
		r.countError(answer.Reason)
		r.Errors = max(r.Errors, refundErrorLimit)
	case answer.IsError():
		r.countError(answer.Reason)
	}
}

// applyRefundReply handles a reply that shows the payment. The reply may be a replay with an old balance, so
// only the cancel that carries this refund's tag is recorded.
func (o *Order) applyRefundReply(a *Attempt, r *Refund, p Snapshot, at clock.Moment) {
	if a.Account != nil && p.closedEmpty(o.ChargedAt(a)) {
		// The deposit had been undone, so the cancel closed an empty account and paid nothing.
		o.Observe(a.PGOrderID, Observation{Answer: Answer{Verdict: Found, Payment: p}}, at)
		o.RequestLookUp(a.PGOrderID, at)
		return
	}
	ours := find(o.unrecordedCancels(a, p), r.matchesTag)
	if ours == nil {
		return
	}
	o.completeRefund(a, r, *ours, at)
	if len(o.unrecordedCancels(a, p)) > 0 || p.Balance < o.heldByGateway(a) {
		o.RequestLookUp(a.PGOrderID, at)
	}
	o.followPayout(a, p, at)
	o.reschedule(a, time.Time{}, at)
}

func (r *Refund) countError(why apperr.Reason) {
	r.Errors++
	r.Failure = cmp.Or(r.Failure, why.Truncated())
}

// mayResendRefund reports whether a look-up makes it safe to resend the unsettled refund. The look-up must
// show that the money is still there, and no cancel that could be ours.
func (o *Order) mayResendRefund(seen Observation) bool {
	r, p := o.UnsettledRefund(), seen.Payment
	if r.SendOnce && !r.Deferred {
		return false
	}
	if r.Errors >= refundErrorLimit || slices.Contains(p.PendingRefs, r.Ref) || r.sentUnderOtherKeys(seen) {
		return false
	}
	if !o.proves(o.Attempt(r.PGOrderID), p) || p.State != StateCharged || p.Balance < p.balanceAfterCancels() {
		return false
	}
	candidates := o.candidateCancels(r, seen)
	return len(candidates) == 0 || r.needsResendToDecide(candidates, seen)
}

// sentUnderOtherKeys reports whether the secret key has changed since the refund was sent. The gateway could
// then treat a resend as a new refund.
func (r *Refund) sentUnderOtherKeys(seen Observation) bool {
	return !r.Deferred && !seen.Keys.sameSecret(r.Secret)
}

// ResumeRefund must be stored before a deferred refund is sent with its new idempotency key. No earlier send
// is in flight, so the refund can start again from the current balance and keys.
func (o *Order) ResumeRefund(keys Keys) {
	if r := o.UnsettledRefund(); r != nil {
		r.Deferred, r.BalanceBefore, r.Secret = false, o.heldByGateway(o.Attempt(r.PGOrderID)), keys.Secret
	}
}

// endUnseenRefund fails the unsettled refund if the look-up does not show it, and either the refund can no
// longer be paid or we have stopped resending it and StuckAfter has passed.
func (o *Order) endUnseenRefund(a *Attempt, seen Observation, at clock.Moment) {
	r, p := o.UnsettledRefund(), seen.Payment
	if r == nil || len(o.candidateCancels(r, seen)) > 0 || slices.Contains(p.PendingRefs, r.Ref) {
		return
	}
	switch left := p.balanceAfterCancels(); {
	case p.Balance < left:
		// The balance has dropped by more than the listed cancels. The difference may be this refund.
	case slices.Contains(p.AbortedRefs, r.Ref):
		o.failRefund(r, apperr.Reason{Code: "CANCEL_ABORTED", Message: "결제사에서 취소를 완료하지 못했습니다."}, at)
		a.watchFor(at.WatchFor, at)
	case left <= 0 || left < r.Amount && !r.Full:
		o.failRefund(r, apperr.Reason{Code: "BALANCE_TOO_LOW", Message: "취소할 수 있는 금액이 부족합니다."}, at)
	case seen.AskedAt.Before(r.RequestedAt.Add(at.StuckAfter)):
	case r.SendOnce:
		// If this refund were given up, its retry could pay a second time. It stays unsettled, and becomes overdue.
	case r.Errors >= refundErrorLimit:
		o.giveUpRefund(a, r, *r.Failure, at)
	case r.sentUnderOtherKeys(seen):
		o.giveUpRefund(a, r, apperr.Reason{Code: "KEYS_CHANGED", Message: "결제사 키가 바뀌어 환불을 다시 보낼 수 없습니다."}, at)
	}
}

// giveUpRefund fails a refund that the gateway never clearly refused. It starts a watch, in case the gateway
// pays the refund late.
func (o *Order) giveUpRefund(a *Attempt, r *Refund, why apperr.Reason, at clock.Moment) {
	r.GivenUp, r.WatchUntil = true, at.Now.Add(at.WatchFor)
	o.failRefund(r, why, at)
	a.watchFor(at.WatchFor, at)
}

func (o *Order) endRefundWatches(seen Observation) {
	for i := range o.Refunds {
		if r := &o.Refunds[i]; clock.Reached(r.WatchUntil, seen.AskedAt) && !slices.Contains(seen.Payment.PendingRefs, r.Ref) {
			r.WatchUntil = time.Time{}
		}
	}
}

// failRefund fails a refund whose outcome was unknown. If the gateway gave an error earlier, that first error
// is kept as the reason, because later errors usually say only that the id was already used.
func (o *Order) failRefund(r *Refund, why apperr.Reason, at clock.Moment) {
	r.Failure = cmp.Or(r.Failure, why.Truncated())
	o.moveRefund(r, RefundFailed, at)
	o.reportFailedRefund(r, at)
}
