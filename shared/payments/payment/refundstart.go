package payment

import (
	"cmp"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

// RefundForm says how a refund request must be built for a gateway.
type RefundForm struct {
	// Full leaves the amount out. See [Refund.Full].
	Full bool
	// WithAccount sends the bank account from the shop's request, if the request has one.
	WithAccount bool
	// NotIdempotent is true if the gateway could pay a resent refund again. See [Refund.SendOnce].
	NotIdempotent bool
}

// CheckRefund does all the validation of a new refund that needs no look-up.
func (o *Order) CheckRefund(req RefundRequest, at clock.Moment) error {
	// A total that is lower than expected is not refused yet, because the look-up may import the missing refund.
	if err := o.checkExpectedRefunded(req); err != nil && o.Refunded() > *req.ExpectedRefunded {
		return err
	}
	a := o.ActiveAttempt()
	if a == nil || a.Status != AttemptCompleted {
		return cmp.Or(o.CheckOpen(at.Now), apperr.Errorf(apperr.CodeRefundExceedsBalance, "the order is not paid"))
	}
	switch watched := o.watchedRefundLike(a, req); {
	case o.UnsettledRefund() != nil || o.Refund(req.RefundID) != nil:
		return o.BusyError()
	case o.Credit != nil && o.Credit.Pending:
		return apperr.Errorf(apperr.CodeInProgress, "a change of plan may credit this order, and its order %s is not settled; send this request again", o.Credit.OrderNo)
	case o.countShopRefunds() >= MaxRefunds:
		return apperr.Errorf(apperr.CodeTooManyRefunds, "the order has had %d refunds; make this one in the gateway's console", MaxRefunds)
	case o.hasOpenCase(CaseLateRefund):
		return apperr.Errorf(apperr.CodeNeedsReview, "an earlier refund was paid after it had ended, and this may be its retry; resolve that case first")
	case o.bouncedRefundLike(req) != nil:
		return apperr.Errorf(apperr.CodeNeedsReview, "a refund of the same amount bounced, and the gateway can still send it again; follow that case, and pay nothing twice")
	case watched != nil && at.Now.Before(watched.WatchUntil):
		return apperr.Errorf(apperr.CodeNeedsReview, "refund %q, of the same amount, was given up and could still be paid; send this one again after %s",
			watched.RefundID, formatKST(watched.WatchUntil))
	case a.Account != nil && req.Account == nil && !req.Manual:
		return apperr.Invalidf("refundAccount is required to refund a deposit")
	}
	_, err := o.chooseTaxFreePart(a, req)
	return cmp.Or(req.Account.CheckBank(), err)
}

// checkExpectedRefunded enforces [RefundRequest.ExpectedRefunded]. A retry is exempt, because its own first
// request may have changed the total.
func (o *Order) checkExpectedRefunded(req RefundRequest) error {
	if req.ExpectedRefunded == nil || *req.ExpectedRefunded == o.Refunded() || o.Refund(req.RefundID) != nil {
		return nil
	}
	return apperr.Errorf(apperr.CodeRefundedMeanwhile, "%d won has been refunded, not the expected %d; this refund was not made, so read the order and decide again",
		o.Refunded(), *req.ExpectedRefunded)
}

// StartRefund is phase 1 of a refund: it records the intent to send it. seen is the look-up that was made
// just before. No other refund can start while this refund is unsettled, so its amount is reserved. A manual
// refund completes at once. It needs an answer to the look-up only if it could be the retry of a given-up refund.
func (o *Order) StartRefund(req RefundRequest, form RefundForm, seen Observation, at clock.Moment) error {
	if err := o.CheckRefund(req, at); err != nil {
		return err
	}
	a := o.ActiveAttempt()
	if question := o.unansweredQuestion(a, req, form, seen); question != "" {
		return apperr.Errorf(apperr.CodeUnavailable, "the gateway must first say %s; nothing was sent or recorded, so transfer nothing yet", question)
	}
	// The look-up may show that the buyer has confirmed the purchase, so CheckRefund cannot ask about escrow.
	if err := cmp.Or(o.checkExpectedRefunded(req), o.checkEscrowAllows(req)); err != nil {
		return err
	}
	if !req.Manual && !o.ledgerHasRoom() && len(o.unrecordedCancels(a, seen.Payment)) > 0 {
		return apperr.Errorf(apperr.CodeTooManyRefunds, "the gateway shows more cancels than the order can record; make this refund in its console too")
	}
	o.Refunds = append(o.Refunds, Refund{
		RefundID: req.RefundID, PGOrderID: a.PGOrderID, Status: RefundInProgress, Source: SourceAPI,
		Amount: req.Amount, TaxFree: o.TaxFreePart(req), Reason: req.Reason, Operator: req.Operator, RequestedAt: at.Now,
	})
	r := &o.Refunds[len(o.Refunds)-1]
	if req.Manual {
		r.Source = SourceManual
		o.completeByHand(r, at)
		if !o.ShowsCharge(a, seen) {
			// The gateway may have refunded the same money. A later look-up imports that refund.
			o.RequestLookUp(a.PGOrderID, at)
		}
		return nil
	}
	for i := range o.Refunds {
		// The look-up showed no cancel for the vouched refunds, so they stay paid by hand.
		// Otherwise one of them could be matched with a later cancel.
		o.Refunds[i].Vouched = false
	}
	r.Ref, r.Secret = o.nextRefundRef(a), seen.Keys.Secret
	r.BalanceBefore, r.Full = o.heldByGateway(a), form.Full
	r.SendOnce = form.NotIdempotent && r.Amount < r.BalanceBefore
	if form.WithAccount {
		r.Account, r.SentTo = req.Account, req.Account.Masked()
	}
	a.beginQuestion(at)
	return nil
}

// unansweredQuestion returns what the gateway must confirm before this refund is sent, if the look-up did not
// confirm it. Otherwise it returns "". Most refunds can be sent even if the look-up failed.
func (o *Order) unansweredQuestion(a *Attempt, req RefundRequest, form RefundForm, seen Observation) string {
	p, answered := seen.Payment, o.ShowsCharge(a, seen)
	inDoubt := func(r *Refund) bool { return r.PGOrderID == a.PGOrderID && (r.Vouched || !r.WatchUntil.IsZero()) }
	switch {
	case o.watchedRefundLike(a, req) != nil:
		return "whether an earlier refund of the same amount was paid"
	case req.Manual:
		return "" // its money may already have been sent, so it must be recorded
	case !answered && find(o.Refunds, inDoubt) != nil:
		return "whether an earlier refund was paid"
	case form.Full && (!answered || p.Balance != o.Amount || len(p.Cancels) > 0):
		return "that it holds the whole payment"
	case !answered && seen.OtherMerchant:
		return "that it holds the money, which the present keys do not show because they may be another account's"
	case !answered && a.Account != nil:
		// If the bank has undone the deposit, a cancel would only close the account and refund nothing.
		return "that it holds the money"
	case !answered && req.ExpectedRefunded != nil:
		return "how much has been refunded"
	case !answered && form.NotIdempotent:
		return "how much has been cancelled, since this refund may be recognised only by the rise in that sum"
	default:
		return ""
	}
}

// ShowsCharge reports whether a look-up showed the attempt's payment, and so all of the gateway's refunds.
func (o *Order) ShowsCharge(a *Attempt, seen Observation) bool {
	return o.proves(a, seen.Payment) && seen.Payment.State == StateCharged
}

// watchedRefundLike returns a given-up refund of the same amount that the gateway may still pay, or nil. req
// could be a retry of that refund.
func (o *Order) watchedRefundLike(a *Attempt, req RefundRequest) *Refund {
	return find(o.Refunds, func(r *Refund) bool {
		return r.PGOrderID == a.PGOrderID && r.Amount == req.Amount && !r.WatchUntil.IsZero()
	})
}

// bouncedRefundLike returns a refund of the same amount whose bank transfer may have failed, or nil. That refund
// already counts as paid, so a retry of it would pay the buyer a second time.
func (o *Order) bouncedRefundLike(req RefundRequest) *Refund {
	return find(o.Refunds, func(r *Refund) bool {
		return r.Status == RefundCompleted && r.Amount == req.Amount && o.ArrivalOf(r) == ArrivalBounced
	})
}

func (o *Order) countShopRefunds() (n int) {
	for i := range o.Refunds {
		if o.Refunds[i].Source != SourceGateway {
			n++
		}
	}
	return n
}
