package payment

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
)

// A payment can get its cash receipt (현금영수증) from two issuers. The gateway issues one if the buyer asks in the
// payment window: see gatewayreceipt.go. hanbeon issues one on request after the payment: see ownreceipt.go. This file
// has what is true of both.

// CashReceiptType says what a cash receipt is for.
type CashReceiptType string

// The types of cash receipt.
const (
	// CashReceiptPersonal is for a person's income deduction (소득공제).
	CashReceiptPersonal CashReceiptType = "personal"
	// CashReceiptBusiness is a business's proof of an expense (지출증빙).
	CashReceiptBusiness CashReceiptType = "business"
	// CashReceiptUnidentified is for a buyer who gave no number (자진발급). The buyer can claim it at the tax office later.
	CashReceiptUnidentified CashReceiptType = "unidentified"
)

// CashReceipt is a 현금영수증 that the gateway issued.
type CashReceipt struct {
	Type        CashReceiptType `store:"type,omitempty"`
	IssueNumber string          `store:"number,omitempty"`
	URL         string          `store:"url,omitempty"`
}

// Sanitized returns the receipt to store. c may be nil.
func (c *CashReceipt) Sanitized() *CashReceipt {
	if c == nil {
		return nil
	}
	return &CashReceipt{Type: c.Type, IssueNumber: sanitizedWord(c.IssueNumber), URL: sanitizedURL(c.URL)}
}

// ReceiptStatus is the status of a cash receipt.
type ReceiptStatus string

// The statuses of a cash receipt.
const (
	// ReceiptPending has no answer from the tax office yet. That takes up to two business days.
	ReceiptPending ReceiptStatus = "PENDING"
	ReceiptIssued  ReceiptStatus = "ISSUED"
	// ReceiptFailed was refused by the gateway or rejected by the tax office.
	ReceiptFailed ReceiptStatus = "FAILED"
	// ReceiptCanceled was cancelled in full.
	ReceiptCanceled ReceiptStatus = "CANCELED"
)

// Valid reports whether a receipt in that status counts as the sale's evidence.
func (s ReceiptStatus) Valid() bool { return s == ReceiptPending || s == ReceiptIssued }

// ReceiptIssuer says who issued a cash receipt.
type ReceiptIssuer string

// The issuers.
const (
	IssuedByHanbeon ReceiptIssuer = "hanbeon"
	IssuedByGateway ReceiptIssuer = "gateway"
)

// The kinds of case about a cash receipt. A case about the gateway's own receipt has the Key "gateway".
const (
	// CaseReceiptUnknown is an issue or a cancel of a receipt whose outcome hanbeon cannot find out.
	CaseReceiptUnknown record.CaseKind = "receipt_unknown"
	// CaseReceiptFailed is a receipt that failed after its request had been answered.
	CaseReceiptFailed record.CaseKind = "receipt_failed"
	// CaseReceiptTooLarge is a receipt for more than the shop still holds, which hanbeon cannot cancel.
	CaseReceiptTooLarge record.CaseKind = "receipt_too_large"
	// CaseReceiptTooSmall is a receipt for less than the shop holds, which hanbeon cannot issue again.
	CaseReceiptTooSmall record.CaseKind = "receipt_too_small"
)

// Receipt is a cash receipt as buyers, staff and the shop see it.
type Receipt struct {
	// ID is the receiptId of the request. It is empty for the gateway's own receipt, and so is MaskedNumber.
	ID           string          `store:"id,omitempty"`
	MaskedNumber string          `store:"masked,omitempty"`
	Type         CashReceiptType `store:"type,omitempty"`
	Status       ReceiptStatus   `store:"status"`
	// Amount is what the receipt stands for now, or what it is about to be issued for.
	Amount      money.Won      `store:"amount,omitempty"`
	IssueNumber string         `store:"number,omitempty"`
	URL         string         `store:"url,omitempty"`
	Failure     *apperr.Reason `store:"failure,omitempty"`
}

// IssuedBy says who issued the receipt.
func (r *Receipt) IssuedBy() ReceiptIssuer {
	if r.ID == "" {
		return IssuedByGateway
	}
	return IssuedByHanbeon
}

// Receipt returns the cash receipt of the payment that holds the order, or nil. If both issuers have a receipt, it
// returns the valid one.
func (o *Order) Receipt() *Receipt {
	a := o.ActiveAttempt()
	if a == nil {
		return nil
	}
	ofGateway := o.gatewayReceiptView(a)
	if a.OwnReceipt == nil || ofGateway != nil && ofGateway.Status.Valid() {
		return ofGateway
	}
	return &a.OwnReceipt.Latest
}

// PaidInCash reports whether the attempt's method is a bank transfer or a deposit. hanbeon issues receipts for nothing
// else: a card has its own slip, and a wallet may issue a receipt that no gateway shows.
func (a *Attempt) PaidInCash() bool {
	return a.Account != nil || a.Details != nil && a.Details.Kind == MethodTransfer
}

// The most requests for a receipt that one payment takes in all, and while its buyer may still ask.
const (
	MaxReceiptRequests      = 10
	maxBuyerReceiptRequests = 3
)

