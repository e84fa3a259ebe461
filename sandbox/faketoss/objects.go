package faketoss

import (
	"cmp"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
)

type paymentObject struct {
	MID         string         `json:"mId"`
	Version     string         `json:"version"`
	PaymentKey  string         `json:"paymentKey"`
	OrderID     string         `json:"orderId"`
	OrderName   string         `json:"orderName,omitempty"`
	Type        string         `json:"type"`
	Status      string         `json:"status"`
	Currency    string         `json:"currency"`
	Method      string         `json:"method"`
	Total       int64          `json:"totalAmount"`
	Balance     int64          `json:"balanceAmount"`
	TaxFree     int64          `json:"taxFreeAmount"`
	TaxExempt   int64          `json:"taxExemptionAmount"`
	RequestedAt *string        `json:"requestedAt"`
	ApprovedAt  *string        `json:"approvedAt"`
	Secret      *string        `json:"secret"`
	Receipt     *receiptObject `json:"receipt"`
	Account     *accountObject `json:"virtualAccount"`
	Cancels     []cancelObject `json:"cancels"`
	Failure     *failureObject `json:"failure"`

	Partial     bool   `json:"isPartialCancelable"`
	Card        object `json:"card"`
	EasyPay     object `json:"easyPay"`
	Transfer    object `json:"transfer"`
	Phone       object `json:"mobilePhone"`
	Discount    object `json:"discount"`
	CashReceipt object `json:"cashReceipt"`

	CashReceipts []receiptRowObject `json:"cashReceipts"`
	UseEscrow    bool               `json:"useEscrow"`
	EscrowKey    *string            `json:"escrowKey"`
}

type object = map[string]any

const cardNumber = "43301234****123*"

var providers = map[fakepg.Wallet]string{
	fakepg.KakaoPay: "카카오페이", fakepg.NaverPay: "네이버페이", fakepg.TossPay: "토스페이", fakepg.Payco: "페이코", fakepg.SamsungPay: "삼성페이", fakepg.ApplePay: "애플페이",
}

// countsPointsAsMoney reports whether the wallet's points are shown as its money, as Toss documents for Payco.
func countsPointsAsMoney(p fakepg.Payment) bool { return p.Wallet == fakepg.Payco }

// describe adds how an approved payment was paid. The card is Shinhan's.
func (o *paymentObject) describe(p fakepg.Payment) {
	o.Partial = true
	parts := p.Parts()
	if p.ByCard() {
		o.Card = object{
			"issuerCode": "41", "acquirerCode": "41", "number": cardNumber, "approveNo": p.ApprovalNumber(),
			"installmentPlanMonths": p.Installments, "amount": parts.Card, "cardType": "신용",
		}
	}
	switch p.Method {
	case fakepg.EasyPay:
		money, points := parts.Money, parts.Points
		if countsPointsAsMoney(p) {
			money, points = money+points, 0
		}
		o.EasyPay = object{"provider": providers[cmp.Or(p.Wallet, fakepg.KakaoPay)], "amount": money, "discountAmount": points}
	case fakepg.Transfer:
		o.Transfer = object{"bankCode": "06", "settlementStatus": "INCOMPLETED"}
	case fakepg.Phone:
		o.Phone = object{"customerMobilePhone": "010****0000", "settlementStatus": "INCOMPLETED"}
	default:
	}
	if p.Discount > 0 {
		o.Discount = object{"amount": p.Discount}
	}
	if p.Status == fakepg.Paid && p.Escrow {
		o.EscrowKey = &p.Held.Key
	}
}

type receiptObject struct {
	URL string `json:"url"`
}

type accountObject struct {
	Number   string  `json:"accountNumber"`
	BankCode string  `json:"bankCode,omitempty"`
	Bank     string  `json:"bank,omitempty"`
	DueDate  *string `json:"dueDate"`
	Payout   string  `json:"refundStatus"`
}

type cancelObject struct {
	Key        string  `json:"transactionKey,omitempty"`
	Amount     int64   `json:"cancelAmount"`
	TaxFree    int64   `json:"taxFreeAmount"`
	TaxExempt  int64   `json:"taxExemptionAmount"`
	Points     int64   `json:"easyPayDiscountAmount"`
	Reason     string  `json:"cancelReason"`
	CanceledAt *string `json:"canceledAt"`
	Status     string  `json:"cancelStatus,omitempty"`
}

type failureObject struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func failureOf(code string) *failureObject {
	messages := map[string]string{
		"REJECT_CARD_PAYMENT": "한도나 잔액이 부족합니다.", "BELOW_MINIMUM_AMOUNT": "카드는 100원, 계좌는 200원부터 결제할 수 있습니다.",
		"INVALID_STOPPED_CARD": "정지된 카드입니다.", "ALREADY_REMOVED_BILLING_KEY": "삭제된 빌링키입니다.",
	}
	return &failureObject{code, cmp.Or(messages[code], "모의 결제사가 요청을 처리하지 못했습니다.")}
}

func stamp(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.In(fakepg.KST).Format(time.RFC3339))
}

