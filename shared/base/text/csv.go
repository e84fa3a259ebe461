package text

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode/utf8"
)

// NewCSVWriter writes a UTF-8 byte-order mark and returns a CSV writer. Without the mark, Excel reads the
// file as CP949 and garbles Korean text.
func NewCSVWriter(w io.Writer) (*csv.Writer, error) {
	_, err := io.WriteString(w, "\uFEFF")
	out := csv.NewWriter(w)
	out.UseCRLF = true
	return out, err
}

// CSVCell prevents formula injection: it adds an apostrophe to a cell that a spreadsheet would run as a
// formula.
func CSVCell(cell string) string {
	if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(cell)); strings.ContainsRune("=+-@＝＋－＠", first) {
		return "'" + cell
	}
	return cell
}
