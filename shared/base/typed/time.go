package typed

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
)

// Period is a month, a day or an instant. Start is inclusive and End is exclusive. For an instant they are
// equal.
type Period struct{ Start, End time.Time }

// IsDay reports whether the period is one day.
func (p Period) IsDay() bool { return p.End.Equal(p.Start.AddDate(0, 0, 1)) }

// IsMonth reports whether the period is one month.
func (p Period) IsMonth() bool { return p.End.Equal(p.Start.AddDate(0, 1, 0)) }

// timeExamples lists formats that [Time] accepts, for use in error messages.
const timeExamples = "2026-12-31, 2026-12, 2026-12-31 23:00, today or 2026-12-31T09:00:00+09:00"

var (
	daysAgo = map[string]int{"today": 0, "오늘": 0, "yesterday": 1, "어제": 1}

	monthPattern = pattern(`^(\d{4})(?:[-./년 ]+(\d{1,2})월?|(\d\d))$`)
	// A card company's text message writes a date with a two-digit year, or with no year.
	shortYearPattern = pattern(`^2\d[-./년] ?\d{1,2}[-./월] ?\d{1,2}\b`)
	noYearPattern    = pattern(`^\d{1,2}[-./월] ?\d{1,2}일?(?: |$)`)
	// Groups 1 to 3 are the year, month and day with separators, and groups 4 to 6 are the same without.
	// Group 7 is 오전 or 오후 (AM or PM), group 8 the hours and minutes, and group 9 the seconds.
	dayPattern = pattern(`^(?:(\d{4})[-./년 ]+(\d{1,2})[-./월 ]+(\d{1,2})[.일]?|(\d{4})(\d\d)(\d\d))(?:[ t](오전|오후)? ?(\d{1,2}:\d\d)(:\d\d)?)?$`)
)

// parseTimestamp parses RFC 3339, and the similar formats that Java and PostgreSQL write.
func parseTimestamp(text string) (time.Time, bool) {
	text, _, _ = strings.Cut(text, "[") // Java appends the zone's name, as in +09:00[Asia/Seoul]
	// In a query string, the plus of an unescaped +09:00 is decoded as a space. PostgreSQL writes a space for
	// T.
	for _, spelling := range []string{text, strings.Replace(text, " ", "+", 1), strings.Replace(text, " ", "T", 1)} {
		for _, timeOfDay := range []string{"15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04Z07:00", "15:04:05"} {
			if at, err := time.ParseInLocation("2006-01-02T"+timeOfDay, spelling, clock.KST); err == nil {
				return at, true
			}
		}
	}
	return time.Time{}, false
}

// Time parses a month, a day or a time. Text without a time zone is read as KST.
func Time(text string, now time.Time) (Period, bool) {
	text = ID(text)
	if at, ok := parseTimestamp(text); ok {
		return Period{at, at}, true
	}
	text = strings.TrimSuffix(strings.ToLower(text), " kst")
	if ago, named := daysAgo[text]; named {
		text = now.In(clock.KST).AddDate(0, 0, -ago).Format(time.DateOnly)
	}
	if shortYearPattern().MatchString(text) {
		text = "20" + text
	} else if noYearPattern().MatchString(text) {
		return mostRecentDay(text, now)
	}
	if m := monthPattern().FindStringSubmatch(text); m != nil {
		start, err := time.ParseInLocation("2006-1", m[1]+"-"+m[2]+m[3], clock.KST)
		return Period{start, start.AddDate(0, 1, 0)}, err == nil
	}
	m := dayPattern().FindStringSubmatch(text)
	if m == nil {
		return Period{}, false
	}
	layout, value := "2006-1-2", fmt.Sprintf("%s-%s-%s", m[1]+m[4], m[2]+m[5], m[3]+m[6])
	half, timeOfDay, seconds := m[7], m[8], m[9]
	if timeOfDay == "" {
		start, err := time.ParseInLocation(layout, value, clock.KST)
		return Period{start, start.AddDate(0, 0, 1)}, err == nil
	}
	if seconds == "" {
		seconds = ":00"
	}
	value += " " + timeOfDay + seconds
	switch half {
	case "오전":
		layout, value = layout+" 3:04:05PM", value+"AM"
	case "오후":
		layout, value = layout+" 3:04:05PM", value+"PM"
	default:
		layout += " 15:04:05"
	}
	at, err := time.ParseInLocation(layout, value, clock.KST)
	return Period{at, at}, err == nil
}

// mostRecentDay parses a date without a year. People search for past payments, so it picks this year unless
// that date is still in the future, and otherwise last year.
func mostRecentDay(text string, now time.Time) (Period, bool) {
	year := now.In(clock.KST).Year()
	if p, ok := Time(fmt.Sprint(year, "-", text), now); ok && clock.DayOf(p.Start) <= clock.DayOf(now) {
		return p, true
	}
	return Time(fmt.Sprint(year-1, "-", text), now)
}

// WonAndDay parses an amount with an optional day before or after it. The amount's sign is ignored.
func WonAndDay(text string, now time.Time) (amount money.Won, day Period, ok bool) {
	won := func(words []string) (money.Won, bool) {
		return Won(strings.TrimLeft(ID(strings.Join(words, " ")), "+-"))
	}
	// The loop below tries every way to split the words, so long input such as a pasted paragraph is rejected
	// first.
	const mostWords = 20
	words := strings.Fields(Plain(text))
	if len(words) > mostWords {
		return 0, Period{}, false
	}
	if amount, ok = won(words); ok {
		return amount, Period{}, true
	}
	for i := 1; i < len(words); i++ {
		for _, parts := range [][2][]string{{words[:i], words[i:]}, {words[i:], words[:i]}} {
			amount, isAmount := won(parts[0])
			day, isTime := Time(strings.Join(parts[1], " "), now)
			if isAmount && isTime && day.IsDay() {
				return amount, day, true
			}
		}
	}
	return 0, Period{}, false
}

// Range parses the from and to of a list's filter. Either may be empty. If to is a day or a month, the range
// includes all of it. If to is a time, the range ends just before that time.
func Range(from, to string, now time.Time) (Period, error) {
	read := func(name, text string) (Period, error) {
		p, ok := Time(text, now)
		if !ok && Plain(text) != "" {
			return Period{}, apperr.Invalidf("%s must be a date or a time, such as %s", name, timeExamples)
		}
		return p, nil
	}
	first, fromErr := read("from", from)
	last, toErr := read("to", to)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return Period{}, err
	}
	span := Period{first.Start, last.End}
	if !span.End.IsZero() && (span.End.Before(span.Start) || span.End.Equal(span.Start) && last.End.After(last.Start)) {
		return Period{}, apperr.Invalidf("from must not be after to")
	}
	return span, nil
}
