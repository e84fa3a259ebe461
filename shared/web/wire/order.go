// Package wire defines the JSON of the HTTP API, as docs/openapi.yaml describes it. These types are separate
// from the stored types, so that a stored field, such as a secret, is exposed only if code copies it on
// purpose.
package wire

import (
	"cmp"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// Order is an order as the shop sees it.
type Order struct {
	OrderNo          string              `json:"orderNo"`
	Reference        string              `json:"reference"`
	CustomerID       string              `json:"customerId,omitempty"`
	Buyer            Buyer               `json:"buyer,omitzero"`
	SubscriptionID   string              `json:"subscriptionId,omitempty"`
	Status           payment.OrderStatus `json:"status"`
	Amount           money.Won           `json:"amount"`
	TaxFree          money.Won           `json:"taxFreeAmount"`
	Refunded         money.Won           `json:"refundedAmount"`
	Credit           *Credit             `json:"credit,omitempty"`
	Name             string              `json:"orderName"`
	ReturnURL        string              `json:"returnUrl,omitempty"`
	Metadata         map[string]string   `json:"metadata,omitempty"`
	Methods          []payment.Method    `json:"methods,omitempty"`
	CreatedAt        time.Time           `json:"createdAt"`
	ExpiresAt        time.Time           `json:"expiresAt"`
	PaidAt           time.Time           `json:"paidAt,omitzero"`
	DepositWithin    int64               `json:"depositWithinSeconds"`
	CashReceipt      *Receipt            `json:"cashReceipt,omitempty"`
	CashReceiptDueBy time.Time           `json:"cashReceiptDueBy,omitzero"`
	Escrow           *Escrow             `json:"escrow,omitempty"`
	// Sequence is the sequence number of the order's latest event. The shop can compare it with the events
	// that it has received.
	Sequence int       `json:"sequence"`
	Attempts []Attempt `json:"attempts"`
	Refunds  []Refund  `json:"refunds"`
	Entries  []Entry   `json:"entries"`
	Cases    []Case    `json:"cases"`
	// CheckoutToken and CheckoutURL are set only in the response to creating the order.
	CheckoutToken string `json:"checkoutToken,omitempty"`
	CheckoutURL   string `json:"checkoutUrl,omitempty"`
}

// Buyer is plain in a request, and masked in a response.
type Buyer struct {
	Name  string `json:"name,omitempty"`
	Phone string `json:"phone,omitempty"`
	Email string `json:"email,omitempty"`
}

// Credit is the part of a period's order that a change of plan took off another order. It cannot be refunded.
type Credit struct {
	OrderNo string    `json:"orderNo"`
	Amount  money.Won `json:"amount"`
	TaxFree money.Won `json:"taxFreeAmount"`
	Pending bool      `json:"pending,omitempty"`
}

// Left returns how much of a paid order can still be refunded, and the tax-free part of that.
func (o Order) Left() (total, taxFree money.Won) {
	for _, e := range o.Entries {
		if e.Sale {
			taxFree += e.TaxFree
		}
	}
	credit := cmp.Or(o.Credit, &Credit{})
	taxable := max(o.Amount-o.Refunded-taxFree-(credit.Amount-credit.TaxFree), 0)
	taxFree = max(taxFree-credit.TaxFree, 0)
	return taxable + taxFree, taxFree
}

// Orders is a page of orders.
type Orders struct {
	Orders []Order `json:"orders"`
	// From and To are the request's range as it was read. To is not included.
	From       time.Time `json:"from,omitzero"`
	To         time.Time `json:"to,omitzero"`
	NextCursor *string   `json:"nextCursor"`
}

// Attempt is one try at paying.
type Attempt struct {
	PGOrderID      string                `json:"pgOrderId"`
	Status         payment.AttemptStatus `json:"status"`
	Gateway        payment.GatewayName   `json:"gateway"`
	Livemode       bool                  `json:"livemode"`
	ChargeID       string                `json:"chargeId,omitempty"`
	CardID         string                `json:"cardId,omitempty"`
	PaymentKey     string                `json:"paymentKey,omitempty"`
	StartedAt      time.Time             `json:"startedAt,omitzero"`
	Method         string                `json:"method,omitempty"`
	ChosenMethod   payment.Method        `json:"chosenMethod,omitempty"`
	FailedAt       time.Time             `json:"failedAt,omitzero"`
	FailureReason  *FailureReason        `json:"failureReason,omitempty"`
	ApprovedAt     time.Time             `json:"approvedAt,omitzero"`
	ReceiptURL     string                `json:"receiptUrl,omitempty"`
	Details        *Details              `json:"details,omitempty"`
	Account        *Account              `json:"virtualAccount,omitempty"`
	Closing        bool                  `json:"closing,omitempty"`
	GatewayCode    string                `json:"gatewayCode,omitempty"`
	GatewayMessage string                `json:"gatewayMessage,omitempty"`
	Reversal       *Reversal             `json:"reversal,omitempty"`
	NextLookAt     time.Time             `json:"nextLookAt,omitzero"`
	WaitingReason  string                `json:"waitingReason,omitempty"`
	ForeignOrderID string                `json:"foreignOrderId,omitempty"`
	RefundBounced  bool                  `json:"refundBounced,omitempty"`
}

// FailureReason is why an attempt ended unpaid, in the gateway's words or else in ours.
type FailureReason struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Account is the virtual account that the buyer must deposit into, with the deadline.
type Account struct {
	Bank     string    `json:"bank"`
	BankCode string    `json:"bankCode"`
	Number   string    `json:"accountNumber"`
	DueAt    time.Time `json:"dueAt,omitzero"`
}

// Reversal is money that an attempt charged without paying for the order, and the progress of returning it.
type Reversal struct {
	Status     payment.ReversalStatus `json:"status"`
	Amount     money.Won              `json:"amount"`
	Owed       money.Won              `json:"owedAmount"`
	ChargedAt  time.Time              `json:"chargedAt,omitzero"`
	ReturnedAt time.Time              `json:"returnedAt,omitzero"`
}

// Refund is a refund of a paid order.
type Refund struct {
	RefundID       string               `json:"refundId"`
	Status         payment.RefundStatus `json:"status"`
	Source         payment.RefundSource `json:"source"`
	Amount         money.Won            `json:"amount"`
	Requested      money.Won            `json:"requestedAmount,omitempty"`
	TaxFree        money.Won            `json:"taxFreeAmount"`
	Reason         string               `json:"reason"`
	Operator       string               `json:"operator,omitempty"`
	RequestedAt    time.Time            `json:"requestedAt"`
	RefundedAt     time.Time            `json:"refundedAt,omitzero"`
	GatewayCode    string               `json:"gatewayCode,omitempty"`
	GatewayMessage string               `json:"gatewayMessage,omitempty"`
	// Unconfirmed and Bounced can change, so only an order's list of refunds has them. The answer to a refund
	// request must be the same on every retry.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	Bounced     bool `json:"bounced,omitempty"`
	// Account is only in an order's list too, because the last release drops it when it writes the order.
	Account *MaskedAccount `json:"refundAccount,omitempty"`
}

// MaskedAccount says which bank account a refund was sent to.
type MaskedAccount struct {
	Bank       string `json:"bank"`
	LastDigits string `json:"lastDigits"`
}

// local converts a time to Korea Standard Time, the zone of every time in the API.
func local(t time.Time) time.Time { return t.In(clock.KST) }

// FromOrder converts an order. It leaves out the checkout token.
func FromOrder(o *payment.Order) Order {
	order := Order{
		OrderNo: o.OrderNo, Reference: o.Reference, Status: o.Status(), Amount: o.Amount, TaxFree: o.TaxFree, Refunded: o.Refunded(),
		Name: o.Name, ReturnURL: o.ReturnURL, Metadata: o.Metadata, CreatedAt: local(o.CreatedAt), ExpiresAt: local(o.ExpiresAt),
		Credit: (*Credit)(o.Credit), Methods: o.Methods, CashReceipt: FromReceipt(o.Receipt()), CashReceiptDueBy: receiptDueBy(o), Escrow: escrowOf(o),
		CustomerID: o.CustomerID, SubscriptionID: o.SubscriptionID, PaidAt: local(o.PaidAt()), DepositWithin: int64(o.DepositWithin / time.Second),
		Sequence: o.Sequence, Attempts: []Attempt{}, Refunds: []Refund{}, Entries: fromLedger(o), Cases: append([]Case{}, casesOf(o)...),
	}
	if o.Buyer != nil {
		order.Buyer = Buyer(o.Buyer.Masked)
	}
	for i := range o.Attempts {
		order.Attempts = append(order.Attempts, fromAttempt(o, &o.Attempts[i]))
	}
	for i := range o.Refunds {
		r := &o.Refunds[i]
		refund := FromRefund(r)
		if arrival := o.ArrivalOf(r); r.Status == payment.RefundCompleted {
			refund.Unconfirmed = arrival == payment.ArrivalUnconfirmed || arrival == payment.ArrivalDisproved
			refund.Bounced = arrival == payment.ArrivalBounced
		}
		if r.SentTo != "" {
			refund.Account = &MaskedAccount{Bank: r.SentTo.BankName(), LastDigits: r.SentTo.LastDigits()}
		}
		order.Refunds = append(order.Refunds, refund)
	}
	return order
}

func fromAttempt(o *payment.Order, a *payment.Attempt) Attempt {
	attempt := Attempt{
		PGOrderID: a.PGOrderID, Status: a.Status.Public(), Gateway: a.Gateway, Livemode: a.Livemode, PaymentKey: a.PaymentKey,
		StartedAt: local(a.StartedAt), Method: a.Method, ApprovedAt: local(a.ApprovedAt), ReceiptURL: a.ReceiptURL,
		Details: fromDetails(a.PresentDetails()), Account: fromAccount(a.Account), Closing: a.Status == payment.AttemptClosing,
		NextLookAt: local(a.LookUpAt()), WaitingReason: o.Waiting(a).Reason, ForeignOrderID: a.Foreign, RefundBounced: o.HasBouncedRefund(a),
	}
	if attempt.Details != nil {
		attempt.Details.Escrow = a.Escrow != nil
	}
	if a.Charge != nil {
		attempt.ChargeID, attempt.CardID = a.Charge.ChargeID, a.Charge.CardID
	}
	if a.Status == payment.AttemptCompleted {
		attempt.ApprovedAt = local(o.ChargedAt(a))
	}
	if method := a.ChosenMethod(); method != payment.MethodUnknown {
		attempt.ChosenMethod = method
	}
	if a.EndedUnpaid() {
		attempt.FailedAt, attempt.FailureReason = local(o.FailedAt(a)), new(FailureReason(a.FailureReason()))
	}
	if a.Failure != nil && a.Closed() {
		attempt.GatewayCode, attempt.GatewayMessage = a.Failure.Code, a.Failure.Message
	}
	if r := o.Reversal(a); r != nil {
		attempt.Reversal = &Reversal{Status: r.Status, Amount: r.Amount, Owed: r.Owed, ChargedAt: local(r.ChargedAt), ReturnedAt: local(r.ReturnedAt)}
	}
	return attempt
}

func fromAccount(a *payment.Account) *Account {
	if a == nil {
		return nil
	}
	return &Account{Bank: a.Bank(), BankCode: a.BankCode, Number: a.Number, DueAt: local(a.DueAt)}
}

// FromRefund converts a refund. It leaves out the buyer's bank account.
func FromRefund(r *payment.Refund) Refund {
	refund := Refund{
		RefundID: r.RefundID, Status: r.Status, Source: r.Source, Amount: r.Amount, Requested: r.Requested, TaxFree: r.TaxFree,
		Reason: r.Reason, Operator: r.Operator, RequestedAt: local(r.RequestedAt), RefundedAt: local(r.RefundedAt),
	}
	if r.Status == payment.RefundFailed {
		refund.GatewayCode, refund.GatewayMessage = r.Failure.Code, r.Failure.Message
	}
	return refund
}
