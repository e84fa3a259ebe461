package console

import (
	"context"
	"strings"

	"hanbeon/shared/actor"
	"hanbeon/shared/billing"
	"hanbeon/shared/customers"
	"hanbeon/shared/orders"
	"hanbeon/shared/payment"
	"hanbeon/shared/typed"
)

type customerData struct {
	ID            string
	Subscriptions []*billing.Subscription
	Cards         []*billing.Card
	Orders        []*payment.Order
	Next          string
}

func (c *Console) customer(ctx context.Context, v *visit) (page, error) {
	span, _ := c.spanOf(v) // the page has no dates to enter
	d, newest := customerData{ID: v.query("id")}, orders.Span{Limit: pageSize}
	err := c.Together(
		func() error {
			found, err := c.Support.ByCustomer(ctx, v.by, d.ID, span)
			d.Orders, d.Next = found.Orders, c.nextPage(v, found.Next)
			return err
		},
		func() (err error) {
			d.Subscriptions, _, err = c.Subscriptions.ListSubscriptions(ctx, v.by, customers.Filter{CustomerID: &d.ID}, newest)
			return err
		},
		func() (err error) {
			d.Cards, _, err = c.Subscriptions.CardsOf(ctx, v.by, d.ID, newest)
			return err
		},
	)
	return page{template: "customer", Section: "orders", Title: v.t("고객", "Customer"), Data: d}, err
}

// findBilling leads to the page of the subscription or the card whose id was searched for, if there is one.
func (c *Console) findBilling(ctx context.Context, v *visit) (p page, found bool, err error) {
	switch id := billing.ReadID(typed.ID(v.query("q"))); {
	case strings.HasPrefix(id, billing.SubscriptionPrefix):
		if _, err = c.Subscriptions.Subscription(ctx, v.by, actor.Viewer, id); err == nil {
			p, err = c.redirect(subscriptionPath(id))
		}
	case id != "":
		var card *billing.Card
		if card, err = c.Subscriptions.Card(ctx, v.by, id); err == nil {
			p, err = c.redirect("/customer", "id", card.CustomerID)
		}
	}
	if payment.CodeOf(err) == payment.CodeNotFound {
		return p, false, nil
	}
	return p, p.location != "", err
}
