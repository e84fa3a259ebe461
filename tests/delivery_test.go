package tests

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/tests/testkit/fakeaws"
)

func TestDelivery_RetryAfterIsHonouredButCannotPutOffTheCase(t *testing.T) {
	t.Parallel()
	var posts atomic.Int64
	w := start(t, "toss", env("EVENTS_URL", serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if posts.Add(1) == 1 {
			w.Header().Set("Retry-After", "600")
		} else {
			w.Header().Set("Retry-After", "Fri, 31 Dec 9999 23:59:59 GMT")
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	})))
	a := w.paid()
	w.Wait()
	for _, step := range []struct {
		pass      time.Duration
		wantPosts int64
	}{{9 * time.Minute, 1}, {time.Minute, 2}, {59 * time.Minute, 2}, {time.Minute, 3}, {71 * time.Hour, 4}} {
		w.pass(step.pass)
		require.Equal(t, step.wantPosts, posts.Load())
	}
	a.hasOpenCases("undelivered_event")
}

// A function starts no delivery that it has no time to finish. With too short a timeout it would start none.
func TestDelivery_EachFunctionThatPostsHasTimeForWholeDeliveries(t *testing.T) {
	t.Parallel()
	timeouts := map[string]time.Duration{}
	for _, f := range fakeaws.Template().Functions {
		timeouts[f.Name] = f.Timeout
	}
	for _, name := range []string{"dispatch", "reconcile", "billing"} {
		require.Greater(t, timeouts[name], 2*engine.DeliveryTimeout+clock.DefaultTiming().Margin(), name)
	}
}
