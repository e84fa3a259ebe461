package toss_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// noPauses is a host on which a retry does not wait.
type noPauses struct{ clock.Real }

func (noPauses) Sleep(context.Context, time.Duration) error { return nil }

func answering(status int, body string) (*toss.Gateway, *testkit.Canned) {
	canned := &testkit.Canned{Status: status, Body: []byte(body)}
	return toss.Driver{}.Connect(gateway.Config{URL: "http://127.0.0.1:1", SecretKey: "test_sk_a", ClientKey: "test_ck_a"}, canned, noPauses{}).(*toss.Gateway), canned
}

const done = `{"paymentKey":"key1","orderId":"SHOP-900314090000-0001_1","status":"DONE","currency":"KRW","totalAmount":15000,"balanceAmount":15000,` +
	`"approvedAt":"2090-03-14T09:00:00+09:00","receipt":null,"cancels":null,"virtualAccount":null,"failure":null,"secret":null}`

func TestErrors_GoByCodeNotByStatus(t *testing.T) {
	t.Parallel()
	const unknown, refused, missing = payment.Unknown, payment.Refused, payment.NotFound
	for code, want := range map[string]struct{ approve, lookUp, cancel payment.Verdict }{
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
			require.Equal(t, want.approve, g.Approve(ctx, gateway.Query{PGOrderID: "o", PaymentKey: "k"}, "k", 1).Verdict, "approve: %s", code)
			require.Equal(t, want.lookUp, g.LookUp(ctx, gateway.Query{PaymentKey: "k"}).Verdict, "look up: %s", code)
			require.Equal(t, want.cancel, g.CancelAll(ctx, gateway.Query{PaymentKey: "k"}, "r").Verdict, "cancel: %s", code)
		}
	}
}

func TestCharge_OnlyAnUnlistedCodeAboutTheChargeIsADecline(t *testing.T) {
	t.Parallel()
	const aborted = `{"paymentKey":"k","orderId":"o","status":"ABORTED","failure":`
	for name, c := range map[string]struct {
		status int
		body   string
		want   payment.Decline
	}{
		"an unlisted 500":           {http.StatusInternalServerError, `{"code":"NEW_CODE"}`, payment.DeclineForNow},
		"an unlisted 401":           {http.StatusUnauthorized, `{"code":"NEW_CODE"}`, ""},
		"an unlisted 429":           {http.StatusTooManyRequests, `{"code":"NEW_CODE"}`, ""},
		"a proxy's JSON":            {http.StatusBadGateway, `{"message":"Bad Gateway"}`, ""},
		"aborted, an unlisted code": {http.StatusOK, aborted + `{"code":"NEW_CODE"}}`, payment.DeclineForNow},
		"aborted, a listed fault":   {http.StatusOK, aborted + `{"code":"COMMON_ERROR"}}`, ""},
		"aborted with no reason":    {http.StatusOK, aborted + `null}`, ""},
	} {
		g, _ := answering(c.status, c.body)
		require.Equal(t, c.want, g.Charge(t.Context(), &billing.Card{BillingKey: "billing-key"}, &payment.Order{}, "o").Decline, name)
	}
}

func TestCharge_QuotesNeitherKey(t *testing.T) {
	t.Parallel()
	g, _ := answering(http.StatusBadRequest, `{"code":"NOT_MATCHES_CUSTOMER_KEY","message":"billing-key is not of customer-key"}`)
	answer := g.Charge(t.Context(), &billing.Card{BillingKey: "billing-key", CustomerKey: "customer-key"}, &payment.Order{}, "o")
	require.Equal(t, "… is not of …", answer.Reason.Message)
}

func TestIssue_QuotesNeitherKey(t *testing.T) {
	t.Parallel()
	g, _ := answering(http.StatusBadRequest, `{"code":"NOT_MATCHES_CUSTOMER_KEY","message":"auth-key is not of customer-key"}`)
	card := &billing.Card{CustomerKey: "customer-key"}
	card.Issue = &billing.Issue{AuthKey: "auth-key"}
	require.Equal(t, "… is not of …", g.Issue(t.Context(), card).Reason.Message)
}

