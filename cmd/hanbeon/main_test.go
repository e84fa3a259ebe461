package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/cmd/hanbeon/demo"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/gateway/nicepay"
	"hanbeon/shared/support"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

func TestMain(m *testing.M) {
	// The commands poll in real time, so these tests mostly wait. By default, run more at once than there are cores.
	_ = flag.Set("test.parallel", "8") // the flag exists, and takes any number
	m.Run()
}

// operator runs commands against one sandbox.
type operator struct {
	*sandbox.Sandbox
	t     *testing.T
	clock *testkit.Clock
	toss  *fakepg.Gateway
}

func newOperator(t *testing.T, env map[string]string) operator {
	t.Helper()
	clock := new(testkit.Clock)
	s, err := sandbox.Start(t.Context(), sandbox.Options{
		Host: clock, NoWebhooks: true, AllowedOrigins: []string{"https://shop.example"}, Getenv: func(name string) string { return env[name] },
	})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return operator{s, t, clock, s.Gateways["toss"]}
}

// answering runs a command with that input, asserts its exit code, and returns all that it printed.
func (o operator) answering(input string, code int, args ...string) string {
	o.t.Helper()
	return o.reading(strings.NewReader(input), code, args...)
}

func (o operator) reading(input io.Reader, code int, args ...string) string {
	o.t.Helper()
	var out strings.Builder
	env := map[string]string{"USER": "on-call"}
	if o.Sandbox != nil {
		env["HANBEON_URL"] = o.URL
	}
	got := run(o.t.Context(), args, &terminal{in: input, out: &out, err: &out, getenv: func(name string) string { return env[name] }})
	require.Equal(o.t, code, got, "%v printed:\n%s", args, &out)
	return out.String()
}

func (o operator) types(code int, args ...string) string {
	o.t.Helper()
	return o.answering("", code, args...)
}

func (o operator) post(path string, body, into any) {
	o.t.Helper()
	_, err := client.Client{URL: o.URL, Credential: sandbox.APIKey}.Do(o.t.Context(), http.MethodPost, path, body, into)
	require.NoError(o.t, err)
}

// sells returns a paid order's number and payment key.
func (o operator) sells(reference, name string, taxFree int64) (orderNo, key string) {
	o.t.Helper()
	var order wire.Order
	var prepared wire.Prepared
	o.post("/orders", wire.CreateOrder{Reference: reference, Amount: 15_000, Name: name}, &order)
	o.post("/payments/prepare", wire.Prepare{OrderNo: order.OrderNo}, &prepared)
	p := o.toss.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: 15_000, TaxFree: taxFree})
	o.post("/payments/confirm", o.toss.Callback(p), new(wire.Confirmed))
	o.clock.Advance(time.Second)
	return order.OrderNo, p.Key
}

func TestShowListSyncAndCancel(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	orderNo, key := o.sells("주문 1", "감귤\x1b[2J", 0)
	shown := o.types(0, "show", orderNo)
	require.Regexp(t, `(?s)PAID.*15,000 won.*order created.*confirm started.*payment.completed`, shown)
	require.NotContains(t, shown, "\x1b")
	for _, id := range []string{"주문 1", orderNo + "_1", key, " " + orderNo + "\n"} {
		require.Equal(t, shown, o.types(0, "show", id))
	}
	require.Contains(t, o.types(exitFailed, "show", "없음"), "no order has")

	_, err := o.toss.ConsoleRefund(key, 15_000)
	require.NoError(t, err)
	o.toss.Inject(fakepg.Fault{Kind: fakepg.Fail})
	require.Contains(t, o.types(exitNoOutcome, "sync", orderNo, "--wait=0"), "safe to run again")
	require.Contains(t, o.types(0, "sync", orderNo), "REFUNDED")
	require.Contains(t, o.types(exitFailed, "cancel", orderNo), "REFUNDED, so there is nothing to cancel")

	o.post("/orders", wire.CreateOrder{Reference: "unpaid", Amount: 1, Name: "n"}, new(wire.Order))
	require.Contains(t, o.types(0, "cancel", "unpaid", "--yes"), "CANCELED")
	var listed []wire.Order
	require.NoError(t, json.Unmarshal([]byte(o.types(0, "list", "--json", "--status=refunded", "--from=2090-03-14")), &listed))
	require.Len(t, listed, 1)
	require.Equal(t, orderNo, listed[0].OrderNo)
	require.Regexp(t, `(?s)unpaid.*Only the newest 1 `, o.types(0, "list", "--limit=1"))
}

