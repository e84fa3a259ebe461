package autopay

import (
	"cmp"
	"context"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
)

// SubscriptionOutcome is the subscription as a request left it.
type SubscriptionOutcome struct {
	Subscription *billing.Subscription
	// Replayed is true if the request changed nothing.
	Replayed bool
}

// subscriptionChange is a change that the shop, its staff or a member has asked for.
type subscriptionChange struct {
	// isDone reports that the change is already in effect. Nothing is written then, and the outcome is a replay.
	isDone func(*billing.Subscription) bool
	apply  engine.Change[*billing.Subscription]
	// action is the entry for the staff action log, if staff can make the change.
	action actor.Action
	// callerCharges keeps the dispatch function from racing a caller that sends the charge itself.
	callerCharges bool
}

func (t Tables) changeSubscription(ctx context.Context, by actor.Actor, id string, change subscriptionChange) (SubscriptionOutcome, error) {
	read, err := t.Subscription(ctx, by, actor.Support, id)
	if err != nil {
		return SubscriptionOutcome{}, err
	}
	var outcome SubscriptionOutcome
	outcome.Subscription, err = t.Subscriptions.Update(ctx, read, engine.Options{Wake: !change.callerCharges}, func(s *billing.Subscription, at clock.Moment) error {
		if outcome.Replayed = change.isDone(s); outcome.Replayed {
			return engine.ErrUnchanged
		}
		if err := t.checkRevision(read, s, at.Now); err != nil {
			return err
		}
		if action := change.action; action.Kind != "" {
			action.At, action.Subject = at.Now, id
			s.NewAction = by.StaffAction(action)
		}
		return t.withRestoreHold(ctx, change.apply)(s, at)
	})
	return outcome, err
}

// withRestoreHold wraps a change that could end a subscription. If the subscription is on hold after a restore, the change
// runs under [billing.Subscription.WhileHeld].
//
// Unlike other changes, the wrapper may read the store. It must run inside the write, because a linked write has no
// subscription until then. The read is safe to repeat, and happens only while the process last saw the subscription on
// hold. If the hold is lifted just after the read, the subscription's own timer stores the end.
func (t Tables) withRestoreHold(ctx context.Context, change engine.Change[*billing.Subscription]) engine.Change[*billing.Subscription] {
	return func(s *billing.Subscription, at clock.Moment) error {
		switch restore, err := t.Subscriptions.RestoreFor(ctx, s.CreatedAt); {
		case err != nil:
			return err
		case restore.Holds(s.CreatedAt):
			return s.WhileHeld(change, at)
		default:
			return change(s, at)
		}
	}
}

// CancelSubscription stops all further charges at once. While a charge is open, the cancel is stored but the
// error is in_progress.
func (t Tables) CancelSubscription(ctx context.Context, by actor.Actor, id string, when billing.When) (SubscriptionOutcome, error) {
	if err := when.Check(); err != nil {
		return SubscriptionOutcome{}, err
	}
	outcome, err := t.changeSubscription(ctx, by, id, subscriptionChange{
		isDone: func(s *billing.Subscription) bool { return s.IsCanceled(when) },
		apply:  func(s *billing.Subscription, at clock.Moment) error { s.StoreCancel(when, at); return nil },
		action: actor.Action{Kind: actor.ActionCancelSubscription, Part: string(when)},
	})
	if err != nil {
		return SubscriptionOutcome{}, err
	}
	return outcome, outcome.Subscription.CheckCancelSettled()
}

// ResumeSubscription takes back a cancel that was to take effect at the period's end, and ends a pause or takes it back.
func (t Tables) ResumeSubscription(ctx context.Context, by actor.Actor, id string) (SubscriptionOutcome, error) {
	return t.changeSubscription(ctx, by, id, subscriptionChange{
		isDone: (*billing.Subscription).IsRunning, apply: (*billing.Subscription).Resume,
		action: actor.Action{Kind: actor.ActionResumeSubscription},
	})
}

// PauseSubscription pauses a subscription when its paid period ends. until is zero for a pause with no end.
func (t Tables) PauseSubscription(ctx context.Context, by actor.Actor, id string, until time.Time) (SubscriptionOutcome, error) {
	until = until.UTC().Truncate(time.Millisecond)
	action := actor.Action{Kind: actor.ActionPauseSubscription}
	if !until.IsZero() {
		action.Part = clock.DayOf(until)
	}
	return t.changeSubscription(ctx, by, id, subscriptionChange{
		isDone: func(s *billing.Subscription) bool { return s.HasPause(until) },
		apply:  func(s *billing.Subscription, at clock.Moment) error { return s.PlanPause(until, at) },
		action: action,
	})
}

// ExtendSubscription gives free time: the next charge moves to to.
func (t Tables) ExtendSubscription(ctx context.Context, by actor.Actor, id string, to time.Time) (SubscriptionOutcome, error) {
	to = to.UTC().Truncate(time.Millisecond)
	return t.changeSubscription(ctx, by, id, subscriptionChange{
		isDone: func(s *billing.Subscription) bool { return s.IsExtendedTo(to) },
		apply:  func(s *billing.Subscription, at clock.Moment) error { return s.Extend(to, at) },
		action: actor.Action{Kind: actor.ActionExtendSubscription, Part: clock.DayOf(to)},
	})
}

// ChangeCard switches future charges to another card of the same customer.
func (t Tables) ChangeCard(ctx context.Context, by actor.Actor, id, cardID string) (SubscriptionOutcome, error) {
	if err := cmp.Or(by.Require(actor.Support), billing.CheckCardID(cardID)); err != nil {
		return SubscriptionOutcome{}, err
	}
	card, err := t.requestedCard(ctx, cardID)
	if err != nil {
		return SubscriptionOutcome{}, err
	}
	return t.changeSubscription(ctx, by, id, subscriptionChange{
		isDone: func(s *billing.Subscription) bool { return s.CardID == cardID },
		apply:  func(s *billing.Subscription, at clock.Moment) error { return s.ChangeCard(card, at) },
	})
}

// ChangePrice sets the price of later periods.
func (t Tables) ChangePrice(ctx context.Context, by actor.Actor, id string, req billing.PriceRequest) (SubscriptionOutcome, error) {
	return t.changeSubscription(ctx, by, id, subscriptionChange{
		isDone: func(s *billing.Subscription) bool { return s.HasPrice(req, t.Subscriptions.Host.Now()) },
		apply:  func(s *billing.Subscription, at clock.Moment) error { return s.ChangePrice(req, at) },
	})
}
