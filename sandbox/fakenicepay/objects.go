package fakenicepay

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"hanbeon/sandbox/fakepg"
)

type paymentObject struct {
	Code         string         `json:"resultCode"`
	Message      string         `json:"resultMsg"`
	TID          string         `json:"tid"`
	CancelledTID *string        `json:"cancelledTid"`
	OrderID      string         `json:"orderId"`
	Status       string         `json:"status"`
	Amount       int64          `json:"amount"`
	Balance      int64          `json:"balanceAmt"`
	Currency     string         `json:"currency"`
	Method       string         `json:"payMethod"`
	PaidAt       string         `json:"paidAt"`
	EDIDate      string         `json:"ediDate"`
	Signature    string         `json:"signature"`
	ReceiptURL   string         `json:"receiptUrl"`
	Account      *accountObject `json:"vbank"`
	Cancels      []cancelObject `json:"cancels"`
}

type accountObject struct {
	BankCode string `json:"vbankCode"`
	BankName string `json:"vbankName"`
	Number   string `json:"vbankNumber"`
	Expires  string `json:"vbankExpDate"`
}

type cancelObject struct {
	TID    string `json:"tid"`
	Amount int64  `json:"amount"`
	At     string `json:"cancelledAt"`
	Reason string `json:"reason"`
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return "0"
	}
	return t.In(fakepg.KST).Format("2006-01-02T15:04:05.000-0700")
}

// cancelOf shows a cancel. One in full has the payment's own tid, and none
// shows the reason or the id that it was sent with.
func cancelOf(p fakepg.Payment, e fakepg.Entry) cancelObject {
	c := cancelObject{TID: e.ID, Amount: cmp.Or(-e.Amount, p.Amount), At: stamp(e.At), Reason: "고객요청"}
	if c.Amount == p.Amount {
		c.TID = p.Key
	}
	return c
}

func show(p fakepg.Payment, now time.Time) paymentObject {
	// paidAt is filled as soon as an account is issued.
	o := paymentObject{
		Code: "0000", Message: "정상 처리되었습니다.", TID: p.Key, OrderID: p.OrderID, Amount: p.Amount, Balance: p.Amount, Currency: "KRW",
		Method: "card", PaidAt: stamp(cmp.Or(p.PaidAt, p.ApprovedAt)), EDIDate: stamp(now), ReceiptURL: "https://receipts.example/issue?TID=" + p.Key,
	}
	o.Signature = sign(o.TID, strconv.FormatInt(o.Amount, 10), o.EDIDate)
	switch {
	case p.Status == fakepg.Declined:
		o.Status = "failed"
	case p.Status == fakepg.Authenticated || p.Status == fakepg.Waiting:
		o.Status = "ready"
	case len(p.Cancels) == 0:
		o.Status = "paid"
	case p.Balance == 0:
		o.Status, o.Balance = "cancelled", 0
	default:
		o.Status, o.Balance = "partialCancelled", p.Balance
	}
	if !p.DueAt.IsZero() {
		o.Method, o.Account = "vbank", &accountObject{BankCode: "020", BankName: "우리은행", Number: "T" + p.Key[3:14], Expires: stamp(p.DueAt)}
	}
	for _, e := range p.Cancels {
		o.Cancels = append(o.Cancels, cancelOf(p, e))
	}
	return o
}

// Webhooks implements [fakepg.Face]. No event is documented for an undone deposit.
func (Face) Webhooks(g *fakepg.Gateway, p fakepg.Payment, e fakepg.Entry) []fakepg.Webhook {
	if e.Kind == fakepg.DepositReversal {
		return nil
	}
	return []fakepg.Webhook{{Header: http.Header{}, Body: fakepg.JSON(0, show(p, g.Now())).Body}}
}

type transactionObject struct {
	Sequence    int    `json:"sequence"`
	OriginalTID string `json:"originalTid"`
	TID         string `json:"tid"`
	OrderID     string `json:"orderId"`
	Amount      int64  `json:"amount"`
	Status      string `json:"transactionStatus"`
	At          string `json:"transactionAt"`
}

type transactionPage struct {
	Code       string `json:"resultCode"`
	Pagination struct {
		HasMore bool `json:"hasMore"`
		Next    int  `json:"nextSequence"`
	} `json:"pagination"`
	Rows []transactionObject `json:"transactions"`
}

func list(g *fakepg.Gateway, query url.Values) fakepg.Reply {
	const maxLimit = 500
	day, dayErr := time.ParseInLocation("20060102", query.Get("date"), fakepg.KST)
	first, firstErr := strconv.Atoi(cmp.Or(query.Get("startingSequence"), "1"))
	limit, limitErr := strconv.Atoi(cmp.Or(query.Get("limit"), "100"))
	if dayErr != nil || firstErr != nil || limitErr != nil || first < 1 || limit < 1 || limit > maxLimit {
		return fail("U100")
	}
	next := day.AddDate(0, 0, 1)
	entries := slices.DeleteFunc(g.Entries(""), func(e fakepg.Entry) bool {
		return e.At.Before(day) || !e.At.Before(next) || e.Kind == fakepg.Issue || e.Kind == fakepg.DepositReversal
	})
	page := transactionPage{Code: "0000", Rows: []transactionObject{}}
	page.Pagination.HasMore, page.Pagination.Next = first+limit <= len(entries), first+limit
	for i := first - 1; i < min(first-1+limit, len(entries)); i++ {
		e := entries[i]
		row := transactionObject{Sequence: i + 1, OriginalTID: e.Key, TID: e.Key, OrderID: e.OrderID, Amount: e.Amount, Status: "paid"}
		if e.Amount <= 0 {
			p, _ := g.Payment(e.Key)
			c := cancelOf(p, e)
			if row.TID, row.Amount, row.Status = c.TID, c.Amount, "partialCancelled"; c.TID == e.Key {
				row.Status = "cancelled"
			}
		}
		if g.Has(ListsDatesOnly) {
			e.At = day
		}
		row.At = e.At.In(fakepg.KST).Format("2006-01-02T15:04:05")
		page.Rows = append(page.Rows, row)
	}
	return fakepg.JSON(http.StatusOK, page)
}