func TestCharge_ARefusalSaysWhoseFaultItIs(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]payment.Answer{
		"REJECT_CARD_PAYMENT":            {Verdict: payment.Refused, Decline: payment.DeclineForNow},
		"REJECT_TOSSPAY_INVALID_ACCOUNT": {Verdict: payment.Refused, Decline: payment.DeclineForNow},
		"FDS_ERROR":                      {Verdict: payment.Refused, Decline: payment.DeclineForNow},
		"INVALID_STOPPED_CARD":           {Verdict: payment.Refused, Decline: payment.DeclineForGood},
		"BILLING_KEY_NOT_FOUND":          {Verdict: payment.Refused, Decline: payment.DeclineKeyUnknown},
		"ALREADY_REMOVED_BILLING_KEY":    {Verdict: payment.Refused, Decline: payment.DeclineKeyDeleted},
		"NOT_MATCHES_CUSTOMER_KEY":       {Verdict: payment.Refused, Decline: payment.DeclineKeyMismatch},
		"NOT_SUPPORTED_METHOD":           {Verdict: payment.Refused},
		"UNAUTHORIZED_KEY":               {Verdict: payment.Refused, Cause: payment.CauseSetup},
		"IDEMPOTENT_REQUEST_PROCESSING":  {Cause: payment.CauseBusy},
		"DUPLICATED_ORDER_ID":            {},
		"FAILED_DB_PROCESSING":           {},
		"FAILED_CARD_COMPANY_RESPONSE":   {Decline: payment.DeclineForNow},
		"CARD_PROCESSING_ERROR":          {Decline: payment.DeclineForNow},
		"NEW_CODE":                       {Decline: payment.DeclineForNow},
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			card := &billing.Card{}
			card.BillingKey = "billing-key"
			g, _ := answering(http.StatusBadRequest, `{"code":"`+code+`"}`)
			want.Reason.Code = code
			require.Equal(t, want, g.Charge(t.Context(), card, &payment.Order{}, "o"))

			// If the charge's reply is lost, a look-up shows the same code on the aborted payment.
			g, _ = answering(http.StatusOK, strings.NewReplacer("DONE", "ABORTED", `"failure":null`, `"failure":{"code":"`+code+`"}`).Replace(done))
			require.Equal(t, want.Decline, g.LookUp(t.Context(), gateway.Query{PGOrderID: "o"}).Decline)
		})
	}
}

// replies is a gateway that gives these replies in order, and counts the calls.
type replies struct {
	queue []testkit.Canned
	calls int
}

func (r *replies) RoundTrip(req *http.Request) (*http.Response, error) {
	r.calls++
	return r.queue[r.calls-1].RoundTrip(req)
}

func TestLists_RetryOnlyACodeThatThrottles(t *testing.T) {
	t.Parallel()
	list := func(code string) (calls int, err error) {
		r := &replies{queue: []testkit.Canned{
			{Status: http.StatusForbidden, Body: []byte(`{"code":"` + code + `"}`)}, {Status: http.StatusOK, Body: []byte("[]")},
		}}
		_, err = toss.Driver{}.Connect(gateway.Config{URL: "http://127.0.0.1:1"}, r, noPauses{}).(*toss.Gateway).Settlements(t.Context(), testkit.Epoch)
		return r.calls, err
	}
	calls, err := list("FORBIDDEN_CONSECUTIVE_REQUEST")
	require.NoError(t, err)
	require.Equal(t, 2, calls)

	calls, err = list("NOT_FOUND_PAYMENT")
	require.EqualError(t, err, "HTTP 403 NOT_FOUND_PAYMENT")
	require.Equal(t, 1, calls)
}

func TestBuyerCanceled(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]bool{"PAY_PROCESS_CANCELED": true, "USER_CANCEL": true, "PAY_PROCESS_ABORTED": false, "": false} {
		require.Equal(t, want, toss.Driver{}.BuyerCanceled(code), code)
	}
}

func TestReplies_ArePaidOnlyWithProof(t *testing.T) {
	t.Parallel()
	for change, want := range map[[2]string]payment.AttemptStatus{
		{"", ""}:                              payment.AttemptCompleted,
		{"DONE", "IN_PROGRESS"}:               payment.AttemptInProgress,
		{"DONE", "SOMETHING_NEW"}:             payment.AttemptInProgress,
		{"DONE", "WAITING_FOR_DEPOSIT"}:       payment.AttemptInProgress, // with no account
		{"key1", "key2"}:                      payment.AttemptInProgress,
		{"DONE", "ABORTED"}:                   payment.AttemptFailed, // which shows a full balance
		{"DONE", "CANCELED"}:                  payment.AttemptNetCanceled,
		{"15000", "150"}:                      payment.AttemptNetCanceling,
		{"KRW", "JPY"}:                        payment.AttemptNetCanceling,
		{"0001_1", "0002_1"}:                  payment.AttemptNetCanceling,
		{"15000", "15000.0"}:                  payment.AttemptCompleted,
		{"15000", "1.5E+4"}:                   payment.AttemptCompleted,
		{"15000", `"15000"`}:                  payment.AttemptCompleted,
		{"15000", "15000.000000000000000001"}: payment.AttemptNetCanceling,
		{"15000", "14999.5"}:                  payment.AttemptNetCanceling,
		{"15000", "1e999999"}:                 payment.AttemptInProgress,
		{"15000", "null"}:                     payment.AttemptInProgress,
		{`"KRW"`, `{"code":"USD"}`}:           payment.AttemptNetCanceling,
		{"null", `"none"`}:                    payment.AttemptCompleted,
		{"null", `[0]`}:                       payment.AttemptCompleted,
		{`"secret":null`, `"method":7,"taxFreeAmount":"","card":false`}: payment.AttemptCompleted,
	} {
		g, _ := answering(http.StatusOK, strings.ReplaceAll(done, change[0], change[1]))
		require.Equal(t, want, testkit.AfterAnswer(t, g.LookUp(t.Context(), gateway.Query{PaymentKey: "key1"})).Attempts[0].Status, change)
	}
}

