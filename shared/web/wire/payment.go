package wire

import (
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// Prepared is the response to POST /payments/prepare.
type Prepared struct {
	PGOrderID     string              `json:"pgOrderId"`
	AttemptNumber int                 `json:"attemptNumber"`
	Amount        money.Won           `json:"amount"`
	OrderName     string              `json:"orderName"`
	Gateway       payment.GatewayName `json:"gateway"`
	Method        payment.Method      `json:"method,omitempty"`
	Window        gateway.Window      `json:"window"`
}

// Confirmed is the response to a confirm or a charge. It is built only from fields that never change, so a
// retry always gets the same bytes.
type Confirmed struct {
	OrderNo    string                `json:"orderNo"`
	PGOrderID  string                `json:"pgOrderId"`
	Status     payment.AttemptStatus `json:"status"`
	Amount     money.Won             `json:"amount"`
	PaymentKey string                `json:"paymentKey"`
	Method     string                `json:"method"`
	ApprovedAt time.Time             `json:"approvedAt,omitzero"`
	ReceiptURL string                `json:"receiptUrl,omitempty"`
	Account    *Account              `json:"virtualAccount,omitempty"`
	Details    *Details              `json:"details,omitempty"`
}

// FromOutcome converts an approved attempt, as it was at the time of approval.
func FromOutcome(o *payment.Order, a *payment.Attempt) Confirmed {
	return Confirmed{
		OrderNo: o.OrderNo, PGOrderID: a.PGOrderID, Status: a.Outcome, Amount: o.Amount, PaymentKey: a.PaymentKey,
		Method: a.Method, ApprovedAt: local(a.ApprovedAt), ReceiptURL: a.ReceiptURL, Account: fromAccount(a.Account), Details: frozenDetails(a.Details),
	}
}

// Payment is an attempt's current state, with the fields of its order that the buyer may see.
type Payment struct {
	Attempt
	OrderNo     string              `json:"orderNo"`
	OrderStatus payment.OrderStatus `json:"orderStatus"`
	OrderName   string              `json:"orderName"`
	Reference   string              `json:"reference"`
	Amount      money.Won           `json:"amount"`
	ReturnURL   string              `json:"returnUrl,omitempty"`
}

// FromPayment converts an attempt for its buyer.
func FromPayment(o *payment.Order, a *payment.Attempt) Payment {
	attempt := fromAttempt(o, a)
	attempt.ForeignOrderID = "" // the buyer must not see another system's order id
	return Payment{
		Attempt: attempt, OrderNo: o.OrderNo, OrderStatus: o.Status(), OrderName: o.Name,
		Reference: o.Reference, Amount: o.Amount, ReturnURL: o.ReturnURL,
	}
}
