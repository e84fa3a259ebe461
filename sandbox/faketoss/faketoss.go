// Package faketoss simulates Toss Payments' API, with its traps: errors that
// replay under an idempotency key, a key that ignores the body, and a cancel
// with no amount that refunds everything.
package faketoss

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"hanbeon/sandbox/fakepg"
)

// The simulated merchant's keys.
const (
	ClientKey = "test_ck_hanbeon_sandbox"
	SecretKey = "test_sk_hanbeon_sandbox"
	// The widget keys belong to the same account, and may make only the calls about a payment and the lists.
	WidgetClientKey = "test_gck_hanbeon_sandbox"
	WidgetSecretKey = "test_gsk_hanbeon_sandbox"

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
	// OldAPIVersion answers as a key from before 2022-11-16 does: a bank by its
	// short name, cancels with neither a key nor a status, and fees as text with no total.
	OldAPIVersion fakepg.Quirk = "old_api_version"
	// ListsKeylessRows leaves the transactionKey of each cancel's row null.
	ListsKeylessRows fakepg.Quirk = "lists_keyless_rows"
	// RefusesLastCursor refuses the transactionKey of a list's last row as a cursor, as a live shop has reported.
	RefusesLastCursor fakepg.Quirk = "refuses_last_cursor"
)

// Toss's own defects. A repeated refund is paid twice only with both.
const (
	IgnoresIdempotencyKey  fakepg.Quirk = "ignores_idempotency_key"
	IgnoresExpectedBalance fakepg.Quirk = "ignores_expected_balance"
)

// Protocol implements [fakepg.Protocol].
type Protocol struct{}

// Name implements [fakepg.Protocol].
func (Protocol) Name() string { return "toss" }

// Quirks implements [fakepg.Protocol].
func (Protocol) Quirks() fakepg.Behaviours {
	return fakepg.Behaviours{
		Open: []fakepg.Quirk{
			HidesUnapproved, ForbidsEarlyCancel, RepeatsApproval, NegatesCancels, KeepsLapsedAccounts, OldAPIVersion, ListsKeylessRows,
			RefusesLastCursor, fakepg.ForgetsServerErrors, fakepg.ForgetsThrottling, fakepg.LooseJSON,
		},
		Settlement: []fakepg.Quirk{fakepg.SettlesWeekly, fakepg.SettlesMonthly, fakepg.HasNoSettlements},
		Billing:    billingQuirks(),
		Receipts:   receiptQuirks(),
		Escrow:     escrowQuirks(),
		Defects:    append(fakepg.SharedDefects(), IgnoresIdempotencyKey, IgnoresExpectedBalance, RefusesReceiptList, fakepg.IssuesReceiptTwice),
	}
}

// Codes implements [fakepg.Protocol].
func (Protocol) Codes() fakepg.Codes {
	return fakepg.Codes{
		Declined: "REJECT_CARD_PAYMENT", Unclear: "FAILED_INTERNAL_SYSTEM_PROCESSING",
		Refused: "NOT_CANCELABLE_PAYMENT", Busy: "IDEMPOTENT_REQUEST_PROCESSING", BadKeys: "API_KEY_ACCESS_DENIED",
		Later: "FORBIDDEN_CONSECUTIVE_REQUEST",
	}
}

// Callback implements [fakepg.Protocol].
func (Protocol) Callback(p fakepg.Payment) map[string]string {
	return map[string]string{"paymentKey": p.Key, "orderId": p.OrderID, "amount": strconv.FormatInt(p.Amount, 10)}
}

