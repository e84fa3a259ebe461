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
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

// gildong is a buyer. The harness fails any test whose log has a part of him.
var gildong = object{"name": "홍길동", "phone": "010-2468-1357", "email": "gildong@example.com"}

func TestBuyer_IsFoundHoweverTypedAndStoredOnlyMasked(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	c := w.paid(object{"buyer": gildong, "reference": "cart-1"})
	w.paid(object{"buyer": object{"name": "홍갑동", "phone": "010-9999-1357", "email": "gina@example.com"}})
	require.Equal(t, wire.Buyer{Name: "홍*동", Phone: "010-****-1357", Email: "gi***@example.com"}, c.read().Buyer)
	for field, texts := range map[string][]string{
		"buyerName":  {"홍길동", "홍 길동", "홍길동 고객님", "이름: 홍길동"},
		"buyerPhone": {"01024681357", "010 2468 1357", "+82 10-2468-1357", "연락처 010.2468.1357", "홍길동 010-2468-1357", "01024681357(홍길동)"},
		"buyerEmail": {"GilDong@Example.com", "<gildong@example.com>", "홍길동 / gildong@example.com"},
	} {
		for _, text := range texts {
			require.Equal(t, []string{field + " " + c.OrderNo}, w.search(text), text)
		}
	}
	require.Equal(t, []string{c.OrderNo}, w.listOneByOne("buyer="+url.QueryEscape("+82 10 2468 1357")))

	again := orderBody().with(object{"reference": "cart-1", "buyer": object{"name": "홍 길동", "phone": "+821024681357", "email": "GILDONG@example.com"}})
	require.Equal(t, c.OrderNo, decode[wire.Order](w.call(post, "/orders", again).is(http.StatusCreated)).OrderNo)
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
	shown := w.log.String() + string(w.call(get, "/events", nil).Body) + string(w.call(get, c.path(""), nil).Body)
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

func TestSearch_FindsAVirtualAccount(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.waiting()
		w.waiting()
		account := c.read().Attempts[0].Account
		hyphenated := account.Number[:4] + "-" + account.Number[4:7] + "-" + account.Number[7:]
		for _, text := range []string{account.Number, hyphenated, account.Bank + " " + hyphenated, "가상계좌: " + account.Number + " (" + account.Bank + ")"} {
			require.Equal(t, []string{"accountNumber " + c.OrderNo}, w.search(text), text)
		}
	})
}

func TestSearch_FindsThePaymentOfACardTextMessage(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	message := func(kind, amount string) string {
		return "[Web발신]\n신한카드(1234)" + kind + " 홍*동\n" + amount + "원(일시불)" + w.Now().In(clock.KST).Format("01/02 15:04") + "\n한번상점\n누적50,000원"
	}
	earlier := w.paid(object{"amount": 23_400})
	w.clock.Advance(20 * time.Minute)
	c, approved := w.paid(object{"amount": 23_400}), message("승인", "23,400")
	w.order(object{"amount": 23_400}) // nobody tried to pay it
	w.paid(object{"amount": 50_000})
	w.clock.Advance(20 * time.Minute)
	require.Equal(t, []string{"amount " + c.OrderNo}, w.search(approved))
	require.Equal(t, []string{"amount " + c.OrderNo, "amount " + earlier.OrderNo}, w.search(message("승인", "23,400")), "none is at that time")
	onlyAmount := func(text string) bool {
		return decode[wire.Found](w.call(get, "/search?q="+url.QueryEscape(text), nil).is(http.StatusOK)).OnlyAmountMatches
	}
	require.False(t, onlyAmount(approved))
	require.True(t, onlyAmount(message("승인", "23,400")))
	require.True(t, onlyAmount(strings.Replace(approved, "승인", "승인취소", 1)), "nothing has been refunded")
	require.False(t, onlyAmount(message("승인", "23,400")+" 승인번호"+c.approvalNumber()))
	w.staff(actor.Viewer).post("/search", "q", message("승인", "23,400")).followed().says("금액만 같은 주문", earlier.OrderNo)
	require.Equal(t, []string{"approvalNumber " + c.OrderNo}, w.search("승인번호"+c.approvalNumber()))

	w.clock.Advance(48 * time.Hour)
	c.refund("r1", 3000).is(http.StatusOK)
	require.Equal(t, []string{"amount " + c.OrderNo}, w.search(message("승인취소", "3,000")))

	// The buyer's card shows a charge whose reply was lost.
	lost := w.order(object{"amount": 7700}).authenticate()
	lost.injectAlways(fakepg.LostReply, "")
	lost.confirm().is(http.StatusGatewayTimeout)
	require.Equal(t, []string{"amount " + lost.OrderNo}, w.search(message("승인", "7,700")))
}

func TestSearch_FindsASubscriptionAndACustomerWithNoOrder(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	find := func(text string) wire.Found {
		return decode[wire.Found](w.call(get, "/search?q="+url.QueryEscape(text), nil).is(http.StatusOK))
	}
	card := w.registered()
	require.Equal(t, []string{customerID}, find(" "+strings.ToUpper(customerID)).CustomerIDs)
	s := card.subscribe(object{"reference": "club-7"})
	found := find("“CLUB-7”").Subscriptions
	require.Len(t, found, 1)
	require.Equal(t, s.id, found[0].SubscriptionID)
	require.Equal(t, []string{customerID}, find(customerID).CustomerIDs)
}

// listOneByOne is list with one order on each page, to show that pagination repeats no order.
func (w *world) listOneByOne(query string) []string {
	w.t.Helper()
	return w.list("limit=1&" + query)
}
