package tests

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// losesReceiptReplies makes the page lose every answer about a receipt, until the test sets window.healed. The page's
// clock jumps past its patience with each loss. The requests' ids are collected in window.sent.
const losesReceiptReplies = `((send, now) => {
	window.sent = [];
	Date.now = () => now() + 60000 * sent.length;
	return window.fetch = async (url, init) => {
		const response = await send(url, init);
		if (!url.endsWith("/cash-receipt")) return window.healed ? response : new Promise(() => {});
		sent.push(JSON.parse(init.body).receiptId);
		if (!window.healed) throw new TypeError("lost");
		return response;
	};
})(fetch, Date.now)`

func TestBrowser_EscrowAndCashReceipt(t *testing.T) {
	t.Parallel()
	shopPage := serveShopPage(t)
	play(t, map[string]scene{
		"a transfer in escrow, and a receipt after a typing mistake, a double click and a lost reply": func(t *testing.T, b tab, w *world) {
			s := w.order(object{"returnUrl": shopPage + "/done?own=a%20b"})
			b.run(chromedp.Navigate(s.CheckoutURL))
			b.click("#escrow")
			b.await(`document.querySelector("[data-method=card]").disabled && document.querySelector("[data-method=kakaopay]").disabled`)
			b.fitsAPhone()
			b.choose("transfer")
			b.click("#quit")
			b.reads("#alert", "결제를 취소하셨습니다")
			b.choose("transfer") // the page has kept the choice of escrow
			b.click("#pay")

			b.reads("#leaving", "잠시 후")
			b.tap("#cash-offer summary")
			b.await(`leaving.hidden`)
			b.reads("#facts", "결제사가 보관 중")
			p, err := w.gateway.Payment(s.read().Attempts[0].PaymentKey)
			require.NoError(t, err)
			require.True(t, p.Escrow)

			b.await(`document.getElementById("cash-number").value = "123 45 67891"`)
			b.tap("#cash-send")
			b.reads("#cash-result", "지출증빙을 선택하거나")
			b.fitsAPhone()
			b.tap("#cash-business")
			b.reads("#cash-label", "사업자등록번호")
			b.await(losesReceiptReplies)
			b.await(`((send) => (send.click(), send.click(), true))(document.getElementById("cash-send"))`)
			b.reads("#cash-result", "아직 확인하지 못했습니다")
			// In one step, because the page's next poll would show the receipt and hide the form.
			b.await(`(window.healed = true, document.getElementById("cash-send").click(), true)`)
			b.reads("#facts", "15,000원 발급 신청됨")
			b.await(`sent.length > 1`) // a poll can show the receipt before the second request is answered
			require.Equal(t, "2 1", b.await(`sent.length + " " + new Set(sent).size`), "two requests with one receiptId")
			require.NotRegexp(t, "67891|신청하기", b.await(`location.href + document.body.innerText`))
			b.isAccessible()

			issued := w.gateway.Receipts(s.OrderNo)
			require.Len(t, issued, 1)
			require.Equal(t, "business 1234567891", string(issued[0].Type)+" "+issued[0].Number)
			b.tap("#back")
			require.Equal(t, "paid", b.landed(s))
		},

		"a buyer's choice of escrow outlasts a pause of its gateway": func(t *testing.T, b tab, w *world) {
			s := w.redeployed(env("PAYMENT_METHODS", "transfer,escrow@nicepay")).order()
			b.run(chromedp.Navigate(s.CheckoutURL))
			b.click("#escrow")
			s.call(post, "/gateways/nicepay/pause", nil).is(http.StatusOK)
			b.await(`document.dispatchEvent(new CustomEvent("ask"))`)
			b.reads("#escrow-hint", "지금은 이용할 수 없습니다")
			require.Equal(t, "off", b.await(`document.querySelector("[data-method=transfer]").disabled ? "off" : "on"`))
			b.click("#escrow")
			b.choose("transfer")
			require.NotContains(t, b.await(`location.pathname === "/shop/window.html" && location.hash`), "escrow=")
		},

		"a transfer in escrow asks for an e-mail address where the gateway needs one": func(t *testing.T, b tab, w *world) {
			s := w.order()
			s.call(post, "/gateways/toss/pause", nil).is(http.StatusOK)
			b.run(chromedp.Navigate(s.CheckoutURL))
			b.click("#escrow")
			b.choose("transfer")
			b.reads("#email-hint", "이메일 주소가 필요합니다")
			b.fitsAPhone()
			b.isAccessible()
			b.await(`email.value = "buyer@shop,example"`)
			b.choose("transfer")
			b.reads("#email-hint", "올바르지 않습니다")
			b.await(`email.value = " buyer@shop.example "`)
			b.choose("transfer")
			require.NotContains(t, b.await(`location.pathname === "/shop/window.html" && location.href`), "buyer")
			b.click("#pay")
			b.reads("#facts", "적용됨")
			require.Len(t, s.read().Attempts, 1)
		},

		"a receipt at the checkout link, after a deposit": func(t *testing.T, b tab, w *world) {
			s := w.order(object{"returnUrl": shopPage})
			b.run(chromedp.Navigate(s.CheckoutURL))
			b.choose("virtual_account")
			b.click("#pay")
			require.Contains(t, b.reaches("deposit"), "입금 후 이 주소를 다시 열어")
			w.succeedsAtGateway(w.gateway.Deposit(s.read().Attempts[0].PaymentKey))
			b.run(chromedp.Navigate(s.CheckoutURL))
			b.click("#cash-offer summary")
			b.types("#cash-number", typedMobile)
			b.fitsAPhone()
			b.click("#cash-send")
			b.reads("#facts", "15,000원 발급 신청됨")
			require.NotContains(t, b.await(`document.body.innerText`), "에스크로")
			require.EqualValues(t, price, w.gateway.Receipts(s.OrderNo).Standing())
		},

		"the demo shop issues a receipt, and takes an escrow to its confirmation": func(t *testing.T, b tab, w *world) {
			b.openShop(w)
			b.click("[name=method][value=transfer]", "#buy", "[name=escrow]", "#pay", "#cash-receipt")
			b.reads("#attempts", "Cash receipt 15,000원")
			b.click("#delivery", "#escrow\\/confirm")
			b.reads("#attempts", "Confirmed")
			require.EqualValues(t, price, w.gateway.Receipts("").Standing())
		},
	}, "toss")
}
