package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/telemetry"
)

func TestClock_DoesTheWorkThatFallsDueOnTheWay(t *testing.T) {
	t.Parallel()
	// Use the sandbox's own short timeouts. They must not shorten a period that counts in days.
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
