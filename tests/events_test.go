package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/examples/receiver"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/money"
	"hanbeon/shared/web/wire"
)

func TestEvents_ArriveAtOnceAndDispatchThenStops(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	shop := newShop(t)
	w := start(t, "toss", env("EVENTS_URL", shop.url))
	var a *attempt
	calls := w.aws.during(func() { a = w.paid(); w.Wait() })
	shop.mustKnow(a, "PAID", 1)
	require.Equal(t, []string{"GetItem", "Query", "PutItem"}, operations(matching(calls, madeBy("dispatch"))), "dispatch woke itself")
	require.Zero(t, w.pass(time.Hour).Due)
}

func TestEvents_ReconcileDeliversWhatDispatchDidNot(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	shop := newShop(t)
	w := start(t, "toss", env("EVENTS_URL", shop.url), withoutStream, withWebhooks)
	a := w.waiting() // as if each function died right after its state change
	w.succeedsAtGateway(w.gateway.Deposit(a.key))
	shop.mustKnow(a, "", 0)
	w.pass(time.Minute)
	w.pass(time.Minute)
	shop.mustKnow(a, "PAID", 2)
}

func TestEvents_ADeathAfterTheDeliveryRepeatsTheSameID(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	shop := newShop(t)
	w := start(t, "toss", env("EVENTS_URL", shop.url))
	w.aws.inject(always, func(c awsCall) bool { return c.function == "dispatch" && c.writes() }, denied)
	a := w.paid()
	w.pass(time.Minute)
	shop.mustKnow(a, "PAID", 2)
	require.Equal(t, []string{a.events().Events[0].ID, shop.posts[0]}, shop.posts)
}

func TestEvents_ARejectedOneHoldsUpNoOtherAndEndsAsACase(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	shop := newShop(t)
	shop.reject(func(state receiver.State) bool { return state.Sequence == 1 })
	w := start(t, "toss", env("EVENTS_URL", shop.url))
	a := w.paid()
	w.Wait()
	a.refund("r1", price).is(http.StatusOK)
	shop.mustKnow(a, "REFUNDED", 2)

	for range 10 {
		w.pass(time.Minute)
	}
	shop.mustKnow(a, "REFUNDED", 6) // after 1, 2, 4 and 8 minutes
	w.pass(71 * time.Hour)
	a.hasOpenCases()
	w.pass(time.Hour)
	a.hasOpenCases("undelivered_event")
	require.Zero(t, w.pass(24*time.Hour).Due)
	require.Equal(t, []int{1}, a.events().Undelivered)

	shop.reject(nil)
	w.call(post, a.path("/events/resend"), object{"sequence": 3}).is(http.StatusBadRequest)
	w.call(post, a.path("/events/resend"), object{"sequence": 1}).is(http.StatusOK)
	shop.mustKnow(a, "REFUNDED", 9) // the late first event does not undo the second
	a.hasOpenCases()
	require.Empty(t, a.events().Undelivered)
}

func TestEvents_AnUndeliverableOneCanBeWrittenOff(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	followed := make(chan struct{}, 10)
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { followed <- struct{}{} })
	w := start(t, "toss", env("EVENTS_URL", serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
	})))
	a := w.paid()
	w.pass(72 * time.Hour)
	require.Empty(t, followed, "a redirect was followed")
	a.resolve("noted").is(http.StatusOK)
	a.hasOpenCases()
	a.emitted("payment.completed")
}

func TestEvents_ASlowShopDelaysNoMoney(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	posted, hangUp := make(chan struct{}, 100), make(chan struct{})
	w := start(t, "toss", withoutStream, env("EVENTS_URL", serve(t, func(http.ResponseWriter, *http.Request) {
		posted <- struct{}{}
		<-hangUp
	})))
	defer close(hangUp)
	paid, stuck := w.paid(), w.stuck()
	arrival, release := w.aws.hold(writing(`"NET_CANCELED"`))
	w.clock.Advance(stuckAfter)
	report := w.reconcileInBackground()
	<-posted

	paid.refund("r1", 1000).is(http.StatusOK) // delivery holds no lock
	arrival()
	release()
	stuck.ends("OPEN", price, -price)
	w.clock.Advance(15 * time.Second)
	require.Zero(t, report().Failed)
}

func TestEvents_TheReceiverRefusesAForgery(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	shop := newShop(t)
	w := start(t, "toss", env("EVENTS_URL", shop.url), env("EVENTS_SECRET", "whsec_YW5vdGhlciBzZWNyZXQ="))
	shop.mustKnow(w.paid(), "", 1)
}

func TestEvents_PageThroughATimeRange(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	var want, got []string
	for i := range 9 {
		if a := w.paid(); i >= 2 && i < 8 {
			want = append(want, a.events().Events[0].ID)
		}
		w.clock.Advance(time.Second)
	}
	for cursor := new(""); cursor != nil; {
		page := decode[wire.Events](w.call(get, "/events?from=2090-03-14T00:00:02Z&to=2090-03-14T00:00:08Z&limit=4&cursor="+*cursor, nil).is(http.StatusOK))
		for _, event := range page.Events {
			got = append(got, event.ID)
		}
		cursor = page.NextCursor
	}
	require.Equal(t, want, got)
}

func TestEvents_CarryWhatAShopNeedsWithoutAnotherCall(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	s := w.order(object{"customerId": "member-7", "metadata": object{"cart": "A&B"}})
	declined := s.authenticate()
	declined.inject(fakepg.Decline, fakepg.OpApprove)
	problem := declined.confirm().is(http.StatusPaymentRequired).Problem()
	s.authenticate().confirm().is(http.StatusOK)
	s.refund("r1", 3000).is(http.StatusOK)
	s.refund("r2", price-3000).is(http.StatusOK)

	type payload struct {
		paid                        bool
		refundAmount                money.Won
		gatewayCode, gatewayMessage string
	}
	var got []payload
	require.Equal(t, "member-7", s.CustomerID)
	for _, e := range s.events().Events {
		require.Equal(t, "member-7", e.Data.CustomerID)
		require.Equal(t, "A&B", e.Data.Metadata["cart"])
		got = append(got, payload{e.Data.Paid, e.Data.RefundAmount, e.Data.GatewayCode, e.Data.GatewayMessage})
	}
	require.Equal(t, []payload{
		{paid: false, gatewayCode: problem.GatewayCode, gatewayMessage: problem.GatewayMessage},
		{paid: true},
		{paid: true, refundAmount: 3000},
		{paid: false, refundAmount: price - 3000},
	}, got)
}
