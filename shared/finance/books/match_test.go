package books

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

type lists = map[payment.GatewayName]List

// at parses "mm-dd hh:mm" as a time in Korea in 2090.
func at(when string) time.Time {
	t, err := time.ParseInLocation("2006-01-02 15:04", "2090-"+when, clock.KST)
	if err != nil {
		panic(err)
	}
	return t
}

func with[T any](value *T, change func(*T)) *T {
	change(value)
	return value
}

func lineOf(amount money.Won, when string) *Line {
	return &Line{Class: Sale, Gateway: "toss", PaymentKey: "key", Amount: amount, At: at(when)}
}

// rowOf returns a row with a fee of 1%.
func rowOf(id string, amount money.Won, when string) *Row {
	return &Row{Gateway: "toss", Settlement: gateway.Settlement{
		ID: id, PaymentKey: "key", Amount: amount, Fee: new(amount / 100), Payout: new(amount - amount/100), At: at(when),
	}}
}

func TestMatch(t *testing.T) {
	t.Parallel()
	const noon, evening = "03-14 12:00", "03-14 18:00"
	merged := func(r *Row) { r.MayBeCharge = true }
	unconfirmed := func(l *Line) { l.Unconfirmed = true }
	zeroPayout := func(r *Row) { r.Payout = new(money.Won(0)) }
	for name, tc := range map[string]struct {
		lines []*Line
		rows  []*Row
		// matched has the ID of each line's row, or "". left has the IDs of the rows with no line.
		matched, left []string
		differing     int
	}{
		"equal amounts match however far apart": {
			lines: []*Line{lineOf(1000, noon)}, rows: []*Row{rowOf("a", 1000, "03-30 12:00")}, matched: []string{"a"},
		},
		"a row takes the nearer of two equal refunds": {
			lines: []*Line{lineOf(-300, noon), lineOf(-300, evening)}, rows: []*Row{rowOf("a", -300, "03-14 17:00")}, matched: []string{"", "a"},
		},
		"a row takes the first of two refunds at the same time": {
			lines: []*Line{lineOf(-300, noon), lineOf(-300, noon)}, rows: []*Row{rowOf("a", -300, noon)}, matched: []string{"a", ""},
		},
		"an equal amount wins over an earlier row": {
			lines: []*Line{lineOf(-300, noon)}, rows: []*Row{rowOf("a", -200, noon), rowOf("b", -300, evening)}, matched: []string{"b"}, left: []string{"a"},
		},
		"another amount within 25 hours differs": {
			lines: []*Line{lineOf(1000, noon)}, rows: []*Row{rowOf("a", 999, "03-15 12:59")}, matched: []string{"a"}, differing: 1,
		},
		"another amount after 25 hours is another movement": {
			lines: []*Line{lineOf(1000, noon)}, rows: []*Row{rowOf("a", 999, "03-15 13:00")}, matched: []string{""}, left: []string{"a"},
		},
		"another currency differs": {
			lines: []*Line{lineOf(1000, noon)}, rows: []*Row{with(rowOf("a", 1000, noon), func(r *Row) { r.NotWon = true })}, matched: []string{"a"}, differing: 1,
		},
		"a cancel is not a charge's row": {
			lines: []*Line{lineOf(1000, noon)}, rows: []*Row{rowOf("a", -1000, noon)}, matched: []string{""}, left: []string{"a"},
		},
		"rows of another payment or gateway do not match": {
			lines: []*Line{lineOf(1000, noon)},
			rows: []*Row{
				with(rowOf("a", 1000, noon), func(r *Row) { r.PaymentKey = "other" }), with(rowOf("b", 1000, noon), func(r *Row) { r.Gateway = "nicepay" }),
			},
			matched: []string{""}, left: []string{"a", "b"},
		},
		"entries that are by hand or undone take no row": {
			lines: []*Line{with(lineOf(1000, noon), func(l *Line) { l.ByHand = true }), with(lineOf(1000, noon), func(l *Line) { l.Class = Undone })},
			rows:  []*Row{rowOf("a", 1000, noon)}, matched: []string{"", ""}, left: []string{"a"},
		},
		"the cancel of an empty account is ignored": {
			rows: []*Row{with(rowOf("a", -1000, noon), zeroPayout)},
		},
		"a merged row with no payout covers the charge and its refund": {
			lines: []*Line{lineOf(1000, noon), lineOf(-1000, evening)}, rows: []*Row{with(with(rowOf("a", -1000, evening), merged), zeroPayout)},
			matched: []string{"a", "a"},
		},
		"a merged row with no payout shows a refund that the ledger lacks": {
			lines: []*Line{lineOf(1000, noon)}, rows: []*Row{with(with(rowOf("a", -1000, evening), merged), zeroPayout)},
			matched: []string{"a"}, left: []string{"a"},
		},
		"a row with a payout covers only the refund that took it": {
			lines: []*Line{lineOf(1000, noon), lineOf(-1000, evening)}, rows: []*Row{with(rowOf("a", -1000, evening), merged)}, matched: []string{"", "a"},
		},
		"an operator's word does not take the charge's merged row": {
			lines: []*Line{lineOf(1000, noon), with(lineOf(-1000, evening), unconfirmed)}, rows: []*Row{with(rowOf("a", -1000, evening), merged)},
			matched: []string{"a", ""},
		},
		"an operator's word does not take the row of a refund that the gateway has shown": {
			lines: []*Line{lineOf(-300, noon), with(lineOf(-300, evening), unconfirmed)}, rows: []*Row{rowOf("a", -300, evening)}, matched: []string{"a", ""},
		},
		"an operator's word shares a merged row with no payout": {
			lines: []*Line{lineOf(1000, noon), with(lineOf(-1000, evening), unconfirmed)}, rows: []*Row{with(with(rowOf("a", -1000, evening), merged), zeroPayout)},
			matched: []string{"a", "a"},
		},
		"a row with a payout and no refund is the charge's": {
			lines: []*Line{lineOf(1000, noon)}, rows: []*Row{with(rowOf("a", -1000, noon), merged)}, matched: []string{"a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var matched, left []string
			for _, row := range (&orderRecord{Lines: tc.lines, Rows: tc.rows}).match() {
				left = append(left, row.ID)
			}
			differing := 0
			for _, line := range tc.lines {
				id := ""
				if line.Row != nil {
					id = line.Row.ID
				}
				matched = append(matched, id)
				if line.Differs() {
					differing++
				}
			}
			require.Equal(t, tc.matched, matched, "each line's row")
			require.Equal(t, tc.left, left, "the rows with no line")
			require.Equal(t, tc.differing, differing, "lines whose amount differs")
		})
	}
}
