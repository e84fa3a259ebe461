package simulator_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/twins"
	"hanbeon/shared/payments/payment"
	"hanbeon/simulator"
	"hanbeon/tests/testkit/short"
)

func quiet(int) {}

func holds(t *testing.T, report simulator.Report) {
	t.Helper()
	if report.Violation != nil {
		t.Fatal(report.Violation)
	}
}

func TestRun(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	report := simulator.Run(t.Context(), 1, 3000, quiet)
	holds(t, report)
	require.Equal(t, 3000, report.Payments)
	// A run in which little happens would prove little.
	require.Len(t, report.Faults, 20)
	for _, status := range []string{"PAID", "PARTIALLY_REFUNDED", "REFUNDED", "CANCELED", "EXPIRED"} {
		require.Greater(t, report.Orders[status], 30, status)
	}
	for name := range twins.All {
		require.Greater(t, report.Paid[string(name)], 500, name)
	}
	for _, check := range []string{"late console cancels recorded in time", "final months with unknown fees"} {
		require.Greater(t, report.Books[check], 20, check)
	}
	require.Greater(t, report.Attempts["NET_CANCELED"], 100)
	for _, act := range []string{"sync", "resend", "noted", "paid_by_hand"} {
		require.Positive(t, report.Operator[act], act)
	}
}

func TestRun_ASeedReproducesIt(t *testing.T) {
	short.SkipOutsideCI(t, "repeats one flow many times")
	t.Parallel()
	first := simulator.Run(t.Context(), 5, 260, quiet)
	require.Equal(t, first, simulator.Run(t.Context(), 5, 260, quiet))
	require.Equal(t, simulator.RunSubscribers(t.Context(), 5, 5, quiet), simulator.RunSubscribers(t.Context(), 5, 5, quiet))
	require.NotEqual(t, first.Digest, simulator.Run(t.Context(), 6, 260, quiet).Digest)
}

func TestRunCash(t *testing.T) {
	short.SkipOutsideCI(t, "repeats one flow many times")
	t.Parallel()
	report := simulator.RunCash(t.Context(), 1, 50, quiet)
	holds(t, report)
	// Each kind of trouble must really have happened.
	for _, what := range []string{
		"hanbeon's receipts: cancels", "hanbeon's receipts: issues rejected", "hanbeon's receipts: cancels rejected", "hanbeon's receipts: cancels in the console",
		"the gateways' receipts: shown late", "the gateways' receipts: issues rejected", "the gateways' receipts: cancels rejected",
		"faults at receipt_issue", "faults at receipt_cancel", "faults at receipt_list", "faults at receipt_lookup",
		"faults at escrow_lookup", "faults at delivery", "faults at delivery_correction",
		"escrows at the end: confirmed", "escrows at the end: canceled", "requests entered again after a restore",
	} {
		require.Positive(t, report.Cash[what], what)
	}
	for _, act := range []string{
		"done", "not_done", "take back", "work on receipt_failed", "work on receipt_too_small", "work on gateway_receipt_too_large",
		"work on escrow_cancel_requested", "work on escrow_undelivered", "work on escrow_refunded_by_hand",
	} {
		require.Positive(t, report.Operator[act], act)
	}
	require.Greater(t, report.Cash["checks that a payment's receipts passed"], 300)
	require.Greater(t, report.Books["statements equal to their remake"], 40)
	require.Equal(t, simulator.CashWorld(1, 3), simulator.CashWorld(1, 3), "a seed reproduces a world")
}

// The pairs are left to `hanbeon simulate --exhaustive`, which CI runs.
func TestEverySingleFault(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	for _, flow := range simulator.Flows() {
		report := flow.Enumerate(t.Context(), 1, quiet)
		holds(t, report)
		require.Greater(t, report.Payments, 25, flow)
		delete(report.Alarms, "refund_failed") // a gateway replays its error, so one error can fail a refund
		traits := twins.All[payment.GatewayName(flow.Gateway)].Protocol.Traits()
		if !traits.DeduplicatesCancels && flow.Name == "refund" {
			require.Positive(t, report.Alarms["overdue"], "a partial refund whose only send was lost waits for a person")
			delete(report.Alarms, "overdue")
		}
		if !traits.ListsReceipts && flow.Name == "receipt" {
			require.Positive(t, report.Alarms["receipt_unknown"], "a receipt whose key was lost waits for a person")
			delete(report.Alarms, "receipt_unknown")
		}
		require.Empty(t, report.Alarms, flow)
	}
}

func TestRunSubscribers(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	report := simulator.RunSubscribers(t.Context(), 1, 60, quiet)
	holds(t, report)
	// A run in which little happens would prove little.
	require.Greater(t, report.Periods["paid"], 1000)
	require.Greater(t, report.Endings["payment_failed"], 5)
	for _, rule := range []string{
		"changes of plan not paid", "changes of plan paid, with a credit", "credits that a refund had lowered", "credited orders refunded later",
		"manual retries declined", "renewals paid, by a manual retry", "pauses ended by a resume", "pauses ended on their date", "periods forgiven",
		"rises charged", "renewals that kept the old price for lack of notice or consent", "second subscriptions refused",
	} {
		require.Greater(t, report.Rules[rule], 3, rule)
	}
}

// One run's 64 workers would need three minutes for these, at two calls each.
func TestBacklog_IsSharedBetweenRuns(t *testing.T) {
	short.SkipOutsideCI(t, "repeats one flow many times")
	t.Parallel()
	drained, err := simulator.Backlog{Stuck: 4100, Latency: time.Second, CallsPerSecond: 1000}.Drain(t.Context())
	require.NoError(t, err)
	require.Less(t, drained.LastReturn, time.Minute)
}

func TestBacklog_OfRenewalsKeepsToItsRateAndDelaysNoNetCancel(t *testing.T) {
	short.SkipOutsideCI(t, "repeats one flow many times")
	t.Parallel()
	drained, err := simulator.Backlog{Stuck: 1, Renewals: 1600, Latency: 500 * time.Millisecond, CallsPerSecond: 100}.Drain(t.Context())
	require.NoError(t, err)
	require.Zero(t, drained.Throttled)
	require.InDelta(t, 1600.0/72, drained.LastRenewal.Seconds(), 2, "a backlog gets nine tenths of the rate")
	require.Less(t, drained.LastReturn, 65*time.Second)
}

// A run that kept its full rate would meet about 2,000 throttled charges, and take two hours.
func TestBacklog_OfRenewalsSlowsDownWhenItIsThrottled(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	drained, err := simulator.Backlog{Renewals: 800, Latency: 500 * time.Millisecond, CallsPerSecond: 40}.Drain(t.Context())
	require.NoError(t, err)
	require.Positive(t, drained.ThrottledCharges)
	require.Less(t, drained.ThrottledCharges, 50)
}
