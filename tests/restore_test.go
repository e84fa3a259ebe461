package tests

import (
	"bytes"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/web/returnpage"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit/fakeaws"
)

func TestRestore_RecordsThePaymentsOfTheLostInterval(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		refunded, prepared, unprepared, unpaid := w.paid(), w.order().authenticate(), w.order(), w.order(object{"expiresInSeconds": 86400})
		confirming := w.stuck()
		saved := w.backUp()

		w.clock.Advance(lockLease)
		confirming.confirm().is(http.StatusOK)
		prepared.confirm().is(http.StatusOK)
		unprepared.authenticate()
		secondTry := unprepared.authenticate()
		secondTry.confirm().is(http.StatusOK)
		refunded.refund("r1", 5000).is(http.StatusOK)
		lost := w.paid()
		w.clock.Advance(time.Hour)
		w.restoreFrom(saved)

		// The default policy would net-cancel the confirm, and the orders are past their deadline.
		w.pass(time.Minute)
		confirming.ends("PAID", price)
		prepared.ends("OPEN", price)
		prepared.confirm().isHeld()
		unpaid.prepare().isHeld()
		w.call(post, unpaid.path("/cancel"), nil).isHeld()
		w.tryToFinishRestore().is(http.StatusGone, "needs_review")
		w.paid().ends("PAID", price)

		status := w.checkRestore()
		require.Empty(t, status.Unrecorded.First)
		require.Equal(t, 3, status.Adopted)
		for _, a := range []*attempt{prepared, secondTry, lost} {
			a.ends("PAID", price)
			require.Greater(t, a.read().Sequence, 1_000_000_000)
		}
		prepared.confirm().is(http.StatusOK)
		require.Equal(t, lost.OrderNo, lost.read().Reference)
		require.Contains(t, w.tryToFinishRestore().is(http.StatusGone, "needs_review").Problem().Detail, "can still reach a gateway")

		refunded.refund("r2", 4000).isHeld()
		refunded.refund("r1", 5000).is(http.StatusOK)
		require.Zero(t, w.checkRestore().LostRefunds.Count)
		w.finishRestore()

		unpaid.ends("EXPIRED")
		unpaid.prepare().is(http.StatusGone, "order_expired")
		refunded.refund("r1", 5000).is(http.StatusOK)
		refunded.refund("r2", 4000).is(http.StatusOK)
		refunded.ends("PARTIALLY_REFUNDED", price, -5000, -4000)
		lost.refund("r1", price).is(http.StatusOK)
		lost.ends("REFUNDED", price, -price)
		report, _ := w.audit(today)
		require.Empty(t, report.Differences)
	})
}

func TestRestore_ARetryThatWasLostIsNotSentUnderItsOldID(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	paid, declined := w.member(), w.member()
	paid.card.declines(lowFunds)
	declined.card.declines(lowFunds)
	w.tick(31 * 24 * time.Hour)
	saved := w.backUp()

	// Toss replays its answer to each of these retries, if their pgOrderId is sent again.
	paid.card.declines("")
	w.tick(24 * time.Hour)
	paidOrder, declinedOrder := paid.latest(), declined.latest()
	paidOrder.ends("PAID", fee)
	declined.card.declines("")
	w.restoreFrom(saved)

	sent := w.sent(fakepg.OpCharge)
	w.tick(time.Minute)
	require.Equal(t, sent, w.sent(fakepg.OpCharge), "a charge was sent during the hold")
	w.finishRestore()
	w.tick(15 * time.Minute)

	paidOrder.ends("PAID", fee)
	declinedOrder.ends("EXPIRED")
	declined.latest().ends("PAID", fee)
	for _, m := range []*membership{paid, declined} {
		require.Equal(t, "ACTIVE", string(m.read().Status))
	}
	require.EqualValues(t, 4*fee, w.gateway.Entries("").Net())
}

