package books

import (
	"slices"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// Row is a gateway's settlement row, with a record of where it was read.
type Row struct {
	gateway.Settlement
	Gateway payment.GatewayName `json:"gateway"`
	// ListedOn is the day whose list contained the row. Merchant is the hash of the API keys that read it.
	ListedOn string `json:"listedOn"`
	Merchant string `json:"merchant"`

	// fromPartialList is true on a row that has just been read from a list with a gap.
	fromPartialList bool
}

// orderRecord holds one order's entries and settlement rows in a daybook.
type orderRecord struct {
	Lines []*Line `json:"lines,omitempty"`
	Rows  []*Row  `json:"rows,omitempty"`
}

// sameDay is how far apart an entry and a row with different amounts may be and still be paired. It is over
// 24 hours because a row may have a date and no time.
const sameDay = 25 * time.Hour

// match sets each line's Row, and returns the rows that have no line. It first pairs equal amounts, then
// merged rows, and then the unconfirmed refunds. Last it pairs what moved in the same direction within [sameDay], and those pairs are reported
// as [AmountDiffers].
func (r *orderRecord) match() (unmatched []*Row) {
	for _, line := range r.Lines {
		line.Row = nil
	}
	rows := slices.Clone(r.Rows)
	slices.SortStableFunc(rows, func(x, y *Row) int { return x.At.Compare(y.At) })
	// A refund that only an operator has reported may never have been paid. It is matched after the other lines, so
	// that it cannot take the row of a charge or a refund that was really paid.
	rows = r.pair(rows, func(line *Line, row *Row) bool {
		return line.Amount == row.Amount && (line.Amount > 0 || !line.Unconfirmed)
	})
	rows = r.pairMerged(rows)
	rows = r.pair(rows, func(line *Line, row *Row) bool { return line.Amount == row.Amount })
	rows = r.pair(rows, func(line *Line, row *Row) bool {
		return (line.Amount > 0) == (row.Amount > 0) && line.At.Sub(row.At).Abs() < sameDay
	})
	// A gateway may list a cancel that moved no money, as when an empty virtual account is closed. Ignore a
	// leftover cancel if its payout is zero and the payment's entries add up to zero.
	return slices.DeleteFunc(rows, func(row *Row) bool { return row.Amount <= 0 && row.paysNothing() && r.balanceOf(row) == 0 })
}

// balanceOf returns how much of the row's payment the gateway still holds, according to our entries.
func (r *orderRecord) balanceOf(row *Row) (balance money.Won) {
	for _, line := range r.Lines {
		if !line.ByHand && line.PaymentKey == row.PaymentKey {
			balance += line.Amount
		}
	}
	return balance
}

func (r *Row) paysNothing() bool { return r.Payout != nil && *r.Payout == 0 }

// awaits reports whether the line belongs to the row's payment and still needs a row.
func (l *Line) awaits(row *Row) bool {
	return l.Row == nil && l.takesRow() && l.Gateway == row.Gateway && l.PaymentKey == row.PaymentKey
}

// pair gives each row to the nearest line that awaits it and is alike. It returns the rows that are left over.
func (r *orderRecord) pair(rows []*Row, alike func(*Line, *Row) bool) []*Row {
	gap := func(line *Line, row *Row) (time.Duration, bool) {
		return line.At.Sub(row.At).Abs(), line.awaits(row) && alike(line, row)
	}
	_, rows = audit.PairNearest(r.Lines, rows, gap, func(line *Line, row *Row) { line.Row = row })
	return rows
}

// pairMerged handles a gateway that overwrites a payment's row when the payment is cancelled, instead of
// adding a second row. The merged row looks like a cancel, so the charge seems to have no row. pairMerged
// gives the charge a negated copy of the row, and returns the rows that are still left over.
func (r *orderRecord) pairMerged(rows []*Row) []*Row {
	for _, row := range r.Rows {
		if !row.MayBeCharge {
			continue
		}
		left := slices.Index(rows, row)
		for _, line := range r.Lines {
			// If the row is already paired with a refund, it can also cover the charge only if its payout is
			// zero.
			if line.awaits(row) && line.Amount == -row.Amount && (left >= 0 || row.paysNothing()) {
				line.Row = new(*row)
				line.Row.Settlement = row.Negated()
				// A zero payout also means that the whole payment went back. If no refund entry was paired
				// with such a row, the row stays left over so that the missing refund is reported.
				if left >= 0 && !row.paysNothing() {
					rows = slices.Delete(rows, left, left+1)
				}
				break
			}
		}
	}
	return rows
}

// Differs reports whether the line's row has a different amount, or an amount that is not in whole won.
func (l *Line) Differs() bool { return l.Row != nil && (l.Row.Amount != l.Amount || l.Row.NotWon) }
