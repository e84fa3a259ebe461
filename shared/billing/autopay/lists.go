package autopay

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// ListCards returns a page of a customer's cards, newest first, and the cursor of the next page.
func (t Tables) ListCards(ctx context.Context, by actor.Actor, customerID string, span engine.Span) ([]*billing.Card, string, error) {
	if err := cmp.Or(by.Require(actor.Viewer), payment.CheckCustomerID(customerID)); err != nil {
		return nil, "", err
	}
	return t.Cards.List(ctx, customerQuery(cardKindName, customerID, span))
}

// SubscriptionFilter selects subscriptions. The zero value selects all.
type SubscriptionFilter struct {
	// CustomerID and Reference do not filter if they are nil.
	CustomerID, Reference *string
	Status                billing.Status
}

// ListSubscriptions returns a page of subscriptions, newest first, and the cursor of the next page. Some
// filters are applied after the page is read, so a page can be short although more pages follow.
func (t Tables) ListSubscriptions(ctx context.Context, by actor.Actor, filter SubscriptionFilter, span engine.Span) (found []*billing.Subscription, next string, err error) {
	switch err = by.Require(actor.Viewer); {
	case err != nil:
	case filter.Status != "" && !slices.Contains(billing.Statuses(), filter.Status):
		err = apperr.Invalidf("status must be one of %v", billing.Statuses())
	case filter.Reference != nil:
		found, err = t.subscriptionsWith(ctx, *filter.Reference)
	case filter.CustomerID == nil:
		found, next, err = t.Subscriptions.List(ctx, statusQuery(filter.Status, span))
	default:
		if err = payment.CheckCustomerID(*filter.CustomerID); err == nil {
			found, next, err = t.Subscriptions.List(ctx, customerQuery(subscriptionKindName, *filter.CustomerID, span))
		}
	}
	return slices.DeleteFunc(found, func(s *billing.Subscription) bool {
		return filter.Status != "" && s.Status() != filter.Status || filter.CustomerID != nil && s.CustomerID != *filter.CustomerID
	}), next, err
}

// eachSubscriptionOf calls visit for each subscription of the customer, over all pages of the index.
func (t Tables) eachSubscriptionOf(ctx context.Context, customerID string, visit func(*billing.Subscription)) error {
	for span := (engine.Span{Limit: 100}); ; {
		page, next, err := t.Subscriptions.List(ctx, customerQuery(subscriptionKindName, customerID, span))
		for _, s := range page {
			if s.CustomerID == customerID {
				visit(s)
			}
		}
		if span.Cursor = next; err != nil || next == "" {
			return err
		}
	}
}

// subscriptionsWith returns the subscription that has the reference, or an empty list.
func (t Tables) subscriptionsWith(ctx context.Context, reference string) ([]*billing.Subscription, error) {
	if err := payment.CheckReference(reference); err != nil {
		return nil, err
	}
	id, err := t.Subscriptions.HolderOf(ctx, SubscriptionReference(reference))
	if errors.Is(err, engine.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s, err := t.Subscriptions.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	return []*billing.Subscription{s}, nil
}

func customerQuery(kind, customerID string, span engine.Span) engine.Query {
	return engine.Query{Index: engine.SearchIndex, Partitions: []engine.Partition{customerList(kind, customerID)}, Span: span, NewestFirst: true}
}

// statusQuery selects the subscriptions in a status, or all of them for "".
func statusQuery(status billing.Status, span engine.Span) engine.Query {
	query := engine.Query{Index: engine.ListIndex, Span: span, NewestFirst: true}
	for _, each := range billing.Statuses() {
		if each == status || status == "" {
			query.Partitions = append(query.Partitions, statusList(each))
		}
	}
	return query
}
