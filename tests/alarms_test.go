package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/telemetry"
)

func TestAlarms_NoBuyerCanPageAnybodyAboutSetUp(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		// One buyer authenticates less than the price, and another brings a second order's key.
		cheap := w.order().authenticate()
		cheap.confirmWith(cheap.withPaymentKey(w.gateway.Authenticate(fakepg.Purchase{OrderID: cheap.id, Amount: 100}).Key)).is(http.StatusPaymentRequired)
		a := w.order().authenticate()
		a.confirmWith(a.withPaymentKey(w.order().authenticate().key)).is(http.StatusPaymentRequired)
		// Others bring another shop's payment, or choose a method that the contract lacks.
		for _, code := range perGateway(w, []string{"NOT_FOUND_MERCHANT", "NOT_FOUND_TERMINAL_ID"}, []string{"A122", "3012", "4127"}) {
			a := w.order().authenticate()
			w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpApprove, Code: code})
			require.Equal(t, code, a.confirm().is(http.StatusPaymentRequired).Problem().GatewayCode)
		}
		w.pass(watchFor)
		require.Zero(t, w.published(telemetry.GatewayRefusedSetup))

		a = w.order().authenticate()
		a.inject(fakepg.RefuseKeys, fakepg.OpApprove)
		a.confirm().is(http.StatusPaymentRequired)
		require.Equal(t, 1, w.published(telemetry.GatewayRefusedSetup))
	})
}

func TestAlarms_EachNewCaseAndEachRefusedRefundCountsOnce(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	for n := 1; n <= 2; n++ {
		a := w.order().authenticate(withWrongTaxFree)
		a.confirm().is(http.StatusOK)
		a.inject(fakepg.Decline, fakepg.OpCancel)
		for range 2 {
			a.refund("r1", 1000, object{"taxFreeAmount": 0}).is(http.StatusUnprocessableEntity)
			w.pass(time.Hour)
		}
		require.Equal(t, n, w.published(telemetry.CasesOpened))
		require.Equal(t, n, w.published(telemetry.RefundsRefused))
	}
}

func TestAlarms_OnlyYesterdaysAuditIsTheDailyOne(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.audit(today)
	w.audit("2090-03-01")
	require.Zero(t, w.published(telemetry.DailyAudits))
	require.NoError(t, w.Audit())
	require.Equal(t, 1, w.published(telemetry.DailyAudits))
}

func TestAlarms_AMistypedRefundAccountCanWaitAndAnUnknownChargeCannot(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	refused := w.paid()
	refused.inject(fakepg.Decline, fakepg.OpCancel)
	refused.refund("r1", 1000).is(http.StatusUnprocessableEntity)
	bounced := w.waiting()
	w.succeedsAtGateway(w.gateway.Deposit(bounced.key))
	bounced.sync().is(http.StatusOK)
	bounced.refund("r1", price, withAccount.with(object{"reason": faketoss.Bounces})).is(http.StatusOK)
	w.passInSteps(2*time.Hour, 30*time.Minute)
	bounced.sync().is(http.StatusOK)
	require.True(t, bounced.read().Refunds[0].Bounced)
	w.pass(time.Minute)
	for _, metric := range []telemetry.Metric{telemetry.RefundsRefused, telemetry.CasesOpened, telemetry.OpenCases} {
		require.Positive(t, w.published(metric), metric)
	}
	for _, metric := range []telemetry.Metric{telemetry.UrgentCasesOpened, telemetry.OpenUrgentCases, telemetry.OldestUnknownSeconds} {
		require.Zero(t, w.published(metric), metric)
	}

	w.stuck().injectAlways(fakepg.Fail, "")
	w.pass(2 * watchFor)
	require.Equal(t, 1, w.published(telemetry.UrgentCasesOpened))
	require.Positive(t, w.published(telemetry.OpenUrgentCases))
}
