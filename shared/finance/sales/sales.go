// Package sales keeps the daily sales totals of the last 30 days in one document. Showing them therefore
// costs the same for a shop of any size.
//
// Each write of an order stores what its new ledger entries do to the sales: see [payment.Order.NewSales]. This
// package only adds those changes up.
//
// The totals and the position in the list of changes are saved in the same write. If two runs overlap, the last
// write wins and is consistent in itself, so no change is counted twice.
package sales

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

const (
	// Days is how many days are kept, today included.
	Days = 30
	// listLag is how long a change may take to appear in the changeually consistent list of changes. The stored
	// totals stay this far behind the present, so that they skip no change.
	listLag = 2 * time.Minute
	// newestChanges is the most changes that [Counter.Recent] adds on top of the stored totals.
	newestChanges = 100
	// changesPerRead is the page size of [Counter.Count], which saves the totals after each page.
	changesPerRead = 1000
	// runFor limits a run, so that it ends before the schedule starts the next run a minute later.
	runFor = 50 * time.Second
)

// Key is where the [Tally] is stored.
var Key = engine.Key{Kind: "SALES"}

// Day is one KST day's live sales or test sales.
type Day = payment.DaySales

// Tally holds the totals of all changes before Through. If counting stopped at the end of a page, Cursor is
// the pagination cursor, and the totals include every change up to the cursor.
type Tally struct {
	Days    payment.SalesByDay `store:"days,omitempty"`
	Through time.Time          `store:"through"`
	Cursor  string             `store:"cursor,omitempty"`
}

// ChangeList is the part of the orders' catalog that a [Counter] reads.
type ChangeList interface {
	// Changes returns a page of changes, oldest first, and the cursor of the next page or "".
	Changes(ctx context.Context, span engine.Span) ([]orders.SalesChange, string, error)
}

// Counter updates and reads the daily totals.
type Counter struct {
	engine.Runtime
	Catalog   ChangeList
	Documents engine.Documents
}

// Count adds new changes to the stored totals, until none are left or runFor has passed. It writes nothing if
// there are no new changes.
func (c Counter) Count(ctx context.Context) error {
	started := c.Host.Now()
	tally, err := c.load(ctx)
	if err != nil {
		return err
	}
	for {
		added, err := c.addPage(ctx, &tally, started.Add(-listLag), changesPerRead)
		if err != nil || added == 0 {
			return err
		}
		if err := c.Documents.Save(ctx, Key, tally); err != nil {
			return err
		}
		if tally.Cursor == "" || c.Host.Now().Sub(started) > runFor {
			return nil
		}
	}
}

// Recent returns the live or test totals of the last [Days] days, oldest first. asOf is zero if the totals
// are up to date. Otherwise they include only the changes up to asOf.
func (c Counter) Recent(ctx context.Context, by actor.Actor, livemode bool) (days []Day, asOf time.Time, err error) {
	if err := by.Require(actor.Viewer); err != nil {
		return nil, asOf, err
	}
	tally, err := c.load(ctx)
	if err == nil {
		_, err = c.addPage(ctx, &tally, time.Time{}, newestChanges)
	}
	for n := range Days {
		days = append(days, tally.Days.Of(clock.DayOf(c.firstDay().AddDate(0, 0, n)), livemode))
	}
	return days, tally.Through, err
}

func (c Counter) firstDay() time.Time {
	year, month, day := c.Host.Now().In(clock.KST).Date()
	return time.Date(year, month, day-Days+1, 0, 0, 0, 0, clock.KST)
}

// load reads the stored tally, and drops the days that are older than the last [Days] days.
func (c Counter) load(ctx context.Context) (tally Tally, _ error) {
	if err := c.Documents.Load(ctx, Key, &tally); err != nil && !errors.Is(err, engine.ErrNotFound) {
		return tally, err
	}
	first := c.firstDay()
	if tally.Through.Before(first) {
		return Tally{Through: first.UTC()}, nil
	}
	tally.Days = slices.DeleteFunc(slices.Clone(tally.Days), func(d Day) bool { return d.Day < clock.DayOf(first) })
	return tally, nil
}

// addPage adds the next page of changes to the tally, and returns how many changes it added. It reads only
// changes earlier than before, unless before is zero.
func (c Counter) addPage(ctx context.Context, t *Tally, before time.Time, limit int) (int, error) {
	if !before.IsZero() && !before.After(t.Through) {
		return 0, nil // another run, whose clock is ahead, has already counted past that time
	}
	changes, next, err := c.Catalog.Changes(ctx, engine.Span{From: t.Through, To: before, Cursor: t.Cursor, Limit: limit})
	if err != nil {
		return 0, err
	}
	for _, change := range changes {
		for _, day := range change.Sales {
			t.Days.Add(day)
		}
		t.Through = cmp.Or(change.At, t.Through)
	}
	if t.Cursor = next; next == "" {
		t.Through = before.UTC().Truncate(time.Millisecond)
	}
	return len(changes), nil
}
