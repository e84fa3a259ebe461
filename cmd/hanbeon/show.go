package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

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
		events.Events, events.Undelivered = append(events.Events, page.Events...), append(events.Undelivered, page.Undelivered...)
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

func words(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// joinFacts joins the facts that are not empty.
func joinFacts(facts ...string) string {
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), "; ")
}

func printOrder(w io.Writer, o wire.Order) {
	table(w,
		[]string{"Order", o.OrderNo + "  " + string(o.Status)},
		[]string{"Reference", strings.TrimSpace(o.Reference + " " + labelled("for customer", o.CustomerID))},
		[]string{"Name", o.Name},
		[]string{"Amount", fmt.Sprintf("%s won, of which %s tax-free; %s refunded", grouped(o.Amount), grouped(o.TaxFree), grouped(o.Refunded))},
		[]string{"Buyer", chargeSummary(o)})
	if o.Buyer != (wire.Buyer{}) {
		table(w, []string{"Bought by", payment.MaskedContact(o.Buyer).String()})
	}
	if o.SubscriptionID != "" {
		table(w, []string{"Period of", o.SubscriptionID})
	}
	if c := o.Credit; c != nil {
		table(w, []string{"Credit", fmt.Sprintf("%s won was taken off order %s in a change of plan, and cannot be refunded", grouped(c.Amount), c.OrderNo)})
	}
	if summary := receiptSummary(o); summary != "" {
		table(w, []string{"Receipt  ", summary})
	}
	if o.Escrow != nil {
		table(w, []string{"Escrow   ", escrowSummary(*o.Escrow)})
	}
	for _, key := range slices.Sorted(maps.Keys(o.Metadata)) {
		table(w, []string{"Metadata ", key + " = " + o.Metadata[key]})
	}

	attempts := [][]string{{}, {"ATTEMPT", "STATUS", "GATEWAY", "MODE", "PAYMENT KEY", "DETAIL"}}
	for _, a := range o.Attempts {
		mode, details := "test", []string{a.Method, words(a.GatewayCode, a.GatewayMessage)}
		if a.Livemode {
			mode = "live"
		}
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
		attempts = append(attempts, []string{a.PGOrderID, string(a.Status), string(a.Gateway), mode, a.PaymentKey, joinFacts(details...)})
	}
	cases := [][]string{{}, {"CLOSED CASE", "KIND", "DETAIL"}}
	for _, each := range o.Cases {
		if !each.ClosedAt.IsZero() {
			cases = append(cases, []string{grouped(each.Number), string(each.Kind), each.Detail})
		}
	}
	for _, rows := range [][][]string{attempts, refundRows(o.Refunds), ledger(o), cases} {
		if len(rows) > 2 {
			table(w, rows...)
		}
	}
	printOpenCases(w, o.Cases)
}

// chargeSummary says how often the buyer was charged and what was given back. Support uses it to answer "I
// was charged twice".
func chargeSummary(o wire.Order) string {
	var charges int
	var charged, back, unconfirmed, byHand money.Won
	for _, e := range o.Entries {
		switch undone := slices.ContainsFunc(o.Entries, func(later wire.Entry) bool { return later.Reverses == e.EntryID }); {
		case undone || e.Reverses != "":
		case e.Kind == payment.EntryCharge:
			charges, charged = charges+1, charged+e.Amount
		case e.Unconfirmed:
			back, unconfirmed = back-e.Amount, unconfirmed-e.Amount
		case e.Via == wire.ViaManual:
			back, byHand = back-e.Amount, byHand-e.Amount
		default:
			back -= e.Amount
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

func ledger(o wire.Order) [][]string {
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

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}

// paidBy describes one part of a wallet's payment. It is empty for a part that paid nothing.
func paidBy(source string, part money.Won) string {
	if part == 0 {
		return ""
	}
	return grouped(part) + " won by " + source
}

func by(operator string) string {
	if operator == "" {
		return ""
	}
	return "(by " + operator + ")"
}

// howClosed says why a case was closed.
func howClosed(c wire.Case) string {
	r := c.Resolution
	if r == nil {
		return "its cause went away"
	}
	how := words(string(r.Finding)+":", r.Reason, by(r.Operator))
	if c.Transfer != 0 {
		how += "; " + grouped(c.Transfer) + " won was recorded as their transfer"
	}
	return how
}

// timeline merges the order's history and its events into rows, oldest first.
func timeline(o wire.Order, events wire.Events) [][]string {
	type moment struct {
		at         time.Time
		what, more string
	}
	moments := []moment{{o.CreatedAt, "order created", "payable until " + kst(o.ExpiresAt)}}
	for _, a := range o.Attempts {
		moments = append(moments, moment{a.StartedAt, "confirm started", a.PGOrderID}, moment{a.NextLookAt, "next look-up (planned)", a.PGOrderID})
	}
	for _, r := range o.Refunds {
		moments = append(moments, moment{r.RequestedAt, "refund started", words(r.RefundID, grouped(r.Amount), "won", by(r.Operator))})
	}
	for _, e := range o.Entries {
		// A gateway reports whole seconds, so an entry's time can be earlier than the call that moved the
		// money.
		at := e.At
		for _, cause := range moments {
			if cause.at.After(at) && cause.at.Truncate(time.Second).Equal(e.At) && slices.Contains(strings.Fields(cause.more), cmp.Or(e.RefundID, e.PGOrderID)) {
				at = cause.at
			}
		}
		moments = append(moments, moment{at, strings.ReplaceAll(string(e.Kind), "_", " "), words(grouped(e.Amount), "won", e.PGOrderID, e.RefundID)})
	}
	for _, each := range o.Cases {
		closed := moment{each.ClosedAt, "case " + grouped(each.Number) + " closed", howClosed(each)}
		moments = append(moments, moment{each.OpenedAt, "case " + grouped(each.Number) + " opened", string(each.Kind)}, closed)
	}
	for _, e := range events.Events {
		more := words("event", grouped(e.Data.Sequence), "→", string(e.Data.OrderStatus), e.Data.PGOrderID, e.Data.RefundID)
		if slices.Contains(events.Undelivered, e.Data.Sequence) {
			more += " (not yet accepted by the shop)"
		}
		moments = append(moments, moment{e.Timestamp, string(e.Type), more})
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return a.at.Compare(b.at) })

	rows := [][]string{{"TIME (KST)", "WHAT", "DETAIL"}}
	for _, m := range moments {
		if !m.at.IsZero() {
			rows = append(rows, []string{kst(m.at), m.what, m.more})
		}
	}
	return rows
}
