// Package text truncates, normalises and escapes strings that come from users and gateways.
package text

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// IsWebURL reports whether s is an absolute http or https URL.
func IsWebURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// Text from a gateway is truncated to these sizes before it is stored, so that a record stays within
// DynamoDB's item size limit. MaxWordBytes is for codes and names. MaxMessageBytes fits 200 Hangul syllables,
// the longest message that a gateway sends.
const (
	MaxWordBytes    = 64
	MaxMessageBytes = 600
)

// Truncate cuts s to at most n characters.
func Truncate(s string, n int) string {
	for i := range s {
		if n == 0 {
			return s[:i]
		}
		n--
	}
	return s
}

// TruncateBytes cuts s to at most n bytes of UTF-8, on a character boundary.
func TruncateBytes(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n], "")
}

// OneLine normalises s to NFC, which composes Hangul letters into syllables, and replaces each run of
// whitespace or control characters with one space. Call it before truncating text to a gateway's limit, so
// that the limit is not used up by padding or by decomposed letters.
func OneLine(s string) string {
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\u200b' || r == '\ufeff' }
	return strings.Join(strings.FieldsFunc(norm.NFC.String(s), blank), " ")
}

// MaskLongNumbers hides every number of nine or more digits, such as a phone number, even if it has hyphens.
func MaskLongNumbers(s string) string { return longNumber().ReplaceAllString(s, "***") }

var longNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d(?:-?\d){8,}`) })
