package simulator_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/simulator"
)

func quiet(int) {}

func holds(t *testing.T, report simulator.Report) {
	t.Helper()
	if report.Violation != nil {
		t.Fatal(report.Violation)
	}
}

func TestRun(t *testing.T) {
	t.Parallel()
	report := simulator.Run(t.Context(), 1, 3000, quiet)
	holds(t, report)
	require.Equal(t, 3000, report.Payments)
	// A run in which little happens would prove little.
	require.Len(t, report.Faults, 18)
	for _, status := range []string{"PAID", "PARTIALLY_REFUNDED", "REFUNDED", "CANCELED", "EXPIRED"} {
		require.Greater(t, report.Orders[status], 30, status)
	}
	require.Greater(t, report.Attempts["NET_CANCELED"], 100)
}

func TestRun_ASeedReproducesIt(t *testing.T) {
	t.Parallel()
	first := simulator.Run(t.Context(), 5, 260, quiet)
	require.Equal(t, first, simulator.Run(t.Context(), 5, 260, quiet))
	require.NotEqual(t, first.Digest, simulator.Run(t.Context(), 6, 260, quiet).Digest)
}

// These worlds each found a fault. A change to the calls that the code makes
// reshuffles them, so tests/ holds each fault as a scenario too.
func TestWorld_ThatOnceFailed(t *testing.T) {
	t.Parallel()
	for name, world := range map[string][2]int{
		"one sum of stray money had two cases":                        {2, 17},
		"Toss forgot a 5xx and paid a refund twice":                   {2, 105},
		"the same, after the refund had completed":                    {3, 865},
		"a refund was paid between an undone deposit and another one": {2, 1062},
	} {
		t.Run(name, func(t *testing.T) { holds(t, simulator.World(uint64(world[0]), world[1], 25)) })
	}
}

// The pairs are left to `hanbeon simulate --exhaustive`, which CI runs.
func TestEverySingleFault(t *testing.T) {
	t.Parallel()
	for _, flow := range simulator.Flows() {
		report := flow.Enumerate(t.Context(), 1, quiet)
		holds(t, report)
		require.Greater(t, report.Payments, 50, flow)
		require.Empty(t, report.Alarms, flow)
	}
}
