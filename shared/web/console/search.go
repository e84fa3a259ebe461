package console

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/text"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/billing"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/support"
)

type searchData struct {
	support.Found
	Notice *notice
	// Fields lists the labels of the fields that were searched.
	Fields   string
	From, To string
	// Narrowed is the sealed text of the form that narrows the search by dates. It is empty if dates do not apply.
	Narrowed string
	IsAmount bool
	// Links leads to the full list, for each field that has more matches than the page shows.
	Links map[orders.Field]string
}

// longestPaste is above the search's own limit, so that a longer text is still refused, and keeps the URL short.
const longestPaste = 320

// startSearch takes the search box's text from a form, so that it is never in a URL as plain text.
func (c *Console) startSearch(_ context.Context, req *request) (page, error) {
	pasted := text.Truncate(req.PostFormValue("q"), longestPaste)
	if typed.Plain(pasted) == "" {
		return c.redirect("/orders")
	}
	return c.redirect("/search", "s", req.seal(pasted))
}

func (c *Console) search(ctx context.Context, req *request) (page, error) {
	pasted := req.searchText()
	d := &searchData{From: req.query("from"), To: req.query("to"), Narrowed: req.seal(pasted), Links: map[orders.Field]string{}}
	p := page{template: "search", Section: "orders", Title: req.t("검색", "Search"), Data: d}
	span, fault := c.spanOf(req)
	if pasted == "" && req.query("s") != "" {
		fault, d.Narrowed = req.staleLink(), ""
	} else if typed.Plain(pasted) == "" {
		return c.redirect("/orders")
	}
	if d.Notice = fault; fault != nil {
		p.status = http.StatusBadRequest
		return p, nil
	}
	if p, found, err := c.findBilling(ctx, req, pasted); found || err != nil {
		return p, err
	}
	var err error
	if d.Found, err = c.Support.Find(ctx, req.by, pasted, span); err != nil {
		return p, err
	}
	if path := onlyResult(d.Found); path != "" {
		return c.redirect(path)
	}

	var fields []string
	for _, field := range d.Searched {
		fields = append(fields, req.word(field))
	}
	d.Fields, d.IsAmount = strings.Join(fields, ", "), d.Amount != 0
	switch {
	case d.Day != "":
		d.From, d.To, d.Narrowed = d.Day, d.Day, req.seal(d.Amount.Digits())
	case !d.IsAmount && d.From+d.To == "" && !slices.ContainsFunc(d.More, orders.Field.IsBuyers):
		d.Narrowed = ""
	}
	for field, rest := range d.Rest {
		d.Links[field] = c.linkToOrders(req, rest, d.From, d.To)
	}
	p.noExport = len(d.Matches) == 0 || len(d.More) > 0
	return p, nil
}

// onlyResult returns the path of the one order, subscription or customer that a search has named, or "".
func onlyResult(found support.Found) string {
	onlyCustomers := !slices.ContainsFunc(found.Matches, func(m support.Match) bool { return m.Field != orders.FieldCustomer })
	switch members := len(found.Subscriptions) + len(found.Customers); {
	case members == 0 && len(found.Matches) == 1 && found.Matches[0].Field.IdentifiesOrder():
		return orderPath(found.Matches[0].Order)
	case members != 1 || !onlyCustomers:
		return ""
	case len(found.Customers) == 1:
		return withQuery("/customer", "id", found.Customers[0])
	default:
		return subscriptionPath(found.Subscriptions[0].SubscriptionID)
	}
}

// findBilling handles a search for a subscription's or a card's id. If the record exists, it redirects to the
// subscription's page or to the page of the card's customer.
func (c *Console) findBilling(ctx context.Context, req *request, pasted string) (p page, found bool, err error) {
	_, isPeriod := billing.ReadPeriodReference(typed.Fold(pasted))
	switch id := billing.ReadID(typed.ID(pasted)); {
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
