package tests

import (
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/web/wire"
)

const (
	unknownKey  = "INVALID_BILL_KEY_REQUEST"
	issuerError = "FAILED_CARD_COMPANY_RESPONSE"
)

func TestRenewal_AnUnclearErrorIsUnknownForHalfAnHour(t *testing.T) {
	t.Parallel()
	for code, then := range map[string]string{
		"A_CODE_THAT_NO_LIST_HAS":           "PAST_DUE",
		issuerError:                         "PAST_DUE",
		"FAILED_INTERNAL_SYSTEM_PROCESSING": "ACTIVE",
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			m := start(t, "toss").member()
			m.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCharge, Code: code, Times: fakepg.Always})
			m.tickAt("04-14 09:00")
			m.tickAt("04-14 09:29")
			m.hasStatusAndCharges("ACTIVE", "03-14")
			require.NotEmpty(t, m.read().OpenCharge)

			m.tickAt("04-14 09:31")
			m.hasStatusAndCharges(then, "03-14")
			require.Empty(t, m.read().OpenCharge)
			require.Equal(t, code, m.read().GatewayCode)
			m.card.is("ACTIVE")
		})
	}
}

func TestRenewal_AChargeThatLandedBehindAnIssuersErrorIsKept(t *testing.T) {
	t.Parallel()
	m := start(t, "toss").member()
	m.addFault(fakepg.Fault{Kind: fakepg.FailAfter, Op: fakepg.OpCharge, Code: issuerError})
	m.tickAt("04-14 09:00")
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")
	m.emitted("renewed", "renewed")
}

func TestRenewal_AFailureThatOnlyALookUpShows(t *testing.T) {
	t.Parallel()
	for code, then := range map[string][2]string{
		"A_CODE_THAT_NO_LIST_HAS":  {"PAST_DUE", "ACTIVE"},
		unknownKey:                 {"PAST_DUE", "ACTIVE"},
		stoppedCard:                {"PAST_DUE", "FAILED"},
		"NOT_MATCHES_CUSTOMER_KEY": {"ACTIVE", "ACTIVE"},
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			m := start(t, "toss").member()
			m.gateway.SetQuirks(faketoss.ShowsDeclinedCharges)
			m.card.declines(code)
			m.injectFault(fakepg.LostReply, fakepg.OpCharge)
			m.tickAt("04-14 09:00")
			m.hasStatusAndCharges(then[0], "03-14")
			require.Equal(t, code, m.read().GatewayCode)
			m.card.is(then[1])
		})
	}
}

func TestRenewal_AnHourOfUnknownKeysCostsOneTry(t *testing.T) {
	t.Parallel()
	m := start(t, "toss").member()
	m.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCharge, Code: unknownKey, Times: fakepg.Always})
	m.tickAt("04-14 09:00")
	m.hasStatusAndCharges("PAST_DUE", "03-14")
	m.card.is("ACTIVE")

	m.gateway.Heal()
	m.tickAt("04-15 09:01")
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-15")
}

func TestCard_ItsDeletionReachesItsSubscription(t *testing.T) {
	t.Parallel()
	m := start(t, "toss").member()
	m.notify(faketoss.BillingDeleted(m.card.atGateway().BillingKey, m.clock.Now()))
	m.Wait()
	m.card.emitted("card.registered", "card.deletion_reported")
	require.Equal(t, "04-14 09:00", inKorea(m.read().NextChargeAt), "a report alone proves nothing")

	m.card.delete().is(http.StatusOK)
	shown := m.read()
	require.Zero(t, shown.NextChargeAt)
	require.Equal(t, "04-21 09:00", inKorea(shown.EndsAt))
	m.tickAt("04-07 09:00")
	m.emitted("renewed", "updated")
}

func TestSubscription_ListsAndResendsItsEvents(t *testing.T) {
	t.Parallel()
	var posts atomic.Int64
	m := start(t, "toss", env("EVENTS_URL", serve(t, func(http.ResponseWriter, *http.Request) { posts.Add(1) }))).member()
	m.cancel("now").is(http.StatusOK)
	first := decode[wire.Events](m.call(get, m.path("/events?limit=1"), nil).is(http.StatusOK))
	second := decode[wire.Events](m.call(get, m.path("/events?cursor="+*first.NextCursor), nil).is(http.StatusOK))
	require.EqualValues(t, "subscription.renewed", first.Events[0].Type)
	require.EqualValues(t, "subscription.ended", second.Events[0].Type)
	require.Nil(t, second.NextCursor)
	m.call(get, "/subscriptions/sub_"+strings.Repeat("A", 26)+"/events", nil).is(http.StatusNotFound)

	m.Wait()
	posts.Store(0)
	m.change("/events/resend", object{"sequence": 3}).is(http.StatusBadRequest)
	m.change("/events/resend", object{"sequence": 2}).is(http.StatusOK)
	require.EqualValues(t, 1, posts.Load())
	m.change("/events/resend", nil).is(http.StatusOK)
	require.EqualValues(t, 3, posts.Load())
}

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