func TestRefund_NamesItsAmountAndKeepsItsTag(t *testing.T) {
	t.Parallel()
	g, canned := answering(http.StatusOK, "")
	g.Refund(t.Context(), gateway.Query{PaymentKey: "key1"}, payment.Refund{Ref: "ours", Amount: 15_000, BalanceBefore: 15_000, Reason: " [hanbeon:theirs]" + strings.Repeat("환", 183)})
	var sent struct {
		CancelAmount, RefundableAmount int
		CancelReason                   string
	}
	require.NoError(t, json.Unmarshal(canned.Sent, &sent))
	require.Equal(t, 15_000, sent.CancelAmount, "cancelAmount")
	require.Equal(t, 15_000, sent.RefundableAmount, "refundableAmount")
	require.Equal(t, 200, utf8.RuneCountInString(sent.CancelReason), "the length of cancelReason")

	cancels := `"cancels":[{"transactionKey":"t1","cancelAmount":1,"cancelReason":"` + sent.CancelReason + `"},{"transactionKey":"t2","cancelAmount":1,"cancelStatus":"IN_PROGRESS"}]`
	canned.Body = []byte(strings.Replace(done, `"cancels":null`, cancels, 1))
	shown := g.LookUp(t.Context(), gateway.Query{PaymentKey: "key1"}).Payment.Cancels
	require.Len(t, shown, 1)
	require.Equal(t, "ours", shown[0].Ref)
}

// A charge with a fractional amount does not pay for the order, but its money must still be returned.
func TestReplies_AFractionIsReturnable(t *testing.T) {
	t.Parallel()
	g, _ := answering(http.StatusOK, strings.ReplaceAll(done, "15000", "0.5"))
	order := testkit.AfterAnswer(t, g.LookUp(t.Context(), gateway.Query{PaymentKey: "key1"}))
	require.Equal(t, payment.ReversalPending, order.Reversal(&order.Attempts[0]).Status)
}

func TestReplies_ACancelThatIsNotDoneHasReturnedNothing(t *testing.T) {
	t.Parallel()
	for _, status := range []string{"IN_PROGRESS", "ABORTED"} {
		cancels := `"cancels":[{"cancelAmount":15000,"cancelStatus":"` + status + `"}]`
		g, _ := answering(http.StatusOK, strings.NewReplacer("DONE", "CANCELED", `"balanceAmount":15000`, `"balanceAmount":0`, `"cancels":null`, cancels).Replace(done))
		require.EqualValues(t, 15_000, g.LookUp(t.Context(), gateway.Query{PaymentKey: "key1"}).Payment.Balance, status)
	}
}

func TestWebhook_ALateCancelIsTracedByItsTag(t *testing.T) {
	t.Parallel()
	g, _ := answering(http.StatusOK, "")
	notice, ok := g.ReadWebhook(nil, []byte(`{"eventType":"CANCEL_STATUS_CHANGED","createdAt":0,"data":{"cancelReason":"파손 [hanbeon:`+testkit.PGOrderID+`_r1]"}}`))
	require.True(t, ok)
	require.Equal(t, testkit.PGOrderID, notice.PGOrderID)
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
		if testkit.AfterAnswer(t, g.Approve(t.Context(), gateway.Query{PGOrderID: testkit.PGOrderID, PaymentKey: testkit.PaymentKey}, testkit.PaymentKey, testkit.Amount)).Attempts[0].Status != payment.AttemptCompleted {
			return
		}
		var proof struct {
			PaymentKey, OrderID, Status string
			TotalAmount                 any
		}
		_ = json.Unmarshal([]byte(body), &proof) // a field of another type is left empty, and fails below
		require.Equal(t, http.StatusOK, status)
		require.Equal(t, testkit.PaymentKey, proof.PaymentKey)
		require.Equal(t, testkit.PGOrderID, proof.OrderID)
		require.Equal(t, float64(testkit.Amount), testkit.NumberIn(t, proof.TotalAmount))
		require.Contains(t, []string{"DONE", "PARTIAL_CANCELED"}, proof.Status)
	})
}

