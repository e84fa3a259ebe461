// Package fakenicepay simulates NICEPAY's API, with its traps: failures under
// HTTP 200, an approval that names no order, cancel ids that a failed request
// uses up, and a cancel that is partial whenever it names an amount.
package fakenicepay

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"hanbeon/sandbox/fakepg"
)

// The simulated merchant's keys.
const (
	ClientKey = "S2_hanbeon_sandbox"
	SecretKey = "hanbeon-sandbox-nicepay-secret"
)

// What NICEPAY's documents leave open. With none set, the other answer holds.
const (
	// ShowsUnapprovedAsReady and ShowsUnapprovedAsFailed replace "no such payment".
	ShowsUnapprovedAsReady  fakepg.Quirk = "shows_unapproved_as_ready"
	ShowsUnapprovedAsFailed fakepg.Quirk = "shows_unapproved_as_failed"
	// NetCancelBlocksApproval makes a net-cancel stop an approval still in flight.
	NetCancelBlocksApproval fakepg.Quirk = "net_cancel_blocks_approval"
	// OtherCodes gives the second of two likely codes for repeats and misses.
	OtherCodes fakepg.Quirk = "other_codes"
	// FullCancelIgnoresID lets a cancel of the whole amount reuse its id.
	FullCancelIgnoresID fakepg.Quirk = "full_cancel_ignores_id"
	// ListsDatesOnly dates every row of the list at midnight.
	ListsDatesOnly fakepg.Quirk = "lists_dates_only"
	// ListsOneRowPerTID shows a payment's own row in its latest state, so a
	// cancel in full has no row of its own. MovesRowToCancel also redates that row.
	ListsOneRowPerTID              = fakepg.ListsOneRowPerPayment
	MovesRowToCancel  fakepg.Quirk = "moves_row_to_cancel"
	// RefusesEmptyList answers U111 for a day with no rows.
	RefusesEmptyList fakepg.Quirk = "refuses_empty_list"
	// HidesReason shows every cancel with one fixed reason, as NICEPAY's sandbox does.
	HidesReason fakepg.Quirk = "hides_reason"
	// CutsReason shows only the first 56 bytes of a cancel's reason.
	CutsReason fakepg.Quirk = "cuts_reason"
	// ShowsCancelOrderID puts a cancel's own orderId, and not the payment's, in the cancel's reply, rows and webhook.
	ShowsCancelOrderID fakepg.Quirk = "shows_cancel_order_id"
)

// What some merchant accounts may not do.
const (
	// RefusesSameDayPartials answers 2033 to any cancel that names an amount on
	// the day of the payment. Without it, only the whole sum is refused then.
	RefusesSameDayPartials fakepg.Quirk = "refuses_same_day_partials"
	// RefusesPartials answers U128 on any day, as NICEPAY's sandbox does.
	RefusesPartials fakepg.Quirk = "refuses_partials"
)

// ReusesCancelID is a defect: a partial cancel, of a payment or of a receipt, acts again under a used id.
const ReusesCancelID fakepg.Quirk = "reuses_cancel_id"

// Protocol implements [fakepg.Protocol].
type Protocol struct{}

// Name implements [fakepg.Protocol].
func (Protocol) Name() string { return "nicepay" }

// Quirks implements [fakepg.Protocol].
func (Protocol) Quirks() fakepg.Behaviours {
	return fakepg.Behaviours{
		Open: []fakepg.Quirk{
			ShowsUnapprovedAsReady, ShowsUnapprovedAsFailed, NetCancelBlocksApproval, OtherCodes, FullCancelIgnoresID, HidesReason, CutsReason,
			ListsDatesOnly, ListsOneRowPerTID, MovesRowToCancel, RefusesEmptyList, ShowsCancelOrderID, fakepg.LooseJSON,
		},
		Restrictions: []fakepg.Quirk{RefusesSameDayPartials, RefusesPartials},
		Settlement:   []fakepg.Quirk{fakepg.SettlesWeekly, fakepg.SettlesMonthly, fakepg.HasNoSettlements},
		Receipts:     receiptQuirks(),
		Escrow:       []fakepg.Quirk{fakepg.EscrowNotContracted},
		Defects:      append(fakepg.SharedDefects(), ReusesCancelID, fakepg.IssuesReceiptTwice),
	}
}

// Codes implements [fakepg.Protocol].
func (Protocol) Codes() fakepg.Codes {
	return fakepg.Codes{Declined: "3095", Unclear: "9002", Refused: "2014", BadKeys: "U315"}
}

