package simulator

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
	"hanbeon/simulator/memberoracle"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// subscribedFor is how long faults are injected in a world of subscribers.
	subscribedFor = 2 * 365 * day
	// longestBillingOutage lets a monthly subscription miss a whole period.
	longestBillingOutage = 9 * week
	// stubborn is how long a caller retries if it must get an answer. It is longer than any outage.
	stubborn = 2 * longestBillingOutage
)

// subscriber is one member as the shop and the member see them.
type subscriber struct {
	// name is their customer id.
	name  string
	cards []*savedCard
	// current is their newest subscription.
	current *membership
	// ids counts the references, plans and request ids that were made for them.
	ids int
}

func (w *world) newSubscriber(name string) *subscriber {
	s := &subscriber{name: name}
	w.subscribers = append(w.subscribers, s)
	w.report.Subscribers++
	return s
}

func (s *subscriber) card() *savedCard { return s.cards[len(s.cards)-1] }

func (s *subscriber) newID(prefix string) string {
	s.ids++
	return fmt.Sprintf("%s-%s-%d", prefix, s.name, s.ids)
}

// plan returns a plan with a name of its own, so that a charge shows which plan it is for.
func (s *subscriber) plan(amount int64, interval string) memberoracle.Plan {
	return memberoracle.Plan{Price: memberoracle.Price{Amount: amount}, Name: s.newID("plan"), Interval: interval}
}

// savedCard is a card that was registered.
type savedCard struct {
	CardID, CheckoutToken string
	Window                struct{ CustomerKey string }
	// deletedAt is when the card's deletion was answered.
	deletedAt time.Time
}

// openBilling gives the gateway that saves cards random billing quirks and, in half of the worlds, separate keys for
// billing.
func (w *world) openBilling() {
	g, name := w.cardGateway(), payment.GatewayName(cardGatewayName)
	addQuirks(g, w.someOf(g.Quirks().Billing, 0.5)...)
	if w.chance(0.5) {
		config := w.configs[name]
		config.Billing.ClientKey, config.Billing.SecretKey = cardSaver.BillingKeys()
		w.configs[name] = config
	}
}

func (w *world) post(route, id, body string, patience time.Duration) answer {
	return w.insist(patience, func() answer { return w.send(request{route: route, credential: apiKey, id: id, body: body}) })
}

// register saves a card. If the registration fails, the member goes through the card window again.
func (w *world) register(s *subscriber) *savedCard {
	for {
		card := new(savedCard)
		create := fmt.Sprintf(`{"reference":"%s-%d","customerId":%q}`, s.name, len(s.cards), s.name)
		w.post(createCardRoute, "", create, stubborn).into(card)
		if w.confirmCard(s, card) {
			return card
		}
		w.sleep(between(w.rng, time.Minute, day))
	}
}

// confirmCard goes through a new card's window, and reports whether the card was registered.
func (w *world) confirmCard(s *subscriber, card *savedCard) bool {
	confirm := w.authorizeCard(card, pick(w.rng, fakepg.Card, fakepg.Card, fakepg.Card, fakepg.Transfer))
	if w.chance(0.2) {
		w.actor(between(w.rng, 0, time.Second), func() { w.send(confirm) })
	}
	registered := w.insist(stubborn, func() answer { return w.send(confirm) }).status == http.StatusOK
	if registered {
		s.cards = append(s.cards, card)
	}
	return registered
}

// authorizeCard goes through the gateway's card window, and returns the request that confirms the card.
func (w *world) authorizeCard(card *savedCard, method fakepg.Method) request {
	auth := w.cardGateway().AuthorizeCard(card.Window.CustomerKey, method)
	return request{
		route: "POST /cards/{cardId}/confirm", credential: card.CheckoutToken, id: card.CardID,
		body: jsonOf(map[string]string{"authKey": auth.AuthKey, "customerKey": auth.CustomerKey}),
	}
}

