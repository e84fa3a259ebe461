// Package client calls a stack's HTTP API, and retries after no answer, 409, 429 or 5xx. The command line,
// the demo and the tests use it.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/web/wire"
)

// requestTimeout is slightly longer than API Gateway's timeout.
const requestTimeout = 35 * time.Second

// ErrNoOutcome means that the retries ended without a final response. The request is safe to retry.
var ErrNoOutcome = errors.New("no final answer")

// Client calls one stack with one credential.
type Client struct {
	URL        string
	Credential string
	Header     http.Header
	// Patience is how long Do keeps retrying.
	Patience time.Duration
	// OnRetry, if set, is called with each response that was not final.
	OnRetry func(Response)
	// Transport is nil for [http.DefaultTransport].
	Transport http.RoundTripper
}

// Response is one HTTP response.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Final reports whether the response is final, so that a retry cannot change it.
func (r Response) Final() bool {
	return r.Status != 0 && r.Status != http.StatusConflict && r.Status != http.StatusTooManyRequests && r.Status < http.StatusInternalServerError
}

// Replayed reports whether the response is a replay of an earlier request's result.
func (r Response) Replayed() bool { return r.Header.Get("Idempotent-Replayed") == "true" }

// Problem decodes the error in the body. If the body is not a problem document, only Status is reliable.
func (r Response) Problem() wire.Problem {
	var problem wire.Problem
	_ = json.Unmarshal(r.Body, &problem) // API Gateway's own errors have another shape
	problem.Status = r.Status
	return problem
}

func (r Response) String() string {
	p := r.Problem()
	text := strings.TrimSpace(fmt.Sprintf("%d %s", r.Status, cmp.Or(string(p.Code), http.StatusText(r.Status))))
	if p.Detail != "" {
		text += ": " + p.Detail
	}
	if p.GatewayCode != "" {
		text += fmt.Sprintf(" (%s %s)", p.GatewayCode, p.GatewayMessage)
	}
	return text
}

// Refusal is the error for a final response that is not a success.
type Refusal struct{ Response }

func (r Refusal) Error() string { return r.String() }

// Once sends a request without retrying. A []byte body is sent unchanged, and any other body as JSON.
func (c Client) Once(ctx context.Context, method, path string, body any) (Response, error) {
	data, raw := body.([]byte)
	if !raw && body != nil {
		var err error
		if data, err = json.Marshal(body); err != nil {
			return Response{}, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+path, bytes.NewReader(data))
	if err != nil {
		return Response{}, err
	}
	req.Header.Set("Content-Type", "application/json")
	if c.Credential != "" {
		req.Header.Set("Authorization", "Bearer "+c.Credential)
	}
	maps.Copy(req.Header, c.Header)
	resp, err := cmp.Or(c.Transport, http.DefaultTransport).RoundTrip(req)
	if err != nil {
		return Response{}, err
	}
	defer resp.Body.Close()
	if data, err = io.ReadAll(resp.Body); err != nil {
		return Response{}, err
	}
	return Response{Status: resp.StatusCode, Header: resp.Header, Body: data}, nil
}

// Do retries a request until the response is final, and decodes a successful response into `into`. It fails
// with a [Refusal] or [ErrNoOutcome].
func (c Client) Do(ctx context.Context, method, path string, body, into any) (Response, error) {
	giveUp := time.Now().Add(c.Patience)
	for try := 1; ; try++ {
		resp, err := c.Once(ctx, method, path, body)
		switch netErr, _ := errors.AsType[*net.OpError](err); {
		case resp.Final() && resp.Status/100 != 2:
			return resp, Refusal{resp}
		case resp.Final():
			if err := json.Unmarshal(resp.Body, into); err != nil {
				return resp, fmt.Errorf("%s does not answer like hanbeon: %w", c.URL, err)
			}
			return resp, nil
		case try == 1 && netErr != nil && netErr.Op == "dial": // nothing was sent, and the URL is probably wrong
			return resp, fmt.Errorf("%w: cannot reach %s: %w", ErrNoOutcome, c.URL, err)
		}
		if c.OnRetry != nil {
			c.OnRetry(resp)
		}
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		pause := min(time.Duration(max(seconds, 1))*time.Second, time.Until(giveUp))
		if pause <= 0 || (clock.Real{}).Sleep(ctx, pause) != nil {
			return resp, fmt.Errorf("%w: %w", ErrNoOutcome, cmp.Or(err, errors.New(resp.String())))
		}
	}
}
