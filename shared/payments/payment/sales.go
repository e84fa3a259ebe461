package payment

import (
	"slices"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
)

// This file is the only rule for what counts as a sale. The statement and the console's chart both follow it.

// EntryClass is what a ledger entry counts as.
type EntryClass string

// The classes.
const (
	// ClassSale is money that paid for an order. ClassRefund is some of that money going back.
	ClassSale   EntryClass = "sale"
	ClassRefund EntryClass = "refund"
	// ClassNoSale is money that never paid for an order, coming in or going back: a net-cancel, stray money, or the
	// refund of a deposit that the bank has undone.
	ClassNoSale EntryClass = "no_sale"
	// ClassUndone is an entry that was reversed, or the entry that reverses it.
	ClassUndone EntryClass = "undone"
)

// Taxed reports whether an entry of the class belongs in the VAT return.
func (c EntryClass) Taxed() bool { return c == ClassSale || c == ClassRefund }

// classOf classifies the entry with that number. A later entry can change the class of an earlier entry.
func (l Ledger) classOf(number int) EntryClass {
	switch e := l[number-1]; {
	case e.Reverses != 0 || l.IsReversed(number):
		return ClassUndone
	case !e.Sale:
		return ClassNoSale
	case e.Kind == EntryCharge:
		return ClassSale
	case l.saleUndone(e.PGOrderID):
		return ClassNoSale
	default:
		return ClassRefund
	}
}

// saleUndone reports whether the attempt had a sale, which was reversed and has not been made again.
func (l Ledger) saleUndone(pgOrderID string) bool {
	for number := len(l); number > 0; number-- {
		if e := &l[number-1]; e.Kind == EntryCharge && e.Sale && e.PGOrderID == pgOrderID {
			return l.IsReversed(number)
		}
	}
	return false
}

// CountedRefund returns what a refund adds to its day's total. That is nothing if the refund was taken back, or gave
// back a deposit that the bank has since undone.
func (o *Order) CountedRefund(r *Refund) (total money.Won) {
	for i, e := range o.Entries {
		if e.RefundID == r.RefundID && o.Entries.classOf(i+1) == ClassRefund {
			total -= e.Amount
		}
	}
	return total
}

// DaySales is one KST day's live sales or test sales, or a change to them. A refund raises Refunded.
type DaySales struct {
	Day      string    `store:"day"`
	Livemode bool      `store:"live,omitempty"`
	Sales    int       `store:"sales"`
	Charged  money.Won `store:"charged"`
	Refunded money.Won `store:"refunded"`
}

// Net is the sales less the refunds.
func (d DaySales) Net() money.Won { return d.Charged - d.Refunded }

// SalesByDay has at most one element for each day and mode.
type SalesByDay []DaySales

// Of returns a day's totals, which are zero if the day has none.
func (s SalesByDay) Of(day string, livemode bool) DaySales {
	if i := s.index(day, livemode); i >= 0 {
		return s[i]
	}
	return DaySales{Day: day, Livemode: livemode}
}

func (s SalesByDay) index(day string, livemode bool) int {
	return slices.IndexFunc(s, func(d DaySales) bool { return d.Day == day && d.Livemode == livemode })
}

// Add adds a change to its day.
func (s *SalesByDay) Add(change DaySales) {
	i := s.index(change.Day, change.Livemode)
	if i < 0 {
		*s = append(*s, change)
		return
	}
	d := &(*s)[i]
	d.Sales += change.Sales
	d.Charged += change.Charged
	d.Refunded += change.Refunded
}

// NewSales returns how the entries that are not stored yet change the sales of each day. The changes of all of an
// order's writes add up to the sales and refunds that a statement shows for the order.
func (o *Order) NewSales() SalesByDay {
	var changes SalesByDay
	count := func(ledger Ledger, sign int) {
		for i, e := range ledger {
			a := o.Attempt(e.PGOrderID)
			change := DaySales{Day: clock.DayOf(e.At), Livemode: a != nil && a.Livemode}
			amount := e.Amount * money.Won(sign)
			switch ledger.classOf(i + 1) {
			case ClassSale:
				change.Sales, change.Charged = sign, amount
			case ClassRefund:
				change.Refunded = -amount
			case ClassNoSale, ClassUndone:
			}
			changes.Add(change)
		}
	}
	count(o.Entries, 1)
	count(o.Entries[:len(o.Entries)-o.NewEntries], -1)
	changes = slices.DeleteFunc(changes, func(d DaySales) bool { return d.Sales == 0 && d.Charged == 0 && d.Refunded == 0 })
	if len(changes) == 0 {
		return nil
	}
	return changes
}
