package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
)

func TestCard_IsRegisteredOnceHoweverOftenItIsConfirmed(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	c := w.newCard(object{"reference": "가입"})
	again := w.call(post, "/cards", cardBody().with(object{"reference": "가입"})).is(http.StatusCreated)
	require.True(t, again.Replayed())
	require.Equal(t, c.Card, decode[wire.Card](again))
	w.call(post, "/cards", object{"reference": "가입", "customerId": "another"}).is(http.StatusUnprocessableEntity, "idempotency_mismatch")

	for _, r := range together(8, func(int) reply { return c.confirm() }) {
		require.Contains(t, []int{http.StatusOK, http.StatusConflict}, r.Status)
	}
	require.True(t, c.confirm().is(http.StatusOK).Replayed())
	c.confirm(object{"authKey": "another"}).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
	require.Equal(t, 1, w.sent(fakepg.OpIssue))
	c.emitted("card.registered")

	w.registered(object{"customerId": "Member-1"})
	listed := decode[wire.Cards](w.call(get, "/cards?customerId="+customerID, nil).is(http.StatusOK)).Cards
	require.Equal(t, []wire.Card{c.read()}, listed)
	require.Equal(t, "신한", listed[0].Details.Issuer)
	require.Empty(t, listed[0].CheckoutToken)
}

func TestCard_OpensOnlyToItsOwnToken(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c, other := w.newCard(), w.newCard()
	asBuyer := client.Client{Credential: c.CheckoutToken}
	w.callAs(asBuyer, post, other.path("/confirm"), object{"authKey": other.authKey, "customerKey": other.Window.CustomerKey}).is(http.StatusUnauthorized)
	w.callAs(asBuyer, post, c.path("/delete"), nil).is(http.StatusUnauthorized)
	w.callAs(asBuyer, post, "/subscriptions", c.terms()).is(http.StatusUnauthorized)
	w.callAs(client.Client{}, get, other.path("/return/"+c.CheckoutToken), nil).is(http.StatusUnauthorized)
	c.confirm(object{"customerKey": other.Window.CustomerKey}).is(http.StatusBadRequest)
	require.Zero(t, writes(w.aws.during(func() {
		w.callAs(client.Client{}, get, c.path("/return/"+c.CheckoutToken+"?authKey=a&customerKey="+c.Window.CustomerKey), nil).is(http.StatusOK)
	})))
	require.Empty(t, w.gateway.Calls(""))

	// Another buyer's authKey saves no card here.
	c.confirm(object{"authKey": other.authKey}).is(http.StatusPaymentRequired, "registration_failed")
	other.confirm().is(http.StatusOK)
}

func TestCard_AnIssueWhoseReplyIsLostIsRecoveredWithNobodyWaiting(t *testing.T) {
	t.Parallel()
	for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.LostReply, fakepg.Garbage, fakepg.Throttle, fakepg.RefuseKeys, fakepg.Crash} {
		w := start(t, "toss")
		c, fault := w.newCard(), w.injectFault(kind, fakepg.OpIssue)
		require.False(t, c.confirm().Final(), kind)
		<-fault.Struck
		w.tick(lockLease)
		c.bill().charge("first", c).is(http.StatusOK)
		require.Len(t, w.gateway.Cards(), 1, kind)
	}
}

func TestCard_ThatCannotBeRecoveredFailsAndFreesItsReference(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.gateway.SetQuirks(faketoss.ForgetsIssues)
	lost, abandoned := w.newCard(object{"reference": "가입"}), w.newCard()
	w.injectFault(fakepg.LostReply, fakepg.OpIssue)
	lost.confirm().is(http.StatusGatewayTimeout, "outcome_unknown")
	lost.confirm().is(http.StatusPaymentRequired, "registration_failed")
	lost.emitted()
	require.NotEqual(t, lost.CardID, w.registered(object{"reference": "가입"}).CardID)

	w.clock.Advance(time.Hour)
	require.Equal(t, "EXPIRED", abandoned.confirm().is(http.StatusPaymentRequired).Problem().GatewayCode)
}

func TestCard_IsDeletedHereAndAtTheGateway(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	c := w.registered()
	w.injectFault(fakepg.LostRequest, fakepg.OpDeleteKey)
	c.delete().is(http.StatusGatewayTimeout, "outcome_unknown")
	c.bill().charge("first", c).is(http.StatusGone, "card_unusable")
	require.False(t, c.atGateway().Deleted)

	w.tick(time.Minute)
	require.True(t, c.atGateway().Deleted)
	require.True(t, c.delete().is(http.StatusOK).Replayed())
	stored, err := testkit.TablesOver(w.store).Cards.Get(t.Context(), c.CardID)
	require.NoError(t, err)
	require.Empty(t, stored.BillingKey)
	c.emitted("card.registered", "card.deleted")
	require.Zero(t, w.sent(fakepg.OpCharge))
}

func TestCard_ADeletionThatMeetsAFaultIsFinishedWithNobodyWaiting(t *testing.T) {
	t.Parallel()
	for _, kind := range []fakepg.FaultKind{fakepg.LostReply, fakepg.Fail, fakepg.FailAfter, fakepg.Garbage, fakepg.Throttle, fakepg.RefuseKeys, fakepg.Crash} {
		w := start(t, "toss")
		c, fault := w.registered(), w.injectFault(kind, fakepg.OpDeleteKey)
		c.delete()
		<-fault.Struck
		c.bill().charge("first", c).is(http.StatusGone, "card_unusable")

		w.tick(time.Minute)
		require.True(t, c.atGateway().Deleted, kind)
		stored, err := testkit.TablesOver(w.store).Cards.Get(t.Context(), c.CardID)
		require.NoError(t, err)
		require.Empty(t, stored.BillingKey, kind)
		c.emitted("card.registered", "card.deleted")
	}
}

func TestCard_ThatIsDeletedWhileItsKeyIsIssuedLeavesNoKey(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c, slow := w.newCard(), w.injectFault(fakepg.Late, fakepg.OpIssue)
	confirmed := inBackground(func() reply { return c.confirm() })
	<-slow.Struck
	c.delete().is(http.StatusConflict, "in_progress")
	slow.Release()
	confirmed().is(http.StatusGone, "card_unusable")
	c.delete().is(http.StatusOK)
	require.True(t, c.atGateway().Deleted)
}

func TestBillingDeleted_ProvesNothingUntilAChargeDoes(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", withWebhooks)
	good, gone := w.registered(), w.registered()
	w.notify(faketoss.BillingDeleted(good.atGateway().BillingKey, w.Now()), faketoss.BillingDeleted("no such key", w.Now()))
	_, err := faketoss.DeleteCard(w.gateway, gone.Window.CustomerKey)
	require.NoError(t, err)
	w.tick(time.Minute)
	for _, c := range []*savedCard{good, gone} {
		c.is("ACTIVE")
		require.NotZero(t, c.read().DeletionReportedAt)
	}

	good.bill().charge("first", good).is(http.StatusOK)
	require.Zero(t, good.read().DeletionReportedAt)
	gone.bill().charge("first", gone).is(http.StatusPaymentRequired)
	gone.emitted("card.registered", "card.deletion_reported", "card.deleted")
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
