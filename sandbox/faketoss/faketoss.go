// Package faketoss simulates Toss Payments' API, with its traps: errors that
// replay under an idempotency key, a key that ignores the body, and a cancel
// with no amount that refunds everything.
package faketoss

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"hanbeon/sandbox/fakepg"
)

// The simulated merchant's keys.
const (
	ClientKey  = "test_ck_hanbeon_sandbox"
	SecretKey  = "test_sk_hanbeon_sandbox"
	WebhookKey = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
)

// What Toss's documents leave open. With none set, the other answer holds.
const (
	// HidesUnapproved answers 404 to a look-up of a payment that was never approved.
	HidesUnapproved fakepg.Quirk = "hides_unapproved"
	// ForbidsEarlyCancel answers 403, not 404, to a cancel of such a payment.
	ForbidsEarlyCancel fakepg.Quirk = "forbids_early_cancel"
	// RepeatsApproval answers a repeated confirm with 200, not with an error.
	RepeatsApproval fakepg.Quirk = "repeats_approval"
	// NegatesCancels lists cancels with a minus sign.
	NegatesCancels fakepg.Quirk = "negates_cancels"
	// KeepsLapsedAccounts refuses to close an account after its deadline.
	KeepsLapsedAccounts fakepg.Quirk = "keeps_lapsed_accounts"
)

// Face implements [fakepg.Face].
type Face struct{}

// Name implements [fakepg.Face].
func (Face) Name() string { return "toss" }

// Quirks implements [fakepg.Face].
func (Face) Quirks() []fakepg.Quirk {
	return []fakepg.Quirk{HidesUnapproved, ForbidsEarlyCancel, RepeatsApproval, NegatesCancels, KeepsLapsedAccounts, fakepg.ForgetsServerErrors}
}

// Codes implements [fakepg.Face].
func (Face) Codes() fakepg.Codes {
	return fakepg.Codes{
		Declined: "REJECT_CARD_PAYMENT", Unclear: "FAILED_INTERNAL_SYSTEM_PROCESSING",
		Refused: "NOT_CANCELABLE_PAYMENT", Busy: "IDEMPOTENT_REQUEST_PROCESSING", BadKeys: "API_KEY_ACCESS_DENIED",
	}
}

// Callback implements [fakepg.Face].
func (Face) Callback(p fakepg.Payment) map[string]string {
	return map[string]string{"paymentKey": p.Key, "orderId": p.OrderID, "amount": strconv.FormatInt(p.Amount, 10)}
}

// Error implements [fakepg.Face].
func (Face) Error(code string, status int) fakepg.Reply {
	usual := http.StatusBadRequest
	switch word, _, _ := strings.Cut(code, "_"); {
	case strings.HasPrefix(code, "NOT_FOUND"):
		usual = http.StatusNotFound
	case strings.HasPrefix(code, "NOT_CANCELABLE"), word == "REJECT", word == "FORBIDDEN", word == "API":
		usual = http.StatusForbidden
	case word == "UNAUTHORIZED":
		usual = http.StatusUnauthorized
	case word == "IDEMPOTENT":
		usual = http.StatusConflict
	case word == "FAILED":
		usual = http.StatusInternalServerError
	}
	return fakepg.JSON(cmp.Or(status, usual), failureOf(code))
}

func fail(code string) fakepg.Reply { return Face{}.Error(code, 0) }

type request struct {
	PaymentKey string `json:"paymentKey"`
	OrderID    string `json:"orderId"`
	Amount     int64  `json:"amount"`

	Reason       string `json:"cancelReason"`
	CancelAmount *int64 `json:"cancelAmount"`
	Refundable   *int64 `json:"refundableAmount"`
	TaxFree      int64  `json:"taxFreeAmount"`
	Account      *struct {
		Number string `json:"accountNumber"`
	} `json:"refundReceiveAccount"`
}

