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
		c := w.waiting()
		c.injectAlways(fakepg.LostRequest, fakepg.OpCancel)
		w.call(post, c.path("/cancel"), nil).is(http.StatusGatewayTimeout)
		w.passInSteps(2*watchFor, watchFor/2)
		require.Contains(t, c.resolve("paid_by_hand").is(http.StatusBadRequest).Problem().Detail, "deposit_unknown")
		c.recorded()
		c.resolve("noted").is(http.StatusOK)
		c.ends("CANCELED")
	})
}

func TestResolve_PaysNobodyForAChargeThatItCannotSee(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.stuck()
	c.silenceUntilOverdue()
	require.Equal(t, []record.Finding{"noted"}, c.read().Cases[0].Findings)
	c.resolve("returned").is(http.StatusBadRequest)
	c.resolve("paid_by_hand").is(http.StatusBadRequest)

	// The operator cancels the payment in the gateway's console, as the advice says.
	w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, price))
	require.Zero(t, decode[wire.Order](c.resolve("noted").is(http.StatusOK)).Cases[0].Transfer)
	w.gateway.Heal()
	w.pass(5 * time.Minute)
	c.recorded("charge 15000 no sale", "return -15000 no sale")
	c.hasOpenCases()
}

func TestResolve_ReturnedMeansThatNobodyTransfers(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		for _, reallyCanceled := range []bool{true, false} {
			c := w.refusedForAnHour()
			c.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
			w.passInSteps(20*time.Minute, 10*time.Minute)
			if reallyCanceled {
				w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, price))
			}
			resolved := decode[wire.Order](c.resolve("returned").is(http.StatusOK))
			require.Zero(t, resolved.Cases[0].Transfer)
			require.True(t, resolved.Entries[1].Unconfirmed)

			w.gateway.Heal()
			w.passInSteps(20*time.Minute, 5*time.Minute)
			c.ends("EXPIRED", price, -price)
			c.hasOpenCases()
		}
	})
}

func TestResolve_AnAccountThatCannotBeClosedStaysResolved(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.waiting()
		c.injectAlways(fakepg.Decline, fakepg.OpCancel)
		w.call(post, c.path("/cancel"), nil).is(http.StatusGatewayTimeout)
		w.passInSteps(2*watchFor, watchFor/2)
		c.resolve("noted").is(http.StatusOK)
		w.passInSteps(3*watchFor, watchFor/2)
		c.hasOpenCases()

		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		w.passInSteps(watchFor, watchFor/4)
		c.hasOpenCases("stray_money")
	})
}

func TestAbandonDeposit_DoesNotKeepAnOrderAliveForEver(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.waiting()
		deadline := c.read().Attempts[0].Account.DueAt
		w.pass(deadline.Sub(w.Now()) - time.Hour)
		c.prepare(object{"abandonDeposit": true}).is(http.StatusOK)
		c.authenticate(byAccount).confirm().is(http.StatusOK)
		require.WithinDuration(t, deadline, c.read().Attempts[2].Account.DueAt, 0)
		w.pass(time.Hour)
		c.ends("EXPIRED")
	})
}

// The look-up before a resolution is the first to show that the gateway has already paid the buyer back.
func TestResolve_FirstRecordsAPaymentThatTheGatewayHasReturned(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.stuck()
		c.silenceUntilOverdue()
		w.gateway.Heal()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, price))

		c.resolve("paid_by_hand").is(http.StatusUnprocessableEntity)
		c.hasOpenCases()
		c.recorded("charge 15000 no sale", "return -15000 no sale")
	}, env("RECOVERY_POLICY", "complete"))
}
