package simulator

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
	"hanbeon/simulator/memberoracle"
)

// This file writes each subscription's history for package memberoracle. From the store it takes only the order and
// the time of things: which request made each write, and when an order was made or a charge began and ended. It reads
// only fields, and calls no method of a record.

// membership is one subscription of a subscriber.
type membership struct {
	memberoracle.History
	id, product string
	customer    *subscriber
	// joinToken opens the page of a hosted join.
	joinToken string
	// endedAt is the time of the write that ended the subscription.
	endedAt time.Time
	// charges holds the subscription's charges by pgOrderId, and open is the charge that has not ended yet.
	charges map[string]*memberoracle.Charge
	open    *memberoracle.Charge
	// received holds the events that reached the shop, by sequence.
	received map[int]receivedSubscriptionEvent
	// repeatable holds the requests that have an id, which may therefore be sent again at any time.
	repeatable []request
}

type receivedSubscriptionEvent struct {
	memberoracle.Event
	body   string
	lastAt time.Time
}

func (w *world) membershipOf(id string) *membership {
	if i := slices.IndexFunc(w.memberships, func(m *membership) bool { return m.id == id }); i >= 0 {
		return w.memberships[i]
	}
	return nil
}

// noteMemberships adds a step to the history of each subscription that a stored transaction concerns.
func (p *process) noteMemberships(tx engine.Transaction) {
	for _, item := range tx.Items {
		if s, ok := item.Value.(*billing.Subscription); ok {
			if item.Version == 1 {
				p.noteCreated(s)
			}
			p.noteStep(p.membershipOf(s.SubscriptionID), s, tx)
		}
	}
	p.checkOneLiveSubscription()
}

func (p *process) noteCreated(s *billing.Subscription) {
	terms := p.serves.terms
	m := &membership{
		History: memberoracle.History{Terms: terms.Terms}, id: s.SubscriptionID, product: terms.product, customer: terms.customer,
		charges: map[string]*memberoracle.Charge{}, received: map[int]receivedSubscriptionEvent{},
	}
	m.Terms.CreatedAt = s.CreatedAt
	p.memberships, m.customer.current = append(p.memberships, m), m
}

func (p *process) noteStep(m *membership, s *billing.Subscription, tx engine.Transaction) {
	step := memberoracle.Step{At: p.now}
	for _, item := range tx.Items {
		if e, ok := item.Value.(billing.Event); ok && e.RecordID == m.id {
			// addReceivedEvents replaces this placeholder with what the shop received.
			step.Events = append(step.Events, memberoracle.Event{State: memberoracle.State{Sequence: e.Sequence}})
			p.note(m.id, "%s: event %d %s", p.name, e.Sequence, e.Type)
			if e.Type == "subscription.ended" {
				m.endedAt = p.now
			}
		}
	}
	switch first := tx.Items[0].Value.(type) {
	case *payment.Order:
		p.noteOrderStep(m, s, first, &step)
	case *billing.Subscription:
		if r := p.serves.change; first.SubscriptionID != m.id {
			step.Replaced = true
		} else if r != nil && len(step.Events) > 0 {
			step.Request = r
			if r.Action == memberoracle.SetProduct {
				m.product = product
			}
			p.note(m.id, "%s took effect: %s", p.name, p.serves.body)
		}
	}
	if len(step.Events) > 0 || step.Ordered != nil || step.Sent != nil || step.Settled != nil {
		m.Steps = append(m.Steps, step)
	}
}

