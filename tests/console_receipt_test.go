package tests

import (
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/support"
	"hanbeon/tests/testkit/short"
)

// hasReceiptsFor asserts the number of each receipt in the gateway's ledger, and the sum that they stand for.
func (a *attempt) hasReceiptsFor(standing int64, numbers ...string) {
	a.t.Helper()
	a.Wait()
	var got []string
	for _, r := range a.gateway.Receipts(a.OrderNo) {
		got = append(got, r.Number)
	}
	require.Equal(a.t, numbers, got)
	require.Equal(a.t, standing, a.gateway.Receipts(a.OrderNo).Standing())
}

func TestConsoleReceipt_IssuesOnceCancelsAndIssuesAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a, by := w.order(object{"amount": 120_000}).confirmedWith(byTransfer), w.staff(actor.Support)
		w.staff(actor.Viewer).get(a.path("")).offers().says("현금영수증 없음", "2090-03-19 23:59까지", "의무발행 업종")
		form := by.get(a.path("")).opens("issue-receipt").says("120,000원의 현금영수증")

		var clicks sync.WaitGroup
		var answers [3]screen
		for i := range answers {
			clicks.Go(func() { answers[i] = form.press("confirm", "type", "personal", "number", "+82 10-2345-6789") })
		}
		clicks.Wait()
		for _, answer := range answers {
			require.NotContains(t, answer.header.Get("Location"), "6789")
			answer.followed().says("010-****-6789 앞으로", "접수", "국세청 확인 중", "소득공제").neverSays("의무발행|2345")
		}
		form.press("confirm", "type", "personal", "number", "01023456789").followed().says("새로 발급된 영수증은 없습니다")
		form.press("confirm", "type", "personal", "number", "010-2346-6789").followed().says("입력한 내용으로는 발급하지 않았습니다")
		form.press("confirm", "type", "personal", "number", "010-9999-0000").followed().says("입력한 내용으로는 발급하지 않았습니다")
		a.hasReceiptsFor(120_000, "01023456789")

		cancel := by.get(a.path("")).offers("cancel-receipt").opens("cancel-receipt").says("가산세", "010-****-6789")
		cancel.press("confirm").is(http.StatusBadRequest).says("표시하세요")
		a.hasReceiptsFor(120_000, "01023456789")
		cancel.press("confirm", "agreed", "on").followed().says("현금영수증이 취소됐습니다")
		form.press("confirm", "type", "personal", "number", "01023456789").followed().says("그 뒤에 현금영수증이 바뀌었습니다")
		a.hasReceiptsFor(0, "01023456789")

		by.get(a.path("")).opens("issue-receipt").press("confirm", "type", "unidentified").followed().says("010-000-1234 앞으로", "자진발급")
		cancel.press("confirm", "agreed", "on").followed().says("그 영수증은 취소하지 않았습니다")
		a.hasReceiptsFor(120_000, "01023456789", "0100001234")

		w.gateway.AnswerReceipts(a.OrderNo)
		by.post(a.path("/sync")).followed().says("현금영수증 발급 완료", "현금영수증 발급 요청", "120,000원", "현금영수증 취소 요청", "현금영수증 발급 완료")
		by.logged("현금영수증 발급 요청", 2)
		by.logged("현금영수증 취소 요청", 1)
		require.NotContains(t, w.log.String(), "23456789")
		a.ends("PAID", 120_000)
	})
}

func TestConsoleReceipt_TwoColleaguesAtOnceLearnWhoseNumberWasUsed(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, numbers := w.order().confirmedWith(byTransfer), [2]string{"01011112222", "01033334444"}
	var clicks sync.WaitGroup
	var forms, answers [2]screen
	for i, role := range []actor.Role{actor.Support, actor.Finance} {
		by := w.staff(role)
		by.get("/language?to=en")
		forms[i] = by.get(a.path("")).opens("issue-receipt")
	}
	for i := range forms {
		clicks.Go(func() { answers[i] = forms[i].press("confirm", "type", "personal", "number", numbers[i]) })
	}
	clicks.Wait()
	used := w.gateway.Receipts(a.OrderNo)[0].Number
	a.hasReceiptsFor(price, used)
	for i, answer := range answers {
		if numbers[i] == used {
			answer.followed().says("accepted a cash receipt of ₩15,000 for 010-****-" + used[7:])
		} else {
			answer.followed().says("none was issued with what you entered", "010-****-"+used[7:])
		}
	}
}

func TestConsoleReceipt_AFormFromBeforeAnotherRequestIssuesNothing(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.order().confirmedWith(byTransfer)
	form := w.staff(actor.Support).get(a.path("")).opens("issue-receipt")
	a.call(post, a.path("/cash-receipt"), object{"receiptId": "shop", "type": "personal", "number": "01011112222"}).is(http.StatusOK)
	a.call(post, a.path("/cash-receipt/cancel"), object{"receiptId": "shop"}).is(http.StatusOK)
	form.press("confirm", "type", "unidentified").followed().says("입력한 내용으로는 발급하지 않았습니다")
	a.hasReceiptsFor(0, "01011112222")
}

