package tests

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
)

const noNewMoney = "새로 나간 돈은 없습니다"

func TestConsoleRefund_OnceHoweverOftenItIsSentAndTwiceIfThatIsMeant(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a, first, second := w.paid(), w.staff(actor.Support), w.staff(actor.Finance)
		first.refunds(a, 0, "").is(http.StatusOK).says("5,000원을 돌려줍니다", "10,000원이 남습니다")
		a.ends("PAID", price)

		var clicks sync.WaitGroup
		for i := range 6 {
			clicks.Go(func() { []*clerk{first, second}[i%2].refunds(a, 0, "confirm", "reason", "파손 "+strconv.Itoa(i%3)) })
		}
		clicks.Wait()
		a.ends("PARTIALLY_REFUNDED", price, -5000)
		made, winner, loser := a.read().Refunds[0], first, second
		if made.Operator != sandbox.AccountOf(actor.Support) {
			winner, loser = second, first
		}
		// A reload, Back to the confirmation, and Back to the form.
		for _, again := range []screen{
			winner.refunds(a, 0, "confirm", "reason", made.Reason), winner.refunds(a, 0, "", "reason", made.Reason), winner.get(a.path("/refund?after=0")),
		} {
			again.followed().hasNotice("plain").says("5,000원 환불이 이미 처리돼", noNewMoney)
		}
		// A colleague's forms, even an identical form, and the member's own other tab.
		for _, lost := range []screen{
			loser.refunds(a, 0, "confirm", "reason", made.Reason), loser.refunds(a, 0, "confirm", "amount", "7000"), loser.get(a.path("/refund?after=0")),
			winner.refunds(a, 0, "confirm", "reason", made.Reason, "amount", "7000"), winner.refunds(a, 0, "confirm", "reason", made.Reason, "manual", "on"),
		} {
			lost.followed().hasNotice("bad").says("입력하신 환불은 처리되지 않았습니다", "5,000원", noNewMoney, made.Operator)
		}
		a.ends("PARTIALLY_REFUNDED", price, -5000)

		require.Contains(t, first.get(a.path("")).html, "/refund?after=1")
		first.refunds(a, 1, "confirm").followed().says("5,000원을 환불했습니다")
		first.refunds(a, 2, "confirm", "scope", "all", "amount", "").followed().says("전액 환불")
		a.ends("REFUNDED", price, -5000, -5000, -5000)
		require.Equal(t, 3, strings.Count(first.get("/log").text(), "환불 요청"))
		require.Equal(t, "support@shop.example", a.read().Refunds[1].Operator)
	})
}

func TestConsoleRefund_TheSecondClickWaitsForTheFirst(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, by, answers := w.paid(), w.staff(actor.Support), make(chan screen, 2)
	slow := a.inject(fakepg.Late, fakepg.OpLookUp)
	go func() { answers <- by.refunds(a, 0, "confirm") }()
	<-slow.Struck
	// The second click finds the order locked, and tries again. Let its first try at the lock pass, and hold its second.
	w.aws.inject(1, writing("leaseEnd"), func(_ awsCall, send func() (*http.Response, error)) (*http.Response, error) { return send() })
	arrival, release := w.aws.hold(writing("leaseEnd"))
	go func() { answers <- by.refunds(a, 0, "confirm") }()
	arrival()
	slow.Release()
	(<-answers).followed().says("5,000원을 환불했습니다")
	release()
	(<-answers).followed().says(noNewMoney)
	a.ends("PARTIALLY_REFUNDED", price, -5000)
}

func TestConsoleRefund_YieldsToOneMadeAtTheGateway(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 5000))
		w.staff(actor.Support).refunds(a, 0, "confirm").followed().says(noNewMoney, "PG사 관리자 화면에서 환불됨")
		a.ends("PARTIALLY_REFUNDED", price, -5000)
	})
}

func TestConsoleRefund_AnUnknownOutcomeIsShownAsThatAndARefusalToo(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a, by := w.paid(), w.staff(actor.Support)
		a.injectAlways(fakepg.LostRequest, fakepg.OpCancel)
		sent := by.refunds(a, 0, "confirm")
		unknown := sent.followed().says("결과를 아직 알 수 없습니다", "다시 환불하지 마세요", "다음 조회")
		require.True(t, unknown.refreshesItself())
		require.NotContains(t, unknown.html, `id="refund"`)
		by.get("").says("결과를 확인 중인 결제와 환불", "제주 감귤", "환불 5,000원")
		w.gateway.Heal()
		w.pass(time.Minute)
		require.False(t, sent.followed().says("5,000원을 환불했습니다").refreshesItself())

		a.inject(fakepg.Decline, fakepg.OpCancel)
		by.refunds(a, 1, "confirm").followed().says("환불이 실패했습니다", "모의 결제사")
		a.ends("PARTIALLY_REFUNDED", price, -5000)
		by.get(a.path("")).says("환불이 실패했습니다", "다시 환불하세요")
		by.get(w.paid().path("?refund=console-9")).says("기록되지 않았고")
	})
}