// Error implements [fakepg.Protocol].
func (Protocol) Error(code string, status int) fakepg.Reply {
	usual := http.StatusBadRequest
	switch word, _, _ := strings.Cut(code, "_"); {
	case strings.HasPrefix(code, "NOT_FOUND"):
		usual = http.StatusNotFound
	case strings.HasPrefix(code, "NOT_CANCELABLE"), code == "NOT_ALLOWED_PARTIAL_REFUND", word == "REJECT", word == "FORBIDDEN", word == "API":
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

func fail(code string) fakepg.Reply { return Protocol{}.Error(code, 0) }

type request struct {
	PaymentKey string `json:"paymentKey"`
	OrderID    string `json:"orderId"`
	Amount     int64  `json:"amount"`

	AuthKey     string `json:"authKey"`
	CustomerKey string `json:"customerKey"`
	OrderName   string `json:"orderName"`

	Reason       string `json:"cancelReason"`
	CancelAmount *int64 `json:"cancelAmount"`
	Refundable   *int64 `json:"refundableAmount"`
	TaxFree      int64  `json:"taxFreeAmount"`
	Account      *struct {
		Bank   string `json:"bank"`
		Number string `json:"accountNumber"`
	} `json:"refundReceiveAccount"`

	Type     string `json:"type"`
	Identity string `json:"customerIdentityNumber"`
	deliveryRequest
}

// Parse implements [fakepg.Protocol].
func (Protocol) Parse(g *fakepg.Gateway, r *http.Request, body []byte) fakepg.Call {
	var req request
	unreadable := r.Method == http.MethodPost && json.Unmarshal(body, &req) != nil
	secretKey, password, _ := r.BasicAuth()
	merchant, known := merchantOf(g, secretKey)

	call := route(g, r, merchant, req)
	if p, err := g.Payment(call.PaymentKey); err == nil {
		call.OrderID = cmp.Or(call.OrderID, p.OrderID)
		if p.Merchant != merchant {
			call = refused(call, "NOT_FOUND_PAYMENT")
		}
	}
	// With test keys, this header forces an error.
	if code := r.Header.Get("TossPayments-Test-Code"); code != "" {
		call = refused(call, code)
	}

	switch idempotencyKey := r.Header.Get("Idempotency-Key"); {
	case !known || password != "":
		call = refused(call, "UNAUTHORIZED_KEY")
	case strings.HasPrefix(secretKey, WidgetSecretKey) && isClosedToWidgetKeys(r.URL.Path):
		call = refused(call, "NOT_FOUND_MERCHANT")
	case unreadable:
		call = refused(call, "INVALID_REQUEST")
	case r.Method == http.MethodPost && idempotencyKey != "" && replays(g, call.Op):
		call.ReplayKey = secretKey + " " + r.URL.Path + " " + idempotencyKey
	}
	return call
}

// route returns the call that a request's method and path stand for.
func route(g *fakepg.Gateway, r *http.Request, merchant string, req request) fakepg.Call {
	switch underBilling, isBilling := strings.CutPrefix(r.URL.Path, billingPath); {
	case isBilling:
		return parseBilling(g, r.Method, underBilling, merchant, req)
	case strings.HasPrefix(r.URL.Path, receiptsPath):
		return parseReceipts(g, r, merchant, req)
	case strings.HasPrefix(r.URL.Path, v2Path):
		return parseV2(g, r, req.deliveryRequest)
	}
	key, action, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v1/payments/"), "/")
	call := fakepg.Call{PaymentKey: key, Do: func() fakepg.Reply { return fail("NOT_FOUND") }}
	switch get := r.Method == http.MethodGet; {
	case get && r.URL.Path == "/v1/transactions":
		call.Op, call.Do = fakepg.OpList, func() fakepg.Reply { return list(g, r.URL.Query(), merchant) }
	case get && r.URL.Path == "/v1/settlements":
		call.Op, call.Do = fakepg.OpSettlements, func() fakepg.Reply { return settlements(g, r.URL.Query(), merchant) }
	case get && key == "orders":
		call.Op, call.OrderID, call.Do = fakepg.OpLookUp, action, func() fakepg.Reply { return lookUpOrder(g, action, merchant) }
	case get && action == "":
		call.Op, call.Do = fakepg.OpLookUp, func() fakepg.Reply { return lookUp(g, key, merchant) }
	case !get && key == "confirm":
		call.Op, call.PaymentKey, call.OrderID = fakepg.OpApprove, req.PaymentKey, req.OrderID
		call.Do = func() fakepg.Reply { return confirm(g, req) }
	case !get && action == "cancel":
		call.Op, call.Ref, call.Partial = fakepg.OpCancel, r.Header.Get("Idempotency-Key"), req.CancelAmount != nil
		call.Do = func() fakepg.Reply { return cancel(g, key, call.Ref, req) }
	}
	return call
}

func isClosedToWidgetKeys(path string) bool {
	return slices.ContainsFunc([]string{billingPath, receiptsPath, v2Path, "/v1/payments/orders/"}, func(prefix string) bool {
		return strings.HasPrefix(path, prefix)
	})
}

// replays reports whether a repeat of the call under its Idempotency-Key gets the first reply.
func replays(g *fakepg.Gateway, op fakepg.Op) bool {
	quirk, canForget := forgetsByOp[op]
	return !g.Has(IgnoresIdempotencyKey) && (!canForget || !g.Has(quirk))
}

// forgetsByOp has the quirks that turn replays off for one kind of call.
var forgetsByOp = map[fakepg.Op]fakepg.Quirk{
	fakepg.OpIssue: ForgetsIssues, fakepg.OpCharge: ForgetsCharges, fakepg.OpReceiptIssue: ForgetsReceiptIssues,
}

// refused makes a call do nothing but fail with a code.
func refused(call fakepg.Call, code string) fakepg.Call {
	call.Do = func() fakepg.Reply { return fail(code) }
	call.Begin, call.Failed, call.Declined = nil, nil, nil
	return call
}
