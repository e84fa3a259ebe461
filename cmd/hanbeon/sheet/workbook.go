package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// errNoWorkbook replaces the library's errors, which may quote the file.
var errNoWorkbook = errors.New("the file is damaged, or is another kind of zip file than .xlsx, such as .ods, .xlsb or .numbers; " + saveAs)

func readWorkbook(data []byte) ([]Sheet, error) {
	// With equal limits, excelize never unpacks a sheet into a temporary file.
	const unpacked = 4 * maxBytes
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: unpacked, UnzipXMLSizeLimit: unpacked})
	if err != nil && strings.Contains(err.Error(), "unzip size") {
		return nil, fmt.Errorf("the workbook unpacks to more than %d MB; split it", unpacked>>20)
	} else if err != nil {
		return nil, errNoWorkbook
	}
	defer func() { _ = book.Close() }()
	properties, err := book.GetWorkbookProps()
	if err != nil || len(book.GetSheetList()) == 0 {
		return nil, errNoWorkbook
	}
	var sheets []Sheet
	for _, name := range book.GetSheetList() {
		sheet, err := worksheet{book, name, map[int]int{}}.read()
		if err != nil {
			return nil, errNoWorkbook
		}
		sheet.Uses1904 = properties.Date1904 != nil && *properties.Date1904
		sheets = append(sheets, sheet)
	}
	return sheets, nil
}

type worksheet struct {
	book *excelize.File
	name string
	// calculated counts the formulas of each column that lacksTextResult has calculated.
	calculated map[int]int
}

func (w worksheet) read() (Sheet, error) {
	visible, visibleErr := w.book.GetSheetVisible(w.name)
	values, err := w.book.GetRows(w.name, excelize.Options{RawCellValue: true})
	sheet := Sheet{Name: w.name, Hidden: !visible}
	if err = cmp.Or(visibleErr, err); err != nil || len(values) == 0 {
		return sheet, err
	}
	if err := w.fillMergedRows(values); err != nil {
		return sheet, err
	}
	for i, texts := range values {
		row := Row{Number: i + 1, Cells: make([]Cell, len(texts))}
		if visible, err = w.book.GetRowVisible(w.name, row.Number); err != nil {
			return sheet, err
		}
		row.Hidden = !visible
		for column, text := range texts {
			if row.Cells[column], err = w.cell(column, row.Number, text); err != nil {
				return sheet, err
			}
		}
		sheet.add(row)
	}
	return sheet, nil
}

// fillMergedRows copies the value of cells that are merged downwards into each of their rows. A workbook stores that
// value only in the first row, but a person reads it as belonging to all of them.
func (w worksheet) fillMergedRows(values [][]string) error {
	merges, err := w.book.GetMergeCells(w.name, true)
	if err != nil {
		return err
	}
	for _, merge := range merges {
		column, top, startErr := excelize.CellNameToCoordinates(merge.GetStartAxis())
		_, bottom, endErr := excelize.CellNameToCoordinates(merge.GetEndAxis())
		if err := cmp.Or(startErr, endErr); err != nil {
			return err
		}
		if top > len(values) || column > len(values[top-1]) {
			continue // the merged cell is empty
		}
		for i := top; i < min(bottom, len(values)); i++ {
			values[i] = append(values[i], make([]string, max(column-len(values[i]), 0))...)
			values[i][column-1] = values[top-1][column-1]
		}
	}
	return nil
}

// cell describes the cell whose stored value is text.
func (w worksheet) cell(column, row int, text string) (Cell, error) {
	address := ColumnName(column) + strconv.Itoa(row)
	kind, err := w.book.GetCellType(w.name, address)
	switch {
	case err != nil:
		return Cell{}, err
	case kind == excelize.CellTypeBool:
		return Cell{Text: strings.ToUpper(strconv.FormatBool(text == "1"))}, nil
	case kind == excelize.CellTypeDate:
		// A workbook has no time zones, although some programs end such a date with Z.
		return Cell{Text: strings.TrimSuffix(text, "Z")}, nil
	case kind == excelize.CellTypeFormula && text == "":
		return Cell{Uncalculated: w.lacksTextResult(column, address)}, nil
	case kind != excelize.CellTypeNumber && kind != excelize.CellTypeUnset:
		return Cell{Text: trim(text)}, nil
	case text == "":
		formula, err := w.book.GetCellFormula(w.name, address)
		return Cell{Uncalculated: formula != ""}, err
	}
	decimal, isNumber := asExcelRounds(text)
	if !isNumber {
		return Cell{Text: trim(text)}, nil
	}
	shown, err := w.book.GetCellValue(w.name, address)
	return Cell{Text: decimal, IsNumber: true, Shown: trim(shown)}, err
}

// lacksTextResult reports whether a formula that is stored with an empty text would give something else. Some libraries
// store every formula that way. A calculation can read a whole sheet, so only a column's first few are tried.
func (w worksheet) lacksTextResult(column int, address string) bool {
	const tried = 20
	if w.calculated[column]++; w.calculated[column] > tried {
		return false
	}
	result, err := w.book.CalcCellValue(w.name, address)
	return err == nil && result != ""
}

// asExcelRounds writes a stored number as a plain decimal with Excel's 15 significant digits. The result of =9000*1.1
// is stored as 9900.000000000002, and means 9900.
func asExcelRounds(stored string) (string, bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
	return strconv.FormatFloat(number, 'f', -1, 64), err == nil
}
