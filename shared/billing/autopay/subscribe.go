package autopay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// CreateSubscription starts a subscription, or returns the subscription that has the same reference. A
// reference is never freed, because a late retry of the request would then charge the buyer again.
func (svc Service) CreateSubscription(ctx context.Context, by actor.Actor, terms billing.Terms) (SubscriptionOutcome, error) {
	if err := cmp.Or(by.Require(actor.Support), terms.Check()); err != nil {
		return SubscriptionOutcome{}, err
	}
	if terms.Reference == "" {
		return svc.joinWithNoReference(ctx, terms)
	}
	reference := SubscriptionReference(terms.Reference)
	holder, err := svc.Subscriptions.HolderOf(ctx, reference)
	if errors.Is(err, engine.ErrNotFound) {
		s, createErr := svc.createSubscription(ctx, terms)
		if createErr == nil {
			return SubscriptionOutcome{Subscription: s}, nil
		}
		// A concurrent copy of this request may have taken the reference, and with it the product.
		if holder, err = svc.Subscriptions.HolderOf(ctx, reference); errors.Is(err, engine.ErrNotFound) {
			return SubscriptionOutcome{}, retryIfClaimed(createErr)
		}
	}
	if err != nil {
		return SubscriptionOutcome{}, err
	}
	s, err := svc.Subscription(ctx, by, actor.Support, holder)
	if err != nil {
		return SubscriptionOutcome{}, err
	}
	return SubscriptionOutcome{Subscription: s, Replayed: true}, s.CheckSameTerms(terms)
}

// joinWithNoReference creates a hosted join, unless the customer has just begun a join on the same terms. The product
// makes the request idempotent, so both copies of a double click get the same page.
func (svc Service) joinWithNoReference(ctx context.Context, terms billing.Terms) (SubscriptionOutcome, error) {
	s, createErr := svc.createSubscription(ctx, terms)
	if !errors.Is(createErr, engine.ErrClaimed) {
		return SubscriptionOutcome{Subscription: s}, createErr
	}
	holder, err := svc.SubscriptionTo(ctx, actor.Self, terms.CustomerID, terms.Product)
	if err == nil && !holder.IsRepeatedBy(s, svc.Subscriptions.Host.Now()) {
		err = retryIfClaimed(createErr)
	}
	return SubscriptionOutcome{Subscription: holder, Replayed: err == nil}, err
}

// createSubscription returns the new subscription even if it could not be stored.
func (svc Service) createSubscription(ctx context.Context, terms billing.Terms) (*billing.Subscription, error) {
	s, err := svc.newSubscription(ctx, terms)
	if err != nil {
		return nil, err
	}
	options := engine.Options{Claim: &engine.Claim{Key: SubscriptionReference(s.Reference), Holder: s.SubscriptionID}, Wake: true}
	return svc.claimingProduct().Update(ctx, s, options, func(s *billing.Subscription, at clock.Moment) error { s.Begin(at); return nil })
}

func (svc Service) newSubscription(ctx context.Context, terms billing.Terms) (*billing.Subscription, error) {
	t := svc.Subscriptions
	if terms.IsHosted() {
		// A stack with no keys for saved cards must tell the shop now, and not the member on the page.
		g, err := svc.accountForNewCards(ctx)
		if err != nil {
			return nil, err
		}
		return billing.NewJoin(terms, billing.SubscriptionPrefix+t.NewID(2), svc.newToken(), g.Capabilities().Keys.Livemode, t.Moment()), nil
	}
	card, err := svc.requestedCard(ctx, terms.CardID)
	if err != nil {
		return nil, err
	}
	return billing.NewSubscription(terms, billing.SubscriptionPrefix+t.NewID(2), card, t.Moment())
}

// SetProduct gives a product to a subscription that was created without one.
func (t Tables) SetProduct(ctx context.Context, by actor.Actor, id, product string) (SubscriptionOutcome, error) {
	if err := billing.CheckProduct(product); err != nil {
		return SubscriptionOutcome{}, err
	}
	t.Subscriptions = t.claimingProduct()
	outcome, err := t.changeSubscription(ctx, by, id, subscriptionChange{
		isDone: func(s *billing.Subscription) bool { return s.Product == product },
		apply:  func(s *billing.Subscription, at clock.Moment) error { return s.SetProduct(product, at) },
	})
	return outcome, retryIfClaimed(err)
}

