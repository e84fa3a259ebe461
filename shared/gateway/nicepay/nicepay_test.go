package nicepay_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/nicepay"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// noPauses is a host on which a retry does not wait.
type noPauses struct{ clock.Real }

func (noPauses) Sleep(context.Context, time.Duration) error { return nil }

func answering(status int, body string) (*nicepay.Gateway, *testkit.Canned) {
	canned := &testkit.Canned{Status: status, Body: []byte(body)}
	return nicepay.Driver{}.Connect(gateway.Config{URL: "http://127.0.0.1:1", SecretKey: "secret", ClientKey: "S2_a"}, canned, noPauses{}).(*nicepay.Gateway), canned
}

func signature(ediDate string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte("key115000"+ediDate+"secret")))
}

var paid = `{"resultCode":"0000","tid":"key1","orderId":"SHOP-900314090000-0001_1","status":"paid","amount":15000,"balanceAmt":15000,` +
	`"paidAt":"2090-03-14T08:59:58.447+0900","cancelledAt":"0","ediDate":"now","signature":"` + signature("now") + `",` +
	`"card":{"cardQuota":0,"canPartCancel":"true"},"vbank":null,"cancels":null}`

func TestErrors_GoByCodeAndEndpoint(t *testing.T) {
	t.Parallel()
	const unknown, refused, missing = payment.Unknown, payment.Refused, payment.NotFound
	for code, want := range map[string]struct{ approve, lookUp, cancel payment.Verdict }{
		"3095": {refused, unknown, unknown}, "A123": {refused, unknown, unknown}, "U107": {unknown, missing, refused},
		"U316": {refused, unknown, refused}, "2032": {unknown, unknown, refused},
		"U112": {}, "2201": {}, "2013": {}, "2003": {}, "U503": {}, "A299": {}, "4004": {}, "3001": {}, "NEW": {}, "": {},
	} {
		for _, status := range []int{200, 404} {
			g, _ := answering(status, `{"resultCode":"`+code+`","resultMsg":"m","amount":"drifted"}`)
			ctx := t.Context()
			require.Equal(t, want.approve, g.Approve(ctx, gateway.Query{PGOrderID: "o", PaymentKey: "k"}, "k", 1).Verdict, "approve: %s", code)
			require.Equal(t, want.lookUp, g.LookUp(ctx, gateway.Query{PaymentKey: "k"}).Verdict, "look up: %s", code)
			require.Equal(t, want.cancel, g.CancelAll(ctx, gateway.Query{PaymentKey: "k"}, "r").Verdict, "cancel: %s", code)
		}
	}
	g, _ := answering(http.StatusBadGateway, `{"resultCode":"3095"}`)
	require.Equal(t, unknown, g.Approve(t.Context(), gateway.Query{PGOrderID: "o", PaymentKey: "k"}, "k", 1).Verdict)
}

func TestLists_RetryOnlyACodeThatThrottles(t *testing.T) {
	t.Parallel()
	list := func(code string) error {
		g, canned := answering(http.StatusOK, `{"resultCode":"`+code+`"}`)
		canned.Then = []byte(`{"resultCode":"0000","settlements":[]}`)
		_, err := g.Settlements(t.Context(), testkit.Epoch)
		return err
	}
	require.NoError(t, list("A246"))
	require.EqualError(t, list("U129"), "HTTP 200 U129")
}

func TestBuyerCanceled(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]bool{"I002": true, "P091": true, "C002": false, "0000": false} {
		require.Equal(t, want, nicepay.Driver{}.BuyerCanceled(code), code)
	}
}

func TestReplies_ArePaidOnlyWithProof(t *testing.T) {
	t.Parallel()
	for change, want := range map[[2]string]payment.AttemptStatus{
		{"", ""}:                  payment.AttemptCompleted,
		{`"now"`, `"then"`}:       payment.AttemptInProgress, // the signature no longer fits
		{`"paid"`, `"ready"`}:     payment.AttemptInProgress,
		{`"0000"`, `"3001"`}:      payment.AttemptInProgress,
		{`"paid"`, `"failed"`}:    payment.AttemptFailed,
		{`"paid"`, `"cancelled"`}: payment.AttemptNetCanceled,
		{"0001_1", "0002_1"}:      payment.AttemptNetCanceling,
		{":15000", ":15000.0"}:    payment.AttemptCompleted,
		{":15000", `:"15000"`}:    payment.AttemptCompleted,
		{":15000", ":14999.5"}:    payment.AttemptNetCanceling,
		{`"vbank":null`, `"vbank":[],"receiptUrl":7,"payMethod":{},"cancelledTid":0`}: payment.AttemptCompleted,
		{`"vbank":null`, `"currency":"USD"`}:                                          payment.AttemptNetCanceling,
	} {
		g, _ := answering(http.StatusOK, strings.ReplaceAll(paid, change[0], change[1]))
		require.Equal(t, want, testkit.AfterAnswer(t, g.LookUp(t.Context(), gateway.Query{PaymentKey: "key1"})).Attempts[0].Status, change)
	}
	g, _ := answering(http.StatusOK, paid)
	require.WithinDuration(t, testkit.Epoch.Add(-1553*time.Millisecond), g.LookUp(t.Context(), gateway.Query{PaymentKey: "key1"}).Payment.ApprovedAt, 0)
}

