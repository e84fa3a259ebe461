// Package sandbox runs the whole stack in one process on loopback: the same
// Lambda handlers and AWS SDK, over an embedded DynamoDB emulator and simulated
// gateways. It is never linked into a function.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"hanbeon/sandbox/demoshop"
	"hanbeon/sandbox/fakeoidc"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/stack"
	"hanbeon/shared/app"
	"hanbeon/shared/base/clock"
)

// Options set a sandbox up. The zero value is usable.
type Options struct {
	// Listen is a loopback address. If empty, a free port is taken.
	Listen string
	// Getenv supplies the same settings as a function's environment.
	Getenv func(name string) string
	// ReconcileEvery is the interval of what the template runs every minute: reconcile, billing and the count of sales.
	// If it is zero, the caller runs them, with [Sandbox.Reconcile], [Sandbox.Bill] and [Sandbox.CountSales].
	ReconcileEvery time.Duration
	// NoStream keeps the table's stream from invoking dispatch. NoWebhooks keeps the simulated gateways from sending webhooks.
	NoStream, NoWebhooks bool
	// RealTiming keeps production's timeouts. A sandbox that shares its tables with real functions needs them.
	RealTiming bool
	// Fill starts the sandbox with a month of a made-up shop's orders.
	Fill bool
	// SoleWriter promises that only the sandbox's functions write its tables. Queries of the embedded emulator's
	// tables then stay fast as the tables grow. See keyindex.go.
	SoleWriter bool
	// Concurrency is the account's quota of concurrent invocations. Zero means Lambda's usual 1,000.
	Concurrency int
	// ReserveConcurrency is the template's parameter of that name.
	ReserveConcurrency bool
	// StreamShards is how many shards the table's stream has. Zero means 4.
	StreamShards int
	// AllowedOrigins is empty to allow any.
	AllowedOrigins []string
	Log            io.Writer

	// Host replaces the real clock.
	Host clock.Host
	// WrapAWS stands between a function and the emulator.
	WrapAWS func(function string, next http.RoundTripper) http.RoundTripper
	// WrapAPI stands between API Gateway and a function.
	WrapAPI func(function string, next APIHandler) APIHandler
}

// Sandbox is a running stack.
type Sandbox struct {
	URL      string
	Settings app.Settings
	// Gateways holds the simulated gateways, by name. A gateway that has its own keys or URL in the settings is left out.
	Gateways map[string]*fakepg.Gateway

	options Options
	clock   *movableClock
	log     *lockedWriter
	// provider is the built-in sign-in provider. It is nil if the settings name another OpenID Connect issuer.
	provider *fakeoidc.Provider
	// dynamoDB is the URL of the emulator that holds the tables.
	dynamoDB   string
	template   *stack.Template
	functions  map[string]*function
	server     *http.Server
	transport  *http.Transport
	dropTables func()

	ctx  context.Context // ends when the sandbox closes
	stop context.CancelFunc
	// tasks counts the background work: stream readers, webhooks, scheduled runs and asynchronous invocations.
	tasks tasks
	quota *quota
	// movingClock lets one caller at a time move the clock.
	movingClock sync.Mutex
}

// Start returns a sandbox that is ready for requests.
func Start(ctx context.Context, options Options) (*Sandbox, error) {
	options.Listen = cmp.Or(options.Listen, "127.0.0.1:0")
	movable := &movableClock{Host: cmp.Or[clock.Host](options.Host, clock.Real{})}
	options.Host = movable
	log := &lockedWriter{w: cmp.Or(options.Log, io.Discard)}
	options.Log = log
	if options.Getenv == nil {
		options.Getenv = func(string) string { return "" }
	}
	template, err := stack.Load()
	if options.ReserveConcurrency {
		template, err = stack.Parse("Reserves")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the template: %w", err)
	}
	listener, err := listen(ctx, options.Listen)
	if err != nil {
		return nil, err
	}

	s := &Sandbox{URL: "http://" + listener.Addr().String(), options: options, clock: movable, log: log, template: template, dropTables: func() {}}
	s.ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	if err = s.configure(); err == nil {
		err = s.deploy(ctx)
	}
	if err != nil {
		s.stop()
		s.dropTables()
		return nil, errors.Join(err, listener.Close())
	}

	mux := http.NewServeMux()
	s.routeAPI(mux)
	s.routeControls(mux)
	s.routeProvider(mux)
	demoshop.Route(mux, s.Settings, s.Gateways)
	s.server = &http.Server{Handler: s.withCORS(mux), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = s.server.Serve(listener) }()
	if options.Fill {
		if err := s.fill(ctx); err != nil {
			s.Close()
			return nil, fmt.Errorf("filling the sandbox: %w", err)
		}
	}
	if err := s.addStaff(ctx); err != nil {
		s.Close()
		return nil, err
	}
	// Filling needs the server, so the server starts first. /healthz is added last, so that it answers only when all is ready.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	if options.ReconcileEvery > 0 {
		s.runSchedules()
	}
	return s, nil
}

// listen accepts only a loopback address, because the sandbox's API key is public and the controls need no key.
func listen(ctx context.Context, address string) (net.Listener, error) {
	name, _, err := net.SplitHostPort(address)
	if err != nil || !isLoopback(name) {
		return nil, fmt.Errorf("cannot listen on %q: the sandbox takes only a loopback address and port, such as 127.0.0.1:8080", address)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", address)
}

func isLoopback(name string) bool { return name == "localhost" || net.ParseIP(name).IsLoopback() }

// Wait returns once no background work is running, such as a stream's batch, a webhook or a scheduled run.
func (s *Sandbox) Wait() { s.tasks.wait() }

// Close stops the sandbox, and drops its tables if they were embedded.
func (s *Sandbox) Close() {
	s.stop()
	_ = s.server.Close()
	s.tasks.wait()
	s.dropTables()
	s.transport.CloseIdleConnections()
}
