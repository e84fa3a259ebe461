package payment

import (
	"cmp"
	"fmt"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
)

// CheckConfirm validates the payment key and the amount that the browser brought back from the payment
// window.
func (o *Order) CheckConfirm(a *Attempt, paymentKey string, amount money.Won) error {
	switch {
	case a.Status != AttemptReady && (a.PaymentKey != paymentKey || amount != o.Amount):
		return apperr.Errorf(apperr.CodeIdempotencyMismatch, "this orderId was confirmed with another payment key or amount")
	case amount != o.Amount:
		return apperr.Errorf(apperr.CodeAmountMismatch, "amount is not the order's amount")
	default:
		return nil
	}
}

// Start is phase 1 of a confirm. It records the intent to ask for an approval, which the caller must store
// before it calls the gateway.
func (o *Order) Start(pgOrderID, paymentKey string, keys Keys, at clock.Moment) error {
	if err := o.CheckPayable(at.Now); err != nil {
		return err
	}
	a := o.Attempt(pgOrderID)
	if a.Status != AttemptReady {
		return ErrBusy
	}
	o.move(a, AttemptInProgress, at)
	a.PaymentKey, a.StartedAt = paymentKey, at.Now
	a.Livemode, a.Merchant = keys.Livemode, keys.Merchant
	stuckAt := at.Now.Add(at.StuckAfter)
	a.Poll = &Poll{At: stuckAt, Since: stuckAt, UnsettledSince: at.Now}
	return nil
}

// ApprovalAnswered records the reply to an approval. If the reply to the first send shows a payment, the
// caller uses Observe instead. Only a refusal of the first send fails the attempt: when a resend is refused,
// the first send may still have succeeded.
func (o *Order) ApprovalAnswered(pgOrderID string, answer Answer, run Run, at clock.Moment) {
	a := o.Attempt(pgOrderID)
	if a.Outcome != "" {
		return
	}
	// The error may be a decline that our table of codes does not list. If the attempt ends unpaid, this
	// first error is the only explanation that we can give the buyer.
	if answer.IsError() && a.Failure == nil {
		a.Failure = answer.Reason.Truncated()
	}
	if answer.Verdict == Refused && run.Trigger == FirstConfirm && a.Status == AttemptInProgress {
		o.fail(a, answer.Reason, at)
		if answer.Cause == "" {
			o.markAnswered(a)
		}
		o.reschedule(a, time.Time{}, at)
	}
}

func (o *Order) observeInProgress(a *Attempt, seen Observation, at clock.Moment) {
	p := seen.Payment
	switch {
	case seen.Foreign:
		o.fail(a, apperr.Reason{Code: "FOREIGN_PAYMENT", Message: "이 주문의 결제가 아닙니다."}, at)
		o.reportForeign(a, p, at)
	case seen.notApprovedYet(a):
		if a.Charge != nil {
			o.observeUncharged(a, seen, at)
		}
	case p.State == StateFailed:
		a.takeShownDecline(seen)
		why := p.Failure
		if a.Failure != nil {
			why = *a.Failure
		}
		o.fail(a, cmp.Or(why, apperr.Reason{Code: "NOT_APPROVED", Message: "결제가 승인되지 않았습니다."}), at)
		// No gateway promises that a failure is final while an approval is still in flight.
		a.watchFor(at.WatchFor, at)
	case o.showsUnacceptablePayment(a, seen):
		// The attempt stays in progress, and Next decides to reject the payment.
	default:
		o.approve(a, seen, at)
	}
}

// showsUnacceptablePayment reports whether the gateway has approved a payment that must not pay the order.
// That is a payment with another order id, amount or currency, a payment that is already cancelled in full,
// or a virtual account on an order that allows none. Another system's payment does not count, because it
// must never be cancelled.
func (o *Order) showsUnacceptablePayment(a *Attempt, seen Observation) bool {
	p := seen.Payment
	if !seen.Conclusive(a) || seen.Foreign || seen.notApprovedYet(a) || p.State == StateFailed {
		return false
	}
	return o.forbidsAccount(p) || p.fullyCanceled() || !o.proves(a, p)
}

// forbidsAccount reports whether p is a virtual account, and the order allows none.
func (o *Order) forbidsAccount(p Snapshot) bool {
	return p.State == StateWaiting && o.DepositWithin == 0
}

// approve records a proven approval.
func (o *Order) approve(a *Attempt, seen Observation, at clock.Moment) {
	p := seen.Payment
	a.Method = text.TruncateBytes(p.Method, text.MaxWordBytes)
	a.Account = o.acceptAccount(a, p.Account, at)
	a.TaxFree, a.Failure = o.TaxFree, nil
	if a.Account != nil {
		a.Chosen = "" // the account shows the method, and the largest order has no room for both
	}
	a.Details = p.Details.Sanitized(o.Amount, a.Account != nil)
	if a.Session == nil {
		a.ReceiptURL = sanitizedURL(p.ReceiptURL) // an attempt has room for a session or this URL, but not both
	}
	// The browser sets the tax-free part, so a buyer can change it. The total is right, so the payment is
	// accepted and a case is opened.
	if p.TaxFree != nil && *p.TaxFree != o.TaxFree {
		a.TaxFree = p.TaxFree.Clamp(o.Amount)
		detail := fmt.Sprintf("approved with %d won tax-free; the order says %d", *p.TaxFree, o.TaxFree)
		o.OpenCase(Case{Kind: CaseTaxFreeMismatch, Subject: a.PGOrderID, Detail: detail}, at)
	}
	a.noteEscrow(p)
	if p.State == StateWaiting {
		o.move(a, AttemptWaitingForDeposit, at)
		return
	}
	a.ApprovedAt = cmp.Or(p.ApprovedAt, at.Now)
	o.addSaleEntry(a, p, at)
	o.move(a, AttemptCompleted, at)
	o.observeApproved(a, seen, at)
}

func (o *Order) addSaleEntry(a *Attempt, p Snapshot, at clock.Moment) {
	o.addEntry(a, Entry{
		Kind: EntryCharge, Amount: o.Amount, TaxFree: a.TaxFree, TaxExempt: p.TaxExempt.Clamp(o.Amount - a.TaxFree),
		At: cmp.Or(p.ApprovedAt, at.Now), Sale: true, Deposit: a.Account != nil,
	})
	if a.Account != nil {
		a.watchFor(depositUsuallyUndoneWithin, at)
	}
}