func TestRefund_NamesItsAmountUnlessItIsFull(t *testing.T) {
	t.Parallel()
	g, canned := answering(http.StatusOK, "")
	refund := payment.Refund{Ref: "ours", Amount: 15_000, TaxFree: 4000, Reason: strings.Repeat(" ", 100) + strings.Repeat("환", 100)}
	reason := strings.Repeat("환", 28) + " [hanbeon:ours]"
	g.Refund(t.Context(), gateway.Query{PaymentKey: "key1"}, refund)
	require.JSONEq(t, `{"orderId":"ours","cancelAmt":15000,"taxFreeAmt":4000,"reason":"`+reason+`"}`, string(canned.Sent))
	refund.Full = true
	g.Refund(t.Context(), gateway.Query{PaymentKey: "key1"}, refund)
	require.JSONEq(t, `{"orderId":"ours","reason":"`+reason+`"}`, string(canned.Sent))
}

func TestReplies_UnsignedAreBelievedOnlyIfTheyShowNoMoney(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]payment.AttemptStatus{
		`"status":"failed"`: payment.AttemptFailed,
		`"status":"failed","signature":null,"amount":0,"orderId":null`:    payment.AttemptFailed,
		`"status":"failed","signature":"wrong"`:                           payment.AttemptInProgress,
		`"status":"failed","tid":"key2"`:                                  payment.AttemptInProgress,
		`"status":"paid"`:                                                 payment.AttemptInProgress,
		`"status":"cancelled"`:                                            payment.AttemptInProgress,
		`"status":"ready","vbank":{"vbankNumber":"1","vbankExpDate":"0"}`: payment.AttemptInProgress,
	} {
		g, _ := answering(http.StatusOK, `{"resultCode":"0000","tid":"key1","orderId":"`+testkit.PGOrderID+`","amount":15000,`+body+`}`)
		require.Equal(t, want, testkit.AfterAnswer(t, g.LookUp(t.Context(), gateway.Query{PaymentKey: "key1"})).Attempts[0].Status, body)
		_, believed := g.ReadWebhook(nil, []byte(`{"tid":"key1","orderId":"o",`+body+`}`))
		require.False(t, believed, "anybody can post a webhook")
	}
}

