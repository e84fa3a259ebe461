package tests

import (
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/tests/testkit"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// today is the day on which the fake clock starts, at 09:00 in Korea.
const today, tomorrow = "2090-03-14", "2090-03-15"

func inKorea(t time.Time) string { return t.In(clock.KST).Format("01-02 15:04") }

// pass waits for background work to finish, advances the clock by d, and runs reconcile once.
func (w *world) pass(d time.Duration) engine.Report {
	w.t.Helper()
	w.Wait()
	w.clock.Advance(d)
	report, err := w.Reconcile()
	require.NoError(w.t, err)
	w.Wait()
	return report
}

// passInSteps advances the clock in steps, and runs reconcile after each step, as its schedule would.
func (w *world) passInSteps(total, step time.Duration) {
	w.t.Helper()
	for range total / step {
		w.pass(step)
	}
}

// tick is pass, followed by one run of billing.
func (w *world) tick(d time.Duration) {
	w.t.Helper()
	w.pass(d)
	require.NoError(w.t, w.Bill())
	w.Wait()
}

func (w *world) tickInSteps(total, step time.Duration) {
	w.t.Helper()
	for range total / step {
		w.tick(step)
	}
}

// tickAt jumps to a time, and then runs reconcile and billing once.
func (w *world) tickAt(when string) {
	w.t.Helper()
	w.jumpTo(when)
	w.tick(0)
}

// jumpTo moves the clock to a time of 2090 in Korea, such as "04-14 09:00". No schedule runs on the way.
func (w *world) jumpTo(when string) {
	w.t.Helper()
	w.Wait()
	to, err := time.ParseInLocation("2006-01-02 15:04", "2090-"+when, clock.KST)
	require.NoError(w.t, err)
	w.clock.Advance(to.Sub(w.Now()))
}

// runDailyJobOn jumps to 06:00 on a day, such as "04-01". It then runs the daily job, which audits yesterday and
// updates the statements.
func (w *world) runDailyJobOn(day string) {
	w.t.Helper()
	w.jumpTo(day + " 06:00")
	require.NoError(w.t, w.Audit())
	w.Wait()
}

// reconcileInBackground starts a run of reconcile, and returns the function that waits for its report.
func (w *world) reconcileInBackground() (wait func() engine.Report) {
	return inBackground(func() engine.Report {
		report, err := w.Reconcile()
		assert.NoError(w.t, err)
		return report
	})
}

// billInBackground starts a run of billing, and returns the function that waits for its end.
func (w *world) billInBackground() (wait func()) {
	result := inBackground(w.Bill)
	return func() { assert.NoError(w.t, result()) }
}

// moveClock calls POST /sandbox/clock, and returns the response's status and the sandbox's time afterwards. The sandbox
// answers only after it has run every schedule on the way, so the request has no timeout.
func (w *world) moveClock(to string) (int, time.Time) {
	w.t.Helper()
	move, err := http.NewRequestWithContext(w.t.Context(), post, w.URL+"/sandbox/clock", strings.NewReader(`{"to":"`+to+`"}`))
	require.NoError(w.t, err)
	moved, err := http.DefaultClient.Do(move)
	require.NoError(w.t, err)
	require.NoError(w.t, moved.Body.Close())

	var told struct{ Now time.Time }
	_, err = client.Client{URL: w.URL}.Do(w.t.Context(), get, "/sandbox/clock", nil, &told)
	require.NoError(w.t, err)
	return moved.StatusCode, told.Now
}

// aheadBy returns a new fake clock that is ahead of c by d. It does not move when c does.
func aheadBy(c *testkit.Clock, d time.Duration) *testkit.Clock {
	ahead := new(testkit.Clock)
	ahead.Advance(c.Now().Sub(testkit.Epoch) + d)
	return ahead
}
