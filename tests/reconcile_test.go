package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/engine"
)

func TestReconcile_OverlappingRunsCancelOnce(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		var attempts []*attempt
		for range 10 {
			attempts = append(attempts, w.stuck())
		}
		w.clock.Advance(stuckAfter)
		for _, wait := range []func() engine.Report{w.reconcileInBackground(), w.reconcileInBackground(), w.reconcileInBackground()} {
			require.Zero(t, wait().Failed)
		}
		for _, a := range attempts {
			a.ends("OPEN", price, -price)
			require.Equal(t, 1, a.calls(fakepg.OpCancel, fakepg.OpNetCancel))
		}
	})
}

func TestReconcile_ABadOrderHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	bad, good := w.stuck(), w.stuck()
	bad.damage()
	require.Equal(t, engine.Report{Due: 2, Failed: 1}, w.pass(stuckAfter))
	good.ends("OPEN", price, -price)
	require.Zero(t, writes(w.aws.during(func() {
		bad.confirm().is(http.StatusServiceUnavailable)
		w.call(post, bad.path("/cancel"), nil).is(http.StatusServiceUnavailable)
	})), "an item of a newer format was rewritten")

	require.Equal(t, []string{good.OrderNo}, w.list(""))
	report, summary := w.audit(today)
	require.Equal(t, 2, summary.Matched)
	require.Len(t, report.Differences, 1)
	require.Equal(t, bad.id, report.Differences[0].PGOrderID)
	require.Positive(t, w.published(telemetry.BrokenRecords))
}

func TestReconcile_ADeadGatewayHoldsUpNoOtherAndTheRunEndsInTime(t *testing.T) {
	t.Parallel()
	const workers = 64
	w := start(t, "toss")
	var dead []*attempt
	for range 2*workers + 2 {
		dead = append(dead, w.stuck())
	}
	w.clock.Advance(time.Second) // so that the other gateway's order is last in line
	other := w.at("nicepay").stuck()
	hang := func() (waitForAll func()) {
		var faults []*fakepg.Injected
		for range workers {
			faults = append(faults, w.addFault(fakepg.Fault{Kind: fakepg.Hang}))
		}
		return func() {
			for _, fault := range faults {
				<-fault.Struck
			}
		}
	}
	firstWave, secondWave := hang(), hang()
	arrival, release := w.aws.hold(writing(`"NET_CANCELED"`))

	w.clock.Advance(stuckAfter)
	report := w.reconcileInBackground()
	firstWave()
	arrival()
	release()
	other.ends("OPEN", price, -price)

	w.clock.Advance(gatewayTimeout)
	secondWave()
	w.clock.Advance(26 * time.Second) // to the margin before the function's timeout
	require.Equal(t, engine.Report{Due: len(dead) + 1, Left: 2}, report())

	w.pass(5 * time.Minute)
	require.Zero(t, w.gateway.Entries("").Net())
}

func TestReconcile_BacksOffWhenThrottled(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.stuck()
		w.addFault(fakepg.Fault{Kind: fakepg.Throttle, Times: 3})
		w.pass(stuckAfter)
		a.ends("OPEN", price, -price)

		// An order that a run puts off because of throttling is tried again in the next run, however long it has waited.
		a = w.stuck()
		a.injectAlways(fakepg.Throttle, "")
		w.pass(10 * time.Minute)
		w.gateway.Heal()
		w.pass(time.Minute)
		a.ends("OPEN", price, -price)
	})
}

func TestReconcile_ExpiresUnpaidOrdersOnly(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	unpaid, paid := w.order().authenticate(), w.paid()
	require.Zero(t, w.pass(30*time.Minute-time.Second).Due)
	require.Equal(t, 1, w.pass(time.Second).Due)
	require.Equal(t, []string{unpaid.OrderNo}, w.list("status=EXPIRED"))
	unpaid.confirm().is(http.StatusGone, "order_expired")
	unpaid.ends("EXPIRED")
	paid.ends("PAID", price)
}
