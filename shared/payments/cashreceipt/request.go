package cashreceipt

import (
	"cmp"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// Terms are a validated request for a receipt.
type Terms struct {
	ReceiptID string
	Type      payment.CashReceiptType
	number    string
	masked    string
}

// NewTerms validates a request. It takes the number as people type it.
func NewTerms(receiptID string, kind payment.CashReceiptType, number string) (Terms, error) {
	digits, masked, err := readNumber(kind, number)
	return Terms{ReceiptID: receiptID, Type: kind, number: digits, masked: masked}, cmp.Or(payment.CheckID("receiptId", receiptID), err)
}

// MaskedNumber returns the number in the only form in which it may be shown.
func (t Terms) MaskedNumber() string { return t.masked }

// Add stores a new request. The order must have passed [payment.Order.CheckTakesReceipt].
func (b *Book) Add(t Terms, at clock.Moment) {
	b.retireSlips()
	receipt := payment.Receipt{ID: t.ReceiptID, Type: t.Type, MaskedNumber: t.masked, Status: payment.ReceiptPending}
	b.Requests = append(b.Requests, Request{Receipt: receipt, Checksum: checksumOf(t.number), At: at.Now})
	b.Number = t.number
}

// CheckRepeat fails if t has the id of a stored request, and another type or number. Once the number has been erased,
// only its masked form and its checksum can be compared.
func (b *Book) CheckRepeat(t Terms) error {
	r := b.Request(t.ReceiptID)
	storedNumberDiffers := r == b.lastRequest() && b.Number != "" && b.Number != t.number
	if r.Receipt.Type != t.Type || r.Receipt.MaskedNumber != t.masked || r.Checksum != checksumOf(t.number) || storedNumberDiffers {
		return apperr.Errorf(apperr.CodeIdempotencyMismatch, "this receiptId was used with another type or number; cancel that receipt, and use a new receiptId")
	}
	return nil
}

// IsActive reports whether the request is the book's last, and has been neither cancelled nor failed.
func (b *Book) IsActive(receiptID string) bool {
	r := b.Request(receiptID)
	return r == b.lastRequest() && r.active()
}

// Cancel ends a request, so that its slip is cancelled in full. It reports whether the request was still active.
func (b *Book) Cancel(receiptID string) bool {
	if !b.IsActive(receiptID) {
		return false
	}
	b.lastRequest().Canceled, b.Number = true, ""
	b.retireSlips()
	return true
}

func (b *Book) retireSlips() {
	for i := range b.Slips {
		b.Slips[i].Retired = true
	}
}

// fail ends the last request. late is true unless its caller gets the failure as the answer.
func (b *Book) fail(why apperr.Reason, late bool) {
	r := b.lastRequest()
	r.Receipt.Failure = payment.WithoutBuyersNumber(why)
	r.FailedLate = late || r.Issued > 0
	b.Number = ""
}

// IssueErr returns the answer to a request for a receipt: nil once the gateway has accepted the receipt. The tax office
// may still reject it later. cases are the order's.
func (b *Book) IssueErr(receiptID string, cases record.Cases) error {
	switch r := b.Request(receiptID); {
	case r.Issued > 0:
		return nil
	case r.Receipt.Failure != nil:
		return &apperr.Error{Code: apperr.CodeReceiptRefused, Gateway: *r.Receipt.Failure, Detail: "the receipt was not issued; to try again, use a new receiptId"}
	case r.Receipt.Status == payment.ReceiptCanceled:
		return apperr.Errorf(apperr.CodeReceiptRefused, "the receipt was no longer needed by the time that it could be issued")
	default:
		return b.undecidedErr(cases)
	}
}

// CancelErr returns the answer to a request to cancel: nil once the gateway has accepted the cancel.
func (b *Book) CancelErr(receiptID string, cases record.Cases) error {
	s := b.findSlip(func(s *Slip) bool { return s.RequestID == receiptID && s.mayStand() })
	if s == nil {
		return nil
	}
	err := b.undecidedErr(cases)
	if c := s.Cancels; c.Error != nil && s.Call == nil {
		err.Gateway = *c.Error
		if err.Code == apperr.CodeOutcomeUnknown {
			err.Detail = "the gateway has refused to cancel the receipt; hanbeon will try again at " + c.RetryAt.In(clock.KST).Format(time.DateTime) + " KST"
		}
	}
	return err
}

func (b *Book) undecidedErr(cases record.Cases) *apperr.Error {
	needsPerson := func(c payment.Case) bool {
		return c.IsOpen() && c.Subject == b.PGOrderID && (c.Kind == payment.CaseReceiptUnknown || c.Kind == payment.CaseReceiptTooLarge)
	}
	if slices.ContainsFunc(cases, needsPerson) {
		return &apperr.Error{Code: apperr.CodeNeedsReview, Detail: "a person must check this receipt in the gateway's console; see the order's cases, and ask for no other receipt"}
	}
	return &apperr.Error{Code: apperr.CodeOutcomeUnknown, Detail: "the gateway has not answered about the receipt; hanbeon keeps asking, and the same request may be sent again"}
}
