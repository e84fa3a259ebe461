package autopay

import (
	"context"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// DeleteCard first stops all charges of a card, and then deletes its billing key at the gateway. It returns
// nil as its error only if the key is gone.
func (svc Service) DeleteCard(ctx context.Context, by actor.Actor, cardID string) (CardOutcome, error) {
	if err := by.Require(actor.Support); err != nil {
		return CardOutcome{}, err
	}
	card, err := svc.Card(ctx, by, cardID)
	if err != nil {
		return CardOutcome{}, err
	}
	if card.Status == billing.CardDeleted && card.CheckDeleted() == nil {
		return CardOutcome{Card: card, Replayed: true}, nil
	}
	card, err = svc.eraseKey(ctx, card, func(card *billing.Card, at clock.Moment) error { card.Delete(at); return nil })
	if err != nil {
		return CardOutcome{}, err
	}
	svc.syncNow(ctx, card)
	return CardOutcome{Card: card}, card.CheckDeleted()
}

// AskToDeleteCard stops all charges of a card at once, and logs the staff action. It calls no gateway: the billing
// function's next scheduled run deletes the billing key there. A repeat writes nothing.
func (t Tables) AskToDeleteCard(ctx context.Context, by actor.Actor, cardID string) (outcome CardOutcome, _ error) {
	if err := by.Require(actor.Support); err != nil {
		return CardOutcome{}, err
	}
	card, err := t.Card(ctx, by, cardID)
	if err != nil {
		return CardOutcome{}, err
	}
	outcome.Card, err = t.Cards.Update(ctx, card, engine.Options{}, func(card *billing.Card, at clock.Moment) error {
		if outcome.Replayed = card.Status == billing.CardDeleted; outcome.Replayed {
			return engine.ErrUnchanged
		}
		card.NewAction = by.StaffAction(actor.Action{At: at.Now, Kind: actor.ActionDeleteCard, Subject: cardID})
		card.Delete(at)
		return nil
	})
	if err == nil {
		t.syncNow(ctx, outcome.Card)
	}
	return outcome, err
}

// eraseKey applies the change first, and then deletes the billing key at the gateway if that is due. It needs
// no lock, because deleting a key twice is harmless and a deleted key never comes back.
func (svc Service) eraseKey(ctx context.Context, card *billing.Card, first engine.Change[*billing.Card]) (*billing.Card, error) {
	t, ask := svc.Cards, false
	card, err := t.Update(ctx, card, engine.Options{}, func(card *billing.Card, at clock.Moment) error {
		err := first(card, at)
		ask = err == nil && card.StartErasure(at)
		return err
	})
	if err != nil || !ask {
		return card, err
	}

	g, account, err := svc.findAccount(ctx, card)
	if err != nil {
		return card, err
	}
	var answer payment.Answer
	var keys payment.Keys
	if g != nil {
		keys = g.Capabilities().Keys
	}
	// Keys that are only unproven are probably the card's own, so the deletion is sent although it cannot count.
	// A test card is never sent to live keys: a rehearsal of an import may have given it a member's real billing key.
	if g != nil && card.CheckMode(keys) == nil && account.Standing != payment.StandingDisproved {
		left := t.CallDeadline(ctx, t.Host.Now().Add(t.Timing.GatewayTimeout)).Sub(t.Host.Now())
		answer = svc.callGateway(ctx, card, payment.Step{Action: "delete key", Reason: "the card is deleted"}, left,
			func(ctx context.Context) payment.Answer { return g.DeleteKey(ctx, card) })
	}
	return t.Update(ctx, card, engine.Options{}, ifChanged(func(card *billing.Card, at clock.Moment) bool {
		return card.ErasureAnswered(answer, keys, account.StandingFor(answer), at)
	}))
}
