package tests

import (
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/web/wire"
)

func TestOrders_OneLiveOrderForEachReference(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	body := orderBody().with(object{"metadata": object{"cart": "7", "memo": ""}})
	replies := together(8, func(int) reply { return w.call(post, "/orders", body) })
	for _, r := range replies {
		require.Equal(t, string(replies[0].Body), string(r.is(http.StatusCreated).Body))
	}
	require.Len(t, slices.DeleteFunc(slices.Clone(replies), reply.Replayed), 1)
	w.call(post, "/orders", body.with(object{"amount": 1})).is(http.StatusUnprocessableEntity, "idempotency_mismatch")

	first := &sale{w, decode[wire.Order](replies[0])}
	require.Empty(t, first.read().CheckoutToken)
	require.False(t, w.call(post, first.path("/cancel"), nil).is(http.StatusOK).Replayed())
	require.True(t, w.call(post, first.path("/cancel"), nil).is(http.StatusOK).Replayed())
	first.prepare().is(http.StatusGone, "order_canceled")
	first.emitted("order.canceled")

	second := w.order(body, object{"amount": 2000})
	w.clock.Advance(30 * time.Minute) // no reconcile run has expired it yet
	third := w.order(body)
	second.emitted("order.expired")
	w.call(post, second.path("/cancel"), nil).is(http.StatusGone, "order_expired")
	require.Equal(t, []string{third.OrderNo, second.OrderNo, first.OrderNo}, w.list("reference="+first.Reference+"&limit=2"))
}

func TestOrders_ACollidingNumberIsDrawnAgain(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	var draws, collideUntil atomic.Uint64
	// The low 16 bits of a random number go into the order number, and the high bits into the other ids.
	w.clock.Rand = func() uint64 {
		n := draws.Add(1)
		if n <= collideUntil.Load() {
			return n << 32
		}
		return n<<32 | n
	}
	collideUntil.Store(1)
	first := w.order()
	collideUntil.Store(draws.Load() + 1)
	var second *sale
	require.Equal(t, 2, writes(w.aws.during(func() { second = w.order() })))
	require.NotEqual(t, first.OrderNo, second.OrderNo)
	require.Equal(t, first.Reference, first.read().Reference)
}

func TestReturnURL_MayOpenAnAppButRunNothing(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	for _, url := range []string{"myshop://paid", "com.example.shop:/paid?a=1"} {
		require.Equal(t, url, w.order(object{"returnUrl": url}).ReturnURL)
	}
	for _, url := range []string{"javascript://%0Aalert(1)", "JavaScript://x", "data:/text", "file:///etc", "intent://x#Intent;end", "shop.example:8080/done", "https:/done", "htps://shop.example"} {
		w.call(post, "/orders", orderBody().with(object{"returnUrl": url})).is(http.StatusBadRequest)
	}
}
