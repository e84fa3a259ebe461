package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
)

// CloudFormation updates a role before its function, so the released functions run under today's roles for a
// while. Every scenario of TestRollback runs them so.

func releasedTakesPayments(_ *testing.T, w *world, rollBack func() *releasedStack) {
	old := rollBack()
	paid := old.order().authenticate()
	paid.confirm().is(http.StatusOK)
	paid.refund("r1", 4000).is(http.StatusOK)
	old.notify(paid.webhooks()...)
	old.advance(time.Second) // dispatch must have freed the lock
	paid.sync().is(http.StatusOK)

	lost := old.order().authenticate()
	lost.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
	if !w.isToss() { // only NICEPAY has a call for net-cancels
		lost.injectAlways(fakepg.LostRequest, fakepg.OpNetCancel)
	}
	lost.inject(fakepg.LostReply, fakepg.OpApprove)
	lost.confirm().is(http.StatusGatewayTimeout)
	w.gateway.Heal()

	deposited, abandoned := old.order().authenticate(byAccount), old.order().authenticate(byAccount)
	deposited.confirm().is(http.StatusOK)
	abandoned.confirm().is(http.StatusOK)
	old.advance(time.Second)
	abandoned.prepare(object{"abandonDeposit": true, "gateway": "auto"}).is(http.StatusOK)
	w.succeedsAtGateway(w.gateway.Deposit(deposited.key))
	old.notify(deposited.webhooks()...)

	old.advance(day) // which includes an audit
	paid.ends("PARTIALLY_REFUNDED", price, -4000)
	deposited.ends("PAID", price)
	lost.ends("EXPIRED", price, -price)
}

func releasedBillsCards(t *testing.T, _ *world, rollBack func() *releasedStack) {
	old := rollBack()
	card := old.registered()
	created := decode[struct{ SubscriptionID string }](old.call(post, "/subscriptions", card.terms().with(object{"interval": "week"})).is(http.StatusCreated))
	m := &membership{old.world, created.SubscriptionID, card}
	old.advance(timeToSettle)
	old.advance(week)
	old.hasCharged(m, 2)
	m.latest().refund("r1", fee).is(http.StatusOK)

	// Reconcile settles a charge whose reply was lost, and so writes the card.
	bill := card.bill()
	bill.inject(fakepg.LostReply, fakepg.OpCharge)
	bill.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
	bill.charge("first", card).is(http.StatusGatewayTimeout)
	old.gateway.Heal()
	old.advance(timeToSettle)
	bill.ends("PAID", price)
	require.Empty(t, old.denials.take())

	// The answer makes Toss send the webhook again later.
	hook := faketoss.BillingDeleted(card.atGateway().BillingKey, old.clock.Now())
	old.callAs(client.Client{Header: hook.Header}, post, "/webhooks/toss", hook.Body).is(http.StatusServiceUnavailable)
	require.Equal(t, []string{"the role of webhook does not allow dynamodb:GetItem AttemptsTable CARD"}, old.denials.take())

	m.cancel("now").is(http.StatusOK)
	card.delete().is(http.StatusOK)
}
