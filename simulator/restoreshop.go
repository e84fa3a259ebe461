package simulator

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/simulator/memberoracle"
)

// The callers of a restore world never learn of the restore. Any record can vanish under them, so unlike the
// callers of the other worlds they accept a 401 or a 404 at every step.

// throughTheHold is the patience of a caller that retries from a queue.
const throughTheHold = 3 * day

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

// member has cards, and weekly plans on them.
type member struct {
	name  string
	cards []*memberCard
	plans []*memberPlan
	// changing is set while the shop or the operator sends a change for this member.
	changing bool
}

type memberCard struct {
	savedCard
	// deletionAsked is set once the shop has asked to delete the card.
	deletionAsked bool
	// deleted is the first 200 to the card's deletion.
	deleted receipt
}

// memberPlan is one subscription, as the shop has asked for it.
type memberPlan struct {
	SubscriptionID string
	calendar       memberoracle.Calendar
	orderName      string
	card           *memberCard
	amount         int64
	// cancel is the "when" of a cancel that has not been taken back, and canceled is the first 200 to it.
	cancel   string
	canceled receipt
	// changedAt has the time of the latest change that was accepted, for each of "cancel", "card" and "price".
	changedAt map[string]time.Time
	// troubled is set once the plan has had a card that was declined or deleted.
	troubled bool
}

// receipt says when a request was answered, and which table the stack used when the request was sent.
type receipt struct {
	at    time.Time
	table int
}

