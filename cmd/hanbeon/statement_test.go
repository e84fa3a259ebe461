package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/payments/payment"
)

func TestStatement(t *testing.T) {
	t.Parallel()
	o, dir := newOperator(t, nil), t.TempDir()
	workbook, entries := filepath.Join(dir, "3월.xlsx"), filepath.Join(dir, "entries.CSV")
	orderNo, _ := o.sells("first", "감귤", 0)
	require.Regexp(t, `(?s)still running.*total +15,000 +0 +15,000 +unknown +unknown`, o.types(0, "statement", "2090-03", "--out", workbook))
	o.sells("second", "감귤", 0)
	require.Contains(t, o.types(0, "statement", "2090.3", "--json"), `"charged": 30000`)
	require.Regexp(t, `PAID \(KST\)(?s:.*)`+orderNo, o.types(0, "list", "--by=paid", "--from=2090-03-14"))

	o.clock.Advance(20 * 24 * time.Hour)
	require.Regexp(t, `(?s)final, revision 1.*total +30,000 +0 +30,000 +990 +29,010`, o.types(0, "statement", "--out", entries))
	for path, start := range map[string]string{workbook: "PK", entries: "\uFEFFentryId"} {
		saved, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, start, string(saved[:len(start)]))
	}
	o.toss.EditSettlements(func(rows []fakepg.Settlement) []fakepg.Settlement { return append(rows, rows...) })
	require.Contains(t, o.types(exitFailed, "statement", "2090년 3월", "--remake", "--out", workbook), "Differences from the settlement lists: 2")

	require.Contains(t, o.types(exitUsage, "statement", "2090-13"), "yyyy-mm")
	require.Contains(t, o.types(exitUsage, "statement", "2091-01", "--out", workbook), "not after this month")
	require.Contains(t, o.types(exitUsage, "statement", "2090-03", "--out", filepath.Join(dir, "none", "a.xlsx")), "cannot write")
	require.Contains(t, o.types(exitUsage, "statement", "209003", "--out", "march.pdf"), ".xlsx or .csv")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, left, 2)
}

func TestPrintStatement_CallsAPartialFeeUnknown(t *testing.T) {
	t.Parallel()
	var sums statement.Report
	for name, other := range map[string]statement.GatewayTotals{
		"a gateway with no list":  {Gateway: "second", NoSettlementList: true},
		"a list that omits a fee": {Gateway: "second", Totals: statement.Totals{Fees: new(money.Won(1)), Payout: new(money.Won(2)), FeesPartial: true, PayoutPartial: true}},
	} {
		first := statement.Totals{Fees: new(money.Won(330)), Payout: new(money.Won(9670))}
		sums.Totals, sums.Gateways = first, []statement.GatewayTotals{{Gateway: "first", Totals: first}, other}
		sums.Totals.FeesPartial, sums.Totals.PayoutPartial = other.FeesPartial, other.PayoutPartial
		var out strings.Builder
		printStatement(&out, sums)
		require.Regexp(t, `first[ 0]+330 +9,670.*\nsecond[ 0]+unknown +unknown.*\ntotal[ 0]+unknown +unknown`, out.String(), name)
	}
}

func TestPrintStatement_ShowsTheSplitsAndWhyItIsNotFinal(t *testing.T) {
	t.Parallel()
	sales := statement.Sales{Charged: 15_000, Net: 15_000}
	var out strings.Builder
	printStatement(&out, statement.Report{
		Ended: true, Revision: 1, UnknownOutcomes: []string{"SHOP-1"}, UnmatchedRows: 2, Loss: 110_000, OneOff: &sales, Memberships: &statement.Sales{Charged: 9900, Net: 9900},
		Evidence: []statement.EvidenceTotals{{Evidence: "card", Net: 10_000, VAT: statement.VAT{Supply: 9091, VAT: 909}}},
		Wallets:  []statement.WalletTotals{{Wallet: "네이버페이", Sales: sales, WalletParts: payment.WalletParts{Card: 10_000, Points: 5000}}},
	})
	for _, want := range []string{
		"no known outcome, on SHOP-1; settlement rows with no entry: 2", `memberships +9,900 +0 +9,900`, `card +9,091 +909 +0 +0 +10,000`,
		`네이버페이 +15,000 +10,000 +0 +5,000 +0`, "Loss to recover: 110,000",
	} {
		require.Regexp(t, want, out.String())
	}
}
