package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

func TestDeposit_OfAnotherSumIsEnteredAndOwedAtOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.underpaid()
		a.recorded("charge 12000 no sale")
		a.emitted("payment.waiting_for_deposit", "payment.failed")
		a.ends("OPEN", 12_000)
		a.hasOpenCases("stray_money")
		require.Equal(t, "DEPOSIT_AMOUNT_MISMATCH", a.read().Attempts[0].GatewayCode)
		require.Equal(t, "return_in_doubt", a.latestSituation())

		w.passInSteps(4*day, day)
		require.Equal(t, "return_refused", a.latestSituation())
		a.resolve("paid_by_hand").is(http.StatusOK)
		a.recorded("charge 12000 no sale", "return -12000 by hand no sale")
		a.hasOpenCases()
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
		for _, a := range []*attempt{leftOpen, mistaken} {
			a.hasOpenCases("stray_money")
			w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 12_000))
		}
		w.pass(day)
		leftOpen.recorded("charge 12000 no sale", "return -12000 no sale")
		leftOpen.hasOpenCases()
		mistaken.hasOpenCases()
	})
}

func TestDeposit_MadeAgainWithAnotherSumNoLongerPaysTheOrder(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.deposited()
		w.pass(10 * time.Minute)
		w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
		w.succeedsAtGateway(w.gateway.DepositOf(a.key, 1000))
		a.sync().is(http.StatusOK)
		a.emitted("payment.waiting_for_deposit", "payment.completed", "payment.deposit_reversed", "payment.failed")
		a.recorded("charge 15000", "deposit_reversal -15000", "charge 1000 no sale")
		a.hasOpenCases("stray_money")
		w.call(post, a.path("/cancel"), nil).is(http.StatusOK)
		a.hasOpenCases("stray_money")
	})
}
