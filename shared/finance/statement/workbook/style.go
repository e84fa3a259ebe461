package workbook

import (
	"strings"

	"github.com/xuri/excelize/v2"
)

// role is a row's purpose, which decides its style.
type role int

const (
	body role = iota
	heading
	// figuresHeading is the heading of a table that has a label in its first column and right-aligned figures
	// in the others.
	figuresHeading
	total
	title
	section
	note
	warning
)

type style struct {
	role   role
	format string
	right  bool
}

// The number formats.
const (
	asText   = "@"
	asNumber = "#,##0_ ;[Red]-#,##0_ "
	asTime   = "yyyy-mm-dd hh:mm:ss"
	asDate   = "yyyy-mm-dd"
)

func (s style) definition() *excelize.Style {
	made := excelize.Style{CustomNumFmt: &s.format, Font: &excelize.Font{Family: "맑은 고딕", Size: 10}, Alignment: &excelize.Alignment{Vertical: "center"}}
	if s.right {
		made.Alignment.Horizontal = "right"
	} else if strings.HasPrefix(s.format, "yyyy") {
		made.Alignment.Horizontal = "left"
	}
	switch s.role {
	case heading, figuresHeading:
		made.Font.Bold = true
		if s.role == heading {
			made.Alignment.Horizontal = "center"
		}
		made.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"E4EBF7"}}
	case total:
		made.Font.Bold, made.Border = true, []excelize.Border{{Type: "top", Style: 1, Color: "555F6D"}}
	case title:
		made.Font.Bold, made.Font.Size = true, 16
	case section:
		made.Font.Bold, made.Font.Size, made.Font.Color = true, 12, "2762D9"
	case note:
		made.Font.Size, made.Font.Color = 9, "555F6D"
	case warning:
		made.Font.Bold, made.Font.Color = true, "B3242C"
	case body:
	}
	return &made
}
