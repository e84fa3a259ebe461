package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

type refundCmd struct {
	target
	Amount   *won       `xor:"sum" required:"" help:"How much, in won."`
	All      bool       `xor:"sum" required:"" help:"All that is left, in place of --amount."`
	Reason   string     `required:"" help:"Why. The gateway and the buyer may see it."`
	TaxFree  *won       `help:"The tax-free part of the amount. Required, even if 0, for a part of the money while both kinds are left."`
	ID       string     `help:"The refund's id. The default comes from the amount, so one amount is refunded once."`
	Operator string     `help:"Who is refunding. Defaults to your user name."`
	Manual   bool       `help:"Only record money that you return yourself, outside the gateway."`
	Bank     string     `and:"account" help:"For a deposit: the buyer's bank, by name (우리은행) or code."`
	Account  string     `and:"account" help:"For a deposit: the buyer's account number."`
	Holder   string     `and:"account" help:"For a deposit: the account holder's name."`
	Cancel   cancelTime `placeholder:"WHEN" help:"For a period of a subscription: also cancel the subscription, now or at period_end."`
	confirmation
}

// request builds the body of the refund request. If the order already has a refund with the same id, the
// command is a retry, and that refund is returned too.
func (cmd refundCmd) request(c *terminal, order wire.Order) (body wire.CreateRefund, earlier *wire.Refund) {
	left, _ := order.Left()
	body = wire.CreateRefund{
		RefundID: cmp.Or(cmd.ID, "cli-all"), Amount: wire.Whole(left), TaxFree: (*wire.Whole)(cmd.TaxFree),
		Reason: strings.TrimSpace(cmd.Reason), Operator: cmp.Or(cmd.Operator, c.userName()), Manual: cmd.Manual,
	}
	if !cmd.All {
		body.RefundID, body.Amount = cmp.Or(cmd.ID, fmt.Sprint("cli-", *cmd.Amount)), wire.Whole(*cmd.Amount)
	}
	if cmd.Account != "" {
		body.Account = &wire.BankAccount{Bank: cmd.Bank, Number: cmd.Account, Holder: cmd.Holder}
	}
	switch earlier = findRefund(order, body.RefundID); {
	case earlier == nil:
		body.ExpectedRefunded = new(wire.Whole(order.Refunded))
	case cmd.All:
		body.Amount = wire.Whole(cmp.Or(earlier.Requested, earlier.Amount)) // the balance at the time of the first request
	}
	return body, earlier
}

func (cmd refundCmd) Run(ctx context.Context, c *terminal) error {
	api, order, err := cmd.find(ctx, c, c.chooseToChange)
	if err != nil {
		return err
	}
	running, err := cmd.runningSubscriptionOf(ctx, api, order)
	if err != nil {
		return err
	}
	if err := cmd.refund(ctx, c, api, order, running); err != nil || running == nil {
		return err
	}
	return cmd.cancelAfterRefund(ctx, c, api, order.OrderNo, *running)
}

