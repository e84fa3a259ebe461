package payment

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
	"hanbeon/shared/engine/record"
)

// LostPayment is a payment that a gateway made in the lost interval, and that no stored attempt knows.
type LostPayment struct {
	Gateway GatewayName
	// Seen is a look-up that showed money or a virtual account, under one of our order ids.
	Seen Observation
	// CardID is the saved card that was charged, if the payment is such a charge and the card is still known.
	CardID string
	// Began is true if the payment began with a call to the gateway, so that its attempt had a [Session].
	Began bool
}

// lostChargeID stands in for the chargeId of a saved card's lost charge.
const lostChargeID = "restored"

// MayBeSale reports whether the payment can have paid for its order. It cannot if hanbeon gave it back
// unasked, as in a net-cancel. A payment that was refunded in full was still a sale.
func (p Snapshot) MayBeSale() bool {
	if !p.fullyCanceled() {
		return p.State == StateCharged || p.State == StateWaiting
	}
	a := Attempt{PGOrderID: p.PGOrderID}
	// Where a gateway shows no tag, a net-cancel cannot be told from a refund. Either leaves no money.
	isRefund := func(c Cancel) bool {
		return strings.HasPrefix(c.Ref, a.refundRefPrefix()) || c.Ref == "" && p.CancelsTagged
	}
	return p.State == StateCharged && (len(p.Cancels) > 1 || slices.ContainsFunc(p.Cancels, isRefund))
}

// WithListedDeposit tells a refunded deposit from an account that was closed empty, where the gateway shows the
// two alike. Normally the order knows whether there was a deposit, but a lost payment has no order to ask.
// listedAt is the time of the payment's latest row of money coming in, or zero.
func (p Snapshot) WithListedDeposit(listedAt time.Time) Snapshot {
	a := Attempt{PGOrderID: p.PGOrderID}
	refunded := slices.ContainsFunc(p.Cancels, func(c Cancel) bool { return strings.HasPrefix(c.Ref, a.refundRefPrefix()) })
	listedAsDeposit := !listedAt.IsZero() && !isDateOnly(listedAt) && !p.closedEmpty(listedAt)
	if a.mayHaveBeenEmptied(p) && (refunded || listedAsDeposit) {
		p.State, p.Balance, p.MaybeFunded = StateCharged, 0, false
	}
	return p
}

// AccountReplacedBy returns the attempt whose empty account keeps a later lost payment from paying the order, or
// nil. The buyer could make that payment only because the attempt had been given up in the lost interval.
func (o *Order) AccountReplacedBy(p Snapshot) *Attempt {
	if a := o.ActiveAttempt(); o.Status() == OrderWaitingForDeposit && p.MayBeSale() && !p.ApprovedAt.Before(a.StartedAt.Truncate(time.Second)) {
		return a
	}
	return nil
}

// RebuildOrder creates an order that was lost whole, from the gateway's payment for it. The gateway does not
// know the shop's reference, so the order number takes its place.
func RebuildOrder(p Snapshot, customerID, checkoutToken string, restore record.Restore) *Order {
	orderNo, _ := OrderNoOf(p.PGOrderID)
	terms := Terms{
		Reference: orderNo, CustomerID: customerID, Name: cmp.Or(text.Truncate(p.OrderName, maxName), orderNo),
		Amount: p.Amount, Lifetime: DefaultLifetime, DepositWithin: DefaultDepositWithin,
	}
	if p.TaxFree != nil {
		terms.TaxFree = p.TaxFree.Clamp(p.Amount)
	}
	if p.Account != nil {
		terms.DepositWithin = MaxDepositWithin // the buyer was shown the gateway's deadline, or an earlier one
	}
	// While a deployment is under way, old functions still create orders in the old table. Such an order is
	// dated just before the restore, so that it is held like the others.
	return NewOrder(terms, orderNo, checkoutToken, clock.Earliest(TimeInOrderNo(orderNo), restore.NoticedAt.Add(-time.Millisecond)))
}

// ErrAttemptTaken refuses a lost payment whose attempt id belongs to another payment. A buyer can cause that
// by bringing a payment key to the wrong attempt.
var ErrAttemptTaken = apperr.Errorf(apperr.CodeNeedsReview, "the order has another payment under the same pgOrderId")

// Adopt records a lost payment as the attempt that its pgOrderId names, and requests a look-up, which records
// its refunds. The payment pays the order if it can, and wanted is true. Otherwise it is stray money, which is
// returned once the hold is lifted.
func (o *Order) Adopt(lost LostPayment, wanted bool, at clock.Moment) error {
	p := lost.Seen.Payment
	if o.Status() == OrderProcessing {
		return o.BusyError() // whether the order is paid already depends on the unsettled attempt
	}
	// The attempts before this one were opened in the lost interval too.
	for o.Attempt(p.PGOrderID) == nil && len(o.Attempts) < MaxAttempts {
		o.Attempts = append(o.Attempts, Attempt{PGOrderID: o.NextPGOrderID(), Gateway: lost.Gateway, Livemode: lost.Seen.Keys.Livemode, Status: AttemptReady})
	}
	a := o.Attempt(p.PGOrderID)
	if a == nil || a.Status != AttemptReady {
		return ErrAttemptTaken
	}
	a.Gateway, a.PaymentKey = lost.Gateway, p.PaymentKey
	a.StartedAt = cmp.Or(p.ApprovedAt, at.Now)
	a.Livemode, a.Merchant = lost.Seen.Keys.Livemode, lost.Seen.Keys.Merchant
	if lost.Began && (a.Session == nil || a.Session.PaymentKey != p.PaymentKey) {
		a.Session = &Session{PaymentKey: p.PaymentKey}
	}
	if p.FromSavedCard {
		a.Charge = &Charge{ChargeID: lostChargeID + "-" + a.PGOrderID, CardID: lost.CardID, SentAt: a.StartedAt}
	}
	a.ensurePoll().Since = at.Now

	// The look-up was made without the lock, so only the approval is taken from it. Refunds wait for the next.
	seen := lost.Seen
	seen.LookUp = false
	if wanted && o.Status() == OrderOpen && o.proves(a, p) && p.MayBeSale() && !o.forbidsAccount(p) {
		o.move(a, AttemptInProgress, at)
		a.noteIssue(p)
		o.approve(a, seen, at)
	} else {
		o.fail(a, apperr.Reason{Code: "RESTORED", Message: "이 주문의 결제로 인정되지 않아 취소됩니다."}, at)
		o.observeUnwanted(a, seen, at)
	}
	a.planLookUpSoon(at)
	o.closeCases(a, at, CaseUnrecordedPayment)
	return nil
}

// HoldsAnything reports whether the gateway has money for the payment, or an account that can still take some.
func (p Snapshot) HoldsAnything() bool { return p.Balance > 0 || p.State == StateWaiting }

// PendingReturns returns the attempts whose unwanted money is still to be cancelled at the gateway.
func (o *Order) PendingReturns() (attempts []*Attempt) {
	for i := range o.Attempts {
		if a := &o.Attempts[i]; o.owed(a) > 0 && o.mustReturn(a) {
			attempts = append(attempts, a)
		}
	}
	return attempts
}
