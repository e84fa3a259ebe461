package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"time"

	"hanbeon/shared/base/money"
)

// ContentType is the media type of a workbook.
const ContentType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

// Row holds a row's values. A [money.Won] becomes a number, and a [time.Time] a time in Korea. Anything else is
// stored as text, so "=1+1" is no formula and "007" keeps its zeros. Empty text and the zero time leave a cell empty.
type Row []any

// Column is a list's heading, and its width in Latin characters.
type Column struct {
	Heading string
	Width   int
}

// The indexes of the cell formats in styles.
const (
	textStyle = iota + 1
	headingStyle
	numberStyle
	timeStyle
)

const (
	mainNamespace = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	relationTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	relations     = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	partType      = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	contentTypes = `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + partType + `sheet.main+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + partType + `worksheet+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + partType + `styles+xml"/></Types>`
	packageRelations  = relations + `<Relationship Id="rId1" Type="` + relationTypes + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`
	workbookRelations = relations + `<Relationship Id="rId1" Type="` + relationTypes + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + relationTypes + `/styles" Target="styles.xml"/></Relationships>`
	workbook = `<workbook ` + mainNamespace + ` xmlns:r="` + relationTypes + `"><bookViews><workbookView/></bookViews>` +
		`<sheets><sheet name="hanbeon" sheetId="1" r:id="rId1"/></sheets></workbook>`
	// The built-in number format 49 is text, and 3 is #,##0.
	styles = `<styleSheet ` + mainNamespace + `><numFmts count="1"><numFmt numFmtId="164" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>` +
		`<fonts count="2"><font><sz val="10"/><name val="맑은 고딕"/></font><font><b/><sz val="10"/><name val="맑은 고딕"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="5">` +
		`<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
		`<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>` +
		`<xf numFmtId="3" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
		`<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs></styleSheet>`
	frozenHeadings = `<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`
)

// List returns a workbook with one sheet. It takes up to 26 columns.
func List(columns []Column, rows []Row) ([]byte, error) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range [][2]string{
		{"[Content_Types].xml", contentTypes}, {"_rels/.rels", packageRelations}, {"xl/workbook.xml", workbook},
		{"xl/_rels/workbook.xml.rels", workbookRelations}, {"xl/styles.xml", styles}, {"xl/worksheets/sheet1.xml", sheet(columns, rows)},
	} {
		w, err := archive.Create(part[0])
		if err == nil {
			_, err = w.Write([]byte(xml.Header + part[1]))
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return file.Bytes(), err
}

func sheet(columns []Column, rows []Row) string {
	out := []byte(`<worksheet ` + mainNamespace + `>` + frozenHeadings + `<cols>`)
	var headings Row
	for i, column := range columns {
		out = fmt.Appendf(out, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, column.Width)
		headings = append(headings, column.Heading)
	}
	out = appendRow(append(out, `</cols><sheetData>`...), 1, headings, headingStyle)
	for i, row := range rows {
		out = appendRow(out, i+2, row, textStyle)
	}
	return string(out) + `</sheetData></worksheet>`
}

func appendRow(out []byte, number int, row Row, styleOfText int) []byte {
	out = fmt.Appendf(out, `<row r="%d">`, number)
	for column, value := range row {
		cell := fmt.Sprintf(`<c r="%c%d"`, 'A'+column, number)
		switch v := value.(type) {
		case money.Won:
			out = fmt.Appendf(out, `%s s="%d"><v>%s</v></c>`, cell, numberStyle, v.Digits())
		case time.Time:
			if !v.IsZero() {
				out = fmt.Appendf(out, `%s s="%d"><v>%s</v></c>`, cell, timeStyle, SerialDate(v))
			}
		default:
			if text := fmt.Append(nil, v); len(text) > 0 {
				out = fmt.Appendf(out, `%s s="%d" t="inlineStr"><is>`, cell, styleOfText)
				out = append(AppendText(out, text), `</is></c>`...)
			}
		}
	}
	return append(out, `</row>`...)
}