func secretOf(p fakepg.Payment) string { return "ps_" + p.Key[len(p.Key)-12:] }

// shownAmount is an entry's amount as Toss shows it: closing an account cancels its total.
func shownAmount(p fakepg.Payment, e fakepg.Entry) int64 {
	return cmp.Or(max(e.Amount, -e.Amount), p.Amount)
}

// payout is the state of a refund's bank transfer, which takes half an hour here, not two business days.
func payout(p fakepg.Payment, now time.Time) string {
	if p.Status != fakepg.Paid || len(p.Cancels) == 0 {
		return "NONE"
	}
	switch last := p.Cancels[len(p.Cancels)-1]; {
	case now.Sub(last.At) < 30*time.Minute:
		return "PENDING"
	case strings.Contains(last.Reason, Bounces):
		return "FAILED"
	default:
		return "COMPLETED"
	}
}

// Words in a refund's reason that make it go wrong later.
const (
	// Bounces makes a deposit's refund fail at the bank.
	Bounces = "[bounce]"
	// Aborts keeps the cancel IN_PROGRESS for a minute, and then ABORTED.
	Aborts = "[abort]"
)

var methodNames = map[fakepg.Method]string{fakepg.VirtualAccount: "가상계좌", fakepg.Phone: "휴대폰", fakepg.EasyPay: "간편결제", fakepg.Transfer: "계좌이체"}

func show(g *fakepg.Gateway, p fakepg.Payment) paymentObject {
	now := g.Now()
	// Unpaid payments show a full balance.
	o := paymentObject{
		MID: "sandbox", Version: "2022-11-16", PaymentKey: p.Key, OrderID: p.OrderID, Currency: "KRW", Method: cmp.Or(methodNames[p.Method], "카드"),
		Total: p.Amount, Balance: p.Amount, TaxFree: p.TaxFree, RequestedAt: stamp(p.AuthenticatedAt), ApprovedAt: stamp(p.PaidAt),
		OrderName: p.OrderName, Type: "NORMAL", TaxExempt: p.TaxExempt, UseEscrow: p.Escrow,
	}
	if p.CustomerKey != "" {
		o.Type = "BILLING"
	}
	switch {
	case p.Lapsed(now):
		o.Status, o.Failure = "EXPIRED", failureOf("EXPIRED_PAYMENT")
	case p.Status == fakepg.Authenticated:
		o.Status = "IN_PROGRESS"
	case p.Status == fakepg.Declined:
		o.Status, o.Failure = "ABORTED", failureOf(p.DeclineCode)
	case p.Status == fakepg.Waiting:
		o.Status = "WAITING_FOR_DEPOSIT"
	case len(p.Cancels) == 0:
		o.Status, o.Balance = "DONE", p.Balance
	case len(p.Cancels) == 1 && p.Balance == 0:
		o.Status, o.Balance = "CANCELED", 0
	default:
		o.Status, o.Balance = "PARTIAL_CANCELED", p.Balance
	}
	if !p.ApprovedAt.IsZero() {
		o.describe(p)
		o.addReceipts(g, p)
		o.Receipt = &receiptObject{"https://receipts.example/receipt/redirection?ref=PX&transactionId=" + p.Key}
		if p.Method == fakepg.VirtualAccount {
			o.Account = &accountObject{Number: "X" + p.Key[3:14], BankCode: "20", DueDate: stamp(p.DueAt), Payout: payout(p, now)}
		}
	}
	for i, c := range p.Cancels {
		shown := cancelObject{Key: c.ID, Amount: shownAmount(p, c), TaxFree: -c.TaxFree, Reason: c.Reason, CanceledAt: stamp(c.At), Status: "DONE"}
		if p.Parts().Points > 0 && !countsPointsAsMoney(p) {
			shown.Points = p.PointsRefunded(i)
		}
		shown.TaxExempt = p.TaxExemptRefunded(i)
		o.TaxExempt -= shown.TaxExempt
		o.Cancels = append(o.Cancels, shown)
	}
	if g.Has(OldAPIVersion) {
		o.downgrade()
	}
	for _, c := range p.Aborted {
		status := "ABORTED"
		if now.Sub(c.At) < time.Minute {
			status = "IN_PROGRESS"
		}
		o.Cancels = append(o.Cancels, cancelObject{Key: c.ID, Amount: -c.Amount, Reason: c.Reason, CanceledAt: stamp(c.At), Status: status})
	}
	return o
}

// downgrade gives the payment the shape that [OldAPIVersion] describes.
func (o *paymentObject) downgrade() {
	o.Version = "1.4"
	if o.Account != nil {
		o.Account.BankCode, o.Account.Bank = "", "우리"
	}
	if o.Card != nil {
		delete(o.Card, "issuerCode")
		o.Card["company"] = "신한"
	}
	if o.Transfer != nil {
		o.Transfer = object{"bank": "국민"}
	}
	for i := range o.Cancels {
		o.Cancels[i].Key, o.Cancels[i].Status = "", ""
	}
}
