package simulator

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
	"hanbeon/simulator/memberoracle"
)

// Flow is one short scenario in which a fault can be injected into any call.
type Flow struct {
	Name, Gateway string
	policy        payment.Policy
	// A flow sets one of these three scenarios. ofOrder starts once the order is created, ofSale after the buyer has
	// been through the payment window, and ofCard uses a saved card. Each calls startFaults where the faults may begin.
	ofOrder func(w *world, s *sale, g *fakepg.Gateway, startFaults func())
	ofSale  func(w *world, s *sale, confirm func() answer, startFaults func())
	ofCard  func(w *world, startFaults func())
	// pairsWritesOnly limits the pairs of faults to the writes and the gateway's calls that move money. It is for long
	// flows whose recovery is that of another flow. Single faults still strike every call.
	pairsWritesOnly bool
	// ofCash starts once the order is paid by transfer. Its recovery lasts for days, so the second fault of a pair strikes
	// only the calls that change something at the gateway.
	ofCash func(w *cashWorld, s *sale, startFaults func())
	// escrowProducts is set if that transfer is paid into escrow.
	escrowProducts int
}

// Flows lists confirm, net-cancel and refund on each gateway, its receipts and deliveries, and the charges of a saved card.
func Flows() []Flow {
	confirm := func(w *world, _ *sale, confirm func() answer, startFaults func()) {
		startFaults()
		w.insist(patient, confirm)
	}
	// The function dies right after the approval, and the buyer has left.
	stuck := func(w *world, _ *sale, confirm func() answer, startFaults func()) {
		const approval = 2 // the calls before it read the order and store the intent
		w.faults = &script{strikes: map[int]Fault{approval: deathAfter}}
		if confirm().final() {
			panic("the confirm was meant to die")
		}
		startFaults()
	}
	refund := func(amount int64) func(*world, *sale, func() answer, func()) {
		return func(w *world, s *sale, confirm func() answer, startFaults func()) {
			confirm()
			w.sleep(time.Minute)
			startFaults()
			w.refund(s, amount, false, patient)
		}
	}
	var flows []Flow
	for _, gateway := range gatewayNames {
		traits := twinOf(gateway).Protocol.Traits()
		if traits.Begins {
			flows = append(flows, Flow{Name: "prepare", Gateway: gateway, policy: payment.PolicyCancel, ofOrder: prepareFlow})
		}
		flows = append(flows,
			Flow{Name: "confirm", Gateway: gateway, policy: payment.PolicyCancel, ofSale: confirm},
			Flow{Name: "net-cancel", Gateway: gateway, policy: payment.PolicyCancel, ofSale: stuck},
			Flow{Name: "stuck, policy complete", Gateway: gateway, policy: payment.PolicyComplete, ofSale: stuck},
			Flow{Name: "refund", Gateway: gateway, policy: payment.PolicyCancel, ofSale: refund(3000)})
		// A full refund differs from a partial refund if it has a form of its own, or if it alone may be resent.
		if traits.FullRefundNamesNoAmount || !traits.DeduplicatesCancels {
			flows = append(flows, Flow{Name: "full refund", Gateway: gateway, policy: payment.PolicyCancel, ofSale: refund(price)})
		}
		flows = append(flows, cashFlows(gateway)...)
	}
	return append(flows,
		Flow{Name: "charge", Gateway: cardGatewayName, policy: payment.PolicyCancel, ofCard: chargeFlow},
		Flow{Name: "renewal", Gateway: cardGatewayName, policy: payment.PolicyCancel, ofCard: renewalFlow},
		Flow{Name: "change of plan", Gateway: cardGatewayName, policy: payment.PolicyCancel, ofCard: planFlow, pairsWritesOnly: true},
		Flow{Name: "manual retry", Gateway: cardGatewayName, policy: payment.PolicyCancel, ofCard: retryFlow, pairsWritesOnly: true})
}

// prepareFlow has faults only until the window opens. The buyer must then be able to pay.
func prepareFlow(w *world, s *sale, g *fakepg.Gateway, startFaults func()) {
	startFaults()
	win := w.prepare(s, g)
	w.faults = noFaults{}
	if win.pgOrderID == "" {
		win = w.prepare(s, g) // the gateway had refused
	}
	if got := w.insist(patient, w.cardPayer(s, g, win)); got.status != http.StatusOK {
		w.violate("G4", s.OrderNo, "after faults in prepare alone, confirm answered %d", got.status)
	}
}

func chargeFlow(w *world, startFaults func()) {
	member := &subscriber{name: "member"}
	charge := w.charger(w.order(0, member.name), w.register(member), "first")
	w.sleep(time.Minute)
	startFaults()
	w.insist(patient, charge)
}

