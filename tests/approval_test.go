package tests

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/support/approval"
	"hanbeon/shared/web/wire"
)

const (
	firstRequest  = "/approval?number=1"
	doNotTransfer = "승인되기 전에는 송금하지 마세요"
)

var accountFields = []string{"bank", "우리은행", "number", "110-222-333444", "holder", "예금주"}

// asks sends a request for approval of a refund of 12,000 won, and returns the request's page.
func (c *clerk) asks(order *attempt, pairs ...string) screen {
	c.t.Helper()
	return c.refunds(order, 0, "ask", append([]string{"amount", "12000"}, pairs...)...).followed()
}

func (c *clerk) decides(order *attempt, decision string, pairs ...string) screen {
	c.t.Helper()
	return c.post(order.path(firstRequest), append(pairs, "decision", decision)...)
}

func TestApproval_RefundsOnceHoweverManyApprove(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		a, trainee, support, finance := w.paid(), w.limited(), w.staff(actor.Support), w.staff(actor.Finance)
		trainee.refunds(a, 0, "confirm", "amount", "12000").is(http.StatusForbidden).says("한도를 넘어 환불하지 않았습니다", "12,000원 승인 요청하기")
		review := trainee.refunds(a, 0, "", "amount", "12000").says("다른 직원이 승인해야")
		for range 2 {
			require.NotContains(t, review.press("ask", "step", "ask").followed().says("승인 대기", "아직 환불되지 않았습니다").html, `id="approve"`)
		}
		trainee.decides(a, "approve").is(http.StatusForbidden).says("자신의 요청은 승인할 수 없습니다")
		support.get(a.path("")).says("승인을 기다립니다")
		support.get(a.path("/refund?after=0")).says("승인을 기다립니다")
		require.Contains(t, support.get("").html, `href="/console/approvals"`)
		w.staff(actor.Viewer).get("/approvals").says("12,000원", a.OrderNo, sandbox.LimitedAccount, "승인 대기")
		a.ends("PAID", price)

		var clicks sync.WaitGroup
		for i := range 6 {
			clicks.Go(func() { []*clerk{support, finance}[i%2].decides(a, "approve") })
		}
		clicks.Wait()
		a.ends("PARTIALLY_REFUNDED", price, -12_000)
		statuses := map[int]screen{}
		for _, again := range []screen{support.decides(a, "approve"), finance.decides(a, "approve")} {
			statuses[again.status] = again
		}
		statuses[http.StatusSeeOther].followed().says("승인됨", "12,000원을 환불했습니다")
		statuses[http.StatusConflict].hasNotice("bad").says("방금 누른 것은 처리하지 않았습니다")
		a.ends("PARTIALLY_REFUNDED", price, -12_000)
		require.Regexp(t, `환불 요청 환불 완료 12,000원 · 파손 · 요청 trainee@shop.example, 승인 (support|finance)@shop.example`, support.get("/log").text())
		support.get("/approvals").says("기다리는 요청이 없습니다", "승인됨")
	})
}

func TestApproval_SplittingARefundDoesNotAvoidIt(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, trainee := w.paid(), w.limited()
	trainee.refunds(a, 0, "confirm").followed().says("5,000원을 환불했습니다")
	trainee.refunds(a, 1, "confirm", "manual", "on").followed().says("기록했습니다")
	trainee.refunds(a, 2, "confirm", "amount", "1").is(http.StatusForbidden)
	trainee.refunds(a, 2, "confirm", "amount", "1", "manual", "on").is(http.StatusForbidden).says(doNotTransfer)
	require.EqualValues(t, price-5000, w.gateway.Entries("").Net())

	lifted := w.call(post, "/staff", object{"email": sandbox.LimitedAccount, "role": "support", "noRefundLimit": true}).is(http.StatusOK)
	require.Nil(t, decode[wire.Member](lifted).RefundLimit)
	trainee.refunds(a, 2, "confirm").followed().says("5,000원을 환불했습니다")
	w.call(post, "/staff", object{"email": sandbox.LimitedAccount, "role": "support", "refundLimit": 0}).is(http.StatusOK)
	trainee.refunds(w.paid(), 0, "confirm", "amount", "1").is(http.StatusForbidden)
	trainee.get("/log").says("환불 한도 0원")
}

func TestApproval_OfAManualRefundSaysWhenToTransfer(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	trainee, support := w.limited(), w.staff(actor.Support)
	approved, rejected, withdrawn, overtaken := w.paid(), w.paid(), w.paid(), w.paid()
	for _, a := range []*attempt{approved, rejected, withdrawn, overtaken} {
		trainee.asks(a, "manual", "on").says(doNotTransfer)
		trainee.get(a.path("")).says(doNotTransfer)
	}
	support.decides(approved, "approve").followed().says("아직 송금하지 않았다면 요청한 trainee@shop.example 님이 한 번만 송금하세요")
	approved.recorded("charge 15000", "refund -12000 by hand")

	support.decides(rejected, "decline", "note", "중복 요청").followed().says("반려했습니다", "송금하지 마세요", "중복 요청")
	trainee.get(rejected.path("")).says("반려됨", "중복 요청")
	trainee.decides(withdrawn, "decline").followed().says("취소했습니다", "송금하지 마세요")
	overtaken.refund("r1", 1000).is(http.StatusOK)
	support.get("/approvals").says(overtaken.OrderNo, "승인할 수 없음", "최근에 끝난 요청")
	for _, a := range []*attempt{rejected, withdrawn, overtaken} {
		w.staff(actor.Finance).decides(a, "approve").is(http.StatusConflict).says("송금하지 마세요")
		require.Less(t, a.read().Refunded, money.Won(12_000))
	}
	require.EqualValues(t, 4*price-1000, w.gateway.Entries("").Net())
}