func TestRefund_AsksFirstAndIsSafeToRepeat(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	orderNo, _ := o.sells("r", "감귤", 0)
	held := func() int64 { return o.toss.Entries("").Net() }
	refund := []string{"refund", orderNo, "--amount", "5,000원", "--reason", "파손"}

	o.answering("n\n", exitFailed, refund...)
	o.answering("", exitFailed, refund...)
	o.types(exitUsage, "refund", orderNo, "--amount", "50,00", "--reason", "파손", "--yes")
	require.EqualValues(t, 15_000, held())

	require.Contains(t, o.answering("y\r\n", 0, refund...), "Refund 5,000 won, of which 0 tax-free? [y/N]")
	require.Contains(t, o.types(0, append(refund, "--yes")...), "no new money moved. For a second one, add --id cli-5000-2")
	o.types(0, "refund", orderNo, "--amount=5000", "--reason=파손 ", "--yes")
	require.Contains(t, o.types(exitFailed, "refund", orderNo, "--amount=5000", "--reason=깨짐", "--yes"), "--id")
	require.Contains(t, o.types(0, "refund", orderNo, "--amount=1000", "--reason=이체", "--manual", "--yes"), "moved no money")
	o.types(exitUsage, "refund", orderNo, "--amount=0", "--reason=파손", "--yes")
	require.EqualValues(t, 10_000, held())
	o.types(0, append(refund, "--yes", "--id=second")...)
	require.EqualValues(t, 5000, held())
	require.Contains(t, o.types(0, "show", orderNo), "파손 (by on-call)")
}

func TestRefund_All(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	orderNo, _ := o.sells("r", "감귤", 3000)
	require.Contains(t, o.answering("y\n", exitUsage, "refund", orderNo, "--amount=₩5,000", "--reason=파손"), "--tax-free is required")
	require.Contains(t, o.answering("네\n", 0, "refund", orderNo, "--amount=₩5,000", "--tax-free=1,000", "--reason=파손"), "5,000 won, of which 1,000 tax-free?")
	o.types(exitUsage, "refund", orderNo, "--all", "--amount=1", "--reason=파손")
	o.types(exitUsage, "refund", orderNo, "--reason=파손")
	require.Contains(t, o.answering("예\n", 0, "refund", orderNo, "--all", "--reason=파손"), "10,000 won, of which 2,000 tax-free?")
	require.Contains(t, o.types(0, "refund", orderNo, "--all", "--reason=파손"), "no new money moved")
	entries := o.toss.Entries("")
	require.Len(t, entries, 3)
	require.Zero(t, entries.Net())
}

func TestSearch_FindsManyAndActsOnlyOnOne(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	const controls = "감귤\u009b2J\u202e\x7f\x1b"
	lower, key := o.sells("cart-a", controls, 0)
	upper, _ := o.sells("CART-A", "감귤", 0)
	require.Regexp(t, `(?s)amount +`+upper+` .* PAID +toss .*amount +`+lower, o.types(0, "search", "15,000", "원", "--from=2090/3/14"))
	require.Contains(t, o.types(exitFailed, "search", "15000", "--to=2090.03.13"), `"15000" as its order number or reference or payment key or customer id or approval number or amount`)
	require.Regexp(t, `GATEWAY(?s).*`+upper+`.*toss.*`+lower, o.types(0, "list", "--amount=₩15,000", "--from=today"))

	require.Regexp(t, `Order +`+lower, o.types(0, "show", "cart-a"))
	require.Regexp(t, `Order +`+upper, o.types(0, "show", "CART-A"))
	require.Contains(t, o.types(exitFailed, "show", "15000"), "is not an id of any")
	for _, ambiguous := range []string{"cart-a", "Cart-a", "15000"} {
		require.Contains(t, o.types(exitFailed, "refund", ambiguous, "--all", "--reason=파손", "--yes"), "nothing was changed")
	}
	p, err := o.toss.Payment(key)
	require.NoError(t, err)
	require.Regexp(t, `(?s)`+lower+`.*charged once.*approval `+p.ApprovalNumber()+`.*confirm started.*charge +15,000 won`, o.types(0, "show", "#"+p.ApprovalNumber()))

	printed := o.types(0, "show", "--json", lower)
	var order wire.Order
	require.NoError(t, json.Unmarshal([]byte(printed), &order))
	require.Equal(t, controls, order.Name)
	require.False(t, strings.ContainsAny(printed, "\u009b\u202e\x7f\x1b"), "a control character was printed unescaped")
}

