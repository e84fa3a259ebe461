package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

type receiptCmd struct {
	Issue   issueReceiptCmd    `cmd:"" help:"Issue a cash receipt for a transfer or a deposit. It asks first, and is safe to repeat."`
	Cancel  cancelReceiptCmd   `cmd:"" help:"Cancel a cash receipt that hanbeon issued, so that another can be issued. It asks first, and moves no money."`
	Missing missingReceiptsCmd `cmd:"" help:"List the cash sales of 100,000 won or more that have no receipt, most urgent first."`
}

type issueReceiptCmd struct {
	target
	Type   string `required:"" enum:"personal,business,unidentified" help:"personal (소득공제), business (지출증빙), or unidentified (자진발급) for a buyer who gave no number."`
	Number string `help:"The buyer's mobile number or business number."`
	ID     string `help:"The request's id. The default comes from the type and the number's last digits, so a repeat issues nothing new."`
	confirmation
}

func (cmd issueReceiptCmd) Run(ctx context.Context, c *terminal) error {
	body := wire.IssueReceipt{Type: payment.CashReceiptType(cmd.Type), Number: cmd.Number}
	terms, err := cashreceipt.NewTerms(cmp.Or(cmd.ID, "cli"), body.Type, body.Number)
	if err != nil {
		return usageError{err}
	}
	// The id is shown in clear, so it has only the digits that the masked number shows too.
	masked := terms.MaskedNumber()
	body.ReceiptID = cmp.Or(cmd.ID, "cli-"+cmd.Type+"-"+masked[strings.LastIndexAny(masked, "-*")+1:])

	api, order, err := cmd.find(ctx, c, c.chooseToChange)
	if err != nil {
		return err
	}
	if r := order.CashReceipt; r == nil || r.ReceiptID != body.ReceiptID {
		if err := cmd.confirm(ctx, c, order, masked); err != nil {
			return err
		}
	}

	var receipt wire.Receipt
	resp, err := api.Do(ctx, http.MethodPost, orderPath(order.OrderNo)+"/cash-receipt", body, &receipt)
	another := "add an --id that the order has not used, such as --id " + body.ReceiptID + "-2"
	switch problem := resp.Problem(); {
	case problem.Code == apperr.CodeIdempotencyMismatch:
		return fmt.Errorf("the order has had a request %s with another number, so nothing was issued; cancel that receipt if it is still valid, and %s", body.ReceiptID, another)
	case problem.Code == apperr.CodeReceiptRefused && problem.GatewayCode != "":
		return fmt.Errorf("the receipt was not issued (%s); to try again, %s", words(problem.GatewayCode, problem.GatewayMessage), another)
	case err != nil:
		return err
	case !receipt.Status.Valid():
		return fmt.Errorf("nothing new was issued, since this request was made before and is now %s; to issue again, %s", describeReceipt(receipt), another)
	case cmd.JSON:
		return printJSON(c.out, receipt)
	case resp.Replayed():
		fmt.Fprintln(c.out, printable("The receipt had already been accepted, so nothing new was issued: "+describeReceipt(receipt)))
	default:
		fmt.Fprintln(c.out, printable("The gateway has accepted a cash receipt for "+order.OrderNo+": "+describeReceipt(receipt)))
	}
	return nil
}

func (cmd issueReceiptCmd) confirm(ctx context.Context, c *terminal, order wire.Order, masked string) error {
	left, _ := order.Left()
	switch r := order.CashReceipt; {
	case r != nil && r.Status.Valid():
		return fmt.Errorf("%s already has a cash receipt, so nothing was issued: %s", order.OrderNo, describeReceipt(*r))
	case !order.Status.Paid():
		return fmt.Errorf("%s is %s, so there is nothing to issue a receipt for", order.OrderNo, order.Status)
	}
	return cmd.ask(ctx, c, "nothing was issued", headline(order),
		"hanbeon cannot see a receipt that was issued separately at Hometax or in the gateway's console.",
		fmt.Sprintf("Issue a cash receipt (%s) of %s won for %s?", cmd.Type, grouped(left), masked))
}

type cancelReceiptCmd struct {
	target
	ID string `help:"The receipt's id, from hanbeon show. Required with --yes, so that a rerun cannot cancel a newer receipt."`
	confirmation
}

