package members

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hanbeon/cmd/hanbeon/sheet"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
)

// note adds what a person should know before agreeing to the import. None of it is sure to be a mistake.
func (f *File) note(sheets []sheet.Sheet, read sheet.Sheet) {
	if slices.ContainsFunc(sheets, func(s sheet.Sheet) bool { return s.Name != read.Name && len(s.Rows) > 0 }) {
		f.Notes = append(f.Notes, fmt.Sprintf("Only the sheet %s is read.", quoted(read.Name)))
	}
	if unread := f.header.unread(); len(unread) > 0 {
		f.Notes = append(f.Notes, fmt.Sprintf("These columns are not read: %s. A member is charged even if such a column says that they have left.", list(unread)))
	}
	f.NoteRows("paidThrough is a time with no zone, and is read as Korea's time.", func(m Member) bool { return m.dateForm == timeInKorea })
	f.NoteRows("paidThrough is midnight with a zone, and is read as the exact time of the first charge. If it means the last paid day, export it as a date.", func(m Member) bool {
		isMidnight := func(t time.Time) bool { return t.Format(time.TimeOnly) == "00:00:00" }
		return m.dateForm == timeWithZone && (isMidnight(m.PaidThrough.UTC()) || isMidnight(m.PaidThrough.In(clock.KST)))
	})
	f.NoteRows("The first charge is on the last day of a short month, and there is no billingDay. Later charges keep that day, even in a longer month.", func(m Member) bool {
		charge := m.PaidThrough.In(clock.KST)
		return m.Interval == billing.Monthly && m.BillingDay == 0 && charge.Day() < 31 && charge.AddDate(0, 0, 1).Day() == 1
	})
	f.NoteRows("There is no product, so nothing stops the member from joining a second time on the hosted page.", func(m Member) bool { return m.Product == "" })
	for _, field := range []Field{CustomerID, CustomerKey} {
		// If Excel has dropped the leading zeros of a whole column, nothing in the file shows it.
		isNumber := func(m Member) bool { return digitsPattern.MatchString(*m.id(field)) }
		isPadded := func(m Member) bool { return isNumber(m) && strings.HasPrefix(*m.id(field), "0") }
		if slices.ContainsFunc(f.Members, isNumber) && !slices.ContainsFunc(f.Members, isPadded) {
			f.Notes = append(f.Notes, fmt.Sprintf("%s has values of digits only, and none starts with 0. Excel drops leading zeros, so compare a few with your database.", field))
		}
	}
}

// NoteRows adds a note that names the rows of the members that match, if there are any.
func (f *File) NoteRows(note string, matches func(Member) bool) {
	const named = 5
	var rows []string
	for _, m := range f.Members {
		if matches(m) {
			rows = append(rows, strconv.Itoa(m.Row))
		}
	}
	switch {
	case len(rows) == 1:
		f.Notes = append(f.Notes, fmt.Sprintf("Row %s: %s", rows[0], note))
	case len(rows) > named:
		f.Notes = append(f.Notes, fmt.Sprintf("Rows %s and %d more: %s", list(rows[:named]), len(rows)-named, note))
	case len(rows) > 0:
		f.Notes = append(f.Notes, fmt.Sprintf("Rows %s: %s", list(rows), note))
	}
}
