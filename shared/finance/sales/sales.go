// Package sales keeps the daily sales totals of the last 30 days in one document, with how recent attempts
// ended and when each gateway last answered. Showing them therefore costs the same for a shop of any size.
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
	// listLag is how long a change may take to appear in the eventually consistent list of changes. The stored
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
	// Attempts and Answers are empty after the last release has written the tally.
	Attempts Attempts `store:"attempts,omitempty"`
	Answers  []Answer `store:"answers,omitempty"`
}

// Answer is the time of the latest event that a gateway's answer caused.
type Answer struct {
	Gateway payment.GatewayName `store:"gateway"`
	At      time.Time           `store:"at"`
}

// Summary is what the tally says about one mode, live or test.
type Summary struct {
	// Days has each of the last [Days] days, oldest first.
	Days     []Day
	Attempts Attempts
	// LastAnswers is about both modes.
	LastAnswers map[payment.GatewayName]time.Time
	// AsOf is zero if the summary is up to date. Otherwise it includes only the changes up to AsOf.
	AsOf time.Time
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

// Recent returns the stored totals, with the newest changes added.
func (c Counter) Recent(ctx context.Context, by actor.Actor, livemode bool) (Summary, error) {
	if err := by.Require(actor.Viewer); err != nil {
		return Summary{}, err
	}
	tally, err := c.load(ctx)
	if err == nil {
		_, err = c.addPage(ctx, &tally, time.Time{}, newestChanges)
	}
	summary := Summary{Attempts: tally.Attempts.inMode(livemode), LastAnswers: map[payment.GatewayName]time.Time{}, AsOf: tally.Through}
	first := c.StartOfLast(Days)
	for n := range Days {
		summary.Days = append(summary.Days, tally.Days.Of(clock.DayOf(first.AddDate(0, 0, n)), livemode))
	}
	for _, answer := range tally.Answers {
		summary.LastAnswers[answer.Gateway] = answer.At
	}
	return summary, err
}

// StartOfLast returns the start of a period of that many KST days which ends with today.
func (c Counter) StartOfLast(days int) time.Time {
	year, month, day := c.Host.Now().In(clock.KST).Date()
	return time.Date(year, month, day-days+1, 0, 0, 0, 0, clock.KST)
}

// load reads the stored tally, and drops the days that are too old.
func (c Counter) load(ctx context.Context) (tally Tally, _ error) {
	if err := c.Documents.Load(ctx, Key, &tally); err != nil && !errors.Is(err, engine.ErrNotFound) {
		return tally, err
	}
	first := c.StartOfLast(Days)
	if tally.Through.Before(first) {
		tally = Tally{Through: first.UTC(), Answers: tally.Answers}
	} else if tally.Attempts.Since.IsZero() {
		tally.Attempts = attemptsAfter(tally.Through)
	}
	tally.Attempts = tally.Attempts.From(c.StartOfLast(AttemptDays))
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
		t.Attempts.add(change)
		if name := change.AnsweredBy; name != "" {
			findOrAppend(&t.Answers, Answer{Gateway: name}, func(a Answer) bool { return a.Gateway == name }).At = change.At
		}
		t.Through = cmp.Or(change.At, t.Through)
	}
	t.Cursor = next
	if next == "" {
		t.Through = before.UTC().Truncate(time.Millisecond)
	}
	return len(changes), nil
}
