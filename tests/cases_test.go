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
		c := w.stuck()
		c.injectAlways(fakepg.LostRequest, "")
		w.pass(stuckAfter)
		c.hasOpenCases()
		require.Equal(t, []string{c.OrderNo}, w.list("status=PROCESSING"))
		w.pass(watchFor)
		c.hasOpenCases("overdue")

		w.gateway.Heal()
		w.pass(5 * time.Minute)
		c.hasOpenCases()
		c.ends("EXPIRED", price, -price)
		c.resolve("paid_by_hand").is(http.StatusUnprocessableEntity)
	})
}

// refusedForAnHour returns stray money whose every cancel is refused, once no earlier cancel can still arrive.
func (w *world) refusedForAnHour() *attempt {
	w.t.Helper()
	c, land := w.landLate()
	land()
	c.injectAlways(fakepg.Decline, fakepg.OpCancel)
	w.pass(5 * time.Minute)
	w.pass(watchFor)
	c.hasOpenCases("stray_money")
	return c
}

func TestStrayMoney_ThatTheGatewayRefusesToReturn(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c, land := w.landLate()
		land()
		c.injectAlways(fakepg.Decline, fakepg.OpCancel)
		w.pass(5 * time.Minute)
		c.hasOpenCases("stray_money")
		require.Contains(t, c.resolve("paid_by_hand").is(http.StatusBadRequest).Problem().Detail, "return_in_doubt")
		tries := c.calls(fakepg.OpCancel)
		w.pass(48 * time.Hour)
		require.Greater(t, c.calls(fakepg.OpCancel), tries, "it stopped trying")
		c.hasOpenCases("stray_money")

		c.resolve("noted").is(http.StatusBadRequest)
		c.resolve("returned").is(http.StatusBadRequest)
		require.False(t, c.resolve("paid_by_hand").is(http.StatusOK).Replayed())
		require.True(t, c.resolve("paid_by_hand").is(http.StatusOK).Replayed())
		c.hasOpenCases()
		require.Equal(t, "on-call", c.read().Cases[0].Resolution.Operator)

		// The operator has paid the buyer, so the gateway must not as well.
		w.gateway.Heal()
		w.pass(watchFor)
		require.Zero(t, w.pass(watchFor).Due)
		c.ends("EXPIRED", price)
		c.emitted("payment.net_canceled", "order.expired", "payment.reversed")

		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, price))
		c.sync().is(http.StatusOK)
		c.hasOpenCases("balance_mismatch")
	})
}

func TestStrayMoney_IsNotResolvedOnceTheGatewayHasReturnedIt(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.refusedForAnHour()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, price))

		c.inject(fakepg.Fail, fakepg.OpLookUp)
		c.resolve("paid_by_hand").is(http.StatusServiceUnavailable)
		c.resolve("paid_by_hand").is(http.StatusUnprocessableEntity)
		c.hasOpenCases()
		c.ends("EXPIRED", price, -price)
	})
}

// A cancel with no reply may still reach the gateway, so the operator must not pay the same money by hand.
func TestStrayMoney_OffersNoTransferAfterACancelWithNoReply(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		for _, fault := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.Crash} {
			c := w.refusedForAnHour()
			require.Equal(t, "return_refused", c.latestSituation())
			w.gateway.Heal()
			injected := c.injectAlways(fault, fakepg.OpCancel)
			c.sync()
			requireStruck(t, injected)
			require.Equal(t, "return_in_doubt", c.latestSituation(), fault)
			require.Empty(t, c.read().Cases[0].Findings, fault)
			w.gateway.Heal()
		}
	})
}

// overdue makes the gateway silent about the order until it has a case.
func (c *attempt) silenceUntilOverdue() {
	c.injectAlways(fakepg.LostRequest, "")
	c.pass(stuckAfter)
	c.pass(watchFor)
	c.hasOpenCases("overdue")
}

func TestOverdue_APaymentThatTheOperatorSawNoMoneyForIsStillWatched(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.stuck()
		c.silenceUntilOverdue()
		c.resolve("noted").is(http.StatusOK)
		c.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
		w.gateway.Heal()
		w.pass(time.Minute)
		c.ends("EXPIRED", price, -price)
	})
}

func TestOverdue_ARefundMadeInTheConsoleInsteadCountsOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.overdueRefund(3000)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 3000))
		c.resolve("returned").is(http.StatusOK)
		w.gateway.Heal()
		w.pass(5 * time.Minute)
		c.ends("PARTIALLY_REFUNDED", price, -3000)
		require.EqualValues(t, 3000, c.read().Refunded)
		c.hasOpenCases()
	})
}

func TestRefundOfADeposit_IsFollowedUntilItReachesTheBuyer(t *testing.T) {
	t.Parallel()
	for reason, cases := range map[string][]string{"파손": nil, "파손 " + faketoss.Bounces: {"refund_bounced"}} {
		w := start(t, "toss")
		c := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		w.pass(time.Minute)
		c.refund("r1", price, withAccount.with(object{"reason": reason})).is(http.StatusOK)
		for range 3 {
			w.pass(29 * time.Minute)
		}
		c.hasOpenCases(cases...)
		w.pass(watchFor)
		require.Zero(t, w.pass(watchFor).Due)
	}
}

// An operator pays the buyer on a 200, so one is given only for what is stored.
func TestResolve_ThroughACrashAFailedWriteAndALostReply(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.refusedForAnHour()
		c.inject(fakepg.Crash, fakepg.OpLookUp)
		c.resolve("paid_by_hand").is(http.StatusInternalServerError)
		c.hasOpenCases("stray_money")

		w.clock.Advance(lockLease)
		w.aws.inject(always, writing("byHand"), denied)
		c.resolve("paid_by_hand").is(http.StatusGatewayTimeout, "outcome_unknown")
		c.hasOpenCases("stray_money")

		w.clock.Advance(lockLease)
		w.aws.heal()
		w.aws.inject(4, writing("byHand"), appliedButUnanswered)
		require.False(t, c.resolve("paid_by_hand").is(http.StatusOK).Replayed())
		c.hasOpenCases()
		c.emitted("payment.net_canceled", "order.expired", "payment.reversed")
		c.ends("EXPIRED", price)
	})
}
