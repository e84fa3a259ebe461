package tests

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

// books waits for the demo shop to show the order's status, our sum and the gateway's.
func (b tab) books(want string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`[document.getElementById("status").dataset.status, recorded.textContent, held.textContent].join(" ") === %q`, want))
}

// openShop opens the demo shop, and chooses the shop's own payment page at the world's gateway.
func (b tab) openShop(w *world) {
	b.t.Helper()
	b.run(chromedp.Navigate(w.URL))
	b.click("[value=own]", "[name=gateway][value="+w.gateway.Name()+"]")
}

func TestBrowser_DemoShop(t *testing.T) {
	t.Parallel()
	play(t, map[string]scene{
		"one press shows a net-cancel on a phone": func(t *testing.T, b tab, w *world) {
			b.run(chromedp.EmulateViewport(375, 667))
			b.openShop(w)
			b.click("#tour")
			b.books("PROCESSING 0원 15,000원")
			b.reads("#story", "The gateway took 15,000원")
			b.reads("#story", "The buyer has left")
			w.pass(stuckAfter)
			b.reads("#story", "Net-cancelled")
			b.books("OPEN 0원 0원")
			b.reads("#notice", "취소했습니다")
			require.Len(t, w.gateway.Entries(""), 2)
			const inView = `scrollTo(0, 600), (({ top, bottom }) => top >= 0 && bottom < innerHeight / 3)(summary.getBoundingClientRect())`
			b.await(inView + " && document.documentElement.scrollWidth <= innerWidth")
		},
		"Back during confirm, and then an account": func(_ *testing.T, b tab, w *world) {
			b.openShop(w)
			b.click("#buy", "[value=crash]", "#pay")
			b.books("PROCESSING 0원 15,000원")
			b.await(`frames[0].document.getElementById("page") && (history.back(), true)`)
			b.reads("#story", "The buyer has left")
			w.pass(stuckAfter)
			b.click("[value=virtual_account]", "#again", "#pay")
			b.reads("#story", "Nothing has been deposited")
		},
		"a reload during confirm": func(t *testing.T, b tab, w *world) {
			slow := w.injectFault(fakepg.Late, fakepg.OpApprove)
			b.openShop(w)
			b.click("#buy", "#pay")
			<-slow.Struck
			b.run(chromedp.Reload())
			b.await(`frames[0].document.body.innerText.includes("다시 결제하지 말고")`)
			slow.Release()
			b.reads("#notice", "결제가 완료되었습니다")
			require.EqualValues(t, price, w.gateway.Entries("").Net())
		},
	}, "toss", "nicepay")

	play(t, map[string]scene{
		"an account, and refunds": func(t *testing.T, b tab, w *world) {
			b.openShop(w)
			b.isAccessible()
			b.click("[value=virtual_account]", "#buy", "#pay")
			b.reads("#notice", "입금 기한")
			account := decode[wire.Orders](w.call(get, "/orders?status=WAITING_FOR_DEPOSIT", nil)).Orders[0].Attempts[0].Account
			require.Regexp(t, `(?s)15,000원.*`+account.Bank+`.*`+account.Number, b.await("notice.innerText"))
			b.click("#deposit")
			b.books("PAID 15,000원 15,000원")

			b.await(`!refund.hidden && (refund.click(), refund.click(), true)`)
			b.await(`((yes) => yes.checkVisibility() && (yes.click(), yes.click(), true))(document.getElementById("refund-yes"))`)
			b.books("PARTIALLY_REFUNDED 10,000원 10,000원")
			b.isAccessible()

			// The page is reloaded while a refund is at the gateway. The page then sends the same refund again.
			slow := w.injectFault(fakepg.Late, fakepg.OpCancel)
			b.click("#refund", "#refund-yes")
			<-slow.Struck
			b.run(chromedp.Reload())
			b.reads("#refund-yes", "the same refund")
			b.click("#refund-yes")
			slow.Release()
			b.reads("#refund", "Refund")
			b.books("PARTIALLY_REFUNDED 5,000원 5,000원")
			require.EqualValues(t, 5000, w.gateway.Entries("").Net())
		},
		"Back, another product, and a stale result": func(t *testing.T, b tab, w *world) {
			b.openShop(w)
			b.click("#buy")
			b.await("frames[0]?.document.body?.dataset.ready && (history.back(), true)")
			b.click(`[value="42000"]`)
			b.reads("#again", "제주 감귤 3kg 15,000원")
			b.click("#again", "[value=decline]", "#pay")
			b.await(`frames[0].document.getElementById("leaving")?.hidden === false && (frames[0].document.getElementById("back").click(), true)`)
			b.reads("#notice", "한도")

			b.run(chromedp.Navigate(w.URL + "/?result=paid"))
			b.reads("#notice", "결제가 완료되지 않았습니다")
			require.Empty(t, w.gateway.Entries(""))
		},
		"a blip, an error, and a sandbox that was started again": func(t *testing.T, b tab, w *world) {
			b.openShop(w)
			b.click("#buy", "#pay")
			b.books("PAID 15,000원 15,000원")
			b.click("#refund")
			b.reads("#refund-question", "Refund 5,000원")
			b.setOffline("", true)
			b.click("#refund-yes")
			b.reads("#stopped", "not answering")
			b.setOffline("", false)
			b.books("PARTIALLY_REFUNDED 10,000원 10,000원")
			b.await("stopped.hidden")

			w.injectFault(fakepg.Decline, fakepg.OpCancel)
			b.click("#refund", "#refund-yes")
			b.reads("#record .error", "refused")
			b.click("#console-refund")
			b.books("PARTIALLY_REFUNDED 9,000원 9,000원")
			require.Equal(t, "none", b.await(`[...document.querySelectorAll(".card .error")].map((e) => e.textContent).join("") || "none"`))

			b.run(chromedp.Evaluate[chromedp.Void](`sessionStorage.visit = sessionStorage.visit.replaceAll(/SHOP-\d+/g, "SHOP-900101000000")`), chromedp.Reload())
			b.await(`!sessionStorage.visit && document.body.dataset.ready`)
			b.reads("#story", "that order is gone")
		},
	}, "toss")

	t.Run("with no webhook, it promises no look-up", func(t *testing.T) {
		t.Parallel()
		b, w := openTab(t), start(t, "toss")
		b.openShop(w)
		b.click("#buy", "#pay", "#console-refund")
		b.reads("#story", "no look-up is planned")
		b.click("#sync")
		b.books("PARTIALLY_REFUNDED 14,000원 14,000원")
	})
}

