package main

import (
	"context"
	"fmt"
	"net/http"

	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

type deliveryCmd struct {
	target
	Courier  string `required:"" help:"The courier, by name (CJ대한통운) or by the gateway's code."`
	Tracking string `required:"" help:"The tracking number."`
	Correct  bool   `help:"With --yes, replace another parcel that is already registered."`
	confirmation
}

func (cmd deliveryCmd) Run(ctx context.Context, c *terminal) error {
	parcel, err := payment.NewDelivery(cmd.Courier, cmd.Tracking)
	if err != nil {
		return usageError{err}
	}
	api, order, err := cmd.find(ctx, c, c.chooseToChange)
	if err != nil {
		return err
	}
	if order.Escrow == nil {
		return fmt.Errorf("%s has no payment in escrow, so it needs no delivery registered", order.OrderNo)
	}
	if err := cmd.confirm(ctx, c, order, parcel); err != nil {
		return err
	}

	var after wire.Order
	body := wire.RegisterDelivery{Courier: parcel.Courier, TrackingNumber: parcel.TrackingNumber}
	switch resp, err := api.Do(ctx, http.MethodPost, orderPath(order.OrderNo)+"/delivery", body, &after); {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c.out, after)
	case resp.Replayed():
		fmt.Fprintf(c.out, "%s %s was already registered, so nothing was sent.\n", parcel.CourierName(), parcel.TrackingNumber)
	default:
		fmt.Fprintf(c.out, "Registered %s %s as the delivery of %s.\n", parcel.CourierName(), parcel.TrackingNumber, order.OrderNo)
	}
	return nil
}

func (cmd deliveryCmd) confirm(ctx context.Context, c *terminal, order wire.Order, parcel payment.Delivery) error {
	e, verb := *order.Escrow, "Register"
	switch {
	case e.Courier == parcel.Courier && e.TrackingNumber == parcel.TrackingNumber:
		return nil // a repeat, which changes nothing
	case e.Status != payment.EscrowInProgress:
		return fmt.Errorf("nothing was registered, because the escrow of %s is %s", order.OrderNo, escrowSummary(e))
	case e.TrackingNumber != "" && cmd.Yes && !cmd.Correct:
		// Otherwise the rerun of an old script would undo a correction.
		return fmt.Errorf("%s already has the delivery %s %s, so nothing was registered; to replace it, add --correct", order.OrderNo, e.CourierName, e.TrackingNumber)
	case !e.RegisteredAt.IsZero():
		verb = "Replace that delivery with"
	}
	return cmd.ask(ctx, c, "nothing was registered", headline(order), "Its escrow is "+escrowSummary(e)+".",
		fmt.Sprintf("%s %s %s?", verb, parcel.CourierName(), parcel.TrackingNumber))
}

var escrowNextSteps = map[payment.EscrowStatus]string{
	payment.EscrowAwaitingDeposit: "ship only after the deposit",
	payment.EscrowCancelRequested: "do not ship; refund in full, or answer the buyer in the gateway's console",
	payment.EscrowCanceled:        "do not ship",
	payment.EscrowUntracked:       "register the delivery in the gateway's console",
}

// escrowSummary describes an escrow, with its parcel and what to do next.
func escrowSummary(e wire.Escrow) string {
	delivery := ""
	switch {
	case !e.RegisteredAt.IsZero():
		delivery = words("delivery", e.CourierName, e.TrackingNumber, "registered at", kst(e.RegisteredAt), "KST")
	case e.Status == payment.EscrowInProgress:
		delivery = "nothing is paid out until a delivery is registered"
	}
	return joinFacts(string(e.Status), delivery, escrowNextSteps[e.Status])
}
