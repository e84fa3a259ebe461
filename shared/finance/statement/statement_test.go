package statement

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

func TestSums_WhatCountsWhere(t *testing.T) {
	t.Parallel()
	stated := func(sum money.Won) books.Stated { return books.Stated{Sum: sum, Known: 1} }
	unknown := books.Stated{Unknown: 1}
	row := &books.Row{Settlement: gateway.Settlement{Amount: 11_000, Fee: new(money.Won(363)), Payout: new(money.Won(10_637))}}
	for name, tc := range map[string]struct {
		line       books.Line
		unreadable bool
		want       Sums
	}{
		"a sale with its row": {
			line: books.Line{Class: books.Sale, Amount: 11_000, VAT: 1000, Row: row},
			want: Sums{
				Sales: 1, Charged: 11_000, Supply: 10_000, VAT: 1000,
				Settled: books.Settled{Rows: 1, Amount: 11_000, Fee: stated(363), FeeVAT: unknown, Payout: stated(10_637)},
			},
		},
		"a sale whose list cannot be read": {
			line: books.Line{Class: books.Sale, Amount: 5000, TaxFree: 5000}, unreadable: true,
			want: Sums{Sales: 1, Charged: 5000, TaxFree: 5000, Awaiting: 1, Settled: books.Settled{Fee: unknown, FeeVAT: unknown, Payout: unknown}},
		},
		"a refund": {
			line: books.Line{Class: books.Refund, Amount: -1100, VAT: -100},
			want: Sums{Refunds: 1, Refunded: 1100, Supply: -1000, VAT: -100, Awaiting: 1},
		},
		"a manual refund": {
			line: books.Line{Class: books.Refund, Amount: -1100, VAT: -100, ByHand: true},
			want: Sums{Refunds: 1, Refunded: 1100, RefundedByHand: 1100, Supply: -1000, VAT: -100},
		},
		"stray money":                  {line: books.Line{Class: books.NoSale, Amount: 700}, want: Sums{NoSale: 700, Awaiting: 1}},
		"stray money returned by hand": {line: books.Line{Class: books.NoSale, Amount: -700, ByHand: true}, want: Sums{ReturnedByHand: 700}},
		"an undone deposit":            {line: books.Line{Class: books.Undone, Amount: 700}, want: Sums{NoSale: 700}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var got Sums
			got.add(&tc.line, books.List{Readable: !tc.unreadable})
			require.Equal(t, tc.want, got)
		})
	}
}

func TestReceivable_LeavesOutMoneyPaidByHand(t *testing.T) {
	t.Parallel()
	s := New(books.Overview{
		Opening: 5000, Closing: 9700,
		PaidOut: books.Settled{Amount: 5000, Fee: books.Stated{Sum: 165}, Payout: books.Stated{Sum: 4834}},
	})
	s.Add(&books.Contents{
		Lines: []*books.Line{
			{Class: books.Sale, Amount: 11_000}, {Class: books.Refund, Amount: -2000},
			{Class: books.Refund, Amount: -3000, ByHand: true}, {Class: books.NoSale, Amount: 700},
		},
	})
	want := Receivable{Opening: 5000, Sales: 11_000, Refunds: 2000, NoSale: 700, Fees: 165, Payout: 4834, Other: 1, Closing: 9700}
	require.Equal(t, want, s.Receivable())
}

func TestWriteCSV_LeavesUnknownFiguresEmptyAndEscapesFormulas(t *testing.T) {
	t.Parallel()
	day := books.StartOf("2090-03-14")
	var file strings.Builder
	csv := NewCSV()
	defer csv.Close()
	require.NoError(t, csv.Add(&books.Contents{Lines: []*books.Line{{
		EntryID: "e1", At: day.UTC(), Kind: payment.EntryCharge, Class: books.Sale, Amount: 1100, VAT: 100, Evidence: books.ByOther,
		Gateway: "toss", MethodWord: "새 수단", Reference: "r", OrderName: "=1+1", PGOrderID: "SHOP-900314000000-0000_1", PaymentKey: "key",
	}}}))
	require.NoError(t, csv.Write(nil, &file))
	require.Equal(t,
		"e1,2090-03-14T00:00:00+09:00,charge,sale,false,1100,1000,100,0,other,toss,새 수단,,,"+
			"SHOP-900314000000-0000,r,'=1+1,,,SHOP-900314000000-0000_1,key,,,,,,,,,,0,0,0,1100,false,false",
		strings.TrimSpace(strings.Split(file.String(), "\n")[1]))
}

func TestTotals_MarkAFeeThatIsKnownOnlyInPart(t *testing.T) {
	t.Parallel()
	var sums Sums
	sums.add(&books.Line{Class: books.Sale, Row: &books.Row{Settlement: gateway.Settlement{Fee: new(money.Won(330)), Payout: new(money.Won(9670))}}}, books.List{})
	require.Equal(t, Totals{Fees: new(money.Won(330)), Payout: new(money.Won(9670))}, sums.totals())
	sums.add(&books.Line{Class: books.Sale, Row: &books.Row{Settlement: gateway.Settlement{Payout: new(money.Won(330))}}}, books.List{})
	require.Equal(t, Totals{Fees: new(money.Won(330)), FeesPartial: true, Payout: new(money.Won(10_000))}, sums.totals())
}
