package payment

import (
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
	"hanbeon/shared/engine/record"
)

// Case is a problem on an order that needs a person. Its Subject is a pgOrderId, if it is about an attempt.
type Case = record.Case

// The kinds of case, besides [record.CaseUndeliveredEvent].
const (
	// CaseStrayMoney is money that the gateway refuses to return.
	CaseStrayMoney record.CaseKind = "stray_money"
	// CaseForeignPayment is a payment key that belongs to another system's order.
	CaseForeignPayment record.CaseKind = "foreign_payment"
	// CaseAmbiguousRefund is a refund that matches several of the gateway's cancels.
	CaseAmbiguousRefund record.CaseKind = "ambiguous_refund"
	// CaseLateRefund is a refund that may have been paid after it had ended.
	CaseLateRefund record.CaseKind = "late_refund"
	// CaseShortRefund is a full refund that found part of the money gone.
	CaseShortRefund record.CaseKind = "short_refund"
	// CaseRefundBounced is the refund of a deposit that did not reach the buyer's bank.
	CaseRefundBounced record.CaseKind = "refund_bounced"
	// CaseRefundFailed is a refund that failed after its outcome had been unknown. The buyer is still owed.
	CaseRefundFailed record.CaseKind = "refund_failed"
	// CaseOverdue is an attempt that has been unsettled for WatchFor, or a settled attempt whose routine
	// look-ups have failed for a week.
	CaseOverdue record.CaseKind = "overdue"
	// CaseBalanceMismatch is an answer that the ledger cannot explain.
	CaseBalanceMismatch record.CaseKind = "balance_mismatch"
	// CaseTaxFreeMismatch is an approval whose tax-free part differs from the order's.
	CaseTaxFreeMismatch record.CaseKind = "tax_free_mismatch"
	// CaseMerchantChanged is a payment that was sent with other API keys, and that the current keys cannot
	// find.
	CaseMerchantChanged record.CaseKind = "merchant_changed"
	// CaseAuditDifference is a difference between the ledger and a gateway's transaction list that a look-up
	// does not fix.
	CaseAuditDifference record.CaseKind = "audit_difference"
	// CaseUnrecordedPayment is a charge that the gateway lists under the order's number, although the order
	// has no record of sending it. That can happen after a restore. The order cannot be paid while the case
	// is open.
	CaseUnrecordedPayment record.CaseKind = "unrecorded_payment"
	// CaseKeyNotDeleted is a deleted card whose billing key the gateway has not confirmed as deleted for a week.
	CaseKeyNotDeleted record.CaseKind = "key_not_deleted"
	// CaseCardAccount is a saved card that no configured merchant account is known to serve. It is a case
	// of the card. An order that was stored with such a case keeps it until a charge starts, or it is noted.
	CaseCardAccount record.CaseKind = "card_account"
	// CaseMissedPeriods says that periods of a subscription were not charged because of an outage. It is
	// opened on the order of the period that follows them.
	CaseMissedPeriods record.CaseKind = "missed_periods"
)

// caseAbout matches an attempt's cases of one kind.
func caseAbout(kind record.CaseKind, a *Attempt) func(Case) bool {
	return func(c Case) bool { return c.Kind == kind && c.Subject == a.PGOrderID }
}

// findOpenCase returns the first open case of a kind, whichever attempt it is about, or nil.
func (o *Order) findOpenCase(kind record.CaseKind) *Case {
	return o.Cases.FindOpen(func(c Case) bool { return c.Kind == kind })
}

func (o *Order) hasOpenCase(kind record.CaseKind) bool { return o.findOpenCase(kind) != nil }

// DecidesMoney reports whether the case is about an unsettled outcome. Resolving such a case decides what
// happened to the money.
func (o *Order) DecidesMoney(c Case) bool {
	switch c.Kind {
	case CaseStrayMoney, CaseAmbiguousRefund, CaseOverdue, CaseMerchantChanged:
		return true
	default:
		return c.Key == contradictionKey && o.Attempt(c.Subject).awaitsDeposit()
	}
}

// needsPersonFor reports whether an open case already says why the attempt is not settling.
func (o *Order) needsPersonFor(a *Attempt) bool {
	return o.Cases.FindOpen(func(c Case) bool {
		return c.Subject == a.PGOrderID && (o.DecidesMoney(c) || c.Key == contradictionKey && !o.refunding(a))
	}) != nil
}

// leftOpenByOperator reports whether the only unsettled thing is an empty virtual account, and an operator
// has already resolved the overdue case about closing it.
func (o *Order) leftOpenByOperator(a *Attempt) bool {
	resolved := func(c Case) bool { return caseAbout(CaseOverdue, a)(c) && c.Resolution != nil }
	return a.Closed() && a.StrayAccount == StrayAccountOpen && o.owed(a) <= 0 && slices.ContainsFunc(o.Cases, resolved)
}

