package tests

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
)

func TestConsoleOrder_AnswersIWasChargedTwice(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		by := w.staff(actor.Viewer)
		first, second := w.chargedTwice()
		first.ends("PAID", price, -price, price)
		shown := by.get(first.path("")).says("2번 청구됐습니다", "15,000원은 돌려줬습니다", "구매자가 낸 돈 15,000원",
			"1번째 시도", "청구됨", first.approvalNumber(), "+15,000원", "구매자에게 돌려줌", "−15,000원", "2번째 시도", "결제됨", second.approvalNumber(), "+15,000원", "영수증 보기")
		require.NotContains(t, shown.html, `id="refund"`)

		by.get("/language?to=en&next="+first.path("")).followed().says("The buyer was charged 2 times", "₩15,000 that did not pay for the order has been returned")
		require.True(t, by.get(w.stuck().path("")).says("may have been charged", "It is not known yet whether the buyer was charged").refreshesItself())
		by.get(w.waiting().path("")).says("has yet to deposit", "Until 2090-03-21 09:03")
	})
}

func TestConsole_TheShopsAndTheGatewaysTextStaysText(t *testing.T) {
	t.Parallel()
	const text = `"><script>alert(1)</script>`
	w := start(t, "toss")
	by, s := w.staff(actor.Finance), w.order(object{"reference": text, "customerId": text, "orderName": text, "metadata": object{text: text}})
	w.addFault(fakepg.Fault{Kind: fakepg.Decline, Op: fakepg.OpApprove, Code: text})
	s.authenticate().confirm().is(http.StatusPaymentRequired)
	a := s.authenticate(withWrongTaxFree)
	a.confirm().is(http.StatusOK)
	by.refunds(a, 0, "confirm", "reason", text, "taxFree", "0").followed()
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 1000))
	query := url.QueryEscape(text)
	pages := []screen{by.get(""), by.get("/orders"), by.get(a.path("")), by.get("/cases"), by.get(a.path("/cases/1")), by.get("/log"), by.get("/customer?id=" + query),
		by.get("/search?q=x" + query), by.refunds(a, 1, "", "reason", text, "taxFree", "0")}
	w.audit(today)
	for _, shown := range append(pages, by.get("/audits/"+today)) {
		require.Equal(t, 1, strings.Count(shown.is(http.StatusOK).says("<script>alert(1)</script").html, "<script"))
	}
}

func TestConsoleCases_SayWhatToDoAndWhatToPay(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().authenticate(byAccount)
		a.inject(fakepg.Crash, fakepg.OpApprove)
		a.confirm().is(http.StatusInternalServerError)
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		w.passInSteps(2*stuckAfter, stuckAfter)
		require.NotContains(t, w.staff(actor.Support).get(a.path("/cases/1")).says("아직 송금하지 마세요").html, `name="finding"`)
		w.passInSteps(4*day, day) // until then, the bank may undo the deposit
		by, other := w.staff(actor.Support), w.staff(actor.Finance)
		by.get("").says("돌려주지 못한 돈")
		by.get("/cases").says("돌려주지 못한 돈", "먼저 이 건을 처리하고")
		by.get(a.path("/cases/1")).says("15,000원은 아직 돌려줘야", "구매자에게 직접 송금합니다", "한 번만 송금하고")
		require.NotContains(t, w.staff(actor.Viewer).get(a.path("/cases/1")).html, `name="finding"`)

		by.post(a.path("/cases/1"), "reason", "이체").is(http.StatusBadRequest)
		for range 2 {
			by.post(a.path("/cases/1"), "finding", "paid_by_hand", "reason", "이체").followed().says("support@shop.example 님이 15,000원을 직접 송금")
		}
		other.post(a.path("/cases/1"), "finding", "paid_by_hand", "reason", "이체").is(http.StatusUnprocessableEntity).says("먼저 처리해서", "닫힌 건", "support@shop.example")
		a.recorded("charge 15000 no sale", "return -15000 by hand no sale")
		require.NotRegexp(t, "돌려줬습니다|망취소", by.get(a.path("")).says("직접 송금하는 것으로 기록돼", "직접 송금으로 종료").text())
		by.get("/cases").says("확인이 필요한 건이 없습니다")
	})
}

func TestConsoleOrder_ARefundThatBouncedIsNotCalledPaid(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	by, a := w.staff(actor.Support), w.waiting()
	w.succeedsAtGateway(w.gateway.Deposit(a.key))
	a.sync().is(http.StatusOK)
	by.refunds(a, 0, "confirm", "reason", "[bounce]", "bank", "우리은행", "number", "110222333444", "holder", "예금주").followed()
	w.pass(2 * time.Hour)
	shown := by.get(a.path("")).says("구매자의 계좌에 들어가지 않은 돈", "5,000원 환불금 미입금").text()
	require.NotRegexp(t, "환불했습니다|환불됨|환불 완료|부분 환불", shown)
	require.Regexp(t, "가상계좌 발급.*입금됨", shown)
}

func TestConsoleAuditsAndStatements(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, viewer, finance := w.paid(), w.staff(actor.Viewer), w.staff(actor.Finance)
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 2000))
	w.isRefused(func() screen { return viewer.get("/audits?day=2090.3.14").followed() }).says("아직 비교하지 않았습니다")
	asked := finance.post("/audits/" + today)
	w.Wait()
	asked.followed().says("차이 있음", "PG사에만 있음", a.id, "−2,000원")
	require.Regexp(t, `PG사에만 있음\|토스페이먼츠\|`+a.id+`\|.*\|0\|-2,?000$`, strings.Join(viewer.get("/audits/"+today).exported(), "\n"))
	require.Contains(t, strings.Join(viewer.get("/audits").says(today, "차이 있음").exported(), "\n"), today+"|차이 있음|토스페이먼츠|1|1|")
	viewer.get("").says("마지막 대사", today, "차이 있음")
	viewer.get("/audits/2090-03-15").is(http.StatusBadRequest)

	require.True(t, finance.get("/statements?month=2090년+3월").followed().says("만드는 중").refreshesItself())
	w.Wait()
	require.NotContains(t, finance.get("/statements/2090-03").says("토스페이먼츠 15,000원 2,000원 13,000원").html, "X-Amz")
	require.Contains(t, string(download(t, finance.get("/statements/2090-03/csv").header.Get("Location"))), a.OrderNo)
	finance.get("/statements/2090-03/pdf").is(http.StatusNotFound)
	require.Contains(t, viewer.get("/log").text(), "정산서 내려받기 csv 2090-03")
}
