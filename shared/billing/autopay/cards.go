package autopay

import (
	"cmp"
	"context"
	"errors"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// CardOutcome is the card as a request left it.
type CardOutcome struct {
	Card *billing.Card
	// Replayed is true if an earlier request had already decided the answer.
	Replayed bool
}

// CreateCard creates a PENDING card, and also returns the gateway whose window the buyer must open. If a
// PENDING or ACTIVE card has the same reference, it returns that card instead.
func (svc Service) CreateCard(ctx context.Context, by actor.Actor, terms billing.CardTerms) (CardOutcome, gateway.Biller, error) {
	if err := cmp.Or(by.Require(actor.Support), terms.Check()); err != nil {
		return CardOutcome{}, nil, err
	}
	g, err := svc.accountForNewCards(ctx)
	if err != nil {
		return CardOutcome{}, nil, err
	}

	t, reference, previous := svc.Cards, cardReference(terms.Reference), ""
	// If the reference is taken, try 1 finds the card that holds it. If that card has freed the reference,
	// try 2 takes the reference over. If a concurrent request was faster, try 2 or 3 returns that request's
	// card.
	for range 3 {
		card := svc.newCard(terms, g)
		claim := &engine.Claim{Key: reference, Holder: card.CardID, From: previous}
		card, err := t.Update(ctx, card, engine.Options{Claim: claim}, noChange)
		if !errors.Is(err, engine.ErrClaimed) {
			return CardOutcome{Card: card}, g, err
		}
		if previous, err = t.HolderOf(ctx, reference); err != nil {
			return CardOutcome{}, nil, err
		}
		if card, err = svc.ReadAndExpireCard(ctx, by, previous); err != nil {
			return CardOutcome{}, nil, err
		}
		if card.HoldsReference() {
			g, err = svc.issuerOf(ctx, card)
			return CardOutcome{Card: card, Replayed: true}, g, cmp.Or(err, card.CheckSameTerms(terms))
		}
	}
	return CardOutcome{}, nil, errCardBusy
}

// newCard returns a PENDING card of that account, which is not stored yet.
func (svc Service) newCard(terms billing.CardTerms, g gateway.Biller) *billing.Card {
	t, keys := svc.Cards, g.Capabilities().Keys
	return &billing.Card{CheckoutToken: svc.newToken(), CustomerKey: "hb_" + t.NewID(3), Merchant: keys.Merchant, CardState: billing.CardState{
		CardID: billing.CardPrefix + t.NewID(2), Reference: terms.Reference, CustomerID: terms.CustomerID, ReturnURL: terms.ReturnURL,
		Status: billing.CardPending, Gateway: svc.Gateways.BillingDriver().Name(), Livemode: keys.Livemode, CreatedAt: t.Moment().Now,
	}}
}

// accountForNewCards returns the merchant account at which cards are registered.
func (svc Service) accountForNewCards(ctx context.Context) (gateway.Biller, error) {
	g, err := svc.Gateways.OpenBilling(ctx, svc.Gateways.BillingDriver().Name())
	if errors.Is(err, gateway.ErrNotSetUp) || errors.Is(err, gateway.ErrTestKeys) {
		return nil, apperr.Invalidf("gateway: %v", err)
	}
	return g, err
}

// ReadAndExpireCard returns a card. If the buyer's time for the window is over, it first stores the card as
// FAILED.
func (svc Service) ReadAndExpireCard(ctx context.Context, by actor.Actor, cardID string) (*billing.Card, error) {
	card, err := svc.Card(ctx, by, cardID)
	if err != nil {
		return nil, err
	}
	return svc.expireIfDue(ctx, card)
}

func (svc Service) expireIfDue(ctx context.Context, card *billing.Card) (*billing.Card, error) {
	return svc.Cards.Update(ctx, card, engine.Options{}, ifChanged((*billing.Card).Expire))
}

// callGateway sends one request about a card, and logs the answer. The request gets at most the time that is left.
func (svc Service) callGateway(ctx context.Context, card *billing.Card, step payment.Step, left time.Duration, request func(context.Context) payment.Answer) payment.Answer {
	t := svc.Cards
	started := t.Host.Now()
	callCtx, cancel := t.Host.WithDeadline(ctx, started.Add(min(left, t.Timing.GatewayTimeout)))
	defer cancel()
	answer := request(callCtx)
	settle.Call{Gateway: card.Gateway, Step: step, Took: t.Host.Now().Sub(started)}.Log(ctx, t.Log, answer)
	return answer
}
