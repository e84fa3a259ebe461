package console

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/support"
)

type searchData struct {
	support.Found
	Notice *notice
	// Fields lists the labels of the fields that were searched.
	Fields   string
	From, To string
	IsAmount bool
	// Rest has a link to the full list, for each field that has more matches than the page shows.
	Rest map[orders.Field]string
}

func (c *Console) search(ctx context.Context, req *request) (page, error) {
	if typed.Plain(req.query("q")) == "" {
		return c.redirect("/orders")
	}
	if p, found, err := c.findBilling(ctx, req); found || err != nil {
		return p, err
	}
	d := &searchData{From: req.query("from"), To: req.query("to"), Rest: map[orders.Field]string{}}
	p := page{template: "search", Section: "orders", Title: req.t("검색", "Search"), Data: d}
	span, fault := c.spanOf(req)
	span.Cursor = ""
	if d.Notice = fault; fault != nil {
		d.IsAmount, p.status = true, http.StatusBadRequest
		return p, nil
	}
	var err error
	if d.Found, err = c.Support.Find(ctx, req.by, req.query("q"), span); err != nil {
		return p, err
	}
	if len(d.Matches) == 1 && d.Matches[0].Field.IdentifiesOrder() {
		return c.redirect(orderPath(d.Matches[0].Order))
	}
	if len(d.Matches) == 0 {
		if p, found, err := c.findSubscriber(ctx, req, d.Text); found || err != nil {
			return p, err
		}
	}

	if d.Day != "" {
		d.From, d.To = d.Day, d.Day
	}
	var fields []string
	for _, field := range d.Searched {
		fields = append(fields, req.word(field))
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

// findBilling handles a search for a subscription's or a card's id. If the record exists, it redirects to the
// subscription's page or to the page of the card's customer.
func (c *Console) findBilling(ctx context.Context, req *request) (p page, found bool, err error) {
	_, isPeriod := billing.ReadPeriodReference(typed.Fold(req.query("q")))
	switch id := billing.ReadID(typed.ID(req.query("q"))); {
	case isPeriod: // the search of orders finds it
	case strings.HasPrefix(id, billing.SubscriptionPrefix):
		if _, err = c.Billing.Subscription(ctx, req.by, actor.Viewer, id); err == nil {
			p, err = c.redirect(subscriptionPath(id))
		}
	case id != "":
		var card *billing.Card
		if card, err = c.Billing.Card(ctx, req.by, id); err == nil {
			p, err = c.redirect("/customer", "id", card.CustomerID)
		}
	}
	if apperr.CodeOf(err) == apperr.CodeNotFound {
		return p, false, nil
	}
	return p, p.location != "", err
}

// findSubscriber handles a search that matched no order. The text may be a subscription's reference, or the
// id of a customer who has a card or a subscription, but no order.
func (c *Console) findSubscriber(ctx context.Context, req *request, text string) (p page, found bool, err error) {
	subscriptions, _, err := c.Billing.ListSubscriptions(ctx, req.by, autopay.SubscriptionFilter{Reference: &text}, engine.Span{})
	if apperr.CodeOf(err) == apperr.CodeInvalidRequest {
		return p, false, nil // the text is too long for a reference or a customer id
	} else if err != nil {
		return p, false, err
	}
	if len(subscriptions) > 0 {
		p, err = c.redirect(subscriptionPath(subscriptions[0].SubscriptionID))
		return p, true, err
	}
	cards, _, err := c.Billing.ListCards(ctx, req.by, text, engine.Span{Limit: 1})
	if err == nil && len(cards) == 0 {
		subscriptions, _, err = c.Billing.ListSubscriptions(ctx, req.by, autopay.SubscriptionFilter{CustomerID: &text}, engine.Span{Limit: 1})
	}
	if err != nil || len(cards)+len(subscriptions) == 0 {
		return p, false, err
	}
	p, err = c.redirect("/customer", "id", text)
	return p, true, err
}
