package checkout

import (
	"context"
	"errors"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// maxCreateTries limits how many random order numbers are tried for one order. Each second has 65,536
// numbers, so several collisions in a row mean that something else is wrong.
const maxCreateTries = 8

// CreateOrder creates an order. It is idempotent on the reference: if an order with the same reference has
// not expired or been cancelled, that order is returned, provided that its terms are the same.
func (c Checkout) CreateOrder(ctx context.Context, by actor.Actor, terms payment.Terms) (orders.Outcome, error) {
	if err := by.Require(actor.Support); err != nil {
		return orders.Outcome{}, err
	}
	if err := terms.Check(); err != nil {
		return orders.Outcome{}, err
	}
	if err := c.checkMethods(ctx, by, terms); err != nil {
		return orders.Outcome{}, err
	}
	t, reference := c.Orders, orders.ReferenceKey(terms.Reference)
	previous := "" // the closed order whose claim on the reference the new order takes over
	for range maxCreateTries {
		now := t.Moment().Now
		orderNo := payment.NewOrderNo(c.Prefix, now, uint16(t.Host.Random()))
		order := payment.NewOrder(terms, orderNo, payment.TokenPrefix+t.NewID(3), now)
		order.Previous = previous
		claim := &engine.Claim{Key: reference, Holder: orderNo, From: previous}
		order, err := t.Update(ctx, order, engine.Options{Claim: claim}, settle.NoChange)
		if errors.Is(err, engine.ErrStale) {
			continue // another order has this number
		}
		if !errors.Is(err, engine.ErrClaimed) {
			return orders.Outcome{Order: order}, err
		}

		if previous, err = t.HolderOf(ctx, reference); err != nil {
			return orders.Outcome{}, err
		}
		holder, err := t.ReadAndExpire(ctx, by, actor.Support, previous)
		if err != nil {
			return orders.Outcome{}, err
		}
		if holder.Closed == "" {
			if err := holder.CheckSameTerms(terms); err != nil {
				return orders.Outcome{}, err
			}
			return orders.Outcome{Order: holder, Replayed: true}, nil
		}
	}
	return orders.Outcome{}, payment.ErrBusy
}

// Conceal turns a buyer's details into the form that an order's terms take. If the key cannot be read, the sale goes
// ahead with a buyer who is shown and cannot be searched for.
func (c Checkout) Conceal(ctx context.Context, contact payment.Contact) *payment.Buyer {
	maskedOnly := contact.Conceal("")
	if maskedOnly == nil {
		return nil
	}
	keys, err := c.BuyerKeys.Read(ctx)
	if err != nil {
		c.Orders.LogFailure(ctx, "could not read the buyer key, so this order's buyer cannot be searched for", err)
	}
	if len(keys) == 0 {
		return maskedOnly
	}
	return contact.Conceal(keys[0])
}

// checkMethods refuses an order whose own methods would leave its hosted checkout with no button. A repeat of a
// request that created an order is not refused, even if the settings have changed since.
func (c Checkout) checkMethods(ctx context.Context, by actor.Actor, terms payment.Terms) error {
	if len(terms.Methods) == 0 {
		return nil
	}
	refusal := c.router().checkPayable(ctx, payment.NewOrder(terms, "", "", time.Time{}))
	if refusal == nil {
		return nil
	}
	orderNo, err := c.Orders.HolderOf(ctx, orders.ReferenceKey(terms.Reference))
	if errors.Is(err, engine.ErrNotFound) {
		return refusal
	} else if err != nil {
		return err
	}
	holder, err := c.Orders.ReadAndExpire(ctx, by, actor.Support, orderNo)
	if err == nil && holder.Closed != "" {
		return refusal
	}
	return err
}
