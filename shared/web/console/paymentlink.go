package console

import (
	"context"

	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
)

// An order's checkout address is a credential. It is shown only in the body of the response to the form, so that each
// showing is logged, and it is never put in a URL.

type paymentLinkData struct {
	*payment.Order
	URL string
	// NoButtons is true if the hosted checkout has no way to pay for this order at the moment.
	NoButtons bool
}

func (c *Console) revealPaymentLink(ctx context.Context, req *request) (page, error) {
	order, err := c.Checkout.RevealLink(ctx, req.by, req.PathValue("orderNo"))
	if err != nil {
		return c.orderPageWith(ctx, req, err)
	}
	offers, err := c.Checkout.Offers(ctx, order)
	d := paymentLinkData{Order: order, URL: checkout.URL(c.stackURL(), order), NoButtons: len(offers) == 0}
	return page{template: "payment-link", Section: "orders", Title: req.t("결제 링크", "Payment link"), Data: d, Address: orderPath(order)}, err
}