func TestApproval_ProtectsTheAccountAndLeavesOnlyItsLastDigits(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, trainee := w.deposited(), w.limited()
	trainee.asks(a, accountFields...)
	require.True(t, w.stores(refundAccountNumber))
	w.staff(actor.Accountant).get(a.path(firstRequest)).says("우리은행 ****3444").neverSays(refundAccountNumber + "|예금주")
	w.staff(actor.Support).get(a.path(firstRequest)).says("우리은행 "+refundAccountNumber+" 예금주").press("approve", "decision", "approve").followed().says("환불했습니다")
	a.ends("PARTIALLY_REFUNDED", price, -12_000)
	require.False(t, w.stores(refundAccountNumber))
	trainee.get(a.path("")).says("환불 계좌 우리은행 ****3444")
	require.Equal(t, &wire.MaskedAccount{Bank: "우리은행", LastDigits: "3444"}, a.read().Refunds[0].Account)
	answer := a.refund("r2", 1000, toAccount("88", "110123454321", "예금주")).is(http.StatusOK)
	require.Nil(t, decode[wire.Refund](answer).Account, "the answer to a refund never changes")
	require.Equal(t, "4321", a.read().Refunds[1].Account.LastDigits)

	forgotten := w.deposited()
	trainee.asks(forgotten, accountFields...)
	w.pass(approval.Life + time.Minute)
	require.False(t, w.stores(refundAccountNumber))
	w.staff(actor.Support).decides(forgotten, "approve").is(http.StatusConflict).says("기한 안에 승인되지 않았습니다")
	forgotten.ends("PAID", price)
	require.NotContains(t, fmt.Sprint(w.lines()), refundAccountNumber)
}

func TestApproval_ARefundThatTheGatewayRefusesIsNotCalledMade(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.paid()
	w.limited().asks(a)
	refusal := a.inject(fakepg.Decline, fakepg.OpCancel)
	w.staff(actor.Support).decides(a, "approve").followed().says("승인됨", "환불이 실패했습니다")
	<-refusal.Struck
	w.staff(actor.Finance).decides(a, "approve").is(http.StatusConflict)
	a.ends("PAID", price)
}

func TestApproval_OfAPeriodsRefundAlsoCancelsItsSubscription(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.call(post, "/staff", object{"email": sandbox.LimitedAccount, "role": "support", "refundLimit": 5000}).is(http.StatusOK)
	m, support := w.member(), w.staff(actor.Support)
	w.limited().get(m.latest().path("/refund")).followed().press("review", "reason", "불만", "cancel", "now").press("ask", "step", "ask").followed()
	stale := support.get(m.latest().path(firstRequest)).says("승인하면 정기결제도 해지합니다")
	m.change("/pause", nil).is(http.StatusOK)
	m.change("/resume", nil).is(http.StatusOK)
	again := w.isRefused(func() screen { return stale.press("approve", "decision", "approve") }).is(http.StatusConflict).says("환불도 해지도 하지 않았습니다")
	m.hasStatusAndCharges("ACTIVE", "03-14")
	again.press("approve", "decision", "approve").followed().says("9,900원을 환불했습니다")
	m.hasStatusAndCharges("ENDED canceled", "03-14", "03-14 returned")
}

func TestApproval_OfACaseThatIsPaidByHand(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	byHand, returned := w.order().authenticate(byAccount), w.order().authenticate(byAccount)
	for _, a := range []*attempt{byHand, returned} {
		a.inject(fakepg.Crash, fakepg.OpApprove)
		a.confirm().is(http.StatusInternalServerError)
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
	}
	w.passInSteps(2*stuckAfter, stuckAfter)
	w.passInSteps(4*day, day) // until then, the bank may undo the deposit
	trainee, support := w.limited(), w.staff(actor.Support)
	for _, a := range []*attempt{byHand, returned} {
		trainee.get(a.path("/cases/1")).says(doNotTransfer).press("resolve", "finding", "paid_by_hand", "reason", "이체").followed().says("승인 대기", doNotTransfer)
		a.recorded("charge 15000 no sale")
	}
	for range 2 {
		support.decides(byHand, "approve").followed().says("15,000원을 직접 송금", "trainee@shop.example 님이 한 번만")
	}
	byHand.recorded("charge 15000 no sale", "return -15000 by hand no sale")
	support.get("/log").says("15,000원 · 이체 · 요청 trainee@shop.example, 승인 support@shop.example")

	// The approval's own look-up finds that the gateway has returned a part meanwhile.
	w.succeedsAtGateway(w.gateway.ConsoleRefund(returned.key, 1000))
	support.decides(returned, "approve").is(http.StatusConflict).says("승인할 수 없습니다", "송금하지 마세요")
	require.NotContains(t, support.get(returned.path("")).text(), "직접 송금하는 것으로 기록")
}

func TestApproval_ARequestFromABackupCannotBeApprovedAgain(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.paid()
	w.limited().asks(a, "manual", "on")
	w.pass(time.Minute)
	saved := w.backUp()
	w.staff(actor.Support).decides(a, "approve").followed().says("한 번만 송금하세요")

	w.restoreFrom(saved)
	w.finishRestore()
	w.staff(actor.Finance).decides(a, "approve").is(http.StatusConflict).says("복구하기 전의 요청", "송금하지 마세요")
	a.recorded("charge 15000")
}
