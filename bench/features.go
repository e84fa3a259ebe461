package main

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"

	"hanbeon/sandbox"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway/kakaopay"
	"hanbeon/shared/gateway/nicepay"
	"hanbeon/shared/gateway/toss"
)

var (
	smallStack = flag.Int("small", 300, "the paid orders of the smaller stack in the parts features and restore; the larger has ten times as many")
	rounds     = flag.Int("rounds", 7, "how often the part features uses each feature")
)

// tour uses each feature of one stack as its users would.
type tour struct {
	*meteredStack
	// buyer is the browser of buyers and members. The trainee needs approval for a large refund.
	buyer, finance, trainee *browser

	// features lists the keys of samples, in the order of their first use.
	features []feature
	samples  map[feature][]cost
}

// feature names a row of the table.
type feature struct{ through, name string }

// timeFeatures prints what each feature costs on a small stack, and on one ten times larger.
func timeFeatures(ctx context.Context) {
	buildNodePrograms(ctx)
	small := newTour(ctx, *smallStack)
	defer small.close()
	large := newTour(ctx, 10**smallStack)
	defer large.close()
	for round := range *rounds + 1 {
		for _, t := range []*tour{small, large} {
			t.useEverything()
			if round == 0 { // the functions were cold
				t.features, t.samples = nil, map[feature][]cost{}
			}
		}
	}
	fmt.Println("| Interface | Feature | Functions, ms | Ten times larger | DynamoDB calls | Ten times larger | Caller, ms | Ten times larger |")
	slices.SortStableFunc(small.features, func(a, b feature) int { return strings.Compare(a.through, b.through) })
	for _, f := range small.features {
		s, l := medianCost(small.samples[f]), medianCost(large.samples[f])
		fmt.Printf("| %s | %s | %.1f | %.1f | %.0f | %.0f | %.1f | %.1f |\n", f.through, f.name, s.functions, l.functions, s.calls, l.calls, s.caller, l.caller)
	}
}

func medianCost(samples []cost) cost {
	var functions, caller, calls []float64
	for _, sample := range samples {
		functions, caller, calls = append(functions, sample.functions), append(caller, sample.caller), append(calls, sample.calls)
	}
	return cost{median(functions), median(caller), median(calls)}
}

// newTour starts a stack with that many paid orders, a quarter as many with trouble, and a tenth as many members.
func newTour(ctx context.Context, orders int) *tour {
	t := &tour{meteredStack: newMeteredStack(ctx, nil), buyer: new(browser), samples: map[feature][]cost{}}
	t.seedPaid(ctx, 0, orders)
	t.seedTrouble(ctx, 0, orders/troubleEvery)
	cards := t.savedCards(ctx, orders/10)
	clock.Real{}.Each(len(cards), 4, func(i int) { t.post("/subscriptions", subscriptionPaidFor(cards[i], 20), new(object)) })
	t.deploy(toss.Name, nicepay.Name, kakaopay.Name)
	t.finance, t.trainee = t.signIn(ctx, sandbox.AccountOf(actor.Finance)), t.signIn(ctx, sandbox.LimitedAccount)
	return t
}

// useEverything is one round of the tour.
func (t *tour) useEverything() {
	t.runSchedules()
	orderNo := t.usePayments()
	t.useOtherGateways()
	t.useVirtualAccount()
	t.useEscrow()
	subscriptionID := t.useSubscriptions()
	t.useRetry()
	t.useLists()
	t.useGatewayPause()
	t.useHostedCheckout()
	t.useHostedJoin()
	t.useMembersPage(subscriptionID)
	t.useCommandLine(orderNo)
	t.useConsolePages(orderNo, subscriptionID)
	t.useConsoleForms()
	t.usePackage(orderNo)
}

// runSchedules does the work of each minute, without which the doctor would fail and the console would show no sales.
func (t *tour) runSchedules() {
	must(t.Reconcile())
	try(t.CountSales())
	t.Wait()
}

// step measures one use of a feature.
func (t *tour) step(through, name string, use func()) {
	t.record(feature{through, name}, t.measure(use))
}

func (t *tour) record(f feature, sample cost) {
	if t.samples[f] == nil {
		t.features = append(t.features, f)
	}
	t.samples[f] = append(t.samples[f], sample)
}
