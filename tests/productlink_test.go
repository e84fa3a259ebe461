package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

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
	w.call(post, "/subscriptions/link", request).is(http.StatusNotFound, "not_found")
	first := w.joiner()
	opens(first)
	first.enterCard()
	w.Wait()
	w.call(post, first.path("/cancel"), object{"when": "now"}).is(http.StatusOK)

	w.joiner()
	opens(first)
	w.tick(25 * time.Hour)
	opens(first)

	second := w.joiner()
	second.enterCard()
	w.Wait()
	opens(second)
}
