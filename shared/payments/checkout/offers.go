package checkout

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// URL returns the address of an order's hosted checkout. It holds the checkout token, so it must not be logged.
func URL(baseURL string, order *payment.Order) string {
	return strings.Join([]string{baseURL, "checkout", order.OrderNo, order.CheckoutToken}, "/")
}

// Offer is one button of the hosted checkout.
type Offer struct {
	Method payment.Method
	// Gateways can open the method's window, the best first. There is at least one, and none is paused.
	Gateways []payment.GatewayName
	// WithEscrow lists those of Gateways at which the buyer may choose escrow.
	WithEscrow []payment.GatewayName
}

// Offers returns the ways to pay that the hosted checkout shows for the order, in the order of their buttons. A
// method is left out if the shop has no contract for it, if the order cannot be paid by it, or if all of its
// gateways are paused. So the list can be empty. The order's status is not looked at.
func (c Checkout) Offers(ctx context.Context, order *payment.Order) (offers []Offer, _ error) {
	r := c.router()
	for _, method := range r.wantedMethods(order) {
		drivers, err := r.offering(ctx, order, method)
		if err != nil {
			continue
		}
		ranked, err := r.rank(ctx, drivers)
		if err != nil {
			return nil, err
		}
		offer := Offer{Method: method, Gateways: ranked}
		for _, name := range ranked {
			if r.Gateways.Contracts.OffersEscrow(method, name) {
				offer.WithEscrow = append(offer.WithEscrow, name)
			}
		}
		if len(ranked) > 0 {
			offers = append(offers, offer)
		}
	}
	if len(offers) == 0 {
		// Keys that could not be read must not look like a shop that offers nothing.
		if err := r.checkPayable(ctx, order); !apperr.IsPublic(err) {
			return nil, err
		}
	}
	return offers, nil
}

// wantedMethods returns the order's own methods, or else all that the shop has contracts for.
func (r router) wantedMethods(order *payment.Order) []payment.Method {
	if len(order.Methods) > 0 {
		return order.Methods
	}
	return r.Gateways.ContractedMethods()
}

// offering returns the gateways at which the hosted checkout can offer the method, paused or not. If there is
// none, the error says why.
func (r router) offering(ctx context.Context, order *payment.Order, method payment.Method) (gateway.Drivers, error) {
	if !slices.Contains(r.Gateways.ContractedMethods(), method) {
		return nil, apperr.Invalidf("%s is not in the setting PAYMENT_METHODS", method)
	}
	drivers, err := r.withKeys(ctx, r.Gateways.ContractedFor(method), method, true)
	if err != nil {
		return nil, err
	}
	return takingOrder(drivers, order, method)
}

// checkPayable returns an error if the hosted checkout would have no button for the order, even with no gateway
// paused.
func (r router) checkPayable(ctx context.Context, order *payment.Order) error {
	var reasons []string
	var fault error
	for _, method := range r.wantedMethods(order) {
		_, err := r.offering(ctx, order, method)
		refusal, ok := errors.AsType[*apperr.Error](err)
		switch {
		case err == nil:
			return nil
		case ok:
			reasons = append(reasons, refusal.Detail)
		default:
			fault = err
		}
	}
	return cmp.Or(fault, apperr.Invalidf("methods has no way to pay that this stack can offer (%s)", strings.Join(reasons, "; ")))
}
