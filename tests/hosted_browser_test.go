package tests

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/memberpage"
)

func TestBrowser_HostedPages(t *testing.T) {
	t.Parallel()
	shopPage := serveShopPage(t)
	play(t, map[string]scene{
		"joins after a decline, through a reload": func(t *testing.T, b tab, w *world) {
			v := w.joiner(object{"returnUrl": shopPage + "/done", "orderName": hostileText})
			b.run(chromedp.Navigate(v.address))
			require.Contains(t, b.reaches(memberpage.StateJoin), hostileText)
			b.tap("#card")
			b.reads("#consent-missing", "동의")
			b.fitsAPhone()

			w.addFault(fakepg.Fault{Kind: fakepg.Decline, Op: fakepg.OpCharge, Code: lowFunds})
			b.tap("#consent", "#card")
			b.click("#pay")
			require.Contains(t, b.reaches(memberpage.StateJoinDeclined), "사유: ")

			slow := w.injectFault(fakepg.Late, fakepg.OpCharge)
			b.tap("#consent", "#card")
			b.click("#pay")
			<-slow.Struck
			b.run(chromedp.Reload())
			b.reaches(memberpage.StateCharging)
			slow.Release()
			b.reaches(memberpage.StateJoined)
			b.tap("#back")
			require.Contains(t, b.await(`location.pathname === "/done" && location.search`), "result=joined")
			require.Equal(t, "none", b.await(`document.referrer || "none"`))

			b.run(chromedp.Navigate(v.address))
			require.Contains(t, b.reaches(memberpage.StateJoined), "이미 가입")
			v.hasStatusAndCharges("ACTIVE", "03-14")
		},
		"cancels through a lost connection and repeated taps, and a stale tab changes nothing": func(t *testing.T, b tab, w *world) {
			v := w.member().visit(object{"allowPause": true})
			b.run(chromedp.Navigate(v.address))
			b.tap("#cancel")
			b.setOffline("", true)
			b.tap("#confirm")
			b.reads("#offline", "연결이 끊겼습니다")
			// This finger taps each button at the moment when it appears.
			b.await(`(window.finger = new MutationObserver(() => document.getElementById("resume")?.click())).observe(actions, { childList: true }) || true`)
			b.setOffline("", false)
			b.reaches(memberpage.StateCanceled)
			require.Equal(t, "true", b.await(`finger.disconnect() || String(step.hidden)`))

			b.tap("#resume")
			v.send(v.press("resume"))
			v.send(v.press("cancel"))
			b.tap("#confirm")
			b.reads("#banner", "처리하지 않았습니다")
			require.Equal(t, "period_end", string(v.read().Cancel))

			b.tap("#resume", "#confirm", "#pause")
			b.await(`history.back() || true`)
			b.tap("#pause") // Back has closed the step, and has not left the page
			b.fitsAPhone()
			b.tap("[name=months][value='2']", "#confirm")
			b.reaches(memberpage.StatePausePlanned)
			require.Equal(t, "06-14 09:00", inKorea(v.read().ResumesAt))
		},
		"replaces a declining card after Back and a closed window": func(t *testing.T, b tab, w *world) {
			m := w.member()
			m.card.declines(lowFunds)
			w.tick(31 * 24 * time.Hour)
			v := m.visit()
			b.run(chromedp.Navigate(v.address))
			b.reaches(memberpage.StatePastDue)
			b.fitsAPhone()

			b.tap("#card")
			require.NotContains(t, b.await(`location.pathname === "/shop/card.html" && location.href + document.referrer`), v.token)
			b.await(`history.back() || true`)
			b.tap("#card")
			b.click("#quit")
			b.tap("#card")
			b.click("#pay")
			b.reaches(memberpage.StateCardChanged)
			b.tap("#home")
			b.reaches(memberpage.StateActive)
			m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")

			b.await(`location.hash = "ct_" + "A".repeat(30)`)
			require.Contains(t, b.reaches("wrong_link"), "잘못된 주소")
		},
		"the gateway's script fails to load, and then its window is closed": func(t *testing.T, b tab, w *world) {
			// With keys that are not the sandbox's, the page loads the real SDK, whose host this browser cannot resolve.
			v := w.redeployed(realLookingKeys.forPayments).joiner()
			b.run(chromedp.Navigate(v.address))
			b.tap("#consent", "#card")
			b.reads("#message", "불러오지 못했습니다")
			require.NotContains(t, b.await("location.href"), v.token)
			const violations = `new Promise((done) => { new ReportingObserver((all) => done(all.length), { buffered: true }).observe(); setTimeout(done, 100, 0) })`
			blocked, err := chromedp.Run(b.ctx, chromedp.Evaluate[int](violations, chromedp.EvalAwaitPromise))
			require.NoError(t, err)
			require.Zero(t, blocked, "the Content-Security-Policy must allow the script")
			b.await(`window.TossPayments = () => ({ payment: () => ({ requestBillingAuth: () => Promise.reject({ code: "USER_CANCEL" }) }) })`)
			b.tap("#again")
			require.NotContains(t, b.reaches(memberpage.StateJoin), "등록되지 않았습니다")
		},
	}, "toss")
}
