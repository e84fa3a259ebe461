// Package gatewayhttp is the HTTP client that the adapters share, and the lenient JSON types with which they
// read replies. It never retries a POST.
package gatewayhttp

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

const (
	connectTimeout = 5 * time.Second
	// maxReply is the most bytes read from a reply. A full page of a transaction list must fit.
	maxReply = 16 << 20
)

// NewTransport returns a transport for calls that move money. It has no read timeout of its own: the deadline
// of the caller's context applies.
func NewTransport() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: 64,
		// If the gateway has closed an idle connection, a payment that is sent on it gets an unknown outcome.
		// So a connection is reused only for a few seconds.
		IdleConnTimeout: 4 * time.Second,
		// Most calls therefore need a new connection. Resuming the TLS session saves checking the certificates again.
		// Go sends no early data, so a resumed session cannot replay a request.
		TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12, ClientSessionCache: tls.NewLRUClientSessionCache(0)},
	}
}

// Client calls one gateway. It follows no redirects.
type Client struct {
	Transport http.RoundTripper
	Host      clock.Host
	BaseURL   string
	// Authorization is the value of that header.
	Authorization string
}

// BasicAuth returns the Authorization of HTTP Basic authentication.
func BasicAuth(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// Request is one call. Body, if not nil, is sent as JSON.
type Request struct {
	Method, Path   string
	IdempotencyKey string
	Body           any
}

// Reply is the gateway's HTTP response. Err is set if no complete response arrived.
type Reply struct {
	Status int
	Body   []byte
	Err    error
}

// Unreadable returns the answer for a reply that is missing or cannot be understood. Its verdict is Unknown.
func (r Reply) Unreadable() payment.Answer {
	switch {
	case r.Err != nil:
		return payment.Answer{Cause: payment.CauseNoReply}
	case r.Status == http.StatusTooManyRequests:
		return payment.Answer{Cause: payment.CauseThrottled}
	default:
		return payment.Answer{}
	}
}

// Decode parses the body as the function [Decode] does, and reports whether it was complete JSON.
func (r Reply) Decode(into any) bool { return r.Err == nil && Decode(r.Body, into) }

// Send sends the request once.
func (c Client) Send(ctx context.Context, request Request) Reply {
	var body io.Reader
	if request.Body != nil {
		encoded, err := json.Marshal(request.Body)
		if err != nil {
			return Reply{Err: err}
		}
		body = bytes.NewReader(encoded)
	}
	req, err := http.NewRequestWithContext(ctx, request.Method, c.BaseURL+request.Path, body)
	if err != nil {
		return Reply{Err: err}
	}
	// If GetBody is set, Go's transport silently retries a POST that has an Idempotency-Key. A refusal of
	// that retry would be mistaken for a refusal of the first request, which may have moved money.
	req.GetBody = nil
	req.Header.Set("Authorization", c.Authorization)
	req.Header.Set("Content-Type", "application/json")
	if request.IdempotencyKey != "" {
		req.Header.Set("Idempotency-Key", request.IdempotencyKey)
	}

	resp, err := c.Transport.RoundTrip(req)
	if err != nil {
		return Reply{Err: err}
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	return Reply{Status: resp.StatusCode, Body: data, Err: errors.Join(err, resp.Body.Close())}
}

// GetPage reads one page of a list. It retries with backoff after no reply, a 5xx or throttling, so that one
// bad page does not fail a long list. isThrottled recognises throttling that the gateway reports with an
// error code instead of HTTP 429.
func (c Client) GetPage(ctx context.Context, path string, isThrottled func(Reply) bool) Reply {
	const tries = 4
	for try := 1; ; try++ {
		reply := c.Send(ctx, Request{Method: http.MethodGet, Path: path})
		transient := reply.Err != nil || reply.Status >= http.StatusInternalServerError ||
			reply.Status == http.StatusTooManyRequests || isThrottled(reply)
		if !transient || try == tries || c.Host.Sleep(ctx, 200*time.Millisecond<<try) != nil {
			return reply
		}
	}
}
