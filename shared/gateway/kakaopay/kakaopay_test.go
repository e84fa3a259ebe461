package kakaopay_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/kakaopay"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

const (
	cid = "TC0ONETIME"
	// ids and total are the fields that every reply about the test's payment has.
	ids   = `"tid":"key1","cid":"TC0ONETIME","partner_order_id":"` + testkit.PGOrderID + `"`
	total = `"amount":{"total":15000,"tax_free":5000,"vat":909,"point":0,"discount":0}`
)

var query = gateway.Query{PGOrderID: testkit.PGOrderID, PaymentKey: "key1", Session: &payment.Session{PaymentKey: "key1", Data: map[string]string{"cid": cid}}}

func replying(status int, body string) (*kakaopay.Gateway, *testkit.Canned) {
	canned := &testkit.Canned{Status: status, Body: []byte(body)}
	config := gateway.Config{URL: "http://127.0.0.1:1", ClientKey: cid, SecretKey: "secret"}
	return kakaopay.Driver{}.Connect(config, canned, clock.Real{}).(*kakaopay.Gateway), canned
}

func TestErrors_OnlyThoseOfTheAPIGatewayAreRefusals(t *testing.T) {
	t.Parallel()
	for want, codes := range map[payment.Verdict][]int{
		payment.Refused: {-400, -401, -403, -404, -429, -731},
		payment.Unknown: {-500, -503, -702, -780, -781, -785, -999},
	} {
		for _, code := range codes {
			g, _ := replying(http.StatusBadRequest, fmt.Sprintf(`{"error_code":%d,"error_message":"failure"}`, code))
			require.Equal(t, want, g.Approve(t.Context(), query, "token", 15_000).Verdict, code)
			require.Equal(t, want, g.Refund(t.Context(), query, payment.Refund{Amount: 1}).Verdict, code)
			require.Equal(t, payment.Unknown, g.LookUp(t.Context(), query).Verdict, code)
		}
	}
	g, _ := replying(http.StatusBadGateway, `{"error_code":-400}`)
	require.Equal(t, payment.Unknown, g.Approve(t.Context(), query, "token", 15_000).Verdict)

	g, _ = replying(http.StatusBadRequest, `{"error_code":-780,"error_message":"failure","extras":{"method_result_code":"USER_LOCKED","method_result_message":"거래 중"}}`)
	why := g.Approve(t.Context(), query, "token", 15_000).Reason
	require.Equal(t, "-780/USER_LOCKED 거래 중", why.Code+" "+why.Message)
}

func TestBegin(t *testing.T) {
	t.Parallel()
	order := &payment.Order{Name: strings.Repeat("귤", 100), Amount: 15_000, CustomerID: "buyer@shop.example"}
	const ready = `{"tid":"key1","next_redirect_pc_url":"https://pay.example/pc","next_redirect_mobile_url":"https://pay.example/m"}`
	g, canned := replying(http.StatusOK, ready)
	session, answer := g.Begin(t.Context(), order, testkit.PGOrderID, "https://shop.example/return")
	require.Equal(t, payment.Found, answer.Verdict)
	require.JSONEq(t, `{"cid":"TC0ONETIME","partner_order_id":"SHOP-900314090000-0001_1","partner_user_id":"SHOP-900314090000-0001","item_name":"`+order.Name+`",
		"quantity":1,"total_amount":15000,"tax_free_amount":0,"approval_url":"https://shop.example/return?amount=15000",
		"cancel_url":"https://shop.example/return?code=USER_CANCEL","fail_url":"https://shop.example/return?code=PAYMENT_FAILED"}`, string(canned.Sent))
	require.Equal(t, &gateway.Redirect{Desktop: "https://pay.example/pc", Mobile: "https://pay.example/m"}, g.Window(order, &payment.Attempt{Session: session}, "").Redirect)

	_, answer = g.Begin(t.Context(), order, testkit.PGOrderID, "https://shop.example/"+strings.Repeat("a", 220))
	require.Equal(t, "RETURN_URL_TOO_LONG", answer.Reason.Code)
	for _, bad := range []string{strings.Replace(ready, "https://pay.example/pc", "javascript:alert(1)", 1), strings.Replace(ready, "key1", "", 1), "<html>"} {
		g, _ = replying(http.StatusOK, bad)
		session, answer = g.Begin(t.Context(), order, testkit.PGOrderID, "https://shop.example/return")
		require.Nil(t, session, bad)
		require.Equal(t, payment.Unknown, answer.Verdict, bad)
	}
}

