package tests

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/telemetry"
)

// moveClock returns the status, and the time that the sandbox then tells. A move answers once
// all the work on the way is done, so it is sent without the API client's timeout.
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

func TestClock_DoesTheWorkThatFallsDueOnTheWay(t *testing.T) {
	t.Parallel()
	// The sandbox's own timing, under which nothing of the calendar may shrink.
	w := start(t, "nicepay", env("GATEWAY_TIMEOUT", ""), env("LOCK_LEASE", ""), env("STUCK_AFTER", ""), env("WATCH_FOR", ""))
	unpaid, stuck, account, undone := w.order(), w.stuck(), w.waiting(), w.deposited()
	began := w.Now()
	require.Equal(t, 5*time.Minute, undone.events().Events[1].Data.ReversibleUntil.Sub(began))

	w.moveClock(began.Add(2 * day).Format(time.RFC3339))
	w.succeedsAtGateway(w.gateway.ReverseDeposit(undone.key))
	status, now := w.moveClock(began.Add(10 * day).Format(time.RFC3339))
	require.Equal(t, http.StatusOK, status)
	require.True(t, now.Equal(began.Add(10*day)))

	stuck.ends("EXPIRED", price, -price)
	undone.ends("EXPIRED", price, -price)
	require.WithinDuration(t, unpaid.ExpiresAt, unpaid.events().Events[0].Timestamp, 30*time.Minute/20)
	require.WithinDuration(t, account.read().Attempts[0].Account.DueAt, account.events().Events[1].Timestamp, 6*time.Hour)
	require.Equal(t, 10, w.published(telemetry.DailyAudits))

	for _, to := range []string{began.Format(time.RFC3339), "tomorrow", "2090-04-01", "9999-01-01T00:00:00Z"} {
		status, still := w.moveClock(to)
		require.Equal(t, http.StatusBadRequest, status, to)
		require.Equal(t, now, still, to)
	}
}

func TestClock_WaitsForNoCallInRealTime(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	hanging, late := w.stuck(), w.paid()
	hanging.injectAlways(fakepg.Hang, fakepg.OpLookUp)
	held := w.addFault(fakepg.Fault{Kind: fakepg.Late, Op: fakepg.OpCancel, OrderID: late.OrderNo, DelayMS: int(time.Hour.Milliseconds())})
	refunded := inBackground(func() reply { return late.refund("r1", 1000) })
	<-held.Struck

	w.moveClock(w.Now().Add(day).Format(time.RFC3339))
	refunded()
	hanging.hasOpenCases("overdue")
	require.EqualValues(t, price-1000, w.gateway.Entries(late.OrderNo).Net())
}
