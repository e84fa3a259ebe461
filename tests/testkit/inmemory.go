package testkit

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/twins"
	"hanbeon/shared/app"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/store/memory"
)

// InMemory is an [app.Core] over the memory store and simulated gateways, with no server. It is for the tests in
// a use case's own package.
type InMemory struct {
	app.Core
	Checkout checkout.Checkout
	Clock    *Clock
	// Simulated holds the gateways, by name.
	Simulated map[payment.GatewayName]*fakepg.Gateway
	// Before, if set, runs before each call to a gateway. If it returns an error, the call never arrives.
	Before func(call fakepg.Call) error

	t testing.TB
}

// NewInMemory returns an empty stack. Its gateways' settings can be changed at any time.
func NewInMemory(t testing.TB) *InMemory {
	s := &InMemory{Clock: new(Clock), Simulated: map[payment.GatewayName]*fakepg.Gateway{}, t: t}
	settings := app.Defaults()
	settings.OrderPrefix, settings.APIKey, settings.Gateways = "SHOP", "the-api-key-of-a-stack-in-memory", map[payment.GatewayName]gateway.Config{}
	for name, simulated := range twins.All {
		s.Simulated[name] = fakepg.New(simulated.Protocol, s.Clock.Now, s.Clock.Real.Random)
		settings.Gateways[name] = gateway.Config{URL: "http://" + string(name), ClientKey: simulated.ClientKey, SecretKey: simulated.SecretKey}
	}
	s.Core = app.Over(memory.New(), settings, engine.Runtime{Host: s.Clock, Log: slog.New(slog.DiscardHandler), Timing: clock.DefaultTiming()}, s, nil)
	s.Checkout = checkout.Checkout{Settler: s.Settler, Prefix: settings.OrderPrefix}
	return s
}

// RoundTrip passes a request to the simulated gateway whose name is the request's host.
func (s *InMemory) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		body, _ = io.ReadAll(req.Body) // it is in memory
	}
	g := s.Simulated[payment.GatewayName(req.URL.Host)]
	call := g.Parse(g, req, body)
	if s.Before != nil {
		if err := s.Before(call); err != nil {
			return nil, err
		}
	}
	reply := g.Receive(call, fakepg.Fault{})()
	return &http.Response{StatusCode: reply.Status, Body: io.NopCloser(bytes.NewReader(reply.Body))}, nil
}

// Lose makes every gateway call of that kind time out without arriving. An empty op means calls of every kind.
func (s *InMemory) Lose(op fakepg.Op) {
	s.Before = func(call fakepg.Call) error {
		if op == "" || call.Op == op {
			return context.DeadlineExceeded
		}
		return nil
	}
}

// Authenticated creates an order of [Amount], and takes a buyer through its payment window.
func (s *InMemory) Authenticated(name payment.GatewayName, method fakepg.Method) (*payment.Order, gateway.Authentication) {
	s.t.Helper()
	terms := payment.Terms{
		Reference: s.Orders.NewID(1), Name: "제주 감귤", Amount: Amount, Lifetime: payment.DefaultLifetime, DepositWithin: payment.DefaultDepositWithin,
	}
	created, err := s.Checkout.CreateOrder(s.t.Context(), actor.Shop, terms)
	require.NoError(s.t, err)
	prepared, err := s.Checkout.Prepare(s.t.Context(), actor.Shop, checkout.PrepareRequest{OrderNo: created.Order.OrderNo, Gateway: name, BaseURL: "https://pay.example"})
	require.NoError(s.t, err)
	g, id := s.Simulated[name], prepared.Attempt.PGOrderID
	p := g.Authenticate(fakepg.Purchase{OrderID: id, Amount: Amount, Method: method})
	fields := g.Callback(p)
	return prepared.Order, gateway.Authentication{PGOrderID: id, Authorization: fields[g.Traits().AuthorizationField], Amount: Amount, Fields: fields}
}

// Confirmed does what Authenticated does, and then confirms the payment.
func (s *InMemory) Confirmed(name payment.GatewayName, method fakepg.Method) *payment.Order {
	s.t.Helper()
	_, auth := s.Authenticated(name, method)
	outcome, err := s.Checkout.Confirm(s.t.Context(), actor.Shop, auth)
	require.NoError(s.t, err)
	return outcome.Order
}

// Reread returns the latest stored version of an order.
func (s *InMemory) Reread(order *payment.Order) *payment.Order {
	s.t.Helper()
	order, err := s.Orders.Get(s.t.Context(), order.OrderNo)
	require.NoError(s.t, err)
	return order
}
