package books

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// storeRows stores the rows of some days' lists in their orders' daybooks. A complete list replaces the
// rows that were read from it before. A partial list removes no row, since the row may be in its missing part.
func (r run) storeRows(ctx context.Context, name payment.GatewayName, merchant string, account *Account, readings []reading) error {
	if len(readings) == 0 {
		return nil
	}
	// Replace only the rows that were read with the same API keys. Other keys may belong to another merchant
	// account, whose list would not contain these rows.
	replaced := func(row *Row) bool {
		return row.Gateway == name && row.Merchant == merchant &&
			slices.ContainsFunc(readings, func(read reading) bool { return read.day == row.ListedOn && read.Failure == nil })
	}
	// The rows of one payment can name different orders, if a buyer confirmed the payment on a second order. They
	// are all filed under the first name, because rows that are stored separately would supersede each other.
	rows, firstNamed := rowsByOrder{}, map[string]string{}
	for _, read := range readings {
		for _, day := range account.Days[read.day].Daybooks {
			rows.daybook(day) // visit this daybook to remove its old rows, even if the list has no new rows for it
		}
		for _, row := range read.rows {
			orderNo, _ := payment.OrderNoOf(row.PGOrderID)
			if row.PaymentKey != "" {
				orderNo = cmp.Or(firstNamed[row.PaymentKey], orderNo)
				firstNamed[row.PaymentKey] = orderNo
			}
			row.fromPartialList = read.Failure != nil
			rows.add(orderNo, row)
		}
	}
	account.markHalfStored(readings, rows)
	elsewhere, err := r.putRows(ctx, rows, replaced, true)
	if err == nil {
		_, err = r.putRows(ctx, elsewhere, func(*Row) bool { return false }, false)
	}
	if err != nil {
		return err
	}
	for _, read := range readings {
		read.Daybooks = union(read.Daybooks, rows.daybooksOf(read.day), elsewhere.daybooksOf(read.day))
		account.Days[read.day] = new(read.listDay) // a pointer into the reading would keep its rows in memory
	}
	return r.SaveIndex(ctx, r.index)
}

// rowsByOrder holds rows by daybook, and within it by order number.
type rowsByOrder map[string]map[string][]*Row

func (rows rowsByOrder) daybook(day string) map[string][]*Row {
	if rows[day] == nil {
		rows[day] = map[string][]*Row{}
	}
	return rows[day]
}

func (rows rowsByOrder) add(orderNo string, row *Row) {
	book := rows.daybook(daybookOf(orderNo))
	book[orderNo] = append(book[orderNo], row)
}

// daybooksOf returns the daybooks that have a row from one day's list.
func (rows rowsByOrder) daybooksOf(listedOn string) (days []string) {
	for _, day := range slices.Sorted(maps.Keys(rows)) {
		for _, ofOrder := range rows[day] {
			if slices.ContainsFunc(ofOrder, func(row *Row) bool { return row.ListedOn == listedOn }) {
				days = append(days, day)
				break
			}
		}
	}
	return days
}

// putRows removes the stored rows that replaced selects, and stores the new rows in their daybooks.
//
// A buyer can confirm one order's payment on a second order. The row then names the first order, but the
// entries are on the second. If followKeys is true, putRows does not store such a row. It returns the row in
// elsewhere, under the second order.
func (r run) putRows(ctx context.Context, rows rowsByOrder, replaced func(*Row) bool, followKeys bool) (elsewhere rowsByOrder, _ error) {
	elsewhere = rowsByOrder{}
	putOrderRows := func(rec *orderRecord, orderNo string, newRows []*Row) error {
		var added []*Row // kept apart until the end, so that the new rows do not supersede each other
		for _, row := range newRows {
			if followKeys && !slices.ContainsFunc(rec.Lines, func(l *Line) bool { return l.PaymentKey == row.PaymentKey }) {
				holder, err := r.holderOf(ctx, row, orderNo)
				if err != nil {
					return err
				}
				if holder != orderNo {
					elsewhere.add(holder, row)
					continue
				}
			}
			rec.Rows = slices.DeleteFunc(rec.Rows, row.supersedes)
			added = append(added, row)
		}
		rec.Rows = append(rec.Rows, added...)
		return nil
	}
	for _, day := range slices.Sorted(maps.Keys(rows)) {
		err := r.updateDaybook(ctx, day, func(book daybook) error {
			for _, rec := range book {
				rec.Rows = slices.DeleteFunc(rec.Rows, replaced)
			}
			for _, orderNo := range slices.Sorted(maps.Keys(rows[day])) {
				if err := putOrderRows(getOrAdd(book, orderNo), orderNo, rows[day][orderNo]); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return elsewhere, nil
}

// supersedes reports whether r replaces a stored row: the same row may have been read before with other API
// keys, or listed under another day. A partial list may lack the payment's other rows, so its row replaces only
// an equal row.
func (r *Row) supersedes(earlier *Row) bool {
	sameRow := earlier.ID == r.ID && earlier.Amount == r.Amount
	switch {
	case earlier.Gateway != r.Gateway || earlier.PaymentKey != r.PaymentKey:
		return false
	case sameRow && r.ID != "":
		return true
	case earlier.ListedOn != r.ListedOn:
		return false
	default:
		return !r.fromPartialList || sameRow && earlier.At.Equal(r.At)
	}
}

// holderOf returns the order that confirmed the row's payment key. If there is none, it returns named, which
// is the order that the row names.
func (r run) holderOf(ctx context.Context, row *Row, named string) (string, error) {
	order, _, err := r.Orders.ByPaymentKey(ctx, row.Gateway, row.PaymentKey)
	switch {
	case err == nil:
		return order.OrderNo, nil
	case apperr.CodeOf(err) == apperr.CodeNotFound || slices.Contains(r.index.Unreadable, named):
		return named, nil
	}
	// The holder itself may be an unreadable order. The index already reports it, so it must not stop the update.
	for _, claim := range orders.PaymentKeyClaims(row.Gateway, row.PaymentKey) {
		pgOrderID, _ := r.Orders.HolderOf(ctx, claim) // on an error, the first error is returned below
		if orderNo, _ := payment.OrderNoOf(pgOrderID); slices.Contains(r.index.Unreadable, orderNo) {
			return orderNo, nil
		}
	}
	return "", err
}
