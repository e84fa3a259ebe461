package tests

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/web/wire"
)

func TestPeriodsOrder_IsFoundByItsReference(t *testing.T) {
	t.Parallel()
	m := start(t, "toss").member()
	first := m.latest()
	require.Equal(t, m.id+"/1", first.Reference)
	found := m.list("reference=" + url.QueryEscape(first.Reference))
	require.Len(t, found, 1)

	searched := decode[wire.Found](m.call(get, "/search?q="+url.QueryEscape(strings.ToLower(first.Reference)), nil).is(http.StatusOK))
	require.Len(t, searched.Matches, 1)
	require.Equal(t, first.OrderNo, searched.Matches[0].Order.OrderNo)
	m.staff(actor.Viewer).get("/search?q=" + url.QueryEscape(first.Reference)).followed().says(first.Attempts[0].PaymentKey)
}

func TestPeriodsOrder_ShowsItsCredit(t *testing.T) {
	t.Parallel()
	m := start(t, "toss").member()
	old := m.latest()
	m.jumpTo("03-24 09:00")
	m.change("/plan", object{"changeId": "up", "when": "now", "amount": 19_900, "consentedAt": m.clock.Now().Format(time.RFC3339)}).is(http.StatusOK)

	// 21 of the period's 31 days are unused, which is 6,707 of 9,900 won.
	shown := decode[map[string]any](m.call(get, old.path(""), nil).is(http.StatusOK))
	require.Equal(t, map[string]any{"orderNo": m.read().OrderNo, "amount": 6707.0, "taxFreeAmount": 0.0}, shown["credit"])
	left, _ := old.read().Left()
	require.EqualValues(t, 3193, left)
	refused := m.call(post, old.path("/refunds"), object{"refundId": "all", "amount": fee, "reason": "환불"}).is(http.StatusUnprocessableEntity)
	require.Contains(t, decode[wire.Problem](refused).Detail, "6707 won was credited to order "+m.read().OrderNo)
}

func TestSubscription_APeriodIsAnOrderThatOnlyItMayPayOrClose(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	first := m.latest()
	require.Equal(t, []string{first.OrderNo}, w.list("customerId="+customerID))
	first.refund("r1", fee).is(http.StatusOK)
	w.order(object{"reference": m.id + "/2"}) // a shop's reference is apart from the periods'

	m.card.declines(lowFunds)
	w.tickAt("04-14 09:00")
	m.hasStatusAndCharges("PAST_DUE", "03-14", "03-14 returned")
	require.Equal(t, lowFunds, m.read().GatewayCode)
	owed := m.latest()
	w.call(post, "/payments/prepare", object{"orderNo": owed.OrderNo}).is(http.StatusGone, "subscription_order")
	w.call(post, owed.path("/cancel"), nil).is(http.StatusGone, "subscription_order")
	owed.charge("by hand", w.registered()).is(http.StatusGone, "subscription_order")

	m.card.declines("")
	w.tick(day)
	m.hasStatusAndCharges("ACTIVE", "03-14", "03-14 returned", "04-15")
	require.Equal(t, owed.OrderNo, m.latest().OrderNo)
}
