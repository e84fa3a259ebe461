package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/billing"
	"hanbeon/shared/web/wire"
)

// A refund of a period's order leaves its subscription running. So hanbeon refund warns of the next charge, and offers
// to cancel.

// runningSubscriptionOf returns the order's subscription, or nil if it has none that a cancel would change.
func (cmd refundCmd) runningSubscriptionOf(ctx context.Context, api client.Client, order wire.Order) (*wire.Subscription, error) {
	if order.SubscriptionID == "" && cmd.Cancel != "" {
		return nil, usageError{errors.New("--cancel is for a period of a subscription, and this order is not one; nothing was refunded")}
	} else if order.SubscriptionID == "" {
		return nil, nil
	}
	s, err := readSubscription(ctx, api, order.SubscriptionID)
	if err != nil {
		return nil, err
	}
	// A subscription that is canceled at its period's end can still be ended now.
	alreadyCanceled := s.Cancel != "" && billing.When(cmd.Cancel) != billing.Now
	if s.Status == billing.Ended || alreadyCanceled {
		return nil, nil
	}
	return &s, nil
}

// subscriptionLine says, before the refund is confirmed, what will happen to the subscription.
func (cmd refundCmd) subscriptionLine(s wire.Subscription) string {
	if cmd.Cancel != "" {
		return fmt.Sprintf("Subscription %s will be canceled too, and end %s.", s.SubscriptionID, cmd.Cancel.inWords())
	}
	again := "after a resume or with a new card"
	if !s.NextChargeAt.IsZero() {
		again = fmt.Sprintf("at %s, for %s won", kst(s.NextChargeAt), grouped(s.NextAmount))
	}
	return fmt.Sprintf("WARNING: a refund does not cancel subscription %s. The member will be charged again %s.", s.SubscriptionID, again)
}

// cancelAfterRefund cancels the subscription if --cancel or the operator says so. The refund comes first, because a
// cancel at once could not be undone if the refund were refused.
func (cmd refundCmd) cancelAfterRefund(ctx context.Context, c *terminal, api client.Client, orderNo string, s wire.Subscription) error {
	when := cmd.Cancel
	if when == "" {
		// A member who gets the present period back in full has no paid time left to use.
		when = cancelTime(billing.AtPeriodEnd)
		if cmd.All && orderNo == s.OrderNo {
			when = cancelTime(billing.Now)
		}
		if cmd.Yes || cmd.ask(ctx, c, "", "Cancel the subscription too, so that it ends "+when.inWords()+"?") != nil {
			fmt.Fprintf(c.err, "%s To stop that: hanbeon subscription cancel %s\n", cmd.subscriptionLine(s), s.SubscriptionID)
			return nil //nolint:nilerr // declining the offer is no failure
		}
	}
	var after wire.Subscription
	if _, err := api.Do(ctx, http.MethodPost, recordPath(s.SubscriptionID)+"/cancel", wire.CancelSubscription{When: billing.When(when)}, &after); err != nil {
		return fmt.Errorf("the refund is made, but the cancel is not confirmed: %w", err)
	}
	fmt.Fprintf(c.err, "Subscription %s: %s.\n", s.SubscriptionID, outlook(after))
	return nil
}
