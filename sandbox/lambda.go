package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"

	"hanbeon/sandbox/fakepg"
)

var (
	errKilled    = errors.New("the function was killed")
	errThrottled = errors.New("the function was throttled")
	errTooOld    = errors.New("the event was throttled until it was too old, and was dropped")
)

// defaultEventAge is how long Lambda keeps an asynchronous invocation of a function with no EventInvokeConfig.
const defaultEventAge = 6 * time.Hour

type killKey struct{}

// invokeNow is a synchronous invocation. It fails with errThrottled if the quota has no room.
func (s *Sandbox) invokeNow(f *function, by Trigger, handler func(ctx context.Context) error) error {
	if admitted, _ := s.quota.enter(f.Name, by); !admitted {
		return errThrottled
	}
	defer s.quota.leave(f.Name, by)
	return s.run(f, handler)
}

// invokeAsync is an invocation by a schedule or by another function. It returns the handler's error, which on
// AWS nobody hears, and does not retry the handler.
func (s *Sandbox) invokeAsync(f *function, handler func(ctx context.Context) error) error {
	maxAge := defaultEventAge
	if f.Async != nil {
		maxAge = time.Duration(f.Async.MaximumEventAgeInSeconds) * time.Second
	}
	dropAfter := s.Now().Add(maxAge)
	return s.invokeWhenFree(f, ByEvent, func() bool { return s.Now().After(dropAfter) }, handler)
}

// invokeWhenFree retries a throttled invocation each time that another invocation ends, until tooOld is true.
func (s *Sandbox) invokeWhenFree(f *function, by Trigger, tooOld func() bool, handler func(ctx context.Context) error) error {
	for {
		admitted, freed := s.quota.enter(f.Name, by)
		if admitted {
			defer s.quota.leave(f.Name, by)
			return s.run(f, handler)
		}
		select {
		case <-freed:
		case <-s.ctx.Done():
			return errKilled
		}
		if tooOld() {
			s.quota.noteDropped(f.Name, by)
			return errTooOld
		}
	}
}

// run runs a handler as Lambda does: under the function's timeout, and
// whether or not its caller still waits. A dead invocation's context has ended,
// so it can reach neither a table nor a gateway.
func (s *Sandbox) run(f *function, handler func(ctx context.Context) error) (err error) {
	ctx, kill := s.options.Host.WithDeadline(s.ctx, s.options.Host.Now().Add(f.Timeout))
	defer kill()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s panicked: %v", f.Name, cause)
			fmt.Fprintf(s.options.Log, "%v\n%s", err, debug.Stack())
		}
	}()
	ctx = lambdacontext.NewContext(context.WithValue(ctx, killKey{}, kill), &lambdacontext.LambdaContext{AwsRequestID: rand.Text()})
	err = handler(ctx)
	if ctx.Err() != nil {
		return errKilled
	}
	return err
}

// crashTransport kills the invocation whose gateway call met a crash fault.
type crashTransport struct{ next http.RoundTripper }

func (t crashTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if kill, ok := req.Context().Value(killKey{}).(context.CancelFunc); ok && err == nil && resp.Header.Get(fakepg.CrashHeader) != "" {
		kill()
		return nil, cmp.Or(resp.Body.Close(), errKilled)
	}
	return resp, err
}
