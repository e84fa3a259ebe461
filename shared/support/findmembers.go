package support

import (
	"context"
	"errors"
	"slices"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
)

// findMembers adds the subscriptions and the customers that the text names. A customer may have a card or a
// subscription, and no order yet. Those are stored under the exact text, so the usual spellings are tried.
func (s Support) findMembers(ctx context.Context, by actor.Actor, text string, found *Found) error {
	for _, m := range found.Matches {
		if m.Field == orders.FieldCustomer && !slices.Contains(found.Customers, m.Order.CustomerID) {
			found.Customers = append(found.Customers, m.Order.CustomerID)
		}
	}
	tables, one := autopay.NewTables(s.Orders.DB), engine.Span{Limit: 1}
	for _, spelling := range spellings(strings.TrimSpace(text), typed.ID(text)) {
		named, _, err := tables.ListSubscriptions(ctx, by, autopay.SubscriptionFilter{Reference: &spelling}, one)
		if apperr.CodeOf(err) == apperr.CodeInvalidRequest {
			continue // the text is too long for a reference or a customer id
		} else if err != nil {
			return err
		}
		found.Subscriptions = append(found.Subscriptions, named...)
		if slices.Contains(found.Customers, spelling) {
			continue
		}
		cards, _, cardsErr := tables.ListCards(ctx, by, spelling, one)
		owned, _, err := tables.ListSubscriptions(ctx, by, autopay.SubscriptionFilter{CustomerID: &spelling}, one)
		if err = errors.Join(cardsErr, err); err != nil && apperr.CodeOf(err) != apperr.CodeInvalidRequest {
			return err
		}
		if len(cards)+len(owned) > 0 {
			found.Customers = append(found.Customers, spelling)
		}
	}
	return nil
}
