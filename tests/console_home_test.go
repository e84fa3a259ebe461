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
	"hanbeon/shared/base/money"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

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
		a := retried.authenticate()
		w.addFault(fakepg.Fault{Kind: fakepg.Decline, Op: fakepg.OpApprove, OrderID: a.OrderNo, Code: code})
		a.confirm().is(http.StatusPaymentRequired)
		retried.authenticate().confirm().is(http.StatusOK)
	}
	abandoned := w.stuck()
	abandoned.silenceUntilOverdue()
	w.gateway.Heal()
	unconfirmed := w.overdueRefund(5000)
	unconfirmed.resolve("returned").is(http.StatusOK)

	w.clock.Advance(testkit.Epoch.Add(39*time.Hour - time.Second).Sub(w.Now())) // to 23:59:59 on the second day
	undone, again, late := w.waiting(), w.waiting(), w.waiting()
	for _, a := range []*attempt{undone, again} {
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		a.sync().is(http.StatusOK)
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
	for _, a := range []*attempt{unconfirmed, undone, again, late} {
		a.sync().is(http.StatusOK)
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
		// Only the sandbox's own tables can be filled, and the check of roles does not know their names.
		s.Fill, s.WrapAWS = true, nil
		s.SoleWriter = true // as in `hanbeon sandbox --fill`; without it, each query reads the whole table
		delete(s.env, "AWS_ENDPOINT_URL_DYNAMODB")
		delete(s.env, "ATTEMPTS_TABLE")
		delete(s.env, "LOCKS_TABLE")
	})
	require.Subset(t, w.staff(actor.Viewer).followsEveryFigure(""), []string{"/sales", "/refunds", "/failures"})
}

func TestConsoleSales_ALongListShowsTheTotalOfAllItsPages(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", withoutStream)
	for range 51 {
		w.paid()
	}
	by := w.staff(actor.Viewer)
	by.get("/sales?from=today").says("매출 합계 765,000원", "이 페이지 50건 · 750,000원")
	require.NotContains(t, by.get("/sales").text(), "매출 합계", "the daily totals reach back only 30 days")
}

func TestConsoleHome_SalesAreThoseOfTheStatement(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.chargedTwice()
		refunded, undone, late := w.paid(), w.waiting(), w.waiting()
		refunded.refund("r1", 1000).is(http.StatusOK)
		w.succeedsAtGateway(w.gateway.Deposit(undone.key))
		undone.sync().is(http.StatusOK)
		// hanbeon learns of these three movements only tomorrow. They must count for today.
		w.succeedsAtGateway(w.gateway.ReverseDeposit(undone.key))
		w.succeedsAtGateway(w.gateway.Deposit(late.key))
		w.succeedsAtGateway(w.gateway.ConsoleRefund(refunded.key, 2000))
		w.clock.Advance(time.Hour)
		require.NoError(t, w.CountSales())
		w.clock.Advance(23 * time.Hour)
		for _, a := range []*attempt{refunded, undone, late} {
			a.sync().is(http.StatusOK)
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

func TestConsoleHome_FollowsALedgerEntryThatHadNoEvent(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.deposited()
	w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
	w.jumpTo("03-15 12:00")
	w.succeedsAtGateway(w.gateway.Deposit(a.key))
	events := len(a.events().Events)
	a.sync().is(http.StatusOK)
	require.Len(t, a.events().Events, events)
	for range 2 { // before the change is counted, and after
		by := w.staff(actor.Viewer)
		require.Equal(t, []string{"0원", "0원", "0원"}, by.todayOnHome(), "the day of the undone deposit")
		by.get("").says("오늘 순매출 15,000원", "최근 30일 순매출 15,000원 결제 1건")
		w.clock.Advance(time.Hour)
		require.NoError(t, w.CountSales())
	}
}
