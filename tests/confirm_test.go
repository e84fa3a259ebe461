package tests

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

func TestConfirm_PaysOnceAndReplaysForEver(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order().authenticate()
		require.Regexp(t, `^SHOP-900314090000-[0-9A-F]{4}_1$`, c.id)

		var first, again reply
		calls := w.aws.during(func() { first = c.confirm().is(http.StatusOK) })
		require.Equal(t, []string{"GetItem", "TransactWriteItems", "TransactWriteItems"}, operations(calls))
		require.False(t, first.Replayed())
		said := decode[wire.Confirmed](first)
		require.Equal(t, "COMPLETED", string(said.Status))
		require.Equal(t, c.key, said.PaymentKey)
		require.True(t, said.ApprovedAt.Equal(w.clock.Now()))
		c.ends("PAID", price)

		c.refund("all", price).is(http.StatusOK)
		w.pass(400 * 24 * time.Hour)
		calls = w.aws.during(func() { again = c.confirmWith(object{"amount": price}).is(http.StatusOK) })
		require.Equal(t, []string{"GetItem"}, operations(calls))
		require.Equal(t, string(first.Body), string(again.Body))
		require.True(t, again.Replayed())
		require.Equal(t, 1, c.calls(fakepg.OpApprove))
	})
}

func TestConfirm_FiftyAtOnceSendOneApproval(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order().authenticate()
		answers := map[string]int{}
		for _, r := range together(50, func(int) reply { return c.confirm() }) {
			if r.Status != http.StatusConflict {
				answers[string(r.is(http.StatusOK).Body)]++
			}
		}
		require.Len(t, answers, 1)
		require.Equal(t, 1, c.calls(fakepg.OpApprove))
		c.ends("PAID", price)
		c.emitted("payment.completed")
	})
}

func TestConfirm_WhileOneRunsTheOthersAreAnsweredAtOnce(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		s := w.order()
		c, other := s.authenticate(), s.authenticate()
		slow := c.inject(fakepg.Late, fakepg.OpApprove)
		first := inBackground(c.confirm)
		<-slow.Struck

		c.confirm().is(http.StatusConflict, "in_progress")
		other.confirm().is(http.StatusConflict, "in_progress")
		c.confirmWith(c.withPaymentKey(other.key)).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
		s.prepare().is(http.StatusConflict, "in_progress")
		w.call(post, s.path("/cancel"), nil).is(http.StatusConflict, "in_progress")

		slow.Release()
		first().is(http.StatusOK)
		other.confirm().is(http.StatusGone, "order_paid")
		s.ends("PAID", price)
		require.Equal(t, 1, s.calls(fakepg.OpApprove))
	})
}

func TestConfirm_TwoAttemptsTogetherChargeOnce(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(_ *testing.T, w *world) {
		for range 5 {
			s := w.order()
			cards := []*attempt{s.authenticate(), s.at("toss").authenticate(), s.at("nicepay").authenticate()}
			together(6, func(i int) reply { return cards[i%3].confirm() })
			s.ends("PAID", price)
		}
	})
}

func TestConfirm_RefusesBeforeAnyGatewayCall(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		c, other := w.order().authenticate(), w.paid()
		c.confirmWith(object{"amount": price - 1}).is(http.StatusUnprocessableEntity, "amount_mismatch")
		c.confirmWith(c.withPaymentKey(other.key)).is(http.StatusUnprocessableEntity, "payment_key_used")
		c.confirmWith(c.withPaymentKey("../orders")).is(http.StatusBadRequest, "invalid_request")
		other.asBuyer(post, "/payments/confirm", c.fields).is(http.StatusUnauthorized, "unauthorized")
		if w.isToss() {
			require.Contains(t, c.confirmWith(object{"paymentType": "BRANDPAY"}).is(http.StatusBadRequest).Problem().Detail, "BRANDPAY")
		} else {
			c.confirmWith(object{"signature": strings.Repeat("0", 64)}).is(http.StatusUnprocessableEntity, "bad_signature")
			c.confirmWith(object{"clientId": "S2_other"}).is(http.StatusUnprocessableEntity, "bad_signature")
			c.confirmWith(object{"authResultCode": "I002"}).is(http.StatusBadRequest)
			c.confirmWith(object{"tid": "netcancel"}).is(http.StatusBadRequest)
		}
		require.Len(t, w.gateway.Calls(""), 1, "only the other order's approval")

		c.confirm().is(http.StatusOK)
		c.confirmWith(c.withPaymentKey("another")).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
		c.confirmWith(object{"amount": price + 1}).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
		c.ends("PAID", price)
		other.ends("PAID", price)
	})
}

func TestConfirm_DeclinedHereThenPaidThere(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order().authenticate()
		c.inject(fakepg.Decline, fakepg.OpApprove)
		declined := c.confirm().is(http.StatusPaymentRequired, "payment_failed")
		require.Equal(t, w.gateway.Codes().Declined, declined.Problem().GatewayCode)
		require.NotEmpty(t, declined.Problem().GatewayMessage)
		c.ends("OPEN")

		c.at(w.otherGateway()).authenticate().confirm().is(http.StatusOK)
		again := c.confirm().is(http.StatusPaymentRequired)
		require.Equal(t, declined.Body, again.Body)
		require.True(t, again.Replayed())
		c.ends("PAID", price)
		c.emitted("payment.failed", "payment.completed")
	})
}

