package nicepay_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/gateway"
	"hanbeon/tests/testkit"
)

func TestLists_GiveACancelItsPaymentsOrderID(t *testing.T) {
	t.Parallel()
	const ours, cancel = testkit.PGOrderID, `{"tid":"c","originalTid":"key1","amount":3000,"transactionStatus":"partialCancelled","orderId":`
	for name, tc := range map[string]struct{ rows, want string }{
		"the payment's id":                {cancel + `"` + ours + `"}`, ours},
		"our refund's id":                 {cancel + `"` + ours + `_r12"}`, ours},
		"our full cancel's id":            {cancel + `"` + ours + `_c0a1b"}`, ours},
		"the console's id, with the sale": {cancel + `"console_7"},{"tid":"key1","amount":1,"transactionStatus":"paid","orderId":"` + ours + `"}`, ours},
		"the console's id alone":          {cancel + `"console_7"}`, "console_7"},
		"a sale that looks like a refund": {`{"tid":"key1","amount":1,"transactionStatus":"paid","orderId":"` + ours + `_r1"}`, ours + "_r1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, _ := answering(http.StatusOK, `{"resultCode":"0000","transactions":[`+tc.rows+`]}`)
			rows, err := g.Transactions(t.Context(), testkit.Epoch, testkit.Epoch)
			require.NoError(t, err)
			require.Equal(t, [2]string{tc.want, "key1"}, [2]string{rows[0].PGOrderID, rows[0].PaymentKey})

			g, _ = answering(http.StatusOK, `{"resultCode":"0000","settlements":[`+tc.rows+`]}`)
			settlements, err := g.Settlements(t.Context(), testkit.Epoch)
			require.NoError(t, err)
			require.Equal(t, [2]string{tc.want, "key1"}, [2]string{settlements[0].PGOrderID, settlements[0].PaymentKey})
		})
	}
}

func TestCancel_AReplyMayRepeatTheCancelsOwnID(t *testing.T) {
	t.Parallel()
	const ref = testkit.PGOrderID + "_c1"
	g, _ := answering(http.StatusOK, strings.Replace(paid, testkit.PGOrderID, ref, 1))
	require.Equal(t, testkit.PGOrderID, g.CancelAll(t.Context(), gateway.Query{PaymentKey: "key1"}, ref).Payment.PGOrderID)
	require.Equal(t, ref, g.Approve(t.Context(), gateway.Query{PGOrderID: testkit.PGOrderID, PaymentKey: "key1"}, "key1", testkit.Amount).Payment.PGOrderID, "an approval must name the attempt exactly")
}

func TestWebhook_NamesThePaymentOfACancel(t *testing.T) {
	t.Parallel()
	g, _ := answering(http.StatusOK, "")
	notice, ok := g.ReadWebhook(nil, []byte(strings.Replace(paid, `"status":"paid"`, `"status":"partialCancelled","originalTid":"sale"`, 1)))
	require.True(t, ok)
	require.Equal(t, "sale", notice.PaymentKey)
}

func TestLists_NeverPassAPartForTheWhole(t *testing.T) {
	t.Parallel()
	const row = `{"tid":"a","orderId":"o","amount":1,"transactionStatus":"paid"}`
	const first = `{"resultCode":"0000","pagination":{"hasMore":true,"nextSequence":2},"transactions":[` + row + `]}`
	for name, tc := range map[string]struct {
		first, then string
		rows        int
	}{
		"the second page is refused":   {first, `{"resultCode":"U129"}`, 1},
		"the second page is not found": {first, `{"resultCode":"U111"}`, 1},
		"the paging stalls":            {first, first, 2},
		"a full page with no paging":   {`{"resultCode":"0000","transactions":[` + strings.Repeat(row+",", 499) + row + `]}`, "", 500},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, canned := answering(http.StatusOK, tc.first)
			canned.Then = []byte(tc.then)
			rows, err := g.Transactions(t.Context(), testkit.Epoch, testkit.Epoch)
			require.Len(t, rows, tc.rows)
			gaps, midnight := gateway.GapsOf(err), testkit.Epoch.Add(15*time.Hour)
			require.Len(t, gaps, 1)
			require.True(t, gaps[0].Overlaps(midnight.Add(-time.Second), midnight))
			require.False(t, gaps[0].Overlaps(midnight, midnight.Add(time.Hour)), "the next day is not part of the gap")
		})
	}
}
