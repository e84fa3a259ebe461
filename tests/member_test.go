package tests

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/web/wire"
)

const (
	fee         = 9_900
	customerID  = "member-1"
	lowFunds    = "REJECT_CARD_PAYMENT"
	stoppedCard = "INVALID_STOPPED_CARD"
	// periodsOrder is in each write of a period's order, and so first in the one that creates it.
	periodsOrder = `"period":`
)

// savedCard is a card whose buyer has been through the gateway's window.
type savedCard struct {
	*world
	wire.Card
	authKey string
}

func cardBody() object { return object{"reference": rand.Text(), "customerId": customerID} }

func (w *world) newCard(changes ...object) *savedCard {
	w.t.Helper()
	c := &savedCard{world: w, Card: decode[wire.Card](w.call(post, "/cards", cardBody().with(changes...)).is(http.StatusCreated))}
	c.authKey = w.gateway.AuthorizeCard(c.Window.CustomerKey, fakepg.Card).AuthKey
	return c
}

func (w *world) registered(changes ...object) *savedCard {
	w.t.Helper()
	c := w.newCard(changes...)
	c.confirm().is(http.StatusOK)
	return c
}

func (c *savedCard) path(rest string) string { return "/cards/" + c.CardID + rest }

func (c *savedCard) confirm(changes ...object) reply {
	c.t.Helper()
	fields := object{"authKey": c.authKey, "customerKey": c.Window.CustomerKey}
	return c.callAs(client.Client{Credential: c.CheckoutToken}, post, c.path("/confirm"), fields.with(changes...))
}

func (c *savedCard) delete() reply {
	c.t.Helper()
	return c.call(post, c.path("/delete"), nil)
}

func (c *savedCard) read() wire.Card {
	c.t.Helper()
	return decode[wire.Card](c.call(get, c.path(""), nil).is(http.StatusOK))
}

func (c *savedCard) is(status string) {
	c.t.Helper()
	require.Equal(c.t, status, string(c.read().Status))
}

// atGateway returns the card as the gateway has it, after any changes.
func (c *savedCard) atGateway(changes ...func(*fakepg.SavedCard)) fakepg.SavedCard {
	c.t.Helper()
	saved, err := c.gateway.ChangeCard(c.Window.CustomerKey, func(saved *fakepg.SavedCard) {
		for _, change := range changes {
			change(saved)
		}
	})
	require.NoError(c.t, err)
	return saved
}

// declines has the card refuse every charge with a code, or with "" none.
func (c *savedCard) declines(code string) {
	c.t.Helper()
	c.atGateway(func(saved *fakepg.SavedCard) { saved.Declines = code })
}

// bill returns a new order of the card's customer.
func (c *savedCard) bill() *sale { return c.order(object{"customerId": c.CustomerID}) }

func (s *sale) charge(chargeID string, c *savedCard) reply {
	s.t.Helper()
	return s.call(post, s.path("/charge"), object{"chargeId": chargeID, "cardId": c.CardID})
}

// sent counts the calls of one kind that have reached the gateway.
func (w *world) sent(op fakepg.Op) int {
	return len(slices.DeleteFunc(w.gateway.Calls(""), func(r fakepg.Received) bool { return r.Op != op }))
}

// tick moves the clock on, and runs both schedules once.
func (w *world) tick(d time.Duration) {
	w.t.Helper()
	w.pass(d)
	require.NoError(w.t, w.Bill())
	w.Wait()
}

func (w *world) tickInSteps(total, step time.Duration) {
	w.t.Helper()
	for range total / step {
		w.tick(step)
	}
}

// tickAt runs both schedules at a time in Korea, and not before it.
func (w *world) tickAt(when string) {
	w.t.Helper()
	w.jumpTo(when)
	w.tick(0)
}

// billingEvents returns the events of a card or a subscription, as a shop pulls them.
func (w *world) billingEvents(id string) (events []wire.Event, types []string) {
	w.t.Helper()
	for _, e := range decode[wire.Events](w.call(get, "/events?limit=100", nil).is(http.StatusOK)).Events {
		if c, s := e.Data.Card, e.Data.Subscription; c != nil && c.CardID == id || s != nil && s.SubscriptionID == id {
			events, types = append(events, e), append(types, string(e.Type))
		}
	}
	return events, types
}

func (c *savedCard) emitted(types ...string) {
	c.t.Helper()
	_, got := c.billingEvents(c.CardID)
	require.Equal(c.t, types, got)
}

// membership is a subscription, with the card that it began on.
type membership struct {
	*world
	id   string
	card *savedCard
}

func (c *savedCard) terms() object {
	return object{"reference": rand.Text(), "cardId": c.CardID, "amount": fee, "orderName": "감귤 클럽", "interval": "month"}
}

// subscribe returns once the first charge, if it is due, has been answered.
func (c *savedCard) subscribe(changes ...object) *membership {
	c.t.Helper()
	created := decode[wire.Subscription](c.call(post, "/subscriptions", c.terms().with(changes...)).is(http.StatusCreated))
	c.Wait()
	return &membership{c.world, created.SubscriptionID, c}
}

func (w *world) member(changes ...object) *membership {
	w.t.Helper()
	return w.registered().subscribe(changes...)
}

func (m *membership) path(rest string) string { return "/subscriptions/" + m.id + rest }

func (m *membership) read() wire.Subscription {
	m.t.Helper()
	return decode[wire.Subscription](m.call(get, m.path(""), nil).is(http.StatusOK))
}

// change returns once any charge that the change made due has been answered.
func (m *membership) change(route string, body object) reply {
	m.t.Helper()
	defer m.Wait()
	return m.call(post, m.path(route), body)
}

func (m *membership) cancel(when string) reply {
	m.t.Helper()
	return m.call(post, m.path("/cancel"), object{"when": when})
}

// latest returns the order of the latest period.
func (m *membership) latest() *sale {
	m.t.Helper()
	s := &sale{m.world, wire.Order{OrderNo: m.read().OrderNo}}
	s.Order = s.read()
	return s
}

func inKorea(t time.Time) string { return t.In(clock.KST).Format("01-02 15:04") }

// hasStatusAndCharges asserts the subscription's status, followed by its end reason if it has ended, and the
// day of each entry in the gateway's ledger. It reads the whole ledger, so the stack must have only one member.
func (m *membership) hasStatusAndCharges(status string, chargedOn ...string) {
	m.t.Helper()
	var days []string
	for _, entry := range m.gateway.Entries("") {
		if day := inKorea(entry.At)[:len("01-02")]; entry.Amount > 0 {
			days = append(days, day)
		} else {
			days = append(days, day+" returned")
		}
	}
	require.Equal(m.t, chargedOn, days, "the ledger")
	shown := m.read()
	require.Equal(m.t, status, strings.TrimSpace(string(shown.Status)+" "+string(shown.EndReason)))
}

// emitted asserts the types of the subscription's events, without their common start.
func (m *membership) emitted(types ...string) {
	m.t.Helper()
	_, got := m.billingEvents(m.id)
	for i := range types {
		types[i] = "subscription." + types[i]
	}
	require.Equal(m.t, types, got)
}
