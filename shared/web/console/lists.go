package console

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"hanbeon/shared/base/money"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

const (
	pageSize  = 50
	maxCursor = 200
)

// spanOf reads a list's time range and cursor from the query. It returns a notice if the range is invalid.
func (c *Console) spanOf(req *request) (engine.Span, *notice) {
	period, err := typed.Range(req.query("from"), req.query("to"), c.Host.Now())
	span := engine.Span{From: period.Start, To: period.End, Cursor: req.cursor("cursor"), Limit: pageSize}
	if err != nil {
		return span, &notice{Tone: bad, Text: req.t("기간을 읽을 수 없거나 시작이 끝보다 늦습니다. 2026-12-31, 2026-12, 2026-12-31 23:00, 오늘처럼 입력하세요.",
			"The range cannot be read, or starts after it ends. Write it as 2026-12-31, 2026-12, 2026-12-31 23:00 or today.")}
	}
	return span, nil
}

// nextPage returns the link to a list's next page, or "" on the last page.
func (c *Console) nextPage(req *request, cursor string) string {
	if cursor == "" {
		return ""
	}
	return c.pageAt(req, "cursor", cursor)
}

// cursor returns the cursor in that query parameter, or "" if it cannot be one.
func (req *request) cursor(name string) string {
	if cursor := req.query(name); len(cursor) <= maxCursor && utf8.ValidString(cursor) {
		return cursor
	}
	return ""
}

// pageAt returns the link to the present page with another value of one query parameter. It leaves out the parameters
// that report an action.
func (c *Console) pageAt(req *request, name, value string) string {
	query, path := req.URL.Query(), req.URL.Path
	if id := req.PathValue("subscriptionId"); id != "" {
		path = subscriptionPath(id) // the subscription's page also answers a change that was refused
	}
	for _, dropped := range []string{name, "done", "retry", "deleted"} {
		query.Del(dropped)
	}
	if value != "" {
		query.Set(name, value)
	}
	return strings.TrimSuffix(c.root+path+"?"+query.Encode(), "?")
}

type ordersData struct {
	Status                     payment.OrderStatus
	Statuses                   []payment.OrderStatus
	From, To, Amount, Approval string
	ByPaid                     bool

	Notice *notice
	Orders []*payment.Order
	Next   string
}

func (c *Console) listOrders(ctx context.Context, req *request) (page, error) {
	d := &ordersData{
		Status: payment.OrderStatus(req.query("status")), Statuses: payment.OrderStatuses(), From: req.query("from"), To: req.query("to"),
		Amount: typed.ID(req.query("amount")), Approval: req.query("approval"), ByPaid: req.query("by") == "paid",
	}
	p := page{template: "orders", Section: "orders", Title: req.t("주문", "Orders"), Data: d}
	span, fault := c.spanOf(req)
	amount, _ := typed.Won(d.Amount)
	if d.Amount != "" && money.CheckAmounts(amount, 0) != nil {
		fault = &notice{Tone: bad, Text: req.t("금액은 15,000처럼 원 단위 숫자로 입력하세요.", "Write the amount in whole won, such as 15,000.")}
	}
	if d.Notice = fault; fault != nil {
		p.status = http.StatusBadRequest
		return p, nil
	}

	var found support.Page
	var err error
	switch {
	case d.Approval != "":
		found, err = c.Support.ByApproval(ctx, req.by, d.Approval, span)
	case d.Amount != "":
		found, err = c.Support.ByAmount(ctx, req.by, amount, span)
		found.Orders = slices.DeleteFunc(found.Orders, func(o *payment.Order) bool { return d.Status != "" && o.Status() != d.Status })
	case d.ByPaid:
		found, err = c.Support.ListOrders(ctx, req.by, support.OrderFilter{By: support.ByPaidAt, Status: d.Status}, span)
	default:
		found, err = c.Support.ByStatus(ctx, req.by, d.Status, span)
	}
	d.Orders, d.Next = found.Orders, c.nextPage(req, found.Next)
	return p, err
}
