// Package typed parses what people type or paste: ids, amounts, dates, and yes or no. It accepts the many
// ways in which they write the same value.
package typed

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
)

// surroundingPunctuation is what often comes with a value that is copied from a chat, a spreadsheet or a
// sentence.
const surroundingPunctuation = " \"'`“”‘’「」『』<>()[]{}#*=,.;:"

// Plain normalises input. It composes Hangul, converts full-width characters and dashes to ASCII, collapses
// whitespace, and removes invisible characters.
func Plain(input string) string {
	return text.OneLine(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.Is(unicode.Pd, r) || r == '−':
			return '-'
		default:
			return r
		}
	}, norm.NFKC.String(input)))
}

// ID is like [Plain], and also trims surrounding punctuation such as quotes or a leading #.
func ID(text string) string { return strings.Trim(Plain(text), surroundingPunctuation) }

// Fold returns the canonical form of an id: normalised as by [ID], in lower case and without spaces. The
// search index stores hashes of this form, so changing Fold would make stored orders impossible to find.
func Fold(text string) string { return strings.ToLower(strings.ReplaceAll(ID(text), " ", "")) }

// labelPattern matches a value with a label before it, as copied from a receipt, a card company's text
// message or the console.
// A Korean label needs no space after it.
var labelPattern = pattern(`(?i)^(?:(?:(?:카드|쇼핑몰|pg사|결제|구매자|주문자|입금) ?)?` +
	`(?:승인 ?번호|주문 ?번호|고객 ?id|결제 ?키|금액|이름|성명|연락처|(?:전화|휴대폰|핸드폰)(?: ?번호)?|이메일|(?:가상 ?)?계좌(?: ?번호)?)[ :]*|` +
	`(?:approval(?: number| no\.?)?|order (?:number|no\.?)|reference|amount|name|phone|tel\.?|e-?mail)[ :]+)(.+)$`)

// WithoutLabel returns the value of a text such as "승인번호: 09533754", or "" if it has no label.
func WithoutLabel(text string) string {
	if m := labelPattern().FindStringSubmatch(ID(text)); m != nil {
		return m[1]
	}
	return ""
}

var (
	wonPattern = pattern(`^(?:₩|\\|krw)?(\d+|\d{1,3}(?:,\d{3})+)(?:원|won|krw)?$`)
	// spokenWonPattern matches amounts such as 3만 5천원 or 3만 5,500원. Its groups are the tens of thousands (만),
	// the thousands (천), and a remainder in digits.
	spokenWonPattern = pattern(`^(?:(\d{1,5})만)?(?:(\d)천|(\d,?\d{3}))?원?$`)
)

// Won parses an amount such as 5000, 5,000, ₩5,000, 5,000원 or 3만 5천원. A backslash is accepted as the won
// sign, because the ₩ key of a Korean keyboard types a backslash.
func Won(text string) (money.Won, bool) {
	text = spacedUnit().ReplaceAllString(strings.ToLower(Plain(text)), "$1")
	if m := wonPattern().FindStringSubmatch(text); m != nil {
		return parseGroupedWon(m[1])
	}
	m := spokenWonPattern().FindStringSubmatch(text)
	if m == nil || m[1]+m[2] == "" {
		return 0, false
	}
	var total money.Won
	for i, unit := range []money.Won{10_000, 1000, 1} {
		n, _ := parseGroupedWon(m[i+1]) // a part that is left out counts as zero
		total += n * unit
	}
	return total, true
}

func parseGroupedWon(grouped string) (money.Won, bool) {
	n, err := strconv.ParseInt(strings.ReplaceAll(grouped, ",", ""), 10, 64)
	return money.Won(n), err == nil
}

// spacedUnit matches the spaces around any character that is not a digit, so that they can be removed. A
// space between digits is kept and fails the parse, because "50 00" may be a typing mistake.
var spacedUnit = pattern(` *([^\d ]) *`)

// Yes reports whether an answer means yes. It accepts ㅛ, which is what the y key types in Korean input mode.
func Yes(text string) bool {
	answer := Fold(text)
	return slices.ContainsFunc([]string{"y", "yes", "네", "예", "응", "ㅛ"}, func(yes string) bool { return Fold(yes) == answer })
}

// pattern compiles a regular expression on first use. That shortens the cold start of the Lambda functions
// that never parse typed text.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
