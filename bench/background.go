package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"hanbeon/sandbox"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/gateway/toss"
	"hanbeon/simulator"
	"hanbeon/tests/testkit"
)

// drainStuckAttempts runs on the simulator's clock and memory store, because the emulator would be the limit. So does drainRenewals.
func drainStuckAttempts(ctx context.Context) {
	drained := must(simulator.Backlog{Stuck: 100_000, Latency: 200 * time.Millisecond, CallsPerSecond: 1000}.Drain(ctx))
	fmt.Printf("100,000 stuck attempts: each returned once in %s; %d calls met 429\n", drained.LastReturn.Round(time.Second), drained.Throttled)
	check(drained.LastReturn < 5*time.Minute, "that is over five minutes")
}

func drainRenewals(ctx context.Context) {
	drained := must(simulator.Backlog{Stuck: 1, Renewals: 100_000, Latency: 500 * time.Millisecond, CallsPerSecond: 100}.Drain(ctx))
	fmt.Printf("100,000 renewals: each charged once in %s; %d calls met 429; a stuck attempt was returned %s after STUCK_AFTER\n",
		drained.LastRenewal.Round(time.Second), drained.Throttled, drained.LastReturn.Round(time.Second))
	check(drained.LastRenewal < 25*time.Minute && drained.LastReturn < 65*time.Second, "that is too late")

	drained = must(simulator.Backlog{Stuck: 1000, Renewals: 10_000, Latency: 500 * time.Millisecond, CallsPerSecond: 100}.Drain(ctx))
	fmt.Printf("10,000 renewals beside 1,000 stuck attempts: each charged once in %s; %d charges met 429\n", drained.LastRenewal.Round(time.Second), drained.ThrottledCharges)
}

// idleBesideSubscriptions fails if a run with nothing due costs more as the subscriptions grow.
func idleBesideSubscriptions(ctx context.Context) {
	r := newRig(ctx, sandbox.Options{NoWebhooks: true}, nil, nil)
	defer r.Close()
	type callCounts struct{ reconcile, billing int64 }
	idle := func() (calls callCounts) {
		r.calls.Store(0)
		check(must(r.Reconcile()).Due == 0, "the run was not idle")
		calls.reconcile = r.calls.Swap(0)
		try(r.Bill())
		calls.billing = r.calls.Load()
		return calls
	}
	idle() // a warm-up: only a process's first run reads the count of shards
	withNone, stored := idle(), 0
	at := clock.Moment{Timing: clock.DefaultTiming(), Now: time.Now()}
	card := &billing.Card{CardState: billing.CardState{Status: billing.CardActive, CustomerID: "member"}}
	terms := billing.Terms{Plan: billing.Plan{Price: billing.Price{Amount: price}, Interval: billing.Monthly}, StartsAt: at.Now.AddDate(0, 1, 0)}
	for _, subscriptions := range []int{100, 100_000} {
		clock.Real{}.Each(subscriptions-stored, 4, func(int) {
			s := must(billing.NewSubscription(terms, billing.SubscriptionPrefix+rand.Text(), card, at))
			s.Version = 1
			try(testkit.TablesOver(r.store).Subscriptions.Commit(ctx, engine.Write[*billing.Subscription]{Record: s}))
		})
		calls := idle()
		fmt.Printf("%6d subscriptions that are not due: reconcile makes %d calls, and billing %d\n", subscriptions, calls.reconcile, calls.billing)
		check(calls == withNone, "the calls grew with the table")
		stored = subscriptions
	}
}

// idleAndAudit fills a table with settled orders, and then audits them with the real binary.
func idleAndAudit(ctx context.Context) {
	r := newRig(ctx, sandbox.Options{NoWebhooks: true}, nil, nil)
	defer r.Close()
	must(r.Reconcile()) // a warm-up: only a process's first run reads the count of shards
	stored := 0
	for _, settled := range []int{1000, *mostOrders} {
		r.seedPaid(ctx, stored, settled)
		stored = settled
		r.calls.Store(0)
		check(must(r.Reconcile()).Due == 0, "the run was not idle")
		fmt.Printf("%6d settled orders: an idle run makes %d calls\n", settled, r.calls.Load())
	}

	c := newCloud(ctx, r, toss.Name)
	defer c.close()
	function := c.startFunction(ctx, "audit")
	defer function.Stop()
	day := clock.DayOf(time.Now())
	var answer []byte
	took := processorTimeFor(function.PID(), func() { answer = must(function.Invoke(fmt.Appendf(nil, `{"day":%q}`, day))) })
	result := must(audit.Archive{Documents: testkit.TablesOver(r.store)}.Result(ctx, day))
	check(result != nil && result.Status == audit.Clean, "the audit answered %s, and found %+v", answer, result)
	fmt.Printf("audit of %d movements: %.1f s of processor time, %.0f MiB\n", result.Gateways[0].Matched, took/1000, peakMiBOf(function.PID()))
}
