package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/statement"
)

func printStatement(w io.Writer, r statement.Report) {
	r = r.WithoutPartialSums()
	fmt.Fprintf(w, "%s: %s (made at %s KST)\n", r.Month, stateOf(r), kst(r.MadeAt))
	if !r.Livemode {
		fmt.Fprintln(w, "These are test payments.")
	}

	stated := func(figure *money.Won) string {
		if figure == nil {
			return "unknown"
		}
		return grouped(*figure)
	}
	row := func(name string, t statement.Totals, note string) []string {
		return []string{name, grouped(t.Charged), grouped(t.Refunded), grouped(t.Net), stated(t.Fees), stated(t.Payout), note}
	}
	rows := [][]string{{}, {"GATEWAY", "CHARGED", "REFUNDED", "NET", "FEES", "PAYOUT", "NOTE"}}
	totalNote := ""
	for _, g := range r.Gateways {
		note := ""
		switch {
		case g.NoSettlementList:
			note = "it has no settlement list, so its own console has the fees and payouts, and the receivable leaves it out"
		case g.ListError != "":
			note = "fees and payout are incomplete, since its settlement list cannot be read: " + g.ListError
		case g.EntriesWithoutRow > 0:
			note = "fees and payout leave out the entries with no settlement row yet: " + grouped(g.EntriesWithoutRow)
		}
		rows = append(rows, row(string(g.Gateway), g.Totals, note))
		if note != "" {
			totalNote = "fees and payout are incomplete"
		}
	}
	table(w, append(rows, row("total", r.Totals, totalNote))...)
	printSplits(w, r)
	table(w, []string{},
		[]string{"VAT", fmt.Sprintf("%s on a supply of %s; %s tax-free", grouped(r.VAT.VAT), grouped(r.VAT.Supply), grouped(r.VAT.TaxFree))},
		[]string{"Receivable", fmt.Sprintf("%s at the start, and %s once the payouts due in the month are made", grouped(r.Receivable.Opening), grouped(r.Receivable.Closing))},
		[]string{"No sale, but in the payout", grouped(r.Totals.NoSale)}, []string{"Paid by hand", grouped(r.ByHand)})
	if r.Loss != 0 {
		fmt.Fprintf(w, "\nLoss to recover: %s was refunded of deposits that the bank then undid.\n", grouped(r.Loss))
	}
	if r.Differences > 0 {
		fmt.Fprintf(w, "\nDifferences from the settlement lists: %s. The workbook's sheet 불일치 has each.\n", grouped(r.Differences))
	}
}

// stateOf says whether a statement is final, or gives every reason why it is not.
func stateOf(r statement.Report) string {
	if r.Final {
		return fmt.Sprintf("final, revision %d", r.Revision)
	} else if !r.Ended {
		return "not final: the month is still running"
	}
	var reasons []string
	add := func(applies bool, reason string) {
		if applies {
			reasons = append(reasons, reason)
		}
	}
	add(len(r.UnknownOutcomes) > 0, "a payment or a refund has no known outcome, on "+strings.Join(r.UnknownOutcomes, ", "))
	add(r.UnmatchedRows > 0, "settlement rows with no entry: "+grouped(r.UnmatchedRows))
	add(r.UndecidedReceipts > 0, "entries whose cash receipt is waiting for the tax office: "+grouped(r.UndecidedReceipts))
	add(r.EntriesWithoutRow > 0, grouped(r.EntriesWithoutRow)+" of "+grouped(r.Entries)+" entries have no settlement row")
	add(r.AwaitsLookUps, "some payments at a gateway with no list are still to be looked up, which each daily run does")
	add(slices.ContainsFunc(r.Gateways, func(g statement.GatewayTotals) bool { return g.ListError != "" }), "a settlement list cannot be read")
	add(len(reasons) == 0, "an order could not be read, so see BrokenRecordAlarm")
	return fmt.Sprintf("not final, revision %d: %s", r.Revision, printable(strings.Join(reasons, "; ")))
}

// printSplits prints the sales by their kind, by their evidence and by wallet.
func printSplits(w io.Writer, r statement.Report) {
	if r.OneOff == nil || r.Memberships == nil {
		return
	}
	kind := func(name string, s *statement.Sales) []string {
		return []string{name, grouped(s.Charged), grouped(s.Refunded), grouped(s.Net)}
	}
	table(w, []string{}, []string{"SALES", "CHARGED", "REFUNDED", "NET"}, kind("one-off", r.OneOff), kind("memberships", r.Memberships))

	rows := [][]string{{}, {"EVIDENCE", "SUPPLY", "VAT", "TAX-FREE", "TAX-EXEMPT", "NET"}}
	for _, e := range r.Evidence {
		rows = append(rows, []string{string(e.Evidence), grouped(e.Supply), grouped(e.VAT.VAT), grouped(e.TaxFree), grouped(e.TaxExempt), grouped(e.Net)})
	}
	table(w, rows...)

	rows = [][]string{{}, {"WALLET", "NET", "CARD", "MONEY", "POINTS", "NOT SPLIT"}}
	for _, e := range r.Wallets {
		rows = append(rows, []string{cmp.Or(e.Wallet, "unknown"), grouped(e.Net), grouped(e.Card), grouped(e.Money), grouped(e.Points), grouped(e.Unsplit)})
	}
	if len(r.Wallets) > 0 {
		table(w, rows...)
	}
}
