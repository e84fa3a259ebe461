package tests

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/memberpage"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

// exampleShop is one of the shops in examples/, with a bad network between it and its stack.
type exampleShop struct {
	*world
	url string

	mu sync.Mutex
	// events holds every event that the stack has posted. lost holds the routes whose first reply has been dropped.
	events []fakepg.Webhook
	lost   map[string]bool
	// holding keeps new events from the shop until repeatEvents posts them.
	holding atomic.Bool
}

func startExample(t *testing.T, dir string, command ...string) *exampleShop {
	t.Helper()
	s := &exampleShop{lost: map[string]bool{}}
	s.world = start(t, "toss", env("EVENTS_URL", serve(t, s.relayEvent)))
	shop := exec.CommandContext(t.Context(), command[0], command[1:]...)
	shop.Dir, shop.Stderr, shop.Env = dir, t.Output(), append(os.Environ(), "PORT=0", "DATA="+t.TempDir(), "HANBEON_URL="+serve(t, s.relayCall))
	out, err := shop.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, shop.Start())
	t.Cleanup(func() { _ = shop.Wait() }) // the test's end kills it
	s.url, err = bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	s.url = strings.TrimSpace(s.url)
	return s
}

func (s *exampleShop) forward(to string, r *http.Request, body []byte) client.Response {
	resp, err := client.Client{URL: to, Header: r.Header}.Once(s.t.Context(), r.Method, r.URL.RequestURI(), body)
	assert.NoError(s.t, err)
	return resp
}