// SubscriptionTo returns the customer's newest subscription to a product, which may have ended. A join that the
// customer has left unfinished does not hide an earlier subscription, whose page has their receipts.
func (t Tables) SubscriptionTo(ctx context.Context, by actor.Actor, customerID, product string) (*billing.Subscription, error) {
	if err := cmp.Or(by.Require(actor.Viewer), payment.CheckCustomerID(customerID), billing.CheckProduct(product)); err != nil {
		return nil, err
	}
	id, err := t.Subscriptions.HolderOf(ctx, productClaim(customerID, product))
	if errors.Is(err, engine.ErrNotFound) {
		return nil, apperr.Errorf(apperr.CodeNotFound, "the customer has never had a subscription to this product")
	} else if err != nil {
		return nil, err
	}
	newest, err := t.Subscriptions.Get(ctx, id)
	if err != nil || !newest.IsUnfinishedJoin() {
		return newest, err
	}
	const mostRead = 100
	recent, _, err := t.ListSubscriptions(ctx, by, SubscriptionFilter{CustomerID: &customerID}, engine.Span{Limit: mostRead})
	if i := slices.IndexFunc(recent, func(s *billing.Subscription) bool { return s.Product == product && !s.Joining() }); i >= 0 {
		return recent[i], err
	}
	return newest, err
}

// productClaim is the key of a unique claim. The customer's newest subscription to the product holds it.
func productClaim(customerID, product string) engine.Key {
	return engine.Key{Kind: "SUBSCRIPTIONPRODUCT", Name: billing.Digest(fmt.Sprintf("%q %q", customerID, product))}
}

// claimingProduct returns the table of subscriptions for a write that gives a subscription its product. The same
// transaction takes the claim over, and ends the claim's holder if that is a join that nobody finished.
func (t Tables) claimingProduct() *engine.Table[*billing.Subscription] {
	table := *t.Subscriptions
	table.BeforeCommit = func(ctx context.Context, _ *billing.Subscription, write *engine.Write[*billing.Subscription]) error {
		s := write.Record
		if s.Product == "" {
			return nil
		}
		claim := engine.Claim{Key: productClaim(s.CustomerID, s.Product), Holder: s.SubscriptionID}
		holder, err := t.Subscriptions.HolderOf(ctx, claim.Key)
		if err != nil && !errors.Is(err, engine.ErrNotFound) {
			return err
		}
		if holder != "" && holder != s.SubscriptionID {
			ending, err := t.makeWay(ctx, holder, s)
			if err != nil {
				return err
			}
			write.Linked = append(write.Linked, ending)
		}
		claim.From = holder
		write.Linked = append(write.Linked, claim.Linked())
		return nil
	}
	return &table
}

// makeWay prepares the write that frees a product for newcomer. holder is the id of the subscription that has the
// product. It fails with [engine.ErrClaimed] if newcomer only repeats that subscription's join.
func (t Tables) makeWay(ctx context.Context, holder string, newcomer *billing.Subscription) (engine.Linked, error) {
	restore, err := t.Subscriptions.Restore(ctx)
	if err != nil {
		return engine.Linked{}, err
	}
	return t.Subscriptions.Link(ctx, holder, func(s *billing.Subscription, at clock.Moment) error {
		if s.Status() != billing.Ended && restore.Holds(s.CreatedAt) {
			return engine.ErrHeld // the member may have joined, or left, in the lost interval
		}
		if s.IsRepeatedBy(newcomer, at.Now) {
			return engine.ErrClaimed
		}
		changed, err := s.YieldProduct(at)
		if err == nil && !changed {
			return engine.ErrUnchanged
		}
		return err
	})
}

// retryIfClaimed turns a lost race for a product into an error that asks for a retry. The retry finds the winner.
func retryIfClaimed(err error) error {
	if errors.Is(err, engine.ErrClaimed) {
		return billing.ErrSubscriptionChanged
	}
	return err
}
