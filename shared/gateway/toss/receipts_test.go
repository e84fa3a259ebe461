package toss_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// issuedReceipt has the fields of a reply that an integrator recorded with a test key.
const issuedReceipt = `{"receiptKey":"rk1","orderId":"o_c1","orderName":"감귤","type":"소득공제","issueNumber":"700000001","receiptUrl":"https://r.example/1",` +
	`"businessNumber":"","transactionType":"CONFIRM","amount":10000,"taxFreeAmount":0,"issueStatus":"IN_PROGRESS","failure":null,` +
	`"customerIdentityNumber":"0100001234","requestedAt":"2090-03-14T23:59:59+09:00"}`

func TestReceipt_ReadsEachShapeOfReply(t *testing.T) {
	t.Parallel()
	edited := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(issuedReceipt) }
	for name, c := range map[string]struct {
		body string
		edit func(*cashreceipt.Row)
	}{
		"an issue": {issuedReceipt, func(*cashreceipt.Row) {}},
		"a cancel": {edited(`"rk1"`, `"c_rk1"`, "CONFIRM", "CANCEL", ":10000", ":-10000.0"), func(r *cashreceipt.Row) { r.Cancel = true }},
		"an issue whose key starts like a cancel's": {edited(`"rk1"`, `"c_rk1"`), func(r *cashreceipt.Row) { r.Key = "c_rk1" }},
		"a new status": {edited("IN_PROGRESS", "NEW"), func(r *cashreceipt.Row) { r.Status = "" }},
		"a rejection": {
			edited("IN_PROGRESS", "FAILED", "null", `{"code":"NTS_ERROR","message":"TS4"}`),
			func(r *cashreceipt.Row) {
				r.Status, r.Failure = payment.ReceiptFailed, apperr.Reason{Code: "NTS_ERROR", Message: "TS4"}
			},
		},
		"an older API version": {
			`{"receiptKey":"rk1","orderId":"o_c1","approvalNumber":"700000001","approvedAt":"2090-03-14T09:00:00+09:00","receiptUrl":"https://r.example/1"}`,
			func(r *cashreceipt.Row) { r.Status, r.Amount, r.Day, r.Type, r.Number = "", 0, "", "", "" },
		},
	} {
		want := cashreceipt.Row{Ref: "o_c1", Key: "rk1", Status: payment.ReceiptPending, Amount: 10_000, IssueNumber: "700000001", URL: "https://r.example/1", Day: "2090-03-14"}
		want.Type, want.Number = payment.CashReceiptPersonal, "0100001234"
		c.edit(&want)
		g, _ := answering(http.StatusOK, c.body)
		require.Equal(t, cashreceipt.Reply{Answer: payment.Answer{Verdict: payment.Found}, Row: want}, g.IssueReceipt(t.Context(), cashreceipt.Outgoing{}, "감귤"), name)
	}
	for _, body := range []string{"{}", "null", issuedReceipt[:40], edited(`"rk1"`, `""`)} {
		g, _ := answering(http.StatusOK, body)
		require.Equal(t, payment.Unknown, g.IssueReceipt(t.Context(), cashreceipt.Outgoing{}, "감귤").Verdict, body)
	}
}

func TestReceipt_ErrorsGoByCode(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]payment.Answer{
		"INVALID_CASH_RECEIPT_INFO": {Verdict: payment.Refused}, "DUPLICATED_CASH_RECEIPT": {Cause: payment.CauseDuplicate},
		"IDEMPOTENT_REQUEST_PROCESSING": {Cause: payment.CauseBusy}, "UNAUTHORIZED_KEY": {Verdict: payment.Refused, Cause: payment.CauseSetup},
		"FORBIDDEN_CONSECUTIVE_REQUEST": {Verdict: payment.Refused, Cause: payment.CauseThrottled},
		"NTS_ERROR":                     {}, "PROVIDER_ERROR": {}, "NOT_FOUND": {}, "NEW_CODE": {},
	} {
		g, _ := answering(http.StatusBadRequest, `{"code":"`+code+`"}`)
		want.Reason.Code = code
		require.Equal(t, want, g.IssueReceipt(t.Context(), cashreceipt.Outgoing{}, "감귤").Answer)
		require.Equal(t, want, g.CancelReceipt(t.Context(), cashreceipt.Outgoing{Key: "rk1"}).Answer)
	}
}

