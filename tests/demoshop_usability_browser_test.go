package tests

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

// pressEnterOn chooses a radio button, and presses the Enter key on it.
func (b tab) pressEnterOn(selector string) {
	b.t.Helper()
	b.click(selector)
	b.await(fmt.Sprintf(`(document.querySelector(%q).focus(), true)`, selector))
	b.run(chromedp.KeyEvent(kb.Enter))
}

// showsNoAPIText checks that the demo shop shows none of the API's statuses, codes or ids as they are.
// Only the list of events has the API's own words.
func (b tab) showsNoAPIText() {
	b.t.Helper()
	text := b.await(`document.body.innerText.replace(events.innerText, "")`)
	assert.NotRegexp(b.t, `[A-Za-z]_[A-Za-z]|\b(OPEN|PAID|COMPLETED|FAILED|REFUNDED|api|netcancel|lookup)\b|· (toss|nicepay|kakaopay)\b`, text)
}

func TestBrowser_DemoShopsUsability(t *testing.T) {
	t.Parallel()
	play(t, map[string]scene{
		"Enter buys, and leaves the previous order's account open": func(t *testing.T, b tab, w *world) {
			b.openShop(w)
			b.click("[value=virtual_account]", "#buy", "#pay")
			b.reads("#again", "Close the account")
			b.pressEnterOn(`[value="42000"]`)
			assert.Equal(t, "이천 쌀 10kg · 42,000원", b.await(`frames[0].document.body.dataset.ready && frames[0].purchase.textContent`))
			waiting := decode[wire.Orders](w.call(get, "/orders?status="+string(payment.OrderWaitingForDeposit), nil)).Orders
			require.Len(t, waiting, 1)
		},
		"refunds that end behind the page's back": func(t *testing.T, b tab, w *world) {
			b.openShop(w)
			b.click("#buy", "#pay")
			b.books("PAID 15,000원 15,000원")
			orderNo := b.await(`document.getElementById("order").textContent`)

			// The page is reloaded while the refund is at the gateway, so it never gets the answer.
			slow := w.injectFault(fakepg.Late, fakepg.OpCancel)
			b.click("#refund", "#refund-yes")
			<-slow.Struck
			b.run(chromedp.Reload())
			b.reads("#refund-question", "no final answer")
			slow.Release()
			b.books("PARTIALLY_REFUNDED 10,000원 10,000원")
			b.reads("#attempts", "Refund 5,000원")
			require.NotContains(t, b.await("record.innerText"), "no final answer")

			refused := w.injectFault(fakepg.Decline, fakepg.OpCancel)
			b.click("#refund", "#refund-yes")
			<-refused.Struck
			assert.Regexp(t, `^The gateway refused the refund\.`, b.await(`record.querySelector(".error").textContent`))

			// Support refunds the rest while the page asks about another refund.
			b.click("#refund")
			w.call(post, "/orders/"+orderNo+"/refunds", object{"refundId": "rest", "amount": 10_000, "reason": "반품"}).is(http.StatusOK)
			b.books("REFUNDED 0원 0원")
			b.reads("#notice", "환불된 주문입니다")
			assert.Equal(t, "refunded", b.await(`notice.querySelector("small").textContent`))
			assert.NotContains(t, b.await("record.innerText"), "to the buyer?")
			b.showsNoAPIText()
		},
		"the window's buttons are on a phone's screen": func(t *testing.T, b tab, w *world) {
			b.run(chromedp.EmulateViewport(360, 640))
			b.openShop(w)
			b.click("#buy")
			const cutOff = `frames[0].document.body.dataset.ready && "cut off:" + ["pay", "quit"].filter((id) => {
				const frame = frames[0].frameElement.getBoundingClientRect(), button = frames[0].document.getElementById(id).getBoundingClientRect();
				return button.bottom > frame.height || frame.top + button.bottom > innerHeight || button.right > frame.width })`
			require.Equal(t, "cut off:", b.await(cutOff))

			// A wallet that holds only cards offers nothing else.
			b.openWindow(w.order(), "samsungpay")
			require.Equal(t, "삼성페이: card", b.await(`document.body.dataset.ready && wallet.textContent + ": " + [...funding.querySelectorAll("input")].map((e) => e.value)`))
			b.fitsAPhone()
		},
	}, "toss")
}
