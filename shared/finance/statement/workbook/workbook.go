// Package workbook writes a statement as an Excel workbook, in Korean.
package workbook

import (
	"cmp"
	"io"

	"github.com/xuri/excelize/v2"

	"hanbeon/shared/base/spool"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/finance/statement"
)

// workbook keeps the rows of its long lists in temporary files until it is written.
type workbook struct {
	packer               packer
	entries, differences spool.Timeline
	rowsPerSheet         int
}

// New returns an empty workbook. A full sheet leaves Excel's last row free for the reader's own total.
func New() statement.File { return &workbook{rowsPerSheet: excelize.TotalRows - 1} }

// Add implements [statement.File].
func (w *workbook) Add(contents *books.Contents) error {
	for _, line := range contents.Lines {
		if err := w.entries.Add(line.At, w.packer.pack(body, entryRow(line, contents.Lists[line.Gateway]))); err != nil {
			return err
		}
	}
	for _, d := range contents.Differences {
		if err := w.differences.Add(d.At(), w.packer.pack(body, differenceRow(d))); err != nil {
			return err
		}
	}
	return nil
}

// Write implements [statement.File].
func (w *workbook) Write(s *statement.Statement, to io.Writer) error {
	b := &book{workbook: w, template: excelize.NewFile(), title: s.Month.Start().Format("2006년 1월") + " 정산서"}
	defer func() { _ = b.template.Close() }() // it only removes temporary files
	b.writeSummary(s)
	b.writeEntries()
	b.writePayouts(s)
	b.writeDifferences(s)
	return b.writeXLSX(to)
}

// Close implements [statement.File].
func (w *workbook) Close() {
	w.entries.Close()
	w.differences.Close()
}

// book is a workbook that is being written. It keeps the first error, so callers check only once at the end.
type book struct {
	*workbook
	template   *excelize.File
	title      string
	worksheets []*worksheet
	err        error
}

func (b *book) check(err error) { b.err = cmp.Or(b.err, err) }
