package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

// The API lists whole orders. These functions pick the refunds and the failed attempts that the list was asked for.

type datedRow struct {
	at    time.Time
	cells []string
}

func printNewestFirst(out io.Writer, head []string, dated []datedRow) {
	slices.SortStableFunc(dated, func(a, b datedRow) int { return b.at.Compare(a.at) })
	rows := [][]string{head}
	for _, row := range dated {
		rows = append(rows, append([]string{kst(row.at)}, row.cells...))
	}
	table(out, rows...)
}

func printRefunds(out io.Writer, orders []wire.Order, span engine.Span) {
	var rows []datedRow
	var total money.Won
	for _, o := range orders {
		for _, r := range o.Refunds {
			if r.Status == payment.RefundCompleted && span.Contains(r.RefundedAt) {
				total += r.Amount
				rows = append(rows, datedRow{r.RefundedAt, []string{o.OrderNo, grouped(r.Amount), string(r.Source), cmp.Or(r.Operator, "-"), r.Reason}})
			}
		}
	}
	printNewestFirst(out, []string{"REFUNDED (KST)", "ORDER", "AMOUNT", "SOURCE", "BY", "REASON"}, rows)
	fmt.Fprintf(out, "\nThese add up to %s won.\n", grouped(total))
}

func (cmd listCmd) printFailures(out io.Writer, orders []wire.Order, span engine.Span) {
	wanted := func(filter, value string) bool { return filter == "" || typed.Fold(filter) == typed.Fold(value) }
	var rows []datedRow
	for _, o := range orders {
		for _, a := range o.Attempts {
			method := string(cmp.Or(a.ChosenMethod, payment.MethodUnknown))
			if why := a.FailureReason; why != nil && span.Contains(a.FailedAt) &&
				wanted(cmd.Gateway, string(a.Gateway)) && wanted(cmd.Method, method) && wanted(cmd.Code, why.Code) {
				rows = append(rows, datedRow{a.FailedAt, []string{o.OrderNo, string(o.Status), moneyOfFailure(a), string(a.Gateway), method, grouped(o.Amount), why.Code + "  " + why.Message}})
			}
		}
	}
	printNewestFirst(out, []string{"FAILED (KST)", "ORDER", "ORDER IS NOW", "CHARGED", "GATEWAY", "METHOD", "AMOUNT", "REASON"}, rows)
}

// moneyOfFailure keeps "failed" from being read as "never charged".
func moneyOfFailure(a wire.Attempt) string {
	switch r := a.Reversal; {
	case r != nil && r.Owed > 0:
		return "yes, " + grouped(r.Owed) + " to return"
	case a.Status == payment.AttemptNetCanceling: // the API shows an abandoned attempt with this status
		return "maybe"
	case r != nil && r.Amount > 0:
		return "yes, returned"
	default:
		return "no"
	}
}
