package tests

import (
	"bufio"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/require"

	"hanbeon/functions/console/consolefn"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/support"
	"hanbeon/tests/testkit"
)

// leastRole is written apart from the console's own table, so that a slip there shows.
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

// everyRoute makes each request that needs a sign-in, filled in so that it would act if it were let through.
func (w *world) everyRoute(visit func(pattern string, send func(*clerk) screen)) {
	c := w.order(object{"customerId": "member-1"}).authenticate(withWrongTaxFree)
	c.confirm().is(http.StatusOK)
	c.refund("r1", 1000, object{"manual": true, "operator": "kim", "taxFreeAmount": 0}).is(http.StatusOK)
	w.limited().refunds(c, 1, "ask", "amount", "11000", "taxFree", "0").is(http.StatusSeeOther)
	m := w.member(object{"startsAt": "2090-06-01T00:00:00+09:00"})
	m.giveCases()
	fill := strings.NewReplacer("{orderNo}", c.OrderNo, "{number}", "1", "{day}", today, "{month}", "2090-03", "{file}", "xlsx", "{$}", "",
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

// isRefused asserts that a request writes nothing, and returns its answer.
func (w *world) isRefused(send func() screen) (s screen) {
	w.t.Helper()
	w.Wait()
	require.Zero(w.t, writes(w.aws.during(func() { s = send() })))
	return s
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

const sessionCookie = "__Host-hanbeon-session"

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

func TestSignIn_IsRefusedUnlessTheProviderVouchesForAMember(t *testing.T) {
	t.Parallel()
	w, member := start(t, "toss"), sandbox.AccountOf(actor.Support)
	w.staff(actor.Support)
	for name, refused := range map[string]struct {
		changes url.Values
		status  int
		says    string
	}{
		"unverified":         {url.Values{"verified": {"false"}}, http.StatusForbidden, "인증되지 않은"},
		"no member":          {url.Values{"email": {"<b>x</b>@shop.example"}}, http.StatusForbidden, "<b>x</b>@shop.example 계정은 등록된 직원이 아닙니다"},
		"a look-alike":       {url.Values{"email": {"ｖiewer@shop.example"}}, http.StatusForbidden, "등록된 직원이 아닙니다"},
		"a name around it":   {url.Values{"email": {"x <viewer@shop.example>"}}, http.StatusForbidden, "등록된 직원이 아닙니다"},
		"another subject":    {url.Values{"subject": {"successor"}}, http.StatusForbidden, "다른 계정"},
		"a wrong state":      {url.Values{"state": {"other"}}, http.StatusBadRequest, "이 브라우저에서 시작한"},
		"no state":           {url.Values{"state": {""}}, http.StatusBadRequest, "이 브라우저에서 시작한"},
		"a wrong nonce":      {url.Values{"nonce": {"other"}}, http.StatusBadRequest, "이 브라우저에서 시작한"},
		"another's verifier": {url.Values{"code_challenge": {"other"}}, http.StatusBadRequest, "이 브라우저에서 시작한"},
	} {
		c, changes := w.stranger(), url.Values{"email": {member}}
		maps.Copy(changes, refused.changes)
		w.isRefused(func() screen { return c.signIn(changes) }).is(refused.status).says(refused.says)
		require.NotContains(t, c.cookies, sessionCookie, name)
	}

	// The way back from the provider works once, and only in the browser that set out.
	c := w.stranger()
	back := c.authorize(url.Values{"email": {strings.ToUpper(member)}, "subject": {"subject of " + member}})
	kept := maps.Clone(c.cookies)
	w.stranger().request(get, back, nil).is(http.StatusBadRequest)
	c.request(get, back, nil).leadsTo("/console")
	c.cookies = kept
	c.request(get, back, nil).is(http.StatusBadRequest)

	// Removing a member frees their address for another account.
	w.changeStaff("/staff/remove", actor.Support)
	w.stranger().signIn(url.Values{"email": {member}}).is(http.StatusForbidden)
	w.call(post, "/staff", object{"email": member, "role": "viewer"}).is(http.StatusOK)
	w.stranger().signIn(url.Values{"email": {member}, "subject": {"successor"}}).leadsTo("/console")
}

// The member's version is the condition that this test needs.
func TestSignIn_ThatRacesARemovalDoesNotUndoIt(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c, done := w.stranger(), make(chan screen)
	arrival, release := w.aws.hold(writing("sign_in"))
	back := c.authorize(url.Values{"email": {sandbox.AccountOf(actor.Finance)}})
	go func() { done <- c.request(get, back, nil) }()
	arrival()
	w.changeStaff("/staff/remove", actor.Finance)
	release()
	(<-done).is(http.StatusForbidden)
	members := string(w.call(get, "/staff", nil).is(http.StatusOK).Body)
	require.Contains(t, members, sandbox.AccountOf(actor.Support))
	require.NotContains(t, members, sandbox.AccountOf(actor.Finance))
}

func TestSignIn_InTwoTabsAtOnce(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c, done, account := w.stranger(), make(chan screen), url.Values{"email": {sandbox.AccountOf(actor.Finance)}}
	first, second := c.authorize(account), c.authorize(account)
	arrival, release := w.aws.hold(writing("sign_in"))
	go func() { done <- c.request(get, first, nil) }()
	arrival()
	c.request(get, second, nil).followed().is(http.StatusOK)
	release()
	(<-done).followed().is(http.StatusOK)
	require.Equal(t, []string{sessionCookie}, slices.Collect(maps.Keys(c.cookies)))
}

func TestStaff_AWriteWhoseReplyIsLostCountsOnce(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	struck := w.aws.inject(2, writing("MEMBER#new@"), appliedButUnanswered)
	w.call(post, "/staff", object{"email": "new@shop.example", "role": "viewer"}).is(http.StatusOK)
	require.Equal(t, 2, struck())
	struck = w.aws.inject(1, writing("sign_in"), appliedButUnanswered)
	c := w.stranger()
	c.signIn(url.Values{"email": {"new@shop.example"}}).leadsTo("/console")
	require.Equal(t, 1, struck())
	require.Equal(t, 2, strings.Count(c.get("/log").text(), "new@shop.example"))

	w.call(post, "/staff/remove", object{"email": "nwe@shop.example"}).is(http.StatusNotFound)
	for body, field := range map[*object]string{{"email": "new", "role": "viewer"}: "email", {"email": "new@shop.example", "role": "admin"}: "role"} {
		require.Contains(t, w.call(post, "/staff", *body).is(http.StatusBadRequest).Problem().Detail, field)
	}
}

func TestSignIn_ReturnsOnlyToThePageOfTheConsoleThatWasAskedFor(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", env("PUBLIC_URL", "https://shop.example/pay"))
	for next, want := range map[string]string{
		"/search?q=%EA%B0%90+1": "/pay/console/search?q=%EA%B0%90+1", "https://other.example/": "/pay/console", "//other.example": "/pay/console",
		"/../../x": "/pay/console/x", ".other.example": "/pay/console", "/\\other.example": "/pay/console/%5Cother.example", "/a\r\nb": "/pay/console",
	} {
		c := w.stranger()
		c.header.Set("X-Forwarded-Host", "other.example")
		provider := c.get("/sign-in/start?next=" + url.QueryEscape(next)).header.Get("Location")
		back := c.request(get, provider+"&email="+sandbox.AccountOf(actor.Viewer), nil).leadsTo("https://shop.example/pay/console/callback?").header.Get("Location")
		require.Equal(t, want, c.get(strings.TrimPrefix(back, "https://shop.example/pay/console")).header.Get("Location"))
	}
}

func TestConsole_SaysOnlyHowToSetItUpUntilItHasAProvider(t *testing.T) {
	t.Parallel()
	s := testkit.NewInMemory(t)
	orderNo := s.Confirmed("toss", fakepg.Card).OrderNo
	for _, path := range []string{"", "sign-in/start", "orders/" + orderNo, "nowhere"} {
		resp, err := consolefn.New(s.Core).Handle(t.Context(), events.APIGatewayV2HTTPRequest{RouteKey: "GET /console/{proxy+}", PathParameters: map[string]string{"proxy": path}})
		require.NoError(t, err)
		screen{clerk: &clerk{world: &world{t: t}}, html: resp.Body}.says("CONSOLE_OIDC_ISSUER is not set", "/console/callback", "hanbeon staff add")
		require.NotContains(t, resp.Body, "감귤")
	}
}

// oidc-provider is an OpenID Certified provider, and shares no code or mistake with ours.
func TestSignIn_AtAnIndependentProvider(t *testing.T) {
	t.Parallel()
	npmFile(t, "oidc-provider")
	node := exec.CommandContext(t.Context(), "node", "types/provider.mjs")
	node.Stderr = os.Stderr
	in, inErr := node.StdinPipe()
	out, outErr := node.StdoutPipe()
	require.NoError(t, inErr)
	require.NoError(t, outErr)
	require.NoError(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() })
	lines := bufio.NewScanner(out)
	require.True(t, lines.Scan())

	// The secret has characters that a client must escape.
	const secret = "s3cret +/%&="
	client := []option{env("CONSOLE_OIDC_ISSUER", lines.Text()), env("CONSOLE_OIDC_CLIENT_ID", "console")}
	w := start(t, "toss", append(client, env("CONSOLE_OIDC_CLIENT_SECRET", secret))...)
	_, err := in.Write([]byte(w.URL + "/console/callback\n" + secret + "\n"))
	require.NoError(t, err)
	require.True(t, lines.Scan())

	require.Equal(t, "nobody is a member", w.doctorsCheck("console").Detail)
	for _, email := range []string{"member@shop.example", "unverified@shop.example"} {
		w.call(post, "/staff", object{"email": email, "role": "viewer"}).is(http.StatusOK)
	}
	require.Equal(t, support.Healthy, w.doctorsCheck("console").Health)
	require.Contains(t, start(t, "toss", append(client, env("CONSOLE_OIDC_CLIENT_SECRET", "wrong"))...).doctorsCheck("console").Detail, "invalid_client")

	// signIn follows the redirects of a sign-in. If the provider asks who is there, account answers.
	signIn := func(c *clerk, account string, without ...string) screen {
		c.header.Set("X-Account", account)
		at, err := url.Parse(c.get("/sign-in/start").header.Get("Location"))
		require.NoError(t, err)
		query := at.Query()
		for _, parameter := range without {
			query.Del(parameter)
		}
		at.RawQuery = query.Encode()
		s := c.request(get, at.String(), nil)
		for ; s.header.Get("Location") != ""; s = c.request(get, at.String(), nil) {
			at, err = at.Parse(s.header.Get("Location"))
			require.NoError(t, err)
		}
		return s
	}
	for account, want := range map[string]string{"member": "오늘 순매출", "unverified": "인증되지 않은", "stranger": "등록된 직원이 아닙니다", "": "완료되지 않았습니다"} {
		signIn(w.stranger(), account).says(want)
	}

	// After a sign-out the provider's cookie is not enough, even for somebody who edits the URL.
	c := w.stranger()
	signIn(c, "member").says("오늘 순매출")
	c.post("/sign-out").followed().is(http.StatusOK)
	signIn(c, "").says("완료되지 않았습니다")
	signIn(c, "", "prompt", "max_age").says("본인 인증을 다시 하지 않았습니다")
	w.clock.Advance(time.Minute)
	signIn(c, "member").says("오늘 순매출")
	require.NotContains(t, w.log.String(), "s3cret")
}
