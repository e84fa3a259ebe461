package workbook

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// sheetText returns a sheet as it is displayed, with a line for each row and "|" between the cells.
func sheetText(t *testing.T, contents *books.Contents, name string) string {
	t.Helper()
	read, err := excelize.OpenReader(written(t, New(), contents))
	require.NoError(t, err)
	rows, err := read.GetRows(name)
	require.NoError(t, err)
	var text strings.Builder
	for _, row := range rows {
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		text.WriteString(strings.Join(row, "|") + "\n")
	}
	return text.String()
}

// settledMonth is a final month with one card sale of 11,000 won and its payout.
func settledMonth() *books.Contents {
	day := books.StartOf("2090-03-14")
	row := &books.Row{Gateway: "toss", Settlement: gateway.Settlement{
		PGOrderID: "id", PaymentKey: "key", At: day, PaidOutOn: "2090-03-19",
		Amount: 11_000, Fee: new(money.Won(363)), FeeVAT: new(money.Won(33)), Payout: new(money.Won(10_637)),
	}}
	var settled books.Settled
	settled.Add(row.Amount, row)
	return &books.Contents{
		Overview: books.Overview{
			Month: "2090-03", Livemode: true, Ended: true, Final: true, PaidOut: settled,
			Payouts: []books.Payout{{Day: "2090-03-19", Gateway: "toss", Matched: settled}},
			Lists:   map[payment.GatewayName]books.List{"toss": {Readable: true}},
		},
		Lines: []*books.Line{{
			At: day, Class: books.Sale, Amount: 11_000, VAT: 1000, Method: payment.MethodCard, Evidence: books.ByCard,
			Gateway: "toss", PGOrderID: "id", PaymentKey: "key", OrderName: "감귤", Row: row,
		}},
	}
}

func TestWrite_Sheets(t *testing.T) {
	t.Parallel()
	unchanged := func(*books.Contents) {}
	noList := func(c *books.Contents) {
		c.Final, c.Overstated, c.Lines[0].Row, c.Payouts, c.Lists["toss"] = false, true, nil, nil, books.List{}
	}
	for name, tc := range map[string]struct {
		change func(*books.Contents)
		sheet  string
		want   []string
	}{
		"a final month": {unchanged, "요약", []string{
			"\n확정 (2차)\n", "\n카드|11,000|0|11,000|1|0\n", "\n신용카드|10,000|1,000|0|11,000\n", "\n토스페이먼츠|363|33|10,637|1|0\n",
			"\n기말 미수금|0\n", "\n2090-03-14|11,000|0|11,000|1|0\n",
		}},
		"a draft":   {func(c *books.Contents) { c.Final, c.Ended = false, false }, "요약", []string{"아직 끝나지 않은 달"}},
		"test keys": {func(c *books.Contents) { c.Livemode = false }, "요약", []string{"실제 돈이 아닙니다"}},
		"an unreadable order": {
			func(c *books.Contents) { c.Final, c.Unreadable = false, []string{"SHOP-1"} }, "요약", []string{"읽을 수 없는 주문이 있습니다", "불일치가 1건"},
		},
		"fees with no list": {noList, "요약", []string{"아직 없는 거래가 1건", "\n합계|알 수 없음|알 수 없음|알 수 없음|0|1\n", "미수금에 남아 있습니다"}},
		"an entry":          {unchanged, "거래 내역", []string{"|매출|PG사|11,000|10,000|1,000|0|신용카드|토스페이먼츠|카드|||일치|363|33|10,637|2090-03-19|"}},
		"a payout that includes another system's": {
			func(c *books.Contents) { c.Payouts[0].Others.Payout = books.Stated{Sum: 967, Known: 1} }, "지급 내역",
			[]string{"\n2090-03-19|토스페이먼츠|11,604|1|11,000|363|33|10,637|0|967", "\n합계||11,604|"},
		},
		"payouts with no list": {noList, "지급 내역", []string{"지급 예정일인 건이 없습니다", "토스페이먼츠의 정산 내역을 읽지 못해"}},
		"no differences":       {unchanged, "불일치", []string{"불일치가 없습니다"}},
		"each kind of difference": {
			func(c *books.Contents) {
				line := c.Lines[0]
				line.Row.Amount, c.Unreadable = 10_999, []string{"SHOP-1"}
				c.Differences = []books.Difference{
					{Kind: books.AmountDiffers, Line: line, Row: line.Row}, {Kind: books.RowOverdue, Line: line}, {Kind: books.RowWithNoEntry, Row: line.Row},
				}
			}, "불일치", []string{
				"\n금액 불일치|2090-03-14 00:00:00|토스페이먼츠|11,000|10,999|10,637|2090-03-19|id|key|감귤\n",
				"\n정산 내역 지연|2090-03-14 00:00:00|토스페이먼츠|11,000||||id|key|감귤\n",
				"\nPG사에만 있음|2090-03-14 00:00:00|토스페이먼츠||10,999|10,637|2090-03-19|id|key\n",
				"\n읽을 수 없는 주문|||||||SHOP-1\n",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			contents := settledMonth()
			tc.change(contents)
			text := sheetText(t, contents, tc.sheet)
			for _, want := range tc.want {
				require.Contains(t, text, want)
			}
		})
	}
}

func TestClassName(t *testing.T) {
	t.Parallel()
	for want, line := range map[string]books.Line{
		"환불":              {Class: books.Refund, Amount: -1},
		"매출 외 입금 (망취소 등)": {Class: books.NoSale, Amount: 1},
		"매출 외 반환 (망취소 등)": {Class: books.NoSale, Amount: -1},
		"입금 취소":           {Class: books.Undone, Kind: payment.EntryDepositReversal},
		"정정":              {Class: books.Undone, Kind: payment.EntryCorrection},
		"무효 (취소·정정됨)":     {Class: books.Undone, Kind: payment.EntryCharge},
	} {
		require.Equal(t, want, className(&line))
	}
}

func TestSettlementStatus(t *testing.T) {
	t.Parallel()
	for want, line := range map[string]books.Line{
		"대상 아님": {ByHand: true}, "금액 불일치": {Amount: 1, Row: new(books.Row)}, "정산 내역 지연": {Overdue: true}, "대기": {},
	} {
		require.Equal(t, want, settlementStatus(&line, books.List{Readable: true}))
	}
	require.Equal(t, "알 수 없음", settlementStatus(new(books.Line), books.List{}))
}
