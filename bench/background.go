package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/host"
	"hanbeon/shared/orders"
	"hanbeon/shared/payment"
	"hanbeon/shared/timing"
	"hanbeon/tests/testkit"
)

// seed stores orders from..to as charged five minutes ago: paid, or else stuck.
func (r *rig) seed(ctx context.Context, from, to int, paid bool) {
	at := timing.Moment{Config: timing.Default(), Now: time.Now().Add(-5 * time.Minute)}
	host.Real{}.Each(to-from, 4, func(i int) {
		i += from
		terms := payment.Terms{Reference: fmt.Sprint(i), CustomerID: fmt.Sprint("member-", i%10), Name: "제주 감귤 3kg", Amount: price, Lifetime: time.Hour}
		order := payment.NewOrder(terms, payment.NewOrderNo("SHOP", at.Now.Add(-time.Duration(i>>16)*time.Hour), uint16(i)), "ct_", at.Now)
		id := order.OrderNo + "_1"
		key := r.toss.Authenticate(fakepg.Purchase{OrderID: id, Amount: price}).Key
		charge := must(r.toss.Approve(key, id, price))
		try(order.Prepare(toss.Name, false, "", at))
		try(order.Start(id, key, payment.Keys{}, at))
		if paid {
			order.Observe(id, payment.Observation{AskedAt: at.Now, Answer: payment.Answer{Verdict: payment.Found, Payment: payment.Snapshot{
				PGOrderID: id, PaymentKey: key, State: payment.StateCharged, Amount: price, Balance: price, ApprovedAt: charge.PaidAt,
			}}}, at)
		}
		order.Version = 1
		claim := &engine.Claim{Key: orders.PaymentKeyClaims(toss.Name, key)[0], Holder: id}
		try(r.store.Commit(ctx, engine.Write[*payment.Order]{Record: order, Options: engine.Options{Claim: claim}}))
	})
}

// drain lets the schedule work off stuck attempts at a slow gateway with a rate limit.
func drain(ctx context.Context) {
	const latency, perSecond, maxRuns = 200 * time.Millisecond, 200, 6
	for _, stuck := range []int{1000, 10_000} {
		var throttled atomic.Int64
		toss, limit := fakepg.New(faketoss.Protocol{}, time.Now, host.Real{}.Random), rate.NewLimiter(perSecond, perSecond)
		gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if !limit.Allow() {
				throttled.Add(1)
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			time.Sleep(latency)
			toss.Handler(ctx).ServeHTTP(w, req)
		}))
		r := newRig(ctx, sandbox.Options{}, map[string]string{"TOSS_API_URL": gateway.URL}, nil)
		r.toss = toss
		r.seed(ctx, 0, stuck, false)

		var took []time.Duration
		for minute := time.Tick(time.Minute); toss.Entries("").Net() > 0 && len(took) < maxRuns; {
			if len(took) > 0 {
				<-minute
			}
			start := time.Now()
			must(r.Reconcile())
			took = append(took, time.Since(start).Round(100*time.Millisecond))
		}
		check(len(toss.Entries("")) == 2*stuck, "not every attempt was cancelled once")
		fmt.Printf("%6d stuck: %d runs %v, %.2f store calls an attempt, %d calls met 429 at %d a second\n",
			stuck, len(took), took, float64(r.calls.Load())/float64(stuck), throttled.Load(), perSecond)
		r.Close()
		gateway.Close()
	}
}

// idleAndAudit fills a table with settled orders, and then audits them with the real binary.
func idleAndAudit(ctx context.Context) {
	r := newRig(ctx, sandbox.Options{NoWebhooks: true}, nil, nil)
	defer r.Close()
	stored := 0
	for _, settled := range []int{1000, 100_000} {
		r.seed(ctx, stored, settled, true)
		stored = settled
		r.calls.Store(0)
		check(must(r.Reconcile()).Due == 0, "the run was not idle")
		fmt.Printf("%6d settled orders: an idle run makes %d calls\n", settled, r.calls.Load())
	}

	dir := must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(dir)
	function := must(testkit.StartRuntime(ctx, runtimeEmulator(ctx), sandbox.EmulatorURL(), r.environment(), nil, must(testkit.BuildBootstrap(ctx, ".", "audit", dir))))
	defer function.Stop()
	day, start := time.Now().In(payment.KST).Format(time.DateOnly), time.Now()
	must(function.Invoke(ctx, fmt.Appendf(nil, `{"day":%q}`, day)))
	result := must(audit.Archive{Documents: r.store}.Result(ctx, day))
	check(result.Status == audit.Clean, "the audit found %+v", result)
	fmt.Printf("audit of %d movements: %s, %.0f MiB\n", result.Gateways[0].Matched, time.Since(start).Round(100*time.Millisecond), peakMiB(function))
}
