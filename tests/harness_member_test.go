package tests

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
)

const (
	fee         = 9_900
	customerID  = "member-1"
	lowFunds    = "REJECT_CARD_PAYMENT"
	stoppedCard = "INVALID_STOPPED_CARD"
	// periodsOrder is text that every write of a period's order contains. The first write that matches is the one that
	// creates the order.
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

// declines makes the card refuse every charge with that code. An empty code makes the card pay again.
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

// member registers a new card, and starts a monthly subscription on it.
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

// emitted asserts the types of the subscription's events, without the prefix "subscription.".
func (m *membership) emitted(types ...string) {
	m.t.Helper()
	_, got := m.billingEvents(m.id)
	for i := range types {
		types[i] = "subscription." + types[i]
	}
	require.Equal(m.t, types, got)
}

func (c *savedCard) in(w *world) *savedCard { return &savedCard{w, c.Card, c.authKey} }

// giveCases stores a case on the subscription and another on its card, for a test of who may resolve them.
func (m *membership) giveCases() {
	m.t.Helper()
	m.Wait()
	tables := testkit.TablesOver(m.store)
	giveCase(m.t, tables.Subscriptions, m.id)
	giveCase(m.t, tables.Cards, m.card.CardID)
}

func giveCase[R engine.Record[R]](t *testing.T, table *engine.Table[R], id string) {
	t.Helper()
	r, err := table.Get(t.Context(), id)
	require.NoError(t, err)
	_, err = table.Update(t.Context(), r, engine.Options{}, func(r R, at clock.Moment) error {
		r.Head().Cases.Open(record.Case{Kind: record.CaseUndeliveredEvent, OpenedAt: at.Now})
		return nil
	})
	require.NoError(t, err)
}
