package simulator

import (
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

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
	w.insist(patient, func() answer { return w.sendReceiptRequest(s, r) })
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

func (w *cashWorld) playFlow(f Flow, g *fakepg.Gateway, faults *script) {
	g.SetQuirks()
	w.run(func() {
		w.actor(0, func() {
			s := w.order(0, "")
			purchase := w.prepare(s, g).purchase(s, fakepg.Transfer)
			purchase.Escrow, purchase.EscrowProducts = f.escrowProducts > 0, f.escrowProducts
			p := g.Authenticate(purchase)
			w.authentications = append(w.authentications, &authentication{gateway: g, key: p.Key})
			w.confirmer(s, g, g.Callback(p))()
			w.sleep(2 * time.Minute)
			f.ofCash(w, s, func() { w.strikeFor(strikeWithin, faults) })
		})
		w.skipAhead(w.now.Add(day), w.actorsAreDone)
		w.settle()
	})
}
