package fakenicepay

import (
	"cmp"
	"net/url"
	"strconv"
	"time"

	"hanbeon/sandbox/fakepg"
)

type transactionObject struct {
	Sequence    int    `json:"sequence"`
	OriginalTID string `json:"originalTid"`
	TID         string `json:"tid"`
	OrderID     string `json:"orderId"`
	Amount      int64  `json:"amount"`
	Status      string `json:"transactionStatus"`
	At          string `json:"transactionAt"`
}

// paged answers with one page of a day's rows, under the list's name.
func paged[Row any](g *fakepg.Gateway, query url.Values, name string, rowsOn func(day time.Time) []Row, show func(row Row, sequence int) any) fakepg.Reply {
	const maxLimit = 500
	day, dayErr := time.ParseInLocation("20060102", query.Get("date"), fakepg.KST)
	first, firstErr := strconv.Atoi(cmp.Or(query.Get("startingSequence"), "1"))
	limit, limitErr := strconv.Atoi(cmp.Or(query.Get("limit"), "100"))
	if dayErr != nil || firstErr != nil || limitErr != nil || first < 1 || limit < 1 || limit > maxLimit {
		return fail("U100")
	}
	rows, page := rowsOn(day), []any{}
	if len(rows) == 0 && g.Has(RefusesEmptyList) {
		return fail("U111")
	}
	for i := first - 1; i < min(first-1+limit, len(rows)); i++ {
		page = append(page, show(rows[i], i+1))
	}
	return g.OK(object{"resultCode": "0000", "pagination": object{"hasMore": first+limit <= len(rows), "nextSequence": first + limit}, name: page})
}

func list(g *fakepg.Gateway, query url.Values) fakepg.Reply {
	return paged(g, query, "transactions", func(day time.Time) []fakepg.Entry { return entriesOn(g, day) }, func(e fakepg.Entry, sequence int) any {
		row := rowOf(g, e)
		row.Sequence = sequence
		return row
	})
}

func hasOneRowPerTID(g *fakepg.Gateway) bool {
	return g.Has(ListsOneRowPerTID) || g.Has(MovesRowToCancel)
}

// entriesOn returns the ledger's entries that have a row on that day.
func entriesOn(g *fakepg.Gateway, day time.Time) (listed fakepg.Entries) {
	merges, moves, next := hasOneRowPerTID(g), g.Has(MovesRowToCancel), day.AddDate(0, 0, 1)
	for _, e := range g.Entries("") {
		if merges {
			p, _ := g.Payment(e.Key)
			if e.Kind == fakepg.Cancel && -e.Amount == p.Amount {
				continue
			}
			if n := len(p.Cancels); moves && e.Amount > 0 && n > 0 {
				e.At = p.Cancels[n-1].At
			}
		}
		if !e.At.Before(day) && e.At.Before(next) && e.Kind != fakepg.Issue && e.Kind != fakepg.DepositReversal {
			listed = append(listed, e)
		}
	}
	return listed
}

func rowOf(g *fakepg.Gateway, e fakepg.Entry) transactionObject {
	p, _ := g.Payment(e.Key)
	row := transactionObject{OriginalTID: e.Key, TID: e.Key, OrderID: e.OrderID, Amount: e.Amount, Status: "paid"}
	switch {
	case e.Amount <= 0:
		c := cancelOf(g, p, e)
		row.OrderID = orderIDOf(g, e)
		row.TID, row.Amount, row.Status = c.TID, c.Amount, "partialCancelled"
		if c.TID == e.Key {
			row.Status = "cancelled"
		}
	case hasOneRowPerTID(g) && p.Status == fakepg.Paid:
		row.Status = show(g, p).Status
	}
	if g.Has(ListsDatesOnly) {
		e.At = fakepg.DayOf(e.At)
	}
	row.At = e.At.In(fakepg.KST).Format("2006-01-02T15:04:05")
	return row
}
