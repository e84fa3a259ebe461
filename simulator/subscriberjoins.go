package simulator

import (
	"context"
	"net/http"
	"path"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/simulator/memberoracle"
)

// This file has the ways in which a subscriber gets a subscription.

// product is the only product that the simulated shop sells.
const product = "club"

// joinTerms is a request to create a subscription.
type joinTerms struct {
	memberoracle.Terms
	customer *subscriber
	product  string
}

// join gives the subscriber a new subscription.
func (w *world) join(s *subscriber) {
	// An outage can last beyond the request's startsAt. The request is then refused, and the member starts again.
	for before := s.current; s.current == before; w.sleep(time.Minute) {
		how := pick(w.rng, "join", "join with a trial", "join at a month's end", "import", "hosted join", "hosted join")
		w.report.Members[how]++
		terms := w.termsFor(s, how)
		if terms.product != "" && w.chance(0.3) { // two tabs
			w.together(func() { w.createSubscription(s, terms) }, func() { w.createSubscription(s, terms) })
		} else if w.createSubscription(s, terms).status == http.StatusGone && len(s.cards) > 0 {
			return // another of their subscriptions has the product
		}
		if how == "hosted join" && s.current != before && !w.joinOnPage(s.current) {
			before = s.current // they have left the page, and come back for a new join
			w.sleep(between(w.rng, 0, pick(w.rng, time.Hour, 2*day)))
		}
	}
}

// termsFor returns the terms of one way to join. Unless that is the hosted page, it first gives the member a card.
func (w *world) termsFor(s *subscriber, how string) *joinTerms {
	terms := &joinTerms{product: pick(w.rng, product, product, "")}
	terms.Plan = w.somePlan(s, price, pick(w.rng, "week", "month", "month", "month", "year"))
	switch how {
	case "hosted join":
		terms.product, terms.TrialDays = product, pick(w.rng, 0, 0, 3, 14)
	case "import":
		terms.CardID = w.importCard(s).CardID
		terms.PaidThrough, terms.BillingDay = w.importedUntil(terms.Interval)
	default:
		terms.CardID = w.registerCard(s).CardID
	}
	switch how {
	case "join with a trial":
		terms.StartsAt = w.now.Add(between(w.rng, 0, 14*day)).Truncate(time.Second)
	case "join at a month's end":
		terms.StartsAt = w.nextMonthEnd().Add(between(w.rng, -2*day, day)).Truncate(time.Second)
	}
	return terms
}

// joinOnPage registers a card on the hosted page, and another after each decline. It reports false if the member
// leaves before they have a card that works.
func (w *world) joinOnPage(m *membership) bool {
	for w.chance(0.8) {
		w.sleep(between(w.rng, 0, pick(w.rng, time.Minute, time.Minute, 30*time.Hour)))
		card := w.openCardWindow(m)
		if card == nil || !w.confirmCard(m.customer, card) {
			return false
		}
		if w.chance(0.7) {
			return true
		}
		w.declineWith(card, lowFunds)
		w.sleep(5 * time.Minute)
		if w.readSubscription(m).Entitled { // in a trial, or the charge was faster
			w.declineWith(card, "")
			return true
		}
	}
	return false
}

// openCardWindow accepts the terms on the hosted page. It returns nil if the page opens no window.
func (w *world) openCardWindow(m *membership) *savedCard {
	const page = " /subscriptions/{subscriptionId}/page"
	var view struct{ Stamp, WindowURL string }
	call := func(method, body string) {
		got := w.untilFinalWithCopy(time.Hour, func() answer {
			return w.send(request{route: method + page, credential: m.joinToken, id: m.id, body: body})
		})
		if got.status == http.StatusOK {
			got.into(&view)
		}
	}
	call("GET", "")
	call("POST", jsonOf(object{"action": "card", "stamp": view.Stamp, "requestId": m.customer.newID("window"), "consent": true}))
	_, rest, opened := strings.Cut(view.WindowURL, "/cards/")
	if !opened {
		return nil
	}
	card := new(savedCard)
	card.CardID, card.CheckoutToken, _ = strings.Cut(rest, "/window/")
	stored, _ := w.store.Cards().Get(context.Background(), card.CardID) // the window's page passes this key to the gateway
	card.Window.CustomerKey = stored.CustomerKey
	return card
}

// somePlan returns a plan that is taxable, partly tax-free or tax-free.
func (w *world) somePlan(s *subscriber, amount int64, interval string) memberoracle.Plan {
	plan := s.plan(amount, interval)
	plan.TaxFree = pick(w.rng, 0, 0, 0, 0, 0, amount/3, amount/3, amount)
	return plan
}

// nextMonthEnd returns the start of the last day of this month or the next, whichever is first at least three days off.
func (w *world) nextMonthEnd() time.Time {
	year, month, _ := w.now.Add(4 * day).In(fakepg.KST).Date()
	return time.Date(year, month+1, 0, 0, 0, 0, 0, fakepg.KST)
}

// importedUntil returns the first charge of an imported member, and their billing day if that is the 31st.
func (w *world) importedUntil(interval string) (paidThrough time.Time, billingDay int) {
	if interval != "week" && w.chance(0.4) {
		return w.nextMonthEnd().Add(10 * time.Hour), 31
	}
	return w.now.Add(between(w.rng, time.Minute, 45*day)).Truncate(time.Second), 0
}

// createSubscription asks for a subscription under a new reference, until the answer is final.
func (w *world) createSubscription(s *subscriber, terms *joinTerms) answer {
	terms.customer = s
	body := planFields(terms.Plan)
	body["reference"], body["cardId"], body["product"], body["billingDay"] = s.newID("join"), terms.CardID, terms.product, terms.BillingDay
	body["startsAt"], body["paidThrough"] = timeField(terms.StartsAt), timeField(terms.PaidThrough)
	if terms.CardID == "" {
		body["customerId"], body["returnUrl"], body["trialDays"] = s.name, "https://shop.example/club", terms.TrialDays
	}
	r, askedAt := request{route: subscribeRoute, credential: apiKey, body: jsonOf(body), terms: terms}, w.now
	got := w.untilFinalWithCopy(stubborn, func() answer { return w.send(r) })
	w.checkNotLockedOut(s, got, askedAt)
	if got.status == http.StatusCreated {
		var created subscriptionJSON
		got.into(&created)
		w.membershipOf(created.SubscriptionID).joinToken = path.Base(created.URL)
	}
	return got
}

// joinAgain has a member join who has a subscription already. If that has no product yet, the shop gives it the product
// at about the same time.
func (w *world) joinAgain(s *subscriber) {
	m := s.current
	join := func() {
		w.createSubscription(s, &joinTerms{Terms: memberoracle.Terms{Plan: s.plan(price, "month"), CardID: s.card().CardID}, product: product})
	}
	if m.product != "" {
		join()
		return
	}
	joinLater := func() {
		w.sleep(pick(w.rng, 0, time.Hour, time.Hour))
		join()
	}
	setProduct := func() {
		askedAt := w.now
		got := w.sendChange(m, m.request("product", memberoracle.Request{Action: memberoracle.SetProduct}, object{"product": product}), stubborn)
		w.checkNotLockedOut(s, got, askedAt)
	}
	w.together(joinLater, setProduct)
}

func planFields(p memberoracle.Plan) object {
	return object{"amount": p.Amount, "taxFreeAmount": p.TaxFree, "orderName": p.Name, "interval": p.Interval}
}

// timeField returns a time for a request's body. The zero time is sent as an empty string, which means none.
func timeField(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}
