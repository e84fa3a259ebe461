package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/billing"
	"hanbeon/shared/web/wire"
)

type cardCmd struct {
	Delete cardDeleteCmd `cmd:"" help:"Delete a saved card, here and at the gateway. It names the subscriptions that use the card, and asks first."`
}

type cardDeleteCmd struct {
	ID string `arg:"" help:"The card's id, which starts with card_. hanbeon customer lists a customer's."`
	remote
	confirmation
}

func (cmd cardDeleteCmd) Run(ctx context.Context, c *terminal) error {
	id := billing.ReadID(typed.ID(cmd.ID))
	if !billing.IsCardID(id) {
		return usageError{fmt.Errorf("%q is not a card's id; hanbeon customer lists a customer's cards", cmd.ID)}
	}
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	var card wire.Card
	if _, err := api.Do(ctx, http.MethodGet, recordPath(id), nil, &card); err != nil {
		return err
	}
	users, err := describeUsers(ctx, api, card)
	if err != nil {
		return err
	}
	if card.Status != billing.CardDeleted && !cmd.Yes {
		if err := cmd.confirm(ctx, c, api, card, users); err != nil {
			return err
		}
	}
	if _, err := api.Do(ctx, http.MethodPost, recordPath(id)+"/delete", nil, &card); err != nil {
		return err
	}
	if cmd.Yes {
		for _, line := range users {
			fmt.Fprintln(c.err, printable(line))
		}
	}
	if cmd.JSON {
		return printJSON(c.out, card)
	}
	fmt.Fprintf(c.out, "Card %s is deleted, and gets no further charge.\n", id)
	return nil
}

func (cmd cardDeleteCmd) confirm(ctx context.Context, c *terminal, api client.Client, card wire.Card, users []string) error {
	about := fmt.Sprintf("%s of customer %s is %s.", words(card.CardID, cardDetail(card)), card.CustomerID, card.Status)
	if slices.ContainsFunc(card.Cases, func(c wire.Case) bool { return c.Kind == billing.CaseImportKeyRefused && c.IsOpen() }) {
		about += " Its imported key was refused. Deleting the card also deletes that key at the gateway; to correct the key, use hanbeon import --replace-keys."
	}
	if err := cmd.ask(ctx, c, "nothing was deleted", slices.Concat([]string{about}, users, []string{"Delete it? This cannot be undone, and refunds nothing."})...); err != nil {
		return err
	}
	now, err := describeUsers(ctx, api, card)
	if err == nil && !slices.Equal(now, users) {
		return fmt.Errorf("the subscriptions that use %s have changed meanwhile, so nothing was deleted; run the command again", card.CardID)
	}
	return err
}

// describeUsers returns a line for each subscription that would be charged on the card.
func describeUsers(ctx context.Context, api client.Client, card wire.Card) (lines []string, _ error) {
	all, _, err := listSubscriptions(ctx, api, url.Values{"customerId": {card.CustomerID}}, 0)
	for _, s := range usersOf(card, all) {
		fate := "It is not canceled by this, but it ends unless the member registers a new card."
		if s.Cancel != "" {
			fate = "It is canceled already."
		}
		lines = append(lines, fmt.Sprintf("Subscription %s (%s, %s won) uses the card. %s", s.SubscriptionID, s.Name, grouped(s.Amount), fate))
	}
	if len(lines) == 0 {
		lines = []string{"No subscription uses the card."}
	}
	return lines, err
}

// usersOf returns the subscriptions that have the card and have not ended.
func usersOf(card wire.Card, all []wire.Subscription) []wire.Subscription {
	return slices.DeleteFunc(slices.Clone(all), func(s wire.Subscription) bool { return s.CardID != card.CardID || s.Status == billing.Ended })
}

func cardDetail(card wire.Card) string {
	detail := words(card.GatewayCode, card.GatewayMessage)
	if card.Status == billing.CardActive && !card.DeletionReportedAt.IsZero() {
		detail = "(the gateway has reported its deletion)"
	}
	if d := card.Details; d != nil {
		detail = words(string(d.Kind), d.Issuer, d.CardNumber, detail)
	}
	return detail
}
