package payment

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
)

// maxClockSkew is how far a gateway's clock may be behind ours.
const maxClockSkew = time.Minute

// vouchedWithin is how long after an operator vouched for a refund an untagged cancel can still be matched
// with that refund.
const vouchedWithin = 24 * time.Hour

// matchesTag reports whether c carries the refund's tag, and has an amount that the refund could have paid.
func (r *Refund) matchesTag(c *Cancel) bool {
	return r.Ref != "" && c.Ref == r.Ref && (c.Amount == r.Amount || r.Full && c.Amount < r.Amount)
}

// matchesAmount reports whether c has the refund's amount, or is a sum that could include that amount. For a full
// refund, c must instead be the cancel that emptied the payment.
func (r *Refund) matchesAmount(c Cancel, p Snapshot) bool {
	if !r.Full {
		return c.Amount == r.Amount || c.MayBeSeveral && c.Amount > r.Amount
	}
	last := p.Cancels[0]
	for _, other := range p.Cancels {
		if !other.At.Before(last.At) {
			last = other
		}
	}
	return p.Balance == 0 && c.ID == last.ID && c.Amount <= r.Amount
}

// unrecordedCancels returns the payment's cancels that belong to no refund yet. Toss changes a cancel's id
// with the API version. So if a refund's cancel id is no longer listed, the refund is matched with one cancel
// of the same amount and time.
func (o *Order) unrecordedCancels(a *Attempt, p Snapshot) []Cancel {
	left := slices.Clone(p.Cancels)
	take := func(match func(Cancel) bool) bool {
		i := slices.IndexFunc(left, match)
		if i >= 0 {
			left = slices.Delete(left, i, i+1)
		}
		return i >= 0
	}
	var unlisted []Refund
	for _, r := range o.Refunds {
		if r.PGOrderID != a.PGOrderID || r.CancelID == "" {
			continue
		}
		if !take(func(c Cancel) bool { return c.ID == r.CancelID }) {
			unlisted = append(unlisted, r)
		}
	}
	for _, r := range unlisted {
		alike := func(c Cancel) bool { return c.Amount == r.Amount && c.At.Equal(cmp.Or(r.CanceledAt, r.RefundedAt)) }
		if !take(func(c Cancel) bool { return alike(c) && c.Ref == r.Ref }) {
			take(func(c Cancel) bool { return alike(c) && c.Ref == "" })
		}
	}
	return left
}

// candidateCancels returns the unrecorded cancels that could be this refund. A cancel with the refund's tag
// is the only candidate. Without such a cancel, untagged cancels of the right amount and time are candidates
// in two situations: the gateway does not always show tags, or an operator vouched for the refund and may
// have made it in the gateway's console.
func (o *Order) candidateCancels(r *Refund, seen Observation) []Cancel {
	cancels := o.unrecordedCancels(o.Attempt(r.PGOrderID), seen.Payment)
	if tagged := find(cancels, r.matchesTag); tagged != nil {
		return []Cancel{*tagged}
	}
	if seen.Payment.CancelsTagged && !r.Vouched {
		return nil
	}
	return slices.DeleteFunc(cancels, func(c Cancel) bool {
		tooEarly := !c.At.IsZero() && c.At.Before(r.RequestedAt.Add(-maxClockSkew))
		tooLate := r.Vouched && c.At.After(r.RefundedAt.Add(vouchedWithin))
		return c.Ref != "" || !r.matchesAmount(c, seen.Payment) || tooEarly || tooLate
	})
}

// needsResendToDecide reports whether the refund must be resent before an untagged candidate is accepted. The
// refund's request may have been lost, and the candidate may be somebody else's cancel. A resend under the
// same id removes that doubt: the gateway either pays the refund, or refuses the id as already used.
//
// A resend decides nothing if the gateway has too little left to pay it, which is always so after a candidate
// for a full refund. A resend is not safe under other keys, or with no idempotency.
func (r *Refund) needsResendToDecide(candidates []Cancel, seen Observation) bool {
	untagged := len(candidates) > 0 && candidates[0].Ref == ""
	return untagged && !r.SendOnce && r.Errors < refundErrorLimit && seen.Payment.Balance >= r.Amount && !r.sentUnderOtherKeys(seen)
}

// matchCancels first matches our own refunds with their cancels, and then imports the remaining cancels as
// new refunds. In that order, no cancel is counted twice.
func (o *Order) matchCancels(a *Attempt, seen Observation, at clock.Moment) {
	if r := o.UnsettledRefund(); r != nil {
		switch found := o.candidateCancels(r, seen); {
		case len(found) == 0:
		case r.needsResendToDecide(found, seen):
			return
		case found[0].Amount > r.Amount:
			detail := fmt.Sprintf("%d won more was cancelled, which may include the %d won of refund %q", found[0].Amount, r.Amount, r.RefundID)
			o.OpenCase(Case{Kind: CaseAmbiguousRefund, Subject: a.PGOrderID, Detail: detail}, at)
			return
		case len(found) == 1:
			o.completeRefund(a, r, found[0], at)
			if found[0].Ref == "" {
				// The untagged cancel may be somebody else's, and ours may still be in flight.
				a.watchFor(at.WatchFor, at)
			}
		default:
			detail := fmt.Sprintf("%d new cancels of %d won could be refund %q", len(found), r.Amount, r.RefundID)
			o.OpenCase(Case{Kind: CaseAmbiguousRefund, Subject: a.PGOrderID, Detail: detail}, at)
			return
		}
	}
	for i := range o.Refunds {
		if r := &o.Refunds[i]; r.Vouched && r.PGOrderID == a.PGOrderID && !slices.Contains(seen.Payment.PendingRefs, r.Ref) {
			o.verifyVouched(r, seen, at)
		}
	}
	o.importCancels(a, seen.Payment, at)
}

