package sales_test

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/sales"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/store/memory"
	"hanbeon/tests/testkit"
)

// changeList implements [sales.ChangeList] over changes that are sorted by time. A cursor is an index into them.
type changeList struct {
	changes []orders.SalesChange
	// eachRead, if set, is called for every page that is read.
	eachRead func()
}

func (l *changeList) Changes(_ context.Context, span engine.Span) (page []orders.SalesChange, next string, _ error) {
	if l.eachRead != nil {
		l.eachRead()
	}
	for i, _ := strconv.Atoi(span.Cursor); i < len(l.changes); i++ {
		if !span.Contains(l.changes[i].At) {
			continue
		}
		if len(page) == span.Limit {
			return page, strconv.Itoa(i), nil
		}
		page = append(page, l.changes[i])
	}
	return page, "", nil
}

// newCounter returns a counter whose clock, like each change, is at 09:00 on 2090-03-14.
func newCounter(changes ...sales.Day) (sales.Counter, *testkit.Clock, *changeList) {
	clock, list := new(testkit.Clock), new(changeList)
	for _, day := range changes {
		list.changes = append(list.changes, orders.SalesChange{At: testkit.Epoch, Sales: payment.SalesByDay{day}})
	}
	return sales.Counter{Runtime: engine.Runtime{Host: clock}, Catalog: list, Documents: testkit.TablesOver(memory.New()).DB}, clock, list
}

// recent returns the test-mode days that have any sale or refund.
func recent(t *testing.T, c sales.Counter) (active []sales.Day, asOf time.Time) {
	t.Helper()
	summary, err := c.Recent(t.Context(), actor.Shop, false)
	require.NoError(t, err)
	require.Len(t, summary.Days, 30)
	for _, day := range summary.Days {
		if day != (sales.Day{Day: day.Day}) {
			active = append(active, day)
		}
	}
	return active, summary.AsOf
}

var sale = sales.Day{Day: "2090-03-14", Sales: 1, Charged: 1000}

func TestRecent_WhatCountsOnWhichDay(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ changes, want []sales.Day }{
		"sales and a refund": {
			[]sales.Day{sale, sale, {Day: "2090-03-14", Refunded: 300}}, []sales.Day{{Day: "2090-03-14", Sales: 2, Charged: 2000, Refunded: 300}},
		},
		"a refund that was taken back days later": {
			[]sales.Day{{Day: "2090-03-11", Refunded: 800}, {Day: "2090-03-11", Refunded: -300}}, []sales.Day{{Day: "2090-03-11", Refunded: 500}},
		},
		"a take-back of a refund from before the 30 days": {[]sales.Day{{Day: "2090-01-31", Refunded: -300}}, nil},
		"a live sale": {[]sales.Day{{Day: "2090-03-14", Livemode: true, Sales: 1, Charged: 1000}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			counter, clock, _ := newCounter(tc.changes...)
			for _, when := range []string{"before they are stored", "after they are stored", "after another run"} {
				require.NoError(t, counter.Count(t.Context()))
				days, asOf := recent(t, counter)
				require.Equal(t, tc.want, days, when)
				require.Zero(t, asOf, when)
				clock.Advance(3 * time.Minute)
			}
		})
	}
}

func TestCount_WaitsForAnEventThatIsListedLate(t *testing.T) {
	t.Parallel()
	counter, clock, list := newCounter(sale)
	clock.Advance(2 * time.Minute)
	require.NoError(t, counter.Count(t.Context()))
	list.changes = append(list.changes, list.changes[0])
	clock.Advance(time.Minute)
	require.NoError(t, counter.Count(t.Context()))
	days, _ := recent(t, counter)
	require.Equal(t, money.Won(2000), days[0].Net())
}

func TestCount_ResumesABacklogInTheNextRun(t *testing.T) {
	t.Parallel()
	counter, clock, list := newCounter(slices.Repeat([]sales.Day{sale}, 2500)...)
	clock.Advance(time.Hour)
	list.eachRead = func() { clock.Advance(30 * time.Second) }

	require.NoError(t, counter.Count(t.Context()))
	days, asOf := recent(t, counter)
	require.Equal(t, 2*1000+100, days[0].Sales, "two pages fit in a run, and a reader adds 100 changes")
	require.Equal(t, testkit.Epoch, asOf)

	require.NoError(t, counter.Count(t.Context()))
	days, asOf = recent(t, counter)
	require.Equal(t, 2500, days[0].Sales)
	require.Zero(t, asOf)
}

func TestRecent_KeepsThirtyDays(t *testing.T) {
	t.Parallel()
	counter, clock, _ := newCounter(sale)
	clock.Advance(29 * 24 * time.Hour)
	require.NoError(t, counter.Count(t.Context()))
	days, _ := recent(t, counter)
	require.Len(t, days, 1)
	clock.Advance(24 * time.Hour)
	days, _ = recent(t, counter)
	require.Empty(t, days)
}

func TestRecent_IsNotForBuyers(t *testing.T) {
	t.Parallel()
	counter, _, _ := newCounter()
	_, err := counter.Recent(t.Context(), actor.Buyer("ct_token"), false)
	require.ErrorIs(t, err, apperr.ErrUnauthorized)
}
