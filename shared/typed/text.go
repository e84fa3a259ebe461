// Package typed reads ids, amounts, dates and answers as people type and paste them.
package typed

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"hanbeon/shared/payment"
)

// wrapping is what a chat, a spreadsheet or a sentence puts around a pasted value.
const wrapping = " \"'`“”‘’「」『』<>()[]{}#*=,.;:"

// Plain returns text with composed Hangul, ordinary digits and hyphens, single spaces and nothing invisible.
func Plain(text string) string {
	return payment.OneLine(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.Is(unicode.Pd, r) || r == '−':
			return '-'
		default:
			return r
		}
	}, norm.NFKC.String(text)))
}

// ID also takes off quotes, a leading # and the like.
func ID(text string) string { return strings.Trim(Plain(text), wrapping) }

// Fold gives all spellings of an id the same form. The search index holds
// digests of this form, so a change here would hide stored orders.
func Fold(text string) string { return strings.ToLower(strings.ReplaceAll(ID(text), " ", "")) }

var wonPattern = regexp.MustCompile(`^(?:₩|\\|krw)?(\d+|\d{1,3}(?:,\d{3})+)(?:원|won|krw)?$`)

// Won reads 5000, 5,000, ₩5,000 or 5,000원. A Korean keyboard types its won sign as a backslash.
func Won(text string) (payment.Won, bool) {
	parts := wonPattern.FindStringSubmatch(spacedUnit.ReplaceAllString(strings.ToLower(Plain(text)), "$1$2"))
	if parts == nil {
		return 0, false
	}
	n, err := strconv.ParseInt(strings.ReplaceAll(parts[1], ",", ""), 10, 64)
	return payment.Won(n), err == nil
}

// spacedUnit matches a space beside the unit. One between digits stays, since "50 00" may be a slip.
var spacedUnit = regexp.MustCompile(`(\D) | (\D)`)

// Yes reports whether an answer agrees. With the keyboard left on Korean, y comes out as ㅛ.
func Yes(text string) bool {
	answer := Fold(text)
	return slices.ContainsFunc([]string{"y", "yes", "네", "예", "응", "ㅛ"}, func(yes string) bool { return Fold(yes) == answer })
}