// Parse implements [fakepg.Face].
func (Face) Parse(g *fakepg.Gateway, r *http.Request, body []byte) fakepg.Call {
	var req request
	unreadable := r.Method == http.MethodPost && json.Unmarshal(body, &req) != nil
	key, action, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v1/payments/"), "/")

	call := fakepg.Call{PaymentKey: key, Do: func() fakepg.Reply { return fail("NOT_FOUND") }}
	switch get := r.Method == http.MethodGet; {
	case get && r.URL.Path == "/v1/transactions":
		call.Op, call.Do = fakepg.OpList, func() fakepg.Reply { return list(g, r.URL.Query()) }
	case get && key == "orders":
		// What a widget key gets, even for an approved payment.
		call.Do = func() fakepg.Reply { return fail("NOT_FOUND_MERCHANT") }
	case get && action == "":
		call.Op, call.Do = fakepg.OpLookUp, func() fakepg.Reply { return lookUp(g, key) }
	case !get && key == "confirm":
		call.Op, call.PaymentKey, call.OrderID = fakepg.OpApprove, req.PaymentKey, req.OrderID
		call.Do = func() fakepg.Reply { return confirm(g, req) }
	case !get && action == "cancel":
		call.Op, call.Ref, call.Partial = fakepg.OpCancel, r.Header.Get("Idempotency-Key"), req.CancelAmount != nil
		call.Do = func() fakepg.Reply { return cancel(g, key, call.Ref, req) }
	}
	if p, err := g.Payment(call.PaymentKey); err == nil {
		call.OrderID = cmp.Or(call.OrderID, p.OrderID)
	}

	switch user, password, _ := r.BasicAuth(); {
	case user != SecretKey || password != "":
		call.Do = func() fakepg.Reply { return fail("UNAUTHORIZED_KEY") }
	case unreadable:
		call.Do = func() fakepg.Reply { return fail("INVALID_REQUEST") }
	case r.Method == http.MethodPost && r.Header.Get("Idempotency-Key") != "":
		call.ReplayKey = r.URL.Path + " " + r.Header.Get("Idempotency-Key")
	}
	return call
}

func confirm(g *fakepg.Gateway, req request) fakepg.Reply {
	if req.OrderID == "" {
		return fail("INVALID_REQUEST")
	}
	p, err := g.Approve(req.PaymentKey, req.OrderID, req.Amount)
	switch {
	case err == nil, errors.Is(err, fakepg.ErrApproved) && g.Has(RepeatsApproval):
		shown := show(p, g.Now())
		shown.Secret = new(secretOf(p))
		return fakepg.JSON(http.StatusOK, shown)
	case errors.Is(err, fakepg.ErrApproved):
		return fail("ALREADY_PROCESSED_PAYMENT")
	case errors.Is(err, fakepg.ErrOrderUsed):
		return fail("DUPLICATED_ORDER_ID")
	case errors.Is(err, fakepg.ErrWrongOrder), errors.Is(err, fakepg.ErrWrongAmount):
		return fail("FORBIDDEN_REQUEST")
	default:
		return fail("NOT_FOUND_PAYMENT_SESSION")
	}
}

func lookUp(g *fakepg.Gateway, key string) fakepg.Reply {
	p, err := g.Payment(key)
	if err != nil || p.ApprovedAt.IsZero() && g.Has(HidesUnapproved) {
		return fail("NOT_FOUND_PAYMENT")
	}
	return fakepg.JSON(http.StatusOK, show(p, g.Now()))
}

func cancel(g *fakepg.Gateway, key, ref string, req request) fakepg.Reply {
	const maxReason = 200
	if req.Reason == "" || utf8.RuneCountInString(req.Reason) > maxReason {
		return fail("INVALID_REQUEST")
	}
	if req.Account != nil && strings.Trim(req.Account.Number, "0123456789") != "" {
		return fail("INVALID_REFUND_ACCOUNT_NUMBER")
	}
	if p, _ := g.Payment(key); p.Status == fakepg.Waiting && !g.Now().Before(p.DueAt) && g.Has(KeepsLapsedAccounts) {
		return fail("NOT_CANCELABLE_PAYMENT")
	}
	p, err := g.Cancel(key, fakepg.Return{
		Amount: req.CancelAmount, IfBalance: req.Refundable, TaxFree: req.TaxFree, HasAccount: req.Account != nil, Reason: req.Reason, Ref: ref,
	})
	switch {
	case err == nil:
		return fakepg.JSON(http.StatusOK, show(p, g.Now()))
	case errors.Is(err, fakepg.ErrCancelled):
		return fail("ALREADY_CANCELED_PAYMENT")
	case errors.Is(err, fakepg.ErrOverBalance):
		return fail("NOT_CANCELABLE_AMOUNT")
	case errors.Is(err, fakepg.ErrOtherBalance):
		return fail("NOT_MATCHES_REFUNDABLE_AMOUNT")
	case errors.Is(err, fakepg.ErrPartial):
		return fail("NOT_ALLOWED_PARTIAL_REFUND_WAITING_DEPOSIT")
	case errors.Is(err, fakepg.ErrNeedsAccount):
		return fail("INVALID_REFUND_ACCOUNT_INFO")
	case errors.Is(err, fakepg.ErrUnapproved) && g.Has(ForbidsEarlyCancel):
		return fail("NOT_CANCELABLE_PAYMENT")
	default:
		return fail("NOT_FOUND_PAYMENT")
	}
}