func TestApprove(t *testing.T) {
	t.Parallel()
	g, _ := replying(http.StatusOK, `{"aid":"A1",`+ids+`,"payment_method_type":"CARD","approved_at":"2090-03-14T09:00:00",
		"amount":{"total":15000,"tax_free":0,"point":1000,"discount":500},"card_info":{"kakaopay_issuer_corp":"수협은행","approved_id":"12345678","install_month":"03"}}`)
	p := g.Approve(t.Context(), query, "token", 15_000).Payment
	require.Equal(t, payment.StateCharged, p.State)
	require.Equal(t, time.Date(2090, 3, 14, 0, 0, 0, 0, time.UTC), p.ApprovedAt)
	require.Equal(t, payment.Details{
		Kind: "easy_pay", EasyPayProvider: "카카오페이", Issuer: "수협은행", ApprovalNumber: "12345678", Installments: new(3), Discount: 500, CardAmount: 13_500, PointAmount: 1500,
	}, p.Details)

	g, canned := replying(http.StatusOK, "")
	underOtherCID := gateway.Query{PaymentKey: "key1", Session: &payment.Session{Data: map[string]string{"cid": "C123456789"}}}
	require.Equal(t, payment.Refused, g.Approve(t.Context(), underOtherCID, "token", 15_000).Verdict)
	require.Empty(t, canned.Sent)
}

func TestLookUp_States(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]struct {
		state   payment.State
		balance money.Won
	}{
		`"status":"AUTH_PASSWORD"`:                                                            {payment.StatePending, 0},
		`"status":"QUIT_PAYMENT"`:                                                             {payment.StateFailed, 0},
		`"status":"ISSUED_SID",` + total:                                                      {},
		`"status":"SUCCESS_PAYMENT"`:                                                          {},
		`"status":"SUCCESS_PAYMENT",` + total:                                                 {payment.StateCharged, 15_000},
		`"status":"CANCEL_PAYMENT",` + total:                                                  {payment.StateCharged, 0},
		`"status":"PART_CANCEL_PAYMENT",` + total:                                             {payment.StateUnknown, 15_000},
		`"status":"PART_CANCEL_PAYMENT","canceled_amount":{"total":3000},` + total:            {payment.StateCharged, 12_000},
		`"status":"PART_CANCEL_PAYMENT","cancel_available_amount":{"total":"12000"},` + total: {payment.StateCharged, 12_000},
		`"status":"SUCCESS_PAYMENT","canceled_amount":{"total":3000},` + total:                {payment.StateUnknown, 12_000},
		`"status":"PART_CANCEL_PAYMENT","canceled_amount":{"total":3000},"cancel_available_amount":{"total":1},` + total: {payment.StateUnknown, 1},
	} {
		g, _ := replying(http.StatusOK, "{"+ids+","+fields+"}")
		p := g.LookUp(t.Context(), query).Payment
		require.Equal(t, want.state, p.State, fields)
		require.Equal(t, want.balance, p.Balance, fields)
	}
	for _, other := range []string{`"tid":"key2"`, `"tid":"key1","cid":"C123456789"`} {
		g, _ := replying(http.StatusOK, `{"status":"SUCCESS_PAYMENT",`+other+","+total+"}")
		require.Equal(t, payment.Unknown, g.LookUp(t.Context(), query).Verdict, other)
	}
}

func TestLookUp_AnExpiredTIDIsMissingOnlyIfAMadeUpTIDGetsTheSameError(t *testing.T) {
	t.Parallel()
	const unlisted, maintenance = `{"error_code":-721}`, `{"error_code":-503}`
	for name, c := range map[string]struct {
		age           time.Duration
		status        int
		ours, control string
		want          payment.Verdict
	}{
		"the same error":   {15 * time.Minute, http.StatusBadRequest, unlisted, unlisted, payment.NotFound},
		"not expired yet":  {14 * time.Minute, http.StatusBadRequest, unlisted, unlisted, payment.Unknown},
		"another error":    {time.Hour, http.StatusBadRequest, unlisted, `{"error_code":-722}`, payment.Unknown},
		"an outage":        {time.Hour, http.StatusInternalServerError, unlisted, unlisted, payment.Unknown},
		"an error for all": {time.Hour, http.StatusBadRequest, maintenance, maintenance, payment.Unknown},
	} {
		g, canned := replying(c.status, c.ours)
		canned.Then = []byte(c.control)
		session := &payment.Session{PaymentKey: "key1", Data: map[string]string{"begunAt": time.Now().Add(-c.age).Format(time.RFC3339)}}
		require.Equal(t, c.want, g.LookUp(t.Context(), gateway.Query{Session: session}).Verdict, name)
	}
}

