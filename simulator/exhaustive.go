package simulator

import (
	"context"
	"fmt"
	"maps"
	"time"

	"hanbeon/sandbox/fakepg"
)

// This file plays each flow of flows.go with every fault at every call, singly and in pairs.

// Faults are injected only for this long. Later calls only repeat the same polling.
const (
	strikeWithin = 5 * time.Minute
	// strikeBillingWithin is long enough for the first look-up and resend after a dead sender's lease has
	// expired.
	strikeBillingWithin = 3 * time.Minute
)

// play runs the flow with the given faults, which are keyed by call number. It returns the report, and the
// calls into which a fault could be injected.
func (f Flow) play(strikes map[int]Fault) (Report, []callSite) {
	var calls []callSite
	report := playWithTimeline(fmt.Sprintf("%s on %s, faults by call %v", f.Name, f.Gateway, strikes), func(tracing bool) *world {
		w := newWorld(1, 1)
		w.tracing, w.policy, w.streamOn, w.webhookLoss = tracing, f.policy, true, 1
		g := w.gateways[f.Gateway]
		g.SetQuirks()
		s := &scriptedFaults{strikes: strikes}
		switch {
		case f.ofCash != nil:
			w.addCash().playCashFlow(f, g, s)
		case f.ofCard != nil:
			w.playCardFlow(f, s)
		default:
			w.playOrderFlow(f, g, s)
		}
		w.report.Subscribers, calls = 0, s.calls
		return w
	})
	return report, calls
}

func (w *world) playOrderFlow(f Flow, g *fakepg.Gateway, faults *scriptedFaults) {
	startFaults := func() { w.faults = faults }
	story := func() {
		s := w.createOrder(0, "")
		if f.ofOrder != nil {
			f.ofOrder(w, s, g, startFaults)
			return
		}
		f.ofSale(w, s, w.cardPayer(s, g, w.prepare(s, g)), startFaults)
	}
	w.play(func() { w.startActor(0, story) }, w.start.Add(strikeWithin))
}

func (w *world) playCardFlow(f Flow, faults *scriptedFaults) {
	story := func() { f.ofCard(w, func() { w.strikeFor(strikeBillingWithin, faults) }) }
	w.playLong(func() { w.startActor(0, story) }, w.start)
	w.report.Payments = 1
}

func (w *cashWorld) playCashFlow(f Flow, g *fakepg.Gateway, faults *scriptedFaults) {
	g.SetQuirks()
	w.run(func() {
		w.startActor(0, func() {
			s := w.createOrder(0, "")
			purchase := w.prepare(s, g).purchase(s, fakepg.Transfer)
			purchase.Escrow, purchase.EscrowProducts = f.escrowProducts > 0, f.escrowProducts
			p := g.Authenticate(purchase)
			w.authentications = append(w.authentications, &authentication{gateway: g, key: p.Key})
			w.confirmer(s, g, g.Callback(p))()
			w.sleep(2 * time.Minute)
			f.ofCash(w, s, func() { w.strikeFor(strikeWithin, faults) })
		})
		w.skipAhead(w.now.Add(day), w.actorsAreDone)
		w.settleCash()
	})
}

// strikeFor injects a script's faults from now on, for a limited time.
func (w *world) strikeFor(d time.Duration, faults *scriptedFaults) {
	w.faults = faults
	w.startActor(d, func() { w.faults = noFaults{} })
}

// Enumerate runs the flow once for every fault at every call. With depth 2, it also follows each of those with
// every fault at every later call, including the calls of the recovery. The report counts each run as one
// payment.
func (f Flow) Enumerate(ctx context.Context, depth int, progress func(int)) Report {
	total, calls := f.play(nil)
	first := plansWithOneMore(nil, 0, calls)
	found := inParallel(ctx, len(first), progress, func(i int) Report { return f.playPlan(first[i], depth) })
	total.Add(found)
	return total
}

// faultPlan is a set of faults by call number. from is the number of the first call after the last fault.
type faultPlan struct {
	strikes map[int]Fault
	from    int
}

// plansWithOneMore returns every plan that adds one fault to strikes, at call number from or later.
func plansWithOneMore(strikes map[int]Fault, from int, calls []callSite) []faultPlan {
	var plans []faultPlan
	for i := from; i < len(calls); i++ {
		for _, fault := range calls[i].distinctFaults() {
			more := map[int]Fault{i: fault}
			maps.Copy(more, strikes)
			plans = append(plans, faultPlan{more, i + 1})
		}
	}
	return plans
}

// playPlan plays a plan. While depth is above 1, it also plays each plan that adds one later fault.
func (f Flow) playPlan(p faultPlan, depth int) Report {
	total, calls := f.play(p.strikes)
	mayPair := func(p faultPlan) bool { return !f.pairsWritesOnly || calls[p.from-1].writes() }
	if depth == 1 || !mayPair(p) {
		return total
	}
	for _, next := range plansWithOneMore(p.strikes, p.from, calls) {
		if total.Violation != nil {
			break
		}
		if mayPair(next) && (f.ofCash == nil || calls[next.from-1].name == f.Gateway) {
			total.Add(f.playPlan(next, depth-1))
		}
	}
	return total
}
