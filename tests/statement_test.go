package tests

import (
	"bytes"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/statement"
)

// aMonthOfTrade makes March's payments. unheard has a console refund that hanbeon does not know of yet, and
// mixed is partly tax-free.
func (w *world) aMonthOfTrade() (unheard, mixed *attempt) {
	w.t.Helper()
	unheard, mixed = w.paid(object{"orderName": "=HYPERLINK(\"http://x\")", "reference": "0012"}), w.paid(object{"amount": 47_000, "taxFreeAmount": 20_000})
	transfer := w.order(object{"amount": 11_000}).authenticate(byTransfer, withWindowReceipt)
	transfer.confirm().is(http.StatusOK)
	undone := w.deposited()
	w.succeedsAtGateway(w.gateway.ReverseDeposit(undone.key))
	w.stuck()
	w.pass(10 * time.Minute)

	w.jumpTo("03-15 12:00")
	mixed.refund("r1", 10_000, object{"taxFreeAmount": 0}).is(http.StatusOK)
	w.jumpTo("03-16 12:00")
	mixed.refund("r2", 15_000, object{"taxFreeAmount": 5000}).is(http.StatusOK)
	transfer.refund("r1", 1100, paidByHand).is(http.StatusOK)
	w.jumpTo("03-30 12:00")
	w.succeedsAtGateway(w.gateway.ConsoleRefund(unheard.key, 4000))
	w.jumpTo("03-31 23:59")
	last := w.paid(object{"amount": 33_000})
	w.jumpTo("04-01 00:01")
	last.refund("r1", 33_000).is(http.StatusOK)
	return unheard, mixed
}

// The simulated gateways charge 3% and VAT on that, and pay five days later.
func TestStatement_AMonthWorkedOutByHand(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		unheard, mixed := w.aMonthOfTrade()
		w.runDailyJobOn("04-01")
		early := decode[statement.Report](w.call(get, "/statements/2090-03", nil).is(http.StatusOK))
		require.Equal(t, 1, early.Revision)
		require.Equal(t, 1, early.Differences)
		require.Equal(t, money.Won(26_100), early.Totals.Refunded)

		w.jumpTo("04-02 12:00")
		mixed.refund("r3", 22_000).is(http.StatusOK)
		unheard.sync().is(http.StatusOK)
		w.runDailyJobOn("04-03")
		march := decode[statement.Report](w.call(get, "/statements/2090-03", nil).is(http.StatusOK))
		require.True(t, march.Final)
		require.Equal(t, 2, march.Revision)
		require.Zero(t, march.Differences)
		require.Equal(t, money.Won(1100), march.ByHand)
		require.Equal(t, totals(15_000+47_000+11_000+33_000, 4000+10_000+15_000+1100, 495-132+1551-330-495+363+1089, 74_459), march.Totals)
		require.Equal(t, statement.VAT{Supply: 55_364, VAT: 1364 - 364 + 2455 - 910 - 909 + 1000 - 100 + 3000, TaxFree: 15_000}, march.VAT)
		require.Equal(t, statement.Receivable{Sales: 106_000, Refunds: 29_000, Fees: 1584, Payout: 46_416, Closing: 33_000 - 4000}, march.Receivable)
		require.NotEmpty(t, download(t, early.Files.XLSX), "the first revision is kept")

		summary := sheetOf(t, march, "요약")
		for _, row := range []string{
			"확정 (2차)", "합계|106,000|30,100|75,900|4|4\n", "계좌이체|11,000|1,100|9,900|1|1\n", "신용카드|46,364|4,636|15,000|66,000\n",
			"현금영수증|10,000|1,000|0|11,000\n", "기타|-1,000|-100|0|-1,100\n", // nobody has cancelled the receipt for the manual refund
			"기말 미수금|29,000\n", "2090-03-30|0|4,000|-4,000|0|1\n", "2090-03-31|33,000|0|33,000|1|0\n",
			perGateway(w, "토스페이먼츠|2,541|231|74,459|", "나이스페이|2,541|알 수 없음|74,459|"),
		} {
			require.Contains(t, summary, row)
		}
		require.Regexp(t, `(?s)2090-03-19\|[^|]+\|70,591\|5\|.*2090-03-20\|[^|]+\|-9,670\|.*합계\|\|46,416\|`, sheetOf(t, march, "지급 내역"))
		entries := entriesOf(t, march)
		require.Len(t, entries, 12)
		require.True(t, slices.ContainsFunc(entries, func(e map[string]string) bool { return e["orderName"] == `'=HYPERLINK("http://x")` }))

		april := w.statement("2090-04")
		require.False(t, april.Final)
		require.Equal(t, totals(0, 55_000, -1089-726, -53_185), april.Totals)
		require.Equal(t, statement.VAT{Supply: -36_364, VAT: -3000 - 636, TaxFree: -15_000}, april.VAT)
		require.Equal(t, statement.Receivable{Opening: 29_000, Refunds: 55_000, Fees: -858, Payout: -25_142}, april.Receivable)

		w.runDailyJobOn("04-20")
		require.Equal(t, 2, w.statement("2090-03").Revision, "nothing has changed")
		require.Equal(t, 2, w.remade("2090-03").Revision, "nothing has changed")
	})
}

