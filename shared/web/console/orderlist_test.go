package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
)

func TestOrderLists_ShowThePaymentsTimeIfTheyAreSortedByIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t, google, false)
	_, auth := d.stack.Authenticated("toss", fakepg.Card)
	d.clock.Advance(5 * time.Minute)
	_, err := d.stack.Checkout.Confirm(t.Context(), actor.Shop, auth)
	require.NoError(t, err)
	d.signIn(kim, "")

	const created, paid = `(?s)주문 시각</th>.*<td class="time">2090-03-14 09:00<`, `(?s)결제 시각</th>.*<td class="time">2090-03-14 09:05<`
	for path, want := range map[string]string{"/sales": paid, "/orders?by=paid": paid, "/orders": created, "/search?q=15000": created} {
		_, html := d.open(http.MethodGet, consoleURL+path)
		require.Regexp(t, want, html, path)
	}
}
