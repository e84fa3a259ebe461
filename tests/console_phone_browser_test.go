package tests

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/functions/console/consolefn"
	"hanbeon/shared/base/actor"
	"hanbeon/tests/testkit"
)

// overflowing opens everything that is folded, and names the first element that leaves a phone's screen or its own card.
const overflowing = `document.body.dataset.ready && (document.querySelectorAll("details").forEach((d) => d.open = true),
	[...document.querySelectorAll("body *:not(svg *)")].find((e) => e.getBoundingClientRect().right >
		(e.parentElement.closest(".card")?.getBoundingClientRect().right ?? 390) + 0.5)?.outerHTML.slice(0, 200) ??
	(document.documentElement.scrollWidth > 390 ? "some text" : "nothing"))`

// The pages come from the console's route table, so a new page cannot be left out.
func TestBrowser_EveryConsolePageFitsAPhoneInBothLanguages(t *testing.T) {
	t.Parallel()
	b, w := openTab(t), start(t, "toss")
	w.aBadMidnight()
	long := strings.Repeat("W", 60)
	huge := w.order(object{"amount": 987_654_321, "orderName": long, "reference": long, "customerId": long[:50]}).authenticate(withWrongTaxFree)
	huge.confirm().is(http.StatusOK)
	huge.refund("r1", 123_456_789, object{"manual": true, "operator": long, "taxFreeAmount": 0}).is(http.StatusOK)
	w.limited().refunds(huge, 1, "ask", "amount", "500000000", "taxFree", "0", "manual", "on").followed().says("승인 대기")
	cash, m := w.order(object{"amount": 120_000}).confirmedWith(byTransfer, inEscrow), w.member()
	m.giveCases()
	w.call(post, "/gateways/nicepay/pause", object{"reason": long}).is(http.StatusOK)
	w.clock.Advance(time.Hour)
	w.audit(today)
	w.statement("2090-03")

	paths := []string{cash.path(""), cash.path("/cash-receipt"), cash.path("/delivery"), "/guides/statements", "/gateways/nicepay/resume", "/search?q=15000"}
	fill := strings.NewReplacer("{orderNo}", huge.OrderNo, "{number}", "1", "{day}", today, "{month}", "2090-03", "{$}", "", "{guide}", "console",
		"{subscriptionId}", m.id, "{cardId}", m.card.CardID, "{gateway}", "toss", "/customer", "/customer?id="+m.card.CustomerID, "/take-back", "/take-back?refund=r1",
		"/approvals", "/approvals", "/approval", firstRequest)
	noPage := regexp.MustCompile(`^POST |/export/|/(sign-in/start|callback|language|\{file\})$`)
	for _, route := range consolefn.Console(testkit.NewInMemory(t).Core).Routes() {
		if !noPage.MatchString(route.Pattern) {
			paths = append(paths, fill.Replace(strings.TrimPrefix(route.Pattern, "GET ")))
		}
	}

	b.enterConsole(w, actor.Finance, "")
	devTools(b, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 390, Height: 844, DeviceScaleFactor: 1})
	for _, language := range []string{"ko", "en"} {
		b.run(chromedp.Navigate(w.URL + "/console/language?to=" + language))
		for _, path := range paths {
			require.NotContains(t, path, "{", "give the new route's parameter a value")
			b.run(chromedp.Navigate(w.URL + "/console" + path))
			assert.Equal(t, "nothing", b.await(overflowing), "%s in %s", path, language)
			assert.NotContains(t, []string{"404", "503"}, b.await(`performance.getEntriesByType("navigation")[0].responseStatus`), path)
			require.Equal(t, language, b.await(`document.documentElement.lang`))
			assert.NotRegexp(t, `revision 0|\b0차|\{\w+\||%!`, b.await(`document.body.innerText`), path)
		}
	}
}