// relayCall loses the first reply on each route.
func (s *exampleShop) relayCall(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	resp := s.forward(s.URL, r, body)
	s.mu.Lock()
	defer s.mu.Unlock()
	if route := r.Method + r.URL.Path[strings.LastIndex(r.URL.Path, "/"):]; !s.lost[route] {
		s.lost[route] = true
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", resp.Header.Get("Content-Type"))
	w.WriteHeader(resp.Status)
	_, _ = w.Write(resp.Body)
}

func (s *exampleShop) relayEvent(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	s.events = append(s.events, fakepg.Webhook{Header: r.Header, Body: body})
	s.mu.Unlock()
	if !s.holding.Load() {
		w.WriteHeader(s.postEvent(fakepg.Webhook{Header: r.Header, Body: body}))
	}
}

func (s *exampleShop) postEvent(event fakepg.Webhook) int {
	req := httptest.NewRequestWithContext(s.t.Context(), post, "/hanbeon-events", nil)
	req.Header = event.Header
	return s.forward(s.url, req, event.Body).Status
}

// repeatEvents posts every event to the shop again, newest first.
func (s *exampleShop) repeatEvents() {
	s.Wait()
	s.mu.Lock()
	events := slices.Clone(s.events)
	s.mu.Unlock()
	for _, event := range slices.Backward(events) {
		require.Less(s.t, s.postEvent(event), http.StatusMultipleChoices, "%s", event.Body)
	}
}

func (s *exampleShop) as(member, method, path string, body any) reply {
	s.t.Helper()
	resp, err := client.Client{URL: s.url, Header: http.Header{"Cookie": {"member=" + member}, "Content-Type": {"application/json"}}}.Once(s.t.Context(), method, "/api"+path, body)
	assert.NoError(s.t, err)
	return reply{resp, s.t}
}

// shows asserts what the shop has stored for the member.
func (s *exampleShop) shows(want string) {
	s.t.Helper()
	s.repeatEvents()
	me := decode[struct {
		Orders   []object
		Entitled bool
	}](s.as(customerID, get, "/me", nil).is(http.StatusOK))
	var got []string
	for _, order := range me.Orders {
		got = append(got, fmt.Sprintf("%s, %v parcel", order["status"], order["parcels"]))
	}
	if me.Entitled {
		got = append(got, "entitled")
	}
	require.Equal(s.t, want, strings.Join(got, "; "))
}

// tapCard does what the card button of a hosted checkout does.
func (w *world) tapCard(checkoutURL string) wire.Prepared {
	w.t.Helper()
	address, token := path.Split(checkoutURL)
	buyer := client.Client{URL: strings.TrimSuffix(address, "/"), Header: http.Header{"Authorization": {"Bearer " + token}}}
	resp, err := buyer.Once(w.t.Context(), post, "", object{"method": "card", "tapId": rand.Text()})
	require.NoError(w.t, err)
	return decode[struct{ Prepared wire.Prepared }](reply{resp, w.t}.is(http.StatusOK)).Prepared
}

func (s *exampleShop) sellsAndRefundsOnce() {
	checkoutURL := func() string {
		return decode[wire.Link](s.as(customerID, post, "/checkout", object{"product": "tangerines", "cartId": "장바구니 \"1\"\\"}).is(http.StatusOK)).URL
	}
	for _, cart := range []any{nil, object{}, object{"product": "tea"}, []string{"tea"}, object{"product": "coffee", "cartId": "1"}} {
		s.as(customerID, post, "/checkout", cart).is(http.StatusBadRequest)
	}
	pay := func() reply {
		prepared := s.tapCard(checkoutURL())
		p := s.gateway.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: price})
		return s.call(post, "/payments/confirm", s.gateway.Callback(p))
	}
	s.injectFault(fakepg.Crash, fakepg.OpApprove)
	pay().is(http.StatusInternalServerError)
	s.pass(stuckAfter)
	s.shows("OPEN, 0 parcel")
	paid := decode[wire.Confirmed](pay().is(http.StatusOK))
	require.Equal(s.t, paid.OrderNo+"_2", paid.PGOrderID, "the same cart is the same order")
	require.Contains(s.t, checkoutURL(), paid.OrderNo, "a paid cart leads to its own order")
	s.shows("PAID, 1 parcel")

	forged := s.events[0]
	forged.Body = bytes.Replace(forged.Body, []byte(`"sequence":1`), []byte(`"sequence":9`), 1)
	require.Equal(s.t, http.StatusBadRequest, s.postEvent(forged))
	require.Equal(s.t, http.StatusBadRequest, s.postEvent(fakepg.Webhook{Body: forged.Body}))
	s.call(post, "/doctor", nil).is(http.StatusOK)

	refund := "/orders/" + paid.OrderNo + "/refund"
	s.as("another", post, refund, object{}).is(http.StatusNotFound)
	lost := s.injectFault(fakepg.LostRequest, fakepg.OpCancel)
	for _, r := range together(2, func(int) reply { return s.as(customerID, post, refund, object{}) }) {
		r.is(http.StatusOK)
	}
	<-lost.Struck
	s.shows("REFUNDED, 1 parcel")
	require.Equal(s.t, []int64{price, -price, price, -price}, s.amounts())
}

// club presses a button of the membership, and returns the address that the shop sends the member to.
func (s *exampleShop) club(button string) string {
	s.t.Helper()
	return decode[wire.Link](s.as(customerID, post, "/club/"+button, object{}).is(http.StatusOK)).URL
}

// visitorAt returns the member who has been sent to a join's page, or to a link.
func (s *exampleShop) visitorAt(address string) *visitor {
	s.t.Helper()
	parts := regexp.MustCompile(`/subscriptions/(\w+)/(?:join/|manage#)(.+)`).FindStringSubmatch(address)
	require.NotNil(s.t, parts, address)
	return &visitor{membership: &membership{world: s.world, id: parts[1]}, address: address, token: parts[2]}
}

func (s *exampleShop) registerOnPage(address string) *savedCard {
	s.t.Helper()
	card, _ := s.visitorAt(address).enterCard()
	card.confirm().is(http.StatusOK)
	s.Wait()
	return card
}

func (s *exampleShop) cancelOnPage() {
	s.t.Helper()
	v := s.visitorAt(s.club("manage"))
	require.Equal(s.t, memberpage.StateCanceled, v.send(v.press("cancel")).State)
}

