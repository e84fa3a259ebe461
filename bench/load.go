package main

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"hanbeon/sandbox"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

// load keeps a sandbox as busy as it can be. Every tenth buyer double-clicks.
func load(ctx context.Context) {
	const duration, buyers = time.Minute, 32
	keepConnections(2 * buyers)
	r := newRig(ctx, sandbox.Options{ReconcileEvery: 10 * time.Second}, nil, nil)
	defer r.Close()

	var (
		mu        sync.Mutex
		orderNos  []string
		latencies []float64
		conflicts int
	)
	start := time.Now()
	clock.Real{}.Each(buyers, buyers, func(int) {
		for n := 1; time.Since(start) < duration; n++ {
			c, clicks := r.newCheckout(ctx), 1
			if n%10 == 0 {
				clicks = 2
			}
			clock.Real{}.Each(clicks, clicks, func(click int) {
				sent := time.Now()
				resp := r.confirmAsBuyer(ctx, c)
				check(resp.Status == http.StatusOK || clicks == 2 && resp.Status == http.StatusConflict, "confirm answered %s", resp)
				mu.Lock()
				defer mu.Unlock()
				if latencies = append(latencies, millis(time.Since(sent))); click == 0 {
					orderNos = append(orderNos, c.orderNo)
				}
				if !resp.Final() {
					conflicts++
				}
			})
		}
	})
	elapsed := time.Since(start)

	held := map[string]int64{}
	for _, entry := range r.toss.Entries("") {
		orderNo, _ := payment.OrderNoOf(entry.OrderID)
		held[orderNo] += entry.Amount
	}
	check(len(r.toss.Entries("")) == len(orderNos), "the ledger has %d entries for %d orders", len(r.toss.Entries("")), len(orderNos))
	mismatches := 0
	for _, orderNo := range orderNos {
		var order wire.Order
		must(r.shop.Do(ctx, http.MethodGet, "/orders/"+orderNo, nil, &order))
		if order.Status != payment.OrderPaid || held[orderNo] != price {
			mismatches++
		}
	}
	fmt.Printf("%d payments, %.0f a second; confirm p50 %.1f ms, p99 %.1f ms; %d clicks got 409; %d mismatches with the ledger\n",
		len(orderNos), float64(len(orderNos))/elapsed.Seconds(), median(latencies), percentile(latencies, 0.99), conflicts, mismatches)
	check(mismatches == 0, "the record and the ledger differ")
}
