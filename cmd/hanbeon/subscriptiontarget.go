package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/cmd/hanbeon/match"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/billing"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

// subscriptionTarget is the argument that identifies a subscription.
type subscriptionTarget struct {
	ID   string `arg:"" help:"The subscription's id, which starts with sub_, or your reference for it. hanbeon customer lists a customer's."`
	ByID bool   `help:"Take the argument only as an id, even if another subscription has it as its reference."`
	remote
}

// find returns an API client and the subscription that choose picks.
func (t subscriptionTarget) find(ctx context.Context, c *terminal, choose chooser) (api client.Client, s wire.Subscription, err error) {
	if api, err = t.connect(c); err != nil {
		return api, s, err
	}
	id, err := t.subscriptionID(ctx, api, choose)
	if err == nil {
		s, err = readSubscription(ctx, api, id)
	}
	return api, s, err
}

func (t subscriptionTarget) subscriptionID(ctx context.Context, api client.Client, choose chooser) (string, error) {
	text := strings.TrimSpace(t.ID)
	if t.ByID {
		if !billing.IsSubscriptionID(text) {
			return "", notAnID(t.ID)
		}
		return text, nil
	}
	all, err := billingCandidates(ctx, api, text)
	if err != nil {
		return "", err
	}
	all = slices.DeleteFunc(all, func(c match.Candidate) bool { return billing.IsCardID(c.ID) })
	for _, reference := range slices.Compact([]string{text, typed.Plain(text)}) {
		if payment.CheckReference(reference) != nil {
			continue
		}
		found, _, err := listSubscriptions(ctx, api, url.Values{"reference": {reference}}, 1)
		if err != nil {
			return "", err
		}
		if len(found) > 0 && !slices.ContainsFunc(all, func(c match.Candidate) bool { return c.ID == found[0].SubscriptionID }) {
			all = append(all, match.Subscription(found[0], text))
		}
	}
	if len(all) == 0 {
		return "", fmt.Errorf("no subscription has the id or the reference %q; hanbeon customer lists those of a customer", t.ID)
	}
	return choose(t.ID, all)
}

// billingCandidates returns the card or the subscription whose id the text starts with, if there is one.
func billingCandidates(ctx context.Context, api client.Client, text string) ([]match.Candidate, error) {
	id := billing.ReadID(typed.ID(text))
	if id == "" {
		return nil, nil
	}
	var card wire.Card
	var s wire.Subscription
	var into any = &s
	if billing.IsCardID(id) {
		into = &card
	}
	switch resp, err := api.Do(ctx, http.MethodGet, recordPath(id), nil, into); {
	case resp.Status == http.StatusNotFound:
		return nil, nil
	case err != nil:
		return nil, err
	case billing.IsCardID(id):
		return []match.Candidate{match.Card(card, text)}, nil
	default:
		return []match.Candidate{match.Subscription(s, text)}, nil
	}
}

func readSubscription(ctx context.Context, api client.Client, id string) (s wire.Subscription, _ error) {
	_, err := api.Do(ctx, http.MethodGet, recordPath(id), nil, &s)
	return s, err
}
