package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakekakaopay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

// onKakaoPay runs a test with no quirk, and again under each set of quirks.
func onKakaoPay(t *testing.T, test func(t *testing.T, w *world), quirkSets ...[]fakepg.Quirk) {
	t.Helper()
	underQuirks(t, "kakaopay", quirkSets, test)
}

// The answers under which a refund is hardest to recognise, and a second send would pay twice.
var (
	bareRows   = []fakepg.Quirk{fakekakaopay.IgnoresBalanceGuard, fakekakaopay.RowsLackAmount, fakekakaopay.RowsLackPayload, fakekakaopay.WritesUTC}
	lateTotals = []fakepg.Quirk{fakekakaopay.IgnoresBalanceGuard, fakekakaopay.HidesCancelRows, fakekakaopay.LagsBehindCancel}
)

func TestKakaoPay_PaysAndRefundsOnce(t *testing.T) {
	onKakaoPay(t, func(t *testing.T, w *world) {
		c := w.order(object{"taxFreeAmount": 5000}).authenticate()
		together(4, func(int) reply { return c.confirm() })
		c.confirm().is(http.StatusOK)
		c.refund("r1", 3000, object{"taxFreeAmount": 1000}).is(http.StatusOK)
		c.refund("r1", 3000, object{"taxFreeAmount": 1000}).is(http.StatusOK)
		w.pass(time.Minute)
		c.refund("r2", 12_000).is(http.StatusOK)
		c.ends("REFUNDED", price, -3000, -12_000)
		c.hasOpenCases()
		require.Equal(t, 1, c.calls(fakepg.OpApprove))
	}, bareRows, lateTotals)
}

func TestKakaoPay_PrepareStoresOneTIDForEachAttempt(t *testing.T) {
	t.Parallel()
	s := start(t, "kakaopay").order()
	lost := s.inject(fakepg.LostReply, fakepg.OpBegin)
	s.prepare().is(http.StatusServiceUnavailable, "unavailable")
	<-lost.Struck
	require.Empty(t, s.read().Attempts)

	// While one tid is being made, no second is asked for. A prepare at another gateway takes the attempt's id.
	slow := s.inject(fakepg.Late, fakepg.OpBegin)
	first := inBackground(func() reply { return s.prepare() })
	<-slow.Struck
	s.prepare().is(http.StatusConflict, "in_progress")
	s.at("toss").prepare().is(http.StatusOK)
	slow.Release()
	first().is(http.StatusConflict, "in_progress")
	require.Equal(t, 2, s.calls(fakepg.OpBegin))

	c := s.authenticate()
	require.Equal(t, s.OrderNo+"_2", c.id)
	c.confirm().is(http.StatusOK)
	s.ends("PAID", price)
	begun := s.calls(fakepg.OpBegin)
	s.prepare().is(http.StatusGone, "order_paid")
	require.Equal(t, begun, s.calls(fakepg.OpBegin))
}

// A buyer must not see the window of a tid that was never stored, because no confirm could approve it.
func TestKakaoPay_PrepareThatLosesItsLockShowsNoWindow(t *testing.T) {
	t.Parallel()
	s := start(t, "kakaopay").order()
	slow := s.inject(fakepg.Late, fakepg.OpBegin)
	first := inBackground(func() reply { return s.prepare() })
	<-slow.Struck
	locks, err := testkit.Client().Scan(t.Context(), &dynamodb.ScanInput{TableName: &s.store.Locks, ProjectionExpression: new("pk")})
	require.NoError(t, err)
	require.Len(t, locks.Items, 1)
	_, err = testkit.Client().DeleteItem(t.Context(), &dynamodb.DeleteItemInput{TableName: &s.store.Locks, Key: locks.Items[0]})
	require.NoError(t, err)
	slow.Release()
	first().is(http.StatusConflict, "in_progress")
	require.Empty(t, s.read().Attempts)
}

