package simulator

import (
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
	// A flow sets one of these four scenarios. Each calls startFaults where the faults may begin.
	// ofOrder starts once the order is created.
	ofOrder func(w *world, s *sale, g *fakepg.Gateway, startFaults func())
	// ofSale starts after the buyer has been through the payment window.
	ofSale func(w *world, s *sale, confirm func() answer, startFaults func())
	// ofCard uses a saved card.
	ofCard func(w *world, startFaults func())
	// ofCash starts once the order is paid by transfer. Its recovery lasts for days, so the second fault of a pair strikes
	// only the calls that change something at the gateway.
	ofCash func(w *cashWorld, s *sale, startFaults func())

	// escrowProducts is the number of products, if the transfer of ofCash is paid into escrow.
	escrowProducts int
	// pairsWritesOnly limits the pairs of faults to the writes and the gateway's calls that move money. It is for long
	// flows whose recovery is that of another flow. Single faults still strike every call.
	pairsWritesOnly bool
}

// Flows lists confirm, net-cancel and refund on each gateway, its receipts and deliveries, and the charges of a saved card.
func Flows() []Flow {
	var flows []Flow
	for _, gateway := range gatewayNames {
		traits := twinOf(gateway).Protocol.Traits()
		if traits.Begins {
			flows = append(flows, Flow{Name: "prepare", Gateway: gateway, policy: payment.PolicyCancel, ofOrder: prepareFlow})
		}
		flows = append(flows,
			Flow{Name: "confirm", Gateway: gateway, policy: payment.PolicyCancel, ofSale: confirmFlow},
			Flow{Name: "net-cancel", Gateway: gateway, policy: payment.PolicyCancel, ofSale: stuckFlow},
			Flow{Name: "stuck, policy complete", Gateway: gateway, policy: payment.PolicyComplete, ofSale: stuckFlow},
			Flow{Name: "refund", Gateway: gateway, policy: payment.PolicyCancel, ofSale: refundFlow(3000)})
		// A full refund differs from a partial refund if it has a form of its own, or if it alone may be resent.
		if traits.FullRefundNamesNoAmount || !traits.DeduplicatesCancels {
			flows = append(flows, Flow{Name: "full refund", Gateway: gateway, policy: payment.PolicyCancel, ofSale: refundFlow(price)})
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
	if got := w.untilFinal(patient, w.cardPayer(s, g, win)); got.status != http.StatusOK {
		w.violate("G4", s.OrderNo, "after faults in prepare alone, confirm answered %d", got.status)
	}
}

func confirmFlow(w *world, _ *sale, confirm func() answer, startFaults func()) {
	startFaults()
	w.untilFinal(patient, confirm)
}

// In stuckFlow, the function dies right after the approval, and the buyer has left.
func stuckFlow(w *world, _ *sale, confirm func() answer, startFaults func()) {
	const approval = 2 // the calls before it read the order and store the intent
	w.faults = &scriptedFaults{strikes: map[int]Fault{approval: deathAfter}}
	if confirm().final() {
		panic("the confirm was meant to die")
	}
	startFaults()
}

func refundFlow(amount int64) func(*world, *sale, func() answer, func()) {
	return func(w *world, s *sale, confirm func() answer, startFaults func()) {
		confirm()
		w.sleep(time.Minute)
		startFaults()
		w.refund(s, amount, false, patient)
	}
}

func chargeFlow(w *world, startFaults func()) {
	member := &subscriber{name: "member"}
	charge := w.charger(w.createOrder(0, member.name), w.registerCard(member), "first")
	w.sleep(time.Minute)
	startFaults()
	w.untilFinal(patient, charge)
}

// paidWeekly returns a weekly subscription whose first period was paid a minute ago.
func (w *world) paidWeekly() *membership {
	s := w.newSubscriber("member")
	w.createSubscription(s, &joinTerms{Terms: memberoracle.Terms{Plan: s.plan(price, "week"), CardID: w.registerCard(s).CardID}})
	w.sleep(time.Minute)
	return s.current
}

func renewalFlow(w *world, startFaults func()) {
	w.sleep(w.readSubscription(w.paidWeekly()).NextChargeAt.Sub(w.now))
	startFaults()
}

func planFlow(w *world, startFaults func()) {
	m := w.paidWeekly()
	r := m.planRequest(memberoracle.Purchase, m.customer.plan(2*price, ""), w.now)
	startFaults()
	w.sendChange(m, r, patient)
}

// retryFlow has a renewal declined, and then retries it by hand on a card that works again.
func retryFlow(w *world, startFaults func()) {
	m := w.paidWeekly()
	w.declineWith(m.customer.card(), lowFunds)
	w.sleep(w.readSubscription(m).NextChargeAt.Sub(w.now) + 2*time.Minute)
	w.declineWith(m.customer.card(), "")
	startFaults()
	w.sendChange(m, m.retryRequest(), patient)
}

// cashFlows lists a gateway's flows of receipts and escrow, for the exhaustive faults.
func cashFlows(gateway string) (flows []Flow) {
	add := func(name string, escrowProducts int, story func(*cashWorld, *sale, func())) {
		flows = append(flows, Flow{Name: name, Gateway: gateway, policy: payment.PolicyCancel, pairsWritesOnly: true, ofCash: story, escrowProducts: escrowProducts})
	}
	traits := twinOf(gateway).Protocol.Traits()
	if traits.IssuesReceipts {
		add("receipt", 0, receiptFlow)
		add("receipt after a refund", 0, refundedReceiptFlow)
	}
	if traits.TracksEscrow {
		add("delivery", 2, deliveryFlow)
	}
	return flows
}

func receiptFlow(w *cashWorld, s *sale, startFaults func()) {
	r := w.newReceiptRequest(s)
	startFaults()
	w.untilFinal(patient, func() answer { return w.sendReceiptRequest(s, r) })
}

// refundedReceiptFlow has faults only once the money has gone back, since the refund has a flow of its own.
func refundedReceiptFlow(w *cashWorld, s *sale, startFaults func()) {
	w.sendReceiptRequest(s, w.newReceiptRequest(s))
	w.sleep(time.Minute)
	w.refund(s, 3000, false, 0)
	startFaults()
}

func deliveryFlow(w *cashWorld, s *sale, startFaults func()) {
	startFaults()
	w.ship(s, patient)
}
