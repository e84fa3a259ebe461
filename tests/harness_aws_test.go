package tests

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
)

// awsCall is one request from a function to AWS.
type awsCall struct {
	function, operation string
	body                []byte
}

func (c awsCall) writes() bool {
	return c.operation == "PutItem" || c.operation == "TransactWriteItems"
}

func anyCall(awsCall) bool { return true }

func readsSecret(c awsCall) bool { return c.operation == "GetSecretValue" }

// madeBy matches the calls of one function.
func madeBy(function string) func(awsCall) bool {
	return func(c awsCall) bool { return c.function == function }
}

// writing matches a write whose request body contains the text, such as a status.
func writing(text string) func(awsCall) bool {
	return func(c awsCall) bool { return c.writes() && bytes.Contains(c.body, []byte(text)) }
}

// awsFault handles a request instead of the emulator. It may call send to pass the request on to the emulator.
type awsFault func(call awsCall, send func() (*http.Response, error)) (*http.Response, error)

type awsRule struct {
	matches func(awsCall) bool
	times   int
	fault   awsFault
}

// awsTap records the functions' calls to AWS, and injects faults. It is the SDK's HTTP transport, so the SDK's
// own retries are tested too.
type awsTap struct {
	t *testing.T
	// onDenial is told of each call that the function's role does not allow. The call then fails as it would on AWS.
	onDenial func(error)
	// onHold is called when the test asks for a call to be held.
	onHold func()

	mu    sync.Mutex
	calls []awsCall
	rules []*awsRule
}

// newAWSTap returns a tap that fails the test if a function makes a call that its role denies.
func newAWSTap(t *testing.T) *awsTap {
	return &awsTap{t: t, onDenial: func(err error) { t.Error(err) }}
}

const always = 1 << 30

// inject applies a fault to the next calls that match, at most that many times. The function that it returns
// counts how often the fault has fired. The test fails at its end if that count is zero.
func (tap *awsTap) inject(times int, matches func(awsCall) bool, fault awsFault) (struck func() int) {
	tap.t.Helper()
	tap.t.Cleanup(func() {
		tap.t.Helper()
		if !tap.t.Failed() && !tap.t.Skipped() && struck() == 0 {
			tap.t.Error("this fault never fired")
		}
	})
	tap.mu.Lock()
	defer tap.mu.Unlock()
	rule := &awsRule{matches, times, fault}
	tap.rules = append(tap.rules, rule)
	return func() int {
		tap.mu.Lock()
		defer tap.mu.Unlock()
		return times - rule.times
	}
}

func (tap *awsTap) heal() {
	tap.mu.Lock()
	defer tap.mu.Unlock()
	tap.rules = nil
}

// count returns how many calls have been made so far.
func (tap *awsTap) count() int {
	tap.mu.Lock()
	defer tap.mu.Unlock()
	return len(tap.calls)
}

// all returns the calls that have been made so far.
func (tap *awsTap) all() []awsCall {
	tap.mu.Lock()
	defer tap.mu.Unlock()
	return slices.Clone(tap.calls)
}

// during returns the calls that are made while do runs.
func (tap *awsTap) during(do func()) []awsCall {
	before := tap.count()
	do()
	tap.mu.Lock()
	defer tap.mu.Unlock()
	return slices.Clone(tap.calls[before:])
}

func operations(calls []awsCall) (names []string) {
	for _, call := range calls {
		names = append(names, call.operation)
	}
	return names
}

// matching returns the calls that match.
func matching(calls []awsCall, matches func(awsCall) bool) (found []awsCall) {
	for _, call := range calls {
		if matches(call) {
			found = append(found, call)
		}
	}
	return found
}

// writes counts the calls that write.
func writes(calls []awsCall) int { return len(matching(calls, awsCall.writes)) }

// wrap returns the transport for one function. Its signature is that of sandbox.Options.WrapAWS.
func (tap *awsTap) wrap(function string, _ http.RoundTripper) http.RoundTripper {
	return testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
		body, err := io.ReadAll(cmp.Or[io.ReadCloser](req.Body, http.NoBody))
		if err = errors.Join(err, req.Context().Err()); err != nil {
			return nil, err
		}
		_, operation, _ := strings.Cut(req.Header.Get("X-Amz-Target"), ".")
		operation = cmp.Or(operation, req.URL.Query().Get("x-id")) // S3 names the operation in the query
		if operation == "" {
			form, _ := url.ParseQuery(string(body))
			operation = form.Get("Action") // SNS names the operation in its form
		}
		call := awsCall{function, operation, body}
		// A real request that has been sent takes effect even if its sender stops waiting, so ignore
		// cancellation.
		send := func() (*http.Response, error) {
			onItsWay := req.WithContext(context.WithoutCancel(req.Context()))
			if len(body) > 0 {
				onItsWay.Body = io.NopCloser(bytes.NewReader(body))
			}
			return fakeaws.Transport{}.RoundTrip(onItsWay)
		}
		fault := tap.record(call)
		if err := authorize(call); err != nil {
			tap.onDenial(err)
			fault = denied
		}
		if fault != nil {
			return fault(call, send)
		}
		return send()
	})
}

