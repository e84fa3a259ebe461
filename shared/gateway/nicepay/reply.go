package nicepay

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// result holds the fields that every reply has. Most errors arrive with HTTP 200, so the code must be
// checked.
type result struct {
	Code    gatewayhttp.Text `json:"resultCode"`
	Message string           `json:"resultMsg"`
}

func (r result) reason() apperr.Reason {
	return apperr.Reason{Code: string(r.Code), Message: r.Message}
}

// paymentObject is the part of NICEPAY's payment that we use.
type paymentObject struct {
	TID          string               `json:"tid"`
	CancelledTID string               `json:"cancelledTid"`
	OrderID      gatewayhttp.Text     `json:"orderId"`
	GoodsName    gatewayhttp.Text     `json:"goodsName"`
	Status       string               `json:"status"`
	Currency     gatewayhttp.Currency `json:"currency"`
	Amount       gatewayhttp.Number   `json:"amount"`
	Balance      gatewayhttp.Number   `json:"balanceAmt"`
	Method       string               `json:"payMethod"`
	PaidAt       string               `json:"paidAt"`
	ReceiptURL   string               `json:"receiptUrl"`
	EDIDate      gatewayhttp.Text     `json:"ediDate"`
	Signature    string               `json:"signature"`
	UseEscrow    gatewayhttp.Text     `json:"useEscrow"`
	Account      struct {
		BankCode gatewayhttp.Text `json:"vbankCode"`
		BankName string           `json:"vbankName"`
		Number   gatewayhttp.Text `json:"vbankNumber"`
		Expires  string           `json:"vbankExpDate"`
	} `json:"vbank"`
	methodObjects
	Cancels []struct {
		TID    string             `json:"tid"`
		Amount gatewayhttp.Number `json:"amount"`
		At     string             `json:"cancelledAt"`
		Reason string             `json:"reason"`
	} `json:"cancels"`
}

// hasValidSignature verifies the payment's signature. The manual does not say how an amount such as 10000.0
// is signed, so both the integer and the amount as written are tried.
func (g *Gateway) hasValidSignature(p paymentObject) bool {
	signedWith := func(amount string) bool { return g.signatureMatches(p.Signature, p.TID, amount, string(p.EDIDate)) }
	return p.TID != "" && p.OrderID != "" && p.Amount.Known && (signedWith(strconv.FormatInt(p.Amount.Value, 10)) || signedWith(string(p.Amount.Written)))
}

// neverApproved reports whether p is an unsigned reply about a failed or a pending payment. NICEPAY signs
// only valid payments, so these replies must be accepted without a signature. That is safe because they show
// no money.
func (p paymentObject) neverApproved() bool {
	state, _ := p.state()
	return p.TID != "" && p.Signature == "" && (state == payment.StateFailed || state == payment.StatePending)
}

// readAnswer converts the reply to a call about a payment, using the call's column of the [codes] table.
func (g *Gateway) readAnswer(call column, reply gatewayhttp.Reply) payment.Answer {
	_, answer := g.readPayment(call, reply)
	return answer
}

// readPayment is readAnswer for a caller that also needs NICEPAY's own fields. They are empty unless the verdict is Found.
func (g *Gateway) readPayment(call column, reply gatewayhttp.Reply) (paymentObject, payment.Answer) {
	var body struct {
		result
		paymentObject
	}
	if failure, ok := decodeSuccess(call, reply, &body); !ok {
		return paymentObject{}, failure
	}
	p := body.paymentObject
	if !g.hasValidSignature(p) && !p.neverApproved() {
		return paymentObject{}, reply.Unreadable()
	}
	return p, payment.Answer{Verdict: payment.Found, Payment: p.snapshot()}
}

