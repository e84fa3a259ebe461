package workbook

import (
	"bytes"
	"fmt"

	"github.com/xuri/excelize/v2"

	"hanbeon/shared/base/spool"
)

// sheet collects rows from top to bottom. A list that fills its worksheet goes on in another.
type sheet struct {
	*book
	name   string
	widths []float64
	// headings is set for a list, and is the first row of each of its worksheets.
	headings cells
	// last is the worksheet that is being filled, and parts counts the worksheets so far.
	last  *worksheet
	parts int
}

// worksheet holds the rows of one tab of the workbook.
type worksheet struct {
	runs []rowRun
	rows int
}

// rowRun is a number of consecutive rows. Each call of next returns the following row, packed.
type rowRun struct {
	count int
	next  func() ([]byte, error)
}

type column struct {
	heading string
	width   float64
}

// newSheet adds a sheet with the given column widths.
func (b *book) newSheet(name string, widths ...float64) *sheet {
	s := &sheet{book: b, name: name, widths: widths}
	s.addWorksheet()
	return s
}

// newList adds a sheet that is printed in landscape, and whose heading row is frozen.
func (b *book) newList(name string, columns []column) *sheet {
	s := &sheet{book: b, name: name}
	for _, c := range columns {
		s.widths = append(s.widths, c.width)
		s.headings = append(s.headings, c.heading)
	}
	s.addWorksheet()
	return s
}

func (s *sheet) row(r role, values ...any) {
	packed := bytes.Clone(s.packer.pack(r, values))
	s.addRun(rowRun{1, func() ([]byte, error) { return packed, nil }})
}

// rowsOf adds a timeline's packed rows. They are not read until the file is written.
func (s *sheet) rowsOf(timeline *spool.Timeline) {
	s.addRun(rowRun{timeline.Len(), timeline.NewReader().Next})
}

func (s *sheet) addRun(run rowRun) {
	for run.count > 0 {
		fits := run.count
		if s.headings != nil {
			if s.last.rows == s.rowsPerSheet {
				s.addWorksheet()
			}
			fits = min(fits, s.rowsPerSheet-s.last.rows)
		}
		s.last.runs = append(s.last.runs, rowRun{fits, run.next})
		s.last.rows += fits
		run.count -= fits
	}
}

func (s *sheet) addWorksheet() {
	name := s.name
	s.parts++
	if s.parts > 1 {
		name = fmt.Sprintf("%s %d", s.name, s.parts)
	}
	s.last = s.layOut(name, s.headings != nil, s.widths)
	if s.headings != nil {
		s.row(heading, s.headings...)
	}
}

// layOut adds an empty worksheet to the template.
func (b *book) layOut(name string, isList bool, widths []float64) *worksheet {
	if len(b.worksheets) == 0 {
		b.check(b.template.SetSheetName(b.template.GetSheetName(0), name))
	} else {
		_, err := b.template.NewSheet(name)
		b.check(err)
	}
	const a4 = 9
	layout := excelize.PageLayoutOptions{Size: new(a4), FitToWidth: new(1), FitToHeight: new(0), Orientation: new("portrait")}
	if isList {
		layout.Orientation = new("landscape")
	}
	b.check(b.template.SetSheetProps(name, &excelize.SheetPropsOptions{FitToPage: new(true)}))
	b.check(b.template.SetPageLayout(name, &layout))
	b.check(b.template.SetHeaderFooter(name, &excelize.HeaderFooterOptions{OddFooter: "&L" + b.title + " · &A&R&P / &N"}))
	b.check(b.template.SetSheetView(name, 0, &excelize.ViewOptions{ShowGridLines: &isList}))
	for i, width := range widths {
		letters, _ := excelize.ColumnNumberToName(i + 1) // no list has too many columns
		b.check(b.template.SetColWidth(name, letters, letters, width))
	}
	if isList {
		b.check(b.template.SetPanes(name, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
	}
	added := new(worksheet)
	b.worksheets = append(b.worksheets, added)
	return added
}
