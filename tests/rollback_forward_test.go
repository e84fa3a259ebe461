package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

// These are the scenarios of TestRollback in which today's code runs again, after the released code or beside it.

func alternateOverPayment(t *testing.T, w *world, rollBack func() *releasedStack) {
	old := rollBack()
	old.rollForward()
	for _, turns := range [][2]*world{{w, old.world}, {old.world, w}} {
		first, second := turns[0], turns[1]
		created := first.order()
		a := (&sale{second, created.Order}).authenticate().in(first)

		// One release dies after the approval. The other respects its lock, and then settles the buyer's retry.
		a.inject(fakepg.Crash, fakepg.OpApprove)
		a.confirm().is(http.StatusInternalServerError)
		a.in(second).confirm().is(http.StatusConflict)
		old.advance(time.Minute)
		answer := a.in(second).confirm().is(http.StatusOK)
		require.JSONEq(t, string(answer.Body), string(a.confirm().is(http.StatusOK).Body), "the replayed answer")

		// One release dies after a refund. The other settles the retry, and the first release then replays the answer.
		a.inject(fakepg.Crash, fakepg.OpCancel)
		a.refund("r1", 4000).is(http.StatusInternalServerError)
		a.in(second).refund("r1", 4000).is(http.StatusConflict)
		old.advance(time.Minute)
		answer = a.in(second).refund("r1", 4000).is(http.StatusOK)
		require.JSONEq(t, string(answer.Body), string(a.refund("r1", 4000).is(http.StatusOK).Body), "the replayed refund")

		a.in(second).refund("r2", 1000).is(http.StatusOK)
		a.refund("r3", 10_000).is(http.StatusOK)
		require.Equal(t, 1, a.calls(fakepg.OpApprove))
		for _, a := range []*attempt{a, a.in(second)} {
			a.ends("REFUNDED", price, -4000, -1000, -10_000)
			a.recorded("charge 15000", "refund -4000", "refund -1000", "refund -10000")
			a.emitted("payment.completed", "refund.completed", "refund.completed", "refund.completed")
		}
	}
}

func alternateOverSubscription(t *testing.T, w *world, rollBack func() *releasedStack) {
	m := w.member(object{"interval": "week"})
	old := rollBack()
	old.rollForward()
	inOld := &membership{old.world, m.id, m.card}

	// Each week one release renews, and the other then runs too, and must find nothing to charge.
	old.advance(week)
	w.tick(0)
	old.hasCharged(m, 2)
	w.tick(week)
	old.advance(0)
	old.hasCharged(m, 3)

	// The released code dies in mid-charge, and today's code settles that charge.
	w.injectFault(fakepg.Crash, fakepg.OpCharge)
	old.advance(week)
	m.latest().ends("PROCESSING", fee)
	w.tick(timeToSettle)
	m.latest().ends("PAID", fee)
	old.advance(0)
	old.hasCharged(m, 4)

	// A cancel that one release stores stops the other's renewal.
	inOld.cancel("period_end").is(http.StatusOK)
	w.tick(week)
	old.advance(0)
	require.Equal(t, 4, w.sent(fakepg.OpCharge))
	require.EqualValues(t, "ENDED", m.read().Status)
	require.EqualValues(t, "ENDED", inOld.read().Status)
}

func rollForwardUnchanged(t *testing.T, w *world, rollBack func() *releasedStack) {
	refunded, waiting := w.paid(object{"customerId": customerID, "metadata": object{"cart": "귤"}}), w.waiting()
	refunded.refund("r1", 4000).is(http.StatusOK)
	shown := func() []wire.Order {
		both := []wire.Order{refunded.read(), waiting.read()}
		both[1].Attempts[0].NextLookAt = time.Time{} // each look-up moves it
		return both
	}
	before := shown()

	// A sync makes the released code write each order again.
	old := rollBack()
	refunded.in(old.world).sync().is(http.StatusOK)
	waiting.in(old.world).sync().is(http.StatusOK)

	old.rollForward()
	require.Equal(t, before, shown())
	require.Equal(t, []string{refunded.OrderNo}, w.list("customerId="+customerID))
	w.succeedsAtGateway(w.gateway.Deposit(waiting.key))
	w.pass(time.Hour)
	waiting.ends("PAID", price)
}

func rollBackTakenBackRefund(t *testing.T, w *world, rollBack func() *releasedStack) {
	a := w.wronglyRefunded()
	a.takeRefundBack("r1").is(http.StatusOK)

	old := rollBack()
	inOld := a.in(old.world)
	inOld.hasOpenCases("refund_failed")
	old.lists(a.sale, "PAID")
	inOld.refund("r1", price).is(http.StatusUnprocessableEntity, "refund_refused")
	old.advance(2 * watchFor)
	inOld.refund("r2", price).is(http.StatusOK)
	inOld.hasOpenCases("refund_failed") // the released code does not know when this case may close

	old.rollForward()
	a.ends("REFUNDED", price, -price)
	a.recorded("charge 15000", "refund -15000", "correction 15000", "refund -15000")
	cases := a.read().Cases
	require.Zero(t, cases[len(cases)-1].Assessment.Owed, "the case must not ask for another refund")
}

