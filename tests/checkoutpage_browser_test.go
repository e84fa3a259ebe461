package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/gateway"
	"hanbeon/shared/web/wire"
)

// standInForGateways answers every https request of the tab in the browser, so that none is sent. The map has the
// body for each URL, and any other URL fails.
func (b tab) standInForGateways(bodies map[string]string) {
	b.t.Helper()
	paused := chromedp.Events(b.ctx, fetch.RequestPaused)
	go func() {
		for request, err := range paused {
			if err != nil {
				return
			}
			// An error means that the tab has closed.
			if body, ok := bodies[request.Request.URL]; ok {
				_, _ = chromedp.Call(b.ctx, fetch.FulfillRequest, fetch.FulfillRequestParams{RequestID: request.RequestID, ResponseCode: http.StatusOK, Body: []byte(body)})
			} else {
				_, _ = chromedp.Call(b.ctx, fetch.FailRequest, fetch.FailRequestParams{RequestID: request.RequestID, ErrorReason: network.ErrorReasonFailed})
			}
		}
	}()
	devTools(b, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "https://*"}}})
}

// withTossSDK returns a stack whose Toss keys are not the sandbox's, so that its pages ask for Toss's script.
func (w *world) withTossSDK() *world {
	w.t.Helper()
	return w.redeployed(realLookingKeys.forPayments, env("PAYMENT_METHODS", "card,tosspay"))
}

const tossScript = "https://js.tosspayments.com/v2/standard"

// sdkStandIn does what the vendors' scripts do to a page. It loads a further script, adds styles, covers the page, and
// posts a form into a frame. The test then ends the window through `fail` or `post`.
const sdkStandIn = `window.TossPayments = () => ({ payment: () => ({ requestPayment: (request) => new Promise((_, fail) => {
	const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
	add("style", { textContent: "#layer { position: fixed; inset: 0 }" });
	add("iframe", { id: "layer", name: "pay" });
	add("form", { method: "post", action: "https://gateway.test/window", target: "pay" }).submit();
	add("script", { src: "https://gateway.test/more.js" });
	addEventListener("message", () => (window.opened = request.orderId + " " + request.card.appScheme));
	window.fail = (error) => (layer.remove(), (window.opened = ""), fail(error));
	window.post = (query) => add("form", { method: "post", action: request.failUrl + query }).submit();
}) }) })`

