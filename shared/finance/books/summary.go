package books

import (
	"fmt"
	"slices"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// summary is the index's record of one daybook.
type summary struct {
	// Months splits the daybook by month and gateway. An order's refunds and payouts can fall in later months
	// than its creation.
	Months map[Month]map[payment.GatewayName]*part `json:"months"`
	// Differences has an identifier for each row that has no entry, or whose amount differs from its entry's.
	Differences []string `json:"differences,omitempty"`
}

// part holds a daybook's totals for one month and one gateway.
type part struct {
	Entries int `json:"entries,omitempty"`
	// Digest is the sum of the hashes of the month's entries and rows. A sum does not depend on their order.
	Digest uint64 `json:"digest,omitempty"`
	// Moved is the sum of the entries that went through the gateway, which leaves out money paid by hand. It
	// also leaves out a gateway that has no settlement list, since no payout would ever take that money off again.
	Moved money.Won `json:"moved,omitempty"`
	// PaidOut totals the matched rows that are paid out in the month. Its Amount is the sum of their entries'
	// amounts, which may differ from the rows' own.
	PaidOut Settled `json:"paidOut,omitzero"`
	// Payouts totals the rows whose payout is due in the month, by payout date.
	Payouts map[string]*Payout `json:"payouts,omitempty"`
	// Awaiting counts the entries that have no row yet, by the day on which they began to wait. Phone payments are
	// counted in AwaitingPhone instead, because they have a longer grace period.
	Awaiting      map[string]int `json:"awaiting,omitempty"`
	AwaitingPhone map[string]int `json:"awaitingPhone,omitempty"`
	// Held counts the payments that must be looked up from time to time, by the day of their charge. See lookupplan.go.
	Held map[string]int `json:"held,omitempty"`
	// InEscrow counts, by the day of the entry, the entries of escrows that have no row yet.
	InEscrow map[string]int `json:"inEscrow,omitempty"`
	// Unmatched counts the rows that have no entry. UndecidedReceipts counts the entries whose evidence may still change.
	Unmatched         int `json:"unmatched,omitempty"`
	UndecidedReceipts int `json:"undecidedReceipts,omitempty"`
}

func (s *summary) part(day string, name payment.GatewayName) *part {
	month := monthOfDay(day)
	if known := s.Months[month][name]; known != nil {
		return known
	}
	if s.Months[month] == nil {
		s.Months[month] = map[payment.GatewayName]*part{}
	}
	s.Months[month][name] = &part{
		Payouts: map[string]*Payout{}, Awaiting: map[string]int{}, AwaitingPhone: map[string]int{}, Held: map[string]int{}, InEscrow: map[string]int{},
	}
	return s.Months[month][name]
}

func (s *summary) payout(row *Row) *Payout {
	if row.PaidOutOn == "" {
		return new(Payout) // a row with no payout date is added to a value that is thrown away
	}
	return getOrAdd(s.part(row.PaidOutOn, row.Gateway).Payouts, row.PaidOutOn)
}

func (b daybook) summary() *summary {
	s := &summary{Months: map[Month]map[payment.GatewayName]*part{}}
	for _, rec := range b {
		for _, row := range rec.match() {
			p := s.part(clock.DayOf(row.At), row.Gateway)
			p.Unmatched++
			p.Digest += row.digest()
			s.payout(row).NoEntry.Add(row.Amount, row)
			s.Differences = append(s.Differences, fmt.Sprint(row.PaymentKey, " ", row.Amount, " ", row.At.Unix()))
		}
		for _, line := range rec.Lines {
			s.addLine(line)
		}
		for _, charge := range rec.heldCharges() {
			day := clock.DayOf(charge.At)
			s.part(day, charge.Gateway).Held[day]++
		}
	}
	slices.Sort(s.Differences)
	return s
}

func (s *summary) addLine(line *Line) {
	day, row := clock.DayOf(line.At), line.Row
	p := s.part(day, line.Gateway)
	p.Entries++
	p.Digest += line.digest()
	if line.ReceiptUndecided {
		p.UndecidedReceipts++
	}
	if line.InEscrow() {
		p.InEscrow[day]++
	}
	if !line.ByHand && !line.lacks.Settlements {
		p.Moved += line.Amount
	}
	switch {
	case row != nil:
		s.payout(row).Matched.Add(row.Amount, row)
		if row.PaidOutOn != "" {
			// If the payout date is before the entry's date, use the entry's date. An entry cannot leave the
			// receivable before it has entered it.
			s.part(max(row.PaidOutOn, day), line.Gateway).PaidOut.Add(line.Amount, row)
		}
		if line.Differs() {
			s.Differences = append(s.Differences, fmt.Sprint(line.EntryID, " ", row.Amount))
		}
	case line.ExpectsRow() && line.Method == payment.MethodPhone:
		p.AwaitingPhone[line.waitsFrom()]++
	case line.ExpectsRow():
		p.Awaiting[line.waitsFrom()]++
	}
}