func TestReceiptsOn_IsFoundOnlyIfTheListIsComplete(t *testing.T) {
	t.Parallel()
	const row, incomplete = `"data":[` + issuedReceipt + `]`, -1
	for name, c := range map[string]struct {
		first, then string
		rows        int
	}{
		"an empty day":          {first: `{"data":[],"hasNext":false,"lastCursor":0}`},
		"an empty day, as null": {first: `{"data":null,"hasNext":false,"lastCursor":null}`},
		"two pages":             {`{` + row + `,"hasNext":true,"lastCursor":7}`, `{` + row + `,"hasNext":false}`, 2},
		"hasNext as text":       {`{` + row + `,"hasNext":"true","lastCursor":"7"}`, `{` + row + `,"hasNext":"false"}`, 2},
		"no hasNext":            {first: `{` + row + `}`, rows: incomplete},
		"no data":               {first: `{"hasNext":false}`, rows: incomplete},
		"data that is no list":  {first: `{"data":{},"hasNext":false}`, rows: incomplete},
		"no cursor":             {first: `{` + row + `,"hasNext":true}`, rows: incomplete},
		"a cursor that repeats": {first: `{` + row + `,"hasNext":true,"lastCursor":7}`, rows: incomplete},
		"a broken second page":  {`{` + row + `,"hasNext":true,"lastCursor":7}`, `{"data":[`, incomplete},
	} {
		g, canned := answering(http.StatusOK, c.first)
		if c.then != "" {
			canned.Then = []byte(c.then)
		}
		rows, answer := g.ReceiptsOn(t.Context(), "2090-03-14")
		require.Equal(t, c.rows != incomplete, answer.Verdict == payment.Found, name)
		require.Len(t, rows, max(c.rows, 0), name)
	}
	g, _ := answering(http.StatusNotFound, `{"code":"NOT_FOUND_MERCHANT_BUSINESS_NUMBER"}`)
	_, answer := g.ReceiptsOn(t.Context(), "2090-03-14")
	require.Equal(t, []any{payment.Unknown, payment.CauseSetup}, []any{answer.Verdict, answer.Cause})
}

func TestReceiptsOn_FollowsTheSimulatedCursor(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	twin := s.Simulated[toss.Name]
	receipt, err := twin.IssueReceipt(fakepg.ReceiptRequest{OrderID: "o_c1", Amount: 10_000})
	require.NoError(t, err)
	for range 4 {
		_, err = twin.ConsoleCancelReceipt(receipt.Key, 1)
		require.NoError(t, err)
	}
	g := toss.Driver{}.Connect(s.Settings.Gateways[toss.Name], shortPages{s}, s.Clock).(*toss.Gateway)
	rows, _ := g.ReceiptsOn(t.Context(), clock.DayOf(s.Clock.Now()))
	require.Len(t, rows, 5)
	require.Len(t, twin.Calls(""), 3)
}

// shortPages asks for two rows at a time.
type shortPages struct{ next http.RoundTripper }

func (p shortPages) RoundTrip(req *http.Request) (*http.Response, error) {
	query := req.URL.Query()
	query.Set("limit", "2")
	req.URL.RawQuery = query.Encode()
	return p.next.RoundTrip(req)
}

func TestWidgetKey_NeedsASecondKeyOfTheSameModeForReceiptsAndEscrow(t *testing.T) {
	t.Parallel()
	for second, works := range map[string]bool{faketoss.SecretKey: true, "": false, "live_sk_a": false, faketoss.WidgetSecretKey: false, faketoss.ClientKey: false} {
		s := testkit.NewInMemory(t)
		config := gateway.Config{URL: s.Settings.Gateways[toss.Name].URL, ClientKey: faketoss.WidgetClientKey, SecretKey: faketoss.WidgetSecretKey, ExtrasKey: second}
		g := toss.Driver{}.Connect(config, s, s.Clock).(*toss.Gateway)
		p := s.Simulated[toss.Name].Authenticate(fakepg.Purchase{OrderID: "order-1", Amount: 5000, Method: fakepg.Transfer, Escrow: true})
		escrow := g.Approve(t.Context(), gateway.Query{PGOrderID: p.OrderID, PaymentKey: p.Key}, p.Key, 5000).Payment.Escrow
		require.Equal(t, works, escrow.Tracked, second)
		if _, err := g.ReceiptCapabilities(); !works {
			require.ErrorContains(t, err, "TOSS_API_SECRET_KEY", second)
			continue
		}
		_, answer := g.ReadEscrow(t.Context(), escrow.Key)
		require.Equal(t, payment.Found, answer.Verdict)
		require.Equal(t, payment.Found, g.IssueReceipt(t.Context(), cashreceipt.Outgoing{Ref: "order-1_c1", Amount: 5000, Number: "0100001234"}, "감귤").Verdict)
	}
}