func (cmd cancelReceiptCmd) Run(ctx context.Context, c *terminal) error {
	if cmd.Yes && cmd.ID == "" {
		return usageError{errors.New("--yes needs --id, so that a rerun cannot cancel a newer receipt; hanbeon show prints the id")}
	}
	api, order, err := cmd.find(ctx, c, c.chooseToChange)
	if err != nil {
		return err
	}
	present := cmp.Or(order.CashReceipt, &wire.Receipt{})
	body := wire.CancelReceipt{ReceiptID: cmp.Or(cmd.ID, present.ReceiptID)}
	switch {
	case body.ReceiptID == "" && present.IssuedBy == payment.IssuedByGateway:
		return fmt.Errorf("the gateway issued the cash receipt of %s, so it can be cancelled only in the gateway's console", order.OrderNo)
	case body.ReceiptID == "":
		return fmt.Errorf("%s has no cash receipt", order.OrderNo)
	case body.ReceiptID == present.ReceiptID && present.Status.Valid():
		err = cmd.ask(ctx, c, "nothing was cancelled", headline(order), describeReceipt(*present),
			"Cancelling a cash receipt against the buyer's will is penalised. No money moves, and a refund needs no cancel.", "Cancel this receipt?")
	}
	if err != nil {
		return err
	}

	var receipt wire.Receipt
	switch resp, err := api.Do(ctx, http.MethodPost, orderPath(order.OrderNo)+"/cash-receipt/cancel", body, &receipt); {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c.out, receipt)
	case resp.Replayed():
		fmt.Fprintln(c.out, printable("That receipt had already ended, so nothing more was cancelled: "+describeReceipt(receipt)))
	default:
		fmt.Fprintf(c.out, "Cancelled cash receipt %s of %s. No money moved.\n", printable(body.ReceiptID), order.OrderNo)
	}
	return nil
}

type missingReceiptsCmd struct {
	From string `help:"Only those paid on or after this KST date, such as 2026-12-31 or 2026-12."`
	To   string `help:"Only those paid on or before this KST date."`
	remote
}

func (cmd missingReceiptsCmd) Run(ctx context.Context, c *terminal) error {
	api, err := cmd.connect(c)
	if err != nil {
		return err
	}
	orders := []wire.Order{}
	err = eachPage(ctx, api, "/orders", url.Values{"cashReceipt": {"missing"}, "from": {cmd.From}, "to": {cmd.To}, "limit": {"100"}}, func(page wire.Orders) *string {
		orders = append(orders, page.Orders...)
		return page.NextCursor
	})
	if err != nil {
		return err
	}
	// The API lists the newest first. Reversing those in time puts the soonest deadline first.
	inTimeFrom := payment.ReceiptInTimeFrom(stackTime(ctx, api))
	inTime := slices.IndexFunc(orders, func(o wire.Order) bool { return o.PaidAt.Before(inTimeFrom) })
	if inTime < 0 {
		inTime = len(orders)
	}
	slices.Reverse(orders[:inTime])
	switch {
	case cmd.JSON:
		return printJSON(c.out, orders)
	case len(orders) == 0:
		fmt.Fprintln(c.out, "No cash sale of 100,000 won or more lacks a receipt.")
		return nil
	}
	rows := [][]string{{"ORDER", "PAID (KST)", "DUE BY (KST)", "STATE", "AMOUNT", "REFERENCE AND NAME"}}
	for i, o := range orders {
		state := "in time"
		if i >= inTime {
			state = "overdue"
		}
		rows = append(rows, []string{o.OrderNo, kst(o.PaidAt), kst(o.CashReceiptDueBy), state, grouped(o.Amount), o.Reference + "  " + o.Name})
	}
	table(c.out, rows...)
	fmt.Fprintln(c.err, "A shop in a listed trade must issue these receipts even if the buyer does not ask. Use --type unidentified for a buyer who gave no number.")
	return nil
}

func describeReceipt(r wire.Receipt) string {
	amount := ""
	if r.Status.Valid() {
		amount = grouped(r.Amount) + " won"
	}
	return joinFacts(words(string(r.Status), amount), words(string(r.Type), r.MaskedNumber), words("by", string(r.IssuedBy), labelled("as", r.ReceiptID)),
		labelled("issue number", r.IssueNumber), words(r.GatewayCode, r.GatewayMessage), r.URL)
}

// receiptSummary describes the order's cash receipt, and the deadline of a required receipt that it lacks.
func receiptSummary(o wire.Order) string {
	var receipt, deadline string
	if o.CashReceipt != nil {
		receipt = describeReceipt(*o.CashReceipt)
	}
	if !o.CashReceiptDueBy.IsZero() {
		deadline = "no valid cash receipt, which a listed trade must issue by " + kst(o.CashReceiptDueBy) + " KST"
	}
	return joinFacts(receipt, deadline)
}