func TestRestore_APeriodAdoptsItsLostRenewal(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", withBillingAccount)
	card := w.registered()
	weekly, twin := card.subscribe(object{"interval": "week"}), card.subscribe(object{"interval": "week"})
	newCard, canceled := w.member(object{"interval": "week"}), w.member(object{"interval": "week"})
	canceled.cancel("period_end").is(http.StatusOK)
	saved := w.backUp()

	canceled.change("/resume", nil).is(http.StatusOK)
	newCard.change("/card", object{"cardId": w.registered().CardID}).is(http.StatusOK)
	w.tick(7 * 24 * time.Hour)
	joined, onNewCard := w.member().latest(), newCard.latest()
	newCard.cancel("period_end").is(http.StatusOK)
	w.tick(7 * 24 * time.Hour)
	before := map[*membership]wire.Subscription{weekly: weekly.read(), twin: twin.read(), newCard: newCard.read(), canceled: canceled.read()}
	charged := w.gateway.Entries("").Net()
	require.EqualValues(t, 12*fee, charged)
	w.restoreFrom(saved, withBillingAccount)
	w.tick(watchFor)

	status := w.checkRestore()
	require.Equal(t, 2, status.Unrecorded.Count, "only the charges of unknown cards need a person")
	require.Equal(t, newCard.id, status.Unrecorded.First[0].Candidates[0].SubscriptionID)
	w.tryToFinishRestore().is(http.StatusGone, "needs_review")
	w.call(post, "/restore/check", object{"oneOff": []string{"SHOP-261231093000-0000_1"}}).is(http.StatusBadRequest)
	status = w.checkRestore(object{"renewals": object{onNewCard.OrderNo + "_1": weekly.id}})
	require.Equal(t, 2, status.Unrecorded.Count, "a period was paid twice")
	status = w.checkRestore(object{"renewals": object{onNewCard.OrderNo + "_1": newCard.id}, "oneOff": []string{joined.OrderNo + "_1"}})
	require.Zero(t, status.Unrecorded.Count)

	canceled.change("/resume", nil).is(http.StatusOK)
	newCard.cancel("period_end").is(http.StatusOK)
	w.tryToFinishRestore(object{"reentered": false}).is(http.StatusBadRequest)
	w.tryToFinishRestore().is(http.StatusOK)
	w.tick(time.Hour)
	require.Equal(t, charged, w.gateway.Entries("").Net(), "a period was charged again")
	for m, was := range before {
		now := m.read()
		require.Equal(t, was.Status, now.Status)
		require.Equal(t, was.PaidThrough, now.PaidThrough)
		require.Greater(t, now.Sequence, was.Sequence)
	}
	joined.ends("PAID", fee)
	w.tick(7 * 24 * time.Hour)
	require.Equal(t, charged+3*fee, w.gateway.Entries("").Net())
}

func TestRestore_HoldsTheChargesOfAnEarlierCard(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	card := w.registered()
	w.restoreFrom(w.backUp())

	bill := card.bill()
	bill.charge("c1", card).isHeld()
	joined := card.subscribe()
	joined.hasStatusAndCharges("PENDING")
	w.finishRestore()
	bill = card.bill()
	bill.charge("c1", card).is(http.StatusOK)
	w.tick(15 * time.Minute)
	require.Equal(t, "ACTIVE", string(joined.read().Status))
}

func TestRestore_ARefundIsNeverSentUnderAnIDThatWasLost(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		refused, unsettled := w.paid(), w.paid()
		unsettled.injectAlways(fakepg.LostRequest, fakepg.OpCancel)
		unsettled.refund("first", 5000).is(http.StatusGatewayTimeout)
		saved := w.backUp()

		w.gateway.Heal()
		refused.inject(fakepg.Decline, fakepg.OpCancel)
		refused.refund("first", 5000).is(http.StatusUnprocessableEntity)
		refused.refund("second", 5000).is(http.StatusOK)
		w.restoreFrom(saved)
		w.finishRestore()

		refused.refund("third", 5000).is(http.StatusOK)
		refused.ends("PARTIALLY_REFUNDED", price, -5000, -5000)
		w.passInSteps(10*time.Minute, 5*time.Minute)
		unsettled.ends("PAID", price)
		unsettled.hasOpenCases("refund_failed")
	})
}

func TestRestore_UnwantedMoneyWaitsForTheHoldToBeLifted(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		s := w.order()
		saved := w.backUp()

		// The first payment's net-cancel cannot get through, so the buyer pays again.
		first := s.authenticate()
		first.inject(fakepg.Crash, fakepg.OpApprove)
		first.confirm().is(http.StatusInternalServerError)
		s.injectAlways(fakepg.LostRequest, fakepg.OpCancel)
		if !w.isToss() { // only NICEPAY has a call for net-cancels
			s.injectAlways(fakepg.LostRequest, fakepg.OpNetCancel)
		}
		w.passInSteps(2*stuckAfter, stuckAfter)
		second := s.authenticate()
		second.confirm().is(http.StatusOK)
		w.gateway.Heal()
		w.restoreFrom(saved)

		status := w.checkRestore()
		require.Equal(t, 1, status.Returns.Count)
		require.EqualValues(t, price, status.Returns.First[0].Amount)
		w.finishRestore()
		s.ends("PAID", price, price)
		w.pass(5 * time.Minute)
		s.ends("PAID", price, price, -price)
		second.confirm().is(http.StatusOK)
	})
}

