package tests

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/examples/receiver"
	"hanbeon/sandbox"
	"hanbeon/shared/web/wire"
)

// shop runs the guide's receiver.
type shop struct {
	url string

	mu     sync.Mutex
	orders map[string]receiver.State
	posts  []string // the id of each
	// rejects, if set, makes saving fail for the states it matches.
	rejects func(receiver.State) bool
}

func newShop(t *testing.T) *shop {
	t.Helper()
	hook, err := standardwebhooks.NewWebhook(sandbox.EventsSecret)
	require.NoError(t, err)
	s := &shop{orders: map[string]receiver.State{}}
	receive := receiver.Handler(hook, func(state receiver.State) error {
		if s.rejects != nil && s.rejects(state) {
			return errors.New("the shop's database is down")
		}
		if state.Sequence > s.orders[state.OrderNo].Sequence {
			s.orders[state.OrderNo] = state
		}
		return nil
	})
	s.url = serve(t, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		assert.Contains(t, string(body), `"id":"`+r.Header.Get("Webhook-Id")+`"`)
		s.posts, r.Body = append(s.posts, r.Header.Get("Webhook-Id")), io.NopCloser(bytes.NewReader(body))
		receive(w, r)
	})
	return s
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func (s *shop) reject(which func(receiver.State) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rejects = which
}

func (s *shop) knows(c *attempt) (status string, posts int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.orders[c.OrderNo].OrderStatus, len(s.posts)
}

func (s *shop) mustKnow(c *attempt, status string, posts int) {
	c.t.Helper()
	c.Wait()
	gotStatus, gotPosts := s.knows(c)
	require.Equal(c.t, status, gotStatus)
	require.Equal(c.t, posts, gotPosts)
}

func TestEvents_ArriveAtOnceAndDispatchThenStops(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	shop := newShop(t)
	w := start(t, "toss", env("EVENTS_URL", shop.url))
	var c *attempt
	calls := w.aws.during(func() { c = w.paid(); w.Wait() })
	shop.mustKnow(c, "PAID", 1)
	require.Equal(t, []string{"GetItem", "Query", "PutItem"}, operations(matching(calls, madeBy("dispatch"))), "dispatch woke itself")
	require.Zero(t, w.pass(time.Hour).Due)
}

func TestEvents_ReconcileDeliversWhatDispatchDidNot(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	shop := newShop(t)
	w := start(t, "toss", env("EVENTS_URL", shop.url), withoutStream, withWebhooks)
	c := w.waiting() // as if each function died right after its state change
	w.succeedsAtGateway(w.gateway.Deposit(c.key))
	shop.mustKnow(c, "", 0)
	w.pass(time.Minute)
	w.pass(time.Minute)
	shop.mustKnow(c, "PAID", 2)
}

func TestEvents_ADeathAfterTheDeliveryRepeatsTheSameID(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	shop := newShop(t)
	w := start(t, "toss", env("EVENTS_URL", shop.url))
	w.aws.inject(always, func(c awsCall) bool { return c.function == "dispatch" && c.writes() }, denied)
	c := w.paid()
	w.pass(time.Minute)
	shop.mustKnow(c, "PAID", 2)
	require.Equal(t, []string{c.events().Events[0].ID, shop.posts[0]}, shop.posts)
}

func TestEvents_ARejectedOneHoldsUpNoOtherAndEndsAsACase(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	shop := newShop(t)
	shop.reject(func(state receiver.State) bool { return state.Sequence == 1 })
	w := start(t, "toss", env("EVENTS_URL", shop.url))
	c := w.paid()
	w.Wait()
	c.refund("r1", price).is(http.StatusOK)
	shop.mustKnow(c, "REFUNDED", 2)

	for range 10 {
		w.pass(time.Minute)
	}
	shop.mustKnow(c, "REFUNDED", 6) // after 1, 2, 4 and 8 minutes
	w.pass(71 * time.Hour)
	c.hasOpenCases()
	w.pass(time.Hour)
	c.hasOpenCases("undelivered_event")
	require.Zero(t, w.pass(24*time.Hour).Due)
	require.Equal(t, []int{1}, c.events().Undelivered)

	shop.reject(nil)
	w.call(post, c.path("/events/resend"), object{"sequence": 3}).is(http.StatusBadRequest)
	w.call(post, c.path("/events/resend"), object{"sequence": 1}).is(http.StatusOK)
	shop.mustKnow(c, "REFUNDED", 9) // the late first event does not undo the second
	c.hasOpenCases()
	require.Empty(t, c.events().Undelivered)
}

func TestEvents_AnUndeliverableOneCanBeWrittenOff(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	followed := make(chan struct{}, 10)
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { followed <- struct{}{} })
	w := start(t, "toss", env("EVENTS_URL", serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
	})))
	c := w.paid()
	w.pass(72 * time.Hour)
	require.Empty(t, followed, "a redirect was followed")
	c.resolve("noted").is(http.StatusOK)
	c.hasOpenCases()
	c.emitted("payment.completed")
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
		if c := w.paid(); i >= 2 && i < 8 {
			want = append(want, c.events().Events[0].ID)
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
