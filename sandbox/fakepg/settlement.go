package fakepg

import (
	"slices"
	"time"
)

// How a merchant account may be settled. With none set it is daily.
const (
	// SettlesWeekly and SettlesMonthly close a period each Sunday, or at each month's end.
	SettlesWeekly  Quirk = "settles_weekly"
	SettlesMonthly Quirk = "settles_monthly"
	// HasNoSettlements answers as to a key that may not read the list.
	HasNoSettlements Quirk = "has_no_settlements"
)

// ListsOneRowPerPayment shows a payment's own row in its latest state. Only NICEPAY may do so.
const ListsOneRowPerPayment Quirk = "lists_one_row_per_tid"

// Settlement is what the gateway pays out for one entry of its ledger.
type Settlement struct {
	Entry
	Method Method
	// Fee includes FeeVAT.
	Fee, FeeVAT int64
	// SoldOn closes the entry's settlement period. Its row is listed from the next day.
	SoldOn, PaidOutOn time.Time
	// Merged is set on a payment and its cancel in full, where the two share one row that pays nothing out.
	Merged bool
}

// Payout is the entry's amount less its fee.
func (s Settlement) Payout() int64 { return s.Amount - s.Fee }

// DayOf returns the start of a time's day in Korea.
func DayOf(t time.Time) time.Time {
	year, month, day := t.In(KST).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, KST)
}

// Settled returns a settlement for each entry that moved money. It leaves out a deposit that was undone, and an
// escrow that the buyer has not confirmed.
func (g *Gateway) Settled() []Settlement {
	entries := g.Entries("")
	moved := make(Entries, 0, len(entries))
	for _, e := range entries {
		if e.Kind == DepositReversal {
			moved = slices.DeleteFunc(moved, func(deposit Entry) bool { return deposit.Key == e.Key })
		} else if e.Amount != 0 {
			moved = append(moved, e)
		}
	}
	all := make([]Settlement, 0, len(moved))
	for _, e := range moved {
		if p, _ := g.Payment(e.Key); !p.Escrow || !p.Held.ConfirmedAt.IsZero() {
			all = append(all, g.settle(p, e))
		}
	}
	return all
}

// Settlements returns those that are listed by now.
func (g *Gateway) Settlements() []Settlement {
	if g.Has(HasNoSettlements) {
		return nil
	}
	today := DayOf(g.Now())
	rows := slices.DeleteFunc(g.Settled(), func(s Settlement) bool { return !s.SoldOn.Before(today) })
	g.mu.Lock()
	edit := g.editSettlements
	g.mu.Unlock()
	if edit != nil {
		return edit(rows)
	}
	return rows
}

// EditSettlements lets a test make the list wrong, until it passes nil.
func (g *Gateway) EditSettlements(edit func([]Settlement) []Settlement) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.editSettlements = edit
}

// settle applies made-up terms: 3% and VAT, paid five days after the period. An account
// costs 400 won and VAT for each movement, either way, and a phone payment is paid three months on.
// An escrow counts as sold on the day of its confirmation.
func (g *Gateway) settle(p Payment, e Entry) Settlement {
	s := Settlement{Entry: e, Method: p.Method, SoldOn: DayOf(e.At), Merged: g.Has(ListsOneRowPerPayment) && len(p.Cancels) == 1 && p.Balance == 0}
	if p.Held.ConfirmedAt.After(e.At) {
		s.SoldOn = DayOf(p.Held.ConfirmedAt)
	}
	fee := e.Amount * 3 / 100
	if p.Method == VirtualAccount {
		fee = 400
	}
	s.Fee, s.FeeVAT = fee+fee/10, fee/10

	year, month, _ := s.SoldOn.Date()
	switch {
	case g.Has(SettlesWeekly):
		s.SoldOn = s.SoldOn.AddDate(0, 0, (7-int(s.SoldOn.Weekday()))%7)
	case g.Has(SettlesMonthly):
		s.SoldOn = time.Date(year, month+1, 0, 0, 0, 0, 0, KST)
	}
	s.PaidOutOn = s.SoldOn.AddDate(0, 0, 5)
	if p.Method == Phone {
		s.PaidOutOn = time.Date(year, month+3, 10, 0, 0, 0, 0, KST)
	}
	return s
}
