package tests

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

// cmd/hanbeon tests the import command's flows. This test checks the route under the billing function's role, and
// against openapi.yaml.
func TestCheckImport_SaysWhatEachMemberStillNeeds(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	const key = fakepg.BillingKeyPrefix + "-old"
	check := func(reference, paidThrough string) wire.MemberCheck {
		member := object{
			"reference": reference, "customerId": "m-1", "billingKey": key, "customerKey": "shop_1",
			"amount": 9900, "orderName": "감귤 클럽", "interval": "month", "paidThrough": paidThrough,
		}
		return decode[wire.ImportCheck](w.call(post, "/imports/check", object{"members": []object{member}}).is(http.StatusOK)).Members[0]
	}
	require.Zero(t, check("old-1", "2090-03-30"))
	require.Equal(t, "paidThrough", check("old-1", "2090-03-12").Problems[0].Field)

	card := decode[wire.Card](w.call(post, "/cards/import", object{"reference": "old-1", "customerId": "m-1", "billingKey": key, "customerKey": "shop_1"}).is(http.StatusCreated))
	require.Equal(t, wire.MemberCheck{CardID: card.CardID}, check("old-1", "2090-03-30"))

	s := decode[wire.Subscription](w.call(post, "/subscriptions", object{
		"reference": "old-1", "cardId": card.CardID, "amount": 9900, "orderName": "감귤 클럽", "interval": "month", "paidThrough": "2090-03-30",
	}).is(http.StatusCreated))
	require.Equal(t, s.SubscriptionID, check("old-1", "2090-03-31T10:00:00+09:00").SubscriptionID)
	require.Equal(t, "customerId", check("renumbered", "2090-03-30").Problems[0].Field)
}
