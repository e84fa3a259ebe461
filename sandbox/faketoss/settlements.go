package faketoss

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"time"

	"hanbeon/sandbox/fakepg"
)

func settlements(g *fakepg.Gateway, query url.Values, merchant string) fakepg.Reply {
	const maxSize = 5000
	start, startErr := time.ParseInLocation(time.DateOnly, query.Get("startDate"), fakepg.KST)
	end, endErr := time.ParseInLocation(time.DateOnly, query.Get("endDate"), fakepg.KST)
	page, pageErr := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	size, sizeErr := strconv.Atoi(cmp.Or(query.Get("size"), "100"))
	dateType := cmp.Or(query.Get("dateType"), "soldDate")
	if cmp.Or(startErr, endErr, pageErr, sizeErr) != nil || page < 1 || size < 1 || size > maxSize || dateType != "soldDate" && dateType != "paidOutDate" {
		return fail("INVALID_REQUEST")
	}
	listed := slices.DeleteFunc(g.Settlements(), func(s fakepg.Settlement) bool {
		day := s.SoldOn
		if dateType == "paidOutDate" {
			day = s.PaidOutOn
		}
		return s.Merchant != merchant || day.Before(start) || day.After(end)
	})
	rows := []object{}
	for i := (page - 1) * size; i < min(page*size, len(listed)); i++ {
		rows = append(rows, settlementObject(g, listed[i]))
	}
	return g.OK(rows)
}

func settlementObject(g *fakepg.Gateway, s fakepg.Settlement) object {
	p, _ := g.Payment(s.Key)
	row := object{
		"mId": "hanbeon", "paymentKey": s.Key, "transactionKey": s.ID, "orderId": s.OrderID, "currency": "KRW", "method": cmp.Or(methodNames[s.Method], "카드"),
		"amount": s.Amount, "fee": s.Fee, "fees": []object{{"type": "BASE", "fee": s.Fee}}, "interestFee": 0,
		"supplyAmount": s.Fee - s.FeeVAT, "vat": s.FeeVAT, "payOutAmount": s.Payout(),
		"approvedAt": stamp(p.PaidAt), "soldDate": s.SoldOn.Format(time.DateOnly), "paidOutDate": s.PaidOutOn.Format(time.DateOnly), "cancel": nil,
	}
	if s.Kind == fakepg.Cancel {
		row["cancel"] = object{"transactionKey": s.ID, "cancelAmount": -s.Amount, "canceledAt": stamp(s.At)}
	}
	if g.Has(OldAPIVersion) {
		delete(row, "fee")
		row["fees"] = []object{{"type": "BASE", "fee": strconv.FormatInt(s.Fee, 10)}}
	}
	return row
}
