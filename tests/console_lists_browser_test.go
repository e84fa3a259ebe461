package tests

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/payments/payment"
)

func TestBrowser_ConsoleLists(t *testing.T) {
	t.Parallel()
	play(t, map[string]scene{
		"finds a caller, goes back to the results, and opens the lists": func(t *testing.T, b tab, w *world) {
			w.refundsOfTwoDays()
			w.order(object{"buyer": gildong, "customerId": "member-7"}).declined("REJECT_CARD_PAYMENT", payment.PayByCard)
			b.enterConsole(w, actor.Viewer, "/refunds")
			b.reads("#total", "7,500원")
			b.passesPageChecks()
			b.types("[name=q]", "010 2468 1357")
			b.click(".search button")
			b.reads("tbody", "홍*동")
			b.passesPageChecks()
			require.NotContains(t, b.await(`location.href`), "1357")
			b.click("tbody a")
			b.reads(".facts", "010-****-1357")
			b.await(`(history.back(), true)`)
			b.reads("h1", "010 2468 1357")
			b.click(`nav a[href$="/failures"]`)
			b.reads("tbody", "REJECT_CARD_PAYMENT")
			b.passesPageChecks()
		},
	}, "toss")
}