func TestConsoleReceipt_NamesTheCauseAndKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, by, inEnglish := w.order().confirmedWith(byTransfer), w.staff(actor.Support), w.staff(actor.Finance)
	inEnglish.get("/language?to=en")
	form, englishForm := by.get(a.path("")).opens("issue-receipt"), inEnglish.get(a.path("")).opens("issue-receipt")
	for _, typed := range [][4]string{
		{"personal", "", "번호를 입력하세요", "Give the number"},
		{"personal", "220-81-62517", "사업자등록번호입니다", "That is a business number"},
		{"personal", "900101-1234567", "주민등록번호", "resident registration"},
		{"personal", "02-123-4567", "국내 휴대폰 번호", "Korean mobile"},
		{"personal", "010-000-1234", "자진발급용", "tax office's number"},
		{"business", "220-81-62518", "검증 숫자", "check digit"},
		{"business", "010-2345-6789", "휴대폰 번호입니다", "That is a mobile number"},
		{"business", "220-81", "열 자리", "ten digits"},
		{"unidentified", "010-2345-6789", "번호를 넣지 않습니다", "takes no number"},
	} {
		s := form.press("confirm", "type", typed[0], "number", typed[1]).is(http.StatusBadRequest).says(typed[2])
		require.Contains(t, s.html, `id="number" value="`+typed[1]+`"`)
		require.Regexp(t, `value="`+typed[0]+`"[^>]* checked`, s.html)
		englishForm.press("confirm", "type", typed[0], "number", typed[1]).is(http.StatusBadRequest).says(typed[3])
	}

	refusal := a.inject(fakepg.Decline, fakepg.OpReceiptIssue)
	refused := form.press("confirm", "type", "business", "number", "220 81 62517").is(http.StatusUnprocessableEntity).says("발급되지 않았습니다")
	<-refusal.Struck
	require.Contains(t, refused.html, `value="220 81 62517"`)
	by.get(a.path("")).says("현금영수증 발급 실패", "실패 사유")
	refused.press("confirm", "type", "business", "number", "220 81 62517").followed().says("220-**-***17 앞으로")
	a.hasReceiptsFor(price, "2208162517")

	byCard := w.paid()
	by.get(byCard.path("")).neverSays("현금영수증")
	by.post(byCard.path("/cash-receipt?after=0"), "type", "unidentified").is(http.StatusUnprocessableEntity).says("계좌이체나 가상계좌")
	byCard.hasReceiptsFor(0)
}

func TestConsoleReceipt_TellsAnUnknownOutcomeAsUnknown(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, by := w.order().confirmedWith(byTransfer), w.staff(actor.Support)
	lost := a.inject(fakepg.LostReply, fakepg.OpReceiptIssue)
	s := by.get(a.path("")).opens("issue-receipt").press("confirm", "type", "unidentified").followed().says("발급됐는지 아직 알 수 없습니다", "결과 확인 중")
	<-lost.Struck
	require.True(t, s.refreshesItself())
	w.passInSteps(3*time.Minute, time.Minute)
	require.False(t, by.get(a.path("")).says("국세청 확인 중").refreshesItself())

	lost = a.inject(fakepg.LostRequest, fakepg.OpReceiptCancel)
	by.get(a.path("")).opens("cancel-receipt").press("confirm", "agreed", "on").followed().offers().says("취소했는지 아직 알 수 없습니다", "취소 확인 중")
	<-lost.Struck
	a.hasReceiptsFor(price, "0100001234")
	w.passInSteps(3*time.Minute, time.Minute)
	by.get(a.path("")).offers("issue-receipt").says("현금영수증 취소됨")
	a.hasReceiptsFor(0, "0100001234")
}

// NICEPAY cannot look up a receipt whose reply was lost, so a person must.
func TestConsoleReceipt_ACaseNamesWhatToLookForAtTheGateway(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	a, by := w.order().confirmedWith(byTransfer), w.staff(actor.Support)
	lost := a.inject(fakepg.LostReply, fakepg.OpReceiptIssue)
	by.get(a.path("")).opens("issue-receipt").press("confirm", "type", "unidentified").followed().says("알 수 없습니다")
	<-lost.Struck
	w.passInSteps(3*time.Minute, time.Minute)
	slip := w.gateway.Receipts(a.OrderNo)[0].OrderID
	by.get(a.path("/cases/1")).says("처리됐는지 알 수 없는 현금영수증", "현금영수증 15,000원의 발급", "영수증 주문번호 "+slip, "처리됐습니다", "처리되지 않았습니다", "두 번 발급")
	by.post(a.path("/cases/1"), "finding", "done", "reason", "관리자 화면에 있음").followed()
	w.pass(time.Minute)
	a.hasOpenCases()

	a.refund("r1", 4000).is(http.StatusOK)
	w.pass(time.Minute)
	by.get(a.path("")).says("11,000원으로 줄여야")
	by.get(a.path("/cases/2")).says("현금영수증 4,000원의 취소", slip)
	a.hasReceiptsFor(price, "0100001234")
}

