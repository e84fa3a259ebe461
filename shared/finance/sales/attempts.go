package sales

import (
	"cmp"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

const (
	// AttemptDays is for how many days attempts are counted, today included.
	AttemptDays = 7
	// The tally is one item, and a gateway can invent codes. So the number of reasons and their size are limited.
	maxReasons      = 200
	maxMessageBytes = 200
)

// Attempts counts how the attempts of the last [AttemptDays] days ended.
type Attempts struct {
	// Since is the time from which every attempt is counted. It is a whole minute, so that a list can start there.
	Since   time.Time     `store:"since"`
	Days    []DayOutcomes `store:"days,omitempty"`
	Reasons []Reason      `store:"reasons,omitempty"`
}

// DayOutcomes counts one group's attempts on one KST day.
type DayOutcomes struct {
	Day      string               `store:"day"`
	Group    payment.AttemptGroup `store:"group"`
	Outcomes payment.Outcomes     `store:"outcomes"`
}

// Reason counts the failures with one code. Its group has no method, and Message is the latest that came with the code.
type Reason struct {
	Group   payment.AttemptGroup `store:"group"`
	Code    string               `store:"code"`
	Message string               `store:"message,omitempty"`
	Days    []DayCount           `store:"days"`
}

// DayCount is how often something happened on one KST day.
type DayCount struct {
	Day   string `store:"day"`
	Count int    `store:"count"`
}

// Total is the number of failures on all of the reason's days.
func (r Reason) Total() (total int) {
	for _, day := range r.Days {
		total += day.Count
	}
	return total
}

// attemptsAfter returns empty counts, for when the attempts up to a time cannot be counted.
func attemptsAfter(t time.Time) Attempts {
	return Attempts{Since: t.Truncate(time.Minute).Add(time.Minute).UTC()}
}

// From returns the counts from the start of a KST day on.
func (a Attempts) From(dayStart time.Time) Attempts {
	first, kept := clock.DayOf(dayStart), Attempts{Since: a.Since}
	if dayStart.After(a.Since) {
		kept.Since = dayStart.UTC()
	}
	kept.Days = slices.DeleteFunc(slices.Clone(a.Days), func(d DayOutcomes) bool { return d.Day < first })
	for _, r := range a.Reasons {
		r.Days = slices.DeleteFunc(slices.Clone(r.Days), func(d DayCount) bool { return d.Day < first })
		if len(r.Days) > 0 {
			kept.Reasons = append(kept.Reasons, r)
		}
	}
	return kept
}

func (a Attempts) inMode(livemode bool) Attempts {
	a.Days = slices.DeleteFunc(slices.Clone(a.Days), func(d DayOutcomes) bool { return d.Group.Livemode != livemode })
	a.Reasons = slices.DeleteFunc(slices.Clone(a.Reasons), func(r Reason) bool { return r.Group.Livemode != livemode })
	return a
}

// Commonest returns up to limit of a channel's reasons, the commonest first.
func (a Attempts) Commonest(channel payment.Channel, limit int) []Reason {
	reasons := slices.DeleteFunc(slices.Clone(a.Reasons), func(r Reason) bool { return r.Group.Channel != channel })
	slices.SortStableFunc(reasons, func(x, y Reason) int { return cmp.Compare(y.Total(), x.Total()) })
	return reasons[:min(len(reasons), limit)]
}

func (a *Attempts) add(change orders.SalesChange) {
	count := change.Count
	if change.Uncounted && !change.At.Before(a.Since) {
		*a = attemptsAfter(change.At) // the counts lack this attempt, so start again after it
	}
	if count == nil || count.At.Before(a.Since) {
		return
	}
	day := clock.DayOf(count.At)
	row := findOrAppend(&a.Days, DayOutcomes{Day: day, Group: count.Group}, func(d DayOutcomes) bool { return d.Day == day && d.Group == count.Group })
	row.Outcomes = row.Outcomes.Plus(count.Outcomes)
	if count.Outcomes.Failed > 0 {
		a.addReason(change, day)
	}
}

func (a *Attempts) addReason(change orders.SalesChange, day string) {
	fresh := Reason{Group: change.Count.Group, Code: change.Reason.Code}
	fresh.Group.Method = ""
	isSame := func(r Reason) bool { return r.Group == fresh.Group && r.Code == fresh.Code }
	if len(a.Reasons) >= maxReasons && !slices.ContainsFunc(a.Reasons, isSame) {
		slices.SortStableFunc(a.Reasons, func(x, y Reason) int { return cmp.Compare(y.Total(), x.Total()) })
		a.Reasons = a.Reasons[:maxReasons-1]
	}
	reason := findOrAppend(&a.Reasons, fresh, isSame)
	reason.Message = text.TruncateBytes(change.Reason.Message, maxMessageBytes)
	findOrAppend(&reason.Days, DayCount{Day: day}, func(d DayCount) bool { return d.Day == day }).Count++
}

// findOrAppend returns the first element that matches. If none does, it appends fresh and returns that.
func findOrAppend[T any](list *[]T, fresh T, matches func(T) bool) *T {
	i := slices.IndexFunc(*list, matches)
	if i < 0 {
		i = len(*list)
		*list = append(*list, fresh)
	}
	return &(*list)[i]
}
