package tests

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

// gildong is a buyer. The harness fails any test whose log has his name, phone number or e-mail address.
var gildong = object{"name": "홍길동", "phone": "010-2468-1357", "email": "gildong@example.com"}

func TestBuyer_IsFoundHoweverTypedAndStoredOnlyMasked(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	a := w.paid(object{"buyer": gildong, "reference": "cart-1"})
	w.paid(object{"buyer": object{"name": "홍갑동", "phone": "010-9999-1357", "email": "gina@example.com"}})
	require.Equal(t, wire.Buyer{Name: "홍*동", Phone: "010-****-1357", Email: "gi***@example.com"}, a.read().Buyer)
	for field, texts := range map[string][]string{
		"buyerName":  {"홍길동", "홍 길동", "홍길동 고객님", "이름: 홍길동"},
		"buyerPhone": {"01024681357", "010 2468 1357", "+82 10-2468-1357", "연락처 010.2468.1357", "홍길동 010-2468-1357", "01024681357(홍길동)"},
		"buyerEmail": {"GilDong@Example.com", "<gildong@example.com>", "홍길동 / gildong@example.com"},
	} {
		for _, text := range texts {
			require.Equal(t, []string{field + " " + a.OrderNo}, w.search(text), text)
		}
	}
	require.Equal(t, []string{a.OrderNo}, w.listOneByOne("buyer="+url.QueryEscape("+82 10 2468 1357")))

	again := orderBody().with(object{"reference": "cart-1", "buyer": object{"name": "홍 길동", "phone": "+821024681357", "email": "GILDONG@example.com"}})
	require.Equal(t, a.OrderNo, decode[wire.Order](w.call(post, "/orders", again).is(http.StatusCreated)).OrderNo)
	w.call(post, "/orders", again.with(object{"buyer": object{"name": "홍갑동"}})).is(http.StatusUnprocessableEntity, "idempotency_mismatch")

	digests := payment.Contact{Name: "홍길동", Phone: "01024681357", Email: "gildong@example.com"}.Digests(sandbox.BuyerKey)
	var written strings.Builder
	for _, call := range w.aws.all() {
		if call.writes() {
			written.Write(call.body)
		}
	}
	require.Contains(t, written.String(), digests.Phone)
	require.NotRegexp(t, `길동|2468-?1357|gildong`, written.String())
	shown := w.log.String() + string(w.call(get, "/events", nil).Body) + string(w.call(get, a.path(""), nil).Body)
	for _, digest := range []string{digests.Name, digests.Phone, digests.Email} {
		require.NotContains(t, shown, digest)
	}
}

func TestBuyer_KeyIsReadOnlyForABuyerAndCanBeRotated(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", env("BUYER_KEY_SECRET_ID", newSecret(t, "BuyerKeySecret", "first")))
	require.False(t, slices.ContainsFunc(w.aws.during(func() { w.paid() }), readsSecret))

	// While the key cannot be read, sales go on, and a search does not claim that there is no such buyer.
	struck := w.aws.inject(3, readsSecret, denied)
	unsearchable := w.order(object{"buyer": gildong})
	require.Equal(t, "홍*동", unsearchable.Buyer.Name)
	w.call(get, "/search?q=01024681357", nil).is(http.StatusServiceUnavailable)
	require.Len(t, w.search(unsearchable.OrderNo), 1)
	require.Equal(t, 3, struck())

	old := w.order(object{"buyer": gildong, "reference": "cart-1"})
	rotated := w.redeployed(env("BUYER_KEY", "second first"))
	require.Equal(t, old.OrderNo, rotated.order(object{"buyer": gildong, "reference": "cart-1"}).OrderNo)
	w.clock.Advance(time.Second)
	newer := rotated.order(object{"buyer": gildong})
	require.Equal(t, []string{"buyerName " + newer.OrderNo, "buyerName " + old.OrderNo}, rotated.search("홍길동"))
	require.Equal(t, []string{"buyerName " + newer.OrderNo}, w.redeployed(env("BUYER_KEY", "second")).search("홍길동"))
}
