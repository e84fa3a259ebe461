package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

type showCmd struct{ target }

func (cmd showCmd) Run(ctx context.Context, c *terminal) error {
	api, order, err := cmd.find(ctx, c, c.chooseToShow)
	if err != nil {
		return err
	}
	events := wire.Events{Events: []wire.Event{}}
	err = eachPage(ctx, api, orderPath(order.OrderNo)+"/events", url.Values{}, func(page wire.Events) *string {
		events.Events = append(events.Events, page.Events...)
		events.Undelivered = append(events.Undelivered, page.Undelivered...)
		return page.NextCursor
	})
	if err != nil {
		return err
	}
	slices.Sort(events.Undelivered)
	events.Undelivered = slices.Compact(events.Undelivered) // several pages may name the same event
	if cmd.JSON {
		return printJSON(c.out, struct {
			wire.Order
			Events      []wire.Event `json:"events"`
			Undelivered []int        `json:"undelivered,omitempty"`
		}{order, events.Events, events.Undelivered})
	}
	printOrder(c.out, order)
	fmt.Fprintln(c.out)
	table(c.out, timeline(order, events)...)
	return nil
}

func printOrder(w io.Writer, o wire.Order) {
	table(w, factRows(o)...)
	for _, rows := range [][][]string{attemptRows(o), refundRows(o.Refunds), ledgerRows(o), closedCaseRows(o)} {
		if len(rows) > 2 { // each of these starts with an empty line and its headings
			table(w, rows...)
		}
	}
	printOpenCases(w, o.Cases)
}

func factRows(o wire.Order) [][]string {
	rows := [][]string{
		{"Order", o.OrderNo + "  " + string(o.Status)},
		{"Reference", strings.TrimSpace(o.Reference + " " + labelled("for customer", o.CustomerID))},
		{"Name", o.Name},
		{"Amount", fmt.Sprintf("%s won, of which %s tax-free; %s refunded", grouped(o.Amount), grouped(o.TaxFree), grouped(o.Refunded))},
		{"Buyer", chargeSummary(o)},
	}
	if o.Buyer != (wire.Buyer{}) {
		rows = append(rows, []string{"Bought by", payment.MaskedContact(o.Buyer).String()})
	}
	if o.SubscriptionID != "" {
		rows = append(rows, []string{"Period of", o.SubscriptionID})
	}
	if c := o.Credit; c != nil {
		rows = append(rows, []string{"Credit", fmt.Sprintf("%s won was taken off order %s in a change of plan, and cannot be refunded", grouped(c.Amount), c.OrderNo)})
	}
	if summary := receiptSummary(o); summary != "" {
		rows = append(rows, []string{"Receipt", summary})
	}
	if o.Escrow != nil {
		rows = append(rows, []string{"Escrow", escrowSummary(*o.Escrow)})
	}
	for _, key := range slices.Sorted(maps.Keys(o.Metadata)) {
		rows = append(rows, []string{"Metadata", key + " = " + o.Metadata[key]})
	}
	return rows
}

func attemptRows(o wire.Order) [][]string {
	rows := [][]string{{}, {"ATTEMPT", "STATUS", "GATEWAY", "MODE", "PAYMENT KEY", "DETAIL"}}
	for _, a := range o.Attempts {
		rows = append(rows, []string{a.PGOrderID, string(a.Status), string(a.Gateway), testOrLive(a.Livemode), a.PaymentKey, attemptDetail(a)})
	}
	return rows
}