func TestRestore_AnAccountThatWasIssuedInTheLostIntervalCanStillBeFunded(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	saved := w.backUp()
	a := w.waiting()
	w.restoreFrom(saved)

	w.finishRestore()
	a.ends("WAITING_FOR_DEPOSIT")
	w.succeedsAtGateway(w.gateway.Deposit(a.key))
	w.pass(time.Hour)
	a.ends("PAID", price)
}

func TestRestore_AGatewayThatDoesNotAnswerKeepsTheHold(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	saved := w.backUp()
	atToss, atNICEPAY := w.paid(), w.order().at("nicepay").authenticate()
	atNICEPAY.confirm().is(http.StatusOK)
	w.restoreFrom(saved)
	w.clock.Advance(watchFor)

	w.at("nicepay").injectFaultAlways(fakepg.LostRequest, fakepg.OpList)
	atToss.inject(fakepg.LostRequest, fakepg.OpLookUp)
	status := w.checkRestore()
	require.Equal(t, "waiting", string(status.Unrecorded.First[0].State))
	w.tryToFinishRestore(object{"checkedByHand": []string{"nicepay"}}).is(http.StatusGone, "needs_review")

	status = w.checkRestore()
	atToss.ends("PAID", price)
	require.Contains(t, status.Blocker, "nicepay")
	w.tryToFinishRestore().is(http.StatusGone, "needs_review")
	w.tryToFinishRestore(object{"checkedByHand": []string{"nicepay"}}).is(http.StatusOK)
}

func TestRestore_IsRecognisedWithNoSetting(t *testing.T) {
	t.Parallel()
	withoutName := func(items backup) (kept backup) {
		for _, item := range items {
			if item["pk"].(*types.AttributeValueMemberS).Value != "TABLE" {
				kept = append(kept, item)
			}
		}
		require.Len(t, kept, len(items)-1)
		return kept
	}
	const stream = "arn:aws:dynamodb:ap-northeast-2:123456789012:table/attempts/stream/"
	for name, test := range map[string]struct {
		move func(w *world)
		want wire.RestoreStatus
	}{
		"the same table, adopted by a new stack": {func(w *world) {
			*w = *w.redeployed(env("TABLE_IS_ADOPTED", "true"), env("ATTEMPTS_STREAM_ARN", stream+"1"))
		}, wire.NotRestored},
		"a copy under the same name": {func(w *world) {
			w.clock.Advance(time.Minute)
			*w = *w.redeployed(env("TABLE_IS_ADOPTED", "true"), env("ATTEMPTS_STREAM_ARN", stream+"2"))
		}, wire.RestoreHolding},
		"an adopted table of a release that stored no name": {func(w *world) { w.restoreFrom(withoutName(w.backUp())) }, wire.RestoreHolding},
		"the stack's own table of such a release": {func(w *world) {
			w.restoreFrom(withoutName(w.backUp()), env("TABLE_IS_ADOPTED", "false"))
		}, wire.NotRestored},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, "toss", env("ATTEMPTS_STREAM_ARN", stream+"1"))
			a := w.paid()
			test.move(w)
			held := test.want == wire.RestoreHolding
			require.Equal(t, test.want, decode[wire.Restore](w.call(get, "/restore", nil).is(http.StatusOK)).Status)
			require.Equal(t, held, a.refund("r1", 5000).Status == http.StatusServiceUnavailable)
			w.pass(time.Minute)
			require.Equal(t, held, strings.Contains(w.log.String(), `"RestoreHolds":1`))
			require.Equal(t, held, strings.Contains(string(w.call(post, "/doctor", nil).Body), "Run hanbeon restore"))
		})
	}
}

func TestRestore_BuyersAndStaffAreToldOfTheHold(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	paid, paidLater := w.paid(), w.order().authenticate()
	saved := w.backUp()
	paidLater.confirm().is(http.StatusOK)
	w.clock.Advance(time.Hour)
	w.restoreFrom(saved)

	notice := func() returnpage.Notice {
		return decode[returnpage.Notice](paidLater.asBuyer(get, "/payments/"+paidLater.id+"/notice", nil).is(http.StatusOK))
	}
	require.Equal(t, returnpage.Pending, notice().Result, "the buyer was told to order again")
	support := w.staff(actor.Support)
	support.get(paid.path("")).says("백업에서 복구하는 중입니다")
	support.refunds(paid, 0, "confirm").says("복구가 끝난 뒤 다시 해 주세요")
	paid.ends("PAID", price)

	w.finishRestore()
	require.Equal(t, returnpage.Paid, notice().Result)
	require.NotContains(t, w.staff(actor.Support).get("").text(), "백업")
}

