package console

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/finance/sales"
	"hanbeon/shared/payments/payment"
)

func TestSafeNextPath(t *testing.T) {
	t.Parallel()
	for next, want := range map[string]string{
		"/orders?status=PAID": "/orders?status=PAID", "/orders/": "/orders", "/a/../../orders": "/orders", "/": "", "orders": "",
		"//other.example/a": "", "https://other.example/a": "", "/%zz": "", "/" + strings.Repeat("a", 1000): "",
	} {
		require.Equal(t, want, safeNextPath(next), next)
	}
}

func TestWithQuery_OmitsEmptyValues(t *testing.T) {
	t.Parallel()
	require.Equal(t, "/search", withQuery("/search", "q", ""))
	require.Equal(t, "/search?q=a%26b", withQuery("/search", "q", "a&b", "from", ""))
}

func TestLanguage(t *testing.T) {
	t.Parallel()
	require.Equal(t, korean, languageNamed("fr"))
	require.Equal(t, "+15,000원", korean.signed(15_000))
	require.Equal(t, "−₩15,000", english.signed(-15_000))
	require.Equal(t, "₩0", english.signed(0))
	require.Equal(t, "Paid", english.word(payment.OrderPaid))
	require.Equal(t, "NEWER", english.word(payment.OrderStatus("NEWER")))
}

func TestChartOf(t *testing.T) {
	t.Parallel()
	c := chartOf([]sales.Day{{Day: "2090-03-12", Charged: 15_000, Refunded: 4000}, {Day: "2090-03-13", Charged: -500}, {Day: "2090-03-14"}})
	require.EqualValues(t, 16_000, c.Top)
	require.InDelta(t, 93.75, c.Bars[0].ChargedHeight, 0.1)
	require.InDelta(t, 25, c.Bars[0].RefundedHeight, 0.1)
	require.Zero(t, c.Bars[1].ChargedHeight)
	require.Equal(t, [3]string{"03-12", "03-13", "03-14"}, c.Labels)
	for amount, want := range map[money.Won]money.Won{0: 10_000, 10_000: 10_000, 10_001: 12_000, 80_001: 100_000} {
		require.Equal(t, want, roundUp(amount))
	}
}

func TestOpenCase_HasThePathAndAdviceOfItsRecord(t *testing.T) {
	t.Parallel()
	for path, test := range map[string]struct {
		record record.Resolvable
		advice string
	}{
		"/orders/SHOP-1/cases/2":       {&payment.Order{OrderNo: "SHOP-1"}, "resend the order's events"},
		"/cards/card_1/cases/2":        {&billing.Card{CardState: billing.CardState{CardID: "card_1"}}, "still retried"},
		"/subscriptions/sub_1/cases/2": {&billing.Subscription{SubscriptionID: "sub_1"}, "still retried"},
	} {
		c := openCase{Record: test.record, Case: record.Case{Number: 2, Kind: record.CaseUndeliveredEvent}}
		require.Equal(t, path, c.Path())
		require.Contains(t, english.advice(c.Assessment().Situation), test.advice, path)
	}
}

func TestCustomerPage_ShowsOnlyOpenCases(t *testing.T) {
	t.Parallel()
	card, s := &billing.Card{CardState: billing.CardState{CardID: "card_1"}}, &billing.Subscription{SubscriptionID: "sub_1"}
	s.Interval = billing.Monthly
	s.Phases = []billing.Phase{{Plan: s.Plan, Kind: billing.PhaseBilled, From: 1}}
	card.Cases = record.Cases{{Number: 1, ClosedAt: time.Unix(1, 0)}, {Number: 2}}
	s.Cases = record.Cases{{Number: 1}}
	data := customerData{Cards: []*billing.Card{card, {}}, Subscriptions: []*billing.Subscription{s}}

	parsed, err := new(Console).parseTemplates()[english]["customer"]()
	require.NoError(t, err)
	var html strings.Builder
	require.NoError(t, parsed.ExecuteTemplate(&html, "main", templateData{page: page{Data: data}}))
	require.Contains(t, html.String(), `href="/subscriptions/sub_1/cases/1"`)
	require.Contains(t, html.String(), `href="/cards/card_1/cases/2"`)
	require.NotContains(t, html.String(), "/cards/card_1/cases/1")
	require.Equal(t, 2, strings.Count(html.String(), `">Case</span>`), "the subscription and one of the two cards")
}

func TestShare_NeedsTwentyAttemptsAndRoundsDown(t *testing.T) {
	t.Parallel()
	for outcomes, want := range map[payment.Outcomes]string{
		{Paid: 18, Failed: 1, Left: 50}: "", {Paid: 19, Failed: 1, Left: 50}: "95.0%", {Paid: 9999, Failed: 1}: "99.9%", {Failed: 20}: "0.0%",
	} {
		require.Equal(t, want, shareRow{Outcomes: outcomes}.Share(), outcomes)
	}
}