// paidWeekly returns a weekly subscription whose first period was paid a minute ago.
func (w *world) paidWeekly() *membership {
	s := w.newSubscriber("member")
	w.create(s, &joinTerms{Terms: memberoracle.Terms{Plan: s.plan(price, "week"), CardID: w.register(s).CardID}})
	w.sleep(time.Minute)
	return s.current
}

func renewalFlow(w *world, startFaults func()) {
	w.sleep(w.look(w.paidWeekly()).NextChargeAt.Sub(w.now))
	startFaults()
}

func planFlow(w *world, startFaults func()) {
	m := w.paidWeekly()
	r := m.planRequest(memberoracle.Purchase, m.customer.plan(2*price, ""), w.now)
	startFaults()
	w.ask(m, r, patient)
}

// retryFlow has a renewal declined, and then retries it by hand on a card that works again.
func retryFlow(w *world, startFaults func()) {
	m := w.paidWeekly()
	w.declineWith(m.customer.card(), lowFunds)
	w.sleep(w.look(m).NextChargeAt.Sub(w.now) + 2*time.Minute)
	w.declineWith(m.customer.card(), "")
	startFaults()
	w.ask(m, m.retryRequest(), patient)
}

// Faults are injected only for this long. Later calls only repeat the same polling.
const (
	strikeWithin = 5 * time.Minute
	// strikeBillingWithin is long enough for the first look-up and resend after a dead sender's lease has
	// expired.
	strikeBillingWithin = 3 * time.Minute
)

// play runs the flow with the given faults, which are keyed by call number. It returns the report, and the
// calls into which a fault could be injected.
func (f Flow) play(strikes map[int]Fault) (Report, []site) {
	var calls []site
	report := explained(fmt.Sprintf("%s on %s, faults by call %v", f.Name, f.Gateway, strikes), func(tracing bool) *world {
		w := newWorld(1, 1)
		w.tracing, w.policy, w.streamOn, w.webhookLoss = tracing, f.policy, true, 1
		g := w.gateways[f.Gateway]
		g.SetQuirks()
		s := &script{strikes: strikes}
		switch {
		case f.ofCash != nil:
			w.addCash().playFlow(f, g, s)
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

func (w *world) playOrderFlow(f Flow, g *fakepg.Gateway, faults *script) {
	startFaults := func() { w.faults = faults }
	story := func() {
		s := w.order(0, "")
		if f.ofOrder != nil {
			f.ofOrder(w, s, g, startFaults)
			return
		}
		f.ofSale(w, s, w.cardPayer(s, g, w.prepare(s, g)), startFaults)
	}
	w.play(func() { w.actor(0, story) }, w.start.Add(strikeWithin))
}

func (w *world) playCardFlow(f Flow, faults *script) {
	story := func() { f.ofCard(w, func() { w.strikeFor(strikeBillingWithin, faults) }) }
	w.playLong(func() { w.actor(0, story) }, w.start)
	w.report.Payments = 1
}

// strikeFor injects a script's faults from now on, for a limited time.
func (w *world) strikeFor(d time.Duration, faults *script) {
	w.faults = faults
	w.actor(d, func() { w.faults = noFaults{} })
}

// Enumerate runs the flow once for every fault at every call. With depth 2, it also follows each of those with
// every fault at every later call, including the calls of the recovery. The report counts each run as one
// payment.
func (f Flow) Enumerate(ctx context.Context, depth int, progress func(int)) Report {
	total, calls := f.play(nil)
	first := following(nil, 0, calls)
	found := inParallel(ctx, len(first), progress, func(i int) Report { return f.descend(first[i], depth) })
	total.Add(found)
	return total
}

// plan is a set of faults by call number. from is the number of the first call after the last fault.
type plan struct {
	strikes map[int]Fault
	from    int
}

// following returns every plan that adds one fault to strikes, at call number from or later.
func following(strikes map[int]Fault, from int, calls []site) []plan {
	var plans []plan
	for i := from; i < len(calls); i++ {
		for _, fault := range calls[i].distinctFaults() {
			more := map[int]Fault{i: fault}
			maps.Copy(more, strikes)
			plans = append(plans, plan{more, i + 1})
		}
	}
	return plans
}

// descend plays a plan. While depth is above 1, it also plays each plan that adds one later fault.
func (f Flow) descend(p plan, depth int) Report {
	total, calls := f.play(p.strikes)
	mayPair := func(p plan) bool { return !f.pairsWritesOnly || calls[p.from-1].writes() }
	if depth == 1 || !mayPair(p) {
		return total
	}
	for _, next := range following(p.strikes, p.from, calls) {
		if total.Violation != nil {
			break
		}
		if mayPair(next) && (f.ofCash == nil || calls[next.from-1].name == f.Gateway) {
			total.Add(f.descend(next, depth-1))
		}
	}
	return total
}
