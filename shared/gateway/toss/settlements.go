package toss

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
)

type settlementRow struct {
	Key        gatewayhttp.Text     `json:"transactionKey"`
	PaymentKey string               `json:"paymentKey"`
	OrderID    gatewayhttp.Text     `json:"orderId"`
	Method     string               `json:"method"`
	Currency   gatewayhttp.Currency `json:"currency"`
	Amount     gatewayhttp.Number   `json:"amount"`
	Fee        gatewayhttp.Number   `json:"fee"`
	Fees       []struct {
		Fee gatewayhttp.Number `json:"fee"`
	} `json:"fees"`
	InterestFee gatewayhttp.Number `json:"interestFee"`
	// VAT is the VAT on the fee, not on the sale.
	VAT         gatewayhttp.Number `json:"vat"`
	Payout      gatewayhttp.Number `json:"payOutAmount"`
	PaidOutDate gatewayhttp.Text   `json:"paidOutDate"`
	// ApprovedAt is the time of the original payment, even on a cancel's row.
	ApprovedAt string `json:"approvedAt"`
	Cancel     struct {
		At string `json:"canceledAt"`
	} `json:"cancel"`
}

// Settlements implements [gateway.SettlementLister]. The day is Toss's soldDate, which is the last day of a settlement
// period and not the day of the sale. With a weekly contract, all rows are listed on Sundays.
func (g *Gateway) Settlements(ctx context.Context, day time.Time) ([]gateway.Settlement, error) {
	var list []gateway.Settlement
	var gaps gateway.Gaps
	var previous []settlementRow
	for page := 1; page == 1 || len(previous) >= defaultPage; page++ {
		rows, err := getRows[settlementRow](ctx, g, fmt.Sprintf("/v1/settlements?startDate=%[1]s&endDate=%[1]s&dateType=soldDate&page=%d&size=5000", day.Format(time.DateOnly), page))
		if page > 1 && len(rows) > 0 && reflect.DeepEqual(rows[0], previous[0]) {
			err = fmt.Errorf("page %d repeats the one before it", page)
		}
		if err != nil {
			return list, append(gaps, gateway.Gap{Cause: err})
		}
		list = slices.Grow(list, len(rows))
		for _, row := range rows {
			if s, err := row.settlement(day); err != nil {
				gaps = append(gaps, gateway.Gap{PaymentKey: s.PaymentKey, Cause: err})
			} else {
				list = append(list, s)
			}
		}
		previous = rows
	}
	return list, gaps.Err()
}

func (r settlementRow) settlement(listedOn time.Time) (gateway.Settlement, error) {
	_, err := r.Amount.SignedAmount(1, string(r.OrderID)) // only to reject a missing amount; the row has its own sign
	return gateway.Settlement{
		ID: string(r.Key), PGOrderID: string(r.OrderID), PaymentKey: r.PaymentKey, Method: r.Method, NotWon: r.Currency.IsForeign || r.Amount.Fraction,
		Amount: r.Amount.Won(), Fee: r.fee(), FeeVAT: r.VAT.WonOrNil(), Payout: r.Payout.WonOrNil(),
		At: cmp.Or(parseTime(r.Cancel.At), parseTime(r.ApprovedAt), listedOn), PaidOutOn: r.PaidOutDate.Date(),
	}, err
}

// fee returns the row's total fee, or nil if Toss does not state it. Older API versions send only the
// itemised fees. The manual does not say whether the fee includes the instalment fee (interestFee), so that
// is added only if the payout shows that it was deducted separately.
func (r settlementRow) fee() *money.Won {
	total := r.Fee.Won()
	if !r.Fee.Known {
		if len(r.Fees) == 0 {
			return nil
		}
		for _, item := range r.Fees {
			if !item.Fee.Known {
				return nil
			}
			total += item.Fee.Won()
		}
	}
	if r.Payout.Known && r.Amount.Won()-total-r.InterestFee.Won() == r.Payout.Won() {
		total += r.InterestFee.Won()
	}
	return &total
}
