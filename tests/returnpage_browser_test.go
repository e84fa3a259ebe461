package tests

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

// paymentsAPI matches the calls that the return page makes.
const paymentsAPI = "*://*:*/payments/*"

func TestBrowser_ReturnPage(t *testing.T) {
	t.Parallel()
	shopPage := serveShopPage(t)
	toShop := func(w *world) *sale {
		return w.order(object{"returnUrl": shopPage + "/done?own=a%20b", "reference": "A&B=1 #2"})
	}

	scenes := map[string]scene{
		"pay": func(t *testing.T, b tab, w *world) {
			s := toShop(w)
			b.openWindow(s, fakepg.Card)
			b.click("#pay")
			require.Equal(t, "paid", b.landed(s))
			s.ends("PAID", price)
		},
		"buyer cancels": func(t *testing.T, b tab, w *world) {
			s := toShop(w)
			b.openWindow(s, fakepg.Card)
			b.click("#quit")
			require.Equal(t, "failed "+perGateway(w, "PAY_PROCESS_CANCELED", "I002"), b.landed(s))
			s.ends("OPEN")
		},
		"decline, pay, then back to the declined one": func(t *testing.T, b tab, w *world) {
			s := toShop(w)
			b.openWindow(s, fakepg.Card)
			b.click("[value=decline]", "#pay")
			require.Equal(t, "failed payment_failed", b.landed(s))
			b.openWindow(s, fakepg.Card)
			b.click("#pay")
			require.Equal(t, "paid", b.landed(s))
			b.run(chromedp.Navigate(w.URL + "/return/" + w.gateway.Name() + "/" + s.OrderNo + "_1/" + s.CheckoutToken + "?code=PAY_PROCESS_ABORTED"))
			require.Equal(t, "paid order_paid", b.landed(s))
			s.ends("PAID", price)
		},
		"refresh during confirm": func(t *testing.T, b tab, w *world) {
			s := toShop(w)
			slow := s.inject(fakepg.Late, fakepg.OpApprove)
			b.openWindow(s, fakepg.Card)
			b.click("#pay")
			<-slow.Struck
			b.run(chromedp.Reload())
			b.await(`document.body.innerText.includes("다시 결제하지 말고")`)
			slow.Release()
			require.Equal(t, "paid", b.landed(s))
			s.ends("PAID", price)
			require.Equal(t, 1, s.calls(fakepg.OpApprove))
		},
		"lost reply": func(t *testing.T, b tab, w *world) {
			s := toShop(w)
			if w.isToss() { // lose the look-up that follows too, so that the page has to ask again
				s.inject(fakepg.LostRequest, fakepg.OpLookUp)
			}
			b.openWindow(s, fakepg.Card)
			b.click("[value=lost_reply]", "#pay")
			if w.isToss() {
				require.Equal(t, "paid", b.landed(s))
				s.ends("PAID", price)
			} else {
				require.Equal(t, "failed payment_net_canceled", b.landed(s))
				s.ends("OPEN", price, -price)
			}
		},
		"text stays text": func(t *testing.T, b tab, w *world) {
			s := w.order(object{"orderName": hostileText})
			b.run(chromedp.Navigate(w.URL + "/return/" + w.gateway.Name() + "/" + s.authenticate().id + "/" + s.CheckoutToken +
				"?" + url.Values{"code": {"constructor"}, "message": {"<b>" + hostileText}, "returnUrl": {shopPage},
				"authResultCode": {"constructor"}, "authResultMsg": {"<b>" + hostileText}}.Encode()))
			require.Equal(t, 2, strings.Count(b.shows("failed constructor"), hostileText))

			b.openWindow(s, fakepg.VirtualAccount)
			b.click("#pay")
			text := b.shows("waiting")
			require.Contains(t, text, hostileText)
			require.Contains(t, text, s.read().Attempts[1].Account.Number)
			require.Equal(t, "none", b.await(`document.querySelector("img, b")?.outerHTML ?? "none"`))
		},
		"a second tab while the first confirms": func(t *testing.T, b tab, w *world) {
			s := toShop(w)
			slow := s.inject(fakepg.Late, fakepg.OpApprove)
			b.openWindow(s, fakepg.Card)
			b.click("#pay")
			<-slow.Struck
			// NICEPAY's fields came by POST, so the address alone carries none.
			second := openTab(t)
			second.run(chromedp.Navigate(b.await(`location.pathname.startsWith("/return/") && location.href`)))
			second.shows("pending outcome_unknown")
			slow.Release()
			require.Equal(t, "paid", b.landed(s))
			require.Equal(t, "paid", second.landed(s))
			s.ends("PAID", price)
		},
		"offline before the confirm is sent": func(t *testing.T, b tab, w *world) {
			s := toShop(w)
			b.openWindow(s, fakepg.Card)
			b.setOffline(paymentsAPI, true)
			b.click("[value=decline]", "#pay")
			b.await("!offline.hidden && back.hidden")
			require.Zero(t, s.calls(fakepg.OpApprove))
			b.setOffline(paymentsAPI, false)
			require.Equal(t, "failed payment_failed", b.landed(s))
		},
	}
	play(t, scenes, "toss", "nicepay")

	// The remaining scenes do not depend on the gateway.
	play(t, map[string]scene{
		"a receipt, and then a refund": func(t *testing.T, b tab, w *world) {
			s := w.order()
			b.openWindow(s, fakepg.Card)
			b.isAccessible()
			b.click("[name=installments]", "#pay")
			require.Regexp(t, `카드 \(신한\)[^₩]*3개월[^₩]*`+s.OrderNo, b.shows("paid"))
			b.isAccessible()
			s.refund("r1", price).is(http.StatusOK)
			b.run(chromedp.Reload())
			require.Contains(t, b.shows("paid order_refunded"), "환불된 주문")
			require.Equal(t, `"←"`, b.await(`getComputedStyle(mark, "::after").content`))
		},
		"a net-cancel's promise stays to be read, even offline": func(t *testing.T, b tab, w *world) {
			s := toShop(w)
			b.openWindow(s, fakepg.Card)
			b.click("[value=crash]", "#pay")
			b.await(`location.pathname.startsWith("/return/")`)
			for s.read().Status != "PROCESSING" || w.gateway.Entries(s.OrderNo).Net() == 0 {
				b.shows("pending outcome_unknown")
			}
			b.isAccessible()
			b.setOffline("", true)
			b.await("!offline.hidden")
			w.pass(stuckAfter)
			b.setOffline("", false)
			require.Contains(t, b.shows("failed payment_net_canceled"), "15,000원은 자동으로 취소했습니다")
			b.isAccessible()
			b.await(`location.pathname === "/done"`) // with nothing pressed
			s.ends("OPEN", price, -price)
		},
		"an order that has closed": func(t *testing.T, b tab, w *world) {
			canceled, expired := w.order(), w.order()
			b.openWindow(canceled, fakepg.Card)
			w.call(post, canceled.path("/cancel"), nil).is(http.StatusOK)
			b.click("#quit")
			require.NotContains(t, b.shows("failed order_canceled"), "다시 결제")

			b.openWindow(expired, fakepg.Card)
			w.clock.Advance(time.Hour)
			b.click("#pay")
			require.NotContains(t, b.shows("failed order_expired"), "다시 결제")
			expired.ends("EXPIRED")
		},
		"an account that is given up, and one that is paid": func(t *testing.T, b tab, w *world) {
			s := w.order()
			b.openWindow(s, fakepg.VirtualAccount)
			b.click("#pay")
			text := b.shows("waiting")
			number := s.read().Attempts[0].Account.Number
			require.Contains(t, text, number)
			b.isAccessible()
			s.prepare(object{"abandonDeposit": true}).is(http.StatusOK)
			require.NotContains(t, b.shows("failed payment_failed"), number)

			b.openWindow(s, fakepg.VirtualAccount)
			b.click("#pay")
			b.shows("waiting")
			w.succeedsAtGateway(w.gateway.Deposit(s.read().Attempts[2].PaymentKey))
			b.shows("paid")
		},
		"a display that throws": func(_ *testing.T, b tab, w *world) {
			s := w.order()
			const sabotage = `if (location.pathname.startsWith("/return/")) document.getElementById = () => { throw window.thrown = new Error() }`
			devTools(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: sabotage})
			b.openWindow(s, fakepg.Card)
			b.click("#pay")
			b.await(`window.thrown && performance.getEntriesByType("resource").some((request) => request.name.endsWith("/confirm"))`)
			s.ends("PAID", price)
		},
		"a wrong link": func(_ *testing.T, b tab, w *world) {
			b.run(chromedp.Navigate(w.URL + "/return/toss/" + w.order().authenticate().id + "/ct_wrong"))
			b.shows("failed wrong_link")
			b.isAccessible()
		},
	}, "toss")

	t.Run("a shop's own page", func(t *testing.T) {
		t.Parallel()
		w := start(t, "toss")
		a, b := w.order().authenticate(), openTab(t)
		a.inject(fakepg.LostRequest, fakepg.OpApprove)
		b.run(chromedp.Navigate(shopPage), chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`void import("%[1]s/shop/hanbeon.js").then(async ({ checkout }) => {
			const retries = [], api = checkout({ url: "%[1]s/", token: %[2]q, onRetry: ({ code }) => retries.push(code) });
			const paid = await api.confirm(new URLSearchParams({ paymentKey: %[3]q, orderId: %[4]q, amount: "15000" }));
			const refused = await api.prepare({ orderNo: paid.orderNo }).catch((error) => error);
			window.seen = [retries, paid.status, refused.name, refused.status, refused.code].join(" ");
		})`, w.URL, a.CheckoutToken, a.key, a.id)))
		require.Equal(t, "outcome_unknown COMPLETED HanbeonError 410 order_paid", b.await("window.seen"))
	})
}