func TestConsoleRefund_AsksForTheSplitAndTheAccountWhenTheyAreNeeded(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		by, plain, mixed, deposit := w.staff(actor.Support), w.paid(), w.paid(object{"taxFreeAmount": 3000}), w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(deposit.key))
		deposit.sync().is(http.StatusOK)
		require.NotRegexp(t, `name="(taxFree|bank)"`, by.get(plain.path("/refund")).followed().html)
		for fault, pairs := range map[string][]string{
			"환불 금액은": {"amount", "50,00"}, "15,000원까지": {"amount", "15001"}, "사유": {"reason", " "}, "다른 금액이 적혀": {"scope", "all"},
		} {
			by.refunds(plain, 0, "confirm", pairs...).is(http.StatusBadRequest).says(fault)
		}
		by.refunds(plain, 0, "confirm", "manual", "on").followed().says("돈을 보내지 않았습니다")
		plain.ends("PARTIALLY_REFUNDED", price)

		require.Contains(t, by.refunds(mixed, 0, "confirm").is(http.StatusBadRequest).says("0원부터 3,000원 사이").html, `value="₩5,000"`)
		by.refunds(mixed, 0, "", "taxFree", "1,000원").says("그중 면세 1,000원")
		by.refunds(mixed, 0, "confirm", "taxFree", "1,000원").followed()
		require.EqualValues(t, -1000, mixed.read().Entries[1].TaxFree)

		w.clock.Advance(time.Hour)
		account := []string{"bank", "우리은행", "number", "110-222-333444", "holder", "예금주"}
		by.refunds(deposit, 0, "confirm").is(http.StatusBadRequest).says("은행")
		by.refunds(deposit, 0, "", account...).says("아래 계좌로 5,000원", "우리은행 "+refundAccountNumber)
		require.NotContains(t, by.refunds(deposit, 0, "confirm", account...).followed().says("5,000원을 환불했습니다").html, refundAccountNumber)
		deposit.ends("PARTIALLY_REFUNDED", price, -5000)
	})
}

func TestConsole_LogsAnActionInTheSameWriteAsItsChange(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss", env("EVENTS_URL", newShop(t).url))
	by, unpaid, waiting := w.staff(actor.Support), w.order(), w.waiting()
	a := w.order().authenticate(withWrongTaxFree)
	a.confirm().is(http.StatusOK)
	for _, action := range []struct {
		logged string
		do     func() screen
	}{
		{"환불 요청 환불 완료 5,000원 · 파손", func() screen { return by.refunds(a, 0, "confirm", "taxFree", "0") }},
		{"PG사 조회", func() screen { return by.post(a.path("/sync")) }},
		{"알림 재전송", func() screen { return by.post(a.path("/resend")) }},
		{"확인 처리 확인했고", func() screen { return by.post(a.path("/cases/1"), "finding", "noted", "reason", "수정함") }},
		{"주문 취소 요청 " + unpaid.OrderNo, func() screen { return by.post(unpaid.path("/cancel")) }},
		{"주문 취소 요청 " + waiting.OrderNo, func() screen { return by.post(waiting.path("/cancel")) }},
	} {
		w.Wait()
		w.clock.Advance(time.Second)
		before := w.gateway.Entries("")
		refused := w.aws.inject(always, writing("ACTION#"), denied)
		action.do()
		require.Positive(t, refused(), action.logged)
		w.aws.heal()
		require.Equal(t, before, w.gateway.Entries(""), "money moved that is not in the log")
		require.NotContains(t, by.get("/log").text(), action.logged)

		lost := w.aws.inject(1, writing("ACTION#"), appliedButUnanswered)
		for _, call := range w.aws.during(func() { action.do().followed() }) {
			require.True(t, !writing("ACTION#")(call) || writing(`"sk":{"S":"ORDER"}`)(call), action.logged)
		}
		require.Equal(t, 1, lost())
		require.Equal(t, 1, strings.Count(by.get("/log").says("support@shop.example", action.logged).text(), action.logged))
	}
	a.ends("PARTIALLY_REFUNDED", price, -5000)
	waiting.ends("CANCELED")
	by.post(a.path("/cancel")).is(http.StatusGone).says("이미 결제된 주문입니다")
}

func TestConsoleLog_ShowsWhatBecameOfEachRefundAndReceipt(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, by := w.paid(), w.staff(actor.Finance)
	step := func(s screen) { s.followed(); w.clock.Advance(time.Second) }
	step(by.refunds(a, 0, "confirm", "amount", "1000"))
	receipted := w.order().confirmedWith(byTransfer)
	issue := func() screen {
		return by.get(receipted.path("")).opens("issue-receipt").press("confirm", "type", "unidentified")
	}
	receipted.inject(fakepg.Decline, fakepg.OpReceiptIssue)
	issue().is(http.StatusUnprocessableEntity)
	w.clock.Advance(time.Second)
	reads := func() int {
		w.Wait()
		return len(w.aws.during(func() { by.get("/log").is(http.StatusOK) }))
	}
	reads()
	few := reads()

	a.inject(fakepg.Decline, fakepg.OpCancel)
	step(by.refunds(a, 1, "confirm", "amount", "2000"))
	step(by.refunds(a, 2, "confirm", "amount", "3000", "manual", "on"))
	step(by.post(a.path("/take-back?refund=console-3"), "unpaid", "on", "reason", "오기"))
	unknown := w.paid()
	unknown.injectAlways(fakepg.LostRequest, fakepg.OpCancel)
	step(by.refunds(unknown, 0, "confirm", "amount", "4000"))
	receipted.injectAlways(fakepg.LostReply, fakepg.OpReceiptIssue)
	step(issue())

	log := by.get("/log").says("현금영수증", "결과 확인 중", "환불 요청 결과 확인 중 4,000원", "환불 기록 철회됨 3,000원", "환불 요청 환불 실패 2,000원", "현금영수증", "실패", "환불 요청 환불 완료 1,000원")
	require.Equal(t, 1, strings.Count(log.html, `class="badge good"`))
	require.Equal(t, few, reads())
}
