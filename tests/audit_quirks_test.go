package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/finance/audit"
)

func TestAudit_OutlastsARefusedCursor(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.gateway.SetQuirks(faketoss.RefusesLastCursor)
	w.paid()
	report, summary := w.audit(today)
	require.Equal(t, audit.Clean, report.Status)
	require.Equal(t, 1, summary.Matched)
}

// At a fee of 3%, 10,000 won paid and 3,000 refunded cost 210 and pay out 6,790.
func TestNicePay_ACancelMayBeReportedUnderItsOwnID(t *testing.T) {
	t.Parallel()
	for name, refund := range map[string]func(a *attempt){
		"our refund": func(a *attempt) { a.refund("r1", 3000).is(http.StatusOK) },
		"a console refund": func(a *attempt) {
			a.succeedsAtGateway(a.gateway.ConsoleRefund(a.key, 3000))
			a.notify(a.webhooks()...)
			a.pass(time.Minute)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, "nicepay")
			w.gateway.SetQuirks(fakenicepay.ShowsCancelOrderID)
			w.gateway.EditSettlements(func(rows []fakepg.Settlement) []fakepg.Settlement {
				for i := range rows {
					rows[i].Fee = rows[i].Amount * 3 / 100
				}
				return rows
			})
			a := w.paid(object{"amount": 10_000})
			w.jumpTo("03-17 12:00")
			refund(a)
			require.EqualValues(t, 3000, a.read().Refunded)

			report, summary := w.audit("2090-03-17")
			require.Equal(t, audit.Clean, report.Status)
			require.Equal(t, [2]int{1, 0}, [2]int{summary.Matched, summary.ForeignRows})

			w.runDailyJobOn("04-01")
			month := w.statement("2090-03")
			require.Equal(t, totals(10_000, 3000, 210, 6790), month.Totals)
			require.True(t, month.Final)
			require.Zero(t, month.Gateways[0].OtherSystemsRows)
		})
	}
}
