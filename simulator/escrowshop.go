package simulator

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// This file has the shop and the buyer of an order in escrow.

// parcel is a delivery that the shop has asked to register.
type parcel struct {
	trackingNumber string
	accepted       bool
}

// planEscrow has the shop ship and the buyer answer. Some shops forget to ship.
func (w *cashWorld) planEscrow(s *sale) {
	g, p := w.latestPayment(s.OrderNo)
	if g == nil || !p.Escrow {
		return
	}
	if w.chance(0.85) {
		w.startActor(w.someTime(), func() {
			w.ship(s, w.somePatience())
			if w.chance(0.3) { // the tracking number was wrong
				w.sleep(w.someTime())
				w.ship(s, w.somePatience())
			}
		})
	}
	// The gateway refuses whatever the escrow's state does not allow.
	w.startActor(w.someTime()+w.someTime(), func() {
		if w.chance(0.7) {
			_, _ = g.ConfirmEscrow(p.Key)
		} else if _, err := g.RequestEscrowCancel(p.Key); err == nil {
			w.cancelRequested[p.Key] = true
			if w.chance(0.3) {
				w.sleep(w.someTime())
				_, _ = g.WithdrawEscrowCancel(p.Key)
			}
		}
	})
}

// ship registers a new parcel. If hanbeon says so, the shop does that in the gateway's console.
func (w *cashWorld) ship(s *sale, patience time.Duration) {
	sent := &parcel{trackingNumber: fmt.Sprint(6000_0000 + len(w.parcels[s.OrderNo]))}
	w.parcels[s.OrderNo] = append(w.parcels[s.OrderNo], sent)
	send := func() answer {
		got := w.send(request{
			route: deliveryRoute, credential: apiKey, id: s.OrderNo,
			body: fmt.Sprintf(`{"courier":"대한통운","trackingNumber":%q}`, sent.trackingNumber),
		})
		sent.accepted = sent.accepted || got.status == http.StatusOK
		return got
	}
	if w.chance(0.3) {
		w.startActor(between(w.rng, 0, 300*time.Millisecond), func() { send() })
	}
	if g, p := w.latestPayment(s.OrderNo); strings.Contains(w.untilFinal(patience, send).body, "register_at_gateway") {
		_, _ = g.ConsoleDelivery(p.Key) // refused if it has a delivery
	}
}