func TestStatement_IsStartedOnceAndOnlyForARealMonth(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.paid()
	w.call(get, "/statements/2090-03", nil).is(http.StatusConflict, "in_progress")
	running := w.statement("2090-03")
	require.False(t, running.Final)
	require.Equal(t, statement.Totals{Charged: price, Net: price}, running.Totals)
	require.Contains(t, sheetOf(t, running, "요약"), "끝나지 않은 달")
	require.Contains(t, running.Files.XLSX, "X-Amz-Expires=300")
	require.Equal(t, totals(0, 0, 0, 0), w.statement("2090-02").Totals)

	w.jumpTo("04-01 00:00")
	require.True(t, w.statement("2090-03").Final, "the draft was returned after the month had ended")
	for _, month := range []string{"2090-05", "daily"} {
		w.call(get, "/statements/"+month, nil).is(http.StatusBadRequest)
		w.call(post, "/statements/"+month, nil).is(http.StatusBadRequest)
	}
}

func TestStatement_ThatFailsSaysSoAndIsTriedAgain(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.paid()
	struck := w.aws.inject(always, func(c awsCall) bool { return c.operation == "PutObject" && bytes.HasPrefix(c.body, []byte("PK")) }, denied)
	w.call(get, "/statements/2090-03", nil).is(http.StatusConflict)
	w.Wait()
	require.Positive(t, struck())
	require.Contains(t, w.call(get, "/statements/2090-03", nil).is(http.StatusServiceUnavailable).Problem().Detail, "failed")

	w.aws.heal()
	w.clock.Advance(2 * time.Minute)
	require.EqualValues(t, price, w.statement("2090-03").Totals.Net)
}

func TestStatement_IncludesOrdersOfTheFirstRelease(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		_, attempts := w.loadFirstRelease()
		w.pass(time.Hour)
		var paid []string
		var charged, refunded money.Won
		for _, a := range attempts {
			a.sync()
			if order := a.read(); !order.PaidAt.IsZero() {
				paid, charged, refunded = append(paid, order.OrderNo), charged+order.Amount, refunded+order.Refunded
			}
		}
		w.jumpTo("04-02 12:00")
		report := w.statement("2090-03")
		require.Equal(t, charged, report.Totals.Charged)
		require.Equal(t, refunded, report.Totals.Refunded)
		require.EqualValues(t, w.gateway.Entries("").Net(), report.Receivable.Sales-report.Receivable.Refunds+report.Receivable.NoSale)
		require.Regexp(t, `\n카드\|[1-9]`, sheetOf(t, report, "요약"))
		require.ElementsMatch(t, paid, w.list("by=paidAt"))
	})
}

func TestStatement_OfALiveStackHasNoTestPayment(t *testing.T) {
	t.Parallel()
	before := start(t, "toss")
	before.paid()
	require.EqualValues(t, price, before.statement("2090-03").Totals.Charged)
	report := before.redeployed(withGatewaySecret(t, "live_ck_shop", "live_sk_shop"), env("STATEMENTS_BUCKET", before.Settings.StatementsBucket)).remade("2090-03")
	require.True(t, report.Livemode)
	require.Zero(t, report.Entries)
}

func TestBooks_CostAnOrdinaryOrderNoItem(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		calls := w.aws.during(func() {
			a := w.paid()
			a.sync().is(http.StatusOK)
			a.refund("r1", 1000).is(http.StatusOK)
			w.pass(watchFor)
			w.Wait()
		})
		require.Positive(t, writes(calls))
		for _, call := range calls {
			require.NotRegexp(t, `"CHANGED"|"ENTRY#`, string(call.body))
		}
	})
}
