package nicepay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

type transactionRow struct {
	TID         string `json:"tid"`
	OriginalTID string `json:"originalTid"`
	// MisspeltTID is OriginalTID under the misspelt name that the manual's table gives.
	MisspeltTID string             `json:"originlTid"`
	OrderID     gatewayhttp.Text   `json:"orderId"`
	Amount      gatewayhttp.Number `json:"amount"`
	Status      string             `json:"transactionStatus"`
	At          string             `json:"transactionAt"`
}

// Transactions implements [gateway.TransactionLister]. NICEPAY lists only whole days, in small pages, so the days are
// read concurrently and the rows are then filtered by time.
func (g *Gateway) Transactions(ctx context.Context, from, to time.Time) ([]payment.Movement, error) {
	dates := daysOf(from, to)
	lists, errs := make([][]transactionRow, len(dates)), make([]error, len(dates))
	g.client.Host.Each(len(dates), len(dates), func(i int) { lists[i], errs[i] = readDay[transactionRow](ctx, g, "/v1/transactions?", dates[i]) })
	paid := paidOrderIDs{}
	for _, row := range slices.Concat(lists...) {
		paid.note(row)
	}
	var list []payment.Movement
	var gaps gateway.Gaps
	for i, date := range dates {
		endOfDay := date.AddDate(0, 0, 1).Add(-time.Nanosecond)
		if errs[i] != nil {
			cause := fmt.Errorf("the transaction list of %s failed: %w", date.Format(time.DateOnly), errs[i])
			gaps = append(gaps, gateway.Gap{From: date, To: endOfDay, Cause: cause})
		}
		for _, row := range lists[i] {
			m, err := row.movement(date, paid)
			// A row without a time is dated at midnight. It could belong anywhere in its day, so it is kept.
			if !m.At.Equal(date) && (m.At.Before(from) || m.At.After(to)) {
				continue
			}
			list = append(list, m)
			if err != nil {
				gaps = append(gaps, gateway.Gap{From: date, To: endOfDay, PaymentKey: m.PaymentKey, Cause: err})
			}
		}
	}
	return list, gaps.Err()
}

// daysOf returns the start of each KST day that a span of time touches.
func daysOf(from, to time.Time) (dates []time.Time) {
	year, month, day := from.In(clock.KST).Date()
	for date := time.Date(year, month, day, 0, 0, 0, 0, clock.KST); !date.After(to); date = date.AddDate(0, 0, 1) {
		dates = append(dates, date)
	}
	return dates
}

// paidOrderIDs maps the tid of each payment that has a "paid" row in a list to the payment's order id.
type paidOrderIDs map[string]string

func (paid paidOrderIDs) note(r transactionRow) {
	if r.Status == "paid" && r.paymentTID() != "" {
		paid[r.paymentTID()] = string(r.OrderID)
	}
}

func (r transactionRow) paymentTID() string { return cmp.Or(r.OriginalTID, r.MisspeltTID, r.TID) }

// orderOfCancel returns the order id of the payment that a cancel's row belongs to. A cancel is sent with an
// orderId of its own, and the manual does not say which of the two ids the row has. If the cancel is not ours
// and its payment's row is in another day's list, the result can be the cancel's own id.
func (r transactionRow) orderOfCancel(paid paidOrderIDs) string {
	if pgOrderID := payment.AttemptOfRef(string(r.OrderID)); isPGOrderID(pgOrderID) {
		return cmp.Or(paid[r.paymentTID()], pgOrderID)
	}
	return cmp.Or(paid[r.paymentTID()], string(r.OrderID))
}

func isPGOrderID(id string) bool {
	_, ok := payment.OrderNoOf(id)
	return ok
}

// movement converts the row. A row without a readable time is dated at the start of the day that lists it.
func (r transactionRow) movement(listedOn time.Time, paid paidOrderIDs) (payment.Movement, error) {
	var direction money.Won
	switch r.Status {
	case "paid":
		direction = 1
	case "cancelled", "canceled", "partialCancelled": // the manual spells it both ways
		direction = -1
	}
	m := payment.Movement{PGOrderID: string(r.OrderID), PaymentKey: r.paymentTID(), At: cmp.Or(parseTime(r.At), listedOn)}
	if direction < 0 {
		m.PGOrderID = r.orderOfCancel(paid)
	}
	// In the manual's example, a cancelled payment has a single row: it has the payment's own tid and the
	// status cancelled, and there is no paid row. Such a row may be the charge in its latest state.
	m.MayBeCharge = direction < 0 && r.TID == m.PaymentKey
	m.NotWon = r.Amount.Fraction
	var err error
	m.Amount, err = r.Amount.SignedAmount(direction, m.PGOrderID)
	return m, err
}

// ListMayMerge implements [gateway.TransactionLister].
func (*Gateway) ListMayMerge() bool { return true }
