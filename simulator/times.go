package simulator

import (
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// span is a stretch of time, such as an outage. The zero value overlaps nothing.
type span struct{ from, to time.Time }

func (s span) contains(t time.Time) bool { return s.overlaps(span{t, t}) }

func (s span) overlaps(other span) bool { return s.from.Before(other.to) && s.to.After(other.from) }

// intersect returns the time that two spans share. Its length is zero if they share none.
func (s span) intersect(other span) span {
	if other.from.After(s.from) {
		s.from = other.from
	}
	if other.to.Before(s.to) {
		s.to = other.to
	}
	return s
}

func (s span) length() time.Duration { return max(s.to.Sub(s.from), 0) }

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// dateOf returns a time's date in Korea, as yyyy-mm-dd.
func dateOf(t time.Time) string { return t.In(fakepg.KST).Format(time.DateOnly) }

// monthOf returns a time's month in Korea, as yyyy-mm.
func monthOf(t time.Time) string { return t.In(fakepg.KST).Format("2006-01") }

func monthsBetween(first, last time.Time) (months []string) {
	for day := fakepg.DayOf(first); !day.After(last); day = day.AddDate(0, 0, 1) {
		months = append(months, monthOf(day))
	}
	return slices.Compact(months)
}
