package members

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"hanbeon/cmd/hanbeon/sheet"
	"hanbeon/shared/base/typed"
)

// Field is a column of the file. Its name is also the name of the field in the API.
type Field string

// The fields.
const (
	Reference   Field = "reference"
	CustomerID  Field = "customerId"
	BillingKey  Field = "billingKey"
	CustomerKey Field = "customerKey"
	Amount      Field = "amount"
	OrderName   Field = "orderName"
	Interval    Field = "interval"
	PaidThrough Field = "paidThrough"
	BillingDay  Field = "billingDay"
	TaxFree     Field = "taxFreeAmount"
	Product     Field = "product"
)

var (
	required = []Field{Reference, CustomerID, BillingKey, CustomerKey, Amount, OrderName, Interval, PaidThrough}
	fields   = slices.Concat(required, []Field{BillingDay, TaxFree, Product})
)

// otherHeadings are folded as by foldHeading. A heading that could mean something else is left out on purpose:
// 다음결제일 is a day later than paidThrough, and 만료일 may be the card's.
var otherHeadings = map[Field][]string{
	Reference:   {"구독번호", "구독id"},
	CustomerID:  {"고객id", "고객아이디", "고객번호", "회원id", "회원아이디", "회원번호"},
	BillingKey:  {"빌링키"},
	CustomerKey: {"고객키", "커스터머키"},
	Amount:      {"금액", "결제금액"},
	OrderName:   {"주문명", "상품명"},
	Interval:    {"주기", "결제주기"},
	PaidThrough: {"이용종료일", "이용만료일"},
	BillingDay:  {"정기결제일"},
	TaxFree:     {"taxfree", "면세금액", "비과세금액"},
	Product:     {"productid", "상품코드", "상품id"},
}

// remarkPattern matches a unit or a remark in a heading, as in "금액(원)".
var remarkPattern = regexp.MustCompile(`\(.*\)|\[.*\]`)

func foldHeading(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, remarkPattern.ReplaceAllString(typed.Plain(text), ""))
}

// header says where a sheet's fields are.
type header struct {
	sheet.Row
	// index is the header's place among the sheet's rows.
	index int
	// columns lists the columns of each field. More than one is an error.
	columns map[Field][]int
}

func headerIn(row sheet.Row) header {
	own, other := map[Field][]int{}, map[Field][]int{}
	for column, cell := range row.Cells {
		heading := foldHeading(cell.Text)
		for _, field := range fields {
			if heading == strings.ToLower(string(field)) {
				own[field] = append(own[field], column)
			} else if slices.Contains(otherHeadings[field], heading) {
				other[field] = append(other[field], column)
			}
		}
	}
	// A field's own name wins, so that the user can settle any doubt by renaming one column.
	maps.Copy(other, own)
	return header{Row: row, columns: other}
}

// findHeader returns the row near the top that names the most fields.
func findHeader(s sheet.Sheet) (best header) {
	const searched = 100
	for i, row := range s.Rows[:min(len(s.Rows), searched)] {
		if h := headerIn(row); len(h.columns) > len(best.columns) {
			best, best.index = h, i
		}
	}
	return best
}

// column returns a field's column, or -1.
func (h header) column(field Field) int {
	if columns := h.columns[field]; len(columns) > 0 {
		return columns[0]
	}
	return -1
}

func (h header) missing() []Field {
	return slices.DeleteFunc(slices.Clone(required), func(field Field) bool { return h.column(field) >= 0 })
}

func (h header) check() error {
	if len(h.columns) < 2 {
		return fmt.Errorf("no row is a header; the file needs one with the columns %s", list(required))
	}
	if missing := h.missing(); len(missing) > 0 {
		text := fmt.Sprintf("the header in row %d has no column for %s; add or rename the columns", h.Number, list(missing))
		if slices.Contains(missing, PaidThrough) {
			text += ". A date in paidThrough is the last paid day, which is the day before the next charge"
		}
		return errors.New(text)
	}
	for _, field := range fields {
		if columns := h.columns[field]; len(columns) > 1 {
			return fmt.Errorf("columns %s and %s are both %s; rename or delete one of them", sheet.ColumnName(columns[0]), sheet.ColumnName(columns[1]), field)
		}
	}
	return nil
}

// isRepeatedIn reports whether a later row is the header again, as in two exports that were joined.
func (h header) isRepeatedIn(row sheet.Row) bool {
	return !slices.ContainsFunc(fields, func(field Field) bool {
		return !strings.EqualFold(row.Cell(h.column(field)).Text, h.Cell(h.column(field)).Text)
	})
}

// unread describes the columns that have a heading and are no field.
func (h header) unread() (columns []string) {
	for column, cell := range h.Cells {
		if cell.Text != "" && !slices.ContainsFunc(fields, func(field Field) bool { return h.column(field) == column }) {
			columns = append(columns, strings.TrimSpace(sheet.ColumnName(column)+" "+quoted(cell.Text)))
		}
	}
	return columns
}

// keyRunPattern matches any text that is long and unbroken enough to be a billing key.
var keyRunPattern = regexp.MustCompile(`[!-~]{24,}`)

// quoted returns a heading or a sheet's name for a message.
func quoted(name string) string { return `"` + keyRunPattern.ReplaceAllString(name, "…") + `"` }

func list[S ~string](items []S) string {
	var text strings.Builder
	for i, item := range items {
		if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(string(item))
	}
	return text.String()
}
