package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
)

func TestBrowser_Console(t *testing.T) {
	t.Parallel()
	play(t, map[string]scene{
		"finds an order, and refunds it once through a double click, a reload and Back": func(_ *testing.T, b tab, w *world) {
			a := w.paid(object{"taxFreeAmount": 3000})
			b.enterConsole(w, actor.Support, "/orders")
			b.types("[name=q]", "\u200b“"+a.approvalNumber()+"” ")
			b.click(".search button", "tbody a", "#refund")
			refund := func() {
				b.types("#amount", "₩5,000")
				b.types("#taxFree", "1000")
				b.types("#reason", "파손")
				b.click("#review")
				b.reads("#effect", "5,000원을 돌려줍니다")
				b.await(`((e) => (e.click(), e.click(), true))(document.body.dataset.ready && document.querySelector("#confirm"))`)
				b.reads("#notice", "5,000원을 환불했습니다")
			}
			refund()
			b.run(chromedp.Reload())
			b.await(`(history.back(), true)`)
			b.reads("#notice", noNewMoney)
			a.ends("PARTIALLY_REFUNDED", price, -5000)
			b.click("#refund")
			refund()
			a.ends("PARTIALLY_REFUNDED", price, -5000, -5000)
		},

		"keeps what was typed through Back and a reload, and has the refund approved": func(t *testing.T, b tab, w *world) {
			a := w.deposited()
			w.call(post, "/staff", object{"email": sandbox.AccountOf(actor.Support), "role": "support", "refundLimit": 1000}).is(http.StatusOK)
			b.enterConsole(w, actor.Support, a.path(""))
			b.click("#refund")
			for field, text := range map[string]string{"#amount": "5,000", "#reason": "파손", "#bank": "우리은행", "#number": refundAccountNumber, "#holder": "예금주"} {
				b.types(field, text)
			}
			for _, goBack := range []string{`history.back()`, `document.querySelector("#edit").click()`, `location.reload()`} {
				b.click("#review")
				b.reads(".facts", "5,000원")
				b.reads(".facts", "우리은행 "+refundAccountNumber+" 예금주")
				b.await(`document.body.dataset.ready && (` + goBack + `, true)`)
				b.await(`document.querySelector("#part")?.checked && document.querySelector("#number").value === "` + refundAccountNumber + `"`)
				require.NotContains(t, b.await(`location.href + JSON.stringify([sessionStorage, localStorage])`), refundAccountNumber)
			}
			b.click("#review")
			b.reads("#needs-approval", "승인")
			b.passesPageChecks()
			b.click("#ask")
			b.reads("#state", "승인을 기다립니다")
			b.passesPageChecks()
			b.click("nav a[href$=approvals]")
			b.reads("#pending", "5,000원")
			b.passesPageChecks()
			w.staff(actor.Finance).decides(a, "approve").followed()
			a.ends("PARTIALLY_REFUNDED", price, -5000)
		},

		"pauses a gateway, and shows a payment link": func(t *testing.T, b tab, w *world) {
			s := w.order()
			b.enterConsole(w, actor.Support, "")
			b.click("#pause-toss")
			b.reads("#lost", "토스페이")
			b.passesPageChecks()
			b.types("#reason", "결제창 장애")
			b.click("#confirm")
			b.reads("#gateways", "결제창 장애")
			b.passesPageChecks()
			b.run(chromedp.Navigate(w.URL + "/console" + s.path("")))
			b.click("#payment-link")
			require.Equal(t, s.CheckoutURL, b.await(`document.querySelector("#url")?.value`))
			b.passesPageChecks()
		},

		"takes a mistyped manual refund back": func(_ *testing.T, b tab, w *world) {
			a := w.paid()
			a.refund("r1", 5000, paidByHand).is(http.StatusOK)
			b.enterConsole(w, actor.Finance, a.path(""))
			b.click(".take-back", "#unpaid")
			b.passesPageChecks()
			b.types("#reason", "오타")
			b.click("#confirm")
			b.reads("#notice", "철회했습니다")
			b.passesPageChecks()
			a.ends("PAID", price)
		},

		"retries a declined renewal once, gives free time, and makes a link": func(t *testing.T, b tab, w *world) {
			m := w.member()
			m.card.declines(lowFunds)
			w.tickAt("04-14 09:00")
			m.card.declines("")
			lost := w.injectFault(fakepg.LostRequest, fakepg.OpCharge)
			b.enterConsole(w, actor.Support, m.path(""))
			b.click("#retry")
			b.reads(".effects", "9,900원을 청구합니다")
			b.passesPageChecks()
			// This click is the second half of a double click that began on the previous page.
			require.Equal(t, "ignored", b.await(`document.querySelector("#confirm").dispatchEvent(new MouseEvent("click", {detail: 2, cancelable: true})) ? "pressed" : "ignored"`))
			b.click("#confirm")
			<-lost.Struck
			b.reads("#outlook", "청구됐을 수 있습니다")
			w.tickAt("04-14 09:02")
			b.reads("#notice", "재청구로 9,900원이 결제됐습니다")
			b.await(`(history.back(), true)`)
			b.reads("#notice", "지금 청구할 회차가 없습니다")
			m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")

			b.click("#extend")
			b.types("#date", "2090-06-01")
			b.passesPageChecks()
			b.click("#review", "#confirm")
			b.reads("#notice", "2090-06-01 10:00까지 무료")
			b.click("#link", "#confirm")
			link := b.await(`document.querySelector("#url")?.value`)
			b.passesPageChecks()
			b.run(chromedp.Navigate(link))
			b.reads("#page", "감귤 클럽")
		},

		"issues a receipt once, cancels it, and registers a delivery": func(_ *testing.T, b tab, w *world) {
			a := w.order(object{"amount": 120_000}).confirmedWith(byTransfer, inEscrow)
			b.enterConsole(w, actor.Support, "/missing-receipts")
			b.passesPageChecks()
			b.click(".brand")
			b.reads("#month", "30일")
			b.passesPageChecks()
			b.click("#missing-receipts li a")
			b.reads("#cash-receipt", "의무발행")
			b.passesPageChecks()
			b.click("#issue-receipt", "#business")
			b.types("#number", "010 2345 6789")
			b.click("#confirm")
			b.reads("#notice", "휴대폰 번호입니다")
			b.passesPageChecks()
			b.click("#personal")
			b.await(`((e) => (e.click(), e.click(), true))(document.querySelector("#confirm"))`)
			b.reads("#notice", "010-****-6789 앞으로")
			a.hasReceiptsFor(120_000, "01023456789")
			b.click("#delivery")
			b.types("#courier", "CJ")
			b.types("#trackingNumber", "6891 2345 6789")
			b.passesPageChecks()
			b.click("#confirm")
			b.reads("#escrow", "689123456789")
			a.hasParcels("CJ 689123456789")
			b.passesPageChecks()
			b.click("#refund")
			b.reads("#escrow-limit", "전액만")
			b.passesPageChecks()
			b.click("main form a.button", "#cancel-receipt", "#agreed")
			b.passesPageChecks()
			b.click("#confirm")
			b.reads("#notice", "취소됐습니다")
			a.hasReceiptsFor(0, "01023456789")
		},

		"follows an unknown outcome": func(_ *testing.T, b tab, w *world) {
			a := w.stuck()
			b.enterConsole(w, actor.Viewer, a.path(""))
			b.reads("#money", "아직 알 수 없습니다")
			b.passesPageChecks()
			w.pass(stuckAfter)
			b.reads("#money", "15,000원은 돌려줬습니다")
		},

		"cancels, resolves and signs out, in English": func(_ *testing.T, b tab, w *world) {
			waiting, a := w.waiting(), w.order().authenticate(withWrongTaxFree)
			a.confirm().is(http.StatusOK)
			b.enterConsole(w, actor.Support, waiting.path(""))
			b.click(".language")
			b.reads("#status", "Awaiting deposit")
			b.click("#cancel", "#really-cancel")
			b.reads("#status", "Canceled")
			b.click(".brand", "#cases li a", "[name=finding]")
			b.types("#reason", "Corrected")
			b.click("#resolve")
			b.reads("#timeline", "Case resolved")
			a.hasOpenCases()
			b.click("footer button")
			b.reads("h1", "Payments console")
			b.passesPageChecks()
		},

		"every page is sound": func(_ *testing.T, b tab, w *world) {
			first, _ := w.chargedTwice()
			deposit, a := w.waiting(), w.order(object{"customerId": "member-1", "metadata": object{"cart": "7"}}).authenticate(withWrongTaxFree)
			a.confirm().is(http.StatusOK)
			w.succeedsAtGateway(w.gateway.Deposit(deposit.key))
			w.gateway.Notify = nil
			w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 1000))
			w.clock.Advance(time.Hour)
			w.audit(today)
			b.enterConsole(w, actor.Finance, "/statements/2090-03")
			b.reads("#xlsx", "엑셀") // the page has followed the statement's making
			for _, path := range []string{
				"/statements/2090-03", "", "/orders", first.path(""), a.path(""), "/customer?id=member-1", "/search?q=15000", "/search?q=nothing", "/cases", a.path("/cases/1"),
				"/audits", "/audits/" + today, "/statements", "/log", "/nowhere", "/sales", "/guides/console", deposit.path("/refund"), first.path("/refund"),
			} {
				b.run(chromedp.Navigate(w.URL + "/console" + path))
				b.passesPageChecks()
			}
			b.types("#reason", "파손")
			b.click("#review")
			b.reads("#effect", "전액 환불")
			b.passesPageChecks()
		},
	}, "toss")
}
