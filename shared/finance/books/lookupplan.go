package books

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

// A gateway with no transaction list shows a cancel that was made in its console only to a look-up of that payment.
// This file decides when each payment is looked up again, and lookups.go makes the calls. The unit of work is a
// round: one look-up of every payment that was charged on one day and still holds money.

// lookUpAges are the ages in days at which a day's payments get a round. The daily audit covers the first day. The
// gateways publish no deadline for a cancel, so the rounds go on for the five years that records are kept.
var lookUpAges = []int{2, 3, 4, 5, 6, 7, 14, 21, 28, 35, 60, 90, 120, 180, 270, 365, 2 * 365, 3 * 365, 4 * 365, 5 * 365}

const (
	// A day's budget of look-ups is budgetFactor times the payments of the busiest day, and at least leastBudget. The
	// factor is above the number of ages, so the schedule always fits. The rest of the budget pays for missed rounds
	// and for the rounds after a month's end, which would otherwise all fall on one day.
	budgetFactor = 25
	leastBudget  = 1000
)

// lookUps is the state of one gateway's rounds.
type lookUps struct {
	// Rounds has the latest round of each day of charges.
	Rounds map[string]*round `json:"rounds"`
	// Spent counts the look-ups that were sent on Day.
	Day   string `json:"day"`
	Spent int    `json:"spent"`
}

// round is the latest round of one day's payments.
type round struct {
	// StartedAt is when this round began. FinishedStart is when the latest round that has finished began, so the
	// books have every cancel from before then.
	StartedAt     time.Time `json:"startedAt"`
	FinishedStart time.Time `json:"finishedStart,omitzero"`
	// Left holds the attempts that the round still has to look up. The value is when the gateway first answered the
	// attempt's look-up with an error, or zero.
	Left map[string]time.Time `json:"left,omitempty"`
}

// heldDay describes the payments that were charged on one day and still hold money.
type heldDay struct {
	count    int
	daybooks []string
}

func (index *Index) heldDays(name payment.GatewayName) map[string]*heldDay {
	days := map[string]*heldDay{}
	index.eachPart(func(daybook string, _ Month, of payment.GatewayName, p *part) {
		if of != name {
			return
		}
		for day, count := range p.Held {
			held := getOrAdd(days, day)
			held.count += count
			held.daybooks = append(held.daybooks, daybook)
		}
	})
	return days
}

// budget returns how many more look-ups may be sent today. On a new day, it first resets the count.
func (l *lookUps) budget(days map[string]*heldDay, now time.Time) int {
	if today := clock.DayOf(now); l.Day != today {
		l.Day, l.Spent = today, 0
	}
	budget := leastBudget
	for _, held := range days {
		budget = max(budget, budgetFactor*held.count)
	}
	return budget - l.Spent
}

// reachedAgeAt returns when a day's payments last reached one of the lookUpAges, or zero.
func reachedAgeAt(day string, now time.Time) time.Time {
	for _, age := range slices.Backward(lookUpAges) {
		if at := StartOf(day).AddDate(0, 0, age); !at.After(now) {
			return at
		}
	}
	return time.Time{}
}

// needsNewRound reports whether the payments have reached an age, or their month has ended, since the latest round
// began. So however many ages were missed, one round catches up.
func (r *round) needsNewRound(day string, now time.Time) bool {
	monthEnd := monthOfDay(day).End()
	return r.StartedAt.Before(reachedAgeAt(day, now)) || r.StartedAt.Before(monthEnd) && !now.Before(monthEnd)
}

// due returns the days that have look-ups to make. A recent payment is the most likely to be canceled, so the days
// that have reached an age come first, newest first. Unfinished rounds and those of a month's end follow.
func (l *lookUps) due(days map[string]*heldDay, now time.Time) []string {
	var aged, others []string
	for _, day := range slices.Backward(slices.Sorted(maps.Keys(days))) {
		switch r := cmp.Or(l.Rounds[day], &round{}); {
		case r.StartedAt.Before(reachedAgeAt(day, now)):
			aged = append(aged, day)
		case r.needsNewRound(day, now) || len(r.Left) > 0:
			others = append(others, day)
		}
	}
	return append(aged, others...)
}

// awaitsLookUps reports whether any of the part's payments has not been looked up since the month ended.
func (a *Account) awaitsLookUps(p *part, month Month) bool {
	if a == nil || a.LookUps == nil {
		return len(p.Held) > 0
	}
	for day := range p.Held {
		if r := a.LookUps.Rounds[day]; r == nil || r.FinishedStart.Before(month.End()) {
			return true
		}
	}
	return false
}
