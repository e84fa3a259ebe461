package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/cmd/hanbeon/match"
	"hanbeon/shared/billing"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

// target is the argument that identifies an order, by any id that the operator has.
type target struct {
	Order string `arg:"" help:"An order number, reference, pgOrderId, payment key or approval number. To change an order, it must match exactly one."`
	ByID  bool   `help:"Take the argument only as an order number, even if another order has it as its reference."`
	remote
}

func orderPath(orderNo string) string { return "/orders/" + url.PathEscape(orderNo) }

// recordPath returns the API's path of an order, a card or a subscription.
func recordPath(id string) string {
	switch {
	case billing.IsCardID(id):
		return "/cards/" + id
	case billing.IsSubscriptionID(id):
		return "/subscriptions/" + id
	default:
		return orderPath(id)
	}
}

func readOrder(ctx context.Context, api client.Client, orderNo string) (order wire.Order, _ error) {
	_, err := api.Do(ctx, http.MethodGet, orderPath(orderNo), nil, &order)
	return order, err
}

// chooser picks one of the records that a text could mean. It is chooseToChange or chooseToShow.
type chooser func(text string, all []match.Candidate) (id string, _ error)

// find returns an API client and the order that choose picks.
func (t target) find(ctx context.Context, c *terminal, choose chooser) (client.Client, wire.Order, error) {
	api, err := t.connect(c)
	if err != nil {
		return api, wire.Order{}, err
	}
	orderNo, err := t.orderNo(ctx, api, choose)
	if err != nil {
		return api, wire.Order{}, err
	}
	order, err := readOrder(ctx, api, orderNo)
	return api, order, err
}

func (t target) orderNo(ctx context.Context, api client.Client, choose chooser) (string, error) {
	if t.ByID {
		if orderNo := strings.TrimSpace(t.Order); payment.ValidOrderNo(orderNo) {
			return orderNo, nil
		}
		return "", notAnID(t.Order)
	}
	found, err := search(ctx, api, url.Values{"q": {t.Order}})
	if err != nil {
		return "", err
	}
	if len(found.Matches) == 0 {
		return "", notFound(found)
	}
	return choose(t.Order, orderCandidates(found, t.Order))
}

func orderCandidates(found wire.Found, text string) (all []match.Candidate) {
	for _, m := range found.Matches {
		all = append(all, match.Order(m.Order, text, m.Field))
	}
	return all
}

func notAnID(text string) error {
	return usageError{fmt.Errorf("--by-id needs an id exactly as hanbeon prints it, unlike %q", text)}
}

// post posts to one of the order's routes, and shows the order that comes back.
func (t target) post(ctx context.Context, c *terminal, api client.Client, path string, body any) error {
	var after wire.Order
	if _, err := api.Do(ctx, http.MethodPost, path, body, &after); err != nil {
		return err
	}
	if t.JSON {
		return printJSON(c.out, after)
	}
	printOrder(c.out, after)
	return nil
}
