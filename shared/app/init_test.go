package app_test

import (
	"bytes"
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/app"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/engine"
	"hanbeon/shared/store/memory"
	"hanbeon/tests/testkit"
)

// remote stands for DynamoDB and Secrets Manager. It counts reads, and while it hangs, a read ends only with its context.
type remote struct {
	engine.Store
	hangs bool
	reads atomic.Int32
}

func (r *remote) read(ctx context.Context) error {
	if r.reads.Add(1); r.hangs {
		<-ctx.Done()
	}
	return ctx.Err()
}

func (r *remote) Get(ctx context.Context, key engine.Key) (engine.Stored, error) {
	if err := r.read(ctx); err != nil {
		return engine.Stored{}, err
	}
	return r.Store.Get(ctx, key)
}

func (r *remote) core(gateway *testkit.Canned, log *bytes.Buffer) app.Core {
	settings := app.Defaults()
	settings.AttemptsTable, settings.GatewaySecretID, settings.APIKeySecretID, settings.EventsSecretID = "table", "gateway", "api", "events"
	runtime := engine.Runtime{Host: clock.Real{}, Log: telemetry.NewLogger(log, "test"), Timing: settings.Timing}
	return app.Over(r, settings, runtime, gateway, func(ctx context.Context, _ string) (string, error) {
		return `{"TOSS_CLIENT_KEY":"test_ck_a","TOSS_SECRET_KEY":"test_sk_a"}`, r.read(ctx)
	})
}

// serveRequest reads all that Init was asked to read.
func serveRequest(t *testing.T, core app.Core) {
	t.Helper()
	_, err := core.Gateways.Open(t.Context(), "toss")
	require.NoError(t, err)
	_, err = core.Serve(nil).APIKeys(t.Context())
	require.NoError(t, err)
	_, err = core.DB.Restore(t.Context())
	require.NoError(t, err)
}

func TestInit_LeavesTheFirstRequestNothingToReadAndCallsNoGateway(t *testing.T) {
	t.Parallel()
	aws, gateway, log := &remote{Store: memory.New()}, new(testkit.Canned), new(bytes.Buffer)
	core := aws.core(gateway, log)
	core.Init(t.Context(), app.GatewaySecret, app.APIKeySecret)
	require.EqualValues(t, 3, aws.reads.Swap(0), "the two secrets and the table")
	require.Empty(t, gateway.Sent)
	require.Empty(t, log.String())

	serveRequest(t, core)
	require.Zero(t, aws.reads.Load())
}

func TestInit_ReadsSideBySideAndGivesUp(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		aws, log := &remote{Store: memory.New(), hangs: true}, new(bytes.Buffer)
		core, done := aws.core(new(testkit.Canned), log), make(chan struct{})
		go func() {
			core.Init(t.Context(), app.GatewaySecret, app.APIKeySecret)
			close(done)
		}()
		synctest.Wait()
		require.EqualValues(t, 3, aws.reads.Load(), "all reads are waiting together")
		<-done
		require.Equal(t, 3, strings.Count(log.String(), "at start-up"))

		aws.hangs = false
		serveRequest(t, core)
	})
}
