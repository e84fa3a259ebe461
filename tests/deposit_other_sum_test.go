package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

// underpaid returns an attempt whose account has just received 12,000 won instead of 15,000.
func (w *world) underpaid() *attempt {
	w.t.Helper()
	c := w.waiting()
	w.clock.Advance(time.Minute)
	w.succeedsAtGateway(w.gateway.DepositOf(c.key, 12_000))
	w.pass(time.Second)
	return c
}

func (c *attempt) latestSituation() string {
	cases := c.read().Cases
	return string(cases[len(cases)-1].Assessment.Situation)
}

func TestDeposit_OfAnotherSumIsEnteredAndOwedAtOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.underpaid()
		c.recorded("charge 12000 no sale")
		c.emitted("payment.waiting_for_deposit", "payment.failed")
		c.ends("OPEN", 12_000)
		c.hasOpenCases("stray_money")
		require.Equal(t, "DEPOSIT_AMOUNT_MISMATCH", c.read().Attempts[0].GatewayCode)
		require.Equal(t, "return_in_doubt", c.latestSituation())

		w.passInSteps(4*day, day)
		require.Equal(t, "return_refused", c.latestSituation())
		c.resolve("paid_by_hand").is(http.StatusOK)
		c.recorded("charge 12000 no sale", "return -12000 by hand no sale")
		c.hasOpenCases()
	})
}

func TestDeposit_OfAnotherSumOutlastsEightDaysOfSilence(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		leftOpen, mistaken := w.underpaid(), w.underpaid()
		w.passInSteps(15*time.Minute, 5*time.Minute)
		leftOpen.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
		mistaken.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
		w.pass(5 * time.Minute)
		require.Equal(t, "return_unknown", mistaken.latestSituation())
		leftOpen.resolve("noted").is(http.StatusBadRequest)
		mistaken.resolve("returned").is(http.StatusOK)

		w.passInSteps(8*day, 12*time.Hour)
		leftOpen.hasOpenCases("stray_money")
		leftOpen.recorded("charge 12000 no sale")

		w.gateway.Heal()
		w.pass(day)
		mistaken.recorded("charge 12000 no sale", "return -12000 no sale", "correction 12000 no sale")
		for _, c := range []*attempt{leftOpen, mistaken} {
			c.hasOpenCases("stray_money")
			w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 12_000))
		}
		w.pass(day)
		leftOpen.recorded("charge 12000 no sale", "return -12000 no sale")
		leftOpen.hasOpenCases()
		mistaken.hasOpenCases()
	})
}

func TestDeposit_MadeAgainWithAnotherSumNoLongerPaysTheOrder(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.deposited()
		w.pass(10 * time.Minute)
		w.succeedsAtGateway(w.gateway.ReverseDeposit(c.key))
		w.succeedsAtGateway(w.gateway.DepositOf(c.key, 1000))
		c.sync().is(http.StatusOK)
		c.emitted("payment.waiting_for_deposit", "payment.completed", "payment.deposit_reversed", "payment.failed")
		c.recorded("charge 15000", "deposit_reversal -15000", "charge 1000 no sale")
		c.hasOpenCases("stray_money")
		w.call(post, c.path("/cancel"), nil).is(http.StatusOK)
		c.hasOpenCases("stray_money")
	})
}

func rollBackUnderpaidAccount(_ *testing.T, w *world, rollBack func() *releasedStack) {
	c := w.underpaid()

	old := rollBack()
	c = c.in(old.world)
	old.advance(timeToSettle)
	c.hasOpenCases("stray_money")
	c.recorded("charge 12000 no sale")
	w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 12_000))
	old.advance(timeToSettle)
	c.recorded("charge 12000 no sale", "return -12000 no sale")
	c.hasOpenCases()
}