// members starts n subscribers. Each acts at random times, up to until.
func (w *world) members(n int, until time.Time) {
	for i := range n {
		w.actor(between(w.rng, 0, pick(w.rng, time.Minute, 60*day)), func() {
			s := w.newSubscriber(fmt.Sprintf("member-%d", i))
			w.join(s)
			for w.sleep(between(w.rng, 0, 2*week)); w.now.Before(until); w.sleep(between(w.rng, 0, pick(w.rng, week, 90*day))) {
				if shown := w.look(s.current); shown.Status != "ENDED" {
					w.act(s, shown, until)
				} else if w.chance(0.3) {
					w.join(s)
				}
			}
		})
	}
}

// memberActs lists what members and their shop do. Each act is picked in proportion to its weight.
var memberActs = []struct {
	name   string
	weight int
	do     func(*world, *subscriber)
}{
	{"low funds", 2, (*world).runLowOnFunds},
	{"unclear errors", 2, (*world).meetUnclearErrors},
	{"an hour of key errors", 2, (*world).meetKeyErrors},
	{"stopped card", 1, (*world).stopCard},
	{"new card", 2, (*world).switchCard},
	{"deletion", 1, (*world).deleteSavedCard},
	{"deletion at the gateway", 1, (*world).deleteAtGateway},
	{"false notice", 1, (*world).sendFalseNotice},
	{"one-off", 3, (*world).oneOff},
	{"cancel", 1, (*world).leave},
	{"cancel and resume", 2, (*world).resumeLater},
	{"price", 3, (*world).changePrice},
	{"plan at the period's end", 2, (*world).changePlanLater},
	{"plan now", 5, (*world).changePlanNow},
	{"pause", 3, (*world).pauseAWhile},
	{"free time", 2, (*world).giveFreeTime},
	{"retry", 3, (*world).retryByHand},
	{"second join", 2, (*world).joinAgain},
	{"old request again", 1, (*world).repeatOldRequest},
}

// act does one of memberActs, most often just as hanbeon has scheduled work to do.
func (w *world) act(s *subscriber, shown subscriptionJSON, until time.Time) {
	var choices []int
	for i, act := range memberActs {
		choices = append(choices, slices.Repeat([]int{i}, act.weight)...)
	}
	act := memberActs[pick(w.rng, choices...)]
	if w.chance(0.6) && shown.NextChargeAt.Before(until) {
		w.awaitWork(shown)
	}
	w.report.Members[act.name]++
	act.do(w, s)
}

// awaitWork sleeps until about the time of the subscription's next charge, notice or pause, unless that is months off.
func (w *world) awaitWork(shown subscriptionJSON) {
	at := pick(w.rng, shown.NextChargeAt, shown.NextChargeAt, shown.NextChargeAt, shown.NextChargeAt.Add(-week))
	if shown.PausesAt.After(w.now) {
		at = shown.PausesAt
	}
	if wait := at.Sub(w.now); wait > 0 && wait < 100*day {
		w.sleep(wait + between(w.rng, -time.Second, pick(w.rng, 2*time.Second, 2*time.Second, time.Minute, 6*time.Minute)))
	}
}

var lowFunds = cardSaver.DeclineCodes().LowFunds

// declineWith has a card decline every charge with that code, or with "" none.
func (w *world) declineWith(card *savedCard, code string) {
	_, _ = w.cardGateway().ChangeCard(card.Window.CustomerKey, func(c *fakepg.SavedCard) { c.Declines = code }) // it was registered
}

// declineFor has the member's card give an error for a while.
func (w *world) declineFor(s *subscriber, code string, lasts time.Duration) {
	w.declineWith(s.card(), code)
	w.sleep(lasts)
	w.declineWith(s.card(), "")
}

func (w *world) runLowOnFunds(s *subscriber) { w.declineFor(s, lowFunds, between(w.rng, 0, 8*day)) }

func (w *world) meetUnclearErrors(s *subscriber) {
	w.declineFor(s, pick(w.rng, memberoracle.UnlistedError, memberoracle.IssuerError, memberoracle.NoContract), between(w.rng, 0, 10*day))
}

