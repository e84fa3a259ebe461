// Package cards saves a buyer's card at the gateway, and deletes it there and here.
package cards

import (
	"cmp"
	"context"
	"errors"
	"time"

	"hanbeon/shared/actor"
	"hanbeon/shared/billing"
	"hanbeon/shared/customers"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/gateway"
	"hanbeon/shared/orders"
	"hanbeon/shared/payment"
	"hanbeon/shared/settle"
	"hanbeon/shared/timing"
)

// Cards runs the use cases.
type Cards struct {
	customers.Tables
	Orders   orders.Table
	Gateways gateway.Set
	Relay    engine.Relay[*billing.Card, billing.Event]
}

// Outcome is the card that a request ended on.
type Outcome struct {
	Card *billing.Card
	// Replayed is set when an earlier request had decided the answer.
	Replayed bool
}

// Create makes a card for the gateway's window, or returns the live one with the same reference.
func (c Cards) Create(ctx context.Context, by actor.Actor, terms billing.CardTerms) (Outcome, gateway.Biller, error) {
	if err := cmp.Or(orders.Authorize(by, actor.Support), terms.Check()); err != nil {
		return Outcome{}, nil, err
	}
	name := c.Gateways.BillingDriver().Name()
	g, err := c.Gateways.OpenBilling(ctx, name)
	if errors.Is(err, gateway.ErrNotSetUp) || errors.Is(err, gateway.ErrTestKeys) {
		return Outcome{}, nil, payment.Invalidf("gateway: %v", err)
	} else if err != nil {
		return Outcome{}, nil, err
	}

	t, reference, previous := c.Cards, engine.Key{Kind: "CARDREF", Name: terms.Reference}, ""
	// One try finds the reference's holder, the next takes it over, and a third meets whoever was faster.
	for range 3 {
		card := &billing.Card{CheckoutToken: payment.TokenPrefix + t.NewID(3), CustomerKey: "hb_" + t.NewID(3), CardState: billing.CardState{
			CardID: billing.CardPrefix + t.NewID(2), Reference: terms.Reference, CustomerID: terms.CustomerID, ReturnURL: terms.ReturnURL,
			Status: billing.CardPending, Gateway: name, Livemode: g.Capabilities().Keys.Livemode, CreatedAt: t.Moment().Now,
		}}
		claim := &engine.Claim{Key: reference, Holder: card.CardID, From: previous}
		card, err := t.Update(ctx, card, engine.Options{Claim: claim}, func(*billing.Card, timing.Moment) error { return nil })
		if !errors.Is(err, engine.ErrClaimed) {
			return Outcome{Card: card}, g, err
		}
		if previous, err = t.Store.HolderOf(ctx, reference); err != nil {
			return Outcome{}, nil, err
		}
		if card, err = c.Current(ctx, by, previous); err != nil {
			return Outcome{}, nil, err
		}
		if card.HoldsReference() {
			return Outcome{Card: card, Replayed: true}, g, card.CheckSameTerms(terms)
		}
	}
	return Outcome{}, nil, t.Busy(nil)
}

// Current returns a card, expired if its time is up.
func (c Cards) Current(ctx context.Context, by actor.Actor, cardID string) (*billing.Card, error) {
	card, err := c.Card(ctx, by, cardID)
	if err != nil {
		return nil, err
	}
	return c.expireIfDue(ctx, card)
}

func (c Cards) expireIfDue(ctx context.Context, card *billing.Card) (*billing.Card, error) {
	return c.Cards.Update(ctx, card, engine.Options{}, func(card *billing.Card, at timing.Moment) error {
		if !card.ShouldExpire(at.Now) {
			return engine.ErrUnchanged
		}
		card.Expire(at)
		return nil
	})
}

func (c Cards) call(ctx context.Context, card *billing.Card, step payment.Step, left time.Duration, request func(context.Context) payment.Answer) payment.Answer {
	t := c.Cards
	started := t.Host.Now()
	callCtx, cancel := t.Host.WithDeadline(ctx, started.Add(min(left, t.Timing.GatewayTimeout)))
	defer cancel()
	answer := request(callCtx)
	settle.Call{Gateway: card.Gateway, Step: step, Took: t.Host.Now().Sub(started)}.Log(ctx, t.Log, answer)
	return answer
}

// Work does what is due for a card in one queue.
func (c Cards) Work(ctx context.Context, queue record.Queue, card *billing.Card) (err error) {
	switch {
	case queue == record.QueueEvents:
		return c.Relay.DeliverDue(ctx, card)
	case card.Issue != nil:
		_, err = c.issue(ctx, card, func(card *billing.Card, at timing.Moment) error {
			if card.Issue == nil || !timing.Reached(card.TryAt, at.Now) {
				return settle.ErrSettled
			}
			card.StartIssue(billing.Authorization{}, at)
			return nil
		})
	case card.Status == billing.CardDeleted:
		_, err = c.erase(ctx, card, func(card *billing.Card, at timing.Moment) error {
			if !timing.Reached(card.WorkAt(), at.Now) {
				return engine.ErrUnchanged
			}
			return nil
		})
	default:
		_, err = c.expireIfDue(ctx, card)
	}
	if payment.CodeOf(err) == payment.CodeInProgress {
		return nil // still due when the holder is done, or its lease is
	}
	return err
}
