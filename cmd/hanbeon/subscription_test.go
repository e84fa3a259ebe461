package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

func TestCustomerAndSubscription(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	var card wire.Card
	var s wire.Subscription
	o.post("/cards", wire.CreateCard{Reference: "card", CustomerID: "회원 1"}, &card)
	auth := o.toss.AuthorizeCard(card.Window.CustomerKey, fakepg.Card)
	o.post("/cards/"+card.CardID+"/confirm", wire.ConfirmCard{AuthKey: auth.AuthKey, CustomerKey: auth.CustomerKey}, &card)
	o.post("/subscriptions", wire.CreateSubscription{Reference: "club", CardID: card.CardID, Amount: 9900, Name: "클럽\x1b[2J", Interval: "month"}, &s)
	o.Wait()

	shown := o.types(0, "customer", "회원 1")
	require.Regexp(t, `(?s)`+card.CardID+` +ACTIVE.*신한.*`+s.SubscriptionID+` +ACTIVE.*9,900 won at 2090-04-14`, shown)
	require.NotContains(t, shown, "\x1b")
	require.Contains(t, o.types(exitFailed, "customer", "nobody"), "no customer")
	require.Contains(t, o.types(0, "subscription", "list", "--status=active"), s.SubscriptionID)
	require.Contains(t, o.types(0, "subscriptions", "--status=ENDED"), "No subscriptions")
	require.Regexp(t, `1 +2090-03-14 .*SHOP-\S+ +yes`, o.types(0, "subscription", "show", strings.ToLower(s.SubscriptionID)))
	require.Contains(t, o.types(exitFailed, "subscription", "show", card.CardID), "no subscription has")
	require.Contains(t, o.types(0, "subscription", "show", "club"), s.SubscriptionID)
	require.Contains(t, o.types(exitFailed, "search", s.SubscriptionID), "subscription show")

	require.Contains(t, o.answering("n\n", exitFailed, "subscription", "cancel", s.SubscriptionID), "nothing was canceled")
	require.Contains(t, o.answering("네\n", 0, "subscription", "cancel", s.SubscriptionID), "canceled; ends 2090-04-14")
	require.Contains(t, o.types(0, "subscription", "cancel", s.SubscriptionID, "--when=now", "--yes"), "ENDED")
	require.EqualValues(t, 9900, o.toss.Entries("").Net())

	s, err := readSubscription(t.Context(), client.Client{URL: o.URL, Credential: sandbox.APIKey}, s.SubscriptionID)
	require.NoError(t, err)
	o.types(0, "refund", s.OrderNo, "--amount=900", "--reason=사과", "--yes")
	require.Contains(t, o.types(0, "subscription", "show", "club"), "yes, 900 won refunded")
}
