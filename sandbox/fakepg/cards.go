package fakepg

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// SavedCard is a card, or a bank account, that a buyer has authorized for charges.
type SavedCard struct {
	CustomerKey string `json:"customerKey"`
	Method      Method `json:"method"`
	AuthKey     string `json:"-"`
	// BillingKey and Merchant are set once the key is issued.
	BillingKey   string    `json:"billingKey,omitempty"`
	Merchant     string    `json:"merchant,omitempty"`
	AuthorizedAt time.Time `json:"-"`
	// Declines is the code with which the card refuses every charge, if it does.
	Declines string `json:"declines,omitempty"`
	Deleted  bool   `json:"deleted,omitempty"`
}

// ErrNoCard means that no card was issued for a customer key.
var ErrNoCard = errors.New("no billing key was issued for that customerKey")

// AuthorizeCard does what the window for saving a card does.
func (b *Book) AuthorizeCard(customerKey string, method Method) SavedCard {
	b.mu.Lock()
	defer b.mu.Unlock()
	card := SavedCard{CustomerKey: customerKey, Method: method, AuthKey: fmt.Sprintf("bln_%d_%016x", len(b.cards), b.random()), AuthorizedAt: b.now()}
	b.cards, b.cardsByKey[card.AuthKey] = append(b.cards, &card), &card
	return card
}

// IssueKey gives an authorized card its billing key, unless it has one. It reports whether it did.
func (b *Book) IssueKey(authKey, merchant string) (_ SavedCard, issued bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	card := b.cardsByKey[authKey]
	if issued = card.BillingKey == ""; issued {
		// Real keys are base64, with characters that a URL's path must escape.
		card.BillingKey, card.Merchant = fmt.Sprintf("%s%016x/%d+=", BillingKeyPrefix, b.random(), len(b.cardsByKey)), merchant
		b.cardsByKey[card.BillingKey] = card
	}
	return *card, issued
}

// SeedCard stores a card whose billing key an earlier system was issued, and reports whether the key was new. The
// key, the customer key and the merchant are the caller's.
func (b *Book) SeedCard(card SavedCard) (isNew bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if isNew = b.cardsByKey[card.BillingKey] == nil; isNew {
		b.cards, b.cardsByKey[card.BillingKey] = append(b.cards, &card), &card
	}
	return isNew
}

// BillingKeyPrefix starts every billing key that is issued here, so that a test can search for leaks.
const BillingKeyPrefix = "BiLLingKey"

// Card returns the card with that auth key or billing key, or the zero value.
func (b *Book) Card(key string) SavedCard {
	b.mu.Lock()
	defer b.mu.Unlock()
	if card := b.cardsByKey[key]; card != nil {
		return *card
	}
	return SavedCard{}
}

// Cards lists the cards that have a billing key, oldest first.
func (b *Book) Cards() []SavedCard {
	b.mu.Lock()
	defer b.mu.Unlock()
	issued := []SavedCard{}
	for _, card := range b.cards {
		if card.BillingKey != "" {
			issued = append(issued, *card)
		}
	}
	return issued
}

// ChangeCard changes the card that was last issued for a customer key.
func (b *Book) ChangeCard(customerKey string, change func(*SavedCard)) (SavedCard, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, card := range slices.Backward(b.cards) {
		if card.CustomerKey == customerKey && card.BillingKey != "" {
			change(card)
			return *card, nil
		}
	}
	return SavedCard{}, ErrNoCard
}

// DeleteKey deletes a billing key that was issued.
func (b *Book) DeleteKey(billingKey string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cardsByKey[billingKey].Deleted = true
}

// BeginCharge takes in the charge of a saved card, to be approved or declined later.
// It also returns the charge that was begun under the same order id before, if any.
func (b *Book) BeginCharge(purchase Purchase) (begun, earlier Payment) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p := b.charges[purchase.OrderID]; p != nil {
		earlier = *p
	}
	purchase.NeverLapses = true
	p := &Payment{Purchase: purchase, Key: b.newID(paymentID), Status: Authenticated, AuthenticatedAt: b.now()}
	b.payments[p.Key], b.charges[p.OrderID] = p, p
	return *p, earlier
}

// DropCharge forgets a charge that ended before it reached the card's issuer.
func (b *Book) DropCharge(begun, earlier Payment) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.payments[begun.Key].Status = Dropped
	if b.charges[begun.OrderID] == b.payments[begun.Key] {
		b.charges[begun.OrderID] = b.payments[earlier.Key]
	}
}

// ChargeFor returns the latest charge of a saved card under an order id, or the zero value.
func (b *Book) ChargeFor(orderID string) Payment {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p := b.charges[orderID]; p != nil {
		return *p
	}
	return Payment{}
}

// Charges lists every charge of a saved card that the gateway began, oldest first.
func (b *Book) Charges() (all []Payment) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.payments {
		if p.CustomerKey != "" {
			all = append(all, *p)
		}
	}
	slices.SortFunc(all, func(x, y Payment) int { return strings.Compare(x.Key, y.Key) })
	return all
}

// CardSaver is the [Protocol] of a gateway that charges saved cards.
type CardSaver interface {
	// BillingKeys are the keys of the merchant's second account, which is for saved cards.
	BillingKeys() (clientKey, secretKey string)
	// SeedKey makes a billing key exist at the account that secretKey opens, as if an earlier system had been issued it.
	SeedKey(g *Gateway, secretKey, billingKey, customerKey string) (isNew bool)
	// ValidCustomerKey reports whether the window for saving a card takes the customer key.
	ValidCustomerKey(customerKey string) bool
	// DeleteCard deletes the billing key of a customer's card at the gateway, and tells the merchant.
	DeleteCard(g *Gateway, customerKey string) (SavedCard, error)
	// KeyDeleted makes the webhook that tells of a deleted billing key, whether or not the key was deleted.
	KeyDeleted(billingKey string, at time.Time) Webhook
	// DeclineCodes are values for [SavedCard.Declines].
	DeclineCodes() DeclineCodes
}

// DeclineCodes are a gateway's codes for a card that has too little money, was stopped, or was replaced by its issuer.
type DeclineCodes struct{ LowFunds, Stopped, Reissued string }