// Each side's write is held until the other has finished, so both orders of the race occur.
func TestConfirm_RacingACancelOrAnExpiry(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(_ *testing.T, w *world) {
		cancel := func(c *attempt) func() reply { return func() reply { return w.call(post, c.path("/cancel"), nil) } }
		read := func(c *attempt) func() reply { return func() reply { return w.call(get, c.path(""), nil) } }
		race := func(loser func() reply, loserWrites string, winner func()) reply {
			arrival, release := w.aws.hold(writing(loserWrites))
			answer := inBackground(loser)
			arrival()
			winner()
			release()
			return answer()
		}

		c := w.order().authenticate()
		race(c.confirm, "IN_PROGRESS", func() { cancel(c)().is(http.StatusOK) }).is(http.StatusGone, "order_canceled")
		c.ends("CANCELED")

		c = w.order().authenticate()
		race(cancel(c), "CANCELED", func() { c.confirm().is(http.StatusOK) }).is(http.StatusGone, "order_paid")
		c.ends("PAID", price)

		c = w.order(object{"expiresInSeconds": 1}).authenticate()
		race(c.confirm, "IN_PROGRESS", func() { w.pass(time.Second) }).is(http.StatusGone, "order_expired")
		c.ends("EXPIRED")

		// The confirm runs on a machine whose clock is a second behind.
		c = w.order(object{"expiresInSeconds": 1}).authenticate()
		w.clock.Advance(time.Second)
		race(read(c), "EXPIRED", func() { w.clock.Advance(-time.Second); c.confirm().is(http.StatusOK) }).is(http.StatusOK)
		c.ends("PAID", price)
	})
}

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
	// The low 16 bits make the number, and the high ones the ids.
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

func TestPrepare(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	s := w.order(object{"orderName": `"특가" 제주 한라봉|감귤 선물세트 10kg`, "taxFreeAmount": 5000})
	keyed := client.Client{Credential: s.CheckoutToken, Header: http.Header{"Idempotency-Key": {"k1"}}}
	first := w.callAs(keyed, post, "/payments/prepare", object{"orderNo": s.OrderNo}).is(http.StatusOK)
	returnURL := func(gateway, n string) string {
		return w.URL + "/return/" + gateway + "/" + s.OrderNo + n + "/" + s.CheckoutToken
	}
	require.Equal(t, map[string]any{
		"orderId": s.OrderNo + "_1", "orderName": s.Name, "taxFreeAmount": 5000.0, "amount": map[string]any{"currency": "KRW", "value": 15000.0},
		"successUrl": returnURL("toss", "_1"), "failUrl": returnURL("toss", "_1"),
	}, decode[wire.Prepared](first).Window.Request)
	require.Equal(t, map[string]any{
		"clientId": "S2_hanbeon_sandbox", "orderId": s.OrderNo + "_2", "amount": 15000.0, "taxFreeAmt": 5000.0,
		"goodsName": "-특가- 제주 한라봉-감귤 선물", "returnUrl": returnURL("nicepay", "_2"),
	}, decode[wire.Prepared](s.at("nicepay").prepare()).Window.Request)

	again := w.callAs(keyed, post, "/payments/prepare", object{"orderNo": s.OrderNo}).is(http.StatusOK)
	require.Equal(t, first.Body, again.Body)
	require.True(t, again.Replayed())
	w.callAs(keyed, post, "/payments/prepare", object{"orderNo": s.OrderNo, "gateway": "nicepay"}).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
	s.prepare(object{"gateway": "paypal"}).is(http.StatusBadRequest)

	for n := 3; n <= 20; n++ {
		require.Equal(t, n, decode[wire.Prepared](s.prepare().is(http.StatusOK)).AttemptNumber)
	}
	s.prepare().is(http.StatusGone, "too_many_attempts")
}

func TestAuthorization(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", env("API_KEY", "sandbox-api-key the-next-key"))
	c, other := w.paid(), w.order()
	fill := strings.NewReplacer("{orderNo}", c.OrderNo, "{pgOrderId}", c.id, "{number}", "1", "{day}", "2090-03-13", "{month}", "2090-03")
	for path, item := range spec().Paths.Map() {
		for method, operation := range item.Operations() {
			wrong := []string{"", "wrong", c.OrderNo, other.CheckoutToken}
			if operation.Security == nil {
				wrong = append(wrong, c.CheckoutToken)
			} else if len(*operation.Security) == 0 {
				continue
			}
			body := c.fields
			switch path {
			case "/payments/prepare", "/payments/cash-receipt":
				body = object{"orderNo": c.OrderNo}
			case "/subscriptions/{subscriptionId}/page":
				body = object{"action": "cancel", "stamp": "1", "requestId": "request-1"}
			}
			for _, credential := range wrong {
				w.callAs(client.Client{Credential: credential}, method, fill.Replace(path), body).is(http.StatusUnauthorized)
			}
		}
	}
	const absent = "/payments/SHOP-900314090000-0000_1"
	require.Equal(t, other.asBuyer(get, "/payments/"+c.id, nil).Body, other.asBuyer(get, absent, nil).Body, "existence leaks")
	w.call(get, absent, nil).is(http.StatusNotFound, "not_found")
	w.callAs(client.Client{Credential: "the-next-key"}, get, c.path(""), nil).is(http.StatusOK)
}

func TestLogs_CarryTheIDs(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.stuck()
	w.callAs(client.Client{}, get, "/return/toss/"+c.id+"/"+c.CheckoutToken, nil).is(http.StatusOK)
	w.pass(stuckAfter)
	seen := map[any]bool{}
	for _, line := range w.lines() {
		require.NotEmpty(t, line["requestId"], line)
		if line["orderNo"] == c.OrderNo && line["pgOrderId"] == c.id {
			seen[line["msg"]] = true
		}
	}
	require.Subset(t, seen, map[any]bool{"request": true, "gateway call": true, "payment.net_canceled": true})
}
