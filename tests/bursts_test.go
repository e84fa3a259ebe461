package tests

import (
	"encoding/json"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit/short"
)

func concurrency(quota int) option { return func(s *setup) { s.Concurrency = quota } }

// onOneShard makes every change wait for the changes before it.
func onOneShard(s *setup) { s.StreamShards = 1 }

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
	// The quota is a new account's. Four callers, one shard and four runs leave one invocation for a buyer.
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
	deposit := func(gateway string, c *attempt) {
		_, err := w.Gateways[gateway].Deposit(c.key)
		require.NoError(t, err)
	}

	held := w.injectFaultAlways(fakepg.Late, fakepg.OpLookUp)
	for _, c := range deposits {
		deposit("toss", c)
	}
	<-held.Struck
	requireNext(t, paid, w.paid().OrderNo)
	deposit("nicepay", atNicepay)
	requireNext(t, paid, atNicepay.OrderNo)
	require.LessOrEqual(t, w.Usage("dispatch", sandbox.ByEvent).Started-before, 3, "two runs for Toss, and one for NICEPAY")

	held.Release()
	w.Wait()
	for _, c := range deposits {
		c.ends("PAID", price)
	}
}

func TestSandbox_ThrottlesAsLambdaDoes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		throttledFor time.Duration
		want         sandbox.Usage
	}{
		"an event waits for room":          {60 * time.Second, sandbox.Usage{Started: 1, Peak: 1, Throttles: 1}},
		"an event over its age is dropped": {61 * time.Second, sandbox.Usage{Throttles: 1, Dropped: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, "toss", concurrency(1), withoutStream)
			arrival, release := w.aws.hold(madeBy("audit"))
			var runs sync.WaitGroup
			runs.Go(func() { assert.NoError(t, w.CountSales()) })
			arrival()

			refused, err := client.Client{URL: w.URL, Credential: sandbox.APIKey}.Once(t.Context(), get, "/orders", nil)
			require.NoError(t, err)
			require.Equal(t, http.StatusServiceUnavailable, refused.Status)
			require.JSONEq(t, `{"message":"Service Unavailable"}`, string(refused.Body))
			require.Equal(t, sandbox.Usage{Throttles: 1}, w.Usage("orders", sandbox.ByAPI))

			runs.Go(func() { assert.Equal(t, c.want.Dropped == 1, w.Bill() != nil) })
			require.Eventually(t, func() bool { return w.Usage("billing", sandbox.ByEvent).Throttles == 1 }, time.Minute, time.Millisecond)
			w.clock.Advance(c.throttledFor)
			release()
			runs.Wait()
			require.Equal(t, c.want, w.Usage("billing", sandbox.ByEvent))
		})
	}
}

func TestSandbox_AShardWaitsForItsBatchAndThenSendsUpToBatchSize(t *testing.T) {
	t.Parallel()
	for function, c := range map[string]struct {
		change  func(w *world, i int)
		changes int
		batches int
	}{
		// The first change is a batch by itself. The other 65 fill a batch of 64, and start another.
		"dispatch": {changes: 66, batches: 3, change: func(w *world, _ int) { w.registered() }},
		"audit": {changes: 3, batches: 3, change: func(w *world, i int) {
			w.call(post, "/audits/"+w.Now().AddDate(0, 0, -1-i).Format(time.DateOnly), nil).is(http.StatusAccepted)
		}},
	} {
		t.Run(function, func(t *testing.T) {
			t.Parallel()
			shop, _ := paidOrders(t)
			w := start(t, "toss", shop, onOneShard)
			arrival, release := w.aws.hold(madeBy(function))
			c.change(w, 0)
			arrival()
			for i := 1; i < c.changes; i++ {
				c.change(w, i)
			}
			require.Equal(t, sandbox.Usage{Started: 1, Running: 1, Peak: 1}, w.Usage(function, sandbox.ByStream))
			release()
			w.Wait()
			require.Equal(t, sandbox.Usage{Started: c.batches, Peak: 1}, w.Usage(function, sandbox.ByStream))
		})
	}
}

// All requests for statements have one partition key, but DynamoDB orders only the changes of one item.
func TestSandbox_ItemsWithOnePartitionKeyCanBeHandledAtOnce(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	release := make(chan struct{})
	w.aws.inject(always, madeBy("audit"), func(call awsCall, _ func() (*http.Response, error)) (*http.Response, error) {
		<-release
		return denied(call, nil)
	})
	for _, month := range []string{"2089-12", "2090-01", "2090-02", "2090-03"} {
		w.call(post, "/statements/"+month, nil).is(http.StatusAccepted)
	}
	defer close(release)
	require.Eventually(t, func() bool { return w.Usage("audit", sandbox.ByStream).Running > 1 }, 20*time.Second, time.Millisecond)
}
