package payment

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/text"
	"hanbeon/shared/engine/record"
)

// LostRefunds returns the refunds that a look-up imported, and that may have been the shop's own in the lost
// interval. Their refund ids are lost, so a retry under such an id would pay the buyer again.
func (o *Order) LostRefunds(restore record.Restore) (lost []*Refund) {
	for i := range o.Refunds {
		r := &o.Refunds[i]
		// [Order.Adopt] gives an attempt a session with no data. Such an attempt began after the backup, and so did all its
		// refunds, even if the gateway's times for them were read in a wrong time zone.
		session := o.Attempt(r.PGOrderID).Session
		adopted := session != nil && len(session.Data) == 0
		afterBackup := adopted || !r.RefundedAt.Before(restore.BackupAt.Add(-maxClockSkew))
		if r.Source == SourceGateway && r.Status == RefundCompleted && afterBackup {
			lost = append(lost, r)
		}
	}
	return lost
}

// ErrNoLostRefund means that a refund request is not the retry of a refund that the gateway has paid.
var ErrNoLostRefund = errors.New("no lost refund fits the request")

// errMayBeLostRefund is for a request that may be the retry of a lost refund, when the gateway shows only the sum of
// several such refunds.
var errMayBeLostRefund = apperr.Errorf(apperr.CodeNeedsReview, "the gateway shows only the sum of this payment's lost refunds, and this refund "+
	"may be part of that sum; nothing was sent. If the gateway's console shows the refund as paid, never send this request again. "+
	"If it does not, send the request with expectedRefundedAmount once the hold is lifted")

// CheckNotInLostSum refuses a new refund id that may be the retry of a lost refund. If the gateway shows only the sum of
// its cancels, lost refunds are imported as one, and cannot get their ids back. So this check outlasts the hold. A caller
// that names the refunded total has seen that sum, and is not retrying blindly. p is what a look-up has just shown.
func (o *Order) CheckNotInLostSum(req RefundRequest, p Snapshot, restore record.Restore) error {
	mayInclude := func(r *Refund) bool { return r.Source == SourceGateway && r.Amount >= req.Amount }
	if p.HidAmounts && restore.Affects(o.CreatedAt) && !req.Manual && req.ExpectedRefunded == nil && find(o.Refunds, mayInclude) != nil {
		return errMayBeLostRefund
	}
	return nil
}

// isLostCancel reports whether we sent the cancel for a refund that is not stored.
func (o *Order) isLostCancel(c Cancel) bool {
	return c.Ref != "" && !slices.ContainsFunc(o.Refunds, func(r Refund) bool { return r.Ref == c.Ref })
}

// ReenterRefund gives a lost refund its id back, so that the request is answered as a replay from then on. It
// moves no money. p is what a look-up has just shown.
func (o *Order) ReenterRefund(req RefundRequest, p Snapshot, restore record.Restore) (err error) {
	lost := o.LostRefunds(restore)
	i := slices.IndexFunc(lost, func(r *Refund) bool {
		return slices.ContainsFunc(p.Cancels, func(c Cancel) bool { return c.ID == r.CancelID && req.mayBeRetryOf(c, p) })
	})
	switch {
	case o.Refund(req.RefundID) != nil:
		return ErrBusy // a concurrent request has entered the id, and the caller's retry will be a replay
	case i < 0 && (o.UnsettledRefund() != nil || len(p.PendingRefs) > 0):
		return ErrBusy // the request's cancel may not have been imported yet, or not even paid yet
	case i < 0 && p.HidAmounts && slices.ContainsFunc(lost, func(r *Refund) bool { return r.Amount > req.Amount }):
		return errMayBeLostRefund
	case i < 0 || o.countShopRefunds() >= MaxRefunds || !o.ledgerHasRoom():
		return ErrNoLostRefund
	}
	// An entry never changes, so the imported refund's entry is corrected, and entered again under the new id.
	r, a := lost[i], o.Attempt(lost[i].PGOrderID)
	wrong := o.Entries[o.Entries.latestUnreversed(entryOf(r))-1]
	o.correct(entryOf(r))
	if r.TaxFree, err = o.chooseTaxFreePart(a, req); err != nil {
		return err
	}
	r.RefundID, r.Source, r.Reason, r.Operator = req.RefundID, SourceAPI, req.Reason, req.Operator
	r.Ref = a.refundRefPrefix() + "lost" + strconv.Itoa(len(o.Entries)) // only a manual refund has no Ref
	o.addCancelEntry(r, r.RefundedAt, Cancel{TaxExempt: -wrong.TaxExempt, Points: -wrong.Points})
	return nil
}

// mayBeRetryOf reports whether the request can be the one that made the cancel.
func (req RefundRequest) mayBeRetryOf(c Cancel, p Snapshot) bool {
	switch {
	case c.Amount != req.Amount:
		return false
	case c.Ref != "":
		return strings.HasPrefix(text.OneLine(req.Reason), strings.TrimSpace(c.Reason)) // a long reason is cut short
	default:
		// A gateway that hides our tag may hide the reason too. At any other, this cancel came from the console.
		return !p.CancelsTagged || p.HasLostTag
	}
}
