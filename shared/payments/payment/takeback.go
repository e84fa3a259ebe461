package payment

import (
	"cmp"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

// takenBackCode is the failure code of a refund that an operator has taken back.
const takenBackCode = "TAKEN_BACK"

// TakeBack is an operator's statement that a refund which is recorded as paid was in fact not paid.
type TakeBack struct{ RefundID, Operator, Reason string }

// Check validates the request. The error names the first invalid field.
func (t TakeBack) Check() error {
	return cmp.Or(checkText("refundId", t.RefundID, maxText), checkText("operator", t.Operator, maxID), checkText("reason", t.Reason, maxText))
}

// TakenBack reports whether the refund was recorded as paid, and then taken back. Its status is FAILED.
func (r *Refund) TakenBack() bool {
	return r.Status == RefundFailed && r.Failure != nil && r.Failure.Code == takenBackCode
}

// RecordedPaidAt returns the time under which the ledger has a refund as paid, or had it until it was taken back. A
// look-up can move an unconfirmed refund to the gateway's time. For a refund that was never paid, it is zero.
func (o *Order) RecordedPaidAt(r *Refund) time.Time {
	for _, e := range slices.Backward(o.Entries) {
		if e.Kind == EntryRefund && e.RefundID == r.RefundID {
			return e.At
		}
	}
	return r.RefundedAt
}

// CanTakeBack reports whether the refund is recorded as paid on a person's word alone. A refund that the
// gateway has shown cannot be taken back.
func (r *Refund) CanTakeBack() bool { return r.Status == RefundCompleted && r.CancelID == "" }

// CheckTakeBack returns nil if the refund with that id can be taken back now.
func (o *Order) CheckTakeBack(refundID string) error {
	switch r := o.Refund(refundID); {
	case r == nil:
		return apperr.Errorf(apperr.CodeNotFound, "no such refund")
	case r.Status != RefundCompleted:
		return apperr.Invalidf("refundId names a refund that is %s; only one that is recorded as paid can be taken back", r.Status)
	case !r.CanTakeBack():
		return apperr.Invalidf("refundId names a refund that the gateway has paid, which cannot be taken back")
	case !o.ledgerHasRoom():
		return apperr.Errorf(apperr.CodeTooManyRefunds, "the order's ledger is full, and has no room for a correction")
	}
	return nil
}

// TakeBackRefund corrects the ledger for a refund that was never paid. No money moves. The refund ends as
// FAILED, and its amount can be refunded again.
func (o *Order) TakeBackRefund(req TakeBack, at clock.Moment) error {
	if err := o.CheckTakeBack(req.RefundID); err != nil {
		return err
	}
	r := o.Refund(req.RefundID)
	a := o.Attempt(r.PGOrderID)
	o.correct(entryOf(r))
	r.Vouched, r.Unverified = false, false
	r.Failure = apperr.Reason{Code: takenBackCode, Message: req.Operator + ": " + req.Reason}.Truncated()
	o.moveRefund(r, RefundFailed, at)
	r.RefundedAt = time.Time{}

	if r.Ref != "" {
		// The refund was sent to the gateway, so it could still be paid late. The shop also meant it to be paid.
		r.GivenUp, r.WatchUntil = true, at.Now.Add(at.WatchFor)
		a.watchFor(at.WatchFor, at)
		o.Cases.Close(Case{Kind: CaseBalanceMismatch, Subject: a.PGOrderID, Key: r.Ref}, at.Now)
		o.reportFailedRefund(r, at)
	}
	o.reopenRefundFailedCases(at)
	// The look-up compares the corrected ledger with the gateway, and closes a case about the difference.
	o.RequestLookUp(a.PGOrderID, at)
	return nil
}