// decodeSuccess decodes a reply into body, which is a pointer to a struct that embeds [result]. If the reply is not a
// success, it returns the answer that the failure stands for.
func decodeSuccess(call column, reply gatewayhttp.Reply, body interface{ reason() apperr.Reason }) (failure payment.Answer, ok bool) {
	if reply.Status >= http.StatusInternalServerError || reply.Status == http.StatusTooManyRequests || !reply.Decode(body) {
		return reply.Unreadable(), false
	}
	if reason := body.reason(); reason.Code != success {
		m := call(codes[reason.Code])
		return payment.Answer{Verdict: m.verdict, Cause: m.cause, Reason: reason}, false
	}
	if reply.Status != http.StatusOK {
		return reply.Unreadable(), false
	}
	return payment.Answer{}, true
}

func (p paymentObject) snapshot() payment.Snapshot {
	s := payment.Snapshot{
		PGOrderID: string(p.OrderID), PaymentKey: p.TID, Amount: p.Amount.Won(), NotWon: p.Currency.IsForeign || p.Amount.Fraction || p.Balance.Fraction,
		Method: p.Method, ApprovedAt: parseTime(p.PaidAt), ReceiptURL: p.ReceiptURL, Details: p.details(p.Method, p.Amount.Won()), OrderName: string(p.GoodsName),
	}
	s.Receipt = p.shownReceipt()
	if p.UseEscrow == "true" {
		s.Escrow = &payment.ShownEscrow{} // this API has no call for an escrow
	}
	s.State, s.Balance = p.state()
	s.MaybeFunded = s.State == payment.StateVoid
	if s.State == payment.StateWaiting {
		s.IssuedAt = s.ApprovedAt
	}
	if s.State == payment.StateUnknown && p.Status == "paid" && p.Balance.Known && s.Amount > 0 {
		s.Inconsistent, s.Balance = true, p.Balance.Won()
	}
	if a := p.Account; p.hasAccount() {
		bank, _ := payment.FindBank(string(a.BankCode))
		s.Account = &payment.Account{BankCode: string(a.BankCode), BankName: cmp.Or(bank.Name, a.BankName), Number: string(a.Number), DueAt: parseTime(a.Expires)}
	}
	for _, c := range p.Cancels {
		if c.TID != "" && c.Amount.Value > 0 {
			reason, ref := payment.CutTag(c.Reason)
			s.Cancels = append(s.Cancels, payment.Cancel{ID: c.TID, Ref: ref, Amount: c.Amount.Won(), Reason: reason, At: parseTime(c.At)})
		}
	}
	return s
}

func (p paymentObject) hasAccount() bool { return p.Account.Number != "" }

// state returns the payment's state and the money that NICEPAY still holds.
func (p paymentObject) state() (payment.State, money.Won) {
	amount, balance := p.Amount.Won(), p.Balance.Won()
	switch {
	case p.Status == "ready" && !p.hasAccount():
		return payment.StatePending, 0
	case p.Status == "failed" || p.Status == "expired":
		return payment.StateFailed, 0
	case amount <= 0:
		// The state stays unknown. Without an amount, a payment that holds money would look fully refunded.
	case p.Status == "ready":
		return payment.StateWaiting, 0
	case p.Status == "paid" && (!p.Balance.Known || balance == amount):
		return payment.StateCharged, amount
	case p.Status == "partialCancelled" && p.Balance.Known && balance >= 0:
		return payment.StateCharged, balance
	case p.Status == "cancelled" && p.hasAccount() && len(p.Cancels) <= 1:
		// NICEPAY sets paidAt as soon as a virtual account is issued. So an account that had a deposit and
		// was refunded by one cancel differs from an account that was closed without a deposit only in the
		// value of paidAt. The order decides which it is, since the order knows the time of issue.
		return payment.StateVoid, 0
	case p.Status == "cancelled":
		return payment.StateCharged, 0
	}
	return payment.StateUnknown, 0
}

// parseTime parses NICEPAY's time formats: a payment's offset has no colon, and a list's times have no offset
// and are KST. It returns zero for any other text, such as the "0" of an unset time.
func parseTime(s string) time.Time {
	for _, layout := range []string{"2006-01-02T15:04:05-0700", time.RFC3339, "2006-01-02T15:04:05", time.DateTime} {
		if t, err := time.ParseInLocation(layout, s, clock.KST); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}
