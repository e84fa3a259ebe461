package simulator

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
	"hanbeon/simulator/memberoracle"
)

// This file has a subscriber's saved cards: registering them, and what can go wrong with them.

// savedCard is a card that was registered.
type savedCard struct {
	CardID, CheckoutToken string
	Window                struct{ CustomerKey string }
	// deletedAt is when the card's deletion was answered.
	deletedAt time.Time
}

// registerCard saves a card. If the registration fails, the member goes through the card window again.
func (w *world) registerCard(s *subscriber) *savedCard {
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
		w.startActor(between(w.rng, 0, time.Second), func() { w.send(confirm) })
	}
	registered := w.untilFinal(stubborn, func() answer { return w.send(confirm) }).status == http.StatusOK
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

// importedKey starts the customer key of each imported card.
const importedKey = "imported"

func (s *subscriber) hasImported(cardID string) bool {
	return slices.ContainsFunc(s.cards, func(c *savedCard) bool {
		return c.CardID == cardID && strings.HasPrefix(c.Window.CustomerKey, importedKey)
	})
}

// importCard brings in a billing key that the shop's earlier system was issued.
func (w *world) importCard(s *subscriber) *savedCard {
	card, config, customerKey := new(savedCard), w.configs[payment.GatewayName(cardGatewayName)], s.newID(importedKey)
	billingKey := fakepg.BillingKeyPrefix + "-" + customerKey
	cardSaver.SeedKey(w.cardGateway(), cmp.Or(config.Billing.SecretKey, config.SecretKey), billingKey, customerKey)
	body := jsonOf(object{"reference": customerKey, "customerId": s.name, "billingKey": billingKey, "customerKey": customerKey})
	w.post("POST /cards/import", "", body, stubborn).into(card)
	card.Window.CustomerKey, s.cards = customerKey, append(s.cards, card)
	return card
}

var lowFunds = cardSaver.DeclineCodes().LowFunds

// declineWith makes a card decline every charge with that code. An empty code makes the card work again.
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
	w.awaitWork(w.readSubscription(s.current))
	w.declineFor(s, memberoracle.UnknownKey, time.Hour)
}

func (w *world) stopCard(s *subscriber) {
	w.declineWith(s.card(), pick(w.rng, cardSaver.DeclineCodes().Stopped, cardSaver.DeclineCodes().Reissued))
	w.replaceCard(s, between(w.rng, 0, 8*day))
}

// switchCard has the card ready beforehand, so that the change can race the next renewal.
func (w *world) switchCard(s *subscriber) {
	next := w.registerCard(s)
	w.awaitWork(w.readSubscription(s.current))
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

// sendFalseNotice sends a webhook that the card was deleted, although the card is good.
func (w *world) sendFalseNotice(s *subscriber) { w.notifyDeletion(s, func(*fakepg.SavedCard) {}) }

// notifyDeletion changes the member's card at the gateway, which then sends a webhook that the card was deleted.
func (w *world) notifyDeletion(s *subscriber, change func(*fakepg.SavedCard)) {
	saved, _ := w.cardGateway().ChangeCard(s.card().Window.CustomerKey, change) // it was registered
	w.cardGateway().Send(cardSaver.KeyDeleted(saved.BillingKey, w.now))
}

func (w *world) replaceCard(s *subscriber, after time.Duration) {
	w.sleep(after)
	w.changeCard(s.current, w.registerCard(s))
}

func (w *world) changeCard(m *membership, card *savedCard) {
	w.sendChange(m, m.request("card", memberoracle.Request{Action: memberoracle.ChangeCard, CardID: card.CardID}, object{"cardId": card.CardID}), stubborn)
}
