package tests

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
)

func concurrency(quota int) option { return func(s *setup) { s.Concurrency = quota } }

// onOneShard makes every change wait for the changes before it.
func onOneShard(s *setup) { s.StreamShards = 1 }

func TestSandbox_ThrottlesAsLambdaDoes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		throttledFor time.Duration
		want         sandbox.Usage
	}{
		"an event waits for room":          {60 * time.Second, sandbox.Usage{Started: 1, Peak: 1, Throttles: 1}},
		"an event over its age is dropped": {61 * time.Second, sandbox.Usage{Throttles: 1, Dropped: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, "toss", concurrency(1), withoutStream)
			arrival, release := w.aws.hold(madeBy("audit"))
			var runs sync.WaitGroup
			runs.Go(func() { assert.NoError(t, w.CountSales()) })
			arrival()

			refused, err := client.Client{URL: w.URL, Credential: sandbox.APIKey}.Once(t.Context(), get, "/orders", nil)
			require.NoError(t, err)
			require.Equal(t, http.StatusServiceUnavailable, refused.Status)
			require.JSONEq(t, `{"message":"Service Unavailable"}`, string(refused.Body))
			require.Equal(t, sandbox.Usage{Throttles: 1}, w.Usage("orders", sandbox.ByAPI))

			runs.Go(func() { assert.Equal(t, c.want.Dropped == 1, w.Bill() != nil) })
			require.Eventually(t, func() bool { return w.Usage("billing", sandbox.ByEvent).Throttles == 1 }, time.Minute, time.Millisecond)
			w.clock.Advance(c.throttledFor)
			release()
			runs.Wait()
			require.Equal(t, c.want, w.Usage("billing", sandbox.ByEvent))
		})
	}
}

func TestSandbox_AShardWaitsForItsBatchAndThenSendsUpToBatchSize(t *testing.T) {
	t.Parallel()
	for function, c := range map[string]struct {
		change  func(w *world, i int)
		changes int
		batches int
	}{
		// The first change is a batch by itself. The other 65 fill a batch of 64, and start another.
		"dispatch": {changes: 66, batches: 3, change: func(w *world, _ int) { w.registered() }},
		"audit": {changes: 3, batches: 3, change: func(w *world, i int) {
			w.call(post, "/audits/"+w.Now().AddDate(0, 0, -1-i).Format(time.DateOnly), nil).is(http.StatusAccepted)
		}},
	} {
		t.Run(function, func(t *testing.T) {
			t.Parallel()
			shop, _ := paidOrders(t)
			w := start(t, "toss", shop, onOneShard)
			arrival, release := w.aws.hold(madeBy(function))
			c.change(w, 0)
			arrival()
			for i := 1; i < c.changes; i++ {
				c.change(w, i)
			}
			require.Equal(t, sandbox.Usage{Started: 1, Running: 1, Peak: 1}, w.Usage(function, sandbox.ByStream))
			release()
			w.Wait()
			require.Equal(t, sandbox.Usage{Started: c.batches, Peak: 1}, w.Usage(function, sandbox.ByStream))
		})
	}
}

// All requests for statements have one partition key, but DynamoDB orders only the changes of one item.
func TestSandbox_ItemsWithOnePartitionKeyCanBeHandledAtOnce(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.overlap()
	release := make(chan struct{})
	struck := w.aws.inject(always, madeBy("audit"), func(call awsCall, _ func() (*http.Response, error)) (*http.Response, error) {
		<-release
		return denied(call, nil)
	})
	for _, month := range []string{"2089-12", "2090-01", "2090-02", "2090-03"} {
		w.call(post, "/statements/"+month, nil).is(http.StatusAccepted)
	}
	defer close(release)
	require.Eventually(t, func() bool { return struck() > 0 && w.Usage("audit", sandbox.ByStream).Running > 1 }, 20*time.Second, time.Millisecond)
}
