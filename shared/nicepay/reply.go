package nicepay

import (
	"net/http"
	"time"

	"hanbeon/shared/gatewayhttp"
	"hanbeon/shared/payment"
)

const success = "0000"

// result heads every reply. Most failures arrive as HTTP 200.
type result struct {
	Code    string `json:"resultCode"`
	Message string `json:"resultMsg"`
}

// paymentObject is the part of NICEPAY's payment that we use. `card` is left
// out: its types differ between the manual's tables and its examples.
type paymentObject struct {
	TID          string       `json:"tid"`
	CancelledTID string       `json:"cancelledTid"`
	OrderID      string       `json:"orderId"`
	Status       string       `json:"status"`
	Currency     string       `json:"currency"`
	Amount       payment.Won  `json:"amount"`
	Balance      *payment.Won `json:"balanceAmt"`
	Method       string       `json:"payMethod"`
	PaidAt       string       `json:"paidAt"`
	ReceiptURL   string       `json:"receiptUrl"`
	EDIDate      string       `json:"ediDate"`
	Signature    string       `json:"signature"`
	Account      *struct {
		BankCode string `json:"vbankCode"`
		BankName string `json:"vbankName"`
		Number   string `json:"vbankNumber"`
		Expires  string `json:"vbankExpDate"`
	} `json:"vbank"`
	Cancels []struct {
		TID    string      `json:"tid"`
		Amount payment.Won `json:"amount"`
		At     string      `json:"cancelledAt"`
		Reason string      `json:"reason"`
	} `json:"cancels"`
}

func (g *Gateway) authentic(p paymentObject) bool {
	return p.TID != "" && p.OrderID != "" && g.signs(p.Signature, p.TID, p.Amount, p.EDIDate)
}

// read turns a reply into an answer, and returns the tid of the cancel it made.
func (g *Gateway) read(classify func(code string) class, reply gatewayhttp.Reply) (answer payment.Answer, cancelledTID string) {
	var head result
	if reply.Status >= http.StatusInternalServerError || reply.Status == http.StatusTooManyRequests || !reply.Decode(&head) {
		return reply.Unreadable(), ""
	}
	if head.Code != success {
		c := classify(head.Code)
		return payment.Answer{Verdict: c.verdict, Trouble: c.trouble, Reason: payment.Reason(head)}, ""
	}
	var p paymentObject
	if reply.Status != http.StatusOK || !reply.Decode(&p) || !g.authentic(p) {
		return reply.Unreadable(), ""
	}
	return payment.Answer{Verdict: payment.Found, Payment: p.snapshot()}, p.CancelledTID
}

func (p paymentObject) snapshot() payment.Snapshot {
	s := payment.Snapshot{
		PGOrderID: p.OrderID, PaymentKey: p.TID, Amount: p.Amount, OtherCurrency: p.Currency != "" && p.Currency != "KRW",
		Method: p.Method, ApprovedAt: parseTime(p.PaidAt), ReceiptURL: p.ReceiptURL,
	}
	s.State, s.Balance = p.state()
	if p.hasAccount() {
		s.Account = &payment.Account{
			BankCode: p.Account.BankCode, BankName: p.Account.BankName, Number: p.Account.Number, DueAt: parseTime(p.Account.Expires),
		}
	}
	for _, c := range p.Cancels {
		if c.TID != "" && c.Amount > 0 {
			s.Cancels = append(s.Cancels, payment.Cancel{ID: c.TID, Amount: c.Amount, Reason: c.Reason, At: parseTime(c.At)})
		}
	}
	return s
}

func (p paymentObject) hasAccount() bool { return p.Account != nil && p.Account.Number != "" }

// state also returns the balance.
func (p paymentObject) state() (payment.State, payment.Won) {
	switch p.Status {
	case "ready":
		if p.hasAccount() {
			return payment.StateWaiting, 0
		}
		return payment.StatePending, 0
	case "failed", "expired":
		return payment.StateFailed, 0
	case "paid":
		if p.Balance == nil || *p.Balance == p.Amount {
			return payment.StateCharged, p.Amount
		}
	case "partialCancelled":
		if p.Balance != nil && *p.Balance >= 0 {
			return payment.StateCharged, *p.Balance
		}
	case "cancelled":
		// paidAt is filled from the day an account is issued, so one that was
		// cancelled in one step cannot be told from one that was never funded.
		if p.hasAccount() && len(p.Cancels) <= 1 {
			return payment.StateVoid, 0
		}
		return payment.StateCharged, 0
	}
	return payment.StateUnknown, 0
}

// parseTime returns zero for anything else, such as the "0" of an unset time.
// NICEPAY's offsets have no colon, and its lists have no offset.
func parseTime(s string) time.Time {
	for _, layout := range []string{"2006-01-02T15:04:05-0700", time.RFC3339, "2006-01-02T15:04:05", time.DateTime} {
		if t, err := time.ParseInLocation(layout, s, payment.KST); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}
