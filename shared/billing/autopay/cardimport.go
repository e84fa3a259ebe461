package autopay

import (
	"cmp"
	"context"
	"errors"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
)

// ImportCard stores a billing key that an earlier system was issued, as an ACTIVE card. It calls no gateway, because
// only a charge can check a key. A repeat returns the same card, whatever its status has become.
func (svc Service) ImportCard(ctx context.Context, by actor.Actor, terms billing.ImportTerms) (CardOutcome, error) {
	if err := cmp.Or(by.Require(actor.Support), terms.Check()); err != nil {
		return CardOutcome{}, err
	}
	// A try fails only if a concurrent request has taken the key or the reference. The next try finds that card.
	for range 3 {
		if outcome, err := svc.importCard(ctx, terms); !errors.Is(err, engine.ErrClaimed) {
			return outcome, err
		}
	}
	return CardOutcome{}, errCardBusy
}

func (svc Service) importCard(ctx context.Context, terms billing.ImportTerms) (CardOutcome, error) {
	// The reference is read first. One transaction takes both claims, so the key's claim is then at least as new.
	previous, err := svc.cardHolding(ctx, cardReference(terms.Reference))
	if err != nil {
		return CardOutcome{}, err
	}
	holder, err := svc.cardHolding(ctx, BillingKeyClaim(terms.BillingKey))
	if err != nil {
		return CardOutcome{}, err
	}
	cards := svc.cardsClaiming(terms.BillingKey, holder)
	referenceIsHeld := previous != nil && previous.HoldsReference()
	keyIsHeld := holder != nil && holder.HoldsKey(terms.BillingKey)
	onlyCustomerKeyDiffers := referenceIsHeld && keyIsHeld && holder.CardID == previous.CardID && holder.CustomerKey != terms.CustomerKey
	switch {
	case terms.ReplaceKeys && referenceIsHeld && (!keyIsHeld || onlyCustomerKeyDiffers):
		card, err := cards.Update(ctx, previous, engine.Options{}, func(c *billing.Card, at clock.Moment) error { return c.ReplaceKeys(terms, at) })
		return CardOutcome{Card: card}, err
	case keyIsHeld || holder != nil && holder.Reference == terms.Reference:
		return CardOutcome{Card: holder, Replayed: true}, holder.CheckSameImport(terms)
	case referenceIsHeld:
		return CardOutcome{}, apperr.Errorf(apperr.CodeIdempotencyMismatch,
			"reference belongs to card %s, which is %s and has another billingKey", previous.CardID, previous.Status)
	}
	return svc.createImportedCard(ctx, cards, terms, previous)
}

// createImportedCard takes the reference over from previous, if that is not nil.
func (svc Service) createImportedCard(ctx context.Context, cards *engine.Table[*billing.Card], terms billing.ImportTerms, previous *billing.Card) (CardOutcome, error) {
	g, err := svc.accountForNewCards(ctx)
	if err != nil {
		return CardOutcome{}, err
	}
	id := billing.CardPrefix + svc.Cards.NewID(2)
	reference := &engine.Claim{Key: cardReference(terms.Reference), Holder: id}
	if previous != nil {
		reference.From = previous.CardID
	}
	card := billing.NewImportedCard(id, terms, svc.Gateways.BillingDriver().Name(), g.Capabilities().Keys, svc.Cards.Moment().Now)
	card, err = cards.Update(ctx, card, engine.Options{Claim: reference}, noChange)
	return CardOutcome{Card: card}, err
}

// cardHolding returns the card that holds a claim, or nil if the claim is free.
func (svc Service) cardHolding(ctx context.Context, claim engine.Key) (*billing.Card, error) {
	id, err := svc.Cards.HolderOf(ctx, claim)
	if errors.Is(err, engine.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return svc.ReadAndExpireCard(ctx, actor.Self, id)
}

// cardsClaiming returns the table of cards, with a hook that claims the billing key in the same transaction as the
// card. Two concurrent imports of one key under different references would otherwise charge one member twice.
//
// from is the card that holds the claim, or nil. If that is another card, its key must have been replaced.
func (t Tables) cardsClaiming(billingKey string, from *billing.Card) *engine.Table[*billing.Card] {
	cards := *t.Cards
	cards.BeforeCommit = func(_ context.Context, card *billing.Card, write *engine.Write[*billing.Card]) error {
		claim := &engine.Claim{Key: BillingKeyClaim(billingKey), Holder: card.CardID}
		if from != nil {
			claim.From = from.CardID
		}
		write.Linked = append(write.Linked, claim.Linked())
		return nil
	}
	return &cards
}