// CheckTakesReceipt returns nil if hanbeon may issue a receipt for the order, and otherwise an error that says why not.
// Anybody may have the buyer's link, so a buyer may ask only if the order has had no receipt, or its last one failed.
func (o *Order) CheckTakesReceipt(byBuyer bool) error {
	if err := o.checkPaidInCash(); err != nil {
		return err
	}
	own, r := cmp.Or(o.ActiveAttempt().OwnReceipt, &OwnReceipt{}), o.Receipt()
	switch {
	case r == nil:
		return nil
	case r.Status.Valid() && r.IssuedBy() == IssuedByGateway:
		return apperr.Errorf(apperr.CodeReceiptExists, "the gateway has already issued a cash receipt for this payment")
	case byBuyer && (r.Status != ReceiptFailed || own.Requests >= maxBuyerReceiptRequests):
		return apperr.Errorf(apperr.CodeReceiptExists, "a cash receipt has already been requested for this order; the shop can change it")
	case r.Status.Valid():
		return apperr.Errorf(apperr.CodeReceiptExists, "the order already has a cash receipt; if its number is wrong, cancel that receipt first")
	case own.Standing > 0:
		return apperr.Errorf(apperr.CodeReceiptExists, "an earlier cash receipt of the order is not cancelled yet")
	case own.Requests >= MaxReceiptRequests:
		return apperr.Errorf(apperr.CodeTooManyReceipts, "the order has had %d requests for a cash receipt; issue this one in the gateway's console", own.Requests)
	default:
		return nil
	}
}

func (o *Order) checkPaidInCash() error {
	switch status := o.Status(); {
	case status == OrderProcessing:
		return o.BusyError()
	case status == OrderWaitingForDeposit:
		return apperr.Errorf(apperr.CodeNotCash, "the order has no deposit yet; ask for the receipt after payment.completed")
	case status == OrderRefunded:
		return apperr.Errorf(apperr.CodeNotCash, "the order has been refunded in full, so there is nothing to issue a receipt for")
	case !status.Paid():
		return apperr.Errorf(apperr.CodeNotCash, "the order is not paid")
	case !o.ActiveAttempt().PaidInCash():
		return apperr.Errorf(apperr.CodeNotCash, "a cash receipt is only for a bank transfer or a virtual account, and this order was paid in another way")
	}
	return nil
}

// cashHeld returns what the shop has left of the attempt's payment after every kind of refund, and its tax-free part.
func (o *Order) cashHeld(a *Attempt) (amount, taxFree money.Won) {
	if a.Status != AttemptCompleted {
		return 0, 0
	}
	taxable, taxFree := o.balances(a)
	return taxable + taxFree, taxFree
}

// ReceiptRequiredFrom is the size of a cash sale from which a shop in a listed trade must issue a receipt, even if the
// buyer does not ask.
const ReceiptRequiredFrom money.Won = 100_000

// receiptDeadlineDays is how many days after the day of the payment the shop has for that receipt.
const receiptDeadlineDays = 5

// LacksRequiredReceipt reports whether the order is a cash sale of [ReceiptRequiredFrom] or more with no valid receipt.
// A partial refund does not end the duty, which depends on the size of the sale.
func (o *Order) LacksRequiredReceipt() bool {
	if o.Amount < ReceiptRequiredFrom || !o.Status().Paid() || !o.ActiveAttempt().PaidInCash() {
		return false
	}
	return !cmp.Or(o.Receipt(), &Receipt{}).Status.Valid()
}

// ReceiptDeadline returns the end of the last day on which the receipt of a payment can be issued without a penalty.
func ReceiptDeadline(paidAt time.Time) time.Time {
	year, month, day := paidAt.In(clock.KST).Date()
	return time.Date(year, month, day+receiptDeadlineDays+1, 0, 0, 0, 0, clock.KST).Add(-time.Second)
}

// ReceiptInTimeFrom returns the earliest time of payment whose [ReceiptDeadline] has not passed.
func ReceiptInTimeFrom(now time.Time) time.Time {
	year, month, day := now.In(clock.KST).Date()
	return time.Date(year, month, day-receiptDeadlineDays, 0, 0, 0, 0, clock.KST)
}

// ReceiptUndecided reports whether hanbeon is still waiting to learn what becomes of the attempt's cash receipt.
func (a *Attempt) ReceiptUndecided() bool {
	ownUndecided := a.OwnReceipt != nil && a.OwnReceipt.Undecided
	gatewaysWatched := a.GatewayReceipt != nil && !a.GatewayReceipt.WatchUntil.IsZero() && !a.LookUpAt().IsZero()
	return ownUndecided || gatewaysWatched
}

// announceReceipt emits the event of a receipt that has just been issued or has just failed.
func (o *Order) announceReceipt(a *Attempt, before, after Receipt, at clock.Moment) {
	if before.ID == after.ID && before.Status == after.Status {
		return
	}
	switch after.Status {
	case ReceiptIssued:
		o.emit(Event{Type: EventCashReceiptIssued, PGOrderID: a.PGOrderID, ReceiptID: after.ID}, at)
	case ReceiptFailed:
		o.emit(Event{Type: EventCashReceiptFailed, PGOrderID: a.PGOrderID, ReceiptID: after.ID, Failure: after.Failure}, at)
	case ReceiptPending, ReceiptCanceled:
	}
}