func (p *process) noteOrderStep(m *membership, s *billing.Subscription, o *payment.Order, step *memberoracle.Step) {
	purchase := p.serves.change // among the requests that change a subscription, only a change of plan now makes an order
	if o.Version == 1 && purchase == nil {
		price := memberoracle.Price{Amount: int64(o.Amount), TaxFree: int64(o.TaxFree)}
		step.Ordered = &memberoracle.Order{Plan: memberoracle.Plan{Price: price, Name: o.Name}, OrderNo: o.OrderNo, CreatedAt: o.CreatedAt}
		p.note(m.id, "%s: ordered %s for %d", p.name, o.OrderNo, o.Amount)
	}
	for _, a := range o.Attempts {
		switch c := m.charges[a.PGOrderID]; {
		case c == nil:
			c = &memberoracle.Charge{ID: a.PGOrderID, OrderNo: o.OrderNo, CardID: a.Charge.CardID, FirstSentAt: a.Charge.SentAt, Purchase: purchase}
			if strings.HasPrefix(a.Charge.ChargeID, "retry-") {
				c.RetryID = a.Charge.ChargeID
			}
			if purchase != nil && s.Purchase != nil {
				c.QuotedAt = s.Purchase.StartsAt
			}
			m.charges[c.ID], m.open, step.Sent = c, c, c
			p.note(m.id, "%s: began %s (%.8s) for %d %s", p.name, c.ID, a.Charge.ChargeID, o.Amount, p.serves.body)
		case c == m.open && a.Status != "IN_PROGRESS":
			c.LastSentAt, m.open, step.Settled = a.Charge.SentAt, nil, c
			if !m.endedAt.IsZero() && slices.Contains(p.chargeErrors[c.ID], memberoracle.UnknownKey) {
				p.noteCardLost(c.CardID) // an unknown key fails its card with the last try
			}
			p.note(m.id, "%s: %s is %s; the gateway's errors were %q", p.name, c.ID, a.Status, p.chargeErrors[c.ID])
		}
	}
}

// checkOneLiveSubscription requires that no customer has two live subscriptions to a product.
func (w *world) checkOneLiveSubscription() {
	for i, m := range w.memberships {
		isRival := func(other *membership) bool {
			return other.customer == m.customer && other.product == m.product && other.endedAt.IsZero()
		}
		if m.product != "" && m.endedAt.IsZero() && slices.ContainsFunc(w.memberships[:i], isRival) {
			w.violate("G10", m.id, "%s has two live subscriptions to one product", m.customer.name)
		}
	}
}

// receiveFor is the shop's receiver of a subscription's events. It reads the JSON that hanbeon would post.
func (w *world) receiveFor(m *membership, event record.Event) {
	body, sequence := jsonOf(wire.FromEvent(event)), event.Meta().Sequence
	got, known := m.received[sequence]
	if !known {
		var e struct {
			Type      string
			Timestamp time.Time
			Data      struct{ Subscription memberoracle.State }
		}
		decode(body, &e)
		got.Event, got.body = memberoracle.Event{Type: e.Type, At: e.Timestamp, State: e.Data.Subscription}, body
	} else if got.body != body {
		w.violate("G8", m.id, "event %d was delivered as %s, and later as %s", sequence, got.body, body)
	}
	got.lastAt = w.now
	m.received[sequence] = got
}

// noteCharge records the gateway's reply to a saved card's charge. It adds an approved charge to the list of payments.
// The oracle checks every payment in that list, and a tampering buyer can take a key from it.
func (w *world) noteCharge(orderID string, reply fakepg.Reply) {
	g := w.cardGateway()
	if p, err := g.ApprovedFor(orderID); err == nil && w.authenticationOf(p.Key) == nil {
		w.authentications = append(w.authentications, &authentication{gateway: g, key: p.Key})
	}
	code := g.ChargeFor(orderID).DeclineCode // a look-up can show this although a fault has garbled the reply
	if reply.Status != http.StatusOK && code == "" {
		code = codeIn(reply.Body)
	}
	if intents := w.intents[orderID]; intents != nil && code != "" {
		w.chargeErrors[orderID] = append(w.chargeErrors[orderID], code)
		if memberoracle.IsPermanent(code) {
			w.noteCardLost(intents.cardID)
		}
	}
}

func (w *world) noteCardLost(cardID string) {
	w.cardLostAt[cardID] = cmp.Or(w.cardLostAt[cardID], w.now)
}
