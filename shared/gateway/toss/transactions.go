package toss

import (
	"context"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

type transactionRow struct {
	// Key can be null.
	Key        gatewayhttp.Text     `json:"transactionKey"`
	PaymentKey string               `json:"paymentKey"`
	OrderID    gatewayhttp.Text     `json:"orderId"`
	Status     string               `json:"status"`
	Amount     gatewayhttp.Number   `json:"amount"`
	Currency   gatewayhttp.Currency `json:"currency"`
	At         string               `json:"transactionAt"`
	Customer   gatewayhttp.Text     `json:"customerKey"`
}

// Transactions implements [gateway.TransactionLister].
func (g *Gateway) Transactions(ctx context.Context, from, to time.Time) ([]payment.Movement, error) {
	pages := transactionPages{gateway: g, fullPage: defaultPage}
	rows := pages.readSpan(ctx, from.Truncate(time.Second), to.Truncate(time.Second), nil)
	list, gaps := make([]payment.Movement, len(rows)), pages.gaps
	for i, row := range rows {
		m := payment.Movement{PGOrderID: string(row.OrderID), PaymentKey: row.PaymentKey, At: parseTime(row.At), CustomerKey: string(row.Customer),
			NotWon: row.Currency.IsForeign || row.Amount.Fraction}
		var err error
		if m.Amount, err = row.Amount.SignedAmount(row.direction(), m.PGOrderID); err != nil {
			gaps = append(gaps, gateway.Gap{From: m.At, To: m.At, PaymentKey: m.PaymentKey, Cause: err})
		}
		list[i] = m
	}
	return list, gaps.Err()
}

// direction returns 1 for a charge, -1 for a cancel, and otherwise 0. It uses the status, because Toss does
// not document the sign of a cancel's amount.
func (r transactionRow) direction() money.Won {
	switch r.Status {
	case "DONE":
		return 1
	case "CANCELED", "PARTIAL_CANCELED":
		return -1
	default:
		return 0
	}
}

// ListMayMerge implements [gateway.TransactionLister].
func (*Gateway) ListMayMerge() bool { return false }
