// Package xlsx writes the cells of an Excel workbook, and a whole workbook that has one plain list. It needs no
// spreadsheet library, which would slow the console's cold start.
package xlsx

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hanbeon/shared/base/clock"
)

// SerialDate returns a time in Korea as Excel stores it: in days since 1899-12-30. It drops the fraction of a
// second, because Excel would round 23:59:59.999 on a month's last day into the next month.
func SerialDate(t time.Time) string {
	const secondsPerDay, daysBefore1970 = 24 * 60 * 60, 25_569
	_, offset := t.In(clock.KST).Zone()
	return strconv.FormatFloat(float64(t.Unix()+int64(offset)+daysBefore1970*secondsPerDay)/secondsPerDay, 'f', -1, 64)
}

// characterEscape matches the start of text that Excel would read as an escaped character, such as _x0041_ for "A".
var characterEscape = regexp.MustCompile(`_(x[[:xdigit:]]{4})`)

// AppendText appends a <t> element that a spreadsheet reads back as the same text. A character that XML
// cannot hold becomes U+FFFD. The text must not be empty.
func AppendText(out, text []byte) []byte {
	const whiteSpace = " \t\r\n"
	if strings.IndexByte(whiteSpace, text[0]) >= 0 || strings.IndexByte(whiteSpace, text[len(text)-1]) >= 0 {
		out = append(out, `<t xml:space="preserve">`...)
	} else {
		out = append(out, `<t>`...)
	}
	if bytes.Contains(text, []byte("_x")) {
		text = characterEscape.ReplaceAll(text, []byte("_x005F_$1"))
	}
	if !slices.ContainsFunc(text, mayNeedEscaping) {
		return append(append(out, text...), `</t>`...)
	}
	escaped := bytes.NewBuffer(out)
	_ = xml.EscapeText(escaped, text) // writing to a buffer never fails
	return append(escaped.Bytes(), `</t>`...)
}

// mayNeedEscaping is false for the bytes of ids and keys, which make up most of a sheet.
func mayNeedEscaping(b byte) bool { return b < ' ' || b > '~' || b == '<' || b == '>' || b == '&' }
