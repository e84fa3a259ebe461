package books

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"hanbeon/shared/payment"
)

// Overview is all that the index alone knows of a month.
type Overview struct {
	Month    Month
	Livemode bool
	// Ended is set once the books have been read past the month's end. Final also
	// needs every entry to have its row.
	Ended, Final bool
	// Opening and Closing are the receivable (미수금): the sum of the gateway entries
	// whose rows had not been paid out. PaidOut is what left it during the month.
	Opening, Closing payment.Won
	PaidOut          Settled
	// Overstated is set if the receivable holds entries whose gateway's list cannot be read.
	Overstated bool
	// Payouts are those that are due in the month, in the order of their days.
	Payouts []Payout
	// Lists describes the settlement list of each gateway that has entries in the month.
	Lists map[payment.GatewayName]List
	// Unreadable lists the orders that are missing from the books, and could have entries in the month.
	Unreadable []string
	// Digest changes whenever anything in the month's statement does.
	Digest string

	daybooks []string
}

// List is the state of a gateway's settlement list.
type List struct {
	// Readable is false while the gateway's fees cannot be known, and Error may say why.
	Readable bool
	Error    string
	// Others sums up other systems' rows on the month's days.
	Others Settled
}

// Overview sums a month up.
func (index *Index) Overview(month Month) Overview {
	o := Overview{Month: month, Livemode: index.Livemode, Ended: !index.ReadThrough.Before(month.End()), Lists: map[payment.GatewayName]List{}}
	payouts, awaiting := map[[2]string]*Payout{}, map[payment.GatewayName]bool{}
	var digest uint64
	index.eachPart(func(daybook string, of Month, name payment.GatewayName, p *part) {
		if of < month {
			o.Opening += p.Moved - p.PaidOut.Amount
		} else if of > month {
			return
		}
		waits := len(p.Awaiting)+len(p.AwaitingPhone) > 0
		o.Overstated = o.Overstated || waits && !index.Accounts[name].readable(of)
		if o.Closing += p.Moved - p.PaidOut.Amount; of != month {
			return
		}
		o.PaidOut.Merge(p.PaidOut)
		for day, payout := range p.Payouts {
			sum := getOrAdd(payouts, [2]string{day, string(name)})
			sum.Matched.Merge(payout.Matched)
			sum.NoEntry.Merge(payout.NoEntry)
		}
		if p.Entries > 0 || p.Digest != 0 {
			o.daybooks, awaiting[name] = append(o.daybooks, daybook), awaiting[name] || waits
			digest += hash(p.Digest, p.overdueDays(index.Accounts[name]))
		}
	})
	o.daybooks, o.Payouts = slices.Compact(o.daybooks), index.withOthers(month, payouts)
	for _, orderNo := range index.Unreadable {
		if monthOfDay(daybookOf(orderNo)) <= month {
			o.Unreadable = append(o.Unreadable, orderNo)
		}
	}
	o.Final = o.Ended && len(o.Unreadable) == 0
	for name, waits := range awaiting {
		o.Lists[name], o.Final = index.Accounts[name].list(month, waits), o.Final && !waits
	}
	o.Digest = strconv.FormatUint(hash(digest, o), 36)
	return o
}

func (a *Account) readable(month Month) bool {
	return a != nil && a.Trusted && a.FailedOn < string(month)
}

// list tells of a failure only while the month waits for rows, so that a finished month does not change with it.
func (a *Account) list(month Month, waits bool) List {
	if a == nil {
		return List{}
	}
	list := List{Readable: !waits || a.readable(month)}
	if !list.Readable {
		list.Error = a.Error
	}
	for day, read := range a.Days {
		for _, others := range read.Others {
			if monthOfDay(day) == month {
				list.Others.Merge(*others)
			}
		}
	}
	return list
}

// withOthers adds other systems' rows to a month's payouts, since the bank shows one sum for all.
func (index *Index) withOthers(month Month, payouts map[[2]string]*Payout) (sorted []Payout) {
	for name, account := range index.Accounts {
		for _, read := range account.Days {
			for day, others := range read.Others {
				if day != "" && monthOfDay(day) == month {
					getOrAdd(payouts, [2]string{day, string(name)}).Others.Merge(*others)
				}
			}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(payouts), func(x, y [2]string) int { return slices.Compare(x[:], y[:]) }) {
		payouts[key].Day, payouts[key].Gateway = key[0], payment.GatewayName(key[1])
		sorted = append(sorted, *payouts[key])
	}
	return sorted
}

// DifferenceKind is a way in which the entries and the settlement rows disagree.
type DifferenceKind string

// The kinds of difference.
const (
	RowWithNoEntry DifferenceKind = "row_with_no_entry"
	RowOverdue     DifferenceKind = "row_overdue"
	AmountDiffers  DifferenceKind = "amount_differs"
)

// Difference has an entry, a row, or both.
type Difference struct {
	Kind DifferenceKind
	Line *Line
	Row  *Row
}

// At is when the money moved.
func (d Difference) At() time.Time {
	if d.Line != nil {
		return d.Line.At
	}
	return d.Row.At
}

// Contents is a month with its entries and differences, both in the order of time.
type Contents struct {
	Overview
	Lines       []*Line
	Differences []Difference
}

// Read returns a month's contents.
func (k Keeper) Read(ctx context.Context, index *Index, month Month) (*Contents, error) {
	c, start, end := &Contents{Overview: index.Overview(month)}, month.Start(), month.End()
	within := func(t time.Time) bool { return !t.Before(start) && t.Before(end) }
	for _, day := range c.daybooks {
		book, err := k.loadDaybook(ctx, index, day)
		if err != nil {
			return nil, err
		}
		for _, orderNo := range slices.Sorted(maps.Keys(book)) {
			for _, row := range book[orderNo].match() {
				if within(row.At) {
					c.Differences = append(c.Differences, Difference{Kind: RowWithNoEntry, Row: row})
				}
			}
			for _, line := range book[orderNo].Lines {
				if within(line.At) {
					line.takeMethodFromRow(k.Gateways.Drivers)
					c.add(line, index.Accounts[line.Gateway])
				}
			}
		}
	}
	slices.SortStableFunc(c.Lines, func(x, y *Line) int { return x.At.Compare(y.At) })
	slices.SortStableFunc(c.Differences, func(x, y Difference) int { return x.At().Compare(y.At()) })
	return c, nil
}

func (c *Contents) add(line *Line, account *Account) {
	c.Lines = append(c.Lines, line)
	switch {
	case line.Differs():
		c.Differences = append(c.Differences, Difference{Kind: AmountDiffers, Line: line, Row: line.Row})
	case line.Row == nil && line.ExpectsRow() && account.overdue(payment.DayOf(line.At), line.Method):
		line.Overdue, c.Differences = true, append(c.Differences, Difference{Kind: RowOverdue, Line: line})
	}
}