func (tap *awsTap) record(call awsCall) awsFault {
	tap.mu.Lock()
	defer tap.mu.Unlock()
	tap.calls = append(tap.calls, call)
	for _, rule := range tap.rules {
		if rule.times > 0 && rule.matches(call) {
			rule.times--
			return rule.fault
		}
	}
	return nil
}

func awsError(status int, kind string, more object) *http.Response {
	body, _ := json.Marshal(object{"__type": "com.amazonaws.dynamodb.v20120810#" + kind, "message": "injected"}.with(more))
	return &http.Response{StatusCode: status, Header: http.Header{"Content-Type": {"application/x-amz-json-1.0"}}, Body: io.NopCloser(bytes.NewReader(body))}
}

func refusedWith(kind string) awsFault {
	return func(awsCall, func() (*http.Response, error)) (*http.Response, error) {
		return awsError(http.StatusBadRequest, kind, nil), nil
	}
}

var (
	throttled = refusedWith("ProvisionedThroughputExceededException")
	// denied is an error that the SDK does not retry.
	denied = refusedWith("AccessDeniedException")
)

func appliedButUnanswered(_ awsCall, send func() (*http.Response, error)) (*http.Response, error) {
	resp, err := send()
	if err != nil {
		return nil, err
	}
	return awsError(http.StatusInternalServerError, "InternalServerError", nil), resp.Body.Close()
}

// conflicted returns DynamoDB's error for a write that conflicts with a running transaction. No emulator returns
// that error by itself.
func conflicted(call awsCall, _ func() (*http.Response, error)) (*http.Response, error) {
	var tx struct{ TransactItems []json.RawMessage }
	if err := json.Unmarshal(call.body, &tx); err != nil || len(tx.TransactItems) == 0 {
		return awsError(http.StatusBadRequest, "TransactionConflictException", nil), err
	}
	reasons := slices.Repeat([]object{{"Code": "None"}}, len(tx.TransactItems))
	reasons[1] = object{"Code": "TransactionConflict"}
	return awsError(http.StatusBadRequest, "TransactionCanceledException", object{"CancellationReasons": reasons}), nil
}

// hold delays the next matching call before it reaches the emulator. arrival waits until the call is being held.
// release lets the call continue, and waits until the emulator has answered.
func (tap *awsTap) hold(matches func(awsCall) bool) (arrival, release func()) {
	tap.t.Helper()
	tap.onHold()
	arrived, released, landed := make(chan struct{}), make(chan struct{}), make(chan struct{})
	tap.inject(1, matches, func(_ awsCall, send func() (*http.Response, error)) (*http.Response, error) {
		close(arrived)
		<-released
		defer close(landed)
		return send()
	})
	return func() { <-arrived }, func() { close(released); <-landed }
}

// items counts the items of a transaction.
func (c awsCall) items() int {
	var tx struct{ TransactItems []json.RawMessage }
	_ = json.Unmarshal(c.body, &tx) // any other call has none
	return len(tx.TransactItems)
}

func isBillingWrite(c awsCall) bool { return c.function == "billing" && c.writes() }

// faultBillingWrite lets n writes of the billing function pass, and applies a fault to the next write. The fault
// fires three times, so that it outlasts the SDK's own retries.
func (tap *awsTap) faultBillingWrite(n int, fault awsFault) (struck func() int) {
	tap.t.Helper()
	seen := 0
	return tap.inject(3, func(c awsCall) bool {
		if !isBillingWrite(c) {
			return false
		}
		seen++
		return seen > n
	}, fault)
}

type denialList struct {
	mu    sync.Mutex
	lines []string
}

func (d *denialList) add(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lines = append(d.lines, err.Error())
}

// take returns the denials so far, and forgets them.
func (d *denialList) take() (lines []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	lines, d.lines = slices.Compact(d.lines), nil
	return lines
}
