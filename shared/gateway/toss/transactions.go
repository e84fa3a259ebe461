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
		m, err := row.movement()
		if err != nil {
			gaps = append(gaps, gateway.Gap{From: m.At, To: m.At, PaymentKey: m.PaymentKey, Cause: err})
		}
		list[i] = m
	}
	return list, gaps.Err()
}

func (r transactionRow) movement() (payment.Movement, error) {
	amount, err := r.Amount.SignedAmount(r.direction(), string(r.OrderID))
	return payment.Movement{
		PGOrderID: string(r.OrderID), PaymentKey: r.PaymentKey, CustomerKey: string(r.Customer),
		Amount: amount, NotWon: r.Currency.IsForeign || r.Amount.Fraction, At: parseTime(r.At),
	}, err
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