func TestDetails_AreReadWhereTheyCanBeAndNeverCostThePayment(t *testing.T) {
	t.Parallel()
	type details = payment.Details
	for fields, want := range map[string]details{
		`"method":"카드","card":{"issuerCode":"11","number":"12345678****789*","approveNo":"00001234","installmentPlanMonths":0},"isPartialCancelable":false`: {
			Kind: "card", Issuer: "KB국민", CardNumber: "12345678****789*", ApprovalNumber: "00001234", Installments: new(0), PartialRefundable: new(false),
		},
		`"method":"간편결제","card":null,"easyPay":{"provider":"토스페이","amount":14000,"discountAmount":1000}`: {Kind: "easy_pay", EasyPayProvider: "토스페이", Discount: 1000, WalletAmount: 14000, PointAmount: 1000},
		`"method":"카드","card":{"issuerCode":"ZZ","number":"1234-5678-9012-3456"}`:                        {Kind: "card", Issuer: "ZZ", CardNumber: "123456******3456"},
		`"method":"카드","card":{"issuerCode":15,"installmentPlanMonths":-3},"discount":{"amount":1e9}`:    {Kind: "card", Issuer: "카카오뱅크"},
		`"method":"문화상품권","giftCertificate":{"approveNo":7}`:                                             {Kind: "gift", ApprovalNumber: "7"},
		`"method":"계좌이체","cashReceipt":{"type":"지출증빙","receiptUrl":"javascript:1"}`:                      {Kind: "transfer", CashReceipt: &payment.CashReceipt{Type: "business"}},
		`"method":"간편결제","card":{"amount":12000},"easyPay":{"provider":"NAVERPAY","amount":0,"discountAmount":3000}`: {
			Kind: "easy_pay", EasyPayProvider: "네이버페이", Discount: 3000, CardAmount: 12000, PointAmount: 3000,
		},
		// The parts must add up, and a card outside a wallet has no split.
		`"method":"간편결제","card":{"amount":15000},"easyPay":{"provider":"토스결제","amount":15000}`:    {Kind: "easy_pay", EasyPayProvider: "토스페이"},
		`"method":"카드","card":{"amount":15000}`:                                                   {Kind: "card"},
		`"method":"new","card":[1],"easyPay":"토스페이","discount":3,"cashReceipt":true,"transfer":7`: {Kind: "other"},
	} {
		g, _ := answering(http.StatusOK, strings.Replace(done, `"secret":null`, fields, 1))
		attempt := testkit.AfterAnswer(t, g.LookUp(t.Context(), gateway.Query{PaymentKey: "key1"})).Attempts[0]
		require.Equal(t, payment.AttemptCompleted, attempt.Status, fields)
		require.Equal(t, &want, attempt.Details, fields)
	}
}

func TestSettlements_StateOnlyTheFeesThatTossDoes(t *testing.T) {
	t.Parallel()
	won := func(n money.Won) *money.Won { return &n }
	for fields, want := range map[string]*money.Won{
		`"fee":860,"payOutAmount":33140`:                                     won(860),
		`"fees":[{"fee":"800"},{"fee":"60"}],"payOutAmount":33140`:           won(860),
		`"fee":860,"interestFee":1000,"payOutAmount":33140`:                  won(860),
		`"fee":860,"interestFee":1000,"payOutAmount":32140`:                  won(1860),
		`"fee":0,"payOutAmount":34000`:                                       won(0),
		`"fee":null,"fees":[],"payOutAmount":33140`:                          nil,
		`"fees":[{"fee":800},{"type":"ETC","fee":"?"}],"payOutAmount":33140`: nil,
	} {
		g, _ := answering(http.StatusOK, `[{"paymentKey":"k","orderId":"o","amount":34000,"paidOutDate":"2090-03-19",`+fields+`}]`)
		rows, err := g.Settlements(t.Context(), testkit.Epoch)
		require.NoError(t, err, fields)
		require.Equal(t, want, rows[0].Fee, fields)
		require.Equal(t, "2090-03-19", rows[0].PaidOutOn, fields)
	}
	for _, body := range []string{`{"code":"FORBIDDEN_REQUEST"}`, `null`, `[{"orderId":"SHOP-900314090000-0001_1"}]`} {
		g, _ := answering(http.StatusOK, body)
		_, err := g.Settlements(t.Context(), testkit.Epoch)
		require.Error(t, err, body)
	}
}
