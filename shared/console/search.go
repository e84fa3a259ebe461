package console

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"hanbeon/shared/orders"
	"hanbeon/shared/support"
	"hanbeon/shared/typed"
)

type searchData struct {
	support.Found
	Notice *notice
	// Fields names all that was searched.
	Fields   string
	From, To string
	IsAmount bool
	// Rest links to the whole list of each field that has more.
	Rest map[orders.Field]string
}

func (c *Console) search(ctx context.Context, v *visit) (page, error) {
	if typed.Plain(v.query("q")) == "" {
		return c.redirect("/orders")
	}
	if p, found, err := c.findBilling(ctx, v); found || err != nil {
		return p, err
	}
	d := &searchData{From: v.query("from"), To: v.query("to"), Rest: map[orders.Field]string{}}
	p := page{template: "search", Section: "orders", Title: v.t("검색", "Search"), Data: d}
	span, fault := c.spanOf(v)
	span.Cursor = ""
	if d.Notice = fault; fault != nil {
		d.IsAmount, p.status = true, http.StatusBadRequest
		return p, nil
	}
	var err error
	if d.Found, err = c.Support.Find(ctx, v.by, v.query("q"), span); err != nil {
		return p, err
	}
	if len(d.Matches) == 1 && d.Matches[0].Field.NamesOrder() {
		return c.redirect(orderPath(d.Matches[0].Order))
	}
	if len(d.Matches) == 0 {
		// A customer who has saved a card may have no order yet.
		if cards, _, err := c.Subscriptions.CardsOf(ctx, v.by, d.Text, orders.Span{Limit: 1}); err == nil && len(cards) > 0 {
			return c.redirect("/customer", "id", d.Text)
		}
	}

	if d.Day != "" {
		d.From, d.To = d.Day, d.Day
	}
	var fields []string
	for _, field := range d.Searched {
		fields = append(fields, v.word(field))
	}
	d.Fields, d.IsAmount = strings.Join(fields, ", "), slices.Contains(d.Searched, orders.FieldAmount)
	for _, m := range d.Matches {
		if !slices.Contains(d.More, m.Field) {
			continue
		}
		switch m.Field {
		case orders.FieldCustomer:
			d.Rest[m.Field] = c.link("/customer", "id", m.Order.CustomerID)
		case orders.FieldApproval:
			d.Rest[m.Field] = c.link("/orders", "approval", d.Text)
		case orders.FieldAmount:
			d.Rest[m.Field] = c.link("/orders", "amount", m.Order.Amount.Grouped(), "from", d.From, "to", d.To)
		default:
		}
	}
	return p, nil
}
