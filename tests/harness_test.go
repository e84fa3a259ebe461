// Package tests holds the acceptance tests. They drive a sandbox over HTTP on a fake clock, check every response
// against docs/openapi.yaml, and judge money by the simulated gateway's ledger.
//
// The helpers that several files use are in harness_*_test.go. A test calls start to get a [world], and then acts
// through a [sale], an [attempt], a [membership], a [clerk] at the console or a browser's [tab]. Besides its own
// assertions, every test fails if a fault that it injected never fires, if a function makes a call that its role
// denies, or if a secret reaches the log.
package tests

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/store/dynamo"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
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
	// overlapping is set once the test's requests no longer wait for background work. See takeTurn.
	overlapping *atomic.Bool
}

type setup struct {
	sandbox.Options
	env map[string]string
}

type option func(*setup)

func env(name, value string) option { return func(s *setup) { s.env[name] = value } }

func withWebhooks(s *setup)  { s.NoWebhooks = false }
func withoutStream(s *setup) { s.NoStream = true }

// start returns a new stack with its own tables. By default, its gateways send no webhooks.
func start(t *testing.T, gateway string, options ...option) *world {
	t.Helper()
	w := &world{t: t, clock: new(testkit.Clock), store: fakeaws.NewStore(t), aws: newAWSTap(t), log: new(syncBuffer), overlapping: new(atomic.Bool)}
	w.aws.onHold = w.overlap
	s := setup{Options: sandbox.Options{NoWebhooks: true, Host: w.clock, Log: w.log, WrapAWS: w.aws.wrap}, env: map[string]string{
		"AWS_ENDPOINT_URL_DYNAMODB": fakeaws.Endpoint(), "ATTEMPTS_TABLE": w.store.Attempts, "LOCKS_TABLE": w.store.Locks,
		"GATEWAY_TIMEOUT": gatewayTimeout.String(), "LOCK_LEASE": lockLease.String(), "STUCK_AFTER": stuckAfter.String(), "WATCH_FOR": watchFor.String(),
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
		assert.Empty(t, secrets.findIn(w.log.String()), "a secret is in the log")
	})
	return w
}

// takeTurn comes before each request of a test, and waits for the background work that earlier requests have started.
// That work may hold an order's lock, so a request that raced with it would sometimes be answered in_progress.
func (w *world) takeTurn() {
	if !w.overlapping.Load() {
		w.Wait()
	}
}

// overlap lets the test's requests run beside background work from now on. A test needs that once it holds a call
// back, because waiting for that call would never end. Such a test calls Wait itself wherever the order matters.
func (w *world) overlap() { w.overlapping.Store(true) }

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

// at returns the same stack, with another default gateway.
func (w *world) at(gateway string) *world {
	other := *w
	other.gateway = w.Gateways[gateway]
	return &other
}
