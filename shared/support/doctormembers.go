package support

import (
	"context"
	"errors"
	"fmt"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
)

// subscriptionsChecked is how many of the newest subscriptions the doctor reads.
const subscriptionsChecked = 100

// checkMemberships checks that members can join and be charged.
func (s Support) checkMemberships(ctx context.Context) Check {
	const name = "memberships"
	newest, _, err := s.Billing.ListSubscriptions(ctx, actor.Self, autopay.SubscriptionFilter{}, engine.Span{Limit: subscriptionsChecked})
	if err != nil {
		return tablesFailing(name, err)
	}
	var live int
	var withNoProduct []string
	for _, subscription := range newest {
		if subscription.Status() == billing.Ended || subscription.IsUnfinishedJoin() {
			continue
		}
		live++
		if subscription.Product == "" {
			withNoProduct = append(withNoProduct, subscription.SubscriptionID)
		}
	}
	_, keysErr := s.Gateways.OpenBilling(ctx, s.Gateways.BillingDriver().Name())
	switch noKeys := errors.Is(keysErr, gateway.ErrNotSetUp) || errors.Is(keysErr, gateway.ErrTestKeys); {
	case noKeys && live > 0:
		return failing(name, "there are live subscriptions, but no renewal can be charged: "+keysErr.Error(), "Put the keys of the account that saved their cards in the gateway secret.")
	case keysErr != nil:
		return skipped(name, "nobody can join or save a card: "+keysErr.Error())
	case s.Deployment.BillingRate == 0:
		return warning(name, "BillingRate is 0, so no renewal and no first payment is charged", "When charges may go on, deploy with a BillingRate above 0. The default is 80.")
	// A shop that gives no subscription a product does not use the hosted join.
	case len(withNoProduct) > 0 && len(withNoProduct) < live:
		return warning(name, fmt.Sprintf("%d of the newest %d subscriptions are live with no product, such as %s, so the hosted join lets their members join and pay twice",
			len(withNoProduct), len(newest), withNoProduct[0]), "Call setProduct on each live subscription that has no product, older ones too.")
	}
	return healthy(name, "the stack has keys for saved cards, and charges renewals")
}
