package probe

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"hanbeon/shared/base/clock"
)

// recorder stands between an adapter and its gateway. The probe makes one call at a time.
type recorder struct {
	next      http.RoundTripper
	host      clock.Host
	exchanges []exchange
	// change, if set, alters the next request in a way that no adapter would.
	change func(*http.Request)
}

// exchange is a call as it was made, secrets and all.
type exchange struct {
	method, target string
	header         http.Header
	sent, received []byte
	status         int
	took           time.Duration
}

// dropNextIdempotencyKey sends the next request with no Idempotency-Key, so that the gateway cannot replay a reply.
func (r *recorder) dropNextIdempotencyKey() {
	r.change = func(req *http.Request) { req.Header.Del("Idempotency-Key") }
}

func (r *recorder) setNextHeader(name, value string) {
	r.change = func(req *http.Request) { req.Header.Set(name, value) }
}

func (r *recorder) addNextParameter(name, value string) {
	r.change = func(req *http.Request) { req.URL.RawQuery += "&" + url.Values{name: {value}}.Encode() }
}

// RoundTrip implements [http.RoundTripper].
func (r *recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if r.change != nil {
		r.change(req)
		r.change = nil
	}
	e, started := exchange{method: req.Method, target: req.URL.RequestURI(), header: req.Header}, r.host.Now()
	defer func() {
		e.took = r.host.Now().Sub(started)
		r.exchanges = append(r.exchanges, e)
	}()
	if req.Body != nil {
		e.sent, _ = io.ReadAll(req.Body) // it is in memory
		req.Body = io.NopCloser(bytes.NewReader(e.sent))
	}
	resp, err := r.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	e.status = resp.StatusCode
	e.received, err = io.ReadAll(resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		return nil, err
	}
	resp.Body = io.NopCloser(bytes.NewReader(e.received))
	return resp, nil
}

// last returns the latest exchange. Its status is zero if no reply came, or if there has been no call.
func (r *recorder) last() exchange {
	if len(r.exchanges) == 0 {
		return exchange{}
	}
	return r.exchanges[len(r.exchanges)-1]
}

// since returns the bodies of all replies after the first n.
func (r *recorder) since(n int) (bodies []byte) {
	for _, e := range r.exchanges[n:] {
		bodies = append(bodies, e.received...)
	}
	return bodies
}

// postReplies returns the bodies of the replies to each POST after the first n calls. That leaves out the lists, which
// hold other systems' payments too.
func (r *recorder) postReplies(n int) (bodies []byte) {
	for _, e := range r.exchanges[n:] {
		if e.method == http.MethodPost {
			bodies = append(bodies, e.received...)
		}
	}
	return bodies
}