func TestConsoleRefund_SaysWhatHappensToTheReceipt(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	own, ofGateway, by := w.order().confirmedWith(byTransfer), w.order().confirmedWith(byTransfer, withWindowReceipt), w.staff(actor.Support)
	by.get(own.path("")).opens("refund").neverSays("현금영수증")
	by.get(own.path("")).opens("issue-receipt").press("confirm", "type", "unidentified")
	part := []string{"scope", "part", "amount", "5000", "reason", "파손", "manual", "on"}
	by.get(own.path("")).opens("refund").press("review", part...).says("hanbeon이 자동으로 취소").press("confirm", "step", "confirm").followed()
	own.hasReceiptsFor(price-5000, "0100001234")

	form := by.get(ofGateway.path("")).offers().says("PG사 (결제할 때)", "PG사 관리자 화면에서만").opens("refund").says("PG사가 현금영수증도", "줄이지 않습니다")
	form.press("review", part...).says("확인 필요 건이 열립니다").press("confirm", "step", "confirm").followed()
	by.get(ofGateway.path("/cases/1")).says("PG사에서 줄여야 할 현금영수증", "지금의 영수증 금액 15,000원", "10,000원")
	require.EqualValues(t, price, w.gateway.Receipts(ofGateway.OrderNo).Standing())
}

func TestConsoleHome_ListsMissingReceiptsByUrgency(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	sell := func(name, paidAt string) *attempt {
		w.jumpTo(paidAt)
		return w.order(object{"amount": 100_000, "orderName": name}).confirmedWith(byTransfer)
	}
	sell("too old", "03-15 23:58")
	sell("thirty days over", "03-16 00:01")
	sell("just over", "04-14 23:58")
	lastDay := sell("last day", "04-15 00:01")
	sell("fresh", "04-20 09:00")
	w.order(object{"amount": 99_999, "orderName": "small"}).confirmedWith(byTransfer)
	w.paid(object{"amount": 100_000, "orderName": "by card"})

	by := w.staff(actor.Support)
	by.get("").says("last day", "2090-04-20 23:59까지", "fresh", "just over", "2090-04-19 23:59 기한 지남", "thirty days over", "의무발행 업종").neverSays("too old|small|by card")
	by.get("/missing-receipts").says("last day", "fresh").neverSays("over")
	by.get("/missing-receipts?overdue=1").says("just over", "thirty days over", "too old").neverSays("last day")
	by.get(lastDay.path("")).opens("issue-receipt").press("confirm", "type", "unidentified")
	by.get("").says("fresh").neverSays("last day")
}

func TestConsoleHome_ReadsNoMoreForManyMissingReceipts(t *testing.T) {
	short.SkipOutsideCI(t, "makes 52 sales")
	t.Parallel()
	w := start(t, "toss")
	by := w.staff(actor.Viewer)
	callsAfter := func(sales int) int {
		for range sales {
			w.order(object{"amount": 100_000}).confirmedWith(byTransfer)
		}
		w.Wait()
		return len(w.aws.during(func() { require.Equal(t, 5, strings.Count(by.get("").says("더 있습니다").text(), "23:59까지")) }))
	}
	require.GreaterOrEqual(t, callsAfter(6), callsAfter(46))
	first := by.get("/missing-receipts")
	require.Equal(t, 50, strings.Count(first.text(), "23:59까지"))
	next := regexp.MustCompile(`href="/console(/missing-receipts\?cursor=[^"]+)"`).FindStringSubmatch(first.html)
	require.Equal(t, 2, strings.Count(by.get(next[1]).text(), "23:59까지"))
}

func TestConsoleReceipt_SaysWhenTheKeysCannotIssue(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	require.Equal(t, support.Healthy, w.doctorsCheck("receipts").Health)
	w = w.redeployed(widgetKeys.forPayments)
	check := w.doctorsCheck("receipts")
	require.Equal(t, support.Warning, check.Health)
	require.Contains(t, check.Fix, "TOSS_API_SECRET_KEY")
	require.NotContains(t, check.Fix, "was sent")
	a := w.order().confirmedWith(byTransfer, inEscrow)
	w.staff(actor.Support).get(a.path("")).offers().says("PG사 관리자 화면에서 배송을 등록", "현금영수증을 발급할 수 없습니다")
}

func TestConsoleReceipt_WithAnUnknownOutcomeLeadsOnlyToItsCase(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	a := w.order().confirmedWith(byTransfer)
	lost := a.inject(fakepg.LostReply, fakepg.OpReceiptIssue)
	a.askForReceipt("r1").is(http.StatusGatewayTimeout)
	requireStruck(t, lost)
	a.askForReceipt("r1").is(http.StatusGone, "needs_review")
	page := w.staff(actor.Support).get(a.path("")).says("그 건의 안내를 따르고")
	require.NotRegexp(t, `id="(issue|cancel)-receipt"|자동으로 다시 확인`, page.html)
}
