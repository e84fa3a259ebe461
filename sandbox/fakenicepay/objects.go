package fakenicepay

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
)

type paymentObject struct {
	Code         string         `json:"resultCode"`
	Message      string         `json:"resultMsg"`
	TID          string         `json:"tid"`
	CancelledTID *string        `json:"cancelledTid"`
	OrderID      string         `json:"orderId"`
	Status       string         `json:"status"`
	Amount       int64          `json:"amount"`
	Balance      int64          `json:"balanceAmt"`
	Currency     string         `json:"currency"`
	Method       string         `json:"payMethod"`
	PaidAt       string         `json:"paidAt"`
	EDIDate      string         `json:"ediDate"`
	Signature    *string        `json:"signature"`
	ReceiptURL   string         `json:"receiptUrl"`
	Account      *accountObject `json:"vbank"`
	Cancels      []cancelObject `json:"cancels"`

	ApproveNo         *string  `json:"approveNo"`
	Card              object   `json:"card"`
	Bank              object   `json:"bank"`
	Coupon            object   `json:"coupon"`
	IssuedCashReceipt bool     `json:"issuedCashReceipt"`
	CashReceipts      []object `json:"cashReceipts"`
	UseEscrow         bool     `json:"useEscrow"`
}

type object = map[string]any

// balances holds the "card company" of each wallet's own money and points.
var balances = map[fakepg.Wallet]struct{ code, name string }{
	fakepg.Payco: {"39", "페이코포인트"}, fakepg.KakaoPay: {"40", "카카오머니"}, fakepg.NaverPay: {"42", "네이버포인트"}, fakepg.TossPay: {"46", "토스머니"},
}

// describe adds how an approved payment was paid. The card is Shinhan's.
func (o *paymentObject) describe(p fakepg.Payment) {
	if p.Method != fakepg.VirtualAccount {
		o.ApproveNo = new(p.ApprovalNumber())
	}
	// NICEPAY shows no split. A card with points looks like a card alone, and a wallet's balance like a card with no number.
	if p.ByCard() {
		o.Card = object{"cardCode": "06", "cardName": "신한", "cardNum": "433012******1234", "cardQuota": p.Installments, "cardType": "credit", "canPartCancel": true}
	} else if balance, ok := balances[p.Wallet]; ok {
		o.Card = object{"cardCode": balance.code, "cardName": balance.name, "cardNum": nil, "cardQuota": 0, "cardType": nil, "canPartCancel": true}
	}
	if p.Method == fakepg.Transfer {
		o.Bank = object{"bankCode": "004", "bankName": "국민은행"}
	}
	if p.Discount > 0 {
		o.Coupon = object{"couponAmt": p.Discount}
	}
}

type accountObject struct {
	BankCode string `json:"vbankCode"`
	BankName string `json:"vbankName"`
	Number   string `json:"vbankNumber"`
	Expires  string `json:"vbankExpDate"`
}

type cancelObject struct {
	TID    string `json:"tid"`
	Amount int64  `json:"amount"`
	At     string `json:"cancelledAt"`
	Reason string `json:"reason"`
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return "0"
	}
	return t.In(fakepg.KST).Format("2006-01-02T15:04:05.000-0700")
}

// cancelOf shows a cancel. A cancel in full has the payment's own tid. No cancel shows the orderId that it was sent with.
func cancelOf(g *fakepg.Gateway, p fakepg.Payment, e fakepg.Entry) cancelObject {
	c := cancelObject{TID: e.ID, Amount: cmp.Or(-e.Amount, p.Amount), At: stamp(e.At), Reason: e.Reason}
	if g.Has(CutsReason) {
		c.Reason = strings.ToValidUTF8(c.Reason[:min(len(c.Reason), 56)], "")
	}
	if g.Has(HidesReason) {
		c.Reason = "고객요청"
	}
	if c.Amount == p.Amount {
		c.TID = p.Key
	}
	return c
}

// orderIDOf returns the orderId that an entry is reported under. A net-cancel is sent with the payment's
// orderId, and the console makes one up for each of its cancels.
func orderIDOf(g *fakepg.Gateway, e fakepg.Entry) string {
	if e.Kind != fakepg.Cancel && e.Kind != fakepg.Close || e.Ref == netCancelRef || !g.Has(ShowsCancelOrderID) {
		return e.OrderID
	}
	return cmp.Or(e.Ref, "console-"+e.ID)
}

var methodNames = map[fakepg.Method]string{fakepg.VirtualAccount: "vbank", fakepg.Phone: "cellphone", fakepg.EasyPay: "kakaopay", fakepg.Transfer: "bank"}

func show(g *fakepg.Gateway, p fakepg.Payment) paymentObject {
	// paidAt is filled as soon as an account is issued.
	o := paymentObject{
		Code: "0000", Message: "정상 처리되었습니다.", TID: p.Key, OrderID: p.OrderID, Amount: p.Amount, Balance: p.Amount, Currency: "KRW",
		Method: cmp.Or(string(p.Wallet), methodNames[p.Method], "card"), PaidAt: stamp(cmp.Or(p.PaidAt, p.ApprovedAt)), EDIDate: stamp(g.Now()), ReceiptURL: "https://receipts.example/issue?TID=" + p.Key,
		UseEscrow: p.Escrow,
	}
	// Only a valid payment is signed.
	if !p.ApprovedAt.IsZero() {
		o.describe(p)
		o.addReceipts(g, p)
		o.Signature = new(sign(o.TID, strconv.FormatInt(o.Amount, 10), o.EDIDate))
	}
	switch {
	case p.Status == fakepg.Declined:
		o.Status = "failed"
	case p.Status == fakepg.Authenticated || p.Status == fakepg.Waiting:
		o.Status = "ready"
	case len(p.Cancels) == 0:
		o.Status, o.Balance = "paid", p.Balance
	case p.Balance == 0:
		o.Status, o.Balance = "cancelled", 0
	default:
		o.Status, o.Balance = "partialCancelled", p.Balance
	}
	if !p.DueAt.IsZero() {
		o.Account = &accountObject{BankCode: "020", BankName: "우리은행", Number: "T" + p.Key[3:14], Expires: stamp(p.DueAt)}
	}
	for _, e := range p.Cancels {
		o.Cancels = append(o.Cancels, cancelOf(g, p, e))
	}
	return o
}

// Webhooks implements [fakepg.Protocol]. No event is documented for an undone deposit.
func (Protocol) Webhooks(g *fakepg.Gateway, p fakepg.Payment, e fakepg.Entry) []fakepg.Webhook {
	if e.Kind == fakepg.DepositReversal {
		return nil
	}
	shown := show(g, p)
	shown.OrderID = orderIDOf(g, e)
	return []fakepg.Webhook{{Header: http.Header{}, Body: g.OK(shown).Body}}
}
