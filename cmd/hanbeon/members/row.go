package members

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"hanbeon/cmd/hanbeon/sheet"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
	"hanbeon/shared/billing"
)

// validMember has a valid value in each field. Validation names only the first invalid field, so each cell is
// validated inside a copy of this member.
var validMember = billing.ImportedMember{
	Plan:      billing.Plan{Price: billing.Price{Amount: 100}, Name: "name", Interval: billing.Monthly},
	Reference: "reference", CustomerID: "customer", BillingKey: "key", CustomerKey: "key", PaidThrough: time.Unix(1, 0),
}

// dependsOn lists the fields that a field's validation looks at. Each comes earlier in fields.
var dependsOn = map[Field][]Field{TaxFree: {Amount}, BillingDay: {Interval, PaidThrough}}

// readMember reads a row, and refuses each of its invalid cells.
func (f *File) readMember(row sheet.Row, dates dates) Member {
	m := Member{Row: row.Number}
	// accepted is validMember with the row's valid cells so far. Each further cell is tried in a copy of it.
	accepted := Member{ImportedMember: validMember}
	var invalid []Field
	for _, field := range fields {
		cell := f.cell(row, field)
		if isBlank(cell) && !slices.Contains(required, field) {
			continue
		}
		trial := accepted
		err := trial.set(field, cell, dates)
		if err == nil && slices.ContainsFunc(dependsOn[field], func(other Field) bool { return slices.Contains(invalid, other) }) {
			continue // the cell cannot be judged until the field that it depends on is corrected
		}
		if err = cmp.Or(err, trial.Check(), f.checkIsNoKey(row, field)); err != nil {
			detail := billing.ImportProblemOf(err).Detail
			if field == BillingDay && trial.isPaidThroughBillingDay() {
				detail += "; paidThrough must be the last paid day, and not the day of the next charge"
			}
			f.Refuse(row.Number, field, detail)
			m.Invalid, invalid = true, append(invalid, field)
			continue
		}
		accepted = trial
		_ = m.set(field, cell, dates) // the same cell was just read with no error
	}
	return m
}

// isPaidThroughBillingDay reports whether a bare paidThrough is on the billing day itself, as it is if the file has
// the dates of the next charges.
func (m *Member) isPaidThroughBillingDay() bool {
	return m.dateForm == bareDate && m.PaidThrough.In(clock.KST).AddDate(0, 0, -1).Day() == m.BillingDay
}

// set reads a cell into a field.
func (m *Member) set(field Field, cell sheet.Cell, dates dates) (err error) {
	if isBlank(cell) {
		return fmt.Errorf("%s has no value", field)
	} else if err := checkIntact(field, cell); err != nil {
		return err
	}
	switch field {
	case Amount:
		m.Amount, err = readWon(field, cell)
	case TaxFree:
		m.TaxFree, err = readWon(field, cell)
	case OrderName:
		m.Name = text.OneLine(cmp.Or(cell.Shown, cell.Text))
	case Interval:
		m.Interval = readInterval(cell)
	case PaidThrough:
		m.PaidThrough, m.dateForm, err = dates.firstCharge(cell)
	case BillingDay:
		m.BillingDay, err = readBillingDay(cell)
	default:
		*m.id(field), err = readID(field, cell)
	}
	return err
}

// idFields are the fields of [Member.id], in its order.
var idFields = []Field{Reference, CustomerID, BillingKey, CustomerKey, Product}

func (m *Member) id(field Field) *string {
	return [...]*string{&m.Reference, &m.CustomerID, &m.BillingKey, &m.CustomerKey, &m.Product}[slices.Index(idFields, field)]
}

// checkIsNoKey finds a billing key in another column. The stack would show that field to staff and send it in events.
func (f *File) checkIsNoKey(row sheet.Row, field Field) error {
	const shortestKey = 16 // a shorter key could be part of another value by chance
	value, key := f.cell(row, field).Text, f.cell(row, BillingKey).Text
	switch {
	case field == BillingKey:
	case keyPattern.MatchString(value) && !keyPattern.MatchString(key):
		return fmt.Errorf("%s looks like a billing key, and the billingKey cell does not; the columns may be swapped", field)
	case len(key) >= shortestKey && strings.Contains(value, key):
		return fmt.Errorf("%s has the same text as billingKey, which must be in no other column", field)
	}
	return nil
}

// keyPattern matches the usual form of a billing key: padded Base64.
var keyPattern = regexp.MustCompile(`^[\w+/-]{24,}={1,2}$`)
