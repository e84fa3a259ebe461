package tests

import (
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakeoidc"
	"hanbeon/shared/base/actor"
)

// clerk is a staff member's browser at the console. It does not follow redirects by itself.
type clerk struct {
	*world
	mu      sync.Mutex
	cookies map[string]string
	header  http.Header
	// formToken is that of the latest page that had one. It is sent with every form.
	formToken string
}

// stranger returns a browser that has not signed in.
func (w *world) stranger() *clerk {
	return &clerk{world: w, cookies: map[string]string{}, header: http.Header{}}
}

// staff signs in as the sandbox's member with that role.
func (w *world) staff(role actor.Role) *clerk {
	w.t.Helper()
	return w.signedInAs(sandbox.AccountOf(role))
}

// limited signs in as the sandbox's member who may refund 10,000 won of an order alone.
func (w *world) limited() *clerk {
	w.t.Helper()
	return w.signedInAs(sandbox.LimitedAccount)
}

func (w *world) signedInAs(email string) *clerk {
	w.t.Helper()
	c := w.stranger()
	c.signIn(url.Values{"email": {email}}).leadsTo("/console")
	c.get("/orders?from=x") // a page that reads little, for its form token
	return c
}

// signIn signs in through the sandbox's identity provider. It first applies the changes to the console's
// authorization request.
func (c *clerk) signIn(changes url.Values) screen {
	c.t.Helper()
	return c.request(get, c.authorize(changes), nil)
}

// authorize returns the callback URL to which the identity provider redirects the browser.
func (c *clerk) authorize(changes url.Values) string {
	c.t.Helper()
	address, err := url.Parse(c.get("/sign-in/start").is(http.StatusSeeOther).header.Get("Location"))
	require.NoError(c.t, err)
	query := address.Query()
	maps.Copy(query, changes)
	address.RawQuery = query.Encode()
	return c.request(get, address.String(), nil).is(http.StatusSeeOther).header.Get("Location")
}

func (c *clerk) get(path string) screen {
	c.t.Helper()
	return c.request(get, c.URL+"/console"+path, nil)
}

// post submits a form. Its fields are given as name, value, name, value and so on.
func (c *clerk) post(path string, pairs ...string) screen {
	c.t.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return c.request(post, c.URL+"/console"+path, form)
}

// request sends a request to the console, and checks the rules that apply to every console response. It is safe
// to call from any goroutine.
func (c *clerk) request(method, address string, form url.Values) screen {
	c.t.Helper()
	c.takeTurn()
	if c.mu.Lock(); form != nil && !form.Has("formToken") {
		form = maps.Clone(form)
		form.Set("formToken", c.formToken)
	}
	c.mu.Unlock()
	req, err := http.NewRequestWithContext(c.t.Context(), method, address, strings.NewReader(form.Encode()))
	if !assert.NoError(c.t, err) {
		return screen{clerk: c}
	}
	c.mu.Lock()
	req.Header = c.header.Clone()
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for name, value := range c.cookies {
		req.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	c.mu.Unlock()
	resp, err := http.DefaultTransport.RoundTrip(req)
	if !assert.NoError(c.t, err) {
		return screen{clerk: c}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	assert.NoError(c.t, err)

	c.mu.Lock()
	defer c.mu.Unlock()
	ours := strings.HasPrefix(address, c.URL+"/console")
	for _, cookie := range resp.Cookies() {
		assert.True(c.t, !ours || cookie.HttpOnly && cookie.Secure && cookie.SameSite == http.SameSiteLaxMode, "%s", cookie)
		if c.cookies[cookie.Name] = cookie.Value; cookie.MaxAge < 0 || cookie.Value == "" {
			delete(c.cookies, cookie.Name)
		}
	}
	if found := formTokenField.FindSubmatch(body); found != nil {
		c.formToken = string(found[1])
	}
	s := screen{c, resp.StatusCode, resp.Header, string(body)}
	if ours {
		s.checkRulesOfEveryResponse(method + " " + address)
	}
	return s
}

func (s screen) checkRulesOfEveryResponse(request string) {
	s.t.Helper()
	assert.NotEqual(s.t, http.StatusInternalServerError, s.status, request)
	assert.Equal(s.t, "same-origin", s.header.Get("Cross-Origin-Opener-Policy"), request)
	assert.Equal(s.t, "no-store", s.header.Get("Cache-Control"), request)
	assert.Regexp(s.t, consolePolicy, s.header.Get("Content-Security-Policy"), request)
	assert.Len(s.t, formTokenField.FindAllString(s.html, -1), strings.Count(s.html, `method="post"`), "%s: each form has its token", request)
	assert.Empty(s.t, neverOnAPage.findIn(memberLinkField.ReplaceAllString(s.html, "")), request)
}

var (
	consolePolicy = regexp.MustCompile(`^default-src 'none'; style-src 'sha256-[^ ]+'; script-src 'sha256-[^ ]+'; .*frame-ancestors 'none'$`)
	// neverOnAPage matches a credential, and what fmt or html/template prints in place of a bad value.
	neverOnAPage = compilePatterns(`ct_[A-Z2-7]{20}`, sandbox.APIKey, `_sk_`, `_gsk_`, fakeoidc.ClientSecret, `%!\w?\(`, `ZgotmplZ`)

	formTokenField = regexp.MustCompile(`name="formToken" value="(\w+)"`)
	// memberLinkField is the one place where the console shows a credential.
	memberLinkField = regexp.MustCompile(`<input id="url" readonly value="([^"]+)"`)
)

const signInPage = "/console/sign-in"

func (c *clerk) isSignedOut() {
	c.t.Helper()
	c.get("/orders").leadsTo(signInPage)
}

// refunds submits the refund form, for 5,000 won unless pairs say otherwise. after is how many refunds the order had
// when the form was opened. step is "" to review, "confirm" to refund, or "ask" to request approval.
func (c *clerk) refunds(order *attempt, after int, step string, pairs ...string) screen {
	c.t.Helper()
	return c.post(order.path("/refund?after="+strconv.Itoa(after)), append([]string{"step", step, "scope", "part", "amount", "₩5,000", "reason", "파손"}, pairs...)...)
}

// logged asserts how often the staff log has an action.
func (c *clerk) logged(action string, times int) {
	c.t.Helper()
	require.Equal(c.t, times, strings.Count(c.get("/log").text(), action), action)
}

// todayOnHome returns today's sales, refunds and net in the home page's table.
func (c *clerk) todayOnHome() []string {
	c.t.Helper()
	return regexp.MustCompile(today + ` \d+ (\S+) (\S+) (\S+)`).FindStringSubmatch(c.get("").text())[1:]
}

// isRefused asserts that a request writes nothing, and returns its answer.
func (w *world) isRefused(send func() screen) (s screen) {
	w.t.Helper()
	w.Wait()
	require.Zero(w.t, writes(w.aws.during(func() { s = send() })))
	return s
}

const sessionCookie = "__Host-hanbeon-session"
