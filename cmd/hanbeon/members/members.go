// Package members reads the file of `hanbeon import`, and finds all that is wrong with it without asking the stack.
//
// A billing key can be in any cell by mistake. So a message names a cell by its row and column, and never quotes it.
package members

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"hanbeon/cmd/hanbeon/sheet"
	"hanbeon/shared/billing"
)

// Member is one row of the file.
type Member struct {
	billing.ImportedMember
	// Row is the number that a spreadsheet shows.
	Row int
	// Invalid is true if the row's own cells have a problem. The fields that could not be read are then zero.
	Invalid bool

	dateForm dateForm
}

// Problem is a reason why a row cannot be imported.
type Problem struct {
	Row int `json:"row"`
	// Column has the letters that a spreadsheet shows. It is empty if the problem is with the whole row.
	Column string `json:"column,omitempty"`
	Detail string `json:"detail"`
}

// File is a list of members.
type File struct {
	Members  []Member
	Problems []Problem
	// Notes say how the file was read, where a person should check that.
	Notes []string

	header header
}

// Read reads a CSV file, or a sheet of a workbook. sheetName may be empty. An error is about the whole file.
func Read(from io.Reader, sheetName string) (*File, error) {
	sheets, err := sheet.Read(from)
	if err != nil {
		return nil, err
	}
	s, err := chooseSheet(sheets, sheetName)
	if err != nil {
		return nil, err
	} else if len(s.Rows) == 0 {
		return nil, errors.New("the file is empty")
	}
	f := &File{header: findHeader(s)}
	if err := f.header.check(); err != nil && len(sheets) > 1 {
		return nil, fmt.Errorf("sheet %s: %w", quoted(s.Name), err)
	} else if err != nil {
		return nil, err
	}
	rows := slices.DeleteFunc(s.Rows[f.header.index+1:], f.header.isRepeatedIn)
	if len(rows) == 0 {
		return nil, fmt.Errorf("there are no members under the header in row %d", f.header.Number)
	}

	f.refuseMembersAboveHeader(s)
	dates := datesOf(s, rows, f.header.column(PaidThrough))
	for _, row := range rows {
		if err := f.checkShape(row, s.IsCSV()); err != nil {
			f.Refuse(row.Number, "", err.Error())
		} else {
			f.Members = append(f.Members, f.readMember(row, dates))
		}
	}
	f.refuseLostZeros(rows)
	f.refuseRepeats()
	f.note(sheets, s)
	return f, nil
}

// Refuse adds a problem with a row's field. field is empty for the whole row.
func (f *File) Refuse(row int, field Field, detail string) {
	f.Problems = append(f.Problems, Problem{Row: row, Column: sheet.ColumnName(f.header.column(field)), Detail: detail})
}

// CheckDates compares the dates with the stack's time. It refuses only those of invalid rows, so that one run shows all
// of a row's problems. The stack checks the other rows, since it knows which of them are already imported.
func (f *File) CheckDates(now time.Time) {
	f.NoteRows("paidThrough is more than one period ahead. Check the date and the interval, since nothing is charged until then.", func(m Member) bool {
		const chargedEarly = 7 * 24 * time.Hour // some systems charge a few days before a period starts
		return billing.Calendar{Anchor: m.PaidThrough, Interval: m.Interval}.Start(0).After(now.Add(chargedEarly))
	})
	for _, m := range f.Members {
		if err := billing.CheckPaidThrough(m.PaidThrough, now); err != nil && m.Invalid && !m.PaidThrough.IsZero() {
			f.Refuse(m.Row, PaidThrough, billing.ImportProblemOf(err).Detail)
		}
	}
}

func (f *File) cell(row sheet.Row, field Field) sheet.Cell { return row.Cell(f.header.column(field)) }

// filled counts the required cells of a row that have a value.
func (f *File) filled(row sheet.Row) (n int) {
	for _, field := range required {
		if !isBlank(f.cell(row, field)) {
			n++
		}
	}
	return n
}

// refuseMembersAboveHeader finds the rows that sorting has moved above the header. They would pass for a title.
func (f *File) refuseMembersAboveHeader(s sheet.Sheet) {
	for _, row := range s.Rows[:f.header.index] {
		if _, err := readWon(Amount, f.cell(row, Amount)); err == nil && f.filled(row) > len(required)/2 {
			f.Refuse(row.Number, "", fmt.Sprintf("this looks like a member, but the header is below it, in row %d; move the header to the top", f.header.Number))
		}
	}
}

// checkShape refuses a row whose cells are not worth checking one by one.
func (f *File) checkShape(row sheet.Row, isCSV bool) error {
	isFilled := func(cell sheet.Cell) bool { return !cell.IsEmpty() }
	switch width := len(f.header.Cells); {
	case row.Hidden:
		// A filter usually hides the members who have left, but a forgotten filter hides members who have not.
		return errors.New("the row is hidden or filtered out; show it to import it, or delete it")
	case isCSV && len(row.Cells) > width && slices.ContainsFunc(row.Cells[width:], isFilled):
		return errors.New(`the row has more cells than the header; a value with a comma needs quotation marks, as in "9,900"`)
	case f.filled(row) <= 2:
		return errors.New("most cells are empty; if the row is a total or a remark, delete it")
	}
	return nil
}
