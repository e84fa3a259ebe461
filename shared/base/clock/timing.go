// Package clock holds everything about time: Korea's time zone, the timeouts that a stack
// is configured with, back-off arithmetic, and the [Host] interface that tests and the
// simulator replace.
package clock

import (
	"errors"
	"time"
)

// Timing holds the four configurable durations. Our other timeouts and pauses are derived from them.
type Timing struct {
	// GatewayTimeout is the timeout of one call to a gateway.
	GatewayTimeout time.Duration `env:"GATEWAY_TIMEOUT"`
	// LockLease is how long a lock lasts. If its holder crashes, others must wait this long to take the lock.
	LockLease time.Duration `env:"LOCK_LEASE"`
	// StuckAfter is how long an unknown outcome is left for the buyer's retries to settle. After that, the
	// recovery policy settles it.
	StuckAfter time.Duration `env:"STUCK_AFTER"`
	// WatchFor is how long a closed attempt is still polled, in case its approval arrives late.
	WatchFor time.Duration `env:"WATCH_FOR"`
}

const defaultLease = 40 * time.Second

// DefaultTiming is the timing of a deployed stack.
func DefaultTiming() Timing {
	return Timing{GatewayTimeout: 30 * time.Second, LockLease: defaultLease, StuckAfter: 2 * time.Minute, WatchFor: time.Hour}
}

// Check validates that the durations are in the right order. The error names the settings to fix.
func (t Timing) Check() error {
	switch {
	case t.GatewayTimeout <= 0:
		return errors.New("GATEWAY_TIMEOUT must be above zero")
	case t.LockLease < t.GatewayTimeout+t.GatewayTimeout/10:
		return errors.New("LOCK_LEASE must be at least a tenth longer than GATEWAY_TIMEOUT, to leave time for the final write")
	case t.StuckAfter <= t.LockLease:
		return errors.New("STUCK_AFTER must be longer than LOCK_LEASE")
	case t.WatchFor < t.StuckAfter:
		return errors.New("WATCH_FOR must be at least STUCK_AFTER")
	}
	return nil
}

// Margin is the time that is reserved after a gateway call for storing its result.
func (t Timing) Margin() time.Duration { return (t.LockLease - t.GatewayTimeout) / 5 }

// ShortTimeout limits a quick call that shares its lock or its request with other calls, such as the look-up before a refund.
func (t Timing) ShortTimeout() time.Duration { return t.GatewayTimeout / 3 }

// Scaled takes a duration that was chosen for the default timing, and scales it in proportion to LockLease. A
// sandbox whose timing is in seconds then behaves like production, only faster. Use it only for our own
// pauses, never for calendar periods or for the deadlines of banks and gateways.
func (t Timing) Scaled(d time.Duration) time.Duration {
	return time.Duration(float64(d) * float64(t.LockLease) / float64(defaultLease)).Round(time.Millisecond)
}

// Moment is the current time together with the stack's timing. State transitions take it as an argument
// instead of reading a clock, which keeps them pure. Now is in whole milliseconds, like every stored time.
type Moment struct {
	Timing
	Now time.Time
}

// BackOff returns the time of the next retry. The wait equals the time that has passed since `since`, clamped
// between shortest and longest. That gives exponential backoff without a retry counter, so extra retries by
// other callers do not lengthen the wait.
func (at Moment) BackOff(since time.Time, shortest, longest time.Duration) time.Time {
	return at.Now.Add(min(max(at.Now.Sub(since), shortest), longest)).Truncate(time.Millisecond)
}

// Earliest returns the earlier of two times. A zero time means "never", so the other time is returned.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// Reached reports whether now is at or after t. A zero t means "never", and is not reached.
func Reached(t, now time.Time) bool { return !t.IsZero() && !now.Before(t) }
