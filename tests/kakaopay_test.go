package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakekakaopay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/tests/testkit/fakeaws"
	"hanbeon/tests/testkit/short"
)

// Under these quirks a refund is hardest to recognise in a look-up, and a resend would pay it twice.
var (
	bareRows   = []fakepg.Quirk{fakekakaopay.IgnoresBalanceGuard, fakekakaopay.RowsLackAmount, fakekakaopay.RowsLackPayload, fakekakaopay.WritesUTC}
	lateTotals = []fakepg.Quirk{fakekakaopay.IgnoresBalanceGuard, fakekakaopay.HidesCancelRows, fakekakaopay.LagsBehindCancel}
)

func TestKakaoPay_PaysAndRefundsOnce(t *testing.T) {
	onKakaoPay(t, func(t *testing.T, w *world) {
		a := w.order(object{"taxFreeAmount": 5000}).authenticate()
		together(4, func(int) reply { return a.confirm() })
		a.confirm().is(http.StatusOK)
		a.refund("r1", 3000, object{"taxFreeAmount": 1000}).is(http.StatusOK)
		a.refund("r1", 3000, object{"taxFreeAmount": 1000}).is(http.StatusOK)
		w.pass(time.Minute)
		a.refund("r2", 12_000).is(http.StatusOK)
		a.ends("REFUNDED", price, -3000, -12_000)
		a.hasOpenCases()
		require.Equal(t, 1, a.calls(fakepg.OpApprove))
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

	a := s.authenticate()
	require.Equal(t, s.OrderNo+"_2", a.id)
	a.confirm().is(http.StatusOK)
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
	locks, err := fakeaws.Client().Scan(t.Context(), &dynamodb.ScanInput{TableName: &s.store.Locks, ProjectionExpression: new("pk")})
	require.NoError(t, err)
	require.Len(t, locks.Items, 1)
	_, err = fakeaws.Client().DeleteItem(t.Context(), &dynamodb.DeleteItemInput{TableName: &s.store.Locks, Key: locks.Items[0]})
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
			a := w.order().authenticate()
			a.confirmThrough(a.inject(kind, fakepg.OpApprove)).is(want.status)
			endings[a] = want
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
		for a, want := range endings {
			a.ends(map[string]string{"PAID": "PAID", "OPEN": "EXPIRED"}[want.order], want.ledger...)
			a.hasOpenCases()
		}
	}, []fakepg.Quirk{fakekakaopay.ForgetsExpired, fakekakaopay.BareBeforeApproval}, []fakepg.Quirk{fakekakaopay.ForgetsExpired, fakekakaopay.OtherCodes})
}

func TestKakaoPay_ARefundWhoseReplyIsLostIsFoundAndNotResent(t *testing.T) {
	onKakaoPay(t, func(t *testing.T, w *world) {
		a := w.paid()
		lost := a.inject(fakepg.LostReply, fakepg.OpCancel)
		a.refund("r1", 3000)
		<-lost.Struck
		a.refund("r1", 3000)
		w.pass(time.Minute)
		a.refund("r1", 3000).is(http.StatusOK)

		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 1000))
		w.clock.Advance(time.Minute)
		a.sync().is(http.StatusOK)
		a.ends("PARTIALLY_REFUNDED", price, -3000, -1000)
		a.recorded("charge 15000", "refund -3000", "refund -1000")
		a.hasOpenCases()
		require.Equal(t, 1, a.calls(fakepg.OpCancel))
	}, bareRows, lateTotals)
}

func TestKakaoPay_ARefundThatNeverShowsWaitsForAPerson(t *testing.T) {
	onKakaoPay(t, func(_ *testing.T, w *world) {
		a := w.paid()
		lost := a.inject(fakepg.LostRequest, fakepg.OpCancel)
		a.refund("r1", 3000).is(http.StatusGatewayTimeout)
		<-lost.Struck
		w.passInSteps(watchFor+10*time.Minute, 10*time.Minute)
		a.refund("r1", 3000).is(http.StatusGatewayTimeout)
		a.refund("r2", 500).is(http.StatusConflict)
		a.hasOpenCases("overdue")
		a.ends("PAID", price)

		a.resolve("returned").is(http.StatusBadRequest)
		a.resolve("not_returned").is(http.StatusOK)
		w.passInSteps(watchFor+15*time.Minute, 15*time.Minute)
		a.refund("r3", 3000).is(http.StatusOK)
		a.ends("PARTIALLY_REFUNDED", price, -3000)
		a.hasOpenCases()
	}, bareRows)
}

