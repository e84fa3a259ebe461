package typed

import (
	"regexp"
	"strings"
)

// numberPattern matches digits with the separators that people put between them.
var numberPattern = pattern(`^\+?[\d ().-]+$`)

// Digits returns the digits of a number that may have spaces, hyphens, dots or brackets, or "" for any other text.
func Digits(text string) string {
	text = ID(text)
	if !numberPattern().MatchString(text) {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

// koreanPhonePattern matches the digits of a Korean phone number. Its group is the number without the leading 0. A
// number from abroad has 82 in place of that 0, and people often write both. A spreadsheet drops the 0 of a mobile number.
var koreanPhonePattern = pattern(`^(?:(?:(?:00)?820?|0)([1-9]\d{7,9})|(10\d{8}))$`)

// Phone returns a Korean phone number as it is dialled in Korea, such as 01012345678.
func Phone(text string) (digits string, ok bool) {
	m := koreanPhonePattern().FindStringSubmatch(Digits(text))
	if m == nil || strings.HasPrefix(ID(text), "+") && !strings.HasPrefix(Digits(text), "82") {
		return "", false
	}
	return "0" + m[1] + m[2], true
}

// accountPatterns match a bank account's number among other words. The first stops at a space, so that it leaves
// out an amount that follows the number.
var accountPatterns = []func() *regexp.Regexp{pattern(`\d(?:-?\d){9,19}`), pattern(`\d(?:[ .-]{0,3}\d){9,19}`)}

// AccountNumber returns the digits of the account number in a text such as "우리은행 1002-123-456789", or "".
func AccountNumber(text string) string {
	for _, account := range accountPatterns {
		if number := account().FindString(Plain(text)); number != "" {
			return Digits(number)
		}
	}
	return ""
}
