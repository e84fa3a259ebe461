package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"time"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/web/wire"
)

type subscriptionCmd struct {
	List   subscriptionListCmd   `cmd:"" default:"withargs" help:"List subscriptions, newest first."`
	Show   subscriptionShowCmd   `cmd:"" help:"Show a subscription with its periods."`
	Cancel subscriptionCancelCmd `cmd:"" help:"Stop a subscription's charges. It asks first, refunds nothing, and is safe to repeat."`
	Resume subscriptionResumeCmd `cmd:"" help:"Take back a cancel or a pause. A pause that has begun ends with a charge at once. It asks first."`
	Pause  subscriptionPauseCmd  `cmd:"" help:"Pause a subscription when its paid time ends. It asks first."`
	Extend subscriptionExtendCmd `cmd:"" help:"Give free time, and forgive a period that is owed. It asks first."`
	Retry  subscriptionRetryCmd  `cmd:"" help:"Charge a period that is owed now. It asks first."`
	Link   subscriptionLinkCmd   `cmd:"" help:"Make a short-lived link to the member's page."`
}

type subscriptionListCmd struct {
	Status string `help:"PENDING, ACTIVE, PAST_DUE, PAUSED or ENDED."`
	Limit  int    `default:"50" help:"At most this many, or 0 for all."`
	remote
}

func (cmd subscriptionListCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	found, more, err := listSubscriptions(ctx, api, url.Values{"status": {cmd.Status}}, cmd.Limit)
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c.out, found)
	case len(found) == 0:
		fmt.Fprintln(c.out, "No subscriptions.")
	default:
		printSubscriptions(c.out, found)
	}
	if more {
		fmt.Fprintln(c.err, "There may be more; raise --limit.")
	}
	return nil
}

// listSubscriptions returns up to limit subscriptions, or all of them if limit is 0.
func listSubscriptions(ctx context.Context, api client.Client, query url.Values, limit int) (found []wire.Subscription, more bool, _ error) {
	found = []wire.Subscription{}
	err := eachPage(ctx, api, "/subscriptions", query, func(page wire.Subscriptions) *string {
		found = append(found, page.Subscriptions...)
		if limit > 0 && len(found) >= limit {
			more = len(found) > limit || page.NextCursor != nil
			found = found[:limit]
			return nil
		}
		return page.NextCursor
	})
	return found, more, err
}

func printSubscriptions(w io.Writer, all []wire.Subscription) {
	rows := [][]string{{"SUBSCRIPTION", "STATUS", "AMOUNT", "EVERY", "NEXT (KST)", "CUSTOMER AND NAME"}}
	for _, s := range all {
		rows = append(rows, []string{s.SubscriptionID, string(s.Status), grouped(s.Amount), string(s.Interval), outlook(s), words(s.CustomerID, s.Name)})
	}
	table(w, rows...)
}

// outlook describes what happens next to a subscription.
func outlook(s wire.Subscription) string {
	switch {
	case s.Status == billing.Ended:
		return fmt.Sprintf("ended %s (%s)", kst(s.EndedAt), s.EndReason)
	case s.OpenCharge != "":
		return "charge " + s.OpenCharge + " is not settled"
	case s.Cancel != "":
		return "canceled; ends " + kst(s.EndsAt)
	case s.CardID == "":
		return "joining; needs a card by " + kst(s.EndsAt)
	case s.NextChargeAt.IsZero() && !s.EndsAt.IsZero():
		return "needs a new card by " + kst(s.EndsAt)
	case s.NextChargeAt.IsZero():
		return "paused from " + kst(s.PausesAt) + " until a resume"
	}
	next := fmt.Sprintf("%s won at %s", grouped(s.NextAmount), kst(s.NextChargeAt))
	switch {
	case !s.LastTryAt.IsZero():
		return next + "; ends " + kst(s.LastTryAt) + " if still declined"
	case !s.PausesAt.IsZero():
		return "paused from " + kst(s.PausesAt) + "; " + next
	}
	return next
}

// print shows a subscription. refunded has the refunded amount of each period's order, and may be nil.
func (t subscriptionTarget) print(w io.Writer, s wire.Subscription, refunded map[string]money.Won) error {
	if t.JSON {
		return printJSON(w, s)
	}
	rows := [][]string{
		{"Subscription", s.SubscriptionID + "  " + string(s.Status)}, {"Reference", words(s.Reference, "for customer", s.CustomerID)}, {"Name", s.Name},
		{"Price", fmt.Sprintf("%s won every %s from %s, of which %s tax-free", grouped(s.Amount), s.Interval, kst(s.StartsAt), grouped(s.TaxFree))},
		{"Card", cmp.Or(s.CardID, "none yet")}, {"Entitled", yesOrNo(s.Entitled)}, {"Next", outlook(s)},
	}
	if s.Product != "" {
		rows = append(rows, []string{"Product", s.Product})
	}
	if !s.PaidThrough.IsZero() {
		rows = append(rows, []string{"Paid through", kst(s.PaidThrough)})
	}
	if change := s.PriceChange; change != nil {
		from := "the resume"
		if !change.StartsAt.IsZero() {
			from = kst(change.StartsAt)
		}
		rows = append(rows, []string{"New plan", fmt.Sprintf("%s won every %s from %s, %s", grouped(change.Amount), change.Interval, from, change.Name)})
	}
	if s.GatewayCode != "" {
		rows = append(rows, []string{"Last failure", words(s.GatewayCode, s.GatewayMessage)})
	}
	table(w, rows...)
	periods := [][]string{{}, {"PERIOD", "FROM (KST)", "TO (KST)", "ORDER", "CHARGED"}}
	for _, p := range s.Periods {
		charged := yesOrNo(p.Paid)
		if !p.Paid && p.OrderNo == s.OrderNo && (s.Status == billing.PastDue || s.EndReason == billing.EndPaymentFailed) {
			charged = "declined"
		}
		if amount := refunded[p.OrderNo]; amount > 0 {
			charged += ", " + grouped(amount) + " won refunded"
		}
		periods = append(periods, []string{grouped(p.Number), kst(p.StartsAt), kst(p.EndsAt), p.OrderNo, charged})
	}
	if len(s.Periods) > 0 {
		table(w, periods...)
	}
	printOpenCases(w, s.Cases)
	return nil
}

type subscriptionShowCmd struct{ subscriptionTarget }

func (cmd subscriptionShowCmd) Run(ctx context.Context, c *terminal) error {
	api, s, err := cmd.find(ctx, c, c.chooseToShow)
	if err != nil {
		return err
	}
	refunded := map[string]money.Won{}
	if !cmd.JSON && len(s.Periods) > 0 {
		query := url.Values{"customerId": {s.CustomerID}, "from": {s.CreatedAt.Format(time.RFC3339)}}
		err = eachPage(ctx, api, "/orders", query, func(page wire.Orders) *string {
			for _, o := range page.Orders {
				refunded[o.OrderNo] = o.Refunded
			}
			return page.NextCursor
		})
	}
	return cmp.Or(err, cmd.print(c.out, s, refunded))
}
