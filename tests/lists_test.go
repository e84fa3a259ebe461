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
	for name, refund := range map[string]func(c *attempt){
		"our refund": func(c *attempt) { c.refund("r1", 3000).is(http.StatusOK) },
		"a console refund": func(c *attempt) {
			c.succeedsAtGateway(c.gateway.ConsoleRefund(c.key, 3000))
			c.notify(c.webhooks()...)
			c.pass(time.Minute)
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
			c := w.paid(object{"amount": 10_000})
			w.jumpTo("03-17 12:00")
			refund(c)
			require.EqualValues(t, 3000, c.read().Refunded)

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

func TestNicePay_ARefundIsResentBeforeAnUntaggedCancelPassesForIt(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		fault     fakepg.FaultKind
		inConsole bool
		ledger    []int64
	}{
		"ours was lost, and the cancel is the console's": {fakepg.LostRequest, true, []int64{price, -3000, -3000}},
		"the reply was lost, and the cancel is ours":     {fakepg.LostReply, false, []int64{price, -3000}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, "nicepay")
			w.gateway.SetQuirks(fakenicepay.HidesReason)
			c := w.paid()
			c.inject(tc.fault, fakepg.OpCancel)
			c.refund("r1", 3000).is(http.StatusGatewayTimeout)
			if tc.inConsole {
				w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 3000))
			}

			// An audit that meets the unsettled refund leaves its cancel to the resend.
			w.clock.Advance(20 * time.Minute)
			c.inject(fakepg.LostRequest, fakepg.OpCancel)
			report, _ := w.audit(today)
			require.Equal(t, audit.Different, report.Status)
			w.pass(time.Minute)

			c.refund("r1", 3000).is(http.StatusOK)
			c.ends("PARTIALLY_REFUNDED", tc.ledger...)
			require.Len(t, c.read().Refunds, len(tc.ledger)-1)
			c.hasOpenCases()
		})
	}
}