// meetKeyErrors has the gateway deny a good billing key from now until an hour after the next charge is due.
func (w *world) meetKeyErrors(s *subscriber) {
	w.declineWith(s.card(), memberoracle.UnknownKey)
	w.awaitWork(w.look(s.current))
	w.declineFor(s, memberoracle.UnknownKey, time.Hour)
}

func (w *world) stopCard(s *subscriber) {
	w.declineWith(s.card(), pick(w.rng, cardSaver.DeclineCodes().Stopped, cardSaver.DeclineCodes().Reissued))
	w.replaceCard(s, between(w.rng, 0, 8*day))
}

// switchCard has the card ready beforehand, so that the change can race the next renewal.
func (w *world) switchCard(s *subscriber) {
	next := w.register(s)
	w.awaitWork(w.look(s.current))
	w.changeCard(s.current, next)
}

func (w *world) deleteSavedCard(s *subscriber) {
	card := s.card()
	w.noteCardLost(card.CardID)
	if w.post(deleteCardRoute, card.CardID, "", stubborn).status == http.StatusOK {
		card.deletedAt = w.now
	}
	w.replaceCard(s, between(w.rng, 0, 3*day))
}

func (w *world) deleteAtGateway(s *subscriber) {
	w.notifyDeletion(s, func(card *fakepg.SavedCard) { card.Deleted = true })
	w.noteCardLost(s.card().CardID)
	w.replaceCard(s, between(w.rng, 0, 8*day))
}

func (w *world) sendFalseNotice(s *subscriber) { w.notifyDeletion(s, func(*fakepg.SavedCard) {}) }

// notifyDeletion changes the member's card at the gateway, which then sends a webhook that the card was deleted.
func (w *world) notifyDeletion(s *subscriber, change func(*fakepg.SavedCard)) {
	saved, _ := w.cardGateway().ChangeCard(s.card().Window.CustomerKey, change) // it was registered
	w.cardGateway().Send(cardSaver.KeyDeleted(saved.BillingKey, w.now))
}

func (w *world) replaceCard(s *subscriber, after time.Duration) {
	w.sleep(after)
	w.changeCard(s.current, w.register(s))
}

func (w *world) changeCard(m *membership, card *savedCard) {
	w.ask(m, m.request("card", memberoracle.Request{Action: memberoracle.ChangeCard, CardID: card.CardID}, object{"cardId": card.CardID}), stubborn)
}

// oneOff has the shop charge an order to a saved card. Other charges, the buyer, a cancel and a refund race
// with it.
func (w *world) oneOff(s *subscriber) {
	w.oneOffs++
	card, sale := s.card(), w.order(w.oneOffs, s.name)
	for range pick(w.rng, 1, 2, 3) {
		charge := w.charger(sale, card, pick(w.rng, "first", "first", "second"))
		w.actor(between(w.rng, 0, pick(w.rng, 0, time.Second, time.Minute)), func() { w.insist(pick(w.rng, 0, patient, time.Hour), charge) })
	}
	if w.chance(0.5) {
		w.actor(0, func() { w.buyer(sale) })
	}
	if w.chance(0.2) {
		w.actor(between(w.rng, 0, time.Second), func() { w.post(cancelOrderRoute, sale.OrderNo, "", w.patience()) })
	}
	if w.chance(0.3) {
		w.actor(between(w.rng, time.Second, time.Minute), func() { w.refund(sale, 3000, false, w.patience()) })
	}
}

// charger returns a function that sends one charge, and has the oracle check the answer like that of a
// confirm.
func (w *world) charger(s *sale, card *savedCard, chargeID string) func() answer {
	r := request{route: chargeRoute, credential: apiKey, id: s.OrderNo, body: fmt.Sprintf(`{"chargeId":%q,"cardId":%q}`, chargeID, card.CardID)}
	return func() answer {
		got := w.send(r)
		w.checkConfirm(s, w.cardGateway(), r, got)
		return got
	}
}
