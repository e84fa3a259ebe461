package wire

import (
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// BuyerReceiptRequest is the body of a buyer's request for a cash receipt.
type BuyerReceiptRequest struct {
	OrderNo   string                  `json:"orderNo"`
	ReceiptID string                  `json:"receiptId"`
	Type      payment.CashReceiptType `json:"type"`
	Number    string                  `json:"number"`
}

// BuyerReceipt is all that a checkout token may learn of a cash receipt.
type BuyerReceipt struct {
	Status payment.ReceiptStatus `json:"status"`
	Amount money.Won             `json:"amount"`
}
