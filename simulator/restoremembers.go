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

// This file has the members of a restore world, with their cards and their weekly plans.

// member has cards, and weekly plans on them.
type member struct {
	name  string
	cards []*memberCard
	plans []*memberPlan
	// changing is set while the shop or the operator sends a change for this member.
	changing bool
}

func (m *member) plan(subscriptionID string) *memberPlan {
	if i := slices.IndexFunc(m.plans, func(p *memberPlan) bool { return p.SubscriptionID == subscriptionID }); i >= 0 {
		return m.plans[i]
	}
	return nil
}

type memberCard struct {
	savedCard
	// deletionAsked is set once the shop has asked to delete the card.
	deletionAsked bool
	// deleted is the first 200 to the card's deletion.
	deleted acknowledgement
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
	canceled acknowledgement
	// changedAt has the time of the latest change that was accepted, for each of "cancel", "card" and "price".
	changedAt map[string]time.Time
	// troubled is set once the plan has had a card that was declined or deleted.
	troubled bool
}

// acknowledgement says when a request was answered with 200, and which table the stack used when the request was sent.
type acknowledgement struct {
	at    time.Time
	table int
}

func (w *restoreWorld) startMember(delay time.Duration) {
	if w.cash != nil {
		return // members pay by card
	}
	w.startActor(delay, func() {
		m := &member{name: w.unique("member")}
		w.customers = append(w.customers, m)
		for range pick(w.rng, 1, 1, 2, 3) {
			w.startPlan(m)
			w.sleep(between(w.rng, 0, pick(w.rng, time.Second, day)))
		}
		w.sleep(between(w.rng, 0, week))
		for !w.closing {
			w.actAs(m)
			w.sleep(between(w.rng, 0, week))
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
	if w.untilFinal(day, func() answer { return w.send(confirm) }).status != http.StatusOK {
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

// startPlan starts a plan. All members choose from the same two names, as in a real shop.
func (w *restoreWorld) startPlan(m *member) {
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
		w.startPlan(m)
		return
	}
	p := pick(w.rng, m.plans...)
	switch card := p.card; act {
	case "low funds":
		m.markTroubled()
		for _, code := range []string{lowFunds, ""} {
			w.declineWith(&card.savedCard, code)
			w.sleep(between(w.rng, 0, 8*day))
		}
	case "deletion":
		m.markTroubled()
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
			w.untilFinal(pick(w.rng, patient, throughTheHold), w.payer(charge))
		}
	}
}

// markTroubled marks all of the member's plans as troubled, since a restore can move a plan back to an earlier card.
func (m *member) markTroubled() {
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

// postChange retries a request until its answer is final. The result is zero unless that answer is 200.
func (w *restoreWorld) postChange(route, id, body string) (r acknowledgement) {
	got := w.untilFinal(stubborn, func() answer {
		r.table = w.store.table.number
		return w.send(request{route: route, credential: apiKey, id: id, body: body})
	})
	r.at = w.now
	if got.status != http.StatusOK {
		return acknowledgement{}
	}
	return r
}

// changePlan posts to one of a subscription's routes. topic is the key of changedAt that a success sets.
func (w *restoreWorld) changePlan(p *memberPlan, action, topic, body string) acknowledgement {
	r := w.postChange("POST /subscriptions/{subscriptionId}/"+action, p.SubscriptionID, body)
	if r != (acknowledgement{}) {
		p.changedAt[topic] = w.now
	}
	return r
}

func (w *restoreWorld) cancelPlan(p *memberPlan, when string) {
	if r := w.changePlan(p, "cancel", "cancel", fmt.Sprintf(`{"when":%q}`, when)); r != (acknowledgement{}) {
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
	p.canceled = acknowledgement{} // the resume can take effect long before it is answered
	if w.changePlan(p, "resume", "cancel", "") != (acknowledgement{}) {
		p.cancel = ""
	} else {
		p.canceled = before
	}
}

func (w *restoreWorld) moveToCard(p *memberPlan, card *memberCard) {
	if w.changePlan(p, "card", "card", fmt.Sprintf(`{"cardId":%q}`, card.CardID)) != (acknowledgement{}) {
		p.card = card
	}
}

func (w *restoreWorld) reprice(p *memberPlan, amount int64) {
	if w.changePlan(p, "price", "price", fmt.Sprintf(`{"amount":%d,"consentedAt":%q}`, amount, w.now.Format(time.RFC3339))) != (acknowledgement{}) {
		p.amount = amount
	}
}

func (w *restoreWorld) deleteCard(card *memberCard) {
	card.deletionAsked = true
	card.deleted = cmp.Or(card.deleted, w.postChange(deleteCardRoute, card.CardID, ""))
	card.deletedAt = w.now
}

func (w *restoreWorld) cardWith(customerKey string) (*member, *memberCard) {
	for _, m := range w.customers {
		for _, card := range m.cards {
			if card.Window.CustomerKey == customerKey {
				return m, card
			}
		}
	}
	return nil, nil
}
