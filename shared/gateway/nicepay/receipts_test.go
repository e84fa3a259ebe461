package nicepay_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

func TestReceipt_SendsFourPartsThatAddUp(t *testing.T) {
	t.Parallel()
	g, canned := answering(http.StatusOK, "{}")
	g.IssueReceipt(t.Context(), cashreceipt.Outgoing{Ref: "o_c1", Amount: 15_000, TaxFree: 4000, Type: payment.CashReceiptPersonal, Number: "0100001234"}, `"감귤"|3kg`)
	require.JSONEq(t, `{"orderId":"o_c1","amount":15000,"goodsName":"-감귤--3kg","receiptType":"individual","receiptNo":"0100001234",`+
		`"supplyAmt":10000,"goodsVat":1000,"taxFreeAmt":4000,"serviceAmt":0}`, string(canned.Sent))
	g.CancelReceipt(t.Context(), cashreceipt.Outgoing{Ref: "o_c1x1", Key: "r1", Amount: 1000})
	require.JSONEq(t, `{"orderId":"o_c1x1","reason":"현금영수증 취소","cancelAmt":1000,"supplyAmt":909,"goodsVat":91,"taxFreeAmt":0,"serviceAmt":0}`, string(canned.Sent))
	g.CancelReceipt(t.Context(), cashreceipt.Outgoing{Ref: "o_c1x1", Key: "r1", Amount: 15_000, Whole: true})
	require.JSONEq(t, `{"orderId":"o_c1x1","reason":"현금영수증 취소"}`, string(canned.Sent))
}

func TestReceipt_OnlyAWrongSignatureIsUnreadable(t *testing.T) {
	t.Parallel()
	right := fmt.Sprintf("%x", sha256.Sum256([]byte("r1"+"o_c1"+"now"+"secret")))
	for signed, want := range map[string]payment.Verdict{
		`"` + right + `"`: payment.Found, `"` + strings.ToUpper(right) + `"`: payment.Found, "null": payment.Found, `"` + signature("now") + `"`: payment.Unknown,
	} {
		g, _ := answering(http.StatusOK, `{"resultCode":"0000","tid":"r1","orderId":"o_c1","ediDate":"now","signature":`+signed+`}`)
		require.Equal(t, want, g.IssueReceipt(t.Context(), cashreceipt.Outgoing{}, "감귤").Verdict, signed)
	}
}

func TestReceipt_ErrorsGoByCode(t *testing.T) {
	t.Parallel()
	refused, duplicate := payment.Answer{Verdict: payment.Refused}, payment.Answer{Cause: payment.CauseDuplicate}
	for code, want := range map[string]payment.Answer{
		"7012": refused, "7004": refused, "7005": refused, "U100": refused, "U105": refused, "7003": duplicate, "U112": duplicate,
		"U104": {Verdict: payment.Refused, Cause: payment.CauseSetup}, "7010": {}, "7001": {}, "9002": {}, "NEW": {},
	} {
		g, _ := answering(http.StatusOK, `{"resultCode":"`+code+`"}`)
		want.Reason.Code = code
		require.Equal(t, want, g.IssueReceipt(t.Context(), cashreceipt.Outgoing{}, "감귤").Answer)
		require.Equal(t, want, g.CancelReceipt(t.Context(), cashreceipt.Outgoing{Key: "r1"}).Answer)
	}
}

func TestPayment_AddsUpTheRowsOfItsOwnReceipt(t *testing.T) {
	t.Parallel()
	row := func(tid, original, status string, amount int) string {
		return fmt.Sprintf(`{"receiptTid":%q,"orgTid":%q,"status":%q,"amount":%d}`, tid, original, status, amount)
	}
	issued := row("r1", "key1", "issued", 15_000)
	for name, c := range map[string]struct {
		paymentStatus string
		rows          []string
		standing      money.Won
	}{
		"a partial cancel":                    {"partialCancelled", []string{issued, row("r2", "part1", "cancelled", 3000)}, 12_000},
		"a failed cancel":                     {"partialCancelled", []string{issued, row("r2", "part1", "cancelFailed", 3000)}, 15_000},
		"a full cancel in a row of its own":   {"cancelled", []string{issued, row("r1", "key1", "cancelled", 15_000)}, 0},
		"the same, under a new tid":           {"cancelled", []string{issued, row("r2", "key1", "cancelRequested", 15_000)}, 0},
		"a full cancel in the issue's row":    {"cancelled", []string{row("r1", "key1", "cancelled", 15_000)}, 0},
		"a failed cancel in the issue's row":  {"cancelled", []string{row("r1", "key1", "cancelFailed", 15_000)}, 15_000},
		"an issue that was withdrawn":         {"cancelled", []string{row("r1", "key1", "issueReqCancelled", 15_000)}, 0},
		"a cancel in the console":             {"paid", []string{issued, row("r1", "key1", "cancelled", 15_000)}, 0},
		"a second receipt beside a rewritten": {"paid", []string{row("r0", "key1", "cancelled", 15_000), issued}, 15_000},
	} {
		body := strings.NewReplacer(`"paid"`, `"`+c.paymentStatus+`"`, `"vbank":null`, `"cashReceipts":[`+strings.Join(c.rows, ",")+`]`).Replace(paid)
		g, _ := answering(http.StatusOK, body)
		shown := g.LookUp(t.Context(), gateway.Query{PaymentKey: "key1"}).Payment.Receipt
		require.Equal(t, []any{payment.ReceiptIssued, c.standing}, []any{shown.Status, shown.Issued - shown.Canceled}, name)
	}
}
