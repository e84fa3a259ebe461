package tests

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
)

// openCardWindow opens the simulated window for saving a card, on another site than the stack's.
func (b tab) openCardWindow(c *savedCard) {
	b.t.Helper()
	window, err := json.Marshal(c.Window)
	require.NoError(b.t, err)
	b.run(chromedp.Navigate("about:blank"), chromedp.Navigate(strings.Replace(c.URL, "127.0.0.1", "localhost", 1)+"/shop/card.html#"+url.PathEscape(string(window))))
}

func TestBrowser_SavedCards(t *testing.T) {
	t.Parallel()
	shopPage := serveShopPage(t)
	play(t, map[string]scene{
		"a reload during the issue, and then a deletion": func(t *testing.T, b tab, w *world) {
			c, slow := w.newCard(), w.injectFault(fakepg.Late, fakepg.OpIssue)
			b.openCardWindow(c)
			b.isAccessible()
			b.click("#pay")
			<-slow.Struck
			b.run(chromedp.Reload())
			require.Contains(t, b.shows("pending outcome_unknown"), "다시 등록하지 말고")
			slow.Release()
			require.Contains(t, b.shows("registered"), "신한")
			b.isAccessible()
			require.Equal(t, 1, w.sent(fakepg.OpIssue))

			c.delete().is(http.StatusOK)
			b.run(chromedp.Reload())
			require.Contains(t, b.shows("failed card_unusable"), "삭제된 카드")
		},
		"a cancel, a lost reply and a decline": func(t *testing.T, b tab, w *world) {
			c := w.newCard(object{"returnUrl": shopPage + "/done", "reference": "A&B"})
			cameBack := func() string { return b.await(`location.pathname === "/done" && location.search`) }
			b.openCardWindow(c)
			b.click("#quit")
			require.Contains(t, cameBack(), "code=PAY_PROCESS_CANCELED")
			b.openCardWindow(c)
			b.click("[value=lost_reply]", "#pay")
			query, err := url.ParseQuery(cameBack()[1:])
			require.NoError(t, err)
			require.Equal(t, c.CardID, query.Get("cardId"))
			require.Equal(t, "A&B", query.Get("reference"))
			require.Equal(t, "registered", query.Get("result"))

			b.openCardWindow(w.newCard())
			b.click("[value=decline]", "#pay")
			require.Contains(t, b.shows("failed registration_failed"), "등록되지 않았습니다")
		},
		"support finds a member and cancels": func(_ *testing.T, b tab, w *world) {
			m := w.member(object{"orderName": hostileText})
			b.enterConsole(w, actor.Support, "/subscriptions")
			b.passesPageChecks()
			b.run(chromedp.Navigate(w.URL + "/console/customer?id=" + customerID))
			b.passesPageChecks()
			b.click(`a[href$="` + m.id + `"]`)
			b.reads("h1", hostileText)
			b.passesPageChecks()
			b.click("#cancel", "#at-period-end")
			b.reads("#outlook", "더 청구되지 않습니다")
			w.tick(31 * 24 * time.Hour)
			m.hasStatusAndCharges("ENDED canceled", "03-14")
		},
	}, "toss")
}
