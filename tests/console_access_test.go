package tests

import (
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/functions/console/consolefn"
	"hanbeon/sandbox"
	"hanbeon/shared/base/actor"
	"hanbeon/tests/testkit"
)

// leastRole returns the lowest role that may use a route. It repeats the console's own table on purpose, so that a
// mistake in that table fails a test.
func leastRole(pattern string) actor.Role {
	switch {
	case regexp.MustCompile(`^GET /(sign-in|sign-in/start|callback|language)$`).MatchString(pattern):
		return ""
	case strings.HasPrefix(pattern, "GET /statements"):
		return actor.Accountant
	case strings.Contains(pattern, "/statements") || strings.HasSuffix(pattern, "/take-back"):
		return actor.Finance
	case pattern == "POST /sign-out" || pattern == "POST /search":
		return actor.Viewer
	case strings.HasPrefix(pattern, post) || regexp.MustCompile(`/(refund|retry|resume|pause|extend|cancel|link|delete|cash-receipt|delivery)$`).MatchString(pattern):
		return actor.Support
	default:
		return actor.Viewer
	}
}

// everyRoute calls visit for each route of the console that needs a sign-in. Each request is valid, so it would change
// something if the console let it through.
func (w *world) everyRoute(visit func(pattern string, send func(*clerk) screen)) {
	a := w.order(object{"customerId": "member-1"}).authenticate(withWrongTaxFree)
	a.confirm().is(http.StatusOK)
	a.refund("r1", 1000, object{"manual": true, "operator": "kim", "taxFreeAmount": 0}).is(http.StatusOK)
	w.limited().refunds(a, 1, "ask", "amount", "11000", "taxFree", "0").is(http.StatusSeeOther)
	m := w.member(object{"startsAt": "2090-06-01T00:00:00+09:00"})
	m.giveCases()
	fill := strings.NewReplacer("{orderNo}", a.OrderNo, "{number}", "1", "{day}", today, "{month}", "2090-03", "{file}", "xlsx", "{$}", "",
		"{subscriptionId}", m.id, "{cardId}", m.card.CardID, "{gateway}", "nicepay", "{guide}", "console")
	for _, route := range consolefn.Console(testkit.NewInMemory(w.t).Core).Routes() {
		method, path, _ := strings.Cut(fill.Replace(route.Pattern), " ")
		if path += "?after=1&number=1&refund=r1&q=x&id=member-1"; leastRole(route.Pattern) == "" {
			continue
		}
		visit(route.Pattern, func(by *clerk) screen {
			return by.request(method, w.URL+"/console"+path, url.Values{"step": {"confirm"}, "reason": {"파손"}, "finding": {"noted"}, "when": {"now"}, "unpaid": {"on"}})
		})
	}
}

func TestConsole_EveryRouteAgainstEveryRole(t *testing.T) {
	t.Parallel()
	for role, includes := range map[actor.Role][]actor.Role{
		actor.Viewer: {actor.Viewer}, actor.Accountant: {actor.Viewer, actor.Accountant}, actor.Support: {actor.Viewer, actor.Support}, actor.Finance: actor.Roles(),
	} {
		w := start(t, "toss", env("EVENTS_URL", newShop(t).url))
		w.everyRoute(func(pattern string, send func(*clerk) screen) {
			by := w.staff(role)
			if !slices.Contains(includes, leastRole(pattern)) {
				w.isRefused(func() screen { return send(by) }).is(http.StatusForbidden)
				return
			}
			s := send(by)
			require.NotContains(t, []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusServiceUnavailable}, s.status, pattern)
			require.Equal(t, pattern == "POST /sign-out", strings.HasPrefix(s.header.Get("Location"), signInPage), pattern)
		})
		held := int64(price)
		if slices.Contains(includes, actor.Support) {
			held = 1000 // the order starts with a manual refund of this much, which stays at the gateway when the rest is refunded
		}
		require.Equal(t, held, w.gateway.Entries("").Net(), role)
	}
}

// forged edits the fields in the clerk's session cookie.
func forged(c *clerk, change func(url.Values)) *clerk {
	text, err := base64.RawURLEncoding.DecodeString(c.cookies[sessionCookie])
	require.NoError(c.t, err)
	session, err := url.ParseQuery(string(text))
	require.NoError(c.t, err)
	change(session)
	c.cookies[sessionCookie] = base64.RawURLEncoding.EncodeToString([]byte(session.Encode()))
	return c
}

func (w *world) changeStaff(path string, role actor.Role) {
	w.t.Helper()
	w.call(post, path, object{"email": sandbox.AccountOf(role)}).is(http.StatusOK)
}

