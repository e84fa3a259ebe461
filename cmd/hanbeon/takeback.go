package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

type takeBackCmd struct {
	target
	ID       string `required:"" help:"The refund's id, from hanbeon show."`
	Reason   string `required:"" help:"Why the record is wrong."`
	Operator string `help:"Who decided. Defaults to your user name."`
	confirmation
}

func (cmd takeBackCmd) Run(ctx context.Context, c *terminal) error {
	api, order, err := cmd.find(ctx, c, c.chooseToChange)
	if err != nil {
		return err
	}
	refund := findRefund(order, cmd.ID)
	if refund == nil {
		if len(order.Refunds) > 0 {
			table(c.err, refundRows(order.Refunds)[1:]...)
		}
		return fmt.Errorf("%s has no refund %q", order.OrderNo, cmd.ID)
	}
	repeat := isTakenBack(*refund)
	if !repeat {
		if err := cmd.confirm(ctx, c, order, *refund); err != nil {
			return err
		}
	}

	var after wire.Order
	body := wire.TakeBack{RefundID: cmd.ID, Operator: cmp.Or(cmd.Operator, c.userName()), Reason: strings.TrimSpace(cmd.Reason)}
	switch _, err := api.Do(ctx, http.MethodPost, orderPath(order.OrderNo)+"/refunds/take-back", body, &after); {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c.out, after)
	case repeat:
		fmt.Fprintf(c.out, "Refund %s was already taken back; nothing more was recorded.\n", printable(cmd.ID))
	default:
		fmt.Fprintf(c.out, "Took back refund %s of %s won from the record of %s. No money moved.\n", printable(cmd.ID), grouped(refund.Amount), order.OrderNo)
	}
	printOpenCases(c.out, after.Cases)
	return nil
}

func (cmd takeBackCmd) confirm(ctx context.Context, c *terminal, order wire.Order, refund wire.Refund) error {
	switch {
	case refund.Status != payment.RefundCompleted:
		return fmt.Errorf("refund %s is %s; only a refund that is recorded as paid can be taken back", refund.RefundID, refund.Status)
	case refund.Source != payment.SourceManual && !refund.Unconfirmed:
		return fmt.Errorf("the gateway has paid refund %s, so it cannot be taken back", refund.RefundID)
	}
	if !cmd.Yes {
		fmt.Fprintln(c.err, printable(headline(order)))
		table(c.err, refundRows([]wire.Refund{refund})...)
	}
	return cmd.ask(ctx, c, "nothing was taken back", "",
		"Take a refund back only if the buyer never got it, or has returned it. No money moves: the record is corrected, and your shop gets an event.",
		fmt.Sprintf("Take back this refund of %s won?", grouped(refund.Amount)))
}
