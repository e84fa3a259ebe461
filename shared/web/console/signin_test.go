package console_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/functions/console/consolefn"
	"hanbeon/sandbox/fakeoidc"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/support/signin"
	"hanbeon/shared/support/staff"
	"hanbeon/shared/web/console"
	"hanbeon/tests/testkit"
)

const (
	consoleURL = "https://pay.test/console"
	cognito    = "https://cognito-idp.ap-northeast-2.amazonaws.com/ap-northeast-2_pool"
	google     = "https://accounts.google.com"
	kim, lee   = "kim@gmail.com", "lee@gmail.com"
)

// desk is a browser, the console and a provider that keeps a session. It is the transport of all three, so no
// request leaves the process.
type desk struct {
	t       *testing.T
	stack   *testkit.InMemory
	clock   *testkit.Clock
	browser http.Client
	console *console.Console
	tokens  http.Handler
	// honoursPrompt is true for Cognito's managed login, and false for its classic hosted UI and for Google.
	honoursPrompt, down bool
	// person is who types a password when the provider asks, and passwords counts those times.
	person    string
	passwords int
	// account is who the provider's cookie signs in, and since is when they typed their password.
	account string
	since   time.Time
}

func newDesk(t *testing.T, issuer string, honoursPrompt bool) *desk {
	s := testkit.NewInMemory(t)
	d := &desk{t: t, stack: s, clock: s.Clock, console: consolefn.Console(s.Core), honoursPrompt: honoursPrompt}
	d.restart(issuer)
	d.tokens = (&fakeoidc.Provider{Issuer: issuer, RedirectURL: consoleURL + "/callback"}).Handler()
	d.browser.Transport = d
	d.browser.Jar, _ = cookiejar.New(nil)
	for _, email := range []string{kim, lee} {
		_, err := d.console.Staff.SetRole(t.Context(), actor.Shop, staff.Change{Email: email}, actor.Viewer)
		require.NoError(t, err)
	}
	return d
}

// restart gives the console a client that has not read the provider's configuration yet.
func (d *desk) restart(issuer string) {
	d.console.SignIn = &signin.Provider{
		Issuer: issuer, ClientID: fakeoidc.ClientID, StackURL: "https://pay.test", Transport: d,
		Secret: func(context.Context) (string, error) { return fakeoidc.ClientSecret, nil },
	}
}

func (d *desk) RoundTrip(req *http.Request) (*http.Response, error) {
	w, r := httptest.NewRecorder(), req.Clone(req.Context())
	issuer, query := d.console.SignIn.Issuer, r.URL.Query()
	switch address, _, _ := strings.Cut(r.URL.String(), "?"); {
	case strings.HasPrefix(address, consoleURL):
		r.URL.Path = "/" + strings.TrimPrefix(r.URL.Path, "/console")
		r.URL.Scheme, r.URL.Host = "", ""
		d.console.ServeHTTP(w, r)
	case d.down:
		return nil, errors.New("the provider is down")
	case address == issuer+"/.well-known/openid-configuration":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"issuer": %q, "authorization_endpoint": "https://login.test/oauth2/authorize", "token_endpoint": "https://login.test/token",
			"jwks_uri": "https://login.test/keys", "id_token_signing_alg_values_supported": ["ES256"]}`, issuer)
	case address == "https://login.test/oauth2/authorize":
		d.authorize(w, r)
	case issuer == google && address == google+"/Logout":
		d.account = ""
	case issuer == cognito && address == "https://login.test/logout":
		// The client has a callback URL and no sign-out URL. Only these parameters reach the sign-in page.
		require.Equal(d.t, url.Values{
			"client_id": {fakeoidc.ClientID}, "redirect_uri": {consoleURL + "/callback"}, "response_type": {"code"}, "scope": {"openid email"}, "state": query["state"],
		}, query)
		d.account = ""
		http.Redirect(w, r, "/login?"+r.URL.RawQuery, http.StatusFound)
	case address == "https://login.test/login":
		if d.askForPassword() {
			http.Redirect(w, r, consoleURL+"/callback?code=unusable&state="+query.Get("state"), http.StatusFound)
		}
	default:
		d.tokens.ServeHTTP(w, r)
	}
	resp := w.Result()
	resp.Request = req
	return resp, nil
}

func (d *desk) askForPassword() (typed bool) {
	if d.person != "" {
		d.account, d.since = d.person, d.clock.Now()
		d.passwords++
	}
	return d.person != ""
}

func (d *desk) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if d.console.SignIn.Issuer == google {
		require.Contains(d.t, []string{"", "none", "consent", "select_account"}, query.Get("prompt"))
	}
	if (d.account == "" || d.honoursPrompt && query.Get("prompt") == "login") && !d.askForPassword() {
		return
	}
	query.Set("email", d.account)
	if d.console.SignIn.Issuer == cognito {
		query.Set("auth_time", strconv.FormatInt(time.Now().Add(d.since.Sub(d.clock.Now())).Unix(), 10))
	}
	r.URL.Path, r.URL.RawQuery = "/authorize", query.Encode()
	d.tokens.ServeHTTP(w, r)
}

// open follows redirects and Refresh headers, and returns the last page's address and text.
func (d *desk) open(method, address string, header ...string) (at, html string) {
	d.t.Helper()
	req, err := http.NewRequestWithContext(d.t.Context(), method, address, http.NoBody)
	require.NoError(d.t, err)
	if len(header) > 0 {
		req.Header.Set(header[0], header[1])
	}
	resp, err := d.browser.Do(req)
	require.NoError(d.t, err)
	defer resp.Body.Close()
	if next, ok := strings.CutPrefix(resp.Header.Get("Refresh"), "0; url="); ok {
		return d.open(http.MethodGet, next)
	}
	body, err := io.ReadAll(resp.Body)
	require.NoError(d.t, err)
	return resp.Request.URL.String(), string(body)
}

// signIn presses the sign-in button, or opens another address. It returns the member who is then signed in.
func (d *desk) signIn(person, address string) (member string) {
	d.t.Helper()
	d.person = person
	_, html := d.open(http.MethodGet, cmp.Or(address, consoleURL+"/sign-in/start"))
	d.person = ""
	d.clock.Advance(time.Minute)
	_, footer, _ := strings.Cut(html, `<b title="`)
	member, _, _ = strings.Cut(footer, `"`)
	return member
}

