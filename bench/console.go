package main

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

var mostOrders = flag.Int("orders", 100_000, "the larger of the two tables in the part console")

var consolePages = []struct{ name, path, shows string }{
	{"home", "", "순매출"},
	{"search by amount", "/search?q=15,000", "15,000원"},
	{"by customer", "/search?q=member-1", "15,000원"},
	{"by buyer", "/search?q=" + sampleBuyer.Phone, "홍*동"},
	{"for nothing", "/search?q=nothing", "찾지 못했습니다"},
	{"refunds", "/refunds?from=yesterday", "1,000원"},
	{"failures", "/failures", "REJECT_CARD_PAYMENT"},
	{"filtered failures", "/failures?method=unknown", "REJECT_CARD_PAYMENT"},
}

// troubleEvery is how many orders there are to each one that has a buyer, a decline and a refund. The smaller table then
// has enough of those to fill every page.
const troubleEvery = 4

// seedTrouble stores orders that name a buyer, and were declined, paid and partly refunded.
func (r *rig) seedTrouble(ctx context.Context, from, to int) {
	now := time.Now().Add(-5 * time.Minute)
	buyer := payment.Contact(sampleBuyer).Conceal(sandbox.BuyerKey)
	clock.Real{}.Each(to-from, 4, func(i int) {
		i += from
		terms := payment.Terms{Reference: fmt.Sprint("trouble-", i), Name: "한라봉 5kg", Amount: 42_000, Lifetime: time.Hour, Buyer: buyer}
		order := payment.NewOrder(terms, payment.NewOrderNo("TROUBLE", now.Add(-time.Duration(i>>16)*time.Hour), uint16(i)), "ct_", now)
		declined, paid := order.OrderNo+"_1", order.OrderNo+"_2"
		order.Attempts = []payment.Attempt{
			{PGOrderID: declined, Gateway: toss.Name, Status: payment.AttemptFailed, StartedAt: now, Failure: &apperr.Reason{Code: "REJECT_CARD_PAYMENT"}},
			{PGOrderID: paid, Gateway: toss.Name, Status: payment.AttemptCompleted, StartedAt: now},
		}
		order.Refunds = []payment.Refund{{RefundID: "r1", PGOrderID: paid, Status: payment.RefundCompleted, Source: payment.SourceManual, Amount: 1000, RefundedAt: now}}
		order.Version = 1
		try(testkit.TablesOver(r.store).Orders.Commit(ctx, engine.Write[*payment.Order]{Record: order}))
	})
}

// consoleCalls counts the store calls of the home page, of searches and of lists, and fails if they grow with the table.
func consoleCalls(ctx context.Context) {
	r := newRig(ctx, sandbox.Options{NoWebhooks: true}, nil, nil)
	defer r.Close()
	browser := http.Client{Jar: must(cookiejar.New(nil))}
	open := func(address string) (text, arrivedAt string) { return openPage(ctx, &browser, address) }
	_, provider := open(r.URL + "/console/sign-in/start")
	open(provider + "&email=" + sandbox.AccountOf(actor.Viewer))

	open(r.URL + "/console") // a process reads the count of shards once
	var first []int64
	stored := 0
	for _, orders := range []int{1000, *mostOrders} {
		r.seed(ctx, stored, orders, true)
		r.seedTrouble(ctx, stored/troubleEvery, orders/troubleEvery)
		stored = orders
		var calls []int64
		fmt.Printf("%6d orders:", orders)
		for _, page := range consolePages {
			r.calls.Store(0)
			text, _ := open(r.URL + "/console" + page.path)
			calls = append(calls, r.calls.Load())
			check(strings.Contains(text, page.shows), "%q does not show %q", page.path, page.shows)
			fmt.Printf(" %s %d;", page.name, r.calls.Load())
		}
		fmt.Println()
		check(first == nil || slices.Equal(first, calls), "the calls grew with the table")
		first = calls
	}
}
