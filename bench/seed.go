package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
)

var sampleBuyer = wire.Buyer{Name: "홍길동", Phone: "010-0000-1234", Email: "gildong@example.com"}

// seedOrderNo returns the i-th order number. One second has only 65,536 numbers, so later orders are dated earlier.
func seedOrderNo(prefix string, now time.Time, i int) string {
	return payment.NewOrderNo(prefix, now.Add(-time.Duration(i>>16)*time.Hour), uint16(i))
}

// seedPaid stores the orders from..to as paid five minutes ago, and charges them at the gateway.
func (r *rig) seedPaid(ctx context.Context, from, to int) {
	at := clock.Moment{Timing: clock.DefaultTiming(), Now: time.Now().Add(-5 * time.Minute)}
	// An attempt with no keys counts as the first release's, and a statement would then write its index entries again.
	config := r.Settings.Gateways[toss.Name]
	keys := payment.KeysOf(config.ClientKey, config.SecretKey, false)
	clock.Real{}.Each(to-from, 4, func(i int) {
		i += from
		terms := payment.Terms{Reference: fmt.Sprint(i), CustomerID: fmt.Sprint("member-", i%10), Name: "제주 감귤 3kg", Amount: price, Lifetime: time.Hour}
		order := payment.NewOrder(terms, seedOrderNo("SHOP", at.Now, i), "ct_", at.Now)
		id := order.OrderNo + "_1"
		key := r.toss.Authenticate(fakepg.Purchase{OrderID: id, Amount: price}).Key
		charge := must(r.toss.Approve(key, id, price))
		try(order.Prepare(toss.Name, false, "", at))
		try(order.Start(id, key, keys, at))
		order.Observe(id, payment.Observation{AskedAt: at.Now, Answer: payment.Answer{Verdict: payment.Found, Payment: payment.Snapshot{
			PGOrderID: id, PaymentKey: key, State: payment.StateCharged, Amount: price, Balance: price, ApprovedAt: charge.PaidAt,
		}}}, at)
		order.Version = 1
		claim := &engine.Claim{Key: orders.PaymentKeyClaims(toss.Name, key)[0], Holder: id}
		try(testkit.TablesOver(r.store).Orders.Commit(ctx, engine.Write[*payment.Order]{Record: order, Options: engine.Options{Claim: claim}}))
	})
}

// troubleEvery is the number of plain paid orders for each order that [rig.seedTrouble] stores. With this share, even
// a small table has enough declines and refunds to fill a page of each list.
const troubleEvery = 4

// seedTrouble stores orders that name a buyer, and were declined, paid and partly refunded.
func (r *rig) seedTrouble(ctx context.Context, from, to int) {
	now := time.Now().Add(-5 * time.Minute)
	buyer := payment.Contact(sampleBuyer).Conceal(sandbox.BuyerKey)
	clock.Real{}.Each(to-from, 4, func(i int) {
		i += from
		terms := payment.Terms{Reference: fmt.Sprint("trouble-", i), Name: "한라봉 5kg", Amount: 42_000, Lifetime: time.Hour, Buyer: buyer}
		order := payment.NewOrder(terms, seedOrderNo("TROUBLE", now, i), "ct_", now)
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

// savedCards registers n cards, and returns their ids.
func (r *rig) savedCards(ctx context.Context, n int) []string {
	ids := make([]string, n)
	clock.Real{}.Each(n, 4, func(i int) {
		var card wire.Card
		must(r.shop.Do(ctx, http.MethodPost, "/cards", map[string]any{"reference": rand.Text(), "customerId": rand.Text()[:12]}, &card))
		fields := map[string]any{"authKey": r.toss.AuthorizeCard(card.Window.CustomerKey, fakepg.Card).AuthKey, "customerKey": card.Window.CustomerKey}
		must(r.shop.Do(ctx, http.MethodPost, "/cards/"+card.CardID+"/confirm", fields, &card))
		ids[i] = card.CardID
	})
	return ids
}
