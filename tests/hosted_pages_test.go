package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/memberpage"
	"hanbeon/shared/web/wire"
)

func TestJoinPage_ADeclineOffersAnotherCardAndTheMemberPaysOnce(t *testing.T) {
	t.Parallel()
	v := start(t, "toss").joiner()
	v.request(post, v.press("card").with(object{"consent": false})).is(http.StatusBadRequest, "invalid_request")

	first, back := v.enterCard()
	back.sees(memberpage.StateRegistering)
	v.addFault(fakepg.Fault{Kind: fakepg.Decline, Op: fakepg.OpCharge, Code: lowFunds})
	first.confirm().is(http.StatusOK)
	require.Contains(t, back.sees(memberpage.StateJoinDeclined).ReturnURL, "result=failed&code=payment_failed")
	require.False(t, v.read().Entitled)

	second, back := back.enterCard()
	stale := v.press("card")
	second.confirm().is(http.StatusOK)
	require.Contains(t, back.sees(memberpage.StateJoined).ReturnURL, "result=joined")
	require.True(t, v.send(stale).Refused, "a second tab must not join again")
	require.Empty(t, v.sees(memberpage.StateJoined).Actions)
	v.hasStatusAndCharges("ACTIVE", "03-14")

	require.Equal(t, v.id, second.read().SubscriptionID)
	_, events := v.billingEvents(second.CardID)
	require.Empty(t, events, "a shop's handler of card.registered would start a second subscription")
}

func TestHostedCard_ThatRegistersLateIsUsedWithNobodyWaiting(t *testing.T) {
	t.Parallel()
	v := start(t, "toss").joiner()
	card, _ := v.enterCard()
	v.injectFault(fakepg.LostReply, fakepg.OpIssue)
	card.confirm().is(http.StatusGatewayTimeout)
	require.Empty(t, v.sees(memberpage.StateRegistering).Actions)

	v.tick(time.Minute)
	v.sees(memberpage.StateJoined)
	v.hasStatusAndCharges("ACTIVE", "03-14")
}

func TestHostedCard_OfCrossingReplacementsTheLastChoiceIsUsed(t *testing.T) {
	t.Parallel()
	v := start(t, "toss").member().visit()
	// The order of opening the windows does not count.
	last, _ := v.enterCard()
	earlier, earlierPage := v.enterCard()
	v.injectFault(fakepg.LostReply, fakepg.OpIssue)
	earlier.confirm().is(http.StatusGatewayTimeout)
	v.pass(time.Second)
	last.confirm().is(http.StatusOK)

	v.tick(time.Minute)
	earlier.is("ACTIVE")
	require.Equal(t, last.CardID, v.read().CardID)
	require.Contains(t, earlierPage.sees(memberpage.StateCardFailed).Message, "나중에 선택한 카드")
}

func TestMemberPage_ReplacesAnOverLimitCardThoughTheLinkExpiresInTheWindow(t *testing.T) {
	t.Parallel()
	m := start(t, "toss").member()
	m.card.declines(lowFunds)
	m.tick(31 * 24 * time.Hour)
	v := m.visit()

	retry := v.press("retry")
	for range 2 {
		v.send(retry)
		v.sees(memberpage.StatePastDue)
	}
	require.Equal(t, 3, m.sent(fakepg.OpCharge), "the first charge, the renewal and one retry")

	m.pass(50 * time.Minute)
	card, back := v.enterCard()
	m.pass(20 * time.Minute)
	card.confirm().is(http.StatusOK)
	view := back.sees(memberpage.StateCardChanged)
	require.Contains(t, view.Message, "9,900원이 결제되었습니다")
	require.Empty(t, view.Home)
	v.sees(memberpage.StateExpired)
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")
}

func TestHostedPages_ShowTheShopsName(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	require.Equal(t, "한번상점", w.joiner().sees(memberpage.StateJoin).Shop)
	require.Equal(t, "한번상점", w.member().visit().sees(memberpage.StateActive).Shop)
}

