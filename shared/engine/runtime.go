package engine

import (
	"context"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/telemetry"
)

// Runtime is the clock, the log and the time limits of one process.
type Runtime struct {
	Host   clock.Host
	Log    *slog.Logger
	Timing clock.Timing
}

// Moment returns the present time in the form that a pure change takes.
func (r Runtime) Moment() clock.Moment {
	return clock.Moment{Timing: r.Timing, Now: r.Host.Now().UTC().Truncate(time.Millisecond)}
}

// NewID returns a random id with 64 bits for each word, in base32.
func (r Runtime) NewID(words int) string {
	var random []byte
	for range words {
		random = binary.BigEndian.AppendUint64(random, r.Host.Random())
	}
	return base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(random)
}

// SleepWithJitter waits a random time between d/2 and d.
func (r Runtime) SleepWithJitter(ctx context.Context, d time.Duration) error {
	return r.Host.Sleep(ctx, d/2+time.Duration(r.Host.Random()%uint64(d/2+1)))
}

// CallDeadline returns when an outside call must end. That is limit, or earlier if Lambda would
// otherwise kill the invocation before the call's result could be stored.
func (r Runtime) CallDeadline(ctx context.Context, limit time.Time) time.Time {
	if deadline, ok := r.Host.Deadline(ctx); ok && deadline.Add(-r.Timing.Margin()).Before(limit) {
		return deadline.Add(-r.Timing.Margin())
	}
	return limit
}

// MayStartWork reports whether the invocation has enough time left to start more background work.
func (r Runtime) MayStartWork(ctx context.Context) bool {
	return r.hasTimeFor(ctx, r.Timing.ShortTimeout())
}

// hasTimeFor reports whether a call that takes d, and the write of its result, still fit in the invocation.
func (r Runtime) hasTimeFor(ctx context.Context, d time.Duration) bool {
	end := r.Host.Now().Add(d)
	return ctx.Err() == nil && r.CallDeadline(ctx, end).Equal(end)
}

// LogFailure logs an internal error, and counts it for InternalErrorsAlarm.
func (r Runtime) LogFailure(ctx context.Context, message string, err error) {
	r.Log.LogAttrs(ctx, slog.LevelError, message, slog.Any("error", err), telemetry.InternalErrors.Of(1))
}

// RunConcurrently runs all the functions at once, waits for them, and joins their errors.
func (r Runtime) RunConcurrently(work ...func() error) error {
	errs := make([]error, len(work))
	r.Host.Each(len(work), len(work), func(i int) { errs[i] = recoverPanic(work[i]) })
	return errors.Join(errs...)
}

// recoverPanic calls work, and returns a panic in it as an error.
func recoverPanic(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
