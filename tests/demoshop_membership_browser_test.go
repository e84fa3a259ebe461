package tests

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"hanbeon/shared/web/memberpage"
	"hanbeon/shared/web/wire"
)

// abandonJoin double-clicks a shop's Join button, and goes back from the join's page.
func (b tab) abandonJoin() {
	b.t.Helper()
	b.await(`document.body.dataset.ready && join.checkVisibility() && (join.click(), join.click(), true)`)
	b.await(`page.dataset.state === "join" && (history.back(), true)`)
}

// joinOnPage registers a card on the join's page, and goes back to the shop. The page may also go there by itself.
func (b tab) joinOnPage() {
	b.t.Helper()
	b.tap("#consent", "#card")
	b.click("#pay")
	b.await(`document.getElementById("manage") || page.dataset.state === "joined" && back.click()`)
}

func TestBrowser_DemoShopsMembership(t *testing.T) {
	t.Parallel()
	play(t, map[string]scene{
		"a dead card, a cancel and joining again": func(t *testing.T, b tab, w *world) {
			b.run(chromedp.Navigate(w.URL + "/shop/membership.html"))
			b.abandonJoin()
			b.reads("#story", "The join is not finished")
			b.click("#join")
			b.joinOnPage()
			b.reads("#entitled", "yes")
			b.run(chromedp.Reload())
			b.click("[value=" + stoppedCard + "]")
			b.await(`gateway.ariaBusy !== "true"`)
			b.click("#month")
			b.reads("#story", "The card is dead")
			b.click("#manage")
			b.tap("#card")
			b.click("#pay")
			b.tap("[data-state=card_changed] #home", "#cancel", "#confirm", "[data-state=canceled] #back")
			b.reads("#story", "Canceled")
			b.click("#month")
			b.reads("#story", "has ended")
			b.reads("#entitled", "no")
			b.click("#join")
			b.joinOnPage()
			b.reads("#entitled", "yes")
			require.Equal(t, []int64{fee, fee, fee}, w.amounts())
		},
		"a declined first charge, and the guide's example of an upgrade": func(t *testing.T, b tab, w *world) {
			b.run(chromedp.Navigate(w.URL + "/shop/membership.html"))
			b.click("#join")
			b.tap("#consent", "#card")
			b.click("[value=over_limit]", "#pay")
			b.reaches(memberpage.StateJoinDeclined)
			b.joinOnPage()
			w.jumpTo("03-24 15:00")
			b.click("#upgrade")
			b.reads("#quote", "6,388원을 빼고 지금 13,512원을 결제합니다. 2090-04-24부터")
			b.isAccessible()
			b.await(`(agree.click(), agree.click(), true)`)
			b.reads("#plan-price", "19,900원")
			require.Equal(t, []int64{fee, 13_512}, w.amounts())

			first := decode[wire.Subscriptions](w.call(get, "/subscriptions", nil)).Subscriptions[0].Periods[0]
			refund := func(amount int) reply {
				return w.call(post, "/orders/"+first.OrderNo+"/refunds", object{"refundId": "rest", "amount": amount, "reason": "해지"})
			}
			refund(3_513).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
			refund(3_512).is(http.StatusOK)
		},
	}, "toss")
}