func TestStaff(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	require.Contains(t, o.types(0, "staff", "add", " New@Shop.example ", "--role=Support"), "new@shop.example has the role support")
	require.Regexp(t, `new@shop.example +support .* never`, o.types(0, "staff"))
	require.Contains(t, o.types(exitUsage, "staff", "add", "new@shop.example", "--role=admin"), "[viewer accountant support finance]")
	require.Contains(t, o.types(0, "staff", "add", "limited@shop.example", "--role=support", "--refund-limit=10만원"), "more than 100,000 won")
	require.Contains(t, o.types(0, "staff", "add", "limited@shop.example", "--role=finance"), "more than 100,000 won")
	require.Regexp(t, `limited@shop.example +finance +100,000`, o.types(0, "staff"))
	require.Contains(t, o.types(exitUsage, "staff", "add", "limited@shop.example", "--role=support", "--refund-limit=lots"), "whole number of won")
	require.Contains(t, o.types(0, "staff", "add", "limited@shop.example", "--role=support", "--refund-limit=None"), "no refund limit")
	require.Contains(t, o.types(0, "staff", "add", "limited@shop.example", "--role=support", "--refund-limit=0"), "more than 0 won")
	o.types(0, "staff", "remove", "limited@shop.example")
	o.types(0, "staff", "sign-out", "new@shop.example")
	o.types(exitFailed, "staff", "remove", "nwe@shop.example")
	o.types(0, "staff", "remove", "new@shop.example")
	require.NotContains(t, o.types(0, "staff", "list", "--json"), "new@")
}

func shopAnswering(t *testing.T, status int, posted chan<- struct{}) string {
	t.Helper()
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if w.WriteHeader(status); posted != nil {
			posted <- struct{}{}
		}
	}))
	t.Cleanup(shop.Close)
	return shop.URL
}

func TestCasesResolveAndResend(t *testing.T) {
	t.Parallel()
	posted := make(chan struct{}, 10)
	o := newOperator(t, map[string]string{"EVENTS_URL": shopAnswering(t, http.StatusOK, posted)})
	orderNo, _ := o.sells("r", "감귤", 3000)
	require.Regexp(t, orderNo+` case 1: tax_free_mismatch(?s).*Finding +noted: `, o.types(0, "cases"))
	o.types(0, "resolve", orderNo, "1", "--finding=noted", "--operator=finance", "--reason=세금계산서 수정", "--yes")
	require.Contains(t, o.types(0, "cases"), "Nothing needs a person")
	require.Contains(t, o.types(0, "show", orderNo), "noted: 세금계산서 수정 (by finance)")

	o.Wait()
	o.types(0, "resend", orderNo)
	o.Wait()
	require.Len(t, posted, 2)
}

func TestAudit_WritesACSVThatExcelReadsAsText(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	_, key := o.sells("-2+3", `=HYPERLINK("http://x","감귤")`, 0)
	_, err := o.toss.ConsoleRefund(key, 2000)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "audit.csv")
	require.Contains(t, o.types(exitFailed, "audit", "2090-03-14", "--csv", path), "only_at_gateway")

	data, err := os.ReadFile(path)
	require.NoError(t, err)
	text, marked := strings.CutPrefix(string(data), "\uFEFF")
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	require.True(t, marked, "the byte order mark is missing")
	last := rows[len(rows)-1]
	require.Equal(t, []string{"-2000", "'-2+3", `'=HYPERLINK("http://x","감귤")`}, []string{last[4], last[7], last[8]})

	o.Wait()
	require.Contains(t, o.types(0, "audit", "2090-03-14", "--rerun"), "2090-03-14: clean")

	o.toss.Inject(fakepg.Fault{Kind: fakepg.Decline})
	require.Contains(t, o.types(exitFailed, "audit", "2090-03-14", "--rerun", "--csv", path), "NOT COMPARED")
	data, err = os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(data), "total_charged,toss,2090-03-14,15000,,", "an unknown total must not read as zero")
}

