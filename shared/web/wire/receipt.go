package wire

import (
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// IssueReceipt is the body of a request for a cash receipt.
type IssueReceipt struct {
	ReceiptID string                  `json:"receiptId"`
	Type      payment.CashReceiptType `json:"type"`
	Number    string                  `json:"number,omitempty"`
}

// CancelReceipt is the body of a request to cancel a cash receipt.
type CancelReceipt struct {
	ReceiptID string `json:"receiptId"`
}

// Receipt is an order's cash receipt, whoever issued it.
type Receipt struct {
	ReceiptID      string                  `json:"receiptId,omitempty"`
	Status         payment.ReceiptStatus   `json:"status"`
	Amount         money.Won               `json:"amount"`
	IssuedBy       payment.ReceiptIssuer   `json:"issuedBy"`
	Type           payment.CashReceiptType `json:"type,omitempty"`
	MaskedNumber   string                  `json:"maskedNumber,omitempty"`
	IssueNumber    string                  `json:"issueNumber,omitempty"`
	URL            string                  `json:"receiptUrl,omitempty"`
	GatewayCode    string                  `json:"gatewayCode,omitempty"`
	GatewayMessage string                  `json:"gatewayMessage,omitempty"`
}

// FromReceipt converts a cash receipt, which may be nil.
func FromReceipt(r *payment.Receipt) *Receipt {
	if r == nil {
		return nil
	}
	receipt := &Receipt{
		ReceiptID: r.ID, Status: r.Status, Amount: r.Amount, IssuedBy: r.IssuedBy(), Type: r.Type, MaskedNumber: r.MaskedNumber,
		IssueNumber: r.IssueNumber, URL: r.URL,
	}
	if r.Failure != nil {
		receipt.GatewayCode, receipt.GatewayMessage = r.Failure.Code, r.Failure.Message
	}
	return receipt
}

// receiptDueBy returns the deadline of a required receipt that the order lacks, or zero.
func receiptDueBy(o *payment.Order) time.Time {
	if !o.LacksRequiredReceipt() {
		return time.Time{}
	}
	return local(payment.ReceiptDeadline(o.PaidAt()))
}