// Callback implements [fakepg.Protocol].
func (Protocol) Callback(p fakepg.Payment) map[string]string {
	amount, token := strconv.FormatInt(p.Amount, 10), "NICETOKN"+strings.ToUpper(p.Key)
	return map[string]string{
		"authResultCode": "0000", "authResultMsg": "인증 성공", "tid": p.Key, "clientId": ClientKey, "orderId": p.OrderID,
		"amount": amount, "mallReserved": "", "authToken": token, "signature": sign(token, ClientKey, amount),
	}
}

func sign(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "") + SecretKey))
	return hex.EncodeToString(sum[:])
}

// Error implements [fakepg.Protocol].
func (Protocol) Error(code string, status int) fakepg.Reply {
	usual, message := http.StatusOK, "모의 결제사가 요청을 처리하지 못했습니다."
	switch code {
	case "U104", "U108":
		usual = http.StatusUnauthorized
	case "U109":
		usual = http.StatusForbidden
	case "U107", "U121", "U316":
		usual = http.StatusNotFound
	case "3041":
		message = "카드는 1,000원부터 결제할 수 있습니다."
	case "3095":
		message = "카드사에서 승인을 거절했습니다."
	}
	return fakepg.JSON(cmp.Or(status, usual), paymentObject{Code: code, Message: message, PaidAt: "0"})
}

func fail(code string) fakepg.Reply { return Protocol{}.Error(code, 0) }

// failEither fails with the first code, or under [OtherCodes] with the second.
func failEither(g *fakepg.Gateway, code, other string) fakepg.Reply {
	if g.Has(OtherCodes) {
		return fail(other)
	}
	return fail(code)
}

type request struct {
	Amount       int64  `json:"amount"`
	OrderID      string `json:"orderId"`
	Reason       string `json:"reason"`
	CancelAmount *int64 `json:"cancelAmt"`
	TaxFree      *int64 `json:"taxFreeAmt"`
	Account      string `json:"refundAccount"`
	Bank         string `json:"refundBankCode"`
	Holder       string `json:"refundHolder"`

	GoodsName   string `json:"goodsName"`
	ReceiptType string `json:"receiptType"`
	ReceiptNo   string `json:"receiptNo"`
	Supply      *int64 `json:"supplyAmt"`
	VAT         *int64 `json:"goodsVat"`
	Service     *int64 `json:"serviceAmt"`
}

// Parse implements [fakepg.Protocol].
func (Protocol) Parse(g *fakepg.Gateway, r *http.Request, body []byte) fakepg.Call {
	var req request
	unreadable := r.Method == http.MethodPost && json.Unmarshal(body, &req) != nil
	tid, action, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v1/payments/"), "/")

	call := fakepg.Call{PaymentKey: tid, Do: func() fakepg.Reply { return fail("U320") }}
	if p, err := g.Payment(tid); err == nil {
		call.OrderID = p.OrderID
	}
	switch get := r.Method == http.MethodGet; {
	case strings.HasPrefix(r.URL.Path, receiptPath):
		call = parseReceipt(g, r, req)
	case get && r.URL.Path == "/v1/transactions":
		call.Op, call.Do = fakepg.OpList, func() fakepg.Reply { return list(g, r.URL.Query()) }
	case get && r.URL.Path == "/v1/settlements":
		call.Op, call.Do = fakepg.OpSettlements, func() fakepg.Reply { return settlements(g, r.URL.Query()) }
	case get && tid == "find":
		call.Op, call.OrderID, call.Do = fakepg.OpLookUp, action, func() fakepg.Reply { return find(g, action, r.URL.Query().Get("orderDate")) }
	case get && action == "":
		call.Op, call.Do = fakepg.OpLookUp, func() fakepg.Reply { return lookUp(g, tid) }
	case !get && tid == "netcancel":
		call.Op, call.OrderID, call.Do = fakepg.OpNetCancel, req.OrderID, func() fakepg.Reply { return netCancel(g, req.OrderID) }
	case !get && action == "":
		call.Op, call.Do = fakepg.OpApprove, func() fakepg.Reply { return approve(g, tid, req.Amount) }
	case !get && action == "cancel":
		call.Op, call.Ref, call.Partial = fakepg.OpCancel, req.OrderID, req.CancelAmount != nil
		call.Do, call.Failed = func() fakepg.Reply { return cancel(g, tid, req) }, func(string) { g.Use(req.OrderID) }
	}

	switch user, password, _ := r.BasicAuth(); {
	case user != ClientKey || password != SecretKey:
		call.Do = func() fakepg.Reply { return fail("U104") }
	case unreadable:
		call.Do = func() fakepg.Reply { return fail("9000") }
	}
	return call
}
