package workbook

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/xlsx"
)

// A row is packed when its values are known, and becomes XML when its place in a sheet is known. A packed row
// is a quarter of the size of its XML. Each cell is a cellKind, an index into the styles, the value's length as
// a uvarint, and the value.

// cells holds the values of one row. Each is a string, a money.Won, a *money.Won (nil means unknown), an int,
// a time.Time, a date, or nil. A string is always stored as text, so input such as "=1+1" never becomes a
// formula.
type cells = []any

// date is a day as yyyy-mm-dd, or empty.
type date string

// unknown is shown in place of a figure that the gateway did not state.
const unknown = "알 수 없음"

type cellKind byte

const (
	// omittedCell is not in the file at all. A blankCell is there for its style.
	omittedCell cellKind = iota
	blankCell
	numberCell
	textCell
)

// packer packs rows, and lists the styles that they use.
type packer struct {
	styles []style
	row    []byte
}

// pack returns a packed row, which is valid until the next call.
func (p *packer) pack(r role, values cells) []byte {
	p.row = p.row[:0]
	for column, value := range values {
		p.packCell(value, style{role: r, format: asText, right: r == figuresHeading && column > 0})
	}
	return p.row
}

func (p *packer) packCell(value any, s style) {
	switch v := value.(type) {
	case nil:
		p.packValue(blankCell, "", s)
	case string:
		p.packValue(textCell, v, s)
	case *money.Won:
		if v != nil {
			p.packCell(*v, s)
		} else {
			s.right = true
			p.packValue(textCell, unknown, s)
		}
	case money.Won:
		s.format = asNumber
		p.packValue(numberCell, v.Digits(), s)
	case int:
		p.packCell(money.Won(v), s)
	case time.Time:
		s.format = asTime
		p.packValue(numberCell, xlsx.SerialDate(v), s)
	case date:
		s.format = asDate
		if day, err := time.ParseInLocation(time.DateOnly, string(v), clock.KST); err == nil {
			p.packValue(numberCell, xlsx.SerialDate(day), s)
		} else {
			p.packValue(textCell, string(v), s)
		}
	default:
		p.packValue(textCell, fmt.Sprint(v), s)
	}
}

func (p *packer) packValue(kind cellKind, value string, s style) {
	if value == "" && s.role == body {
		p.row = append(p.row, byte(omittedCell), 0, 0)
		return
	} else if value == "" {
		kind = blankCell
	}
	index := slices.Index(p.styles, s)
	if index < 0 {
		index = len(p.styles)
		p.styles = append(p.styles, s)
	}
	p.row = append(p.row, byte(kind), byte(index))
	p.row = append(binary.AppendUvarint(p.row, uint64(len(value))), value...)
}

// appendRowXML appends a packed row as the sheet's row with that number. styleIDs has the workbook's ID of each
// of the packer's styles.
func appendRowXML(out, packed []byte, number int, styleIDs []string) []byte {
	digits := strconv.Itoa(number)
	out = appendAll(out, `<row r="`, digits, `">`)
	for column := 1; len(packed) > 0; column++ {
		kind, styleIndex := cellKind(packed[0]), packed[1]
		size, prefix := binary.Uvarint(packed[2:])
		value := packed[2+prefix:][:size]
		packed = packed[2+prefix+len(value):]
		if kind == omittedCell {
			continue
		}
		letters, _ := excelize.ColumnNumberToName(column) // no list has too many columns
		out = appendAll(out, `<c r="`, letters, digits, `" s="`, styleIDs[styleIndex])
		switch kind {
		case numberCell:
			out = append(append(append(out, `"><v>`...), value...), `</v></c>`...)
		case textCell:
			out = append(xlsx.AppendText(append(out, `" t="inlineStr"><is>`...), value), `</is></c>`...)
		default:
			out = append(out, `"/>`...)
		}
	}
	return append(out, `</row>`...)
}

func appendAll(out []byte, texts ...string) []byte {
	for _, text := range texts {
		out = append(out, text...)
	}
	return out
}
