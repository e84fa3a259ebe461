package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/web/memberpage"
	"hanbeon/shared/web/wire"
)

func TestProductLink_AnUnfinishedJoinHidesNoEarlierSubscription(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	request := object{"customerId": customerID, "product": "club"}
	opens := func(v *visitor) {
		t.Helper()
		require.Contains(t, decode[wire.Link](w.call(post, "/subscriptions/link", request).is(http.StatusOK)).URL, v.id)
	}
	join := func(v *visitor) {
		card, back := v.enterCard()
		card.confirm().is(http.StatusOK)
		back.sees(memberpage.StateJoined)
	}
	w.call(post, "/subscriptions/link", request).is(http.StatusNotFound, "not_found")
	first := w.joiner()
	opens(first)
	join(first)
	w.call(post, first.path("/cancel"), object{"when": "now"}).is(http.StatusOK)

	w.joiner()
	opens(first)
	w.tick(25 * time.Hour)
	opens(first)

	second := w.joiner()
	join(second)
	opens(second)
}
