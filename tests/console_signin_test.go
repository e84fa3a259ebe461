package tests

import (
	"bufio"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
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

	// The provider's callback URL works once, and only in the browser that started the sign-in.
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

// A sign-in writes the member's record. That write is conditional on the record's version, so it cannot bring a removed
// member back.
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

// oidc-provider is an OpenID Certified provider. It shares no code with the sandbox's provider, so it cannot share a
// mistake.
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
