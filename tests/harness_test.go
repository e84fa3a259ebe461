// Package tests holds the acceptance tests. They drive a sandbox over HTTP on a
// fake clock, check every response against docs/openapi.yaml, and judge money
// by the simulated gateway's ledger.
package tests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/engine"
	"hanbeon/shared/store/dynamo"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

// These tests run with production's timeouts.
const (
	gatewayTimeout = 30 * time.Second
	lockLease      = 40 * time.Second
	stuckAfter     = 2 * time.Minute
	watchFor       = time.Hour
)

// world is one running stack with its fake clock, tables and log. Its gateway field is the simulated gateway
// that buyers pay at by default.
type world struct {
	*sandbox.Sandbox
	t       *testing.T
	gateway *fakepg.Gateway
	clock   *testkit.Clock
	store   *dynamo.Store
	aws     *awsTap
	log     *syncBuffer
	// olderAPI is set if an earlier release serves the API. Its responses need not fit today's openapi.yaml.
	olderAPI bool
}

type setup struct {
	sandbox.Options
	env map[string]string
}

type option func(*setup)

func env(name, value string) option { return func(s *setup) { s.env[name] = value } }

func withWebhooks(s *setup)  { s.NoWebhooks = false }
func withoutStream(s *setup) { s.NoStream = true }

func start(t *testing.T, gateway string, options ...option) *world {
	t.Helper()
	w := &world{t: t, clock: new(testkit.Clock), store: testkit.NewStore(t), aws: newAWSTap(t), log: new(syncBuffer)}
	s := setup{Options: sandbox.Options{NoWebhooks: true, Host: w.clock, Log: w.log, WrapAWS: w.aws.wrap}, env: map[string]string{
		"AWS_ENDPOINT_URL_DYNAMODB": testkit.Endpoint(), "ATTEMPTS_TABLE": w.store.Attempts, "LOCKS_TABLE": w.store.Locks,
		"GATEWAY_TIMEOUT": "30s", "LOCK_LEASE": "40s", "STUCK_AFTER": "2m", "WATCH_FOR": "1h",
	}}
	for _, apply := range options {
		apply(&s)
	}
	s.Getenv = func(name string) string { return s.env[name] }
	var err error
	w.Sandbox, err = sandbox.Start(t.Context(), s.Options)
	require.NoError(t, err)
	w.gateway = w.Gateways[gateway]
	t.Cleanup(func() {
		w.Close()
		assert.Empty(t, secretsIn(w.log.String()), "a secret is in the log")
	})
	return w
}

// secrets match a checkout token, every kind of key, an account number and a phone number, anywhere in a line. Each pattern
// starts with literal text, which makes searching a long log quick.
var secrets = sync.OnceValue(func() (all []*regexp.Regexp) {
	for _, pattern := range []string{
		`ct_[A-Z2-7]{20}`, sandbox.APIKey, sandbox.EventsSecret, sandbox.BuyerKey, `길동`, `2468-?1357`, `gildong`, `test_g?sk_`, `live_g?sk_`, fakenicepay.SecretKey, refundAccountNumber,
		`Bearer \S`, `bearer \S`, `Basic \S`, `basic \S`, fakepg.BillingKeyPrefix, `bln_\d`, receiptPhone, `01048217395`,
	} {
		all = append(all, regexp.MustCompile(pattern))
	}
	return all
})

// secretsIn returns the first match in the log of each pattern in secrets.
func secretsIn(log string) (found []string) {
	for _, secret := range secrets() {
		found = append(found, secret.FindAllString(log, 1)...)
	}
	return found
}

// redeployed starts a second stack with other settings. It shares w's tables, clock and gateways.
func (w *world) redeployed(options ...option) *world {
	w.t.Helper()
	w.Wait()
	next := start(w.t, w.gateway.Name(), append([]option{
		func(s *setup) { s.Host = w.clock }, env("ATTEMPTS_TABLE", w.store.Attempts), env("LOCKS_TABLE", w.store.Locks),
		env("TOSS_API_URL", w.URL+"/sandbox/toss"), env("NICEPAY_API_URL", w.URL+"/sandbox/nicepay"), env("KAKAOPAY_API_URL", w.URL+"/sandbox/kakaopay"),
	}, options...)...)
	next.clock, next.store, next.gateway, next.Gateways = w.clock, w.store, w.gateway, w.Gateways
	return next
}

// onBoth runs a test against each gateway.
func onBoth(t *testing.T, test func(t *testing.T, w *world), options ...option) {
	t.Helper()
	t.Parallel()
	for _, gateway := range []string{"toss", "nicepay"} {
		t.Run(gateway, func(t *testing.T) {
			t.Parallel()
			test(t, start(t, gateway, options...))
		})
	}
}

// onEveryVariant runs a test against each gateway, and again under each quirk (undocumented behaviour) of that
// gateway. The quirks run only in CI.
func onEveryVariant(t *testing.T, test func(t *testing.T, w *world), options ...option) {
	t.Helper()
	onBoth(t, func(t *testing.T, w *world) {
		test(t, w)
		for _, quirk := range w.gateway.Quirks().Open {
			t.Run(string(quirk), func(t *testing.T) {
				short.SkipOutsideCI(t, "repeats one flow under each quirk")
				w := start(t, w.gateway.Name(), options...)
				w.gateway.SetQuirks(quirk)
				test(t, w)
			})
		}
	}, options...)
}

