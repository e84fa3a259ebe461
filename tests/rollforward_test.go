package tests

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
)

// These are the scenarios of TestRollback in which today's code runs again, after the released code or beside it.

func alternateOverPayment(t *testing.T, w *world, rollBack func() *releasedStack) {
	old := rollBack()
	old.rollForward()
	for _, turns := range [][2]*world{{w, old.world}, {old.world, w}} {
		first, second := turns[0], turns[1]
		created := first.order()
		c := (&sale{second, created.Order}).authenticate().in(first)

		// One release dies after the approval. The other respects its lock, and then settles the buyer's retry.
		c.inject(fakepg.Crash, fakepg.OpApprove)
		c.confirm().is(http.StatusInternalServerError)
		c.in(second).confirm().is(http.StatusConflict)
		old.advance(time.Minute)
		answer := c.in(second).confirm().is(http.StatusOK)
		require.JSONEq(t, string(answer.Body), string(c.confirm().is(http.StatusOK).Body), "the replayed answer")

		// The same for a refund, whose answer the first release then replays.
		c.inject(fakepg.Crash, fakepg.OpCancel)
		c.refund("r1", 4000).is(http.StatusInternalServerError)
		c.in(second).refund("r1", 4000).is(http.StatusConflict)
		old.advance(time.Minute)
		answer = c.in(second).refund("r1", 4000).is(http.StatusOK)
		require.JSONEq(t, string(answer.Body), string(c.refund("r1", 4000).is(http.StatusOK).Body), "the replayed refund")

		c.in(second).refund("r2", 1000).is(http.StatusOK)
		c.refund("r3", 10_000).is(http.StatusOK)
		require.Equal(t, 1, c.calls(fakepg.OpApprove))
		for _, c := range []*attempt{c, c.in(second)} {
			c.ends("REFUNDED", price, -4000, -1000, -10_000)
			c.recorded("charge 15000", "refund -4000", "refund -1000", "refund -10000")
			c.emitted("payment.completed", "refund.completed", "refund.completed", "refund.completed")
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
	c := w.wronglyRefunded()
	c.takeRefundBack("r1").is(http.StatusOK)

	old := rollBack()
	inOld := c.in(old.world)
	inOld.hasOpenCases("refund_failed")
	old.lists(c.sale, "PAID")
	inOld.refund("r1", price).is(http.StatusUnprocessableEntity, "refund_refused")
	old.advance(2 * watchFor)
	inOld.refund("r2", price).is(http.StatusOK)
	inOld.hasOpenCases("refund_failed") // the released code does not know when this case may close

	old.rollForward()
	c.ends("REFUNDED", price, -price)
	c.recorded("charge 15000", "refund -15000", "correction 15000", "refund -15000")
	cases := c.read().Cases
	require.Zero(t, cases[len(cases)-1].Assessment.Owed, "the case must not ask for another refund")
}

func rollBackVouchedReturn(_ *testing.T, w *world, rollBack func() *releasedStack) {
	c := w.underpaid()
	c.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
	w.pass(timeToSettle)
	c.resolve("returned").is(http.StatusOK)
	w.gateway.Heal()

	old := rollBack()
	old.advance(timeToSettle)
	c.in(old.world).hasOpenCases("balance_mismatch") // the released code takes the return for the gateway's own

	old.rollForward()
	c.sync().is(http.StatusOK)
	c.recorded("charge 12000 no sale", "return -12000 no sale", "correction 12000 no sale")
	w.pass(timeToSettle)
	c.hasOpenCases("stray_money")
}

func rollForwardCancelInFlight(t *testing.T, w *world, rollBack func() *releasedStack) {
	c := w.refusedForAnHour()
	require.Equal(t, "return_refused", c.latestSituation())
	w.gateway.Heal()
	c.injectAlways(fakepg.LostRequest, fakepg.OpCancel)
	w.pass(timeToSettle)
	require.Equal(t, "return_in_doubt", c.latestSituation())
	w.gateway.Heal()
	c.injectAlways(fakepg.Decline, fakepg.OpCancel)

	// The released code's next write drops the note of the cancel that got no reply.
	old := rollBack()
	old.advance(timeToSettle)
	old.rollForward()
	c.resolve("paid_by_hand").is(http.StatusBadRequest)
	w.pass(watchFor)
	c.resolve("paid_by_hand").is(http.StatusOK)
}

func rollForwardUndoableDeposit(t *testing.T, w *world, rollBack func() *releasedStack) {
	c := w.underpaid()
	old := rollBack()
	old.advance(timeToSettle)
	old.rollForward()
	require.Equal(t, "return_in_doubt", c.latestSituation())
	w.pass(2 * day)
	c.resolve("paid_by_hand").is(http.StatusBadRequest)
	w.pass(2 * day)
	c.resolve("paid_by_hand").is(http.StatusOK)
}

// setFormat changes the format number of a stored record, as if it had begun or ceased to use a new feature.
func (w *world) setFormat(kind, id string, format int) {
	w.t.Helper()
	stored, err := testkit.Client().GetItem(w.t.Context(), &dynamodb.GetItemInput{TableName: &w.store.Attempts, Key: map[string]types.AttributeValue{
		"pk": &types.AttributeValueMemberS{Value: kind + "#" + id}, "sk": &types.AttributeValueMemberS{Value: kind},
	}})
	require.NoError(w.t, err)
	stored.Item["format"] = &types.AttributeValueMemberN{Value: strconv.Itoa(format)}
	_, err = testkit.Client().PutItem(w.t.Context(), &dynamodb.PutItemInput{TableName: &w.store.Attempts, Item: stored.Item})
	require.NoError(w.t, err)
}

func rollBackNewerFormat(t *testing.T, w *world, rollBack func() *releasedStack) {
	// The newer records are the older ones too, so they come first in every queue.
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
	c := w.wronglyRefunded()
	w.pass(time.Minute)
	c.takeRefundBack("r1").is(http.StatusOK)
	shop.mustKnow(c, "REFUNDED", 2)

	startReleased(w, binary).advance(time.Minute)
	shop.mustKnow(c, "PAID", 3)
}
