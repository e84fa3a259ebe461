package simulator

import (
	"fmt"
	"slices"
	"time"

	"hanbeon/simulator/memberoracle"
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

// startSubscribers starts n subscribers. Each joins, and then acts at random times until the given time.
func (w *world) startSubscribers(n int, until time.Time) {
	for i := range n {
		w.startActor(between(w.rng, 0, pick(w.rng, time.Minute, 60*day)), func() {
			s := w.newSubscriber(fmt.Sprintf("member-%d", i))
			w.join(s)
			w.sleep(between(w.rng, 0, 2*week))
			for w.now.Before(until) {
				if shown := w.readSubscription(s.current); shown.Status != "ENDED" {
					w.act(s, shown, until)
				} else if w.chance(0.3) {
					w.join(s)
				}
				w.sleep(between(w.rng, 0, pick(w.rng, week, 90*day)))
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

// oneOff has the shop charge an order to a saved card. Other charges, the buyer, a cancel and a refund race
// with it.
func (w *world) oneOff(s *subscriber) {
	w.oneOffs++
	card, sale := s.card(), w.createOrder(w.oneOffs, s.name)
	for range pick(w.rng, 1, 2, 3) {
		charge := w.charger(sale, card, pick(w.rng, "first", "first", "second"))
		w.startActor(between(w.rng, 0, pick(w.rng, 0, time.Second, time.Minute)), func() { w.untilFinal(pick(w.rng, 0, patient, time.Hour), charge) })
	}
	if w.chance(0.5) {
		w.startActor(0, func() { w.actAsBuyer(sale) })
	}
	if w.chance(0.2) {
		w.startActor(between(w.rng, 0, time.Second), func() { w.post(cancelOrderRoute, sale.OrderNo, "", w.somePatience()) })
	}
	if w.chance(0.3) {
		w.startActor(between(w.rng, time.Second, time.Minute), func() { w.refund(sale, 3000, false, w.somePatience()) })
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