// refund asks the operator, and sends the refund. running is the order's subscription, or nil.
func (cmd refundCmd) refund(ctx context.Context, c *terminal, api client.Client, order wire.Order, running *wire.Subscription) error {
	// With --yes nobody would read a fresh total. The request then carries the stored total, so that the stack
	// refuses it if the gateway shows a refund that the record did not have.
	var freshness string
	if _, earlier := cmd.request(c, order); earlier == nil && !cmd.Yes && order.Status.Paid() {
		order, freshness = refreshed(ctx, c, api, order)
	}
	body, earlier := cmd.request(c, order)
	another := "add --id " + printable(nextID(order, body.RefundID))
	madeAtGateway := func(r wire.Refund) bool {
		return r.Source == payment.SourceGateway && r.Amount == money.Won(body.Amount)
	}
	switch {
	case earlier == nil && cmd.Yes && cmd.ID == "" && slices.ContainsFunc(order.Refunds, madeAtGateway):
		// With --yes nobody sees the order's refunds, and this may be the refund that the caller means.
		return fmt.Errorf("%s won was already refunded at the gateway, so no new money moved; for a second refund, or to enter this one again after a restore, add --id %s",
			grouped(body.Amount), body.RefundID)
	case earlier == nil:
		if err := cmd.confirm(ctx, c, order, body, freshness, running); err != nil {
			return err
		}
	case isTakenBack(*earlier):
		return fmt.Errorf("refund %s was taken back, so no money moved; to refund again, %s", earlier.RefundID, another)
	}

	var refund wire.Refund
	resp, err := api.Do(ctx, http.MethodPost, orderPath(order.OrderNo)+"/refunds", body, &refund)
	switch code := resp.Problem().Code; {
	case code == apperr.CodeRefundedMeanwhile:
		return explainRefundedMeanwhile(ctx, c, api, order)
	case code == apperr.CodeIdempotencyMismatch:
		return fmt.Errorf("the order already has a refund %s, on other terms, so no new money moved; for a second one, %s", body.RefundID, another)
	case code == apperr.CodeRefundRefused:
		return fmt.Errorf("%w; to try again, %s", err, another)
	case err != nil:
		return err
	}

	switch repeated := earlier != nil && earlier.Status == payment.RefundCompleted; {
	case cmd.JSON:
		if repeated {
			fmt.Fprintln(c.err, repeatNotice(order, *earlier, another))
		}
		return printJSON(c.out, refund)
	case repeated:
		fmt.Fprintln(c.out, repeatNotice(order, *earlier, another))
	case earlier == nil && resp.Replayed() && !cmd.Manual:
		fmt.Fprintf(c.out, "Refund %s of %s won had been made already, so no new money moved.\n", printable(refund.RefundID), grouped(refund.Amount))
	case cmd.Manual:
		fmt.Fprintf(c.out, "Recorded %s won of %s as returned by hand, as %s. hanbeon moved no money: unless the transfer is already made, make it once.\n",
			grouped(refund.Amount), order.OrderNo, printable(refund.RefundID))
		// --yes skips the question that shows these warnings, so print them here too, before the operator transfers.
		for _, line := range refundSideEffects(order, true) {
			fmt.Fprintln(c.out, line)
		}
	default:
		fmt.Fprintf(c.out, "Refunded %s won of %s as %s.\n", grouped(refund.Amount), order.OrderNo, printable(refund.RefundID))
	}
	return nil
}

// refreshed has the stack ask the gateway about the order, once. If there is no answer, it returns the stored
// order. freshness says which of the two happened.
func refreshed(ctx context.Context, c *terminal, api client.Client, stored wire.Order) (fresh wire.Order, freshness string) {
	api.Patience = 0
	if _, err := api.Do(ctx, http.MethodPost, orderPath(stored.OrderNo)+"/sync", nil, &fresh); err != nil {
		return stored, "The gateway could not be asked just now, so a recent refund in its console may be missing."
	}
	if fresh.Refunded != stored.Refunded {
		fmt.Fprintf(c.err, "NOTE: the gateway has just shown a change. The record had %s won refunded, and now has %s.\n", grouped(stored.Refunded), grouped(fresh.Refunded))
	}
	return fresh, "The gateway was asked just now."
}

// explainRefundedMeanwhile lists the refunds that have changed since before was read, and returns the error.
func explainRefundedMeanwhile(ctx context.Context, c *terminal, api client.Client, before wire.Order) error {
	change := "is no longer " + grouped(before.Refunded) + " won"
	if after, err := readOrder(ctx, api, before.OrderNo); err == nil {
		change = fmt.Sprintf("has changed from %s to %s won", grouped(before.Refunded), grouped(after.Refunded))
		if changed := changedRefunds(before, after); len(changed) > 0 {
			table(c.err, refundRows(changed)[1:]...)
		}
	}
	return fmt.Errorf("the refunded total of %s %s, so this refund was not made and no money moved; run the command again only if the buyer is still owed it",
		before.OrderNo, change)
}

// repeatNotice is printed when the command repeats a refund that was already completed.
func repeatNotice(order wire.Order, r wire.Refund, another string) string {
	notice := fmt.Sprintf("Refund %s of %s won was already made, so no new money moved.", r.RefundID, grouped(r.Amount))
	if state := refundState(r); state != "" {
		notice = fmt.Sprintf("Refund %s of %s won is already recorded (%s), so no new money moved.", r.RefundID, grouped(r.Amount), state)
	}
	if order.Status.Paid() && !hasBounce(order) {
		notice += " For a second one, " + another + "."
	}
	return printable(notice)
}

