package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// rowDelimiters is how many delimiters make a line look like a row of a table, and not like a line of prose.
const rowDelimiters = 7

func readCSV(data []byte) (Sheet, error) {
	if err := checkIsUTF8Text(data); err != nil {
		return Sheet{}, err
	}
	// Excel for Mac ends lines with a lone CR. A CRLF that was converted twice has two.
	text := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(string(data))
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiterOf(text), -1, true
	reader.TrimLeadingSpace = reader.Comma != '\t' // trimming would remove the tabs of empty cells

	var sheet Sheet
	// A spreadsheet counts empty lines as rows, but not the line breaks inside a cell.
	for breaksInCells := 0; ; {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return sheet, nil
		} else if err != nil {
			return Sheet{}, err
		}
		line, _ := reader.FieldPos(0)
		row := Row{Number: line - breaksInCells, Cells: make([]Cell, len(record))}
		for i, field := range record {
			if swallowsRows(field, reader.Comma) {
				return Sheet{}, fmt.Errorf(`row %d, column %s: a quotation mark (") is never closed, so the cell runs on into the next rows`, row.Number, ColumnName(i))
			}
			breaksInCells += strings.Count(field, "\n")
			row.Cells[i].Text = withoutTextGuard(trim(field))
		}
		sheet.add(row)
	}
}

func checkIsUTF8Text(data []byte) error {
	start := bytes.TrimLeft(data[:min(len(data), 1024)], "\ufeff \t\r\n")
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")):
		return errors.New(`the file is not UTF-8 but UTF-16, which Excel calls "Unicode Text"; ` + saveAs)
	case bytes.IndexByte(start, 0) >= 0:
		return errors.New("the file is not UTF-8 text: it is UTF-16, compressed, or locked by a document security (DRM) program; " + saveAs)
	case bytes.HasPrefix(start, []byte("<")) && (bytes.Contains(data, []byte("</tr>")) || bytes.Contains(data, []byte("</TR>")) || bytes.Contains(data, []byte("</Row>"))):
		return errors.New("the file is an HTML or XML table, as many admin pages export under the name .xls; " + saveAs)
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) {
			return fmt.Errorf(`the file is not UTF-8 (line %d). It is probably CP949 (EUC-KR), which Korean Excel writes for plain "CSV"; %s. `+
				"Or convert it: iconv -f CP949 -t UTF-8 FILE > NEW.csv", number, saveAs)
		}
	}
	return nil
}

// delimiterOf returns the delimiter that splits the first lines best. The count of each line is capped, so that a memo
// full of commas does not outweigh the tabs of every other line.
func delimiterOf(text string) (best rune) {
	const sampled = 100
	lines, bestCount := strings.SplitN(strings.TrimSpace(text), "\n", sampled+1), -1
	for _, delimiter := range ",\t;|" {
		count := 0
		for _, line := range lines[:min(len(lines), sampled)] {
			count += min(strings.Count(line, string(delimiter)), rowDelimiters)
		}
		if count > bestCount {
			best, bestCount = delimiter, count
		}
	}
	return best
}

// swallowsRows reports whether a field has taken in whole rows, as it does after a stray quotation mark. In a column
// that is not read, those rows would be lost with no sign.
func swallowsRows(field string, delimiter rune) bool {
	_, laterLines, _ := strings.Cut(field, "\n")
	for line := range strings.Lines(laterLines) {
		if strings.Count(line, string(delimiter)) >= rowDelimiters {
			return true
		}
	}
	return false
}

// withoutTextGuard removes what an export puts around a value so that Excel keeps it as text: ="007" or '007.
func withoutTextGuard(text string) string {
	if inner, guarded := strings.CutPrefix(text, `="`); guarded && strings.HasSuffix(inner, `"`) {
		return strings.TrimSuffix(inner, `"`)
	}
	if len(text) > 1 && text[0] == '\'' && strings.Count(text, "'") == 1 && strings.ContainsRune("0123456789=+-@", rune(text[1])) {
		return text[1:]
	}
	return text
}

// trim removes the spaces and invisible characters around a value, and composes Hangul.
func trim(text string) string {
	return norm.NFC.String(strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) }))
}
