package tests

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/memberpage"
	"hanbeon/shared/web/wire"
)

// visitor is a member on a hosted page. It sends what the page's script sends, with no browser.
type visitor struct {
	*membership
	address, token, query string
}

// joiner creates a hosted join, and returns the member who has been sent to it.
func (w *world) joiner(changes ...object) *visitor {
	w.t.Helper()
	terms := object{
		"reference": rand.Text(), "customerId": customerID, "product": "club", "returnUrl": "https://shop.example/joined",
		"amount": fee, "orderName": "감귤 클럽", "interval": "month",
	}
	created := decode[wire.Subscription](w.call(post, "/subscriptions", terms.with(changes...)).is(http.StatusCreated))
	return &visitor{membership: &membership{world: w, id: created.SubscriptionID}, address: created.URL, token: path.Base(created.URL)}
}

// visit makes a link, and returns the member who has been sent to it.
func (m *membership) visit(changes ...object) *visitor {
	m.t.Helper()
	link := decode[wire.Link](m.call(post, m.path("/link"), object{}.with(changes...)).is(http.StatusOK))
	_, token, _ := strings.Cut(link.URL, "#")
	return &visitor{membership: m, address: link.URL, token: token}
}

func (v *visitor) request(method string, body any) reply {
	v.t.Helper()
	return v.callAs(client.Client{Credential: v.token}, method, v.path("/page"+v.query), body)
}

// sees waits for the work that is under way, asserts the page's state, and returns the view.
func (v *visitor) sees(state memberpage.State) memberpage.View {
	v.t.Helper()
	v.Wait()
	view := decode[memberpage.View](v.request(get, nil).is(http.StatusOK))
	require.Equal(v.t, state, view.State, "%+v", view)
	return view
}

// press returns the request that a button of the page would send now.
func (v *visitor) press(action string) object {
	v.t.Helper()
	stamp := decode[memberpage.View](v.request(get, nil).is(http.StatusOK)).Stamp
	return object{"action": action, "stamp": stamp, "requestId": rand.Text(), "consent": true}
}

func (v *visitor) send(request object) memberpage.View {
	v.t.Helper()
	return decode[memberpage.View](v.request(post, request).is(http.StatusOK))
}

var embeddedData = regexp.MustCompile(`id="data">(.*?)</script>`)

// enterCard opens a card window and enters a card. It returns the card, which is not confirmed yet, and the page that
// the window returns to.
func (v *visitor) enterCard() (*savedCard, *visitor) {
	v.t.Helper()
	opened, err := url.Parse(decode[wire.OpenWindow](v.request(post, v.press("card")).is(http.StatusOK)).WindowURL)
	require.NoError(v.t, err)
	var page memberpage.Window
	html := v.callAs(client.Client{}, get, opened.Path, nil).is(http.StatusOK).Body
	require.NoError(v.t, json.Unmarshal(embeddedData.FindSubmatch(html)[1], &page))
	require.NotContains(v.t, opened.String()+string(html), v.token, "the gateway's script can read this page")

	parts := strings.Split(opened.Path, "/")
	card := &savedCard{world: v.world, Card: wire.Card{CardID: parts[4], CheckoutToken: parts[6], Window: page.Window}}
	card.authKey = v.gateway.AuthorizeCard(page.Window.CustomerKey, fakepg.Card).AuthKey
	return card, &visitor{membership: v.membership, address: page.ReturnURL, token: card.CheckoutToken, query: "?authenticated=true&cardId=" + card.CardID}
}
