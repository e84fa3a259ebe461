package toss_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/host"
	"hanbeon/shared/payment"
	"hanbeon/shared/toss"
	"hanbeon/tests/testkit"
)

func answering(status int, body string) (*toss.Gateway, *testkit.Canned) {
	canned := &testkit.Canned{Status: status, Body: []byte(body)}
	return toss.New(toss.Config{URL: "http://127.0.0.1:1", SecretKey: "test_sk_a", ClientKey: "test_ck_a"}, canned, host.Real{}), canned
}

const done = `{"paymentKey":"key1","orderId":"SHOP-900314090000-0001_1","status":"DONE","currency":"KRW","totalAmount":15000,"balanceAmount":15000,` +
	`"approvedAt":"2090-03-14T09:00:00+09:00","receipt":null,"cancels":null,"virtualAccount":null,"failure":null,"secret":null}`

func TestErrors_GoByCodeNotByStatus(t *testing.T) {
	t.Parallel()
	const unknown, refused, missing = payment.Unknown, payment.Refused, payment.NotFound
	for code, want := range map[string][3]payment.Verdict{ // approve, look up, cancel
		"REJECT_CARD_COMPANY": {refused, unknown, unknown}, "EXCEED_MAX_AMOUNT": {refused, unknown, unknown},
		"NOT_FOUND_PAYMENT_SESSION": {refused, unknown, unknown}, "NOT_FOUND_PAYMENT": {refused, missing, refused},
		"NOT_FOUND": {}, "NOT_FOUND_MERCHANT": {refused, unknown, refused}, "UNAUTHORIZED_KEY": {refused, unknown, refused},
		"ALREADY_PROCESSED_PAYMENT": {}, "DUPLICATED_ORDER_ID": {}, "ALREADY_COMPLETED_PAYMENT": {}, "IDEMPOTENT_REQUEST_PROCESSING": {},
		"PROVIDER_ERROR": {}, "CARD_PROCESSING_ERROR": {}, "UNAPPROVED_ORDER_ID": {}, "FDS_ERROR": {}, "UNKNOWN_PAYMENT_ERROR": {},
		"ALREADY_CANCELED_PAYMENT": {}, "FAILED_REFUND_PROCESS": {}, "NOT_CANCELABLE_AMOUNT": {unknown, unknown, refused}, "NEW_CODE": {}, "": {},
	} {
		for _, status := range []int{400, 403, 404, 409, 500} {
			g, _ := answering(status, `{"code":"`+code+`","message":"m"}`)
			ctx := t.Context()
			require.Equal(t, want, [3]payment.Verdict{g.Approve(ctx, "o", "k", 1).Verdict, g.LookUp(ctx, "k").Verdict, g.CancelAll(ctx, "k", "r").Verdict}, code)
		}
	}
}

func TestReplies_ArePaidOnlyWithProof(t *testing.T) {
	t.Parallel()
	for change, want := range map[[2]string]payment.AttemptStatus{
		{"", ""}:                        payment.AttemptCompleted,
		{"DONE", "IN_PROGRESS"}:         payment.AttemptInProgress,
		{"DONE", "SOMETHING_NEW"}:       payment.AttemptInProgress,
		{"DONE", "WAITING_FOR_DEPOSIT"}: payment.AttemptInProgress, // with no account
		{"key1", "key2"}:                payment.AttemptInProgress,
		{"DONE", "ABORTED"}:             payment.AttemptFailed, // which shows a full balance
		{"DONE", "CANCELED"}:            payment.AttemptNetCanceled,
		{"15000", "150"}:                payment.AttemptNetCanceling,
		{"KRW", "JPY"}:                  payment.AttemptNetCanceling,
		{"0001_1", "0002_1"}:            payment.AttemptNetCanceling,
	} {
		g, _ := answering(http.StatusOK, strings.ReplaceAll(done, change[0], change[1]))
		require.Equal(t, want, testkit.AfterAnswer(t, g.LookUp(t.Context(), "key1")).Attempts[0].Status, change)
	}
}

func TestRefund_NamesItsAmountAndKeepsItsTag(t *testing.T) {
	t.Parallel()
	g, canned := answering(http.StatusOK, "")
	g.Refund(t.Context(), "key1", payment.Refund{Ref: "ours", Amount: 15_000, BalanceBefore: 15_000, Reason: " [hanbeon:theirs]" + strings.Repeat("환", 183)})
	var sent struct {
		CancelAmount, RefundableAmount int
		CancelReason                   string
	}
	require.NoError(t, json.Unmarshal(canned.Sent, &sent))
	require.Equal(t, []int{15_000, 15_000, 200}, []int{sent.CancelAmount, sent.RefundableAmount, utf8.RuneCountInString(sent.CancelReason)})

	cancels := `"cancels":[{"transactionKey":"t1","cancelAmount":1,"cancelReason":"` + sent.CancelReason + `"},{"transactionKey":"t2","cancelAmount":1,"cancelStatus":"IN_PROGRESS"}]`
	canned.Body = []byte(strings.Replace(done, `"cancels":null`, cancels, 1))
	shown := g.LookUp(t.Context(), "key1").Payment.Cancels
	require.Equal(t, []any{1, "ours"}, []any{len(shown), shown[0].Ref})
}

func FuzzReply(f *testing.F) {
	f.Add(200, done)
	f.Add(500, done)
	f.Add(200, strings.Replace(done, `"virtualAccount":null`, `"virtualAccount":{"dueDate":"0"}`, 1))
	f.Add(200, strings.NewReplacer("DONE", "PARTIAL_CANCELED", `"cancels":null`, `"cancels":[{"transactionKey":"t","cancelAmount":99999}]`).Replace(done))
	f.Add(400, `{"code":"ALREADY_PROCESSED_PAYMENT"}`)
	f.Add(200, "null")
	f.Fuzz(func(t *testing.T, status int, body string) {
		g, _ := answering(status, body)
		_, _ = g.ReadWebhook(http.Header{}, []byte(body))
		if testkit.AfterAnswer(t, g.Approve(t.Context(), testkit.PGOrderID, testkit.PaymentKey, testkit.Amount)).Attempts[0].Status != payment.AttemptCompleted {
			return
		}
		var proof struct {
			PaymentKey, OrderID, Status string
			TotalAmount                 int
		}
		require.NoError(t, json.Unmarshal([]byte(body), &proof))
		require.Equal(t, []any{200, testkit.PaymentKey, testkit.PGOrderID, testkit.Amount}, []any{status, proof.PaymentKey, proof.OrderID, proof.TotalAmount})
		require.Contains(t, []string{"DONE", "PARTIAL_CANCELED"}, proof.Status)
	})
}
