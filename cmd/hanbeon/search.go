package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/cmd/hanbeon/match"
	"hanbeon/shared/billing"
	"hanbeon/shared/web/wire"
)

type searchCmd struct {
	Text []string `arg:"" help:"Whatever you were given, as it was pasted: an id, a buyer's name, phone number or e-mail address, a virtual account, an amount, or a card's text message."`
	From string   `help:"For an amount or a buyer: on or after this KST date or time."`
	To   string   `help:"For an amount or a buyer: on or before this KST date, or before this time."`
	remote
}

func (cmd searchCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	found, err := search(ctx, api, url.Values{"q": {strings.Join(cmd.Text, " ")}, "from": {cmd.From}, "to": {cmd.To}})
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c.out, found)
	case len(found.Matches)+len(found.Subscriptions)+len(found.CustomerIDs) == 0:
		return notFound(found)
	}
	for _, s := range found.Subscriptions {
		fmt.Fprintf(c.out, "Subscription %s has this reference, and is %s; see hanbeon subscription show %[1]s\n", s.SubscriptionID, s.Status)
	}
	for _, id := range found.CustomerIDs {
		fmt.Fprintf(c.out, "%q is a customer's id; see hanbeon customer %[1]q\n", id)
	}
	if len(found.Matches) == 0 {
		return nil
	}
	rows := [][]string{append([]string{"FOUND BY"}, orderHead("created")...)}
	for _, m := range found.Matches {
		rows = append(rows, append([]string{match.FieldNames[m.Field]}, orderRow(m.Order, m.Order.CreatedAt)...))
	}
	table(c.out, rows...)
	if found.OnlyAmountMatches {
		fmt.Fprintln(c.err, "Nothing was found at the message's time. These orders share only its amount, and may be other people's.")
	}
	for _, field := range found.More {
		fmt.Fprintf(c.err, "More orders have this %s; hanbeon list has them all.\n", match.FieldNames[field])
	}
	return nil
}

func search(ctx context.Context, api client.Client, query url.Values) (found wire.Found, _ error) {
	_, err := api.Do(ctx, http.MethodGet, "/search?"+query.Encode(), nil, &found)
	return found, err
}

// notFound returns an error that lists the searched fields, because a bare "not found" is easily misread as
// "never paid".
func notFound(found wire.Found) error {
	if billing.ReadID(found.Text) != "" {
		return fmt.Errorf("%q is the id of a card or a subscription; see hanbeon subscription show, and hanbeon customer", found.Text)
	}
	var names []string
	for _, field := range found.Searched {
		names = append(names, match.FieldNames[field])
	}
	return fmt.Errorf("no order has %q as its %s. That does not show that nothing was paid: try hanbeon list --amount with --from and --to, and the gateway's console",
		found.Text, strings.Join(names, " or "))
}
