package payment

import (
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
)

// State is a payment's state at its gateway.
type State int

const (
	// StateUnknown is the zero value: a status that we do not know.
	StateUnknown State = iota
	// StatePending is not approved yet. The buyer may have authenticated.
	StatePending
	// StateWaiting is a virtual account that is open and has no deposit.
	StateWaiting
	// StateCharged has taken money. Balance says how much is left.
	StateCharged
	// StateVoid is a virtual account that was closed without a deposit.
	StateVoid
	// StateFailed was refused or has expired.
	StateFailed
)

// Snapshot is a payment as its gateway showed it.
type Snapshot struct {
	PGOrderID  string
	PaymentKey string
	State      State
	Amount     money.Won
	Balance    money.Won
	// NotWon is set when the amounts are in another currency or have a fraction.
	// They are then rounded up.
	NotWon bool
	// Inconsistent is set with StateUnknown if we know the gateway's status, but the balance is impossible
	// for that status.
	Inconsistent bool
	// MaybeFunded is set with StateVoid if the gateway shows the same status for an account that received a
	// deposit and was then refunded in full.
	MaybeFunded bool
	// IssuedAt is set with StateWaiting by a gateway that sets MaybeFunded. Such a gateway shows the time of
	// issue as the account's payment time, until a deposit replaces it.
	IssuedAt time.Time
	// OrderName and FromSavedCard are needed only to rebuild an order that a restore has lost.
	OrderName     string
	FromSavedCard bool
	// TaxFree is nil if the gateway does not report the tax-free part.
	TaxFree *money.Won
	// TaxExempt is the part of Amount that is outside VAT altogether, before any cancel.
	TaxExempt  money.Won
	Method     string
	ApprovedAt time.Time
	ReceiptURL string
	Details    Details
	Account    *Account
	// Receipt and Escrow are nil if the payment has none.
	Receipt *ShownReceipt
	Escrow  *ShownEscrow
	Cancels []Cancel
	// CancelsTagged is true if the gateway shows a Ref on every cancel that we send.
	CancelsTagged bool
	// HasLostTag and HidAmounts describe the gateway's own rows, which [Order.Interpret] replaces. Only a restore needs them.
	// HasLostTag is true if a row had a Ref that no stored refund has. HidAmounts is true if the rows did not give each
	// cancel's amount.
	HasLostTag, HidAmounts bool
	// MayLag is true for a look-up that may not show yet what an earlier reply has shown. With MayLag or CancelTotals,
	// pass the observation through [Order.Interpret] before reading its cancels.
	MayLag       bool
	CancelTotals *CancelTotals
	// PendingRefs and AbortedRefs list our cancels that have moved no money. The gateway is still working on
	// the pending cancels, and has given up the aborted cancels.
	PendingRefs, AbortedRefs []string
	Payout                   Payout
	Failure                  apperr.Reason
}

// Payout is the state of the bank transfer that refunds a deposit.
type Payout int

const (
	// PayoutNone means that no transfer is under way, or that the gateway does not report it.
	PayoutNone Payout = iota
	// PayoutPending is a transfer that is under way. It takes a few business days.
	PayoutPending
	// PayoutFailed is a transfer that did not reach the buyer. The gateway still counts the payment as
	// cancelled.
	PayoutFailed
)

// Cancel is one completed return of money on a payment.
type Cancel struct {
	ID string
	// Ref is the id that we sent with the cancel, if the gateway shows it.
	Ref     string
	Amount  money.Won
	TaxFree money.Won
	Reason  string
	At      time.Time
	// TaxExempt and Points are the parts of Amount that were outside VAT, and that went back as a wallet's points.
	TaxExempt, Points money.Won
	// MayBeSeveral is true if Amount is only the sum of cancels that the gateway does not tell apart.
	MayBeSeveral bool
}

// balanceAfterCancels is the payment's amount minus the cancels that the gateway lists.
func (p Snapshot) balanceAfterCancels() money.Won {
	left := p.Amount
	for _, c := range p.Cancels {
		left -= c.Amount
	}
	return left
}

// fullyCanceled reports whether the payment was approved and then cancelled in full.
func (p Snapshot) fullyCanceled() bool {
	return p.State == StateVoid || p.State == StateCharged && p.Balance == 0
}
