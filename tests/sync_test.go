package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

// declinedAtToss returns an order that has had that many attempts declined. w must be a Toss world.
func (w *world) declinedAtToss(times int) *sale {
	w.t.Helper()
	s := w.order()
	for range times {
		a := s.authenticate()
		a.inject(fakepg.Decline, fakepg.OpApprove)
		a.confirm().is(http.StatusPaymentRequired)
	}
	return s
}

func TestSync_DoesNotDependOnTheGatewayOfADeclinedAttempt(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", withoutStream)
	s := w.declinedAtToss(3)
	paid := s.at("nicepay").authenticate()
	paid.confirm().is(http.StatusOK)
	w.succeedsAtGateway(w.Gateways["nicepay"].ConsoleRefund(paid.key, 4000))

	s.injectAlways(fakepg.Fail, fakepg.OpLookUp)
	s.sync().is(http.StatusOK)
	s.ends("PARTIALLY_REFUNDED", price, -4000)
	require.Equal(t, 1, s.calls(fakepg.OpLookUp), "a silent gateway is asked once")

	w.passInSteps(3*day, 6*time.Hour)
	s.hasOpenCases()
	for _, a := range s.read().Attempts[:3] {
		require.NotZero(t, a.NextLookAt, "the look-up of %s is retried", a.PGOrderID)
	}
	w.gateway.Heal()
	w.pass(6 * time.Hour)
	for _, a := range s.read().Attempts {
		require.Zero(t, a.NextLookAt)
	}
}

func TestSync_SucceedsWhileALookUpOfADeclinedAttemptHangs(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	s := w.declinedAtToss(1)
	s.at("nicepay").authenticate().confirm().is(http.StatusOK)

	hanging := s.inject(fakepg.Late, fakepg.OpLookUp)
	first := inBackground(s.sync)
	<-hanging.Struck
	s.sync().is(http.StatusOK) // the first sync holds the declined attempt's lock
	w.clock.Advance(gatewayTimeout / 3)
	first().is(http.StatusOK)
	hanging.Release()
}

func TestSync_AsksFirstAboutAnOlderAttemptThatPaid(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	s := w.order()
	paid, declined := s.at("nicepay").authenticate(), s.authenticate()
	declined.inject(fakepg.Decline, fakepg.OpApprove)
	declined.confirm().is(http.StatusPaymentRequired)
	paid.confirm().is(http.StatusOK)
	w.succeedsAtGateway(w.Gateways["nicepay"].ConsoleRefund(paid.key, 4000))

	hanging := s.inject(fakepg.Late, fakepg.OpLookUp)
	sync := inBackground(s.sync)
	<-hanging.Struck
	s.ends("PARTIALLY_REFUNDED", price, -4000)
	hanging.Release()
	sync().is(http.StatusOK)
}

func TestSync_SaysWhenTheGatewayDidNotAnswer(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, price))
		a.inject(fakepg.Garbage, fakepg.OpLookUp)
		a.sync().is(http.StatusGatewayTimeout, "outcome_unknown")
		require.EqualValues(t, "REFUNDED", decode[wire.Order](a.sync().is(http.StatusOK)).Status)

		stuck := w.stuck()
		w.clock.Advance(lockLease)
		stuck.inject(fakepg.Garbage, fakepg.OpLookUp)
		stuck.sync().is(http.StatusGatewayTimeout, "outcome_unknown")
		stuck.sync().is(http.StatusOK)
		stuck.ends("PAID", price)
	})
}
