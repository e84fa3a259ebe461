package simulator

import (
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

// This file compares an order's escrow with the gateway's.

// undeliveredAfter is how long the docs let an escrow wait for its delivery before a case opens.
const undeliveredAfter = week

// checkEscrowRefund requires that no partial refund is sent while a gateway that shows its escrows keeps the money.
func (w *cashWorld) checkEscrowRefund(g *fakepg.Gateway, call fakepg.Call, refund *payment.Refund) {
	p, _ := g.Payment(call.PaymentKey)
	kept := p.Held.Status == fakepg.EscrowInProgress || p.Held.Status == fakepg.EscrowCancelRequested
	if refund != nil && kept && g.Traits().TracksEscrow && int64(refund.Amount) < p.Balance {
		w.violate("G7", p.OrderID, "%s was sent for %d, and the escrow allows only the whole %d", refund.RefundID, refund.Amount, p.Balance)
	}
}

// judgeEscrow compares the order's escrow with the gateway's, at rest.
func (w *cashWorld) judgeEscrow(r orderJSON, a attemptJSON) {
	g := w.gateways[a.Gateway]
	p, _ := g.Payment(a.PaymentKey)
	if a.Status != "COMPLETED" {
		return
	}
	want := strings.ToUpper(string(p.Held.Status))
	switch {
	case !p.Escrow:
	case !p.Held.ConfirmedAt.IsZero() && g.Traits().TracksEscrow && r.Escrow.Status == "CONFIRMED":
		want = "CONFIRMED" // a later refund is an ordinary refund
	case !g.Traits().TracksEscrow && p.Balance > 0:
		want = "UNTRACKED"
	}
	if r.Escrow.Status != want && !r.hasOpenCase("ambiguous_refund", a.PGOrderID) {
		w.violate("G9", r.OrderNo, "the order's escrow is %q, and the gateway's is %q", r.Escrow.Status, want)
	}
	for _, product := range p.Held.Products {
		if n := count(p.Held.Deliveries, func(d fakepg.Delivery) bool { return d.Product == product }); n > 1 {
			w.violate("G9", r.OrderNo, "a product has %d deliveries", n)
		}
	}
	parcels := w.parcels[r.OrderNo]
	if slices.ContainsFunc(parcels, func(sent *parcel) bool { return sent.accepted }) && len(p.Held.Undelivered()) > 0 {
		w.violate("G9", r.OrderNo, "a delivery was answered as registered, and a product has none")
	}
	undone := w.hadDepositUndone(r.OrderNo) // the order then forgets its parcel
	if len(parcels) == 1 && !undone && parcels[0].accepted && r.Escrow.TrackingNumber != p.Held.Deliveries[0].TrackingNumber {
		w.violate("G9", r.OrderNo, "the order shows the parcel %q, and the gateway has %q", r.Escrow.TrackingNumber, p.Held.Deliveries[0].TrackingNumber)
	}
	switch {
	case want == "CANCEL_REQUESTED" && !r.toldPerson("escrow_cancel_requested", a.PGOrderID):
		w.violate("G4", r.OrderNo, "the buyer has asked to cancel the escrow, and nobody was told")
	case want == "IN_PROGRESS" && len(p.Held.Undelivered()) > 0 && !r.toldPerson("escrow_undelivered", a.PGOrderID):
		w.violate("G4", r.OrderNo, "the escrow has had no delivery for weeks, and nobody was told")
	}
}

// wasUndelivered reports whether a product had been waiting for its delivery for too long at that time.
func (w *cashWorld) wasUndelivered(p fakepg.Payment, at time.Time) bool {
	delivered := count(p.Held.Deliveries, func(d fakepg.Delivery) bool { return d.At.Before(at.Add(-longestLag)) })
	return p.Escrow && delivered < len(p.Held.Products) && at.Sub(p.ApprovedAt) >= undeliveredAfter-2*time.Second
}
