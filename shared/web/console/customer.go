package console

import (
	"context"

	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

type customerData struct {
	ID            string
	Subscriptions []*billing.Subscription
	Cards         []*billing.Card
	Orders        []*payment.Order
	Notice        *notice
	Use           cardUse

	SubscriptionPages, CardPages, OrderPages listPages
}

// OpenCases returns the open cases of the customer's subscriptions and cards.
func (d customerData) OpenCases() []openCase {
	var open []support.OpenCase
	for _, s := range d.Subscriptions {
		open = append(open, support.OpenCasesOf(s)...)
	}
	for _, card := range d.Cards {
		open = append(open, support.OpenCasesOf(card)...)
	}
	return openCases(open)
}

// showCustomer shows three lists, each with a cursor of its own.
func (c *Console) showCustomer(ctx context.Context, req *request) (page, error) {
	d := customerData{ID: req.query("id")}
	span := func(cursor string) engine.Span { return engine.Span{Cursor: req.cursor(cursor), Limit: pageSize} }
	err := c.RunConcurrently(
		func() error {
			found, err := c.Support.ByCustomer(ctx, req.by, d.ID, span("cursor"))
			d.Orders, d.OrderPages = found.Orders, c.pagesOf(req, "cursor", found.Next, "orders")
			return err
		},
		func() error {
			found, next, err := c.Billing.ListSubscriptions(ctx, req.by, autopay.SubscriptionFilter{CustomerID: &d.ID}, span("subscriptions"))
			d.Subscriptions, d.SubscriptionPages = found, c.pagesOf(req, "subscriptions", next, "subscriptions")
			return err
		},
		func() error {
			found, next, err := c.Billing.ListCards(ctx, req.by, d.ID, span("cards"))
			d.Cards, d.CardPages = found, c.pagesOf(req, "cards", next, "cards")
			return err
		},
		func() (err error) { d.Use, err = c.readCardUse(ctx, req, d.ID); return err },
		func() error {
			// The card may be on another page of the list.
			if card, err := c.Billing.Card(ctx, req.by, req.query("deleted")); err == nil && card.CustomerID == d.ID {
				d.Notice = deletedNotice(req.language, card)
			}
			return nil
		},
	)
	return page{template: "customer", Section: "orders", Title: req.t("고객", "Customer"), Data: d}, err
}

// listPages links to the other pages of one list, on a page that has several lists.
type listPages struct{ First, Next string }

// pagesOf returns a list's links. name is the query parameter of its cursor, and anchor is the id of its section.
func (c *Console) pagesOf(req *request, name, next, anchor string) (pages listPages) {
	if req.cursor(name) != "" {
		pages.First = c.pageAt(req, name, "") + "#" + anchor
	}
	if next != "" {
		pages.Next = c.pageAt(req, name, next) + "#" + anchor
	}
	return pages
}
