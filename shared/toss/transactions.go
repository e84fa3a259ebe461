package toss

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"time"

	"hanbeon/shared/payment"
)

type transactionRow struct {
	Key        string `json:"transactionKey"`
	PaymentKey string `json:"paymentKey"`
	OrderID    string `json:"orderId"`
	Status     string `json:"status"`
	// Amount has a fraction on other systems' dollar payments.
	Amount float64 `json:"amount"`
	At     string  `json:"transactionAt"`
}

// Transactions implements [service.Gateway].
func (g *Gateway) Transactions(ctx context.Context, from, to time.Time) ([]payment.Movement, error) {
	query := url.Values{
		"startDate": {from.In(payment.KST).Format(localTime)},
		"endDate":   {to.In(payment.KST).Format(localTime)},
		"limit":     {"5000"},
	}
	var list []payment.Movement
	seen := map[string]bool{}
	// Only an empty page ends the list: a short one may be a lower limit of Toss's.
	for {
		reply := g.client.GetPage(ctx, "/v1/transactions?"+query.Encode())
		var rows []transactionRow
		if reply.Status != http.StatusOK || !reply.Decode(&rows) || rows == nil {
			return nil, fmt.Errorf("the transaction list failed: HTTP %d %s", reply.Status, read(classifyLookUp, reply).Reason.Code)
		}
		if len(rows) == 0 {
			return list, nil
		}
		for _, row := range rows {
			at := parseTime(row.At)
			if at.IsZero() || seen[row.Key] {
				return nil, fmt.Errorf("the transaction list has a repeated or undated row, %.64q", row.Key)
			}
			seen[row.Key] = true
			list = append(list, payment.Movement{PGOrderID: row.OrderID, PaymentKey: row.PaymentKey, Amount: row.moved(), At: at})
		}
		query.Set("startingAfter", rows[len(rows)-1].Key)
	}
}

// moved goes by the status, since the sign of a cancel's amount is not documented.
func (r transactionRow) moved() payment.Won {
	switch size := payment.Won(math.Abs(r.Amount)); r.Status {
	case "DONE":
		return size
	case "CANCELED", "PARTIAL_CANCELED":
		return -size
	default:
		return 0
	}
}
