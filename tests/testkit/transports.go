package testkit

import (
	"bytes"
	"io"
	"net/http"

	"hanbeon/shared/app"
)

// RoundTripFunc makes a transport of a function.
type RoundTripFunc func(*http.Request) (*http.Response, error)

// RoundTrip implements [http.RoundTripper].
func (f RoundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// Canned is a stub gateway that gives the same reply to every request.
type Canned struct {
	Status int
	Body   []byte
	// Then, if set, is the body of every reply after the first.
	Then []byte
	// Sent is the body of the last request.
	Sent []byte
}

// RoundTrip implements [http.RoundTripper].
func (c *Canned) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		c.Sent, _ = io.ReadAll(req.Body) // it is in memory
	}
	body := c.Body
	if c.Then != nil {
		c.Body = c.Then
	}
	return &http.Response{StatusCode: c.Status, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

// Refusal returns an error reply that the adapters of Toss and NICEPAY do not retry.
func Refusal() *Canned {
	return &Canned{Status: http.StatusBadRequest, Body: []byte(`{"code":"INVALID_REQUEST","resultCode":"U100"}`)}
}

// Intercept answers a request to a gateway in place of the simulated gateway, or returns nil to let it pass.
type Intercept func(req *http.Request) *Canned

// Intercepted returns the same stack, with its calls to the gateways passing through intercept.
func (s *InMemory) Intercepted(intercept Intercept) app.Core {
	transport := RoundTripFunc(func(req *http.Request) (*http.Response, error) {
		if reply := intercept(req); reply != nil {
			return reply.RoundTrip(req)
		}
		return s.RoundTrip(req)
	})
	return app.Over(s.DB.Store, s.Settings, s.DB.Runtime, transport, nil)
}

// Rewriting is a transport that changes the body of each reply.
type Rewriting func(body []byte) []byte

// RoundTrip implements [http.RoundTripper].
func (rewrite Rewriting) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	resp.Body = io.NopCloser(bytes.NewReader(rewrite(body)))
	return resp, err
}