func TestTimes_AreReadInTheZoneThatReadyShowed(t *testing.T) {
	t.Parallel()
	now := time.Now().UTC().Truncate(time.Second)
	for _, zone := range []*time.Location{time.UTC, clock.KST} {
		written := now.In(zone).Format("2006-01-02T15:04:05")
		g, _ := replying(http.StatusOK, `{"aid":"A1",`+ids+","+total+`,"created_at":"`+written+`","approved_at":"`+written+`",
			"next_redirect_pc_url":"https://pay.example/pc","next_redirect_mobile_url":"https://pay.example/m"}`)
		session, _ := g.Begin(t.Context(), &payment.Order{}, testkit.PGOrderID, "")
		require.Equal(t, now, g.Approve(t.Context(), gateway.Query{PaymentKey: "key1", Session: session}, "token", 15_000).Payment.ApprovedAt, zone)
	}
}

func TestTimes_OfALostPaymentAreNeverBeforeItsOrder(t *testing.T) {
	t.Parallel()
	want := time.Date(2090, time.March, 14, 9, 5, 0, 0, clock.KST).UTC() // five minutes after the time in the order number
	for _, written := range []string{"2090-03-14T09:05:00", "2090-03-14T00:05:00"} {
		g, _ := replying(http.StatusOK, `{"status":"SUCCESS_PAYMENT",`+ids+","+total+`,"approved_at":"`+written+`"}`)
		require.Equal(t, want, g.LookUp(t.Context(), gateway.Query{PaymentKey: "key1"}).Payment.ApprovedAt, written)
	}
}

func TestCancelAll_NamesWhatIsLeft(t *testing.T) {
	t.Parallel()
	g, canned := replying(http.StatusOK, `{"status":"PART_CANCEL_PAYMENT",`+ids+","+total+`,
		"canceled_amount":{"total":3000,"tax_free":1000},"cancel_available_amount":{"total":12000,"tax_free":4000,"vat":727}}`)
	g.CancelAll(t.Context(), query, "ref")
	require.JSONEq(t, `{"cid":"TC0ONETIME","tid":"key1","cancel_amount":12000,"cancel_tax_free_amount":4000,"cancel_vat_amount":727,
		"cancel_available_amount":12000,"payload":"ref"}`, string(canned.Sent))
}

func TestDriver_Check(t *testing.T) {
	t.Parallel()
	for code, says := range map[string]string{"": "must both be set", "TCSUBSCRIP": "recurring", "0123456789ABCDEF0123": "Client ID"} {
		require.ErrorContains(t, kakaopay.Driver{}.Check(gateway.Config{ClientKey: code, SecretKey: "secret"}), says)
	}
	live := gateway.Config{ClientKey: "C123456789", SecretKey: "secret"}
	require.NoError(t, kakaopay.Driver{}.Check(live))
	require.True(t, kakaopay.Driver{}.Livemode(live))
	require.Error(t, kakaopay.Driver{}.CheckTestKeys(live))
}

// Whatever a reply says, it pays the order only if it names this payment and its amount, and it breaks no invariant.
func FuzzReply(f *testing.F) {
	f.Add(`{"aid":"A1",` + ids + "," + total + "}")
	f.Add(`{"status":"PART_CANCEL_PAYMENT",` + ids + "," + total + `,"canceled_amount":{"total":3000},"payment_action_details":[{"aid":"A2","payment_action_type":"CANCEL"}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		g, _ := replying(http.StatusOK, body)
		for _, answer := range []payment.Answer{g.Approve(t.Context(), query, "token", testkit.Amount), g.LookUp(t.Context(), query)} {
			order := testkit.AfterAnswer(t, answer)
			require.NoError(t, order.CheckComplete())
			if p := answer.Payment; order.Attempts[0].Status == payment.AttemptCompleted {
				require.Equal(t, fmt.Sprint(testkit.PGOrderID, "key1", testkit.Amount), fmt.Sprint(p.PGOrderID, p.PaymentKey, int64(p.Amount)))
			}
		}
	})
}
