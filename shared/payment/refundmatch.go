package payment

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// refundErrorLimit is how many error replies end a refund that look-ups
	// do not show. Gateways replay an error under its id, so more would not help.
	refundErrorLimit = 3
	// clockDoubt is how far a gateway's clock may be behind ours.
	clockDoubt = time.Minute
)

// RefundAnswered is phase 2 of a refund: the gateway's reply to one send.
func (o *Order) RefundAnswered(answer Answer, firstSend bool, at Moment) {
	r := o.UnsettledRefund()
	if r == nil {
		return
	}
	a := o.Attempt(r.PGOrderID)
	switch {
	case answer.Verdict == Found:
		// The reply may be a replay with an old balance. Its cancel still happened.
		ours := find(answer.Payment.Cancels, r.tags)
		if ours != nil && answer.Payment.PaymentKey == a.PaymentKey {
			o.completeRefund(a, r, *ours, at)
			o.importCancels(a, answer.Payment, at)
			o.followPayout(a, answer.Payment, at)
			o.reschedule(a, time.Time{}, at)
		}
	case answer.Verdict == Refused && firstSend:
		o.failRefund(a, r, answer.Reason, at)
	case answer.Reason.Code != "" && (answer.Trouble == "" || answer.Trouble == TroubleSetup):
		r.Errors++
		r.Failure = cmp.Or(r.Failure, answer.Reason.kept())
	}
}

// MayResendRefund reports whether a look-up clears the unsettled refund to be
// sent again: it shows the money still there, and no cancel that could be ours.
func (o *Order) MayResendRefund(seen Sighting) bool {
	r := o.UnsettledRefund()
	if r == nil || r.Errors >= refundErrorLimit {
		return false
	}
	return o.proves(o.Attempt(r.PGOrderID), seen.Payment) && seen.Payment.State == StateCharged && len(o.candidates(r, seen)) == 0
}

func (r *Refund) tags(c *Cancel) bool { return r.Ref != "" && c.Ref == r.Ref && c.Amount == r.Amount }

// unrecorded returns the cancels that no refund accounts for yet.
func (o *Order) unrecorded(a *Attempt, p Snapshot) []Cancel {
	return slices.DeleteFunc(slices.Clone(p.Cancels), func(c Cancel) bool {
		return nil != find(o.Refunds, func(r *Refund) bool { return r.PGOrderID == a.PGOrderID && r.CancelID == c.ID })
	})
}

// candidates returns the new cancels that could be this refund: the one with
// its tag or, where the gateway shows no tags, those of its amount. An operator
// who vouched for the refund may have made it in the console, with no tag.
func (o *Order) candidates(r *Refund, seen Sighting) []Cancel {
	return slices.DeleteFunc(o.unrecorded(o.Attempt(r.PGOrderID), seen.Payment), func(c Cancel) bool {
		if seen.Payment.CancelsTagged && (r.Status != RefundCompleted || c.Ref != "") {
			return !r.tags(&c)
		}
		return c.Amount != r.Amount || !c.At.IsZero() && c.At.Before(r.RequestedAt.Add(-clockDoubt))
	})
}

// matchCancels gives our refunds their cancels, and only then imports the
// rest, so that no cancel is counted twice.
func (o *Order) matchCancels(a *Attempt, seen Sighting, at Moment) {
	for i := range o.Refunds {
		r := &o.Refunds[i]
		if r.PGOrderID != a.PGOrderID || r.Source != SourceAPI || r.Status == RefundFailed || r.CancelID != "" {
			continue
		}
		switch found := o.candidates(r, seen); {
		case len(found) == 0:
		case r.Status == RefundCompleted: // an operator vouched for it
			r.CancelID, r.CanceledAt = found[0].ID, found[0].At
		case len(found) == 1:
			o.completeRefund(a, r, found[0], at)
			if !seen.Payment.CancelsTagged {
				// That may have been somebody else's cancel, with ours still in flight.
				a.watchFor(at.WatchFor, at)
			}
		default:
			o.openCase(CaseAmbiguousRefund, a.PGOrderID,
				fmt.Sprintf("%d new cancels of %d won could be refund %q", len(found), r.Amount, r.RefundID), at)
			return
		}
	}
	o.importCancels(a, seen.Payment, at)
}

