// Bench measures hanbeon, beside a Node handler on AWS Powertools idempotency,
// and prints the figures of docs/performance.md. Run it from the project's
// root, on Linux, with Node and npm installed. Name parts to run only those:
//
//	go run ./bench [flags] [peer] [features] [writes] [account] [drain] [renewals] [processor] [joins] [restore] [import] [subscriptions] [idle] [console] [load] [statement]
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"os/signal"
	"slices"
)

var parts = []struct {
	name string
	run  func(context.Context)
}{
	{"peer", besidePeer}, {"features", timeFeatures}, {"writes", writeUnits}, {"account", waitingAccount}, {"drain", drain}, {"renewals", renewals},
	{"processor", renewalProcessorTime}, {"joins", burstOfJoins}, {"restore", restoreLostPayments},
	{"import", importMembers}, {"subscriptions", idleBesideSubscriptions}, {"idle", idleAndAudit}, {"console", consoleCalls}, {"load", load}, {"statement", monthlyStatement},
}

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ran := false
	for _, part := range parts {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), part.name) {
			fmt.Printf("\n== %s\n", part.name)
			part.run(ctx)
			ran = true
		}
	}
	check(ran, "the parts are peer, features, writes, account, drain, renewals, processor, joins, restore, import, subscriptions, idle, console, load and statement")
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