func TestSignOut_TheNextPersonMustAuthenticate(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		issuer        string
		honoursPrompt bool
	}{
		"Cognito's classic hosted UI": {cognito, false}, "Cognito's managed login": {cognito, true}, "Google": {google, false},
		"a standard provider": {"https://login.test", true},
	} {
		for when, wait := range map[string]time.Duration{"signed in": 0, "after the sign-in has expired": 8 * time.Hour} {
			t.Run(name+", "+when, func(t *testing.T) {
				t.Parallel()
				d := newDesk(t, tt.issuer, tt.honoursPrompt)
				require.Equal(t, kim, d.signIn(kim, ""))
				d.clock.Advance(wait)
				d.open(http.MethodPost, consoleURL+"/sign-out")
				require.Equal(t, tt.issuer == "https://login.test", d.account == kim, "whether the provider's session is left")
				require.Empty(t, d.signIn("", ""), "somebody with no password is in")
				require.Equal(t, lee, d.signIn(lee, ""))
				require.Equal(t, 2, d.passwords)
			})
		}
	}
}

func TestSignOut_CognitosPageSignsTheNextPersonInWithOnePassword(t *testing.T) {
	t.Parallel()
	for _, managedLogin := range []bool{false, true} {
		d := newDesk(t, cognito, managedLogin)
		require.Equal(t, kim, d.signIn(kim, ""))
		cognitosPage, _ := d.open(http.MethodPost, consoleURL+"/sign-out")
		d.clock.Advance(12 * time.Hour)
		require.Equal(t, kim, d.signIn(kim, cognitosPage))
		require.Equal(t, 2, d.passwords)
	}
}

func TestSignOut_ByTheAdministratorOutlastsCognitosCookie(t *testing.T) {
	t.Parallel()
	d := newDesk(t, cognito, false)
	require.Equal(t, kim, d.signIn(kim, ""))
	_, err := d.console.Staff.EndSessions(t.Context(), actor.Shop, staff.Change{Email: kim})
	require.NoError(t, err)
	require.Empty(t, d.signIn("", ""), "whoever has found the laptop is in")
	require.Equal(t, kim, d.signIn(kim, ""))
}

func TestSignOut_SaysSoIfTheProviderCannotBeReached(t *testing.T) {
	t.Parallel()
	d := newDesk(t, cognito, false)
	require.Equal(t, kim, d.signIn(kim, ""))
	d.restart(cognito)
	d.down = true
	at, html := d.open(http.MethodPost, consoleURL+"/sign-out")
	require.Contains(t, html, "새로 고치세요")
	d.down = false
	d.open(http.MethodGet, at)
	require.Empty(t, d.account)
}

func TestSignOut_ALinkOnAnotherSiteLeavesGoogleAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t, google, false)
	require.Equal(t, kim, d.signIn(kim, ""))
	_, html := d.open(http.MethodGet, consoleURL)
	require.Contains(t, html, "콘솔과 Google에서 로그아웃")
	d.open(http.MethodGet, consoleURL+"/sign-in?signed-out=1", "Sec-Fetch-Site", "cross-site")
	require.Equal(t, kim, d.account)
}

// tabs starts a sign-in in each of several tabs, and returns the provider's page in each.
func (d *desk) tabs(count int, padding string) (pages []string) {
	for i := range count {
		page, _ := d.open(http.MethodGet, consoleURL+"/sign-in/start?next="+url.QueryEscape(fmt.Sprintf("/log?tab=%d%s", i, padding)))
		pages = append(pages, page)
		d.clock.Advance(time.Second)
	}
	return pages
}

func TestSignIn_EachTabReturnsToItsOwnPage(t *testing.T) {
	t.Parallel()
	d := newDesk(t, cognito, true)
	pages := d.tabs(3, "")
	d.person = kim
	for _, tab := range []int{1, 0, 2} {
		at, _ := d.open(http.MethodGet, pages[tab])
		require.Equal(t, fmt.Sprint(consoleURL, "/log?tab=", tab), at)
	}
}

func TestSignIn_UnfinishedAttemptsDoNotFillTheHeaders(t *testing.T) {
	t.Parallel()
	d := newDesk(t, cognito, true)
	pages := d.tabs(20, strings.Repeat("a", 900))
	require.Less(t, len(fmt.Sprint(d.browser.Jar.Cookies(&url.URL{Scheme: "https", Host: "pay.test"}))), 7000)
	require.Empty(t, d.signIn(kim, pages[0]))
	require.Equal(t, kim, d.signIn(kim, pages[18]))
	require.Equal(t, kim, d.signIn(kim, pages[19]))
}