func TestBrowser_Checkout(t *testing.T) {
	t.Parallel()
	shopPage := serveShopPage(t)
	play(t, map[string]scene{
		"pays after a double tap, Back, a cancel, a lost connection and a decline": func(t *testing.T, b tab, w *world) {
			s := w.order(object{"returnUrl": shopPage + "/done?own=a%20b", "orderName": hostileText})
			b.run(chromedp.Navigate(s.CheckoutURL))
			text := b.reaches("open")
			require.Contains(t, text, hostileText)
			require.NotContains(t, text, "Apple Pay")
			b.fitsAPhone()

			b.await(`(document.querySelector("[data-method=card]").click(), document.querySelector("[data-method=kakaopay]").click(), true)`)
			require.Equal(t, w.URL+"/", b.await(`location.pathname === "/shop/window.html" && document.referrer`))
			b.await(`history.back() || true`)
			b.choose("transfer")
			b.click("#quit")
			b.reads("#alert", "결제를 취소하셨습니다")
			b.setOffline("", true)
			b.reads("#offline", "연결이 끊겼습니다")
			b.choose("card")
			b.reads("#alert", "연결을 확인하고")
			b.setOffline("", false)
			b.choose("card")
			b.click("[value=decline]", "#pay")
			b.reads("#alert", "결제가 완료되지 않았습니다")
			require.Len(t, s.read().Attempts, 1)
			b.run(chromedp.Reload())
			b.reads("#alert", s.read().Attempts[0].GatewayMessage)
			b.isAccessible()

			b.choose("naverpay")
			b.click("#pay")
			require.Equal(t, "paid", b.landed(s))
			b.await(`history.back() || true`)
			require.NotContains(t, b.reaches("notice"), "결제 수단을 선택")
			b.shows("paid")
			s.ends("PAID", price)
		},

		"a payment link is paid by a redirect on a phone, and the other windows follow": func(t *testing.T, b tab, w *world) {
			s := w.order()
			desktop, own := openTab(t), openTab(t)
			own.openWindow(s, fakepg.Card)
			own.click("[value=decline]", "#pay")
			own.shows("failed payment_failed")
			desktop.run(chromedp.Navigate(s.CheckoutURL))
			desktop.choose("kakaopay")
			desktop.click("#quit")
			desktop.reads("#alert", "결제를 취소하셨습니다")

			devTools(b, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "iPhone"})
			devTools(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `window.ApplePaySession = { canMakePayments: () => true }`})
			b.run(chromedp.Navigate(s.CheckoutURL + "."))
			require.Contains(t, b.reaches("open"), "Apple Pay")
			b.choose("kakaopay")
			b.click("#pay")
			require.Contains(t, b.shows("paid"), "이 창을 닫으셔도 됩니다")
			require.Equal(t, "kakaopay", string(s.read().Attempts[2].Gateway))
			desktop.shows("paid order_paid")
			desktop.fitsAPhone()
			own.shows("paid order_paid")
			s.ends("PAID", price)
		},

		"a shop's own page with a redirect window": func(t *testing.T, b tab, w *world) {
			s := w.order(object{"returnUrl": shopPage + "/done?own=a%20b"}).at("kakaopay")
			redirect := func() *gateway.Redirect { return decode[wire.Prepared](s.prepare().is(http.StatusOK)).Window.Redirect }
			b.run(chromedp.Navigate(redirect().Mobile))
			b.click("#quit")
			require.Equal(t, "failed USER_CANCEL", b.landed(s))

			slow := s.inject(fakepg.Late, fakepg.OpApprove)
			b.run(chromedp.Navigate(redirect().Desktop))
			b.click("#pay")
			<-slow.Struck
			b.run(chromedp.Reload())
			b.shows("pending outcome_unknown")
			slow.Release()
			require.Equal(t, "paid", b.landed(s))
			s.ends("PAID", price)
			require.Equal(t, 1, s.calls(fakepg.OpApprove))
		},

		"gives up a virtual account, and the order expires": func(t *testing.T, b tab, w *world) {
			s, stale := w.order(object{"returnUrl": shopPage}), openTab(t)
			b.run(chromedp.Navigate(s.CheckoutURL))
			stale.run(chromedp.Navigate(s.CheckoutURL))
			stale.await(`Object.defineProperty(document, "hidden", { value: true })`) // a hidden tab does not follow the order
			b.choose("virtual_account")
			b.click("#pay")
			require.Contains(t, b.reaches("deposit"), s.read().Attempts[0].Account.Number)
			stale.choose("card")
			require.NotContains(t, stale.reaches("deposit"), "열지 못했습니다")
			stale.run(chromedp.Click("#copy"))
			stale.reads("#copy", "복사했습니다")
			b.click("#other")
			b.fitsAPhone()
			b.choose("card")
			b.click("#quit")
			b.reads("#alert", "입금하지 마세요")

			w.clock.Advance(48 * time.Hour)
			b.choose("card")
			require.Contains(t, b.shows("failed order_expired"), "결제된 금액은 없습니다")
			s.ends("EXPIRED")

			b.run(chromedp.Navigate(s.CheckoutURL[:len(s.CheckoutURL)-1]))
			b.reaches("wrong_link")
			b.isAccessible()
		},

		"a script that does not load leads to the next gateway, or to none": func(t *testing.T, b tab, w *world) {
			b.standInForGateways(nil)
			s := w.withTossSDK().order()
			b.run(chromedp.Navigate(s.CheckoutURL))
			b.choose("tosspay")
			b.reads("#alert", "지금은 토스페이 결제를 이용할 수 없습니다")
			b.choose("card")
			require.Contains(t, b.await(`location.pathname === "/shop/window.html" && decodeURIComponent(location.hash)`), `"gateway":"nicepay"`)
			require.Len(t, s.read().Attempts, 2)
		},

		"a gateway's script runs under the policy, and its layer does not outlive Back": func(t *testing.T, b tab, w *world) {
			b.standInForGateways(map[string]string{
				tossScript: sdkStandIn, "https://gateway.test/more.js": "window.more = true",
				"https://gateway.test/window": `<!doctype html><script>parent.postMessage("", "*")</script>`,
			})
			s := w.withTossSDK().order(object{"returnUrl": "myshop://paid"})
			opens := func(number string) {
				b.choose("card")
				require.Equal(t, s.OrderNo+number+" myshop://", b.await(`window.more && getComputedStyle(layer).position === "fixed" && window.opened`))
			}
			b.run(chromedp.Navigate(s.CheckoutURL))
			opens("_1")
			b.await(`fail({ code: "USER_CANCEL" }) || true`)
			b.reads("#alert", "결제를 취소하셨습니다")
			opens("_1")
			// This is the event of a page that the back-forward cache restores.
			b.await(`dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }))`)
			b.await(`!window.more`)
			opens("_1")
			b.await(`post("?code=REJECT_CARD_COMPANY&message=" + encodeURIComponent("<b>정지된 카드")) || true`)
			b.reads("#alert", "<b>정지된 카드")
			require.NotContains(t, b.await("decodeURIComponent(location.href)"), "정지된")
			opens("_2")
		},

		"a script on the page can neither read the console nor act in it": func(t *testing.T, b tab, w *world) {
			a, link := w.paid(), w.order()
			b.enterConsole(w, actor.Finance, a.path(""))
			b.reads("main", a.Reference)
			b.run(chromedp.Navigate(link.CheckoutURL))
			b.reaches("open")
			results, err := chromedp.Run(b.ctx, chromedp.Evaluate[map[string]string](fmt.Sprintf(consoleProbe, a.OrderNo, link.OrderNo), chromedp.EvalAwaitPromise))
			require.NoError(t, err)
			require.Len(t, results, 6)
			for way, seen := range results {
				require.NotContains(t, seen, a.Reference, way)
				require.NotContains(t, seen, "formToken", way)
			}
			require.True(t, strings.HasPrefix(results["post"], "403 "), results["post"])
			require.Equal(t, "cut off", results["window"])
			require.Equal(t, "cut off", results["frame"])

			b.await(fmt.Sprintf(`document.body.appendChild(Object.assign(document.createElement("form"), { method: "post", action: "/console/orders/%s/cancel" })).submit() || true`, link.OrderNo))
			require.Equal(t, "403", b.await(`location.pathname.startsWith("/console") && performance.getEntriesByType("navigation")[0].responseStatus`))
			link.ends("OPEN")
		},
	}, "toss")
}

// consoleProbe tries each way in which a script could reach the console. It takes the number of an order to read, and
// of an order to cancel, and returns what each way let it see.
const consoleProbe = `(async () => {
	const order = "/console/orders/%s";
	const fetched = (url, init) => fetch(url, init).then(async (r) => r.status + " " + await r.text());
	const textOf = async (opened) => {
		for (;; await new Promise((resume) => setTimeout(resume, 20))) {
			try {
				if (opened.closed) return "cut off";
				if (opened.location.href !== "about:blank" && opened.document.readyState === "complete") return opened.document.documentElement.outerHTML;
			} catch (denied) {
				return "cut off";
			}
		}
	};
	return {
		fetch: await fetched(order),
		cache: await fetched(order, { cache: "force-cache" }),
		form: await fetched(order + "/refund"),
		post: await fetched("/console/orders/%s/cancel", { method: "POST" }),
		frame: await textOf(document.body.appendChild(Object.assign(document.createElement("iframe"), { src: order })).contentWindow),
		window: await textOf(window.open(order)),
	};
})()`
