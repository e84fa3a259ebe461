package tests

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/tests/testkit/short"
)

// chargedTwice returns the two cards of a buyer who paid again after a crash.
func (w *world) chargedTwice() (first, second *attempt) {
	w.t.Helper()
	first = w.stuck()
	w.pass(stuckAfter)
	w.clock.Advance(time.Minute)
	second = first.authenticate()
	second.confirm().is(http.StatusOK)
	return first, second
}

func (c *attempt) approvalNumber() string {
	c.t.Helper()
	p, err := c.gateway.Payment(c.key)
	require.NoError(c.t, err)
	return p.ApprovalNumber()
}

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
	c := s.authenticate(withWrongTaxFree)
	c.confirm().is(http.StatusOK)
	by.refunds(c, 0, "confirm", "reason", text, "taxFree", "0").followed()
	w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 1000))
	query := url.QueryEscape(text)
	pages := []screen{by.get(""), by.get("/orders"), by.get(c.path("")), by.get("/cases"), by.get(c.path("/cases/1")), by.get("/log"), by.get("/customer?id=" + query),
		by.get("/search?q=x" + query), by.refunds(c, 1, "", "reason", text, "taxFree", "0")}
	w.audit(today)
	for _, shown := range append(pages, by.get("/audits/"+today)) {
		require.Equal(t, 1, strings.Count(shown.is(http.StatusOK).says("<script>alert(1)</script").html, "<script"))
	}
}

func TestConsoleCases_SayWhatToDoAndWhatToPay(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order().authenticate(byAccount)
		c.inject(fakepg.Crash, fakepg.OpApprove)
		c.confirm().is(http.StatusInternalServerError)
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		w.passInSteps(2*stuckAfter, stuckAfter)
		require.NotContains(t, w.staff(actor.Support).get(c.path("/cases/1")).says("아직 송금하지 마세요").html, `name="finding"`)
		w.passInSteps(4*day, day) // until then, the bank may undo the deposit
		by, other := w.staff(actor.Support), w.staff(actor.Finance)
		by.get("").says("돌려주지 못한 돈")
		by.get("/cases").says("돌려주지 못한 돈", "먼저 이 건을 처리하고")
		by.get(c.path("/cases/1")).says("15,000원은 아직 돌려줘야", "구매자에게 직접 송금합니다", "한 번만 송금하고")
		require.NotContains(t, w.staff(actor.Viewer).get(c.path("/cases/1")).html, `name="finding"`)

		by.post(c.path("/cases/1"), "reason", "이체").is(http.StatusBadRequest)
		for range 2 {
			by.post(c.path("/cases/1"), "finding", "paid_by_hand", "reason", "이체").followed().says("support@shop.example 님이 15,000원을 직접 송금")
		}
		other.post(c.path("/cases/1"), "finding", "paid_by_hand", "reason", "이체").is(http.StatusUnprocessableEntity).says("먼저 처리해서", "닫힌 건", "support@shop.example")
		c.recorded("charge 15000 no sale", "return -15000 by hand no sale")
		require.NotRegexp(t, "돌려줬습니다|망취소", by.get(c.path("")).says("직접 송금하는 것으로 기록돼", "직접 송금으로 종료").text())
		by.get("/cases").says("확인이 필요한 건이 없습니다")
	})
}

func TestConsoleOrder_ARefundThatBouncedIsNotCalledPaid(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	by, c := w.staff(actor.Support), w.waiting()
	w.succeedsAtGateway(w.gateway.Deposit(c.key))
	c.sync().is(http.StatusOK)
	by.refunds(c, 0, "confirm", "reason", "[bounce]", "bank", "우리은행", "number", "110222333444", "holder", "예금주").followed()
	w.pass(2 * time.Hour)
	shown := by.get(c.path("")).says("구매자의 계좌에 들어가지 않은 돈", "5,000원 환불금 미입금").text()
	require.NotRegexp(t, "환불했습니다|환불됨|환불 완료|부분 환불", shown)
	require.Regexp(t, "가상계좌 발급.*입금됨", shown)
}

