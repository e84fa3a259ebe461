package payment

import (
	"cmp"
	"strconv"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
)

// GatewayName names a payment gateway.
type GatewayName string

// Attempt is one try at paying an order. Once it has a payment key, the key never changes.
type Attempt struct {
	PGOrderID string        `store:"id"`
	Gateway   GatewayName   `store:"gateway"`
	Livemode  bool          `store:"live,omitempty"`
	Status    AttemptStatus `store:"status"`
	// PrepareKey is the Idempotency-Key that opened the attempt, if any.
	PrepareKey string `store:"prepareKey,omitempty"`
	// Chosen is the method that prepare was given, if any. No decision depends on it. See [Attempt.ChosenMethod].
	Chosen Method `store:"chosen,omitempty"`
	// Charge is set if the money comes from a saved card.
	Charge *Charge `store:"charge,omitempty"`
	// Session is set if the payment began with a call to the gateway. It never changes.
	Session *Session `store:"session,omitempty"`

	PaymentKey string    `store:"key,omitempty"`
	StartedAt  time.Time `store:"startedAt,omitempty"`
	// Merchant is the [Keys.Merchant] hash of the API keys that the approval was sent with.
	Merchant string `store:"merchant,omitempty"`

	// Outcome is the first settled status. Confirm builds its answer from Outcome and the five fields below.
	// They are set together and never change, so a repeated confirm gets the same answer. An attempt that
	// ended unpaid also gets Details if we later find that it was charged.
	Outcome    AttemptStatus `store:"outcome,omitempty"`
	Method     string        `store:"method,omitempty"`
	ApprovedAt time.Time     `store:"approvedAt,omitempty"`
	ReceiptURL string        `store:"receipt,omitempty"`
	Account    *Account      `store:"account,omitempty"`
	Details    *Details      `store:"details,omitempty"`

	// TaxFree is the tax-free part that the gateway approved. Refunds follow this value, not the order's.
	TaxFree money.Won `store:"taxFree,omitempty"`
	// Failure is why the attempt ended unpaid. While the attempt has no outcome, Failure holds the first
	// error that the gateway gave for its approval.
	Failure *apperr.Reason `store:"failure,omitempty"`
	// LaterReceipt names a cash receipt that the gateway issued after the outcome, as it does for a deposit.
	LaterReceipt *CashReceipt `store:"depositReceipt,omitempty"`
	// GatewayReceipt, OwnReceipt and Escrow are replaced, and never changed in place, so that copies of an order can share them.
	GatewayReceipt *GatewayReceipt `store:"gatewayReceipt,omitempty"`
	OwnReceipt     *OwnReceipt     `store:"ownReceipt,omitempty"`
	Escrow         *Escrow         `store:"escrow,omitempty"`
	// CloseReason is set while the attempt is closing.
	CloseReason  CloseReason  `store:"closing,omitempty"`
	StrayAccount StrayAccount `store:"strayAccount,omitempty"`
	// IssuedAt is the latest [Snapshot.IssuedAt] of the attempt's virtual account. A payment time after it is
	// the time of a deposit. It is zero if the gateway never showed the account open and no audit estimated it.
	IssuedAt time.Time `store:"issuedAt,omitempty"`
	// Foreign is set if the payment key belongs to a payment of another system. It is that system's order id.
	Foreign string `store:"foreign,omitempty"`
	Poll    *Poll  `store:"poll,omitempty"`
}

// Session is what a gateway answered when it was asked to begin a payment.
type Session struct {
	// PaymentKey is the only payment that the attempt may approve.
	PaymentKey string `store:"key"`
	// Data is whatever else the gateway's adapter needs for its window and its later calls.
	Data map[string]string `store:"data,omitempty"`
}

// Fits reports whether the session is small enough to store.
func (s *Session) Fits() bool {
	size := len(s.PaymentKey)
	for name, value := range s.Data {
		size += len(name) + len(value)
	}
	return size <= MaxSessionBytes
}

// KeyOf returns the key of the payment that a browser's authorization is for.
func (a *Attempt) KeyOf(authorization string) string {
	if a.Session != nil {
		return a.Session.PaymentKey
	}
	return authorization
}

// Closed reports whether the attempt has ended without paying the order.
func (a *Attempt) Closed() bool { return a.Status == AttemptFailed || a.Status == AttemptNetCanceled }

// releasedOrder reports whether the attempt has reached its gateway and can never pay the order. Unlike a closed attempt,
// it may still be being net-cancelled.
func (a *Attempt) releasedOrder() bool { return a.Closed() || a.Status == AttemptAbandoned }

func (a *Attempt) holdsOrder() bool { return a.Status != AttemptReady && !a.releasedOrder() }

func (a *Attempt) netCanceling() bool { return a.Status.Public() == AttemptNetCanceling }

