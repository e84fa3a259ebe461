package members

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hanbeon/cmd/hanbeon/sheet"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/billing"
)

// isBlank reports whether a cell holds nothing, or what a database writes for nothing.
func isBlank(cell sheet.Cell) bool {
	return !cell.Uncalculated && slices.Contains([]string{"", "null", "(null)", "[null]", `\n`, "n/a", "nan", "none", "-"}, strings.ToLower(cell.Text))
}

var formulaErrorPattern = regexp.MustCompile(`^(?:#(?:N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!|SPILL!|CALC!|ERROR!)|Err:\d+)$`)

// checkIntact finds the damage that any cell can have.
func checkIntact(field Field, cell sheet.Cell) error {
	switch {
	case cell.Uncalculated:
		return fmt.Errorf("%s is a formula with no saved result; open the workbook in Excel and save it", field)
	case formulaErrorPattern.MatchString(cell.Text):
		return fmt.Errorf("%s is the error of a formula; note that Excel takes a value that starts with - or + for a formula", field)
	case strings.HasPrefix(cell.Text, "###") && strings.Trim(cell.Text, "#") == "":
		return fmt.Errorf("%s is only # signs, as Excel shows in a column that is too narrow", field)
	case strings.Contains(cell.Text, "\uFFFD") || strings.Contains(cell.Text, "??"):
		return fmt.Errorf("%s has lost characters to a wrong encoding; export it again as UTF-8", field)
	}
	return nil
}

// excelDigits is how many digits of a number Excel keeps.
const excelDigits = 15

var (
	digitsPattern     = regexp.MustCompile(`^\d+$`)
	scientificPattern = regexp.MustCompile(`^\d(?:[.,]\d+)?[eE]\+\d+$`)
	// formattedPattern matches a whole number with thousands separators or a fraction of zeros.
	formattedPattern = regexp.MustCompile(`^(?:\d{1,3}(?:,\d{3})+(?:\.0+)?|\d+\.0+)$`)
)

// readID returns the text of an id or a key, which must stay exactly as the shop's database has it.
func readID(field Field, cell sheet.Cell) (string, error) {
	const advice = "export the column again as text"
	switch {
	case !cell.IsNumber && scientificPattern.MatchString(cell.Text):
		return "", fmt.Errorf("%s was turned into a number like 1.23E+11, which has lost digits; %s", field, advice)
	case !cell.IsNumber && formattedPattern.MatchString(cell.Text):
		return "", fmt.Errorf("%s was turned into a number like 1,234 or 1234.0; %s", field, advice)
	case !cell.IsNumber:
		return cell.Text, nil
	case len(cell.Text) > excelDigits:
		return "", fmt.Errorf("%s is stored as a number, and Excel keeps only %d digits of a number; %s", field, excelDigits, advice)
	case !digitsPattern.MatchString(cell.Text):
	case digitsPattern.MatchString(cell.Shown) && strings.HasSuffix(cell.Shown, cell.Text):
		return cell.Shown, nil // a format such as 000000 keeps the leading zeros
	case scientificPattern.MatchString(cell.Shown) || formattedPattern.MatchString(cell.Shown):
		return cell.Text, nil
	}
	return "", fmt.Errorf("%s was turned into a date or a formatted number; %s", field, advice)
}

// zeroFractionPattern matches the fraction of 9900.00. It leaves 10.000 alone, which may mean ten thousand.
var zeroFractionPattern = regexp.MustCompile(`(?:(\d)\.(?:00?|0{4,})|(\d{4}|,\d{3}|^0)\.000)( ?[^\d.,]*)$`)

func withoutZeroFraction(text string) string {
	return zeroFractionPattern.ReplaceAllString(typed.Plain(text), "$1$2$3")
}

func readWon(field Field, cell sheet.Cell) (money.Won, error) {
	amount, ok := typed.Won(withoutZeroFraction(cell.Text))
	if scientificPattern.MatchString(cell.Text) {
		return 0, fmt.Errorf("%s is written like 1.49E+04, which may be rounded; write all its digits", field)
	} else if !ok {
		return 0, fmt.Errorf("%s must be a whole number of won, such as 9900 or 9,900", field)
	}
	return amount, nil
}

var intervalWords = map[billing.Interval][]string{
	billing.Weekly:  {"week", "weekly", "1week", "7days", "p1w", "주", "매주", "주간", "1주", "1주일"},
	billing.Monthly: {"month", "monthly", "1month", "1mon", "p1m", "월", "매월", "매달", "월간", "1개월", "월결제"},
	billing.Yearly:  {"year", "yearly", "annual", "annually", "1year", "12months", "p1y", "년", "연", "매년", "연간", "1년", "12개월", "연결제"},
}

// readInterval returns "" for an unknown word, which validation then refuses.
func readInterval(cell sheet.Cell) billing.Interval {
	for interval, words := range intervalWords {
		if slices.Contains(words, typed.Fold(cell.Text)) {
			return interval
		}
	}
	return ""
}

func readBillingDay(cell sheet.Cell) (int, error) {
	text := strings.TrimPrefix(typed.Fold(withoutZeroFraction(cell.Text)), "매월")
	if text == "말일" || text == "last" {
		return 31, nil
	}
	day, err := strconv.Atoi(strings.TrimSuffix(text, "일"))
	if err != nil {
		return 0, errors.New("billingDay must be a day of the month, from 1 to 31")
	}
	return day, nil
}
