package faketoss

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"time"

	"hanbeon/sandbox/fakepg"
)

type transactionObject struct {
	Key        *string `json:"transactionKey"`
	PaymentKey string  `json:"paymentKey"`
	OrderID    string  `json:"orderId"`
	Status     string  `json:"status"`
	Amount     int64   `json:"amount"`
	At         *string `json:"transactionAt"`
	Customer   string  `json:"customerKey,omitempty"`
}

func list(g *fakepg.Gateway, query url.Values, merchant string) fakepg.Reply {
	const layout, maxLimit = "2006-01-02T15:04:05", 5000
	start, startErr := time.ParseInLocation(layout, query.Get("startDate"), fakepg.KST)
	end, endErr := time.ParseInLocation(layout, query.Get("endDate"), fakepg.KST)
	limit, limitErr := strconv.Atoi(cmp.Or(query.Get("limit"), "100"))
	if startErr != nil || endErr != nil || limitErr != nil || limit < 1 || limit > maxLimit {
		return fail("INVALID_REQUEST")
	}
	entries := slices.DeleteFunc(g.Entries(""), func(e fakepg.Entry) bool {
		return e.Merchant != merchant || e.At.Before(start) || e.At.Truncate(time.Second).After(end)
	})
	if after := query.Get("startingAfter"); after != "" {
		i := slices.IndexFunc(entries, func(e fakepg.Entry) bool { return e.ID == after })
		if i < 0 || i == len(entries)-1 && g.Has(RefusesLastCursor) {
			return fail("INVALID_TRANSACTION_KEY")
		}
		entries = entries[i+1:]
	}
	rows := []transactionObject{}
	for _, e := range entries[:min(limit, len(entries))] {
		p, _ := g.Payment(e.Key)
		row := transactionObject{Key: &e.ID, PaymentKey: e.Key, OrderID: e.OrderID, Status: "WAITING_FOR_DEPOSIT", Amount: shownAmount(p, e), At: stamp(e.At), Customer: e.CustomerKey}
		switch e.Kind {
		case fakepg.Charge, fakepg.Deposit:
			row.Status = "DONE"
		case fakepg.Cancel, fakepg.Close:
			row.Status = "PARTIAL_CANCELED"
			if row.Amount == p.Amount {
				row.Status = "CANCELED"
			}
			if g.Has(NegatesCancels) {
				row.Amount = -row.Amount
			}
			if g.Has(ListsKeylessRows) {
				row.Key = nil
			}
		default:
		}
		rows = append(rows, row)
	}
	return g.OK(rows)
}
