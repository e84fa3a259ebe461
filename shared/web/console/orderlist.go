package console

import (
	"cmp"
	"context"
	"net/http"

	"hanbeon/shared/base/money"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

// orderTimes has the values of the list's "by" parameter.
var orderTimes = map[string]support.OrderTime{
	"": support.ByDefault, "created": support.ByCreatedAt, "paid": support.ByPaidAt, "refunded": support.ByRefundedAt, "failed": support.ByFailedAt,
}

type ordersData struct {
	support.OrderFilter
	Statuses []payment.OrderStatus
	// From, To, TypedAmount and Basis are the parameters from, to, amount and by, as they were given.
	From, To, TypedAmount, Basis string
	// LookupParameter and LookupValue carry the filter's lookup through the form.
	LookupParameter, LookupValue string

	Notice *notice
	Orders []*payment.Order
	Next   string
}

// linkToOrders returns the link to the list of the orders that a search has found by an amount or a lookup.
func (c *Console) linkToOrders(req *request, filter support.OrderFilter, from, to string) string {
	switch {
	case filter.Amount != nil:
		return c.link("/orders", "amount", filter.Amount.Grouped(), "from", from, "to", to)
	case filter.Field == orders.FieldApproval:
		return c.link("/orders", "approval", filter.Value)
	case filter.Field == orders.FieldAccount:
		return c.link("/orders", "account", req.seal(filter.Value))
	default:
		return c.link("/orders", "buyer", req.seal(filter.Value), "from", from, "to", to)
	}
}

// readOrderFilter reads the list's query. The result has a notice if the query is invalid.
func readOrderFilter(req *request) *ordersData {
	d := &ordersData{Statuses: payment.OrderStatuses(), From: req.query("from"), To: req.query("to"), TypedAmount: typed.ID(req.query("amount")), Basis: req.query("by")}
	var known bool
	if d.By, known = orderTimes[d.Basis]; !known {
		d.By = support.OrderTime(d.Basis) // the list refuses what it does not know
	}
	d.Status = payment.OrderStatus(req.query("status"))
	switch {
	case req.query("buyer") != "":
		d.LookupParameter, d.Lookup = "buyer", support.Lookup{Field: orders.FieldBuyerName, Value: req.sealed("buyer")}
	case req.query("account") != "":
		d.LookupParameter, d.Lookup = "account", support.Lookup{Field: orders.FieldAccount, Value: req.sealed("account")}
	case req.query("approval") != "":
		d.LookupParameter, d.Lookup = "approval", support.Lookup{Field: orders.FieldApproval, Value: req.query("approval")}
	}
	d.LookupValue = req.query(d.LookupParameter)
	if d.Field != "" && d.Value == "" { // another sign-in sealed the value
		d.Notice, d.LookupParameter = req.staleLink(), ""
	}
	if d.TypedAmount != "" {
		amount, _ := typed.Won(d.TypedAmount)
		d.Amount = &amount
		if money.CheckAmounts(amount, 0) != nil {
			d.Notice = &notice{Tone: bad, Text: req.t("금액은 15,000처럼 원 단위 숫자로 입력하세요.", "Write the amount in whole won, such as 15,000.")}
		}
	}
	return d
}

func (c *Console) listOrders(ctx context.Context, req *request) (page, error) {
	d := readOrderFilter(req)
	p := page{template: "orders", Section: "orders", Title: req.t("주문", "Orders"), Data: d}
	span, fault := c.spanOf(req)
	if d.Notice = cmp.Or(d.Notice, fault); d.Notice != nil {
		p.status = http.StatusBadRequest
		return p, nil
	}
	found, err := c.Support.ListOrders(ctx, req.by, d.OrderFilter, span)
	d.Orders, d.Next = found.Orders, c.nextPage(req, found.Next)
	return p, err
}
