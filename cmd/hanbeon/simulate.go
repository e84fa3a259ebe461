package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"hanbeon/simulator"
)

type simulateCmd struct {
	Payments    int    `default:"10000" help:"How many payments to simulate."`
	Subscribers int    `default:"200" help:"How many subscribers to follow for two years each."`
	Restores    int    `help:"Instead, play this many worlds whose table is restored from a backup."`
	Cash        int    `help:"Instead, play this many worlds with cash receipts and escrow."`
	Seed        uint64 `default:"1" help:"The same seed gives the same run, call for call."`
	World       *int   `help:"Play only this world of the seed, as a violation names it. For a subscriber world, add --payments 0. For a restore world, add --restores 1, and for a cash world, --cash 1."`
	Naive       bool   `help:"For the payments, play only the worlds whose operators know nothing but what a case shows."`
	Exhaustive  bool   `help:"Instead, enumerate every fault at every call of prepare, confirm, net-cancel, refund, receipt, delivery, charge, renewal, change of plan and retry, singly and in pairs."`
	JSON        bool   `help:"Print JSON, for scripts."`
}

func (cmd simulateCmd) Run(ctx context.Context, c *terminal) error {
	if min(cmd.Payments, cmd.Subscribers, cmd.Restores, cmd.Cash) < 0 || cmd.Payments+cmd.Subscribers+cmd.Restores+cmd.Cash == 0 || cmd.World != nil && *cmd.World < 0 {
		return usageError{errors.New("--payments, --subscribers, --restores, --cash and --world must be at least 0, with something to simulate")}
	}
	// The live heap is small, so at its default setting the garbage collector would run all the time.
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	if cmd.Exhaustive {
		return cmd.enumerate(ctx, c)
	}
	if cmd.Restores > 0 {
		return cmd.playWorlds(ctx, c, cmd.Restores, simulator.RestoreWorld, simulator.RunRestores)
	}
	if cmd.Cash > 0 {
		return cmd.playWorlds(ctx, c, cmd.Cash, simulator.CashWorld, simulator.RunCash)
	}

	started := time.Now()
	var report simulator.Report
	switch {
	case cmd.World != nil && cmd.Payments > 0:
		report = simulator.World(cmd.Seed, *cmd.World, cmd.Payments)
	case cmd.World != nil:
		report = simulator.SubscriberWorld(cmd.Seed, *cmd.World, cmd.Subscribers)
	default:
		bar := c.progress(cmd.Payments+cmd.Subscribers, "simulating")
		advance := func(n int) { _ = bar.Add(n) }
		run := simulator.Run
		if cmd.Naive {
			run = simulator.RunNaive
		}
		if report = run(ctx, cmd.Seed, cmd.Payments, advance); report.Violation == nil {
			report.Add(simulator.RunSubscribers(ctx, cmd.Seed, cmd.Subscribers, advance))
		}
		_ = bar.Finish()
	}
	if cmd.JSON {
		return errors.Join(printJSON(c.out, report), conclude(ctx, io.Discard, report.Violation))
	}

	rows := [][]string{
		{"Payments", grouped(report.Payments)}, {"Subscribers", grouped(report.Subscribers)}, {"Calls", grouped(report.Calls)}, {"Seed", fmt.Sprint(cmd.Seed)},
		{"Digest", fmt.Sprintf("%016x", report.Digest)}, {"Time", time.Since(started).Round(100 * time.Millisecond).String()},
	}
	rows = slices.Concat(rows, section("Faults injected", report.Faults), section("Orders at rest", report.Orders),
		section("Attempts at rest", report.Attempts), section("Paid, by gateway", report.Paid),
		section("Acts of the operators", report.Operator),
		[][]string{{"", ""}, {"Cases resolved", grouped(report.Resolved)}, {"Bank transfers", grouped(report.Transfers)}},
		section("Cases read by the naive operators", report.Situations), section("Findings of the naive operators", report.Findings),
		section("Acts of subscribers", report.Members), section("Subscriptions ended", report.Endings), section("Periods", report.Periods),
		section("Rules of subscriptions met", report.Rules), section("Checks of the books", report.Books),
		section("Alarms, each with a confirmed cause", report.Alarms), section("Known limits met", report.Limits))
	table(c.out, rows...)
	return conclude(ctx, c.out, report.Violation)
}

// playWorlds plays the restore worlds or the cash worlds.
func (cmd simulateCmd) playWorlds(
	ctx context.Context, c *terminal, worlds int, playOne func(uint64, int) simulator.Report, playAll func(context.Context, uint64, int, func(int)) simulator.Report,
) error {
	var report simulator.Report
	if cmd.World != nil {
		report = playOne(cmd.Seed, *cmd.World)
	} else {
		bar := c.progress(worlds, "simulating")
		report = playAll(ctx, cmd.Seed, worlds, func(n int) { _ = bar.Add(n) })
		_ = bar.Finish()
	}
	if cmd.JSON {
		return errors.Join(printJSON(c.out, report), conclude(ctx, io.Discard, report.Violation))
	}
	rows := [][]string{{"Calls", grouped(report.Calls)}, {"Seed", fmt.Sprint(cmd.Seed)}, {"Digest", fmt.Sprintf("%016x", report.Digest)}}
	for _, counts := range [][][]string{section("Restores", report.Restores), section("Receipts and escrows", report.Cash)} {
		if heading := counts[1]; len(counts) > 2 {
			heading[1] = "" // these counts are of different things, so their total means nothing
			rows = append(rows, counts...)
		}
	}
	table(c.out, slices.Concat(rows, section("Faults injected", report.Faults), section("Acts of subscribers", report.Members),
		section("Acts of the operators", report.Operator), section("Cases that reached a person", report.Alarms), section("Known limits met", report.Limits))...)
	return conclude(ctx, c.out, report.Violation)
}

func section[K ~string](title string, counts map[K]int) [][]string {
	rows := [][]string{{"", ""}, {title, grouped(total(counts))}}
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		rows = append(rows, []string{"  " + string(key), grouped(counts[key])})
	}
	return rows
}

func total[K comparable](counts map[K]int) (sum int) {
	for _, n := range counts {
		sum += n
	}
	return sum
}

func (cmd simulateCmd) enumerate(ctx context.Context, c *terminal) error {
	rows, reports := [][]string{{"FLOW", "GATEWAY", "RUNS", "CALLS", "ALARMS"}}, map[string]simulator.Report{}
	var violation *simulator.Violation
	flows := simulator.Flows()
	bar := c.progress(len(flows), "enumerating")
	for _, flow := range flows {
		report := flow.Enumerate(ctx, 2, func(int) {})
		_ = bar.Add(1)
		reports[flow.Name+" on "+flow.Gateway] = report
		rows = append(rows, []string{flow.Name, flow.Gateway, grouped(report.Payments), grouped(report.Calls), grouped(total(report.Alarms))})
		if violation = report.Violation; violation != nil {
			break
		}
	}
	_ = bar.Finish()
	if cmd.JSON {
		return errors.Join(printJSON(c.out, reports), conclude(ctx, io.Discard, violation))
	}
	table(c.out, rows...)
	return conclude(ctx, c.out, violation)
}

func conclude(ctx context.Context, w io.Writer, violation *simulator.Violation) error {
	switch {
	case violation != nil:
		fmt.Fprintf(w, "\n%s\n", violation)
		return errFound
	case ctx.Err() != nil:
		return errors.New("interrupted before the end")
	}
	fmt.Fprintln(w, "\nNo violation of G1 to G11.")
	return nil
}
