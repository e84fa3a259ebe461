package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/web/wire"
)

func TestResolve_DoesNotPayForAnAccountThatItSeesEmpty(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.waiting()
		a.injectAlways(fakepg.LostRequest, fakepg.OpCancel)
		w.call(post, a.path("/cancel"), nil).is(http.StatusGatewayTimeout)
		w.passInSteps(2*watchFor, watchFor/2)
		require.Contains(t, a.resolve("paid_by_hand").is(http.StatusBadRequest).Problem().Detail, "deposit_unknown")
		a.recorded()
		a.resolve("noted").is(http.StatusOK)
		a.ends("CANCELED")
	})
}

func TestResolve_PaysNobodyForAChargeThatItCannotSee(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.stuck()
	a.silenceUntilOverdue()
	require.Equal(t, []record.Finding{"noted"}, a.read().Cases[0].Findings)
	a.resolve("returned").is(http.StatusBadRequest)
	a.resolve("paid_by_hand").is(http.StatusBadRequest)

	// The operator cancels the payment in the gateway's console, as the advice says.
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, price))
	require.Zero(t, decode[wire.Order](a.resolve("noted").is(http.StatusOK)).Cases[0].Transfer)
	w.gateway.Heal()
	w.pass(5 * time.Minute)
	a.recorded("charge 15000 no sale", "return -15000 no sale")
	a.hasOpenCases()
}

func TestResolve_ReturnedMeansThatNobodyTransfers(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		for _, reallyCanceled := range []bool{true, false} {
			a := w.refusedForAnHour()
			a.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
			w.passInSteps(20*time.Minute, 10*time.Minute)
			if reallyCanceled {
				w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, price))
			}
			resolved := decode[wire.Order](a.resolve("returned").is(http.StatusOK))
			require.Zero(t, resolved.Cases[0].Transfer)
			require.True(t, resolved.Entries[1].Unconfirmed)

			w.gateway.Heal()
			w.passInSteps(20*time.Minute, 5*time.Minute)
			a.ends("EXPIRED", price, -price)
			a.hasOpenCases()
		}
	})
}

func TestResolve_AnAccountThatCannotBeClosedStaysResolved(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.waiting()
		a.injectAlways(fakepg.Decline, fakepg.OpCancel)
		w.call(post, a.path("/cancel"), nil).is(http.StatusGatewayTimeout)
		w.passInSteps(2*watchFor, watchFor/2)
		a.resolve("noted").is(http.StatusOK)
		w.passInSteps(3*watchFor, watchFor/2)
		a.hasOpenCases()

		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		w.passInSteps(watchFor, watchFor/4)
		a.hasOpenCases("stray_money")
	})
}

// The look-up before a resolution is the first to show that the gateway has already paid the buyer back.
func TestResolve_FirstRecordsAPaymentThatTheGatewayHasReturned(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.stuck()
		a.silenceUntilOverdue()
		w.gateway.Heal()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, price))

		a.resolve("paid_by_hand").is(http.StatusUnprocessableEntity)
		a.hasOpenCases()
		a.recorded("charge 15000 no sale", "return -15000 no sale")
	}, env("RECOVERY_POLICY", "complete"))
}
