package payment

import (
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
)

// A gateway's adapter uses this file to describe the cash receipt that a payment shows.

// ShownReceipt is the gateway's own cash receipt, as a payment shows it. Its type, number and URL are in the
// payment's [Details].
type ShownReceipt struct {
	// Status is PENDING, ISSUED or FAILED, and is about the issue. Cancels do not change it.
	Status ReceiptStatus
	// Issued and Canceled leave out what the tax office has rejected.
	Issued, Canceled money.Won
	CancelPending    bool
	// HidesCancels is true if the gateway shows only that a receipt exists. We then assume that the gateway's refunds
	// have reduced the receipt.
	HidesCancels bool
	Failure      apperr.Reason
}

// ReceiptHistory adds up the rows that a payment shows about its cash receipt, in any order.
type ReceiptHistory struct {
	shown   ShownReceipt
	hasRows bool
	// hasIssue is true if an issue has not failed, and issuePending if such an issue waits for the tax office.
	hasIssue, issuePending bool
}

// Add adds an issue or a cancel. A row with no status counts as pending.
func (h *ReceiptHistory) Add(cancel bool, status ReceiptStatus, amount money.Won, failure apperr.Reason) {
	h.hasRows = true
	switch pending := status != ReceiptIssued; {
	case status == ReceiptFailed && cancel: // the receipt stands as before
	case status == ReceiptFailed:
		h.shown.Failure = failure
	case cancel:
		h.shown.Canceled += amount
		h.shown.CancelPending = h.shown.CancelPending || pending
	default:
		h.shown.Issued += amount
		h.hasIssue = true
		h.issuePending = h.issuePending || pending
	}
}

// AddNamed is for a payment that says that it has a receipt. That counts only if the payment has no rows.
func (h *ReceiptHistory) AddNamed(amount money.Won) {
	if !h.hasRows {
		h.Add(false, ReceiptIssued, amount, apperr.Reason{})
		h.shown.HidesCancels = true
	}
}

// Shown returns the sum of the rows, or nil if there are none.
func (h *ReceiptHistory) Shown() *ShownReceipt {
	shown := h.shown
	switch {
	case !h.hasRows:
		return nil
	case !h.hasIssue:
		shown.Status = ReceiptFailed
	case h.issuePending:
		shown.Status = ReceiptPending
	default:
		shown.Status = ReceiptIssued
	}
	return &shown
}
