package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
)

func TestOverdue_ClosesWhenTheGatewayAnswers(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.stuck()
		a.injectAlways(fakepg.LostRequest, "")
		w.pass(stuckAfter)
		a.hasOpenCases()
		require.Equal(t, []string{a.OrderNo}, w.list("status=PROCESSING"))
		w.pass(watchFor)
		a.hasOpenCases("overdue")

		w.gateway.Heal()
		w.pass(5 * time.Minute)
		a.hasOpenCases()
		a.ends("EXPIRED", price, -price)
		a.resolve("paid_by_hand").is(http.StatusUnprocessableEntity)
	})
}

func TestStrayMoney_ThatTheGatewayRefusesToReturn(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a, land := w.landLate()
		land()
		a.injectAlways(fakepg.Decline, fakepg.OpCancel)
		w.pass(5 * time.Minute)
		a.hasOpenCases("stray_money")
		require.Contains(t, a.resolve("paid_by_hand").is(http.StatusBadRequest).Problem().Detail, "return_in_doubt")
		tries := a.calls(fakepg.OpCancel)
		w.pass(48 * time.Hour)
		require.Greater(t, a.calls(fakepg.OpCancel), tries, "it stopped trying")
		a.hasOpenCases("stray_money")

		a.resolve("noted").is(http.StatusBadRequest)
		a.resolve("returned").is(http.StatusBadRequest)
		require.False(t, a.resolve("paid_by_hand").is(http.StatusOK).Replayed())
		require.True(t, a.resolve("paid_by_hand").is(http.StatusOK).Replayed())
		a.hasOpenCases()
		require.Equal(t, "on-call", a.read().Cases[0].Resolution.Operator)

		// The operator has paid the buyer, so the gateway must not as well.
		w.gateway.Heal()
		w.pass(watchFor)
		require.Zero(t, w.pass(watchFor).Due)
		a.ends("EXPIRED", price)
		a.emitted("payment.net_canceled", "order.expired", "payment.reversed")

		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, price))
		a.sync().is(http.StatusOK)
		a.hasOpenCases("balance_mismatch")
	})
}

func TestStrayMoney_IsNotResolvedOnceTheGatewayHasReturnedIt(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.refusedForAnHour()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, price))

		a.inject(fakepg.Fail, fakepg.OpLookUp)
		a.resolve("paid_by_hand").is(http.StatusServiceUnavailable)
		a.resolve("paid_by_hand").is(http.StatusUnprocessableEntity)
		a.hasOpenCases()
		a.ends("EXPIRED", price, -price)
	})
}

// A cancel with no reply may still reach the gateway, so the operator must not pay the same money by hand.
func TestStrayMoney_OffersNoTransferAfterACancelWithNoReply(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		for _, fault := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.Crash} {
			a := w.refusedForAnHour()
			require.Equal(t, "return_refused", a.latestSituation())
			w.gateway.Heal()
			injected := a.injectAlways(fault, fakepg.OpCancel)
			a.sync()
			requireStruck(t, injected)
			require.Equal(t, "return_in_doubt", a.latestSituation(), fault)
			require.Empty(t, a.read().Cases[0].Findings, fault)
			w.gateway.Heal()
		}
	})
}

func TestOverdue_APaymentThatTheOperatorSawNoMoneyForIsStillWatched(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.stuck()
		a.silenceUntilOverdue()
		a.resolve("noted").is(http.StatusOK)
		a.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
		w.gateway.Heal()
		w.pass(time.Minute)
		a.ends("EXPIRED", price, -price)
	})
}

func TestOverdue_ARefundMadeInTheConsoleInsteadCountsOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.overdueRefund(3000)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 3000))
		a.resolve("returned").is(http.StatusOK)
		w.gateway.Heal()
		w.pass(5 * time.Minute)
		a.ends("PARTIALLY_REFUNDED", price, -3000)
		require.EqualValues(t, 3000, a.read().Refunded)
		a.hasOpenCases()
	})
}

func TestRefundOfADeposit_IsFollowedUntilItReachesTheBuyer(t *testing.T) {
	t.Parallel()
	for reason, cases := range map[string][]string{"파손": nil, "파손 " + faketoss.Bounces: {"refund_bounced"}} {
		w := start(t, "toss")
		a := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		w.pass(time.Minute)
		a.refund("r1", price, withAccount.with(object{"reason": reason})).is(http.StatusOK)
		for range 3 {
			w.pass(29 * time.Minute)
		}
		a.hasOpenCases(cases...)
		w.pass(watchFor)
		require.Zero(t, w.pass(watchFor).Due)
	}
}

// An operator transfers the money to the buyer after a 200. So the API must answer 200 only if the resolution is
// stored.
func TestResolve_ThroughACrashAFailedWriteAndALostReply(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.refusedForAnHour()
		a.inject(fakepg.Crash, fakepg.OpLookUp)
		a.resolve("paid_by_hand").is(http.StatusInternalServerError)
		a.hasOpenCases("stray_money")

		w.clock.Advance(lockLease)
		w.aws.inject(always, writing("byHand"), denied)
		a.resolve("paid_by_hand").is(http.StatusGatewayTimeout, "outcome_unknown")
		a.hasOpenCases("stray_money")

		w.clock.Advance(lockLease)
		w.aws.heal()
		w.aws.inject(4, writing("byHand"), appliedButUnanswered)
		require.False(t, a.resolve("paid_by_hand").is(http.StatusOK).Replayed())
		a.hasOpenCases()
		a.emitted("payment.net_canceled", "order.expired", "payment.reversed")
		a.ends("EXPIRED", price)
	})
}