func (o *Order) importCancels(a *Attempt, p Snapshot, at Moment) {
	for _, c := range o.unrecorded(a, p) {
		// Past the cap, the balances differ and compareBalance opens a case.
		if len(o.Refunds) >= 2*MaxRefunds || o.Refund(importedPrefix+c.ID) != nil {
			continue
		}
		if late := o.endedBefore(a, p, c); late != nil {
			o.openCase(CaseLateRefund, a.PGOrderID,
				fmt.Sprintf("refund %q had ended %s when another cancel of its %d won appeared", late.RefundID, late.Status, c.Amount), at)
		}
		taxable, _ := o.balances(a)
		o.Refunds = append(o.Refunds, Refund{
			RefundID: importedPrefix + c.ID, PGOrderID: a.PGOrderID, Source: SourceGateway,
			Amount: c.Amount, TaxFree: max(c.TaxFree, c.Amount-taxable), Reason: Truncate(c.Reason, maxName), RequestedAt: at.Now,
		})
		o.completeRefund(a, &o.Refunds[len(o.Refunds)-1], c, at)
	}
}

// endedBefore returns the refund that c may have paid after the refund had ended.
func (o *Order) endedBefore(a *Attempt, p Snapshot, c Cancel) *Refund {
	return find(o.Refunds, func(r *Refund) bool {
		return r.PGOrderID == a.PGOrderID && (r.tags(&c) || r.GivenUp && !p.CancelsTagged && r.Amount == c.Amount)
	})
}

// endUnseenRefund fails the unsettled refund when a look-up does not show it and
// it can no longer be paid, or has met only errors for long enough.
func (o *Order) endUnseenRefund(a *Attempt, seen Sighting, at Moment) {
	r := o.UnsettledRefund()
	if r == nil || len(o.candidates(r, seen)) > 0 {
		return
	}
	left := o.Amount
	for _, c := range seen.Payment.Cancels {
		left -= c.Amount
	}
	switch {
	case seen.Payment.Balance < left:
		// Money has gone that no listed cancel explains. It may be this refund's.
	case left < r.Amount:
		o.failRefund(a, r, Reason{Code: "BALANCE_TOO_LOW", Message: "취소할 수 있는 금액이 부족합니다."}, at)
	case r.Errors >= refundErrorLimit && !seen.AskedAt.Before(r.RequestedAt.Add(at.StuckAfter)):
		o.giveUpRefund(a, r, *r.Failure, at)
	}
}

// giveUpRefund fails a refund that the gateway never refused outright, and
// watches for it to be paid after all.
func (o *Order) giveUpRefund(a *Attempt, r *Refund, why Reason, at Moment) {
	r.GivenUp = true
	o.failRefund(a, r, why, at)
	a.watchFor(at.WatchFor, at)
}

func (o *Order) completeRefund(a *Attempt, r *Refund, c Cancel, at Moment) {
	r.Status, r.CancelID, r.RefundedAt, r.Account, r.Failure = RefundCompleted, c.ID, cmp.Or(c.At, at.Now), nil, nil
	a.changed(at)
	o.emit(Event{Type: EventRefundCompleted, PGOrderID: a.PGOrderID, RefundID: r.RefundID}, at)
}

func (o *Order) failRefund(a *Attempt, r *Refund, why Reason, at Moment) {
	r.Status, r.Failure, r.Account = RefundFailed, why.kept(), nil
	a.changed(at)
	o.emit(Event{Type: EventRefundFailed, PGOrderID: a.PGOrderID, RefundID: r.RefundID}, at)
}