func TestTransactions_AnOddRowSpoilsNothing(t *testing.T) {
	t.Parallel()
	day := testkit.Epoch.Add(-9 * time.Hour)
	list := func(status int, body string) ([]payment.Movement, error) {
		g, _ := answering(status, body)
		return g.Transactions(t.Context(), day, day.Add(time.Hour))
	}
	rows, err := list(http.StatusOK, `{"resultCode":"0000","pagination":{"hasMore":"false","nextSequence":"x"},"transactions":[
		{"tid":"a","orderId":1234,"amount":"1004","transactionStatus":"paid","transactionAt":null,"useEscrow":{}},
		{"tid":"c","originlTid":"a","orderId":"1234","amount":1.0e2,"transactionStatus":"partialCancelled","transactionAt":"2090-03-14T00:10:00"},
		{"tid":"b","orderId":"other","amount":[],"transactionStatus":"paid"}]}`)
	require.NoError(t, err)
	require.Equal(t, []payment.Movement{
		{PGOrderID: "1234", PaymentKey: "a", Amount: 1004, At: day},
		{PGOrderID: "1234", PaymentKey: "a", Amount: -100, At: day.Add(10 * time.Minute).UTC()},
		{PGOrderID: "other", PaymentKey: "b", At: day},
	}, rows)

	for _, status := range []int{http.StatusOK, http.StatusNotFound} {
		rows, err = list(status, `{"resultCode":"U111"}`)
		require.NoError(t, err)
		require.Empty(t, rows)
	}
	for _, body := range []string{
		`{"resultCode":"U316"}`, `{"resultCode":"U107"}`, `{"resultCode":"0000","transactions":{"rows":[]}}`,
		`{"resultCode":"0000","transactions":[{"tid":"a","orderId":"` + testkit.PGOrderID + `","transactionStatus":"paid"}]}`,
	} {
		_, err = list(http.StatusOK, body)
		require.Error(t, err, body)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(200, paid)
	f.Add(404, paid)
	f.Add(200, strings.NewReplacer(`"paid"`, `"ready"`, `"vbank":null`, `"vbank":{"vbankNumber":"1","vbankExpDate":"0"}`).Replace(paid))
	f.Add(200, strings.NewReplacer(`"paid"`, `"partialCancelled"`, `"cancels":null`, `"cancels":[{"tid":"c","amount":1}]`).Replace(paid))
	f.Add(200, `{"resultCode":"U112"}`)
	f.Fuzz(func(t *testing.T, status int, body string) {
		g, _ := answering(status, body)
		_, _ = g.ReadWebhook(http.Header{}, []byte(body))
		if testkit.AfterAnswer(t, g.Approve(t.Context(), gateway.Query{PGOrderID: testkit.PGOrderID, PaymentKey: testkit.PaymentKey}, testkit.PaymentKey, testkit.Amount)).Attempts[0].Status != payment.AttemptCompleted {
			return
		}
		var proof struct {
			ResultCode, TID, OrderID, Status, EDIDate, Signature string
			Amount                                               any
		}
		_ = json.Unmarshal([]byte(body), &proof) // a field of another type is left empty, and fails below
		require.Equal(t, http.StatusOK, status)
		require.Equal(t, "0000", proof.ResultCode)
		require.Equal(t, testkit.PaymentKey, proof.TID)
		require.Equal(t, testkit.PGOrderID, proof.OrderID)
		require.Equal(t, float64(testkit.Amount), testkit.NumberIn(t, proof.Amount))
		require.Equal(t, signature(proof.EDIDate), strings.ToLower(proof.Signature))
		require.Contains(t, []string{"paid", "partialCancelled"}, proof.Status)
	})
}

func TestDetails_AreReadWhereTheyCanBeAndNeverCostThePayment(t *testing.T) {
	t.Parallel()
	type details = payment.Details
	for fields, want := range map[string]details{
		// At Toss, 11 is KB국민 and 15 is 카카오뱅크.
		`"payMethod":"card","approveNo":"00001234","card":{"cardCode":"11","cardNum":"123456******7890","cardQuota":"03","canPartCancel":"true"}`: {
			Kind: "card", Issuer: "씨티", CardNumber: "123456******7890", ApprovalNumber: "00001234", Installments: new(3), PartialRefundable: new(true),
		},
		`"payMethod":"card","card":{"cardCode":2,"canPartCancel":null}`:           {Kind: "card", Issuer: "KB국민"},
		`"payMethod":"card","card":{"cardCode":"99","cardName":"새 카드"}`:           {Kind: "card", Issuer: "새 카드"},
		`"payMethod":"naverpay","card":{"cardCode":"42","cardNum":null}`:          {Kind: "easy_pay", EasyPayProvider: "네이버페이", WalletAmount: 15000},
		`"payMethod":"card","card":{"cardCode":40,"cardNum":"","cardQuota":0}`:    {Kind: "easy_pay", EasyPayProvider: "카카오페이", WalletAmount: 15000},
		`"payMethod":"payco","card":{"cardCode":"06","cardQuota":0}`:              {Kind: "easy_pay", EasyPayProvider: "페이코", Issuer: "신한", Installments: new(0)},
		`"payMethod":"payco","card":{"cardCode":"39"},"coupon":{"couponAmt":500}`: {Kind: "easy_pay", EasyPayProvider: "페이코", Discount: 500, WalletAmount: 14500, PointAmount: 500},
		`"payMethod":"bank","cashReceipts":[{"status":"issueFailed"},7]`:          {Kind: "transfer"},
		`"payMethod":"new","card":"","bank":[],"coupon":1,"cashReceipts":{"a":1}`: {Kind: "other"},
	} {
		g, _ := answering(http.StatusOK, strings.Replace(paid, `"card":{"cardQuota":0,"canPartCancel":"true"}`, fields, 1))
		attempt := testkit.AfterAnswer(t, g.LookUp(t.Context(), gateway.Query{PaymentKey: "key1"})).Attempts[0]
		require.Equal(t, payment.AttemptCompleted, attempt.Status, fields)
		require.Equal(t, &want, attempt.Details, fields)
	}
}

func TestSettlements_GiveACancelItsSign(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]struct{ amount, fee, payout money.Won }{
		`"transactionStatus":"paid","amount":10000,"fee":330,"net":{"krw":9670}`:                {10000, 330, 9670},
		`"transactionStatus":"cancelled","amount":10000,"fee":0,"net":{"krw":0}`:                {-10000, 0, 0},
		`"transactionStatus":"cancelled","amount":"10000","fee":"330","net":{"krw":"9670"}`:     {-10000, -330, -9670},
		`"transactionStatus":"cancelled","amount":10000,"fee":-330,"net":{"krw":-9670}`:         {-10000, -330, -9670},
		`"transactionStatus":"partialCancelled","amount":-10000,"fee":-330,"net":{"krw":-9670}`: {-10000, -330, -9670},
	} {
		g, _ := answering(http.StatusOK, `{"resultCode":"0000","settlements":[{"transactionStatus":"vbankCreate","amount":1},{"tid":"k","vat":909,"paidOutDate":"20900319",`+fields+`}]}`)
		rows, err := g.Settlements(t.Context(), testkit.Epoch)
		require.NoError(t, err)
		require.Len(t, rows, 1, fields)
		require.Equal(t, want.amount, rows[0].Amount, fields)
		require.Equal(t, &want.fee, rows[0].Fee, fields)
		require.Equal(t, &want.payout, rows[0].Payout, fields)
		require.Equal(t, "2090-03-19", rows[0].PaidOutOn, fields)
		require.Nil(t, rows[0].FeeVAT, "the row's vat is the sale's")
	}
}