func (s *exampleShop) runsAMembership() {
	const order = "REFUNDED, 1 parcel"
	abandoned := s.club("join")
	s.tick(2 * time.Hour)
	doubleClick := together(2, func(int) reply { return s.as(customerID, post, "/club/join", object{}) })
	join := decode[wire.Link](doubleClick[0].is(http.StatusOK)).URL
	require.Equal(s.t, join, decode[wire.Link](doubleClick[1].is(http.StatusOK)).URL)
	require.NotEqual(s.t, abandoned, join)
	s.shows(order)

	// The member comes back and presses Join before the shop has had any event.
	s.holding.Store(true)
	card := s.registerOnPage(join)
	require.Contains(s.t, s.club("join"), "/manage#")
	s.holding.Store(false)
	s.shows(order + "; entitled")
	s.as("another", post, "/club/manage", object{}).is(http.StatusConflict, "not_found")

	card.declines(stoppedCard)
	s.tick(31 * day)
	s.shows(order + "; entitled")
	s.registerOnPage(s.club("manage"))
	s.cancelOnPage()
	s.shows(order + "; entitled")

	// The end of the first subscription reaches the shop after the start of the second, which has a lower sequence.
	s.holding.Store(true)
	s.tick(30*day + time.Hour)
	s.registerOnPage(s.club("join"))
	s.holding.Store(false)
	s.shows(order + "; entitled")
	s.cancelOnPage()
	s.tick(32 * day)
	s.shows(order)
	require.Equal(s.t, []int64{fee, fee, fee}, s.amounts()[4:])
	require.Len(s.t, s.lost, 4, "a reply was lost on each route that the shop calls")
}

func (s *exampleShop) worksInABrowser() {
	s.t.Run("in a browser", func(t *testing.T) {
		b, before := openTab(t), s.gateway.Entries("").Net()
		b.run(chromedp.Navigate(s.url))
		b.click("#tea", "[data-method=card]", "#pay")
		b.reads("#orders", "PAID · 발송됨")
		b.abandonJoin()
		b.click("#join")
		b.joinOnPage()
		b.reads("#membership", "이용할 수 있습니다")
		b.isAccessible()
		b.click("#orders button")
		b.reads("#orders", "REFUNDED")
		b.click("#manage")
		b.reaches(memberpage.StateActive)
		require.Equal(t, before+fee, s.gateway.Entries("").Net())
	})
}

func (s *exampleShop) runsThroughFaults() {
	s.sellsAndRefundsOnce()
	s.runsAMembership()
	s.worksInABrowser()
}

func TestExample_InNode(t *testing.T) {
	short.SkipOutsideCI(t, "runs Node")
	t.Parallel()
	_, err := os.Stat("../examples/shop/node_modules/hanbeon")
	testkit.Need(t, "npm ci in examples/shop", err == nil)
	runIn(t, "../examples/shop", "npm", "run", "check")
	startExample(t, "../examples/shop", "node", "shop.js").runsThroughFaults()
}

func TestExample_InJava(t *testing.T) {
	short.SkipOutsideCI(t, "runs Java")
	t.Parallel()
	_, err := exec.LookPath("javac")
	testkit.Need(t, "a JDK", err == nil)
	gson := cmp.Or(os.Getenv("HANBEON_TEST_GSON"), "/usr/share/java/gson.jar")
	_, err = os.Stat(gson)
	testkit.Need(t, "Gson's jar", err == nil)
	classes := t.TempDir()
	runIn(t, "../examples/java", "javac", "-encoding", "UTF-8", "-Xlint:all", "-Werror", "-cp", gson, "-sourcepath", ".", "-d", classes, "Shop.java")
	startExample(t, "../examples/java", "java", "-cp", classes+string(os.PathListSeparator)+gson, "Shop").runsThroughFaults()
}