func attemptDetail(a wire.Attempt) string {
	details := []string{a.Method, words(a.GatewayCode, a.GatewayMessage)}
	if d := a.Details; d != nil {
		details = append(details, words(d.EasyPayProvider, d.Issuer, d.CardNumber, labelled("approval", d.ApprovalNumber)))
		details = append(details, paidBy("card", d.CardAmount), paidBy("wallet money", d.WalletAmount), paidBy("points", d.PointAmount))
		if d.Installments != nil && *d.Installments > 0 {
			details = append(details, grouped(*d.Installments)+" months")
		}
	}
	details = append(details, labelled("charge", a.ChargeID), labelled("saved as", a.CardID), labelled("receipt", a.ReceiptURL))
	if a.Account != nil {
		details = append(details, words(a.Account.Bank, a.Account.Number, "until", kst(a.Account.DueAt)))
	}
	if a.Reversal != nil && a.Reversal.Amount > 0 {
		details = append(details, words("reversal of", grouped(a.Reversal.Amount), "won", string(a.Reversal.Status)))
	}
	if a.Reversal != nil && a.Reversal.Owed > 0 {
		details = append(details, grouped(a.Reversal.Owed)+" won still owed")
	}
	if a.ForeignOrderID != "" {
		details = append(details, "another system's order "+a.ForeignOrderID)
	}
	if a.WaitingReason != "" {
		details = append(details, "waiting: "+a.WaitingReason+" (next look-up "+kst(a.NextLookAt)+")")
	}
	return joinFacts(details...)
}

func closedCaseRows(o wire.Order) [][]string {
	rows := [][]string{{}, {"CLOSED CASE", "KIND", "DETAIL"}}
	for _, each := range o.Cases {
		if !each.IsOpen() {
			rows = append(rows, []string{grouped(each.Number), string(each.Kind), each.Detail})
		}
	}
	return rows
}

// chargeSummary says how often the buyer was charged and what was given back. Support uses it to answer "I
// was charged twice".
func chargeSummary(o wire.Order) string {
	var charges int
	var charged, back, unconfirmed, byHand money.Won
	for _, e := range o.Entries {
		undone := slices.ContainsFunc(o.Entries, func(later wire.Entry) bool { return later.Reverses == e.EntryID })
		if undone || e.Reverses != "" {
			continue
		}
		if e.Kind == payment.EntryCharge {
			charges++
			charged += e.Amount
			continue
		}
		back -= e.Amount
		if e.Unconfirmed {
			unconfirmed -= e.Amount
		} else if e.Via == wire.ViaManual {
			byHand -= e.Amount
		}
	}
	if charges == 0 && slices.ContainsFunc(o.Attempts, func(a wire.Attempt) bool { return !a.NextLookAt.IsZero() }) {
		return "no charge is known of yet, and the gateway is still being asked"
	} else if charges == 0 {
		return "no charge is known of"
	}
	times := "once"
	if charges > 1 {
		times = grouped(charges) + " times"
	}
	summary := fmt.Sprintf("charged %s, %s won in all; %s has gone back", times, grouped(charged), grouped(back))
	if byHand != 0 {
		summary += fmt.Sprintf(" (%s of it by your own transfer)", grouped(byHand))
	}
	if unconfirmed != 0 {
		summary += fmt.Sprintf(" (%s of it unconfirmed)", grouped(unconfirmed))
	}
	if back > charged {
		summary += fmt.Sprintf(", which is %s too much", grouped(back-charged))
	} else {
		summary += fmt.Sprintf(", so %s is paid", grouped(charged-back))
	}
	if hasBounce(o) {
		summary += "; but a refund has not reached the buyer's bank"
	}
	return summary
}

func ledgerRows(o wire.Order) [][]string {
	short := func(entryID string) string { return strings.TrimPrefix(entryID, o.OrderNo+"_") }
	rows := [][]string{{}, {"ENTRY", "MOVED (KST)", "KIND", "AMOUNT", "VIA", "DETAIL"}}
	for _, e := range o.Entries {
		detail := words(e.PGOrderID, e.RefundID)
		if !e.Sale {
			detail += "; no sale"
		}
		if e.Unconfirmed {
			detail += "; " + unconfirmedWords
		}
		if e.Reverses != "" {
			detail += "; reverses " + short(e.Reverses)
		}
		rows = append(rows, []string{short(e.EntryID), kst(e.At), string(e.Kind), grouped(e.Amount), string(e.Via), detail})
	}
	return rows
}

// paidBy describes one part of a wallet's payment. It is empty for a part that paid nothing.
func paidBy(source string, part money.Won) string {
	if part == 0 {
		return ""
	}
	return grouped(part) + " won by " + source
}
