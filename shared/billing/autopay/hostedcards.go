package autopay

import (
	"context"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
)

// createHostedCard creates the card for a member's [billing.ActCard]. The same transaction counts the card on the
// subscription, and records a joining member's consent.
func (svc Service) createHostedCard(ctx context.Context, v billing.Visit, req billing.MemberRequest) (*billing.Card, error) {
	if cardID := v.RepeatedWindow(req); cardID != "" {
		return svc.Cards.Get(ctx, cardID)
	}
	if err := v.Check(req); err != nil {
		return nil, err
	}
	g, err := svc.accountForNewCards(ctx)
	if err != nil {
		return nil, err
	}
	card := svc.newCard(v.CardTerms(), g)
	v.Host(card)

	cards := *svc.Cards
	cards.BeforeCommit = func(ctx context.Context, _ *billing.Card, write *engine.Write[*billing.Card]) error {
		linked, err := svc.Subscriptions.Link(ctx, v.SubscriptionID, func(s *billing.Subscription, at clock.Moment) error {
			return s.OpenCardWindow(v.Pass, req, card, at)
		})
		write.Linked = append(write.Linked, linked)
		return err
	}
	if card, err = cards.Update(ctx, card, engine.Options{}, noChange); err != nil {
		return nil, err
	}
	return card, nil
}

// OpenableCard returns a hosted card to the browser that holds its token, with the gateway whose window registers it.
// It returns no card if the window has been used, or its time is over.
func (svc Service) OpenableCard(ctx context.Context, token, subscriptionID, cardID string) (*billing.Card, gateway.Biller, error) {
	card, err := svc.Card(ctx, actor.Buyer(token), cardID)
	if err != nil || card.SubscriptionID != subscriptionID || !card.AwaitsWindow(svc.Cards.Host.Now()) {
		return nil, nil, err
	}
	g, err := svc.issuerOf(ctx, card)
	if err != nil {
		return nil, nil, err
	}
	return card, g, nil
}

// registeringCards returns the table of cards for the writes of a registration. For a hosted card, the same
// transaction updates the subscription. So no crash and no closed tab can leave a registered card unused.
func (t Tables) registeringCards() *engine.Table[*billing.Card] {
	cards := *t.Cards
	cards.BeforeCommit = func(ctx context.Context, before *billing.Card, write *engine.Write[*billing.Card]) error {
		card := write.Record
		if !card.MovesRegistration(before) {
			return nil
		}
		linked, err := t.Subscriptions.Link(ctx, card.SubscriptionID, t.withRestoreHold(ctx, ifChanged(func(s *billing.Subscription, at clock.Moment) bool {
			return s.FollowRegistration(before, card, at)
		})))
		write.Linked = append(write.Linked, linked)
		return err
	}
	return &cards
}
