// Package subscriptions holds what a shop and its staff do to a subscription. None
// of it calls a gateway: package renewals sends the charges.
package subscriptions

import (
	"cmp"
	"context"
	"errors"

	"hanbeon/shared/actor"
	"hanbeon/shared/billing"
	"hanbeon/shared/customers"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/orders"
	"hanbeon/shared/timing"
)

// Subscriptions runs the use cases.
type Subscriptions struct{ customers.Tables }

// Outcome is the subscription that a request ended on.
type Outcome struct {
	Subscription *billing.Subscription
	// Replayed is set when the request changed nothing.
	Replayed bool
}

// Create starts a subscription, or returns the one with the same reference. A
// reference is never freed, since a late repeat would then charge the buyer anew.
func (u Subscriptions) Create(ctx context.Context, by actor.Actor, terms billing.Terms) (Outcome, error) {
	if err := cmp.Or(orders.Authorize(by, actor.Support), terms.Check()); err != nil {
		return Outcome{}, err
	}
	t, reference := u.Subscriptions, customers.SubscriptionReference(terms.Reference)
	holder, err := t.Store.HolderOf(ctx, reference)
	if errors.Is(err, engine.ErrNotFound) {
		s, createErr := u.create(ctx, terms, reference)
		if !errors.Is(createErr, engine.ErrClaimed) {
			return Outcome{Subscription: s}, createErr
		}
		holder, err = t.Store.HolderOf(ctx, reference)
	}
	if err != nil {
		return Outcome{}, err
	}
	s, err := u.Subscription(ctx, by, actor.Support, holder)
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Subscription: s, Replayed: true}, s.CheckSameTerms(terms)
}

func (u Subscriptions) create(ctx context.Context, terms billing.Terms, reference engine.Key) (*billing.Subscription, error) {
	t := u.Subscriptions
	card, err := u.NamedCard(ctx, terms.CardID)
	if err != nil {
		return nil, err
	}
	s, err := billing.NewSubscription(terms, billing.SubscriptionPrefix+t.NewID(2), card, t.Moment())
	if err != nil {
		return nil, err
	}
	options := engine.Options{Claim: &engine.Claim{Key: reference, Holder: s.SubscriptionID}, Wake: true}
	return t.Update(ctx, s, options, func(s *billing.Subscription, at timing.Moment) error { s.FollowCalendar(at); return nil })
}

// change applies a request, unless isDone finds that it has its answer already.
func (u Subscriptions) change(ctx context.Context, by actor.Actor, id string, isDone func(*billing.Subscription) bool, decide engine.Change[*billing.Subscription]) (Outcome, error) {
	s, err := u.Subscription(ctx, by, actor.Support, id)
	if err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	outcome.Subscription, err = u.Subscriptions.Update(ctx, s, engine.Options{Wake: true}, func(s *billing.Subscription, at timing.Moment) error {
		if outcome.Replayed = isDone(s); outcome.Replayed {
			return engine.ErrUnchanged
		}
		return decide(s, at)
	})
	return outcome, err
}

// Cancel stops all further charges at once. It returns no error only if none is open.
func (u Subscriptions) Cancel(ctx context.Context, by actor.Actor, id string, when billing.When) (Outcome, error) {
	if err := when.Check(); err != nil {
		return Outcome{}, err
	}
	outcome, err := u.change(ctx, by, id, func(s *billing.Subscription) bool { return s.IsCanceled(when) }, func(s *billing.Subscription, at timing.Moment) error {
		s.NewAction = by.Did(record.Action{At: at.Now, Kind: record.ActionCancelSubscription, Subject: id, Part: string(when)})
		s.StoreCancel(when, at)
		return nil
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcome, outcome.Subscription.Cancellation()
}

// Resume takes back a cancel at the period's end.
func (u Subscriptions) Resume(ctx context.Context, by actor.Actor, id string) (Outcome, error) {
	isRunning := func(s *billing.Subscription) bool { return s.Cancel == "" && s.Status() != billing.Ended }
	return u.change(ctx, by, id, isRunning, (*billing.Subscription).Resume)
}

// ChangeCard has later charges made on another card of the same customer.
func (u Subscriptions) ChangeCard(ctx context.Context, by actor.Actor, id, cardID string) (Outcome, error) {
	if err := cmp.Or(orders.Authorize(by, actor.Support), billing.CheckCardID(cardID)); err != nil {
		return Outcome{}, err
	}
	card, err := u.NamedCard(ctx, cardID)
	if err != nil {
		return Outcome{}, err
	}
	return u.change(ctx, by, id, func(s *billing.Subscription) bool { return s.CardID == cardID },
		func(s *billing.Subscription, at timing.Moment) error { return s.ChangeCard(card, at) })
}

// ChangePrice sets the price of later periods.
func (u Subscriptions) ChangePrice(ctx context.Context, by actor.Actor, id string, req billing.PriceRequest) (Outcome, error) {
	return u.change(ctx, by, id, func(s *billing.Subscription) bool { return s.HasPrice(req) },
		func(s *billing.Subscription, at timing.Moment) error { return s.ChangePrice(req, at) })
}
