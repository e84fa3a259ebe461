package gatewayhttp_test

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// By default Go's transport would retry this POST, because the request has an Idempotency-Key and fails on a
// reused connection.
func TestSend_NeverResends(t *testing.T) {
	t.Parallel()
	var posts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.Method == http.MethodPost && posts.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
	}))
	defer server.Close()
	client := gatewayhttp.Client{Transport: gatewayhttp.NewTransport(), BaseURL: server.URL}

	require.NoError(t, client.Send(t.Context(), gatewayhttp.Request{Method: http.MethodGet}).Err)
	require.Error(t, client.Send(t.Context(), gatewayhttp.Request{Method: http.MethodPost, IdempotencyKey: "k", Body: struct{}{}}).Err)
	require.EqualValues(t, 1, posts.Load())
}

func TestNewTransport_ResumesTheTLSSessionOnANewConnection(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		_, _ = fmt.Fprint(w, r.TLS.DidResume)
	}))
	defer server.Close()
	transport := gatewayhttp.NewTransport()
	transport.TLSClientConfig.RootCAs = x509.NewCertPool()
	transport.TLSClientConfig.RootCAs.AddCert(server.Certificate())
	client := gatewayhttp.Client{Transport: transport, BaseURL: server.URL}

	for _, resumed := range []string{"false", "true"} {
		reply := client.Send(t.Context(), gatewayhttp.Request{Method: http.MethodGet})
		require.NoError(t, reply.Err)
		require.Equal(t, resumed, string(reply.Body))
	}
}

var errBroken = errors.New("connection reset")

// transport answers requests in memory.
type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func response(status int, body string) *http.Response {
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body))}
}

func TestSend_WritesTheRequest(t *testing.T) {
	t.Parallel()
	var sent *http.Request
	client := gatewayhttp.Client{BaseURL: "http://gateway.invalid", Authorization: gatewayhttp.BasicAuth("user", "pass")}
	client.Transport = transport(func(req *http.Request) (*http.Response, error) {
		sent = req
		return response(http.StatusForbidden, "no"), nil
	})

	reply := client.Send(t.Context(), gatewayhttp.Request{Method: http.MethodPost, Path: "/v1/pay", IdempotencyKey: "k", Body: map[string]int{"amount": 100}})
	require.Equal(t, gatewayhttp.Reply{Status: http.StatusForbidden, Body: []byte("no")}, reply)
	require.Equal(t, "http://gateway.invalid/v1/pay", sent.URL.String())
	require.Equal(t, http.Header{"Authorization": {"Basic dXNlcjpwYXNz"}, "Content-Type": {"application/json"}, "Idempotency-Key": {"k"}}, sent.Header)
	body, err := io.ReadAll(sent.Body)
	require.NoError(t, err)
	require.JSONEq(t, `{"amount":100}`, string(body))
}

func TestSend_AReplyThatIsCutOffIsNoReply(t *testing.T) {
	t.Parallel()
	client := gatewayhttp.Client{Transport: transport(func(*http.Request) (*http.Response, error) {
		body := io.MultiReader(strings.NewReader("{}"), iotest.ErrReader(errBroken))
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
	})}
	reply := client.Send(t.Context(), gatewayhttp.Request{Method: http.MethodGet})
	require.ErrorIs(t, reply.Err, errBroken)
	require.False(t, reply.Decode(new(struct{})), "the part that arrived happens to be JSON")
}

func TestReply_UnreadableNeverHasAVerdict(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply gatewayhttp.Reply
		cause payment.Cause
	}{
		"no reply":       {gatewayhttp.Reply{Err: errBroken}, payment.CauseNoReply},
		"HTTP 429":       {gatewayhttp.Reply{Status: http.StatusTooManyRequests}, payment.CauseThrottled},
		"a proxy's page": {gatewayhttp.Reply{Status: http.StatusNotFound, Body: []byte("<html>")}, ""},
	} {
		require.Equal(t, payment.Answer{Cause: c.cause}, c.reply.Unreadable(), name)
	}
}

// pauses is a host that records each pause instead of waiting.
type pauses struct {
	clock.Real
	taken []time.Duration
	err   error
}

func (p *pauses) Sleep(_ context.Context, d time.Duration) error {
	p.taken = append(p.taken, d)
	return p.err
}

func TestGetPage_RetriesTransientFaultsWithBackoff(t *testing.T) {
	t.Parallel()
	// In this test, HTTP 403 plays the error code that the adapter recognises as throttling.
	const noReply, throttledByCode, ms = 0, http.StatusForbidden, time.Millisecond
	for name, c := range map[string]struct {
		statuses   []int
		sleepErr   error
		wantPauses []time.Duration
	}{
		"success":                {statuses: []int{200}},
		"a permanent error":      {statuses: []int{400}},
		"no reply":               {statuses: []int{noReply, 200}, wantPauses: []time.Duration{400 * ms}},
		"HTTP 429, then a 5xx":   {statuses: []int{429, 500, 200}, wantPauses: []time.Duration{400 * ms, 800 * ms}},
		"a code that throttles":  {statuses: []int{throttledByCode, 200}, wantPauses: []time.Duration{400 * ms}},
		"four tries at most":     {statuses: []int{500, 500, 500, 503}, wantPauses: []time.Duration{400 * ms, 800 * ms, 1600 * ms}},
		"the caller's time ends": {statuses: []int{500}, sleepErr: context.DeadlineExceeded, wantPauses: []time.Duration{400 * ms}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host, calls := &pauses{err: c.sleepErr}, 0
			client := gatewayhttp.Client{Host: host, Transport: transport(func(*http.Request) (*http.Response, error) {
				if calls++; c.statuses[calls-1] == noReply {
					return nil, errBroken
				}
				return response(c.statuses[calls-1], ""), nil
			})}
			reply := client.GetPage(t.Context(), "/list", func(r gatewayhttp.Reply) bool { return r.Status == throttledByCode })
			require.Equal(t, c.statuses[len(c.statuses)-1], reply.Status)
			require.Equal(t, len(c.statuses), calls)
			require.Equal(t, c.wantPauses, host.taken)
		})
	}
}