func TestBrowser_DemoShopsHostedCheckout(t *testing.T) {
	t.Parallel()
	play(t, map[string]scene{
		"a decline, a reload, and a wallet that pays with a mix": func(t *testing.T, b tab, w *world) {
			b.run(chromedp.Navigate(w.URL))
			b.click("#buy", "[data-method=card]", "[value=decline]", "#pay")
			b.await(`frames[0].document.getElementById("alert").innerText.includes("한도")`)
			b.run(chromedp.Reload())
			b.click("[data-method=naverpay]", "[value=mixed]")
			require.Equal(t, "네이버페이", b.await(`frames[0].wallet.textContent`))
			b.click("#pay")
			b.books("PAID 15,000원 15,000원")
			b.reads("#attempts", "Toss Payments · 네이버페이")
			b.reads("#attempts", "card 12,000원 + points 3,000원")
			b.reads("#notice", "결제가 완료되었습니다")
			b.showsNoAPIText()
		},
	}, "toss")

	play(t, map[string]scene{
		"a cancel, wallet money, and a console refund with no webhook": func(t *testing.T, b tab, w *world) {
			b.run(chromedp.Navigate(w.URL))
			b.click("#buy", "[data-method=kakaopay]", "#quit", "[data-method=kakaopay]", "[value=money]", "#pay", "#console-refund")
			b.reads("#attempts", "Attempt 2 · Kakao Pay · 카카오페이 · money 15,000원")
			b.reads("#story", "Money moved at the gateway")
			require.NotContains(t, b.await("story.innerText"), "webhook")
			b.click("#sync")
			b.books("PARTIALLY_REFUNDED 14,000원 14,000원")

			// The shop's own page offers only what the chosen gateway has, and the crash works there too.
			b.click("[value=own]", "[name=gateway][value=kakaopay]")
			require.Equal(t, "kakaopay", b.await(`[...methods.querySelectorAll("input")].map((input) => input.value)`))
			b.isAccessible()
			b.click("#tour")
			b.books("PROCESSING 0원 15,000원")
			b.reads("#story", "The buyer has left")
			w.pass(stuckAfter)
			b.reads("#story", "Net-cancelled")
			b.showsNoAPIText()
			require.Equal(t, []int64{price, -1000, price, -price}, w.amounts())
		},
	}, "kakaopay")
}
