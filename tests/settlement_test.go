package tests

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/finance/statement"
)

// misstated lowers the amount of every row by one won.
func misstated(rows []fakepg.Settlement) []fakepg.Settlement {
	for i := range rows {
		rows[i].Amount--
	}
	return rows
}

func TestSettlements_EachNewDifferenceRingsOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.paid()
		differs, missing, unheard := w.paid(), w.paid(), w.paid()
		w.gateway.EditSettlements(func(rows []fakepg.Settlement) []fakepg.Settlement {
			if i := slices.IndexFunc(rows, func(s fakepg.Settlement) bool { return s.Key == differs.key }); i >= 0 {
				misstated(rows[i : i+1])
			}
			return slices.DeleteFunc(rows, func(s fakepg.Settlement) bool { return s.Key == missing.key })
		})
		rung := func(day string) int {
			before := w.published(telemetry.SettlementDifferences)
			w.runDailyJobOn(day)
			return w.published(telemetry.SettlementDifferences) - before
		}
		require.Equal(t, 1, rung("03-15"), "the wrong amount")
		w.succeedsAtGateway(w.gateway.ConsoleRefund(unheard.key, 1000))
		require.Equal(t, 2, rung("03-24"), "the row with no entry, and the overdue row")
		require.Zero(t, rung("04-01"))

		report := w.statement("2090-03")
		require.False(t, report.Final)
		require.Equal(t, 3, report.Differences)
		require.Equal(t, 1, report.EntriesWithoutRow)
		require.Equal(t, money.Won(1), report.Receivable.Other)
		for _, row := range []string{"금액 불일치\\|.*\\|15,000\\|14,999\\|.*" + differs.key, "정산 내역 지연\\|.*" + missing.key, "PG사에만 있음\\|.*\\|-1,000\\|.*" + unheard.key} {
			require.Regexp(t, row, sheetOf(t, report, "불일치"))
		}

		w.gateway.EditSettlements(nil)
		unheard.sync().is(http.StatusOK)
		require.Zero(t, rung("04-02"))
		healed := w.statement("2090-03")
		require.True(t, healed.Final)
		require.Zero(t, healed.Differences)
		require.Equal(t, 2, healed.Revision)
	})
}

func TestSettlements_ARowThatWasRewrittenByAnUnheardRefundDiffers(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	w.gateway.SetQuirks(fakenicepay.ListsOneRowPerTID)
	a := w.paid()
	w.jumpTo("04-02 12:00")
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, price))
	w.runDailyJobOn("04-04")
	require.Equal(t, 1, w.statement("2090-03").Differences)
	require.Equal(t, 1, w.published(telemetry.SettlementDifferences))
	a.sync().is(http.StatusOK)
	require.Zero(t, w.remade("2090-03").Differences)
}

// NICEPAY charges under the order id that a tid was authenticated for, whichever order confirms it.
func TestSettlements_FindTheOrderThatConfirmedTheirKey(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	named, confirming := w.order().authenticate(), w.order().authenticate()
	confirming.confirmWith(confirming.withPaymentKey(named.key)).is(http.StatusPaymentRequired)
	confirming.recorded("charge 15000 no sale", "return -15000 no sale")
	named.ends("OPEN", price, -price)
	w.jumpTo("04-01 12:00")
	report := w.statement("2090-03")
	require.True(t, report.Final)
	require.Zero(t, report.Differences)
}

func TestSettlements_OfOtherSystemsAreCountedApartOnEveryPage(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		others := perGateway(w, 5001, 501)
		for i := range others {
			p := w.gateway.Authenticate(fakepg.Purchase{OrderID: fmt.Sprintf("OTHER-900314090000-%04X_1", i), Amount: 1000})
			w.succeedsAtGateway(w.gateway.Approve(p.Key, "", 1000))
		}
		w.paid()
		w.jumpTo("03-15 12:00")
		report := w.statement("2090-03")
		require.Equal(t, totals(price, 0, 495, 14_505), report.Totals)
		require.Equal(t, others, report.Gateways[0].OtherSystemsRows)
		require.Zero(t, report.Differences)
		require.Contains(t, sheetOf(t, report, "지급 내역"), "|"+money.Won(14_505+others*967).Grouped()+"|1|", "the bank shows one sum")
	})
}

func TestSettlements_ThatCannotBeReadLeaveFeesUnknown(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.gateway.SetQuirks(fakepg.HasNoSettlements)
		w.paid()
		w.runDailyJobOn("04-01")
		w.runDailyJobOn("04-30")
		report := w.statement("2090-03")
		require.False(t, report.Final)
		require.Equal(t, statement.Totals{Charged: price, Net: price}, report.Totals)
		require.Contains(t, sheetOf(t, report, "요약"), "합계|알 수 없음|알 수 없음|알 수 없음|0|1\n")
		require.Zero(t, report.Differences+w.published(telemetry.SettlementDifferences)+w.published(telemetry.AuditsIncomplete))

		// After a list has worked once, its failure raises an alarm, and the rows already read are kept.
		w.gateway.SetQuirks()
		require.Equal(t, totals(price, 0, 495, 14_505), w.remade("2090-03").Totals)
		w.injectFaultAlways(fakepg.RefuseKeys, fakepg.OpSettlements)
		require.Equal(t, totals(price, 0, 495, 14_505), w.remade("2090-03").Totals)
		require.Equal(t, 1, w.published(telemetry.AuditsIncomplete))
		w.paid()
		since := w.remade("2090-04")
		require.Equal(t, statement.Totals{Charged: price, Net: price}, since.Totals)
		require.NotEmpty(t, since.Gateways[0].ListError)
	})
}

func TestSettlements_OutlastAnotherMerchantsKeysButNotAnUndoneDeposit(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.paid()
	deposit := w.deposited()
	w.runDailyJobOn("03-15")
	require.Equal(t, totals(2*price, 0, 495+440, 29_065), w.statement("2090-03").Totals)

	w.succeedsAtGateway(w.gateway.ReverseDeposit(deposit.key))
	deposit.sync().is(http.StatusOK)
	require.Equal(t, totals(price, 0, 495, 14_505), w.remade("2090-03").Totals)
	require.Zero(t, w.statement("2090-03").Differences)

	swapped := w.redeployed(withClientKey("test_ck_another"), env("TOSS_API_URL", start(t, "toss").URL+"/sandbox/toss"), env("STATEMENTS_BUCKET", w.Settings.StatementsBucket))
	require.Equal(t, totals(price, 0, 495, 14_505), swapped.remade("2090-03").Totals)
}