// at returns the same stack, with another default gateway.
func (w *world) at(gateway string) *world {
	other := *w
	other.gateway = w.Gateways[gateway]
	return &other
}

func (w *world) isToss() bool { return w.gateway.Name() == "toss" }

// perGateway returns the value for the world's default gateway, in a test that runs at Toss and at NICEPAY.
func perGateway[T any](w *world, atToss, atNicePay T) T {
	if w.isToss() {
		return atToss
	}
	return atNicePay
}

func (w *world) otherGateway() string { return perGateway(w, "nicepay", "toss") }

// pass waits for background work to finish, advances the clock by d, and runs reconcile once.
func (w *world) pass(d time.Duration) engine.Report {
	w.t.Helper()
	w.Wait()
	w.clock.Advance(d)
	report, err := w.Reconcile()
	require.NoError(w.t, err)
	w.Wait()
	return report
}

// passInSteps advances the clock in steps, and runs reconcile after each step, as its schedule would.
func (w *world) passInSteps(total, step time.Duration) {
	w.t.Helper()
	for range total / step {
		w.pass(step)
	}
}

// reply is an API response that has been validated against openapi.yaml.
type reply struct {
	client.Response
	t *testing.T
}

// is asserts the status and, if given, the problem's code.
func (r reply) is(status int, code ...string) reply {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, "%s", r.Body)
	for _, want := range code {
		require.Equal(r.t, want, string(r.Problem().Code), "%s", r.Body)
	}
	return r
}

func decode[T any](r reply) (value T) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal(r.Body, &value))
	return value
}

func (w *world) call(method, path string, body any) reply {
	w.t.Helper()
	return w.callAs(client.Client{Credential: sandbox.APIKey}, method, path, body)
}

// callAs calls the API with the client's credential, and validates the response. It is safe to call from any
// goroutine, because it never stops the test.
func (w *world) callAs(as client.Client, method, path string, body any) reply {
	w.t.Helper()
	as.URL = w.URL
	resp, err := as.Once(w.t.Context(), method, path, body)
	if assert.NoError(w.t, err) {
		if !w.olderAPI {
			assert.NoError(w.t, conforms(w.t, method, path, resp), "%s %s answered %d %s", method, path, resp.Status, resp.Body)
		}
		assert.NotContains(w.t, string(resp.Body), fakepg.BillingKeyPrefix)
	}
	return reply{resp, w.t}
}

var spec = sync.OnceValue(func() *openapi3.T {
	doc, err := openapi3.NewLoader().LoadFromFile("../docs/openapi.yaml")
	if err != nil {
		panic(err)
	}
	// The published schemas allow unknown fields, so that the API can grow. The tests forbid them, so that a
	// field that is missing from the document is noticed.
	for _, schema := range doc.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	openapi3filter.RegisterBodyDecoder("text/html", openapi3filter.PlainBodyDecoder)
	return doc
})

var router = sync.OnceValues(func() (routers.Router, error) { return legacy.NewRouter(spec()) })

func conforms(t *testing.T, method, path string, resp client.Response) error {
	t.Helper()
	routes, err := router()
	if err != nil {
		return err
	}
	req := httptest.NewRequestWithContext(t.Context(), method, path, nil)
	route, parameters, err := routes.FindRoute(req)
	if err != nil {
		return err
	}
	return openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: req, Route: route, PathParams: parameters},
		Status:                 resp.Status, Header: resp.Header, Body: io.NopCloser(bytes.NewReader(resp.Body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
}

// together makes n calls concurrently, and returns their replies.
func together(n int, do func(i int) reply) []reply {
	replies, gun := make([]reply, n), make(chan struct{})
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { <-gun; replies[i] = do(i) })
	}
	close(gun)
	group.Wait()
	return replies
}

// inBackground starts a call, and returns the function that waits for its answer.
func inBackground[T any](do func() T) (wait func() T) {
	done := make(chan T, 1)
	go func() { done <- do() }()
	return func() T { return <-done }
}

// object is a JSON body in a test.
type object map[string]any

func (o object) with(changes ...object) object {
	merged := maps.Clone(o)
	for _, change := range changes {
		maps.Copy(merged, change)
	}
	return merged
}

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// lines returns the log's lines, decoded from JSON.
func (w *world) lines() []object {
	w.t.Helper()
	var lines []object
	for text := range strings.Lines(w.log.String()) {
		var line object
		require.NoError(w.t, json.Unmarshal([]byte(text), &line), text)
		lines = append(lines, line)
	}
	return lines
}

const (
	get  = http.MethodGet
	post = http.MethodPost
)

// aheadBy returns a new fake clock that is ahead of c by d. It does not move when c does.
func aheadBy(c *testkit.Clock, d time.Duration) *testkit.Clock {
	ahead := new(testkit.Clock)
	ahead.Advance(c.Now().Sub(testkit.Epoch) + d)
	return ahead
}

// underQuirks runs a test against one gateway, once with no quirk and once under each set of quirks.
func underQuirks(t *testing.T, gateway string, quirkSets [][]fakepg.Quirk, test func(t *testing.T, w *world), options ...option) {
	t.Helper()
	t.Parallel()
	for _, quirks := range append(quirkSets, nil) {
		t.Run(fmt.Sprint(quirks), func(t *testing.T) {
			t.Parallel()
			w := start(t, gateway, options...)
			w.gateway.SetQuirks(quirks...)
			test(t, w)
		})
	}
}