func TestAudit_SeveralDays(t *testing.T) {
	t.Parallel()
	o, path := newOperator(t, nil), filepath.Join(t.TempDir(), "audit.csv")
	_, key := o.sells("r", "감귤", 0)
	o.clock.Advance(24 * time.Hour)
	_, err := o.toss.ConsoleRefund(key, 2000)
	require.NoError(t, err)
	require.Regexp(t, `(?s)03-14: clean.*03-15: differences`, o.types(exitFailed, "audit", "2090-03-14", "--through=2090-03-15", "--csv", path))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Regexp(t, `(?s)total_charged,toss,2090-03-14,15000.*only_at_gateway,toss,2090-03-15`, string(data))
	o.types(exitUsage, "audit", "2090-03-15", "--through=2090-03-14")
}

func TestDoctor_FindsEachMisconfiguration(t *testing.T) {
	t.Parallel()
	refuse := func(code string) func(operator) {
		return func(o operator) { o.toss.Inject(fakepg.Fault{Kind: fakepg.Fail, Code: code}) }
	}
	for name, c := range map[string]struct {
		env    map[string]string
		breaks func(operator)
		args   []string
		fails  string
	}{
		"healthy":         {env: map[string]string{"EVENTS_URL": shopAnswering(t, http.StatusNoContent, nil)}, args: []string{"--origin=https://shop.example/"}},
		"wrong API key":   {args: []string{"--api-key=wrong"}, fails: "api key"},
		"nothing there":   {breaks: func(o operator) { o.Close() }, fails: "url"},
		"other origin":    {args: []string{"--origin=https://other.example"}, fails: "cors"},
		"not live":        {args: []string{"--live"}, fails: "mode"},
		"shop refuses":    {env: map[string]string{"EVENTS_URL": shopAnswering(t, http.StatusBadRequest, nil)}, fails: "events"},
		"reconcile stops": {breaks: func(o operator) { o.clock.Advance(6 * time.Minute) }, fails: "reconcile"},
		"address refused": {breaks: refuse("API_KEY_ACCESS_DENIED"), fails: "toss"},
		"gateway down":    {breaks: refuse(""), fails: "toss"},
		"wrong gateway key": {fails: "nicepay", env: map[string]string{
			"NICEPAY_API_URL": newOperator(t, nil).Settings.Gateways[nicepay.Name].URL, "NICEPAY_CLIENT_KEY": "S2_other", "NICEPAY_SECRET_KEY": "wrong",
		}},
		"wrong client secret": {env: map[string]string{"CONSOLE_OIDC_CLIENT_SECRET": "wrong"}, fails: "console"},
		"wrong issuer":        {fails: "console", env: map[string]string{"CONSOLE_OIDC_ISSUER": shopAnswering(t, http.StatusNotFound, nil), "CONSOLE_OIDC_CLIENT_ID": "id"}},
		"no client id":        {env: map[string]string{"CONSOLE_OIDC_ISSUER": shopAnswering(t, http.StatusNotFound, nil)}, fails: "console"},
		"table missing": {fails: "tables", breaks: func(o operator) {
			_, err := dynamodb.NewFromConfig(sandbox.AWSConfig(sandbox.EmulatorURL(), nil)).DeleteTable(t.Context(), &dynamodb.DeleteTableInput{TableName: &o.Settings.LocksTable})
			require.NoError(t, err)
		}},
	} {
		o := newOperator(t, c.env)
		_, err := o.Reconcile()
		require.NoError(t, err)
		if c.breaks != nil {
			c.breaks(o)
		}
		exit := 0
		if c.fails != "" {
			exit = exitFailed
		}
		printed := o.types(exit, append([]string{"doctor", "--json"}, c.args...)...)
		var checks []support.Check
		require.NoError(t, json.Unmarshal([]byte(printed), &checks))
		failing := ""
		for _, check := range checks {
			if check.Health == support.Failing {
				failing += check.Name
				require.NotEmpty(t, check.Fix, name)
			}
		}
		require.Equal(t, c.fails, failing, name)
	}
}

