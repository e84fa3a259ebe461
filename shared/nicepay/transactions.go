package nicepay

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"hanbeon/shared/payment"
)

type transactionPage struct {
	Code       string           `json:"resultCode"`
	Rows       []transactionRow `json:"transactions"`
	Pagination struct {
		HasMore bool `json:"hasMore"`
		Next    int  `json:"nextSequence"`
	} `json:"pagination"`
}

type transactionRow struct {
	TID         string      `json:"tid"`
	OriginalTID string      `json:"originalTid"`
	OrderID     string      `json:"orderId"`
	Amount      payment.Won `json:"amount"`
	Status      string      `json:"transactionStatus"`
	At          string      `json:"transactionAt"`
}

// Transactions implements [service.Gateway]. NICEPAY lists whole days only.
func (g *Gateway) Transactions(ctx context.Context, from, to time.Time) ([]payment.Movement, error) {
	var list []payment.Movement
	year, month, day := from.In(payment.KST).Date()
	for date := time.Date(year, month, day, 0, 0, 0, 0, payment.KST); !date.After(to); date = date.AddDate(0, 0, 1) {
		err := g.eachRow(ctx, date, func(m payment.Movement) {
			// A row with no time of day may lie anywhere in its day.
			if m.At.Equal(date) || !m.At.Before(from) && !m.At.After(to) {
				list = append(list, m)
			}
		})
		if err != nil {
			return nil, fmt.Errorf("the transaction list of %s failed: %w", date.Format(time.DateOnly), err)
		}
	}
	return list, nil
}

func (g *Gateway) eachRow(ctx context.Context, date time.Time, do func(payment.Movement)) error {
	first := "/v1/transactions?limit=500&date=" + date.Format("20060102")
	for path, start := first, 0; ; path = fmt.Sprintf("%s&startingSequence=%d", first, start) {
		reply := g.client.GetPage(ctx, path)
		var page transactionPage
		if !reply.Decode(&page) || reply.Status != http.StatusOK || page.Code != success {
			return fmt.Errorf("HTTP %d %.16s", reply.Status, page.Code)
		}
		for _, row := range page.Rows {
			at := parseTime(row.At)
			if at.IsZero() {
				return fmt.Errorf("row %.64q has no date", row.TID)
			}
			do(payment.Movement{PGOrderID: row.OrderID, PaymentKey: cmp.Or(row.OriginalTID, row.TID), Amount: row.moved(), At: at})
		}
		if !page.Pagination.HasMore {
			return nil
		}
		if page.Pagination.Next <= start {
			return fmt.Errorf("its paging stalls at row %d", start)
		}
		start = page.Pagination.Next
	}
}

func (r transactionRow) moved() payment.Won {
	switch size := max(r.Amount, -r.Amount); r.Status {
	case "paid":
		return size
	case "cancelled", "canceled", "partialCancelled": // the manual spells it both ways
		return -size
	default:
		return 0
	}
}
