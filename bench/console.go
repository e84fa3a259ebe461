package main

import (
	"context"
	"flag"
	"fmt"
	"slices"

	"hanbeon/sandbox"
	"hanbeon/shared/base/actor"
)

var mostOrders = flag.Int("orders", 10_000, "the larger of the two tables in the parts console and idle")

// consolePage is a page of the console, and a text that it must show.
type consolePage struct{ name, path, shows string }

// consoleLists are the pages that draw on all orders.
var consoleLists = []consolePage{
	{"Home", "", "순매출"},
	{"Search by amount", "/search?q=15,000", "15,000원"},
	{"Search by customer", "/search?q=member-1", "15,000원"},
	{"Search by buyer", "/search?q=" + sampleBuyer.Phone, "홍*동"},
	{"Search with no result", "/search?q=nothing", "찾지 못했습니다"},
	{"List refunds", "/refunds?from=yesterday", "1,000원"},
	{"List failures", "/failures", "REJECT_CARD_PAYMENT"},
	{"List failures of one method", "/failures?method=unknown", "REJECT_CARD_PAYMENT"},
}

// consoleCalls counts the store calls of the home page, of searches and of lists, and fails if they grow with the table.
func consoleCalls(ctx context.Context) {
	r := newRig(ctx, sandbox.Options{NoWebhooks: true}, nil, nil)
	defer r.Close()
	viewer := r.signIn(ctx, sandbox.AccountOf(actor.Viewer))

	viewer.open(ctx, r.URL+"/console", "순매출") // warm up: only a process's first request reads the number of shards
	var first []int64
	stored := 0
	for _, orders := range []int{1000, *mostOrders} {
		r.seedPaid(ctx, stored, orders)
		r.seedTrouble(ctx, stored/troubleEvery, orders/troubleEvery)
		stored = orders
		var calls []int64
		fmt.Printf("%6d orders:", orders)
		for _, page := range consoleLists {
			r.calls.Store(0)
			viewer.open(ctx, r.URL+"/console"+page.path, page.shows)
			calls = append(calls, r.calls.Load())
			fmt.Printf(" %s %d;", page.name, r.calls.Load())
		}
		fmt.Println()
		check(first == nil || slices.Equal(first, calls), "the calls grew with the table")
		first = calls
	}
}