// verifyVouched checks a vouched refund against a look-up. If the gateway shows its cancel, the ledger is
// corrected from "paid by hand" to "paid by the gateway".
func (o *Order) verifyVouched(r *Refund, seen Observation, at clock.Moment) {
	unshown := Case{Kind: CaseBalanceMismatch, Subject: r.PGOrderID, Key: r.Ref}
	// The shop already has the refund's amount, so a cancel of a different amount is left for a person to
	// judge.
	if found := o.candidateCancels(r, seen); len(found) > 0 && found[0].Amount == r.Amount {
		o.correct(entryOf(r))
		r.Vouched, r.CancelID, r.CanceledAt = false, found[0].ID, found[0].At
		o.addCancelEntry(r, cmp.Or(r.CanceledAt, r.RefundedAt), found[0])
		o.Cases.Close(unshown, at.Now)
	} else if r.Unverified {
		unshown.Detail = fmt.Sprintf("the gateway shows no cancel of %d won for refund %q, which was resolved as returned", r.Amount, r.RefundID)
		o.OpenCase(unshown, at)
	}
	r.Unverified = false
}

// HasMoreToImport reports whether a look-up showed more cancels than one write
// has room for. The caller then stores the order, and applies the look-up again.
func (o *Order) HasMoreToImport(pgOrderID string, seen Observation) bool {
	a := o.Attempt(pgOrderID)
	return len(o.NewEvents) >= maxNewEvents && a.Status == AttemptCompleted && o.ledgerHasRoom() && len(o.unrecordedCancels(a, seen.Payment)) > 0
}

// importCancels records the cancels that belong to no refund, such as those made in the gateway's console, as new refunds.
func (o *Order) importCancels(a *Attempt, p Snapshot, at clock.Moment) {
	for _, c := range o.unrecordedCancels(a, p) {
		if !o.ledgerHasRoom() || len(o.NewEvents) >= maxNewEvents || o.Refund(importedPrefix+c.ID) != nil {
			continue
		}
		if late := o.endedRefundFor(a, p, c, at); late != nil {
			o.OpenCase(lateRefundCase(late, c), at)
		}
		// If the cancel is larger than the taxable balance, the excess is tax-free, up to the tax-free balance.
		taxable, taxFree := o.balances(a)
		least, most := TaxFreeRange(c.Amount, taxable, taxFree)
		taxFreePart := max(c.TaxFree, min(least, most))
		o.Refunds = append(o.Refunds, Refund{
			RefundID: importedPrefix + c.ID, PGOrderID: a.PGOrderID, Status: RefundInProgress, Source: SourceGateway,
			Amount: c.Amount, TaxFree: taxFreePart, Reason: text.TruncateBytes(c.Reason, MaxReasonBytes), RequestedAt: at.Now,
		})
		o.completeRefund(a, &o.Refunds[len(o.Refunds)-1], c, at)
	}
}

// lateRefundCase returns the case for a cancel that may have paid a refund after that refund had ended.
func lateRefundCase(r *Refund, c Cancel) Case {
	late := Case{Kind: CaseLateRefund, Subject: r.PGOrderID}
	late.Detail = fmt.Sprintf("refund %q had ended %s when another cancel of its %d won appeared", r.RefundID, r.Status, c.Amount)
	if c.MayBeSeveral && c.Amount > r.Amount {
		late.Key = r.Ref // mayBeInSum finds the case by this key
		late.Detail = fmt.Sprintf("refund %q had ended %s, and %d won more was cancelled, which may include its %d won", r.RefundID, r.Status, c.Amount, r.Amount)
	}
	return late
}

// endedRefundFor returns a refund that has already ended, and that c may have paid late. It returns nil if
// there is none.
func (o *Order) endedRefundFor(a *Attempt, p Snapshot, c Cancel, at clock.Moment) *Refund {
	return find(o.Refunds, func(r *Refund) bool {
		// An untagged cancel that comes more than a day after the refund's watch is assumed to be somebody
		// else's.
		soonAfter := !r.WatchUntil.IsZero() || c.At.Before(cmp.Or(r.RefundedAt, r.RequestedAt).Add(at.WatchFor+vouchedWithin))
		tagHidden := !p.CancelsTagged && c.Ref == ""
		return r.PGOrderID == a.PGOrderID && (r.matchesTag(&c) || r.GivenUp && tagHidden && soonAfter && r.matchesAmount(c, p))
	})
}

// completeRefund records the cancel that paid a refund.
func (o *Order) completeRefund(a *Attempt, r *Refund, c Cancel, at clock.Moment) {
	if c.Amount < r.Amount {
		detail := fmt.Sprintf("refund %q asked for %d won and took the %d that another cancel had left", r.RefundID, r.Amount, c.Amount)
		o.OpenCase(Case{Kind: CaseShortRefund, Subject: a.PGOrderID, Detail: detail}, at)
		r.Requested, r.Amount, r.TaxFree = r.Amount, c.Amount, min(r.TaxFree, c.Amount)
	}
	r.CancelID, r.RefundedAt, r.Failure = c.ID, cmp.Or(c.At, at.Now), nil
	o.addCancelEntry(r, r.RefundedAt, c)
	o.moveRefund(r, RefundCompleted, at)
}

// completeByHand records a refund that no cancel is known to have paid.
func (o *Order) completeByHand(r *Refund, at clock.Moment) {
	r.RefundedAt, r.Failure = at.Now, nil
	o.addRefundEntry(r, at.Now, true)
	o.Entries[len(o.Entries)-1].Vouched = r.Vouched
	o.moveRefund(r, RefundCompleted, at)
}