// OpenCase opens a case, or updates the detail of the open case with the same cause. It returns false if an
// operator has already resolved an identical case.
func (o *Order) OpenCase(c Case, at clock.Moment) bool {
	c.Detail, c.OpenedAt = text.TruncateBytes(c.Detail, text.MaxMessageBytes), at.Now
	firstAboutMoney := o.DecidesMoney(c) && !o.needsPersonFor(o.Attempt(c.Subject))
	opened := o.Cases.Open(c)
	if opened && firstAboutMoney {
		o.startDoubt(o.Attempt(c.Subject), at)
	}
	if opened && c.Kind != CaseOverdue && o.DecidesMoney(c) {
		// This case replaces the overdue case. If both were open, an operator could return the same money
		// twice.
		o.closeCases(o.Attempt(c.Subject), at, CaseOverdue)
	}
	return opened
}

// keepCase keeps a case open for as long as its cause lasts.
func (o *Order) keepCase(hasCause bool, c Case, at clock.Moment) {
	if hasCause {
		o.OpenCase(c, at)
	} else {
		o.Cases.Close(c, at.Now)
	}
}

func (o *Order) closeCases(a *Attempt, at clock.Moment, kinds ...record.CaseKind) {
	for i := range o.Cases {
		if c := &o.Cases[i]; c.IsOpen() && c.Subject == a.PGOrderID && slices.Contains(kinds, c.Kind) {
			c.ClosedAt = at.Now
		}
	}
}

// contradictionKey is the Key of a balance_mismatch case in which the gateway denies a payment that it showed
// before, or shows it with another amount. A case in which only the balance differs has a different Key.
const contradictionKey = "contradiction"

func contradictionOf(a *Attempt) Case {
	return Case{Kind: CaseBalanceMismatch, Subject: a.PGOrderID, Key: contradictionKey}
}

func (o *Order) reportContradiction(a *Attempt, seen Observation, at clock.Moment) bool {
	c, p := contradictionOf(a), seen.Payment
	shown := fmt.Sprintf("a payment of %d won that holds %d", p.Amount, p.Balance)
	switch {
	case seen.Verdict == NotFound || p.State == StatePending:
		shown = "no approved payment"
	case p.PGOrderID != a.PGOrderID || p.NotWon:
		shown += ", under another order id or not in whole won"
	}
	c.Detail = fmt.Sprintf("the gateway shows %s; the order is for %d won, and our record holds %d", shown, o.Amount, o.heldByGateway(a))
	return o.OpenCase(c, at)
}

// reportOtherMerchant opens a merchant_changed case. While the standing is unknown it opens none, because the next
// look-up may prove the account.
func (o *Order) reportOtherMerchant(a *Attempt, seen Observation, at clock.Moment) {
	if seen.Standing == StandingUnknown {
		return
	}
	key, why := seen.Standing.Declarable(seen.Keys.Merchant), "no payment shows whether they are of the same account"
	if seen.Standing == StandingDisproved {
		why = "they are of another account"
	}
	if c := o.Cases.FindOpen(caseAbout(CaseMerchantChanged, a)); c != nil && c.Key != key {
		c.ClosedAt = at.Now
	}
	detail := fmt.Sprintf("the present keys (%s) find no such payment, but it was sent with other keys (%s), and %s", seen.Keys.Merchant, a.Merchant, why)
	// An operator's same_account can be taken back. The count makes the detail new, so that the case opens again.
	declarations := 0
	for _, c := range o.Cases {
		if caseAbout(CaseMerchantChanged, a)(c) && c.Key == key && c.Resolution != nil && c.Resolution.Finding == FindingSameAccount {
			declarations++
		}
	}
	if declarations > 0 {
		detail += fmt.Sprintf(" (same_account was taken back: %d)", declarations)
	}
	o.OpenCase(Case{Kind: CaseMerchantChanged, Subject: a.PGOrderID, Key: key, Detail: detail}, at)
}

// reportForeign opens a foreign_payment case. A buyer can cause this as often as they like, so an order has
// at most one such case open.
func (o *Order) reportForeign(a *Attempt, p Snapshot, at clock.Moment) {
	if a.Foreign != "" {
		return
	}
	a.Foreign = text.TruncateBytes(p.PGOrderID, text.MaxWordBytes)
	detail := fmt.Sprintf("the payment key belongs to order id %q, which is not ours; it was left alone", a.Foreign)
	if c := o.findOpenCase(CaseForeignPayment); c != nil {
		c.Detail = "several payment keys belong to orders that are not ours; they were left alone, and each attempt names its foreignOrderId"
	} else {
		o.OpenCase(Case{Kind: CaseForeignPayment, Subject: a.PGOrderID, Detail: detail}, at)
	}
}

// AuditCase returns the case for a difference in an attempt's money that the audit of one day could not fix.
func AuditCase(pgOrderID, day, detail string) Case {
	return Case{Kind: CaseAuditDifference, Subject: pgOrderID, Key: day, Detail: detail}
}

// HasCaseExplaining reports whether an open case already accounts for a difference in the attempt's money.
func (o *Order) HasCaseExplaining(pgOrderID string) bool {
	return o.Cases.FindOpen(func(c Case) bool {
		return c.Subject == pgOrderID && (o.DecidesMoney(c) || c.Kind == CaseBalanceMismatch)
	}) != nil
}

func formatKST(t time.Time) string { return t.In(clock.KST).Format(time.DateTime + " MST") }