func TestConsole_EveryRouteRefusesWhoeverIsNotSignedIn(t *testing.T) {
	t.Parallel()
	for name, visitor := range map[string]func(w *world, c *clerk){
		"no cookie": func(_ *world, c *clerk) { clear(c.cookies) },
		"the API key": func(_ *world, c *clerk) {
			clear(c.cookies)
			c.header.Set("Authorization", "Bearer "+sandbox.APIKey)
		},
		"nonsense":  func(_ *world, c *clerk) { c.cookies[sessionCookie] = "!x" },
		"no token":  func(_ *world, c *clerk) { forged(c, func(v url.Values) { v.Del("token") }) },
		"own token": func(_ *world, c *clerk) { forged(c, func(v url.Values) { v.Set("token", v.Get("token")+"A") }) },
		"expired":   func(w *world, _ *clerk) { w.clock.Advance(8 * time.Hour) },
		"removed":   func(w *world, _ *clerk) { w.changeStaff("/staff/remove", actor.Finance) },
		"revoked":   func(w *world, _ *clerk) { w.changeStaff("/staff/sign-out", actor.Finance) },
		"another's token": func(w *world, c *clerk) {
			c.cookies = forged(w.staff(actor.Viewer), func(v url.Values) { v.Set("email", sandbox.AccountOf(actor.Finance)) }).cookies
		},
		"removed and added again": func(w *world, _ *clerk) {
			w.changeStaff("/staff/remove", actor.Finance)
			w.call(post, "/staff", object{"email": sandbox.AccountOf(actor.Finance), "role": "finance"}).is(http.StatusOK)
		},
		"a copy of a cookie that signed out": func(_ *world, c *clerk) {
			copied := maps.Clone(c.cookies)
			c.post("/sign-out").leadsTo(signInPage)
			c.cookies = copied
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, "toss")
			c := w.staff(actor.Finance)
			c.get("").is(http.StatusOK)
			visitor(w, c)
			w.everyRoute(func(pattern string, send func(*clerk) screen) {
				if s := w.isRefused(func() screen { return send(c) }); strings.HasPrefix(pattern, get) {
					s.leadsTo(signInPage)
				} else {
					s.is(http.StatusUnauthorized).says("처리하지 않았습니다")
				}
			})
		})
	}
}

func TestConsole_RefusesAFormOfAnotherSite(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.staff(actor.Finance)
	for _, header := range []http.Header{{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"https://other.example"}}, {"Origin": {"null"}}} {
		c.header = header
		w.everyRoute(func(pattern string, send func(*clerk) screen) {
			if strings.HasPrefix(pattern, post) {
				w.isRefused(func() screen { return send(c) }).is(http.StatusForbidden).says("다른 사이트")
			}
		})
	}
}

func TestConsole_ASignInLastsEightRealHoursAndReadsTheRoleEachTime(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.staff(actor.Finance)
	require.NoError(t, w.MoveClock(t.Context(), w.Now().Add(48*time.Hour)))
	w.clock.Advance(8*time.Hour - time.Second)
	c.get("/statements").is(http.StatusOK)
	w.call(post, "/staff", object{"email": " Finance <FINANCE@shop.example> ", "role": "viewer", "operator": "admin"}).is(http.StatusOK)
	c.get("/statements").is(http.StatusForbidden)
	c.get("/log").says("API key admin", "직원 역할 지정 조회 finance@shop.example", "로그인")
	w.clock.Advance(time.Second)
	c.isSignedOut()
}

func TestConsole_AScriptOfAnotherPageOnItsOriginCanNeitherReadNorAct(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m, by := w.member(), w.staff(actor.Support)
	cancel, colleague := by.get(m.path("/cancel")), w.staff(actor.Finance)
	for _, token := range []string{"", colleague.formToken} {
		w.isRefused(func() screen { return cancel.press("at-once", "formToken", token) }).is(http.StatusForbidden)
	}

	by.header.Set("Sec-Fetch-Dest", "empty")
	before := by.get(m.path("")).is(http.StatusOK).html
	require.Regexp(t, `^[0-9a-f]{64}$`, before)
	require.Regexp(t, `^[0-9a-f]{64}$`, by.get(m.path("/cancel")).is(http.StatusForbidden).html)
	w.isRefused(func() screen { return cancel.press("at-once") }).is(http.StatusForbidden)
	require.Equal(t, before, by.get(m.path("")).html)
	m.cancel("now").is(http.StatusOK)
	require.NotEqual(t, before, by.get(m.path("")).html)
}
