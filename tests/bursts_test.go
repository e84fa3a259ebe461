package tests

import (
	"encoding/json"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit/short"
)

// paidOrders is a shop's receiver. It sends the order number of each payment.completed to the channel, unless the
// order is a subscription's.
func paidOrders(t *testing.T) (option, <-chan string) {
	t.Helper()
	paid := make(chan string, 100)
	return env("EVENTS_URL", serve(t, func(_ http.ResponseWriter, r *http.Request) {
		var event struct {
			Type string
			Data struct{ OrderNo, SubscriptionID string }
		}
		if assert.NoError(t, json.NewDecoder(r.Body).Decode(&event)) && event.Type == "payment.completed" && event.Data.SubscriptionID == "" {
			paid <- event.Data.OrderNo
		}
	})), paid
}

// requireNext waits for the channel's next value. The time limit only turns a hang into a failure.
func requireNext(t *testing.T, values <-chan string, want string) {
	t.Helper()
	select {
	case got := <-values:
		require.Equal(t, want, got)
	case <-time.After(20 * time.Second):
		require.FailNow(t, "the event did not arrive", want)
	}
}

// join starts n subscriptions from four callers, on the cards in turn. It does not wait for their charges.
func (w *world) join(n int, cards ...*savedCard) {
	const callers = 4
	var group sync.WaitGroup
	for caller := range callers {
		group.Go(func() {
			for i := caller; i < n; i += callers {
				assert.Equal(w.t, http.StatusCreated, w.call(post, "/subscriptions", cards[i%len(cards)].terms()).Status)
			}
		})
	}
	group.Wait()
}

// chargedOnce asserts that the gateway has one charge for each of n subscriptions, and that hanbeon has recorded
// them all with no error and with no help from reconcile.
func (w *world) chargedOnce(n int) {
	w.t.Helper()
	require.Equal(w.t, n, w.sent(fakepg.OpCharge))
	require.Equal(w.t, n, w.published(telemetry.Renewals))
	require.Zero(w.t, w.published(telemetry.InternalErrors))
	require.Empty(w.t, decode[wire.Subscriptions](w.call(get, "/subscriptions?status=PENDING", nil).is(http.StatusOK)).Subscriptions)
	require.Zero(w.t, w.Usage("reconcile", sandbox.ByEvent).Started)
}

func (w *world) billAfter(d time.Duration) {
	w.t.Helper()
	w.Wait()
	w.clock.Advance(d)
	require.NoError(w.t, w.Bill())
	w.Wait()
}

// `go run ./bench joins` does the same with 10,000 joins, on the real clock.
func TestBurst_OfJoinsDelaysNoConfirm(t *testing.T) {
	t.Parallel()
	const joins = 120
	shop, paid := paidOrders(t)
	// A new AWS account may run 10 invocations at once. Four callers, one shard and four billing runs take nine, which
	// leaves one for a buyer.
	w := start(t, "toss", shop, concurrency(10), onOneShard)
	cards := []*savedCard{w.registered(), w.registered(), w.registered()}
	held := w.injectFaultAlways(fakepg.Late, fakepg.OpCharge)
	w.join(joins, cards...)
	<-held.Struck
	for range 3 {
		requireNext(t, paid, w.paid().OrderNo) // so dispatch has seen every join
	}
	require.Equal(t, sandbox.Usage{Started: 4, Running: 4, Peak: 4}, w.Usage("billing", sandbox.ByEvent))
	require.Equal(t, sandbox.Usage{Started: 3, Peak: 1}, w.Usage("confirm", sandbox.ByAPI))

	held.Release()
	w.Wait()
	require.Equal(t, 80, w.sent(fakepg.OpCharge), "the runs send what one second allows, and wait for no further turn")
	w.billAfter(time.Minute)
	w.chargedOnce(joins)
}

func TestBurst_OfRenewalsOnOneCardIsChargedWithNoHelpFromReconcile(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	w := start(t, "toss", withoutStream)
	c := w.registered()
	w.join(200, c)
	w.billAfter(0)
	w.chargedOnce(200)
	c.delete().is(http.StatusOK) // no charge is left open on the card
}

func TestDispatch_AHangingGatewayDelaysNoOtherOrdersEvents(t *testing.T) {
	t.Parallel()
	shop, paid := paidOrders(t)
	w := start(t, "toss", shop, onOneShard, withWebhooks)
	var deposits []*attempt
	for range 5 {
		deposits = append(deposits, w.waiting())
	}
	atNicepay := w.order().at("nicepay").authenticate(byAccount)
	atNicepay.confirm().is(http.StatusOK)
	w.Wait()
	before := w.Usage("dispatch", sandbox.ByEvent).Started
	deposit := func(gateway string, a *attempt) {
		_, err := w.Gateways[gateway].Deposit(a.key)
		require.NoError(t, err)
	}

	held := w.injectFaultAlways(fakepg.Late, fakepg.OpLookUp)
	for _, a := range deposits {
		deposit("toss", a)
	}
	<-held.Struck
	requireNext(t, paid, w.paid().OrderNo)
	deposit("nicepay", atNicepay)
	requireNext(t, paid, atNicepay.OrderNo)
	require.LessOrEqual(t, w.Usage("dispatch", sandbox.ByEvent).Started-before, 3, "two runs for Toss, and one for NICEPAY")

	held.Release()
	w.Wait()
	for _, a := range deposits {
		a.ends("PAID", price)
	}
}
