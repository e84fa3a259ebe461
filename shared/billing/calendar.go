package billing

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
)

// Interval is the length of a subscription's periods.
type Interval string

// The intervals.
const (
	Weekly  Interval = "week"
	Monthly Interval = "month"
	Yearly  Interval = "year"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// chargeHour is the hour in Korea of a charge for which only a date was given. A member whose card is declined can
// then act at once, and no card's text message wakes anybody.
const chargeHour = 10

// ChargeTimeOn returns the time of a charge on the day in Korea that contains t.
func ChargeTimeOn(t time.Time) time.Time {
	year, month, day := t.In(clock.KST).Date()
	return time.Date(year, month, day, chargeHour, 0, 0, 0, clock.KST).UTC()
}

// Calendar divides time into periods, which are numbered from 1. Every period is computed from the anchor
// (the start of period 1), so a short month does not shift the later periods.
type Calendar struct {
	Anchor   time.Time
	Interval Interval
	// Day is the day of the month on which periods begin. Zero means the anchor's day. The two differ if the
	// anchor is in a short month: an anchor on 28 February with Day 31 is followed by 31 March.
	Day int
}

// Check validates that i is one of the intervals.
func (i Interval) Check() error {
	if i != Weekly && i != Monthly && i != Yearly {
		return apperr.Invalidf("interval must be %s, %s or %s", Weekly, Monthly, Yearly)
	}
	return nil
}

// perYear is the number of periods in a year, for comparing the prices of different intervals.
func (i Interval) perYear() money.Won {
	switch i {
	case Weekly:
		return 52
	case Monthly:
		return 12
	default:
		return 1
	}
}

func (c Calendar) dayOfMonth() int { return cmp.Or(c.Day, c.Anchor.In(clock.KST).Day()) }

// Start returns when a period begins, which is also when the previous period ends. If a month does not have
// the anchor's day, the period begins on the month's last day: 31 January, 28 February, 31 March.
func (c Calendar) Start(period int) time.Time {
	if c.Interval == Weekly {
		return c.Anchor.AddDate(0, 0, 7*(period-1)).UTC()
	}
	anchor := c.Anchor.In(clock.KST)
	first := time.Date(anchor.Year(), anchor.Month()+time.Month((period-1)*c.months()), 1,
		anchor.Hour(), anchor.Minute(), anchor.Second(), anchor.Nanosecond(), clock.KST)
	lastDay := first.AddDate(0, 1, -1).Day()
	return first.AddDate(0, 0, min(c.dayOfMonth(), lastDay)-1).UTC()
}

func (c Calendar) months() int {
	if c.Interval == Yearly {
		return 12
	}
	return 1
}

// PeriodAt returns the number of the period that contains t, or 0 if t is before the anchor.
func (c Calendar) PeriodAt(t time.Time) int {
	longest := week
	if c.Interval != Weekly {
		longest = time.Duration(c.months()) * 31 * day
	}
	// No period is longer than longest, so this first guess is never too high.
	period := max(int(t.Sub(c.Anchor)/longest), 0)
	for !t.Before(c.Start(period + 1)) {
		period++
	}
	return period
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func inKorea(t time.Time) string { return t.In(clock.KST).Format(time.RFC3339) }

// Range is the times that a request may give, both ends included.
type Range struct{ Earliest, Latest time.Time }

// Contains reports whether t is in the range.
func (r Range) Contains(t time.Time) bool { return !t.Before(r.Earliest) && !t.After(r.Latest) }
