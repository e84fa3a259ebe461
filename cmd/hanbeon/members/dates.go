package members

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"hanbeon/cmd/hanbeon/sheet"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/billing"
)

var (
	// A cell's time of day, with what may follow it. The groups are the half of the day (before or after), the hours
	// and minutes, the seconds, and the zone.
	timeOfDayPattern = regexp.MustCompile(
		`(?:^|[ t,]+)(오전|오후|am|pm)? ?(\d{1,2}:\d\d)(:\d\d(?:[.,]\d+)?)? ?(am|pm|오전|오후)? ?(z|utc|gmt|kst|asia/seoul|(?:utc|gmt)?[+-]\d\d(?::?\d\d)?)?(?: kst| utc|\[[a-z_/]+\])?$`)
	weekdayPattern = regexp.MustCompile(`\(?(?:[월화수목금토일]요일|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b)\)?,?|\([월화수목금토일]\)`)

	yearFirstPattern = regexp.MustCompile(`^\d{4}(?:\D|\d{4}$)`)
	yearLastPattern  = regexp.MustCompile(`^(\d{1,2})[-./] ?(\d{1,2})[-./] ?(\d{4})\.?$`)
	shortYearPattern = regexp.MustCompile(`^\d{1,2}[-./] ?\d{1,2}[-./] ?\d{1,2}\.?$`)

	serialPattern  = regexp.MustCompile(`^\d{5}(?:\.\d+)?$`)
	compactPattern = regexp.MustCompile(`^(20\d{6})(\d\d)(\d\d)(\d\d)?$`)
	unixPattern    = regexp.MustCompile(`^1\d{9}(?:\d{3})?$`)

	monthNameLayouts = []string{"2-Jan-2006", "2-Jan-06", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006"}

	errNoDate = errors.New("paidThrough must be a date or a time, such as 2027-01-31 or 2027-01-31T10:00:00+09:00")
)

// dates reads the paidThrough column of one sheet.
type dates struct {
	uses1904 bool
	// dayFirst and monthFirst say which orders the column's dates show: 31/01/2027 and 01/31/2027.
	dayFirst, monthFirst bool
	// hasDateCells is true if some cells are a workbook's own dates, and not text.
	hasDateCells bool
}

func datesOf(s sheet.Sheet, rows []sheet.Row, column int) dates {
	d := dates{uses1904: s.Uses1904}
	for _, row := range rows {
		cell := row.Cell(column)
		d.hasDateCells = d.hasDateCells || cell.IsNumber
		day, _ := splitTimeOfDay(cell.Text)
		if m := yearLastPattern.FindStringSubmatch(day); m != nil {
			d.dayFirst, d.monthFirst = d.dayFirst || isNoMonth(m[1]), d.monthFirst || isNoMonth(m[2])
		}
	}
	return d
}

func isNoMonth(digits string) bool {
	n, _ := strconv.Atoi(digits)
	return n > 12
}

// dateForm is how a cell gave its paidThrough.
type dateForm int

const (
	bareDate dateForm = iota
	timeInKorea
	timeWithZone
)

// firstCharge returns the time of the first charge. A date is the last paid day, so the charge is on the next day.
// Midnight with no zone counts as a date, because that is how workbooks and databases hold a date.
func (d dates) firstCharge(cell sheet.Cell) (time.Time, dateForm, error) {
	at, hasZone, err := d.parse(cell.Text)
	switch hour, minute, second := at.In(clock.KST).Clock(); {
	case err != nil:
		return time.Time{}, 0, err
	case at.Year() < 2000 || at.Year() > 9000:
		return time.Time{}, 0, errors.New("paidThrough is a placeholder and not a real date; give the day up to which the member has paid")
	case hasZone:
		return at.UTC().Truncate(time.Millisecond), timeWithZone, nil
	case hour+minute+second == 0:
		return billing.ChargeTimeOn(at.AddDate(0, 0, 1)), bareDate, nil
	}
	return at.UTC().Truncate(time.Millisecond), timeInKorea, nil
}

func (d dates) parse(text string) (_ time.Time, hasZone bool, _ error) {
	switch {
	case serialPattern.MatchString(text):
		// A CSV file does not say which system its serial numbers use. One from 1904 is read as four years too early,
		// and so is refused as having passed.
		serial, _ := strconv.ParseFloat(text, 64)
		at, err := excelize.ExcelDateToTime(serial, d.uses1904)
		return time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), 0, clock.KST), false, err
	case unixPattern.MatchString(text):
		millis, _ := strconv.ParseInt((text + "000")[:13], 10, 64)
		return time.UnixMilli(millis), true, nil
	}
	if m := compactPattern.FindStringSubmatch(text); m != nil {
		text = strings.TrimSuffix(fmt.Sprintf("%s %s:%s:%s", m[1], m[2], m[3], m[4]), ":")
	}
	dayText, timeOfDay := splitTimeOfDay(text)
	day, err := d.parseDay(dayText)
	if err != nil || timeOfDay == nil {
		return day, false, err
	}
	return atTimeOfDay(day, timeOfDay)
}