// nextID returns the first of id-2, id-3 and so on that the order has not used.
func nextID(order wire.Order, id string) string {
	for n := 2; ; n++ {
		if next := fmt.Sprint(id, "-", n); findRefund(order, next) == nil {
			return next
		}
	}
}

// checkAmounts validates a new refund against what is left of the order, and returns its tax-free part.
func checkAmounts(order wire.Order, body wire.CreateRefund) (taxFree money.Won, _ error) {
	amount := money.Won(body.Amount)
	left, taxFreeLeft := order.Left()
	least, most := payment.TaxFreeRange(amount, left-taxFreeLeft, taxFreeLeft)
	switch {
	case !order.Status.Paid() && slices.ContainsFunc(order.Cases, wire.Case.IsOpen):
		return 0, fmt.Errorf("%s is %s, so it has no sale to refund; follow the advice of its open case, which `hanbeon show` prints", order.OrderNo, order.Status)
	case !order.Status.Paid():
		return 0, fmt.Errorf("%s is %s, so there is nothing to refund", order.OrderNo, order.Status)
	case order.Credit != nil && (amount > left || left == 0):
		return 0, fmt.Errorf("%s has only %s won left to refund, because %s won was credited to order %s in a change of plan; nothing was refunded",
			order.OrderNo, grouped(left), grouped(order.Credit.Amount), order.Credit.OrderNo)
	case amount < 1:
		return 0, usageError{errors.New("--amount must be at least 1 won")}
	case amount > left:
		return 0, fmt.Errorf("%s has only %s won left to refund (%s of %s is refunded), so nothing was refunded",
			order.OrderNo, grouped(left), grouped(order.Refunded), grouped(order.Amount))
	case body.TaxFree == nil && least < most:
		return 0, usageError{errors.New("--tax-free is required, even if 0, since both taxable and tax-free money are left")}
	case body.TaxFree == nil:
		return most, nil
	case money.Won(*body.TaxFree) < least || money.Won(*body.TaxFree) > most:
		return 0, fmt.Errorf("--tax-free must be from %s to %s for this amount, since %s won taxable and %s tax-free are left; nothing was refunded",
			grouped(least), grouped(most), grouped(left-taxFreeLeft), grouped(taxFreeLeft))
	default:
		return money.Won(*body.TaxFree), nil
	}
}

// confirm validates a new refund, shows the order with its refunds and open cases, and asks. It returns nil
// if the refund may be sent.
func (cmd refundCmd) confirm(ctx context.Context, c *terminal, order wire.Order, body wire.CreateRefund, freshness string, running *wire.Subscription) error {
	if !cmd.Yes {
		cmd.printBackground(c.err, order, running)
	}
	taxFree, err := checkAmounts(order, body)
	if err != nil {
		return err
	}
	left, _ := order.Left()
	action := "Refund"
	if cmd.Manual {
		action = "Record as returned by hand"
	}
	return cmd.ask(ctx, c, "nothing was refunded",
		fmt.Sprintf("%s won refunded so far, %s left. %s", grouped(order.Refunded), grouped(left), freshness),
		fmt.Sprintf("%s %s won, of which %s tax-free?", action, grouped(body.Amount), grouped(taxFree)))
}

// printBackground prints what the operator must know before agreeing to a refund.
func (cmd refundCmd) printBackground(w io.Writer, order wire.Order, running *wire.Subscription) {
	fmt.Fprintln(w, printable(headline(order)))
	if len(order.Refunds) > 0 {
		table(w, refundRows(order.Refunds)...)
	}
	for _, each := range order.Cases {
		if each.IsOpen() {
			fmt.Fprintln(w)
			printCase(w, each)
		}
	}
	fmt.Fprintln(w)
	if credit := order.Credit; credit != nil {
		fmt.Fprintf(w, "A change of plan credited %s won to order %s. That amount cannot be refunded.\n", grouped(credit.Amount), credit.OrderNo)
	}
	for _, line := range refundSideEffects(order, cmd.Manual) {
		fmt.Fprintln(w, line)
	}
	if running != nil {
		fmt.Fprintln(w, cmd.subscriptionLine(*running))
	}
}
