// Bench measures hanbeon, beside a Node handler on AWS Powertools idempotency,
// and prints the figures of docs/performance.md. Run it from the project's
// root, on Linux, with Node and npm installed. Name parts to run only those, as in
// `go run ./bench peer features`. An unknown name prints the list of parts.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"os/signal"
	"slices"
	"strings"
)

var parts = map[string]func(context.Context){
	"peer":          besidePeer,
	"features":      timeFeatures,
	"restore":       restoreLostPayments,
	"writes":        writeUnits,
	"statement":     monthlyStatement,
	"import":        importMembers,
	"drain":         drainStuckAttempts,
	"renewals":      drainRenewals,
	"joins":         burstOfJoins,
	"processor":     renewalProcessorTime,
	"subscriptions": idleBesideSubscriptions,
	"idle":          idleAndAudit,
	"console":       consoleCalls,
	"load":          load,
}

func main() {
	flag.Parse()
	all, chosen := slices.Sorted(maps.Keys(parts)), flag.Args()
	if len(chosen) == 0 {
		chosen = all
	}
	if slices.ContainsFunc(chosen, func(name string) bool { return parts[name] == nil }) {
		fmt.Fprintln(os.Stderr, "the parts are", strings.Join(all, ", "))
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	for _, name := range chosen {
		fmt.Printf("\n== %s\n", name)
		parts[name](ctx)
	}
}

// A benchmark that went wrong has no figure to give, so these panic.

func must[T any](value T, err error) T {
	try(err)
	return value
}

func try(err error) { check(err == nil, "%v", err) }

func check(ok bool, format string, args ...any) {
	if !ok {
		panic(fmt.Sprintf(format, args...))
	}
}

func percentile[T cmp.Ordered](values []T, p float64) T {
	return slices.Sorted(slices.Values(values))[int(math.Ceil(p*float64(len(values))))-1]
}

func median[T cmp.Ordered](values []T) T { return percentile(values, 0.5) }