// splitTimeOfDay returns the text of the day, and the groups of timeOfDayPattern if the text has a time.
func splitTimeOfDay(text string) (day string, timeOfDay []string) {
	text = strings.TrimSpace(weekdayPattern.ReplaceAllString(strings.ToLower(typed.Plain(text)), ""))
	if timeOfDay = timeOfDayPattern.FindStringSubmatch(text); timeOfDay != nil {
		text = strings.TrimSuffix(text, timeOfDay[0])
	}
	return text, timeOfDay
}

// parseDay returns the start of a day in Korea.
func (d dates) parseDay(text string) (time.Time, error) {
	if m := yearLastPattern.FindStringSubmatch(text); m != nil {
		var err error
		if text, err = d.withYearFirst(m[1], m[2], m[3]); err != nil {
			return time.Time{}, err
		}
	}
	// typed.Time would also take "today" and dates with no year, which mean another day when the command is repeated.
	if day, ok := typed.Time(text, time.Time{}); ok && day.IsDay() && yearFirstPattern.MatchString(text) {
		return day.Start, nil
	}
	for _, layout := range monthNameLayouts {
		if day, err := time.ParseInLocation(layout, text, clock.KST); err == nil {
			return day, nil
		}
	}
	if shortYearPattern.MatchString(text) {
		return time.Time{}, errors.New("paidThrough has a year of two digits, so the order of year, month and day is unclear; write it as 2027-01-31")
	}
	return time.Time{}, errNoDate
}

func (d dates) withYearFirst(first, second, year string) (string, error) {
	switch {
	case d.hasDateCells:
		// Excel converts 02/03/2027 by its own locale, and leaves 31/03/2027 as text if it expects the month first.
		return "", errors.New("paidThrough is text that Excel did not take as a date, so it may have swapped day and month in the other rows; export the column as 2027-01-31")
	case d.dayFirst && d.monthFirst:
		return "", errors.New("paidThrough has the day first in some rows and the month first in others; write it as 2027-01-31")
	case d.dayFirst:
		return year + "-" + second + "-" + first, nil
	case d.monthFirst || strings.TrimLeft(first, "0") == strings.TrimLeft(second, "0"):
		return year + "-" + first + "-" + second, nil
	}
	return "", errors.New("paidThrough could be day/month or month/day, and no other row shows which; write it as 2027-01-31")
}

// atTimeOfDay returns a time on that day. groups are those of timeOfDayPattern.
func atTimeOfDay(day time.Time, groups []string) (_ time.Time, hasZone bool, _ error) {
	hourAndMinute, seconds, zone := groups[2], cmp.Or(groups[3], ":00"), groups[5]
	half := strings.NewReplacer("오전", "AM", "오후", "PM", "am", "AM", "pm", "PM").Replace(groups[1] + groups[4])
	layout, text := "2006-01-02 15:04:05", clock.DayOf(day)+" "+hourAndMinute+seconds
	if half != "" {
		layout, text = "2006-01-02 3:04:05PM", text+half
	}
	at, err := time.Parse(layout+"-0700", text+offsetOf(zone))
	if err != nil {
		return time.Time{}, false, errNoDate // the parser's error quotes the cell
	}
	return at, zone != "", nil
}

// offsetOf converts the zone of timeOfDayPattern to the form +0900. No zone means Korea.
func offsetOf(zone string) string {
	switch zone {
	case "", "kst", "asia/seoul":
		return "+0900"
	case "z", "utc", "gmt":
		return "+0000"
	}
	offset := strings.NewReplacer("utc", "", "gmt", "", ":", "").Replace(zone)
	return (offset + "00")[:len("+0900")] // the minutes may be left out
}
