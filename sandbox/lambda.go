package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"

	"github.com/aws/aws-lambda-go/lambdacontext"

	"hanbeon/sandbox/fakepg"
)

var errKilled = errors.New("the function was killed")

type killKey struct{}

// invoke runs a handler as Lambda does: under the function's timeout, and
// whether or not its caller still waits. A dead invocation's context has ended,
// so it can reach neither a table nor a gateway.
func (s *Sandbox) invoke(f *function, handler func(ctx context.Context) error) (err error) {
	ctx, kill := s.options.Host.WithDeadline(s.ctx, s.options.Host.Now().Add(f.Timeout))
	defer kill()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s panicked: %v", f.Name, cause)
			fmt.Fprintln(s.options.Log, err)
		}
	}()
	ctx = lambdacontext.NewContext(context.WithValue(ctx, killKey{}, kill), &lambdacontext.LambdaContext{AwsRequestID: rand.Text()})
	err = handler(ctx)
	if ctx.Err() != nil {
		return errKilled
	}
	return err
}

// lethal kills the invocation whose gateway call met a crash fault.
type lethal struct{ next http.RoundTripper }

func (l lethal) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := l.next.RoundTrip(req)
	if kill, ok := req.Context().Value(killKey{}).(context.CancelFunc); ok && err == nil && resp.Header.Get(fakepg.CrashHeader) != "" {
		kill()
		return nil, cmp.Or(resp.Body.Close(), errKilled)
	}
	return resp, err
}
