package wire

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"hanbeon/shared/billing"
	"hanbeon/shared/payments/payment"
)

// Whole is an integer. It also accepts 15000.0, which is how some languages encode integers.
type Whole int64

// UnmarshalJSON implements [json.Unmarshaler].
func (w *Whole) UnmarshalJSON(data []byte) error {
	digits, fraction, _ := strings.Cut(string(data), ".")
	n, err := strconv.ParseInt(digits, 10, 64)
	if string(data) != "null" && (err != nil || strings.Trim(fraction, "0") != "") {
		return &json.UnmarshalTypeError{Type: reflect.TypeFor[int64]()}
	}
	*w = Whole(n)
	return nil
}

// Digits is an integer that may also be quoted, because the browser copies it from a query string.
type Digits Whole

// UnmarshalJSON implements [json.Unmarshaler].
func (d *Digits) UnmarshalJSON(data []byte) error {
	return (*Whole)(d).UnmarshalJSON([]byte(strings.Trim(string(data), `"`)))
}

// CreateOrder is the body of POST /orders.
type CreateOrder struct {
	Reference     string            `json:"reference"`
	CustomerID    string            `json:"customerId,omitempty"`
	Amount        Whole             `json:"amount"`
	Name          string            `json:"orderName"`
	TaxFree       Whole             `json:"taxFreeAmount,omitempty"`
	ExpiresIn     *Whole            `json:"expiresInSeconds,omitempty"`
	DepositWithin *Whole            `json:"depositWithinSeconds,omitempty"`
	ReturnURL     string            `json:"returnUrl,omitempty"`
	Metadata      map[string]string `json:"metadata,omitempty"`
	Methods       []payment.Method  `json:"methods,omitempty"`
	Buyer         Buyer             `json:"buyer,omitzero"`
}

// Prepare is the body of POST /payments/prepare.
type Prepare struct {
	OrderNo        string              `json:"orderNo"`
	Gateway        payment.GatewayName `json:"gateway,omitempty"`
	Method         payment.Method      `json:"method,omitempty"`
	AbandonDeposit bool                `json:"abandonDeposit,omitempty"`
}

// Confirm holds the fields of POST /payments/confirm that all gateways share. The body's other fields are
// specific to the gateway.
type Confirm struct {
	OrderID string `json:"orderId"`
	Amount  Digits `json:"amount"`
}

// CreateRefund is the body of POST /orders/{orderNo}/refunds.
type CreateRefund struct {
	RefundID string       `json:"refundId"`
	Amount   Whole        `json:"amount"`
	Reason   string       `json:"reason"`
	TaxFree  *Whole       `json:"taxFreeAmount,omitempty"`
	Operator string       `json:"operator,omitempty"`
	Account  *BankAccount `json:"refundAccount,omitempty"`
	Manual   bool         `json:"manual,omitempty"`

	ExpectedRefunded *Whole `json:"expectedRefundedAmount,omitempty"`
}

// TakeBack is the body of POST /orders/{orderNo}/refunds/take-back. The refund id is not in the path, because
// an id may be ".." or contain a slash, which would change the route.
type TakeBack struct {
	RefundID string `json:"refundId"`
	Operator string `json:"operator"`
	Reason   string `json:"reason"`
}

// BankAccount is the buyer's account that receives the refund of a deposit.
type BankAccount struct {
	Bank   string `json:"bank"`
	Number string `json:"accountNumber"`
	Holder string `json:"holderName"`
}

// Resend is the body of POST /orders/{orderNo}/events/resend, and of the same route of a subscription.
type Resend struct {
	Sequence Whole `json:"sequence,omitempty"`
}

// CreateCard is the body of POST /cards.
type CreateCard struct {
	Reference  string `json:"reference"`
	CustomerID string `json:"customerId"`
	ReturnURL  string `json:"returnUrl,omitempty"`
}

// ImportCard is the body of POST /cards/import.
type ImportCard struct {
	Reference   string `json:"reference"`
	CustomerID  string `json:"customerId"`
	BillingKey  string `json:"billingKey"`
	CustomerKey string `json:"customerKey"`
	CardNumber  string `json:"cardNumber,omitempty"`
	Issuer      string `json:"issuer,omitempty"`
	ReplaceKeys bool   `json:"replaceKeys,omitempty"`
}

// ConfirmCard is the body of POST /cards/{cardId}/confirm.
type ConfirmCard struct {
	AuthKey     string `json:"authKey"`
	CustomerKey string `json:"customerKey"`
}

// Charge is the body of POST /orders/{orderNo}/charge.
type Charge struct {
	ChargeID string `json:"chargeId"`
	CardID   string `json:"cardId"`
}

// CreateSubscription is the body of POST /subscriptions.
type CreateSubscription struct {
	Reference string            `json:"reference"`
	Product   string            `json:"product,omitempty"`
	CardID    string            `json:"cardId,omitempty"`
	Amount    Whole             `json:"amount"`
	TaxFree   Whole             `json:"taxFreeAmount,omitempty"`
	Name      string            `json:"orderName"`
	Interval  billing.Interval  `json:"interval"`
	StartsAt  string            `json:"startsAt,omitempty"`
	Metadata  map[string]string `json:"metadata,omitempty"`
	// These are for an import.
	PaidThrough string `json:"paidThrough,omitempty"`
	BillingDay  Whole  `json:"billingDay,omitempty"`
	// These are for a hosted join, which has no CardID.
	CustomerID string `json:"customerId,omitempty"`
	ReturnURL  string `json:"returnUrl,omitempty"`
	TrialDays  Whole  `json:"trialDays,omitempty"`
}

// CancelSubscription is the body of POST /subscriptions/{subscriptionId}/cancel.
type CancelSubscription struct {
	When billing.When `json:"when"`
}

// ChangeCard is the body of POST /subscriptions/{subscriptionId}/card.
type ChangeCard struct {
	CardID string `json:"cardId"`
}

// ChangePrice is the body of POST /subscriptions/{subscriptionId}/price.
type ChangePrice struct {
	Amount      Whole  `json:"amount"`
	TaxFree     *Whole `json:"taxFreeAmount,omitempty"`
	ConsentedAt string `json:"consentedAt,omitempty"`
}

// ChangePlan is the body of POST /subscriptions/{subscriptionId}/plan, and of its preview.
type ChangePlan struct {
	ChangeID       string           `json:"changeId"`
	When           billing.When     `json:"when"`
	Amount         Whole            `json:"amount"`
	TaxFree        *Whole           `json:"taxFreeAmount,omitempty"`
	Name           string           `json:"orderName,omitempty"`
	Interval       billing.Interval `json:"interval,omitempty"`
	ConsentedAt    string           `json:"consentedAt,omitempty"`
	ExpectedCharge *Whole           `json:"expectedCharge,omitempty"`
}

// SetProduct is the body of POST /subscriptions/{subscriptionId}/product.
type SetProduct struct {
	Product string `json:"product"`
}

// PauseSubscription is the body of POST /subscriptions/{subscriptionId}/pause.
type PauseSubscription struct {
	Until string `json:"until,omitempty"`
}

// ExtendSubscription is the body of POST /subscriptions/{subscriptionId}/extend.
type ExtendSubscription struct {
	To string `json:"to"`
}

// RetrySubscription is the body of POST /subscriptions/{subscriptionId}/retry.
type RetrySubscription struct {
	RetryID string `json:"retryId"`
}
