package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/billing"
	"hanbeon/shared/web/wire"
)

// joins returns a monthly subscription of 9,900 won, whose first period began on 14 March 2090 and is paid.
func (o operator) joins() (s wire.Subscription, card wire.Card) {
	o.t.Helper()
	var active wire.Card
	o.post("/cards", wire.CreateCard{Reference: "card", CustomerID: "member-1"}, &card)
	auth := o.toss.AuthorizeCard(card.Window.CustomerKey, fakepg.Card)
	o.post("/cards/"+card.CardID+"/confirm", wire.ConfirmCard{AuthKey: auth.AuthKey, CustomerKey: auth.CustomerKey}, &active)
	o.post("/subscriptions", wire.CreateSubscription{Reference: "club", CardID: card.CardID, Amount: 9900, Name: "클럽", Interval: "month"}, &s)
	o.Wait()
	o.post("/subscriptions/"+s.SubscriptionID+"/product", wire.SetProduct{Product: "club"}, &s)
	return s, card
}

func (o operator) passDays(days int) {
	o.t.Helper()
	o.clock.Advance(time.Duration(days) * 24 * time.Hour)
	require.NoError(o.t, o.Bill())
	o.Wait()
}

func TestSubscriptionPauseAndResume(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	o.joins()
	require.Contains(t, o.types(exitUsage, "subscription", "pause", "club", "--until=6/1"), "not a date such as")
	require.Contains(t, o.answering("y\n", 0, "subscription", "pause", "club", "--until=2090.6.1"), "next charge 9,900 won at 2090-06-01 10:00:00?")
	require.Contains(t, o.types(0, "subscription", "pause", "club", "-y"), "paused from 2090-04-14 09:00:00 until a resume")

	late := o.reading(slowAnswer(func() { o.passDays(40) }), exitFailed, "subscription", "resume", "club")
	require.Regexp(t, `(?s)charge 9,900 won at 2090-04-14.*has changed meanwhile`, late)
	require.Regexp(t, `(?s)PAUSED.*Entitled +no.*Product +club`, o.types(0, "subscription", "show", "club"))
	require.Contains(t, o.answering("y\n", 0, "subscription", "resume", "club"), "charge 9,900 won AT ONCE?")
	o.Wait()
	o.types(0, "subscription", "resume", "club")
	require.EqualValues(t, 2*9900, o.toss.Entries("").Net())
}

func TestSubscriptionRetryAndExtend(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	_, card := o.joins()
	declines := func(code string) {
		_, err := o.toss.ChangeCard(card.Window.CustomerKey, func(saved *fakepg.SavedCard) { saved.Declines = code })
		require.NoError(t, err)
	}
	require.Regexp(t, `^hanbeon: no period is owed`, o.answering("y\n", exitFailed, "subscription", "retry", "club"))
	require.NotContains(t, o.answering("y\n", exitUsage, "subscription", "extend", "club", "--to=2090-04-01"), "Give free time")
	declines("REJECT_CARD_PAYMENT")
	o.passDays(31)
	require.Regexp(t, `(?s)ends 2090-04-21 09:00:00 if still declined.*declined`, o.types(0, "subscription", "show", "club"))
	require.Contains(t, o.answering("y\n", exitFailed, "subscription", "retry", "club"), "the period is not paid: payment_failed REJECT_CARD_PAYMENT")
	declines("")
	require.Contains(t, o.answering("y\n", 0, "subscription", "retry", "club"), "The period is paid")

	require.NotContains(t, o.answering("n\n", exitFailed, "subscription", "extend", "club", "--to=2090-06-01"), "FORGIVEN")
	declines("REJECT_CARD_PAYMENT")
	o.passDays(30)
	require.Regexp(t, `(?s)9,900 won is FORGIVEN.*ACTIVE`, o.answering("y\n", 0, "subscription", "extend", "club", "--to=2090-06-01"))
	require.EqualValues(t, 2*9900, o.toss.Entries("").Net())
}

func TestSubscriptionLinkAndCardDelete(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	s, card := o.joins()
	require.Contains(t, o.types(0, "subscription", "link", "club", "--allow-pause"), "\n"+o.URL+"/subscriptions/"+s.SubscriptionID+"/manage#")
	require.Regexp(t, card.CardID+` +ACTIVE +yes`, o.types(0, "customer", "member-1"))

	require.Contains(t, o.types(exitUsage, "card", "delete", s.SubscriptionID), "not a card's id")
	require.Contains(t, o.answering("n\n", exitFailed, "card", "delete", card.CardID), s.SubscriptionID+" (클럽, 9,900 won) uses the card")
	require.Contains(t, o.reading(slowAnswer(func() {
		o.post("/subscriptions", wire.CreateSubscription{Reference: "box", CardID: card.CardID, Amount: 100, Name: "상자", Interval: "week"}, &s)
		o.Wait()
	}), exitFailed, "card", "delete", card.CardID), "changed meanwhile")
	require.Contains(t, o.answering("y\n", 0, "card", "delete", strings.ToLower(card.CardID)), "is deleted")
	require.Contains(t, o.types(0, "card", "delete", card.CardID), "is deleted")
}

func TestRefund_OfAPeriodWarnsAndOffersToCancel(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	s, _ := o.joins()
	const warning = "will be charged again at 2090-04-14 09:00:00, for 9,900 won"
	require.Contains(t, o.types(0, "refund", s.OrderNo, "--amount=100", "--reason=r", "--yes"), warning)
	require.Regexp(t, `(?s)`+warning+`.*Refund 200 won.*To stop that`, o.answering("y\nn\n", 0, "refund", s.OrderNo, "--amount=200", "--reason=r"))
	require.Contains(t, o.answering("y\ny\n", 0, "refund", s.OrderNo, "--amount=300", "--reason=r"), "canceled; ends 2090-04-14")
	require.Contains(t, o.types(0, "refund", s.OrderNo, "--all", "--reason=r", "--cancel=now", "--yes"), "ended 2090-03-14")
	require.Zero(t, o.toss.Entries("").Net())

	oneOff, _ := o.sells("one-off", "귤", 0)
	require.Contains(t, o.types(exitUsage, "refund", oneOff, "--all", "--reason=r", "--cancel=now", "--yes"), "nothing was refunded")
}

// The credit is 9,900 × 21 unused days ÷ 31 days, rounded up: 6,707 won.
func TestRefund_AllLeavesOutTheCreditOfAChangeOfPlan(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	s, _ := o.joins()
	o.passDays(10)
	o.post("/subscriptions/"+s.SubscriptionID+"/plan",
		wire.ChangePlan{ChangeID: "up", When: billing.Now, Amount: 20_000, ConsentedAt: o.Now().Format(time.RFC3339)}, new(wire.Subscription))
	require.Regexp(t, `(?s)credited 6,707 won.*Refunded 3,193 won`, o.answering("y\n", 0, "refund", s.OrderNo, "--all", "--reason=r"))
}
