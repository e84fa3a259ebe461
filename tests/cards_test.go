package tests

import (
	"net/http"
	"strings"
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

func TestBilling_BadInputNamesItsField(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member(object{"startsAt": "2090-04-01T00:00:00+09:00", "taxFreeAmount": 900})
	c, pending, long := m.card, w.newCard(), strings.Repeat("가", 1001)
	unknown := "card_" + strings.Repeat("A", 26)
	for _, route := range []struct {
		path string
		good object
		bad  map[string][]any
	}{
		{"/cards", cardBody(), map[string][]any{
			"reference": {nil, "", long, 7}, "customerId": {nil, " ", long}, "returnUrl": {"javascript:alert(1)", "/done"}, "cardNumber": {"4111"},
		}},
		{pending.path("/confirm"), object{"authKey": pending.authKey, "customerKey": pending.Window.CustomerKey}, map[string][]any{
			"authKey": {nil, " ", long, "a b"}, "customerKey": {nil, "other"},
		}},
		{c.bill().path("/charge"), object{"chargeId": "first", "cardId": c.CardID}, map[string][]any{
			"chargeId": {nil, "", long}, "cardId": {nil, "7", unknown, m.id}, "amount": {1},
		}},
		{"/subscriptions", c.terms(), map[string][]any{
			"reference": {nil, long}, "cardId": {nil, unknown}, "amount": {nil, 0, 99, -fee, 9900.5, "많이", 1e12}, "taxFreeAmount": {-1, fee + 1},
			"orderName": {nil, long}, "interval": {nil, "monthly", "day", 1}, "metadata": {"text", object{"a": long}},
			"startsAt": {"tomorrow", "2090-03-13T00:00:00+09:00", "2099-01-01T00:00:00Z", "2090-02-30", "2090-05", 1}, "trialDays": {7},
		}},
		{m.path("/cancel"), object{}, map[string][]any{"when": {nil, "later", true}}},
		{m.path("/card"), object{}, map[string][]any{"cardId": {nil, unknown, w.registered(object{"customerId": "another"}).CardID}}},
		{m.path("/price"), object{"amount": fee + 1000, "taxFreeAmount": 0, "consentedAt": "2090-03-14T08:00:00+09:00"}, map[string][]any{
			"amount": {nil, 99}, "taxFreeAmount": {nil, 2 * fee}, "consentedAt": {nil, "yes", "2090-03-20T00:00:00+09:00"},
		}},
	} {
		for field, values := range route.bad {
			for _, value := range values {
				var r reply
				require.Zero(t, writes(w.aws.during(func() { r = w.call(post, route.path, route.good.with(object{field: value})) })), "%s %v", field, value)
				require.Contains(t, r.is(http.StatusBadRequest).Problem().Detail, field, "%s %.20v", route.path, value)
			}
		}
	}
	for path, field := range map[string]string{"/cards": "customerId", "/subscriptions?status=frozen": "status", "/subscriptions?customerId=": "customerId"} {
		require.Contains(t, w.call(get, path, nil).is(http.StatusBadRequest).Problem().Detail, field)
	}
	w.call(get, "/cards/"+unknown, nil).is(http.StatusNotFound)
	w.call(get, "/subscriptions/"+c.CardID, nil).is(http.StatusNotFound)
	w.call(post, "/subscriptions", pending.terms()).is(http.StatusGone, "card_unusable")
}

// The harness searches every answer and the log for the key.
func TestBillingKey_IsInNoAnswerPageOrLog(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	quoting := fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCharge, Code: "NO_" + m.card.atGateway().BillingKey}
	for _, fault := range []fakepg.Fault{quoting, {Kind: fakepg.LostRequest, Op: fakepg.OpCharge}, {Kind: fakepg.LostReply, Op: fakepg.OpCharge}} {
		s, injected := m.card.bill(), w.addFault(fault)
		s.charge("first", m.card)
		<-injected.Struck
		w.tickInSteps(time.Hour, 20*time.Minute)
		s.read()
		s.events()
		require.NotContains(t, w.staff("viewer").get(s.path("")).is(http.StatusOK).text(), fakepg.BillingKeyPrefix)
	}
	w.injectFault(fakepg.LostReply, fakepg.OpDeleteKey)
	m.card.delete().is(http.StatusGatewayTimeout)
	m.card.emitted("card.registered", "card.deleted")
	require.Contains(t, w.log.String(), "NO_…")
}