func TestKakaoPay_ARefundOfTheWholeBalanceIsResent(t *testing.T) {
	onKakaoPay(t, func(_ *testing.T, w *world) {
		for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.LostReply} {
			a := w.paid()
			fault := a.inject(kind, fakepg.OpCancel)
			a.refund("r1", price)
			<-fault.Struck
			a.refund("r1", price)
			w.pass(time.Minute)
			a.refund("r1", price).is(http.StatusOK)
			a.ends("REFUNDED", price, -price)
			a.hasOpenCases()
		}
	}, bareRows, lateTotals)
}

func TestGateways_ARestoreWithNoList(t *testing.T) {
	t.Parallel()
	w := start(t, "kakaopay")
	w.gateway.SetQuirks(fakekakaopay.ForgetsExpired, fakekakaopay.RowsLackAmount)
	refunded, inWindow, left := w.paid(), w.order().authenticate(), w.order().authenticate()
	saved := w.backUp()
	inWindow.confirm().is(http.StatusOK)
	refunded.refund("r1", 5000).is(http.StatusOK)
	lost, twice := w.paid(), w.paid()
	twice.refund("r1", 1000).is(http.StatusOK)
	twice.refund("r2", 2000).is(http.StatusOK)
	w.clock.Advance(time.Hour)
	w.restoreFrom(saved)

	status := w.checkRestore()
	require.Equal(t, 1, status.Adopted)
	require.Zero(t, status.Unrecorded.Count)
	require.True(t, status.Lists[0].NoList)
	inWindow.ends("PAID", price)
	w.call(get, lost.path(""), nil).is(http.StatusNotFound)

	named := func(keys ...string) object {
		var payments []object
		for _, key := range keys {
			payments = append(payments, object{"gateway": "kakaopay", "paymentKey": key})
		}
		return object{"payments": payments}
	}
	require.Contains(t, w.call(post, "/restore/check", named("T123", lost.key)).is(http.StatusBadRequest).Problem().Detail, "T123")
	require.Contains(t, w.call(post, "/restore/check", named(w.order().authenticate().key)).is(http.StatusBadRequest).Problem().Detail, "as paid")
	status = w.checkRestore(named(refunded.key, inWindow.key, twice.key))
	require.Equal(t, 3, status.Adopted)
	require.Equal(t, 2, status.LostRefunds.Count)
	refunded.refund("r1", 5000).is(http.StatusOK)
	twice.refund("r1", 1000).is(http.StatusGone, "needs_review") // the gateway shows only the sum of 3,000 won
	w.finishRestore()

	refunded.ends("PARTIALLY_REFUNDED", price, -5000)
	twice.refund("r1", 1000).is(http.StatusGone, "needs_review")
	twice.refund("r3", 500, object{"expectedRefundedAmount": 3000}).is(http.StatusOK)
	twice.ends("PARTIALLY_REFUNDED", price, -1000, -2000, -500)
	left.ends("EXPIRED")
	lost.refund("r1", 1000).is(http.StatusOK)
	lost.ends("PARTIALLY_REFUNDED", price, -1000)
	require.Contains(t, string(w.call(get, "/search?q="+lost.key, nil).is(http.StatusOK).Body), lost.OrderNo)
}

func TestGateways_TheDailyRunFindsAnOldConsoleCancel(t *testing.T) {
	t.Parallel()
	w := start(t, "kakaopay")
	a := w.paid()
	w.runDailyJobOn("03-22")
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 4000))
	w.runDailyJobOn("03-28")
	a.ends("PARTIALLY_REFUNDED", price, -4000)
	w.runDailyJobOn("04-01")

	report := w.statement("2090-03")
	require.True(t, report.Final)
	require.True(t, report.Gateways[0].NoSettlementList)
	require.Nil(t, report.Totals.Fees)
	require.Zero(t, report.EntriesWithoutRow+report.Differences)
	require.Contains(t, sheetOf(t, report, "요약"), "카카오페이: 정산 내역을 제공하지 않아")
	finance := w.staff(actor.Finance)
	require.Contains(t, finance.get("/statements/2090-03").is(http.StatusOK).html, "정산 내역을 제공하지 않음")
	require.Contains(t, finance.get("/audits/2090-03-31").is(http.StatusOK).html, "하나씩 조회했습니다")
	require.NotRegexp(t, `"(AuditsIncomplete|AuditDifferences|SettlementDifferences)":[1-9]`, w.log.String())
}