func TestMemberPage_PausesAndResumes(t *testing.T) {
	t.Parallel()
	m := start(t, "toss").member()
	v := m.visit(object{"allowPause": true})
	require.Equal(t, memberpage.StatePausePlanned, v.send(v.press("pause")).State)
	m.tick(40 * 24 * time.Hour)

	v = m.visit()
	v.send(v.press("resume"))
	require.Len(t, v.sees(memberpage.StateActive).Receipts, 2)
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-23")
}

func TestLink_OpensOnlyItsOwnPage(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	v, other := w.member().visit(), w.member(object{"reference": "other"})
	card, _ := v.enterCard()
	as := client.Client{Credential: v.token}
	for _, path := range []string{other.path("/page"), v.path(""), card.path("/notice"), "/subscriptions/sub_none/page"} {
		w.callAs(as, get, path, nil).is(http.StatusUnauthorized)
	}
	w.callAs(as, post, v.path("/link"), nil).is(http.StatusUnauthorized)
	w.callAs(client.Client{Credential: card.CheckoutToken}, get, other.path("/page?cardId="+card.CardID), nil).is(http.StatusUnauthorized)
	w.call(post, v.path("/link"), object{"returnUrl": "shop.example"}).is(http.StatusBadRequest)
}

func TestHostedCard_ARepeatedRequestGetsTheSameWindow(t *testing.T) {
	t.Parallel()
	v := start(t, "toss").joiner()
	request := v.press("card")
	first := decode[wire.OpenWindow](v.request(post, request).is(http.StatusOK))
	require.NotEmpty(t, first.WindowURL)
	require.Equal(t, first, decode[wire.OpenWindow](v.request(post, request).is(http.StatusOK)))
}

func TestMemberPage_ShowsRefundsAndMakesFewStoreCalls(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	join := w.joiner()
	w.Wait() // dispatch reads the new subscription, and its call must not be counted
	calls := func(do func()) []string { return operations(w.aws.during(do)) }
	require.Empty(t, calls(func() { w.callAs(client.Client{}, get, join.path("/join/"+join.token), nil).is(http.StatusOK) }))
	require.Equal(t, []string{"GetItem"}, calls(func() { join.sees(memberpage.StateJoin) }))
	request := join.press("card")
	require.Equal(t, []string{"GetItem", "GetItem", "TransactWriteItems"}, calls(func() { join.send(request) }))

	card, back := join.enterCard()
	card.confirm().is(http.StatusOK)
	w.Wait()
	require.Equal(t, []string{"GetItem", "GetItem"}, calls(func() { back.sees(memberpage.StateJoined) }))
	for range 6 {
		w.tick(31 * 24 * time.Hour)
	}
	join.latest().refund("part", 3_000).is(http.StatusOK)
	v := join.visit()
	w.Wait()
	var view memberpage.View
	require.Equal(t, []string{"GetItem", "GetItem", "BatchGetItem"}, calls(func() { view = v.sees(memberpage.StateActive) }))
	require.Equal(t, "3,000원 환불", view.Receipts[0].Note)
	require.Len(t, view.Receipts, 6)
	require.True(t, view.HasOlder)
	v.query = "?older=true"
	require.Len(t, v.sees(memberpage.StateActive).Receipts, 7)
}

func TestMemberPage_OnHoldAllowsOnlyACancel(t *testing.T) {
	t.Parallel()
	m := start(t, "toss").member()
	m.pass(time.Minute)
	m.restoreFrom(m.backUp())
	v := m.visit(object{"allowPause": true})
	require.Len(t, v.sees(memberpage.StateOnHold).Actions, 1)
	require.True(t, v.send(v.press("card")).Refused)
	require.False(t, v.send(v.press("cancel")).Refused)
	require.Equal(t, "period_end", string(m.read().Cancel))
}