func (w *restoreWorld) startSales(n int, within time.Duration) {
	for range n {
		w.actor(between(w.rng, 0, within), func() {
			if s := w.newSale(""); s != nil {
				w.sleep(between(w.rng, 0, pick(w.rng, time.Second, time.Second, 3*time.Minute)))
				w.planRefunds(s)
				if w.cash != nil {
					w.actor(0, func() {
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
			w.cash.choose(g, &purchase)
		}
		p := g.Authenticate(purchase)
		if method == fakepg.VirtualAccount && w.chance(0.8) {
			w.actor(between(w.rng, time.Second, accountLife), func() { _, _ = g.Deposit(p.Key) }) // refused unless the account is open
		}
		if w.chance(0.05) {
			w.actor(between(w.rng, 0, pick(w.rng, time.Hour, week)), func() { _, _ = g.ConsoleRefund(p.Key, pick[int64](w.rng, 1500, 3000)) })
		}
		leaves := w.troubles != nil && w.chance(0.3)
		if leaves {
			w.unanswered[win.pgOrderID] = true
		}
		confirm := w.payer(request{route: confirmRoute, credential: s.Token, id: s.OrderNo, body: jsonOf(g.Callback(p))})
		if w.chance(0.2) { // the return page is opened again
			w.actor(between(w.rng, 0, pick(w.rng, time.Second, 2*time.Hour, week)), func() { confirm() })
		}
		if leaves {
			confirm()
		} else if got := w.insist(pick(w.rng, 0, 0, patient, throughTheHold), confirm); got.status == http.StatusOK && w.chance(0.8) {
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
		w.actor(between(w.rng, 10*time.Second, pick(w.rng, 3*time.Minute, 3*time.Minute, 3*time.Hour, 2*week)), func() {
			f := &shopRefund{orderNo: s.OrderNo, id: w.unique("refund") + ".", amount: pick(w.rng, 3000, 3000, 4000, s.amount)}
			w.refunds = append(w.refunds, f)
			w.insist(pick(w.rng, 0, patient, throughTheHold), func() answer { return w.sendRefund(f) })
			if w.chance(0.5) && !f.refused { // the shop's queue delivers the job again
				w.sleep(between(w.rng, 0, pick(w.rng, 3*time.Hour, 3*week)))
				w.insist(patient, func() answer { return w.sendRefund(f) })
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

func (w *restoreWorld) startMember(delay time.Duration) {
	if w.cash != nil {
		return // members pay by card
	}
	w.actor(delay, func() {
		m := &member{name: w.unique("member")}
		w.customers = append(w.customers, m)
		for range pick(w.rng, 1, 1, 2, 3) {
			w.join(m)
			w.sleep(between(w.rng, 0, pick(w.rng, time.Second, day)))
		}
		for w.sleep(between(w.rng, 0, week)); !w.closing; w.sleep(between(w.rng, 0, week)) {
			w.actAs(m)
		}
	})
}

// saveCard returns nil if the registration fails.
func (w *restoreWorld) saveCard(m *member) *memberCard {
	created := w.post(createCardRoute, "", fmt.Sprintf(`{"reference":%q,"customerId":%q}`, w.unique("card"), m.name), day)
	if created.status != http.StatusCreated {
		return nil
	}
	card := new(memberCard)
	created.into(card)
	confirm := w.authorizeCard(&card.savedCard, fakepg.Card)
	if w.insist(day, func() answer { return w.send(confirm) }).status != http.StatusOK {
		return nil
	}
	m.cards = append(m.cards, card)
	return card
}

// someCard returns a card that the member has not deleted, or a new card. It can be nil.
func (w *restoreWorld) someCard(m *member, chanceOfNew float64) *memberCard {
	usable := slices.DeleteFunc(slices.Clone(m.cards), func(c *memberCard) bool { return c.deletionAsked })
	if len(usable) == 0 || w.chance(chanceOfNew) {
		return w.saveCard(m)
	}
	return pick(w.rng, usable...)
}

// join starts a plan. All members choose from the same two names, as in a real shop.
func (w *restoreWorld) join(m *member) {
	card := w.someCard(m, 0.2)
	if card == nil {
		return
	}
	p := &memberPlan{orderName: pick(w.rng, "basic", "basic", "premium"), card: card, amount: price, changedAt: map[string]time.Time{}}
	got := w.post(subscribeRoute, "", fmt.Sprintf(`{"reference":%q,"cardId":%q,"amount":%d,"orderName":%q,"interval":"week"}`,
		w.unique("plan"), card.CardID, p.amount, p.orderName), day)
	if got.status != http.StatusCreated {
		return
	}
	var created struct {
		SubscriptionID string
		StartsAt       time.Time
	}
	got.into(&created)
	p.SubscriptionID, p.calendar = created.SubscriptionID, memberoracle.Calendar{Anchor: created.StartsAt, Interval: "week"}
	m.plans = append(m.plans, p)
}

// nextRenewal returns the next start of a period, or zero if there is no plan.
func (w *restoreWorld) nextRenewal() (first time.Time) {
	for _, m := range w.customers {
		for _, p := range m.plans {
			first = clock.Earliest(first, p.calendar.Start(p.calendar.PeriodAt(w.now)+1))
		}
	}
	return first
}

func (w *restoreWorld) actAs(m *member) {
	act := pick(w.rng, "low funds", "low funds", "new card", "new card", "deletion", "cancel", "cancel and resume", "price", "price", "join", "one-off")
	if len(m.plans) == 0 {
		act = "join"
	}
	w.report.Members[act]++
	if act == "join" {
		w.join(m)
		return
	}
	p := pick(w.rng, m.plans...)
	switch card := p.card; act {
	case "low funds":
		m.trouble()
		for _, code := range []string{lowFunds, ""} {
			w.declineWith(&card.savedCard, code)
			w.sleep(between(w.rng, 0, 8*day))
		}
	case "deletion":
		m.trouble()
		w.inTurn(m, func() { w.deleteCard(card) })
		fallthrough
	case "new card":
		if next := w.someCard(m, 0.7); next != nil {
			w.inTurn(m, func() { w.moveToCard(p, next) })
		}
	case "cancel":
		w.inTurn(m, func() { w.cancelPlan(p, pick(w.rng, "now", "period_end")) })
	case "cancel and resume":
		w.inTurn(m, func() { w.cancelPlan(p, "period_end") })
		w.sleep(between(w.rng, 0, pick(w.rng, time.Hour, 5*day)))
		w.inTurn(m, func() { w.resumePlan(p) })
	case "price":
		w.inTurn(m, func() { w.reprice(p, p.amount+pick[int64](w.rng, 100, -100, -100)) })
	case "one-off":
		if s := w.newSale(m.name); s != nil {
			w.planRefunds(s)
			charge := request{route: chargeRoute, credential: apiKey, id: s.OrderNo, body: fmt.Sprintf(`{"chargeId":"first","cardId":%q}`, card.CardID)}
			w.insist(pick(w.rng, patient, throughTheHold), w.payer(charge))
		}
	}
}

// trouble marks all of the member's plans, since a restore can move a plan back to an earlier card.
func (m *member) trouble() {
	for _, p := range m.plans {
		p.troubled = true
	}
}

// inTurn sends one change of a member at a time, so that the shop's records know which change was the last.
func (w *restoreWorld) inTurn(m *member, change func()) {
	for m.changing {
		w.sleep(time.Minute)
	}
	m.changing = true
	change()
	m.changing = false
}

// change retries a request until its answer is final. The receipt is zero unless that answer is 200.
func (w *restoreWorld) change(route, id, body string) (r receipt) {
	got := w.insist(stubborn, func() answer {
		r.table = w.store.table.number
		return w.send(request{route: route, credential: apiKey, id: id, body: body})
	})
	r.at = w.now
	if got.status != http.StatusOK {
		return receipt{}
	}
	return r
}

func (w *restoreWorld) changePlan(p *memberPlan, action, topic, body string) receipt {
	r := w.change("POST /subscriptions/{subscriptionId}/"+action, p.SubscriptionID, body)
	if r != (receipt{}) {
		p.changedAt[topic] = w.now
	}
	return r
}

func (w *restoreWorld) cancelPlan(p *memberPlan, when string) {
	if r := w.changePlan(p, "cancel", "cancel", fmt.Sprintf(`{"when":%q}`, when)); r != (receipt{}) {
		p.canceled = cmp.Or(p.canceled, r)
		if p.cancel != "now" {
			p.cancel = when
		}
	}
}

func (w *restoreWorld) resumePlan(p *memberPlan) {
	if p.cancel == "now" {
		return
	}
	before := p.canceled
	p.canceled = receipt{} // the resume can take effect long before it is answered
	if w.changePlan(p, "resume", "cancel", "") != (receipt{}) {
		p.cancel = ""
	} else {
		p.canceled = before
	}
}

func (w *restoreWorld) moveToCard(p *memberPlan, card *memberCard) {
	if w.changePlan(p, "card", "card", fmt.Sprintf(`{"cardId":%q}`, card.CardID)) != (receipt{}) {
		p.card = card
	}
}

func (w *restoreWorld) reprice(p *memberPlan, amount int64) {
	if w.changePlan(p, "price", "price", fmt.Sprintf(`{"amount":%d,"consentedAt":%q}`, amount, w.now.Format(time.RFC3339))) != (receipt{}) {
		p.amount = amount
	}
}

func (w *restoreWorld) deleteCard(card *memberCard) {
	card.deletionAsked = true
	card.deleted = cmp.Or(card.deleted, w.change(deleteCardRoute, card.CardID, ""))
	card.deletedAt = w.now
}