func TestKakaoPay_ApprovalFaults(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	onKakaoPay(t, func(t *testing.T, w *world) {
		endings := map[*attempt]ending{}
		for kind, want := range map[fakepg.FaultKind]ending{
			fakepg.Decline: neverPaid, fakepg.LostRequest: neverPaid, fakepg.Fail: neverPaid, fakepg.RefuseKeys: neverPaid,
			fakepg.LostReply: paidOnce, fakepg.Garbage: paidOnce, fakepg.FailAfter: paidOnce,
		} {
			c := w.order().authenticate()
			c.confirmThrough(c.inject(kind, fakepg.OpApprove)).is(want.status)
			endings[c] = want
		}
		wrongToken, expired := w.order().authenticate(), w.order().authenticate()
		wrongToken.confirmWith(object{"pg_token": "wrong"}).is(http.StatusPaymentRequired)
		endings[w.stuck()], endings[wrongToken], endings[expired] = returned, neverPaid, neverPaid
		w.pass(16 * time.Minute)
		expired.confirm().is(http.StatusPaymentRequired)

		w.passInSteps(watchFor+30*time.Minute, 15*time.Minute)
		lookUps := len(w.gateway.Calls(""))
		w.pass(24 * time.Hour)
		require.Len(t, w.gateway.Calls(""), lookUps, "every watch has ended")
		for c, want := range endings {
			c.ends(map[string]string{"PAID": "PAID", "OPEN": "EXPIRED"}[want.order], want.ledger...)
			c.hasOpenCases()
		}
	}, []fakepg.Quirk{fakekakaopay.ForgetsExpired, fakekakaopay.BareBeforeApproval}, []fakepg.Quirk{fakekakaopay.ForgetsExpired, fakekakaopay.OtherCodes})
}

func TestKakaoPay_ARefundWhoseReplyIsLostIsFoundAndNotResent(t *testing.T) {
	onKakaoPay(t, func(t *testing.T, w *world) {
		c := w.paid()
		lost := c.inject(fakepg.LostReply, fakepg.OpCancel)
		c.refund("r1", 3000)
		<-lost.Struck
		c.refund("r1", 3000)
		w.pass(time.Minute)
		c.refund("r1", 3000).is(http.StatusOK)

		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 1000))
		w.clock.Advance(time.Minute)
		c.sync().is(http.StatusOK)
		c.ends("PARTIALLY_REFUNDED", price, -3000, -1000)
		c.recorded("charge 15000", "refund -3000", "refund -1000")
		c.hasOpenCases()
		require.Equal(t, 1, c.calls(fakepg.OpCancel))
	}, bareRows, lateTotals)
}

func TestKakaoPay_ARefundThatNeverShowsWaitsForAPerson(t *testing.T) {
	onKakaoPay(t, func(_ *testing.T, w *world) {
		c := w.paid()
		lost := c.inject(fakepg.LostRequest, fakepg.OpCancel)
		c.refund("r1", 3000).is(http.StatusGatewayTimeout)
		<-lost.Struck
		w.passInSteps(watchFor+10*time.Minute, 10*time.Minute)
		c.refund("r1", 3000).is(http.StatusGatewayTimeout)
		c.refund("r2", 500).is(http.StatusConflict)
		c.hasOpenCases("overdue")
		c.ends("PAID", price)

		c.resolve("returned").is(http.StatusBadRequest)
		c.resolve("not_returned").is(http.StatusOK)
		w.passInSteps(watchFor+15*time.Minute, 15*time.Minute)
		c.refund("r3", 3000).is(http.StatusOK)
		c.ends("PARTIALLY_REFUNDED", price, -3000)
		c.hasOpenCases()
	}, bareRows)
}

func TestKakaoPay_ARefundOfTheWholeBalanceIsResent(t *testing.T) {
	onKakaoPay(t, func(_ *testing.T, w *world) {
		for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.LostReply} {
			c := w.paid()
			fault := c.inject(kind, fakepg.OpCancel)
			c.refund("r1", price)
			<-fault.Struck
			c.refund("r1", price)
			w.pass(time.Minute)
			c.refund("r1", price).is(http.StatusOK)
			c.ends("REFUNDED", price, -price)
			c.hasOpenCases()
		}
	}, bareRows, lateTotals)
}
