// Package sheet reads an .xlsx workbook or a CSV file into rows of cells, numbered as a spreadsheet program shows
// them. The file may hold secrets, so no error quotes its content, and nothing is written to a temporary file.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/xuri/excelize/v2"
)

// maxBytes is the largest file. A workbook may unpack to four times as much.
const maxBytes = 256 << 20

// Sheet is a worksheet, or the whole of a CSV file.
type Sheet struct {
	// Name is empty for a CSV file.
	Name   string
	Hidden bool
	// Uses1904 is true if the serial numbers of dates count from 1904 instead of 1900.
	Uses1904 bool
	// Rows leaves out the empty rows.
	Rows []Row
}

// IsCSV reports whether the sheet was read from a text file.
func (s Sheet) IsCSV() bool { return s.Name == "" }

// Row is a row that has some content. Number starts at 1.
type Row struct {
	Number int
	Hidden bool
	Cells  []Cell
}

// Cell returns the cell in a column, which starts at 0. Past the row's end, cells are empty.
func (r Row) Cell(column int) Cell {
	if column < 0 || column >= len(r.Cells) {
		return Cell{}
	}
	return r.Cells[column]
}

// Cell is one value, without the spaces around it.
type Cell struct {
	// Text is the stored value. For a number or a date in a workbook, it is a plain decimal such as 9900 or 46418.5.
	Text string
	// IsNumber is true for a number or a date in a workbook. Shown is then the value in the cell's number format.
	IsNumber bool
	Shown    string
	// Uncalculated is true for a formula whose result was not saved with the workbook.
	Uncalculated bool
}

// IsEmpty reports whether the cell has no content.
func (c Cell) IsEmpty() bool { return c == Cell{} }

func (s *Sheet) add(row Row) {
	if slices.ContainsFunc(row.Cells, func(c Cell) bool { return !c.IsEmpty() }) {
		s.Rows = append(s.Rows, row)
	}
}

// ColumnName returns a column's letters: A for 0.
func ColumnName(column int) string {
	name, _ := excelize.ColumnNumberToName(column + 1) // "" past the last column of a spreadsheet
	return name
}

const saveAs = `in Excel, save it as "Excel Workbook (.xlsx)" or "CSV UTF-8"`

// Read reads a file's sheets. The content decides the format, because exports often have the wrong extension.
func Read(file io.Reader) ([]Sheet, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxBytes:
		return nil, fmt.Errorf("the file is larger than %d MB; split it", maxBytes>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("the file is an old .xls workbook, or has a password; " + saveAs + ", with no password")
	}
	sheet, err := readCSV(data)
	return []Sheet{sheet}, err
}
