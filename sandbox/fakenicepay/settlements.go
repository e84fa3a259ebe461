package fakenicepay

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
)

type settlementObject struct {
	transactionObject
	Method      string `json:"method"`
	Currency    string `json:"currency"`
	SaleVAT     int64  `json:"vat"`
	Fee         int64  `json:"fee"`
	Net         object `json:"net"`
	PaidOutDate string `json:"paidOutDate"`
}

func settlements(g *fakepg.Gateway, query url.Values) fakepg.Reply {
	if g.Has(fakepg.HasNoSettlements) {
		return fail("U320")
	}
	rowsOn := func(day time.Time) []fakepg.Settlement {
		return slices.DeleteFunc(g.Settlements(), func(s fakepg.Settlement) bool { return !fakepg.DayOf(s.At).Equal(day) || s.Amount < 0 && s.Merged })
	}
	return paged(g, query, "settlements", rowsOn, func(s fakepg.Settlement, sequence int) any {
		row := settlementObject{transactionObject: rowOf(g, s.Entry), Method: cmp.Or(methodNames[s.Method], "card"), Currency: "KRW", PaidOutDate: s.PaidOutOn.Format("20060102")}
		if s.Amount > 0 && !g.Has(ListsOneRowPerTID) {
			row.Status = "paid"
		}
		row.Sequence = sequence
		switch {
		case s.Merged:
			s.Amount, s.TaxFree, s.Fee = 0, 0, 0
		case s.Amount < 0:
			s.Amount, s.TaxFree, s.Fee = -s.Amount, -s.TaxFree, -s.Fee // a cancel's sums have no sign
		}
		row.SaleVAT, row.Fee, row.Net = (s.Amount-s.TaxFree+5)/11, s.Fee, object{"krw": s.Payout(), "usd": 0}
		return row
	})
}