func TestVersion(t *testing.T) {
	t.Parallel()
	o := newOperator(t, nil)
	own := o.types(0, "--version")
	require.Regexp(t, `^hanbeon \S+, stored format 3\n$`, own)
	require.Equal(t, own, o.types(0, "version"))
	require.Regexp(t, `ok +version +`+regexp.QuoteMeta(own), o.types(exitFailed, "doctor"))
}

func TestUsage(t *testing.T) {
	t.Parallel()
	o := operator{t: t}
	require.Contains(t, o.types(0), "Exit codes")
	require.Contains(t, o.types(0, "refund", "--help"), "--amount")
	o.types(exitUsage, "refund")
	o.types(exitUsage, "nonsense")
	require.Contains(t, o.types(0, "simulate", "--payments=30", "--subscribers=4"), "No violation")
	require.Contains(t, o.types(0, "simulate", "--restores=1", "--world=1"), "lost payments adopted")
}

// connect sends nothing, so no request leaves the test even if a check is broken.
func TestConnect_NeedsAKeyAndHTTPSForARemoteStack(t *testing.T) {
	t.Parallel()
	for want, flags := range map[string]remote{
		"HANBEON_API_KEY": {URL: "https://stack.invalid"}, "in the clear": {URL: "http://stack.invalid", APIKey: "k"},
	} {
		_, err := flags.connect(&terminal{getenv: func(string) string { return "" }})
		require.ErrorAs(t, err, new(usageError))
		require.ErrorContains(t, err, want)
	}
}

func TestSandbox_ServesUntilInterrupted(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	banner, w := io.Pipe()
	code := make(chan int)
	go func() {
		code <- run(ctx, []string{"sandbox", "--listen=127.0.0.1:0"}, &terminal{out: io.Discard, err: w, getenv: func(string) string { return "" }})
	}()
	var printed string
	for lines := bufio.NewScanner(banner); lines.Scan() && !strings.HasPrefix(lines.Text(), "Ready"); {
		printed += lines.Text() + "\n"
	}
	require.Contains(t, printed, sandbox.APIKey)
	resp, err := client.Client{URL: regexp.MustCompile(`http://\S+`).FindString(printed)}.Once(ctx, http.MethodGet, "/healthz", nil)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, resp.Status)
	interrupt()
	require.Zero(t, <-code)
}

func TestSandbox_PrintsNothingWhileItIsIdle(t *testing.T) {
	t.Parallel()
	var all, shown strings.Builder
	s, err := sandbox.Start(t.Context(), sandbox.Options{Log: io.MultiWriter(&all, withoutRoutine{&shown})})
	require.NoError(t, err)
	defer s.Close()
	shown.Reset()
	_, err = s.Reconcile()
	require.NoError(t, errors.Join(err, s.Bill(), s.CountSales()))
	require.Contains(t, all.String(), "billed")
	require.Empty(t, shown.String())
}

func TestDemo(t *testing.T) {
	short.Skip(t, "runs in real time, with timeouts of seconds that the race detector would exceed")
	t.Parallel()
	for _, gateway := range gateways.All.Names() {
		t.Run(string(gateway), func(t *testing.T) {
			t.Parallel()
			out := operator{t: t}.types(0, "demo", "--gateway", string(gateway))
			require.Equal(t, 5, strings.Count(out, "they agree        yes"))
			require.Contains(t, out, "charge +15000, cancel -15000: 0 won")
		})
	}
	require.False(t, demo.Scene{Told: 1, Recorded: 1}.Agrees())
	require.False(t, demo.Scene{Recorded: 1, Held: 1}.Agrees())
}