// A stack may have adopted its table under an earlier release. The changelog tells its operator to store the table's
// name by hand. This test runs that command.
func TestRestore_TheUpgradeStepKeepsAnAdoptedTableFromBeingHeld(t *testing.T) {
	t.Parallel()
	changelog, err := os.ReadFile("../CHANGELOG.md")
	require.NoError(t, err)
	command := regexp.MustCompile(`(?s)aws dynamodb put-item .*?--item '(.*?)'\n`).FindSubmatch(changelog)
	require.NotNil(t, command)

	adopted := fakeaws.NewStore(t)
	item, err := attributevalue.UnmarshalMapJSON(bytes.ReplaceAll(command[1], []byte(`'"$TABLE"'`), []byte(adopted.Attempts)))
	require.NoError(t, err)
	_, err = fakeaws.Client().PutItem(t.Context(), &dynamodb.PutItemInput{TableName: &adopted.Attempts, Item: item})
	require.NoError(t, err)
	w := start(t, "toss", env("ATTEMPTS_TABLE", adopted.Attempts), env("TABLE_IS_ADOPTED", "true"), env("ATTEMPTS_STREAM_ARN", "stream"))
	require.Equal(t, wire.NotRestored, w.checkRestore().Status)
}

func TestRestore_AWrongDecisionIsRefusedOrCanBeCorrected(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	weekly := object{"interval": "week"}
	repriced, moved := w.member(weekly), w.registered(object{"customerId": "member-2"}).subscribe(weekly)
	declined := w.registered(object{"customerId": "member-3"}).subscribe(weekly)
	saved := w.backUp()

	repriced.change("/price", object{"amount": 7900}).is(http.StatusOK)
	moved.change("/card", object{"cardId": w.registered(object{"customerId": "member-2"}).CardID}).is(http.StatusOK)
	declined.card.declines(lowFunds)
	w.tick(7 * 24 * time.Hour)
	ofRepriced, ofMoved := repriced.latest().OrderNo+"_1", moved.latest().OrderNo+"_1"
	declined.card.declines("")
	w.restoreFrom(saved)
	require.Equal(t, 2, w.checkRestore().Unrecorded.Count)

	status := w.checkRestore(object{"renewals": object{ofRepriced: declined.id, ofMoved: declined.id}})
	require.Contains(t, status.Unrecorded.First[0].Detail, "another customer")
	paidThrough := declined.read().PaidThrough
	w.checkRestore(object{"oneOff": []string{ofRepriced}})
	w.call(post, "/restore/check", object{"renewals": object{ofRepriced: moved.id}}).is(http.StatusGone, "needs_review")
	w.checkRestore(object{"renewals": object{ofRepriced: repriced.id, ofMoved: moved.id}})
	require.Equal(t, paidThrough, moved.read().PaidThrough)
	require.Equal(t, paidThrough.AddDate(0, 0, -7), declined.read().PaidThrough)

	w.finishRestore()
	w.tick(15 * time.Minute)
	require.EqualValues(t, 5*fee+7900, w.gateway.Entries("").Net(), "each member pays each week once")
	require.Equal(t, paidThrough, declined.read().PaidThrough)
	w.checkRestore(object{"renewals": object{ofMoved: moved.id}})
	w.call(post, "/restore/check", object{"oneOff": []string{ofMoved}}).is(http.StatusGone, "needs_review")
}

func TestRestore_RecordsADepositThatComesAfterTheHold(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	saved := w.backUp()
	a := w.waiting()
	w.restoreFrom(saved)
	w.finishRestore()
	w.call(get, a.path(""), nil).is(http.StatusNotFound)

	w.clock.Advance(48 * time.Hour)
	w.succeedsAtGateway(w.gateway.Deposit(a.key))
	report, _ := w.audit(w.clock.Now().In(clock.KST).Format(time.DateOnly))
	require.Len(t, report.Differences, 1)
	require.Equal(t, 1, w.checkRestore().Adopted)
	a.ends("PAID", price)
}
