// Package fakekakaopay simulates Kakao Pay's online API, with its traps: a payment that begins with a call and
// lasts 15 minutes, an approval whose error does not say whether it charged, and a cancel that is paid again
// whenever it is sent again. There is no idempotency key, net-cancel, webhook or list.
package fakekakaopay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"hanbeon/sandbox/fakepg"
)

// The simulated merchant's keys. The CID is the one that Kakao Pay gives everybody for tests.
const (
	CID       = "TC0ONETIME"
	SecretKey = "DEV_HANBEON_SANDBOX_KAKAOPAY_SECRET"
)

// Protocol implements [fakepg.Protocol] and [fakepg.IDWriter].
type Protocol struct{}

// Name implements [fakepg.Protocol].
func (Protocol) Name() string { return "kakaopay" }

// Traits implements [fakepg.Protocol].
func (Protocol) Traits() fakepg.Traits {
	return fakepg.Traits{
		Begins: true, AuthorizationField: "pg_token", CancelsNameAmount: true, APIPrefix: "/online",
		HidesCancelAmounts:    []fakepg.Quirk{RowsLackAmount, HidesCancelRows},
		ShowsCancelsLate:      []fakepg.Quirk{LagsBehindCancel},
		CallsUnapprovedFailed: []fakepg.Quirk{fakepg.FailureIsNotFinal},
	}
}

// PaymentID implements [fakepg.IDWriter]. A tid has 20 characters.
func (Protocol) PaymentID(serial int, random uint64) string {
	return fmt.Sprintf("T%07x%012x", serial, random>>16)
}

// EntryID implements [fakepg.IDWriter]. An aid has 20 characters too.
func (p Protocol) EntryID(serial int, random uint64) string {
	return "A" + p.PaymentID(serial, random)[1:]
}

// Callback implements [fakepg.Protocol]. Kakao Pay adds only pg_token to the merchant's address. The other fields
// are those that hanbeon writes into its approval_url and fail_url.
func (Protocol) Callback(p fakepg.Payment) map[string]string {
	if p.Session.Token == "" {
		return map[string]string{"orderId": p.OrderID, "code": "PAYMENT_FAILED"}
	}
	return map[string]string{"orderId": p.OrderID, "amount": strconv.FormatInt(p.Amount, 10), "pg_token": p.Session.Token}
}

// Webhooks implements [fakepg.Protocol]. Kakao Pay sends none.
func (Protocol) Webhooks(*fakepg.Gateway, fakepg.Payment, fakepg.Entry) []fakepg.Webhook { return nil }

// integer is a whole number, which Kakao Pay's own sample sends as a string.
type integer int64

func (n *integer) UnmarshalJSON(text []byte) error {
	parsed, err := strconv.ParseInt(strings.Trim(string(text), `"`), 10, 32)
	*n = integer(parsed)
	return err
}

type request struct {
	CID     string `json:"cid"`
	TID     string `json:"tid"`
	OrderID string `json:"partner_order_id"`
	UserID  string `json:"partner_user_id"`
	Token   string `json:"pg_token"`
	Payload string `json:"payload"`

	ItemName    string   `json:"item_name"`
	ItemCode    string   `json:"item_code"`
	Quantity    *integer `json:"quantity"`
	Total       *integer `json:"total_amount"`
	TaxFree     *integer `json:"tax_free_amount"`
	VAT         *integer `json:"vat_amount"`
	ApprovalURL string   `json:"approval_url"`
	CancelURL   string   `json:"cancel_url"`
	FailURL     string   `json:"fail_url"`

	CancelAmount  *integer `json:"cancel_amount"`
	CancelTaxFree *integer `json:"cancel_tax_free_amount"`
	// Guard is the balance that the merchant expects before the cancel.
	Guard *integer `json:"cancel_available_amount"`
}

// Parse implements [fakepg.Protocol].
func (Protocol) Parse(g *fakepg.Gateway, r *http.Request, body []byte) fakepg.Call {
	var req request
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	unreadable := json.Unmarshal(body, &req) != nil || mediaType != "application/json"
	p, _ := g.Payment(req.TID)

	call := fakepg.Call{PaymentKey: req.TID, OrderID: cmp.Or(p.OrderID, req.OrderID)}
	switch r.Method + " " + r.URL.Path {
	case "POST /online/v1/payment/ready":
		call.Op, call.Do = fakepg.OpBegin, func() fakepg.Reply { return ready(g, req) }
	case "POST /online/v1/payment/approve":
		a := &approval{g: g, req: req}
		call.Op, call.Begin, call.Do = fakepg.OpApprove, a.start, a.finish
		call.Declined, call.Failed = a.decline, a.fail
	case "POST /online/v1/payment/order":
		call.Op, call.Do = fakepg.OpLookUp, func() fakepg.Reply { return lookUp(g, req.TID) }
	case "POST /online/v1/payment/cancel":
		call.Op, call.Ref, call.Do = fakepg.OpCancel, req.Payload, func() fakepg.Reply { return cancel(g, req) }
		call.Partial = req.CancelAmount != nil && int64(*req.CancelAmount) != p.Amount
	default:
		return refused(call, codeBadURL)
	}

	switch scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " "); {
	case scheme != "SECRET_KEY" && scheme != "DEV_SECRET_KEY":
		return refused(call, codeBadRequest)
	case key != SecretKey:
		return refused(call, codeBadKey)
	case unreadable || req.CID == "":
		return refused(call, codeBadRequest)
	case req.CID != CID:
		return refused(call, codeBadCID)
	}
	return call
}

// refused makes a call do nothing but fail with a code.
func refused(call fakepg.Call, code string) fakepg.Call {
	reply := fail(code)
	call.Do, call.Declined = func() fakepg.Reply { return reply }, func(string) fakepg.Reply { return reply }
	call.Begin, call.Failed = nil, nil
	return call
}
