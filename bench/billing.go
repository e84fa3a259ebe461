package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit/fakeaws"
)

// join starts a subscription whose first charge is due at once.
func (r *rig) join(ctx context.Context, cardID string) {
	terms := map[string]any{"reference": rand.Text(), "cardId": cardID, "amount": price, "orderName": "감귤 클럽 월 회비", "interval": "month"}
	must(r.shop.Do(ctx, http.MethodPost, "/subscriptions", terms, new(wire.Subscription)))
}

// renewalProcessorTime measures the billing binary's own processor time, which limits BillingRate.
func renewalProcessorTime(ctx context.Context) {
	const runs, renewals = 5, 600
	r := newRig(ctx, sandbox.Options{NoStream: true, NoWebhooks: true}, nil, nil)
	defer r.Close()
	c := newCloud(ctx, r, toss.Name)
	defer c.close()
	// With a receiver, each event is also queued. Dispatch would post it, so nothing is sent to this address.
	c.env["BILLING_RATE"], c.env["EVENTS_URL"] = strconv.Itoa(fakeaws.Template().Parameters["BillingRate"].MaxValue), r.URL+"/events"
	function := c.startFunction(ctx, "billing")
	defer function.Stop()

	var each []float64
	for run := 1; run <= runs; run++ {
		cards := r.savedCards(ctx, renewals)
		clock.Real{}.Each(renewals, 4, func(i int) { r.join(ctx, cards[i]) })
		took := processorTimeFor(function.PID(), func() { must(function.Invoke([]byte("{}"))) })
		check(len(r.toss.Entries("")) == run*renewals, "the ledger has %d charges after run %d", len(r.toss.Entries("")), run)
		each = append(each, took/renewals)
	}
	fmt.Printf("processor time of the billing binary for each of %d renewals: median %.2f ms of %.2f; %.1f DynamoDB calls each; %.0f MiB\n",
		renewals, median(each), each, float64(c.dynamoDB.calls.Load())/(runs*renewals), peakMiBOf(function.PID()))
}

// burstOfJoins fails if Lambda would throttle anything while a burst of joins is being charged, in an account with
// a small quota. A buyer pays all the while.
func burstOfJoins(ctx context.Context) {
	const joins, callers, quota = 10_000, 16, 40
	keepConnections(2 * callers)
	r := newRig(ctx, sandbox.Options{ReconcileEvery: time.Minute, NoWebhooks: true, Concurrency: quota}, nil, nil)
	defer r.Close()
	cards := r.savedCards(ctx, joins/10)
	r.toss.Inject(fakepg.Fault{Kind: fakepg.Late, Op: fakepg.OpCharge, Times: fakepg.Always, DelayMS: 500})

	confirms := 0
	var joining sync.WaitGroup
	joining.Go(func() { clock.Real{}.Each(joins, callers, func(i int) { r.join(ctx, cards[i%len(cards)]) }) })
	for start := time.Now(); len(r.toss.Entries(""))-confirms < joins; time.Sleep(200 * time.Millisecond) {
		check(time.Since(start) < 15*time.Minute && ctx.Err() == nil, "the joins were not all charged")
		resp := r.confirmAsBuyer(ctx, r.newCheckout(ctx))
		check(resp.Status == http.StatusOK, "confirm answered %s", resp)
		confirms++
	}
	joining.Wait()
	r.Wait()
	check(len(r.toss.Entries("")) == joins+confirms, "a join was charged twice")

	throttles := 0
	for _, f := range fakeaws.Template().Functions {
		for _, by := range []sandbox.Trigger{sandbox.ByAPI, sandbox.ByStream, sandbox.ByEvent} {
			throttles += r.Usage(f.Name, by).Throttles
		}
	}
	runs := r.Usage("billing", sandbox.ByEvent).Peak
	fmt.Printf("%d joins under a quota of %d: at most %d billing runs and %d of dispatch at once; %d confirms; %d throttles\n",
		joins, quota, runs, r.Usage("dispatch", sandbox.ByStream).Peak, confirms, throttles)
	const scheduledRuns = 3 // billing's timeout is three minutes
	check(throttles == 0 && runs <= autopay.PromptRuns+scheduledRuns, "the burst took too many invocations")
}
