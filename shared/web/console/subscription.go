package console

import (
	"context"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

func subscriptionPath(id string) string { return "/subscriptions/" + id }

type subscriptionsData struct {
	Status        billing.Status
	Statuses      []billing.Status
	Subscriptions []*billing.Subscription
	Next          string
}

func (c *Console) listSubscriptions(ctx context.Context, req *request) (page, error) {
	span, _ := c.spanOf(req) // the page has no dates to enter
	d := subscriptionsData{Status: billing.Status(req.query("status")), Statuses: billing.Statuses()}
	found, next, err := c.Billing.ListSubscriptions(ctx, req.by, autopay.SubscriptionFilter{Status: d.Status}, span)
	d.Subscriptions, d.Next = found, c.nextPage(req, next)
	return page{template: "subscriptions", Section: "subscriptions", Title: req.t("정기결제", "Subscriptions"), Data: d}, err
}

// membership is a subscription with its card, at one moment.
type membership struct {
	*billing.Subscription
	// Card is nil until a hosted join has its card.
	Card *billing.Card
	at   clock.Moment
}

func (c *Console) readMembership(ctx context.Context, req *request, id string) (m membership, err error) {
	m.at = c.Moment()
	if m.Subscription, err = c.Billing.Subscription(ctx, req.by, actor.Viewer, id); err == nil && m.CardID != "" {
		m.Card, err = c.Billing.Card(ctx, req.by, m.CardID)
	}
	return m, err
}

// canCharge reads the card itself, because a subscription learns of its card's deletion a moment later.
func (m membership) canCharge() bool { return m.Card != nil && m.Card.Status == billing.CardActive }

// hasTimeLeft reports whether the member has, or may soon have, paid or free time left. A cancel can then wait for the
// end of that time.
func (m membership) hasTimeLeft() bool {
	return m.Renewal.OpenCharge != "" || m.at.Now.Before(m.ServedUntil())
}

// NextAmount is the amount of the next charge.
func (m membership) NextAmount() money.Won { return m.ExpectedAmount(m.at) }

// Revision is the value that a form sends back, so that its change is refused if the subscription has changed.
func (m membership) Revision() string { return m.Subscription.Revision(m.at.Now) }

type subscriptionData struct {
	membership
	Notice *notice
	// Open has the open cases of the subscription and of its card.
	Open []openCase
	// Outlook says what happens next.
	Outlook []notice
	// Changes are those that the subscription's state allows.
	Changes   []*change
	CanResend bool
	Periods   periodPage
	History   historyPage
}

func (c *Console) subscriptionPage(ctx context.Context, req *request) (page, *subscriptionData, error) {
	m, err := c.readMembership(ctx, req, req.PathValue("subscriptionId"))
	if err != nil {
		return page{}, nil, err
	}
	d := &subscriptionData{membership: m, Outlook: outlookOf(req.language, m), CanResend: c.Post != nil && m.Sequence > 0}
	var orders []*payment.Order
	var stored storedHistory
	err = c.RunConcurrently(
		func() (err error) { orders, err = c.ordersOf(ctx, m.Subscription); return err },
		func() (err error) {
			stored, err = c.readHistory(ctx, m.SubscriptionID, req.query("history"))
			return err
		},
	)
	if err != nil {
		return page{}, nil, err
	}
	d.Periods, d.History = c.pageOfPeriods(req, m.Subscription, orders), c.pageOfHistory(req, m.Subscription, stored, orders)
	d.Notice = doneNotice(req, m, orders)

	open := support.OpenCasesOf(m.Subscription)
	if m.Card != nil {
		open = append(open, support.OpenCasesOf(m.Card)...)
	}
	d.Open = openCases(open)
	for _, each := range changes {
		if each.refusal(req.language, m) == "" {
			d.Changes = append(d.Changes, each)
		}
	}
	return page{
		template: "subscription", Section: "subscriptions", Title: m.Name, Data: d,
		AutoRefresh: m.Renewal.OpenCharge != "" || m.ChargeDue(m.at.Now),
	}, d, nil
}

func (c *Console) resendSubscriptionEvents(ctx context.Context, req *request) (page, error) {
	id := req.PathValue("subscriptionId")
	if _, err := c.Billing.ResendSubscriptionEvents(ctx, req.by, id, 0); err != nil {
		return page{}, err
	}
	return c.redirect(subscriptionPath(id), "done", "resend")
}

// ordersOf returns the orders of the periods that the subscription remembers, oldest first. Their number is limited.
func (c *Console) ordersOf(ctx context.Context, s *billing.Subscription) ([]*payment.Order, error) {
	var orderNos []string
	for _, p := range s.Periods {
		orderNos = append(orderNos, p.OrderNo)
	}
	return c.Support.Orders.GetAll(ctx, orderNos)
}

func findOrder(orders []*payment.Order, orderNo string) *payment.Order {
	if i := slices.IndexFunc(orders, func(o *payment.Order) bool { return o.OrderNo == orderNo }); i >= 0 {
		return orders[i]
	}
	return nil
}
