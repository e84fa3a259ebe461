package tests

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

func TestOutage_TheBuyerMayPayAgainWhileTheNetCancelHangs(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.stuck()
		a.injectAlways(fakepg.LostRequest, "")
		w.pass(stuckAfter)
		a.emitted("payment.abandoned")
		a.is("NET_CANCELING")
		frozen := a.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
		require.Equal(t, []string{a.OrderNo}, w.list("status=PROCESSING"))

		w.gateway.Heal()
		hanging := a.inject(fakepg.Late, "")
		w.clock.Advance(time.Minute)
		report := w.reconcileInBackground()
		<-hanging.Struck
		a.at(w.otherGateway()).authenticate().confirm().is(http.StatusOK)
		hanging.Release()
		report()

		a.emitted("payment.abandoned", "payment.completed", "payment.net_canceled")
		a.recorded("charge 15000", "charge 15000 no sale", "return -15000 no sale")
		require.Zero(t, w.gateway.Entries("").Net())
		require.EqualValues(t, price, w.Gateways[w.otherGateway()].Entries("").Net())
		require.Equal(t, frozen.Body, a.confirm().Body)
	})
}

func TestOutage_AnOrderIsReleasedWithoutWaitingForReconcile(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		again, canceled := w.stuck(), w.stuck()
		w.clock.Advance(stuckAfter - time.Second)
		again.prepare().is(http.StatusConflict)
		w.clock.Advance(time.Second)
		again.prepare().is(http.StatusOK)
		w.call(post, canceled.path("/cancel"), nil).is(http.StatusOK)
		require.Equal(t, 1, again.calls(fakepg.OpApprove, fakepg.OpLookUp, fakepg.OpCancel, fakepg.OpNetCancel))

		w.pass(time.Minute)
		again.ends("OPEN", price, -price)
		canceled.ends("CANCELED", price, -price)
	})
}

func TestOutage_UnderPolicyCompleteTheAttemptKeepsItsOrder(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.stuck()
		a.injectAlways(fakepg.LostRequest, "")
		w.pass(watchFor)
		a.prepare().is(http.StatusConflict)
		w.gateway.Heal()
		w.pass(5 * time.Minute)
		a.ends("PAID", price)
	}, env("RECOVERY_POLICY", "complete"))
}

func TestOutage_AHangingGatewayHoldsUpNoEventOfItsOwnOrders(t *testing.T) {
	t.Parallel()
	var accepting atomic.Bool
	delivered := make(chan struct{}, 1)
	shopURL := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if !accepting.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		delivered <- struct{}{}
	})
	w := start(t, "toss", env("EVENTS_URL", shopURL))

	// This order has a look-up due at Toss, and after that an event to retry.
	a := w.waiting()
	hanging := a.inject(fakepg.Late, fakepg.OpLookUp)
	accepting.Store(true)
	w.clock.Advance(time.Minute)
	report := w.reconcileInBackground()
	<-hanging.Struck
	select {
	case <-delivered:
	case <-time.After(30 * time.Second):
		t.Error("the event waited for the gateway")
	}
	hanging.Release()
	report()
}

func TestOutage_OpensNoCaseForAnOrderThatIsPaid(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		byCard, byDeposit := w.paid(), w.deposited()
		for _, a := range []*attempt{byCard, byDeposit} {
			a.injectAlways(fakepg.LostRequest, "")
			a.sync().is(http.StatusGatewayTimeout, "outcome_unknown")
		}
		w.passInSteps(6*day, 6*time.Hour)
		for _, a := range []*attempt{byCard, byDeposit} {
			a.hasOpenCases()
			require.NotZero(t, a.read().Attempts[0].NextLookAt)
		}
	})
}
