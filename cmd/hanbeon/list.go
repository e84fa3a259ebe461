package main

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/text"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

type listCmd struct {
	Status   string `help:"OPEN, PROCESSING (every unknown outcome), WAITING_FOR_DEPOSIT, PAID, PARTIALLY_REFUNDED, REFUNDED, CANCELED or EXPIRED."`
	By       string `default:"created" enum:"created,paid,refunded,failed" help:"The time to go by: created; paid, which lists every order that was paid; refunded, with a row for each refund; or failed, with a row for each failed payment."`
	Customer string `xor:"lookup" help:"Only the orders with exactly this customer id."`
	Buyer    string `xor:"lookup" help:"Only those of the buyer with this name, phone number or e-mail address."`
	Approval string `xor:"lookup" help:"Only those charged under this card approval number."`
	Account  string `xor:"lookup" help:"Only those that were given this virtual account."`
	Amount   *won   `help:"Only those of this amount. With no --by, they were created or charged in the range."`
	Gateway  string `help:"With --by failed: only the failures at this gateway."`
	Method   string `help:"With --by failed: only those of this method, such as card, or unknown."`
	Code     string `help:"With --by failed: only those with this code from the gateway."`
	From     string `help:"On or after this KST date or time, such as 2026-12-31, 2026-12, 2026-12-31 23:00 or today."`
	To       string `help:"On or before this KST date, or before this time."`
	Limit    int    `default:"50" help:"The most orders to list, or 0 for all."`
	remote
}

func (cmd listCmd) query() url.Values {
	query := url.Values{"status": {cmd.Status}, "from": {cmd.From}, "to": {cmd.To}, "limit": {"100"}, "by": {cmd.By + "At"}}
	for name, value := range map[string]string{
		"customerId": text.OneLine(cmd.Customer), "buyer": cmd.Buyer, "approvalNumber": cmd.Approval, "accountNumber": cmd.Account,
		"gateway": cmd.Gateway, "method": cmd.Method, "gatewayCode": cmd.Code,
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if cmd.Amount != nil {
		query.Set("amount", fmt.Sprint(*cmd.Amount))
	}
	return query
}

func (cmd listCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	var span engine.Span
	orders, cut := []wire.Order{}, false
	bar := c.progress(-1, "listing")
	err = eachPage(ctx, api, "/orders", cmd.query(), func(page wire.Orders) *string {
		span.From, span.To = page.From, page.To
		_ = bar.Add(len(page.Orders))
		orders = append(orders, page.Orders...)
		if cmd.Limit > 0 && len(orders) > cmd.Limit {
			orders, cut = orders[:cmd.Limit], true
			return nil
		}
		return page.NextCursor
	})
	_ = bar.Finish()
	if cut {
		defer fmt.Fprintf(c.err, "Only the newest %d are shown; --limit 0 lists all.\n", cmd.Limit)
	}
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c.out, orders)
	case len(orders) == 0 && cmd.Customer != "":
		fmt.Fprintln(c.out, "No orders have exactly this customer id. hanbeon search finds it in any letter case.")
		return nil
	case len(orders) == 0:
		fmt.Fprintln(c.out, "No orders.")
		return nil
	case cmd.By == "refunded":
		printRefunds(c.out, orders, span)
		return nil
	case cmd.By == "failed":
		cmd.printFailures(c.out, orders, span)
		return nil
	}
	rows := [][]string{orderHead(cmd.By)}
	for _, o := range orders {
		at := o.CreatedAt
		if cmd.By == "paid" && !o.PaidAt.IsZero() {
			at = o.PaidAt
		}
		rows = append(rows, orderRow(o, at))
	}
	table(c.out, rows...)
	return nil
}

func orderHead(by string) []string {
	return []string{"ORDER", strings.ToUpper(by) + " (KST)", "STATUS", "GATEWAY", "AMOUNT", "REFUNDED", "REFERENCE AND NAME"}
}

// orderRow returns an order's row in a list. The gateway shown is that of the active attempt, or else of the
// last attempt that reached a gateway.
func orderRow(o wire.Order, at time.Time) []string {
	gateway := payment.GatewayName("-")
	for _, a := range o.Attempts {
		if a.Status != payment.AttemptReady {
			gateway = a.Gateway
		}
		if a.Status == payment.AttemptCompleted || a.Status == payment.AttemptWaitingForDeposit || a.Status == payment.AttemptInProgress {
			break
		}
	}
	return []string{o.OrderNo, kst(at), listedStatus(o), string(gateway), grouped(o.Amount), grouped(o.Refunded), describe(o)}
}

// listedStatus tells an unpaid order whose payment failed from one that nobody tried to pay.
func listedStatus(o wire.Order) string {
	unpaid := o.Status == payment.OrderOpen || o.Status == payment.OrderExpired || o.Status == payment.OrderCanceled
	if unpaid && slices.ContainsFunc(o.Attempts, func(a wire.Attempt) bool { return !a.FailedAt.IsZero() }) {
		return string(o.Status) + " (payment failed)"
	}
	return string(o.Status)
}

// describe returns the order's reference and name, and its masked buyer if it has one.
func describe(o wire.Order) string {
	return strings.TrimSpace(o.Reference + "  " + o.Name + "  " + payment.MaskedContact(o.Buyer).Short())
}
