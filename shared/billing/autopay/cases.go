package autopay

import (
	"cmp"
	"context"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// ResolveCardCase closes a case of a card. The finding same_account also declares, for every record, that the
// card's keys and the present keys belong to one merchant account. A look-up may refuse that finding.
func (svc Service) ResolveCardCase(ctx context.Context, by actor.Actor, cardID string, number int, res record.Resolution) (CardOutcome, error) {
	if err := by.Require(actor.Support); err != nil {
		return CardOutcome{}, err
	}
	card, err := svc.Card(ctx, by, cardID)
	if err != nil {
		return CardOutcome{}, err
	}
	res.Operator = by.Operator(res.Operator)
	if res.Finding == payment.FindingSameAccount {
		if err := svc.declareSameAccount(ctx, card, number, res); err != nil {
			return CardOutcome{}, err
		}
	}
	card, replayed, err := resolveCase(ctx, svc.Cards, by, card, number, res, (*billing.Card).CaseResolved)
	return CardOutcome{Card: card, Replayed: replayed}, err
}

// declareSameAccount declares nothing for a closed case, so that a repeated request cannot undo a take-back.
func (svc Service) declareSameAccount(ctx context.Context, card *billing.Card, number int, res record.Resolution) error {
	if err := cmp.Or(payment.CheckResolution(res), card.Cases.CheckResolves(number, res, card.Assess)); err != nil {
		return err
	}
	c := card.Cases.Find(number)
	if !c.IsOpen() {
		return nil
	}
	owner, err := svc.ownerOf(ctx, card)
	if err != nil {
		return err
	}
	return svc.Merchants.Declare(ctx, owner, c.Key, res)
}

// ResolveSubscriptionCase closes a case of a subscription.
func (t Tables) ResolveSubscriptionCase(ctx context.Context, by actor.Actor, id string, number int, res record.Resolution) (SubscriptionOutcome, error) {
	s, err := t.Subscription(ctx, by, actor.Support, id)
	if err != nil {
		return SubscriptionOutcome{}, err
	}
	s, replayed, err := resolveCase(ctx, t.Subscriptions, by, s, number, res, func(*billing.Subscription, record.Case, clock.Moment) {})
	return SubscriptionOutcome{Subscription: s, Replayed: replayed}, err
}

// resolvable is a record whose cases move no money. Resolving such a case needs no lock.
type resolvable[R any] interface {
	engine.Record[R]
	record.Resolvable
}

// resolveCase is idempotent: a repeat of the stored resolution succeeds and writes nothing. apply is called
// with the resolved case, in the same write.
func resolveCase[R resolvable[R]](ctx context.Context, table *engine.Table[R], by actor.Actor, r R, number int, res record.Resolution,
	apply func(R, record.Case, clock.Moment),
) (_ R, replayed bool, err error) {
	res.Operator = by.Operator(res.Operator)
	if err := payment.CheckResolution(res); err != nil {
		return r, false, err
	}
	r, err = table.Update(ctx, r, engine.Options{}, func(r R, at clock.Moment) error {
		head := r.Head()
		if err := head.Cases.CheckResolves(number, res, r.Assess); err != nil {
			return err
		}
		c := head.Cases.Find(number)
		if replayed = !c.IsOpen(); replayed {
			return engine.ErrUnchanged
		}
		head.NewAction = by.StaffAction(actor.Action{At: at.Now, Kind: actor.ActionResolve, Subject: r.ID(), Part: string(res.Finding), Reason: res.Reason})
		head.ResolveCase(c, res, at.Now)
		apply(r, *c, at)
		return nil
	})
	return r, replayed, err
}
