package nicepay

import (
	"context"
	"time"

	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// settlementRow omits NICEPAY's `vat` field, which is the VAT on the sale. NICEPAY does not state the VAT on
// its fee.
type settlementRow struct {
	transactionRow
	Method      string               `json:"method"`
	Currency    gatewayhttp.Currency `json:"currency"`
	Fee         gatewayhttp.Number   `json:"fee"`
	InterestFee gatewayhttp.Number   `json:"interestFee"`
	Net         struct {
		Won gatewayhttp.Number `json:"krw"`
	} `json:"net"`
	PaidOutDate gatewayhttp.Text `json:"paidOutDate"`
}

// Settlements implements [gateway.SettlementLister]. The day is the day of the transaction, not of the payout.
func (g *Gateway) Settlements(ctx context.Context, day time.Time) (list []gateway.Settlement, _ error) {
	rows, err := readDay[settlementRow](ctx, g, "/v1/settlements?type=transactionDate&", day)
	gaps, paid := gateway.GapsOf(err), paidOrderIDs{}
	for _, row := range rows {
		paid.note(row.transactionRow)
	}
	for _, row := range rows {
		switch m, err := row.movement(day, paid); {
		case err != nil:
			gaps = append(gaps, gateway.Gap{PaymentKey: m.PaymentKey, Cause: err})
		case m.Amount != 0 || row.Net.Won.Value != 0:
			list = append(list, row.settlement(m))
		default:
			// The row moved no money, as when a virtual account is issued, or closed without a deposit.
		}
	}
	return list, gaps.Err()
}

// settlement converts the row. m is the row's movement.
func (r settlementRow) settlement(m payment.Movement) gateway.Settlement {
	s := gateway.Settlement{
		ID: r.TID, PGOrderID: m.PGOrderID, PaymentKey: m.PaymentKey, Method: r.Method, At: m.At, PaidOutOn: r.PaidOutDate.Date(),
		Amount: r.Amount.Won(), Fee: r.Fee.WonOrNil(), Payout: r.Net.Won.WonOrNil(), MayBeCharge: m.MayBeCharge, NotWon: m.NotWon || r.Currency.IsForeign,
	}
	// The instalment fee (interestFee) is added to the fee only if the payout shows that it was deducted separately.
	if s.Fee != nil && s.Payout != nil && s.Amount-*s.Fee-r.InterestFee.Won() == *s.Payout {
		*s.Fee += r.InterestFee.Won()
	}
	// A cancel's amounts must be negative, but the manual shows its amount as positive. If the payout is
	// already negative, the fee is too, and only the amount is negated. Otherwise all amounts are negated.
	switch {
	case m.Amount < 0 && s.Amount > 0 && r.Net.Won.Value < 0:
		s.Amount = m.Amount
	case m.Amount < 0 && s.Amount > 0:
		s = s.Negated()
	}
	return s
}