func rollBackVouchedReturn(_ *testing.T, w *world, rollBack func() *releasedStack) {
	a := w.underpaid()
	a.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
	w.pass(timeToSettle)
	a.resolve("returned").is(http.StatusOK)
	w.gateway.Heal()

	old := rollBack()
	old.advance(timeToSettle)
	a.in(old.world).hasOpenCases("balance_mismatch") // the released code takes the return for the gateway's own

	old.rollForward()
	a.sync().is(http.StatusOK)
	a.recorded("charge 12000 no sale", "return -12000 no sale", "correction 12000 no sale")
	w.pass(timeToSettle)
	a.hasOpenCases("stray_money")
}

func rollForwardCancelInFlight(t *testing.T, w *world, rollBack func() *releasedStack) {
	a := w.refusedForAnHour()
	require.Equal(t, "return_refused", a.latestSituation())
	w.gateway.Heal()
	a.injectAlways(fakepg.LostRequest, fakepg.OpCancel)
	w.pass(timeToSettle)
	require.Equal(t, "return_in_doubt", a.latestSituation())
	w.gateway.Heal()
	a.injectAlways(fakepg.Decline, fakepg.OpCancel)

	// The released code's next write drops the note of the cancel that got no reply.
	old := rollBack()
	old.advance(timeToSettle)
	old.rollForward()
	a.resolve("paid_by_hand").is(http.StatusBadRequest)
	w.pass(watchFor)
	a.resolve("paid_by_hand").is(http.StatusOK)
}

func rollForwardUndoableDeposit(t *testing.T, w *world, rollBack func() *releasedStack) {
	a := w.underpaid()
	old := rollBack()
	old.advance(timeToSettle)
	old.rollForward()
	require.Equal(t, "return_in_doubt", a.latestSituation())
	w.pass(2 * day)
	a.resolve("paid_by_hand").is(http.StatusBadRequest)
	w.pass(2 * day)
	a.resolve("paid_by_hand").is(http.StatusOK)
}

func rollBackNewerFormat(t *testing.T, w *world, rollBack func() *releasedStack) {
	// The records that get a newer format are created first, so they come first in every queue.
	newerMember, member := w.member(object{"interval": "week"}), w.member(object{"interval": "week"})
	newer := w.stuck()
	newer.silenceUntilOverdue()
	w.gateway.Heal()
	ordinary := w.stuck()
	w.Wait()
	w.setFormat("ORDER", newer.OrderNo, 3)
	w.setFormat("SUBSCRIPTION", newerMember.id, 2)

	old := rollBack()
	old.advance(timeToSettle)
	ordinary.in(old.world).ends("OPEN", price, -price)
	old.call(get, newer.path(""), nil).is(http.StatusServiceUnavailable)
	require.Contains(t, old.list(""), ordinary.OrderNo)
	require.NotContains(t, old.list(""), newer.OrderNo)

	old.advance(week)
	require.Equal(t, 3, w.sent(fakepg.OpCharge), "two first charges, and the ordinary subscription's renewal")
	listed := decode[wire.Subscriptions](old.call(get, "/subscriptions?customerId="+customerID, nil).is(http.StatusOK)).Subscriptions
	require.Len(t, listed, 1)
	require.Equal(t, member.id, listed[0].SubscriptionID)
	alarms := old.brokenRecordAlarms()
	require.Contains(t, alarms, newer.OrderNo)
	require.Contains(t, alarms, "an item of kind SUBSCRIPTION")

	// The released code has left both records as they were, so a release that reads them finishes their work.
	w.setFormat("ORDER", newer.OrderNo, 2)
	w.setFormat("SUBSCRIPTION", newerMember.id, 1)
	old.rollForward()
	w.tick(time.Minute)
	newer.ends("EXPIRED", price, -price)
	require.Equal(t, 4, w.sent(fakepg.OpCharge))
}

func rollBackUndeliveredEvents(t *testing.T, binary string) {
	shop := newShop(t)
	w := startNearRealTime(t, "toss", env("EVENTS_URL", shop.url), withoutStream)
	a := w.wronglyRefunded()
	w.pass(time.Minute)
	a.takeRefundBack("r1").is(http.StatusOK)
	shop.mustKnow(a, "REFUNDED", 2)

	startReleased(w, binary).advance(time.Minute)
	shop.mustKnow(a, "PAID", 3)
}

// rollForwardLists is a scenario of TestRollback.
func rollForwardLists(t *testing.T, w *world, rollBack func() *releasedStack) {
	body := orderBody().with(object{"buyer": gildong})
	named := w.paid(body)

	old := rollBack()
	named.in(old.world).refund("r1", 1000).is(http.StatusOK)
	declined := old.order().authenticate()
	declined.inject(fakepg.Decline, fakepg.OpApprove)
	declined.confirm().is(http.StatusPaymentRequired)
	waiting := old.waiting()
	account := waiting.read().Attempts[0].Account.Number

	old.rollForward()
	require.Zero(t, named.read().Buyer, "the release has dropped the buyer")
	require.Equal(t, named.OrderNo, w.order(body).OrderNo)
	require.Equal(t, []string{"buyerName " + named.OrderNo}, w.search("홍길동"))

	require.Empty(t, w.listOneByOne("by=refundedAt"))
	w.clock.Advance(timeToSettle)
	require.NoError(t, w.CountSales())
	require.Equal(t, []string{named.OrderNo}, w.listOneByOne("by=refundedAt"))
	require.Equal(t, []string{declined.OrderNo}, w.listOneByOne("by=failedAt"))
	require.Equal(t, []string{"accountNumber " + waiting.OrderNo}, w.search(account))
}