func (a *Attempt) awaitsDeposit() bool { return a.Status.Public() == AttemptWaitingForDeposit }

// approved reports whether the attempt holds the order with a proven payment.
func (a *Attempt) approved() bool { return a.Status == AttemptCompleted || a.awaitsDeposit() }

// stuck reports whether StuckAfter has passed since the attempt started. By then we assume that the buyer is
// no longer waiting for the outcome.
func (a *Attempt) stuck(at clock.Moment) bool { return !at.Now.Before(a.StartedAt.Add(at.StuckAfter)) }

// LockOf returns the name of the lock to hold while calling the gateway about an attempt. That is normally
// the order's lock. An attempt that can never pay the order has a lock of its own, so that a hanging call
// about it does not block a new payment.
func (o *Order) LockOf(pgOrderID string) string {
	if a := o.Attempt(pgOrderID); a != nil && a.releasedOrder() {
		return pgOrderID
	}
	return o.OrderNo
}

// Err returns confirm's answer for the attempt, which is nil if the attempt was approved.
func (a *Attempt) Err() error {
	retry := "prepare again to retry"
	if a.Charge != nil {
		retry = "another try needs a new id in the request (chargeId, retryId or changeId)"
	}
	switch a.Outcome {
	case AttemptCompleted, AttemptWaitingForDeposit:
		return nil
	case AttemptFailed:
		return &apperr.Error{Code: apperr.CodePaymentFailed, Detail: "the payment was refused; " + retry, Gateway: *a.Failure}
	case AttemptNetCanceled:
		detail := "the outcome was lost and any money is returned; " + retry
		return &apperr.Error{Code: apperr.CodePaymentNetCanceled, Detail: detail, Gateway: *cmp.Or(a.Failure, &apperr.Reason{})}
	default:
		return apperr.ErrUnknown
	}
}

// Attempt returns the attempt with that pgOrderId, or nil.
func (o *Order) Attempt(pgOrderID string) *Attempt {
	return find(o.Attempts, func(a *Attempt) bool { return a.PGOrderID == pgOrderID })
}

// ActiveAttempt returns the attempt that holds the order, or nil. That attempt has paid the order or may have
// taken money for it, so no other attempt may reach a gateway.
func (o *Order) ActiveAttempt() *Attempt {
	return find(o.Attempts, (*Attempt).holdsOrder)
}

// AttemptByPrepareKey returns the attempt that an Idempotency-Key opened, or nil.
func (o *Order) AttemptByPrepareKey(key string) *Attempt {
	return find(o.Attempts, func(a *Attempt) bool { return key != "" && a.PrepareKey == key })
}

// CheckPrepareKey checks prepare's optional Idempotency-Key.
func CheckPrepareKey(key string) error {
	if key == "" {
		return nil
	}
	return checkKey("Idempotency-Key", key, maxReference)
}

// CheckAnotherAttempt returns an error if the order cannot take another attempt, whether or not it is open.
func (o *Order) CheckAnotherAttempt() error {
	if o.hasOpenCase(CaseUnrecordedPayment) {
		return errUnrecordedPayment
	}
	if len(o.Attempts) >= MaxAttempts {
		return apperr.Errorf(apperr.CodeTooManyAttempts, "the order has had %d attempts; cancel it and create a new one", MaxAttempts)
	}
	return nil
}

// UsedUp reports whether the order is unpaid and can never be paid. It has closed, or has had all its attempts.
func (o *Order) UsedUp() bool {
	return o.Closed != "" || o.Status() == OrderOpen && apperr.CodeOf(o.CheckAnotherAttempt()) == apperr.CodeTooManyAttempts
}

// NextPGOrderID is the id that the next attempt will get.
func (o *Order) NextPGOrderID() string { return o.OrderNo + "_" + strconv.Itoa(len(o.Attempts)+1) }

// CheckMayPrepare returns nil if [Order.Prepare] would add an attempt.
func (o *Order) CheckMayPrepare(now time.Time) error {
	return cmp.Or(o.CheckNotSubscriptionOrder(), o.CheckOpen(now), o.CheckAnotherAttempt())
}

// Prepare adds the next attempt. Preparing moves no money, so several attempts may be READY at once.
func (o *Order) Prepare(gateway GatewayName, livemode bool, key string, at clock.Moment) error {
	if err := o.CheckMayPrepare(at.Now); err != nil {
		return err
	}
	o.Attempts = append(o.Attempts, Attempt{
		PGOrderID:  o.NextPGOrderID(),
		Gateway:    gateway,
		Livemode:   livemode,
		Status:     AttemptReady,
		PrepareKey: key,
	})
	return nil
}

func (o *Order) fail(a *Attempt, why apperr.Reason, at clock.Moment) {
	a.Failure = why.Truncated()
	o.move(a, AttemptFailed, at)
}
