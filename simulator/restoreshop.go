package simulator

import (
	"fmt"
	"net/http"
	"time"

	"hanbeon/sandbox/fakepg"
)

// The callers of a restore world never learn of the restore. Any record can vanish under them, so unlike the
// callers of the other worlds they accept a 401 or a 404 at every step.

// shopRecords is the shop's own database, which no restore touches.
type shopRecords struct {
	// ordered holds the orders that the shop created itself.
	ordered   map[string]bool
	refunds   []*shopRefund
	customers []*member
	// events holds the body of each event that arrived, by its id. latest holds each record's event with the
	// highest sequence.
	events map[string]string
	latest map[string]receivedEvent
	// renewed gives the subscription of each order that an event has named as a renewal.
	renewed map[string]string
	// serial makes each reference unique.
	serial int
}

func newShopRecords() shopRecords {
	return shopRecords{ordered: map[string]bool{}, events: map[string]string{}, latest: map[string]receivedEvent{}, renewed: map[string]string{}}
}

func (s *shopRecords) unique(prefix string) string {
	s.serial++
	return fmt.Sprint(prefix, "-", s.serial)
}

// shopRefund is a refund that the shop has asked for.
type shopRefund struct {
	orderNo, id string
	amount      int64
	// lastSentAt is when its latest request ended.
	lastSentAt time.Time
	// paid is set once it has answered 200, and refused once it has had another final answer.
	paid, refused bool
}

func (w *restoreWorld) startSales(n int, within time.Duration) {
	for range n {
		w.startActor(between(w.rng, 0, within), func() {
			if s := w.newSale(""); s != nil {
				w.sleep(between(w.rng, 0, pick(w.rng, time.Second, time.Second, 3*time.Minute)))
				w.planRefunds(s)
				if w.cash != nil {
					w.startActor(0, func() {
						if w.cash.awaitMoney(s) {
							w.cash.planReceipts(s)
						}
					})
				}
				w.buy(s)
			}
		})
	}
}

func (w *restoreWorld) newSale(customerID string) *sale {
	got := w.post(createOrderRoute, "", fmt.Sprintf(`{"reference":%q,"customerId":%q,"amount":%d,"orderName":"감귤","expiresInSeconds":%d}`,
		w.unique("ref"), customerID, price, pick(w.rng, orderLife, day)/time.Second), day)
	if got.status != http.StatusCreated {
		return nil
	}
	s := &sale{amount: price}
	got.into(s)
	w.ordered[s.OrderNo] = true
	return s
}

// buy tries to pay up to three times. Some buyers leave in mid-confirm, and some pay again although they have paid.
func (w *restoreWorld) buy(s *sale) {
	for range 3 {
		g := w.anyGateway()
		win := w.prepare(s, g)
		if win.pgOrderID == "" {
			return
		}
		w.sleep(between(w.rng, 0, pick(w.rng, time.Second, time.Minute)))
		method := w.anyMethod(g)
		purchase := win.purchase(s, method)
		if w.cash != nil {
			w.cash.chooseInWindow(g, &purchase)
		}
		p := g.Authenticate(purchase)
		if method == fakepg.VirtualAccount && w.chance(0.8) {
			w.startActor(between(w.rng, time.Second, accountLife), func() { _, _ = g.Deposit(p.Key) }) // refused unless the account is open
		}
		if w.chance(0.05) {
			w.startActor(between(w.rng, 0, pick(w.rng, time.Hour, week)), func() { _, _ = g.ConsoleRefund(p.Key, pick[int64](w.rng, 1500, 3000)) })
		}
		leaves := w.troubles != nil && w.chance(0.3)
		if leaves {
			w.diesAfterApproval[win.pgOrderID] = true
		}
		confirm := w.payer(request{route: confirmRoute, credential: s.Token, id: s.OrderNo, body: jsonOf(g.Callback(p))})
		if w.chance(0.2) { // the return page is opened again
			w.startActor(between(w.rng, 0, pick(w.rng, time.Second, 2*time.Hour, week)), func() { confirm() })
		}
		if leaves {
			confirm()
		} else if got := w.untilFinal(pick(w.rng, 0, 0, patient, throughTheHold), confirm); got.status == http.StatusOK && w.chance(0.8) {
			return
		}
		w.sleep(between(w.rng, 0, pick(w.rng, time.Minute, 10*time.Minute)))
	}
}

// payer returns a function that sends one confirm or charge, and notes a success for the oracle.
func (w *restoreWorld) payer(r request) func() answer {
	return func() answer {
		got := w.send(r)
		if got.status == http.StatusOK {
			var said struct{ PaymentKey, Status string }
			got.into(&said)
			w.toldPaid[said.PaymentKey] = w.toldPaid[said.PaymentKey] || said.Status != "WAITING_FOR_DEPOSIT"
		}
		return got
	}
}

func (w *restoreWorld) planRefunds(s *sale) {
	for range pick(w.rng, 0, 0, 1, 2, 3) {
		w.startActor(between(w.rng, 10*time.Second, pick(w.rng, 3*time.Minute, 3*time.Minute, 3*time.Hour, 2*week)), func() {
			f := &shopRefund{orderNo: s.OrderNo, id: w.unique("refund") + ".", amount: pick(w.rng, 3000, 3000, 4000, s.amount)}
			w.refunds = append(w.refunds, f)
			w.untilFinal(pick(w.rng, 0, patient, throughTheHold), func() answer { return w.sendRefund(f) })
			if w.chance(0.5) && !f.refused { // the shop's queue delivers the job again
				w.sleep(between(w.rng, 0, pick(w.rng, 3*time.Hour, 3*week)))
				w.untilFinal(patient, func() answer { return w.sendRefund(f) })
			}
		})
	}
}

// sendRefund sends the refund id as the reason too, so that the oracle can find the refund in a gateway's ledger.
func (w *restoreWorld) sendRefund(f *shopRefund) answer {
	f.lastSentAt = w.now
	got := w.send(request{route: refundRoute, credential: apiKey, id: f.orderNo, body: fmt.Sprintf(
		`{"refundId":%q,"reason":%q,"amount":%d,"refundAccount":{"bank":"20","accountNumber":"1","holderName":"예금주"}}`, f.id, f.id, f.amount)})
	w.note(f.orderNo, "the shop sent %s for %d", f.id, f.amount)
	f.lastSentAt, f.paid = w.now, f.paid || got.status == http.StatusOK
	f.refused = !f.paid && (f.refused || got.final())
	return got
}