func TestConsoleAuditsAndStatements(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c, viewer, finance := w.paid(), w.staff(actor.Viewer), w.staff(actor.Finance)
	w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 2000))
	w.isRefused(func() screen { return viewer.get("/audits?day=2090.3.14").followed() }).says("아직 비교하지 않았습니다")
	asked := finance.post("/audits/" + today)
	w.Wait()
	asked.followed().says("차이 있음", "PG사에만 있음", c.id, "−2,000원")
	viewer.get("/audits").says(today, "차이 있음")
	viewer.get("").says("마지막 대사", today, "차이 있음")
	viewer.get("/audits/2090-03-15").is(http.StatusBadRequest)

	require.True(t, finance.get("/statements?month=2090년+3월").followed().says("만드는 중").refreshesItself())
	w.Wait()
	require.NotContains(t, finance.get("/statements/2090-03").says("토스페이먼츠 15,000원 2,000원 13,000원").html, "X-Amz")
	require.Contains(t, string(download(t, finance.get("/statements/2090-03/csv").header.Get("Location"))), c.OrderNo)
	finance.get("/statements/2090-03/pdf").is(http.StatusNotFound)
	require.Contains(t, viewer.get("/log").text(), "정산서 내려받기 csv 2090-03")
}

// todayOnHome returns today's sales, refunds and net in the home page's table.
func (c *clerk) todayOnHome() []string {
	c.t.Helper()
	return regexp.MustCompile(today + ` \d+ (\S+) (\S+) (\S+)`).FindStringSubmatch(c.get("").text())[1:]
}

func TestConsoleHome_SalesAreThoseOfTheStatement(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.chargedTwice()
		refunded, undone, late := w.paid(), w.waiting(), w.waiting()
		refunded.refund("r1", 1000).is(http.StatusOK)
		w.succeedsAtGateway(w.gateway.Deposit(undone.key))
		undone.sync().is(http.StatusOK)
		// These three are learnt of only on the next day, and count on this one.
		w.succeedsAtGateway(w.gateway.ReverseDeposit(undone.key))
		w.succeedsAtGateway(w.gateway.Deposit(late.key))
		w.succeedsAtGateway(w.gateway.ConsoleRefund(refunded.key, 2000))
		w.clock.Advance(time.Hour)
		require.NoError(t, w.CountSales())
		w.clock.Advance(23 * time.Hour)
		for _, c := range []*attempt{refunded, undone, late} {
			c.sync().is(http.StatusOK)
		}
		w.paid()

		by := w.staff(actor.Viewer)
		for range 3 { // before they are counted, after, and after a count that finds nothing new
			require.Equal(t, []string{"45,000원", "3,000원", "42,000원"}, by.todayOnHome())
			by.get("").says("오늘 순매출 15,000원", "최근 30일 순매출 57,000원 결제 4건")
			w.clock.Advance(time.Hour)
			require.NoError(t, w.CountSales())
		}
		require.Equal(t, money.Won(57_000), w.statement("2090-03").Totals.Net)
		require.Zero(t, writes(w.aws.during(func() { require.NoError(t, w.CountSales()) })))

		w.clock.Advance(29 * 24 * time.Hour)
		w.staff(actor.Viewer).get("").says("최근 30일 순매출 15,000원")
	})
}

func TestConsoleHome_ACountThatDiesOrIsOvertakenLosesNothing(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	by := w.staff(actor.Viewer)
	sells := func() { w.paid(); w.clock.Advance(time.Hour) }
	sells()
	refused := w.aws.inject(1, writing("SALES"), denied)
	require.Error(t, w.CountSales())
	lost := w.aws.inject(1, writing("SALES"), appliedButUnanswered)
	require.NoError(t, w.CountSales())
	require.Equal(t, 1, refused())
	require.Equal(t, 1, lost())

	sells()
	arrival, release := w.aws.hold(writing("SALES"))
	stale := make(chan error)
	go func() { stale <- w.CountSales() }()
	arrival()
	sells()
	require.NoError(t, w.CountSales())
	release()
	require.Error(t, <-stale, "its invocation has run out meanwhile, though its write has landed")
	require.NoError(t, w.CountSales())
	require.Equal(t, "45,000원", by.todayOnHome()[2])
}

// go run ./bench console counts the same with 1,000 and 100,000 orders.
func TestConsoleHomeAndSearch_CostTheSameHoweverManyOrdersThereAre(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	w := start(t, "toss")
	by, calls := w.staff(actor.Viewer), [2][]int{}
	for round := range calls {
		for range []int{25, 102}[round] {
			w.paid(object{"customerId": "member-1"})
			w.clock.Advance(time.Second)
		}
		w.clock.Advance(time.Hour)
		require.Equal(t, round == 1, strings.Contains(by.get("").text(), "까지 집계한"), "over 100 events are uncounted")
		require.NoError(t, w.CountSales())
		for _, path := range []string{"", "/search?q=15000", "/customer?id=member-1", "/search?q=nothing", "/orders?amount=15000"} {
			calls[round] = append(calls[round], len(w.aws.during(func() { by.get(path).is(http.StatusOK) })))
		}
	}
	require.Equal(t, calls[0], calls[1])
	by.get("").says("결제 127건")
}
