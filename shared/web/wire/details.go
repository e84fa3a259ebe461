package wire

import (
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// Details are what a receipt shows of a payment.
type Details struct {
	Kind              payment.MethodKind `json:"kind"`
	Issuer            string             `json:"issuer,omitempty"`
	CardNumber        string             `json:"cardNumber,omitempty"`
	ApprovalNumber    string             `json:"approvalNumber,omitempty"`
	Installments      *int               `json:"installments,omitempty"`
	EasyPayProvider   string             `json:"easyPayProvider,omitempty"`
	Discount          money.Won          `json:"discountAmount,omitempty"`
	PartialRefundable *bool              `json:"partialRefundable,omitempty"`
	CashReceipt       *CashReceipt       `json:"cashReceipt,omitempty"`
	CardAmount        money.Won          `json:"cardAmount,omitempty"`
	WalletAmount      money.Won          `json:"walletAmount,omitempty"`
	PointAmount       money.Won          `json:"pointAmount,omitempty"`
	Escrow            bool               `json:"escrow,omitempty"`
}

// CashReceipt is a 현금영수증 that the gateway issued.
type CashReceipt struct {
	Type        payment.CashReceiptType `json:"type,omitempty"`
	IssueNumber string                  `json:"issueNumber,omitempty"`
	URL         string                  `json:"receiptUrl,omitempty"`
}

func fromDetails(d *payment.Details) *Details {
	if d == nil {
		return nil
	}
	return &Details{
		Kind: d.Kind, Issuer: d.Issuer, CardNumber: d.CardNumber, ApprovalNumber: d.ApprovalNumber, Installments: d.Installments,
		EasyPayProvider: d.EasyPayProvider, Discount: d.Discount, PartialRefundable: d.PartialRefundable, CashReceipt: (*CashReceipt)(d.CashReceipt),
		CardAmount: d.CardAmount, WalletAmount: d.WalletAmount, PointAmount: d.PointAmount,
	}
}

// frozenDetails converts the details for confirm's answer, which must never change. A wallet's split is left out,
// because a rollback to the last release drops it from the order.
func frozenDetails(d *payment.Details) *Details {
	if d == nil {
		return nil
	}
	return fromDetails(new(d.WithoutSplit()))
}
