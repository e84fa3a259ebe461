package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/payments/payment"
)

// chargeLease is how long the sender of a charge holds the order.
const chargeLease = payment.ChargeTimeout + lockLease

func TestCharge_MovesMoneyOnceAndIsAnOrdinaryPayment(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	c := w.registered()
	s := w.order(object{"customerId": customerID, "taxFreeAmount": 3000})
	for _, r := range together(8, func(int) reply { return s.charge("first", c) }) {
		require.True(t, r.Status == http.StatusOK || !r.Final(), "%s", r.Body)
	}
	require.True(t, s.charge("first", c).is(http.StatusOK).Replayed())
	s.charge("first", w.registered()).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
	s.charge("second", c).is(http.StatusGone, "order_paid")
	require.Equal(t, 1, w.sent(fakepg.OpCharge))

	paid := w.gateway.Entries(s.OrderNo)[0]
	require.EqualValues(t, 3000, paid.TaxFree)
	require.Equal(t, []string{s.OrderNo}, w.list("paymentKey="+paid.Key))
	s.refund("r1", 5000, object{"taxFreeAmount": 0}).is(http.StatusOK)
	s.ends("PARTIALLY_REFUNDED", price, -5000)
	s.emitted("payment.completed", "refund.completed")
}

func TestCharge_ThatRacesAConfirmAChargeOrACancelLeavesOnePayment(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.registered()

	s := c.bill()
	buyer, slow := s.authenticate(), s.inject(fakepg.Late, fakepg.OpCharge)
	charged := inBackground(func() reply { return s.charge("first", c) })
	<-slow.Struck
	for _, rival := range []reply{buyer.confirm(), s.charge("second", c), w.call(post, s.path("/cancel"), nil)} {
		rival.is(http.StatusConflict, "in_progress")
	}
	slow.Release()
	charged().is(http.StatusOK)
	buyer.confirm().is(http.StatusGone, "order_paid")
	s.ends("PAID", price)

	// Next, the charge has passed its checks, and the rival request runs just before the charge's first write.
	for status, rival := range map[string]func(s *sale){
		"PAID":     func(s *sale) { s.authenticate().confirm().is(http.StatusOK) },
		"CANCELED": func(s *sale) { w.call(post, s.path("/cancel"), nil).is(http.StatusOK) },
		"OPEN":     func(*sale) { c.delete().is(http.StatusOK) },
	} {
		s, c := c.bill(), c
		arrival, release := w.aws.hold(writing("IN_PROGRESS"))
		charged = inBackground(func() reply { return s.charge("first", c) })
		arrival()
		rival(s)
		release()
		charged().is(http.StatusGone)
		require.Equal(t, status, string(s.read().Status))
		require.Zero(t, s.calls(fakepg.OpCharge), status)
		*c = *w.registered()
	}
}

func TestCharge_ThatLandedIsKeptWhateverBecameOfItsReply(t *testing.T) {
	underEachBillingQuirk(t, func(t *testing.T, w *world) {
		c := w.registered()
		for _, kind := range []fakepg.FaultKind{fakepg.LostReply, fakepg.FailAfter, fakepg.Garbage, fakepg.Crash} {
			s := c.bill()
			fault := s.inject(kind, fakepg.OpCharge)
			s.charge("first", c)
			<-fault.Struck
			w.pass(chargeLease)
			s.ends("PAID", price)
			require.Equal(t, 1, s.calls(fakepg.OpCharge), kind)
		}
		c.delete().is(http.StatusOK)
	})
}

func TestCharge_ThatNeverArrivedIsResentForFiveMinutesAndFailsAfterThirty(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.registered()
	early, late := c.bill(), c.bill()
	for _, s := range []*sale{early, late} {
		s.inject(fakepg.LostRequest, fakepg.OpCharge)
		s.charge("first", c).is(http.StatusGatewayTimeout, "outcome_unknown")
	}
	w.pass(4 * time.Minute)
	early.charge("first", c).is(http.StatusOK)
	early.ends("PAID", price)

	w.pass(time.Minute)
	late.charge("first", c).is(http.StatusGatewayTimeout)
	w.passInSteps(24*time.Minute, time.Minute)
	late.charge("second", c).is(http.StatusConflict)
	w.pass(time.Minute)
	late.charge("first", c).is(http.StatusPaymentRequired)
	late.hasOpenCases()
	require.Empty(t, w.gateway.Entries(late.OrderNo))
}

func TestCharge_ThatLandsAfterItHasFailedIsReturned(t *testing.T) {
	underEachBillingQuirk(t, func(_ *testing.T, w *world) {
		c := w.registered()
		s := w.order(object{"customerId": customerID, "expiresInSeconds": 86400})
		slow := s.inject(fakepg.Late, fakepg.OpCharge)
		charged := inBackground(func() reply { return s.charge("first", c) })
		<-slow.Struck
		w.clock.Advance(payment.ChargeTimeout)
		charged().is(http.StatusGatewayTimeout)
		w.passInSteps(35*time.Minute, 5*time.Minute)
		s.charge("second", c).is(http.StatusOK)
		slow.Release()
		w.passInSteps(watchFor, 10*time.Minute)
		s.ends("PAID", price, price, -price)
	})
}

func TestCharge_AResendsRefusalSaysNothingOfTheFirstSend(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.gateway.SetQuirks(faketoss.ForgetsCharges)
	c := w.registered()
	s := c.bill()
	slow := s.inject(fakepg.Late, fakepg.OpCharge)
	charged := inBackground(func() reply { return s.charge("first", c) })
	<-slow.Struck
	w.clock.Advance(payment.ChargeTimeout)
	charged().is(http.StatusGatewayTimeout)
	s.inject(fakepg.Decline, fakepg.OpCharge)
	s.charge("first", c).is(http.StatusGatewayTimeout)
	require.Equal(t, 2, s.calls(fakepg.OpCharge))
	slow.Release()
	s.charge("first", c).is(http.StatusOK)
	s.ends("PAID", price)
}

func TestCharge_IsNotResentAfterItsCardsDeletion(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.registered()
	s := c.bill()
	s.inject(fakepg.LostRequest, fakepg.OpCharge)
	s.charge("first", c).is(http.StatusGatewayTimeout)
	c.delete().is(http.StatusConflict, "in_progress")
	s.charge("first", c).is(http.StatusGatewayTimeout)
	w.tickInSteps(40*time.Minute, 10*time.Minute)
	s.ends("EXPIRED")
	require.True(t, c.atGateway().Deleted)
}
