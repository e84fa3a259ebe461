package autopay

import (
	"context"
	"errors"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
)

// syncIfDue is the scheduled work that follows a change of a card's status. The card stays due until all of its
// subscriptions have been updated, so a crash in between loses nothing. It returns the newest card that it knows of.
func (t Tables) syncIfDue(ctx context.Context, card *billing.Card) (*billing.Card, error) {
	startedAt := t.Cards.Host.Now()
	if !clock.Reached(card.SyncAt, startedAt) {
		return card, nil
	}
	if err := t.syncSubscriptionsOf(ctx, card); err != nil {
		return card, err
	}
	return t.Cards.Update(ctx, card, engine.Options{}, ifChanged(func(stored *billing.Card, _ clock.Moment) bool {
		return stored.Synced(card, startedAt)
	}))
}

// syncNow lets whoever has just deleted a card see the result on its subscriptions. After a failure, the schedule
// does the same work.
func (t Tables) syncNow(ctx context.Context, card *billing.Card) {
	if card.SyncAt.IsZero() {
		return
	}
	if err := t.syncSubscriptionsOf(ctx, card); err != nil {
		t.Cards.Log.WarnContext(ctx, "could not update the card's subscriptions; the schedule will", "error", err)
	}
}

// syncSubscriptionsOf tells each of the card's subscriptions the card's status. If one subscription cannot be written,
// the others are still updated.
func (t Tables) syncSubscriptionsOf(ctx context.Context, card *billing.Card) (failed error) {
	listErr := t.eachSubscriptionOf(ctx, card.CustomerID, func(s *billing.Subscription) {
		if s.CardID == card.CardID {
			_, err := t.followCard(ctx, s, card)
			failed = errors.Join(failed, err)
		}
	})
	return errors.Join(failed, listErr)
}

func (t Tables) followCard(ctx context.Context, s *billing.Subscription, card *billing.Card) (*billing.Subscription, error) {
	return t.Subscriptions.Update(ctx, s, engine.Options{Wake: true}, t.withRestoreHold(ctx, ifChanged(func(s *billing.Subscription, at clock.Moment) bool {
		return s.ResumeOnRestoredCard(card, at) || s.FollowCard(card, at)
	})))
}

// noticeLostCard runs before a subscription's calendar work, so that subscription.upcoming never announces a charge
// of a card that is gone. A card that an earlier release deleted or failed has no sync scheduled.
func (t Tables) noticeLostCard(ctx context.Context, s *billing.Subscription) (*billing.Subscription, error) {
	if s.CardID == "" || s.CardLost {
		return s, nil
	}
	card, err := t.Cards.Get(ctx, s.CardID)
	if err != nil || card.Status == billing.CardActive {
		return s, err
	}
	return t.followCard(ctx, s, card)
}
