package tests

import (
	"cmp"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

// gatewayIs asserts the default gateway's condition in the API, and then what its row on the home page says.
func (w *world) gatewayIs(condition string, row ...string) wire.GatewayState {
	w.t.Helper()
	g := decode[wire.Gateways](w.call(get, "/gateways", nil).is(http.StatusOK)).Gateways[0]
	require.Equal(w.t, condition, g.Condition)
	home := w.staff(actor.Support).get("")
	home.html = regexp.MustCompile(`(?s)id="gateways".*?</li>`).FindString(home.html)
	home.says(append(row, "중지하기")...)
	require.Equal(w.t, condition == "answering", strings.Contains(home.html, "badge good"))
	return g
}

func TestGateways_ShowWhatWasLastSeen(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.gatewayIs("unseen", "토스페이먼츠 호출 기록 없음")
	w.paid()
	w.gatewayIs("answering", "마지막 응답 "+today+" 09:00", "정상")
	w.clock.Advance(31 * time.Minute)
	require.NoError(t, w.CountSales())
	w.gatewayIs("quiet", "최근 호출 없음")

	// A single order is below routing's threshold, and nothing calls the gateway afterwards.
	refused := w.order().authenticate()
	refused.injectAlways(fakepg.RefuseKeys, "")
	require.NotEqual(t, http.StatusOK, refused.confirm().Status)
	w.clock.Advance(2 * time.Hour)
	g := w.gatewayIs("failing", "마지막 응답 "+today+" 09:00", "마지막 실패 "+today+" 09:31 · 키 거절", "호출 실패")
	require.Equal(t, "keys_refused", g.LastFailure.Kind)
	require.False(t, g.Answering)

	// A decline is an answer, also if another process gets it.
	declined := w.redeployed().order().authenticate()
	declined.inject(fakepg.Decline, fakepg.OpApprove)
	declined.confirm().is(http.StatusPaymentRequired)
	w.gatewayIs("answering", "마지막 응답 "+today+" 11:31", "키 거절")
}

func TestGateways_AreNeverAnsweringBesideACaseThatWaitsForThem(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.stuck().silenceUntilOverdue()
	w.gatewayIs("failing", "응답 없음", "응답을 기다리는 확인 필요 건")
	w.staff(actor.Viewer).get("").says("청구됐는지 알 수 없는 결제", "토스페이먼츠", "결과를 확인 중인", "토스페이먼츠", "PG사 상태")
	w.clock.Advance(2 * time.Hour)
	w.paid()
	require.True(t, w.gatewayIs("unsteady", "불안정").CaseWaits)

	w.gateway.Heal()
	w.redeployed().pass(time.Minute)
	w.gatewayIs("answering", "정상")
}

func TestGateways_ShowAFailedChargeOfASavedCard(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.member()
	refusal := w.injectFault(fakepg.RefuseKeys, fakepg.OpCharge)
	w.tickAt("04-14 09:00")
	<-refusal.Struck
	w.gatewayIs("failing", "키 거절")
}

// aBadMidnight makes every kind of sale, refund and failure, some of which are begun before midnight and end after it.
func (w *world) aBadMidnight() {
	w.t.Helper()
	w.refundsOfTwoDays()
	m := w.member()
	w.order().at("nicepay").authenticate().confirm().is(http.StatusOK)
	w.order().prepare(object{"method": "card"}).is(http.StatusOK) // the buyer leaves
	w.order()                                                     // the buyer never opens a window
	for _, code := range []string{"REJECT_CARD_PAYMENT", "REJECT_CARD_PAYMENT", "INVALID_STOPPED_CARD"} {
		retried := w.order()
		c := retried.authenticate()
		w.addFault(fakepg.Fault{Kind: fakepg.Decline, Op: fakepg.OpApprove, OrderID: c.OrderNo, Code: code})
		c.confirm().is(http.StatusPaymentRequired)
		retried.authenticate().confirm().is(http.StatusOK)
	}
	abandoned := w.stuck()
	abandoned.silenceUntilOverdue()
	w.gateway.Heal()
	unconfirmed := w.overdueRefund(5000)
	unconfirmed.resolve("returned").is(http.StatusOK)

	w.clock.Advance(testkit.Epoch.Add(39*time.Hour - time.Second).Sub(w.Now())) // to 23:59:59 on the second day
	undone, again, late := w.waiting(), w.waiting(), w.waiting()
	for _, c := range []*attempt{undone, again} {
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		c.sync().is(http.StatusOK)
	}
	undone.refund("r1", 3000, paidByHand).is(http.StatusOK)
	w.stuck()

	w.clock.Advance(time.Second)
	w.paid().refund("r1", 700).is(http.StatusOK)
	w.gateway.Heal()
	w.succeedsAtGateway(w.gateway.ConsoleRefund(unconfirmed.key, 5000))
	w.succeedsAtGateway(w.gateway.ReverseDeposit(undone.key))
	w.succeedsAtGateway(w.gateway.ReverseDeposit(again.key))
	w.succeedsAtGateway(w.gateway.Deposit(late.key))
	for _, c := range []*attempt{unconfirmed, undone, again, late} {
		c.sync().is(http.StatusOK)
	}
	require.False(w.t, unconfirmed.read().Refunds[0].Unconfirmed)
	w.succeedsAtGateway(w.gateway.Deposit(again.key))
	m.card.declines(lowFunds)
	m.card.bill().charge("declined", m.card).is(http.StatusPaymentRequired)
	w.passInSteps(watchFor, watchFor/4)
	w.stuck().silenceUntilOverdue()
}

var (
	// figureLink matches a link whose text is a count or an amount.
	figureLink = regexp.MustCompile(`<a href="/console([^"]+)">(?:결제 )?([\d,]+)(원|건|)</a>`)
	// listedRow matches a row of a list, with the amount that is not struck out. A case has no amount.
	listedRow    = regexp.MustCompile(`(?s)<tr>\s*<td>.*?<td class="number">([\d,]*)|<a href="[^"]+/cases/\d+">`)
	nextPageLink = regexp.MustCompile(`class="more"><a class="button" href="/console([^"]+)"`)
)

func numberIn(t *testing.T, text string) int {
	t.Helper()
	n, err := strconv.Atoi(strings.ReplaceAll(cmp.Or(text, "0"), ",", ""))
	require.NoError(t, err)
	return n
}

// addUp counts the rows on all of a list's pages, and adds up their amounts.
func (c *clerk) addUp(path string) (rows, won int) {
	c.t.Helper()
	list := c.get(html.UnescapeString(path)).is(http.StatusOK)
	if next := nextPageLink.FindStringSubmatch(list.html); next != nil {
		rows, won = c.addUp(next[1])
	}
	for _, row := range listedRow.FindAllStringSubmatch(list.html, -1) {
		rows, won = rows+1, won+numberIn(c.t, row[1])
	}
	return rows, won
}

// followsEveryFigure asserts that each figure on a page is the sum of the list that it links to. It returns the
// lists that had any row.
func (c *clerk) followsEveryFigure(path string) (lists []string) {
	c.t.Helper()
	added := map[string][2]int{}
	for _, figure := range figureLink.FindAllStringSubmatch(c.get(path).is(http.StatusOK).html, -1) {
		link := figure[1]
		if _, done := added[link]; !done {
			rows, won := c.addUp(link)
			added[link] = [2]int{rows, won}
		}
		listed := added[link][0]
		if figure[3] == "원" {
			listed = added[link][1]
		}
		require.Equal(c.t, numberIn(c.t, figure[2]), listed, figure[0])
		if list, _, _ := strings.Cut(link, "?"); listed > 0 && !slices.Contains(lists, list) {
			lists = append(lists, list)
		}
	}
	return lists
}

func TestConsoleHome_EveryFigureIsTheSumOfItsList(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.aBadMidnight()
	require.NoError(t, w.CountSales())
	by := w.staff(actor.Viewer)
	require.ElementsMatch(t, []string{"/sales", "/refunds", "/failures", "/left", "/cases", "/orders"}, by.followsEveryFigure(""))
	by.followsEveryFigure("?shares=today")
	by.get("").says("결제창 결제", "토스페이먼츠 건수 부족", "나이스페이 건수 부족 1 0 0", "신용·체크카드 건수 부족 0 0 1", "REJECT_CARD_PAYMENT 2",
		"정기결제·등록 카드 청구", "토스페이먼츠 건수 부족 1 1")
}

func TestConsoleHome_EveryFigureOfTheSampleMonthIsTheSumOfItsList(t *testing.T) {
	short.SkipOutsideCI(t, "fills a month")
	t.Parallel()
	w := start(t, "toss", func(s *setup) {
		s.Fill, s.WrapAWS = true, nil // only the embedded tables can be filled, and the check of roles does not know their names
		delete(s.env, "AWS_ENDPOINT_URL_DYNAMODB")
		delete(s.env, "ATTEMPTS_TABLE")
		delete(s.env, "LOCKS_TABLE")
	})
	require.Subset(t, w.staff(actor.Viewer).followsEveryFigure(""), []string{"/sales", "/refunds", "/failures"})
}
