package ordersfn

import (
	"context"
	"net/http"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func orderReply(outcome orders.Outcome, err error) (httpapi.Response, error) {
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.ReplyOrReplay(http.StatusOK, wire.FromOrder(outcome.Order), outcome.Replayed)
}

// seconds converts an optional number of seconds to a duration.
func seconds(given *wire.Whole, otherwise time.Duration) time.Duration {
	if given == nil {
		return otherwise
	}
	// Clamp before multiplying, so that a huge number cannot overflow into a valid duration.
	return time.Duration(min(max(*given, -1), 1<<32)) * time.Second
}

func (a *API) createOrder(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.CreateOrder
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	terms := payment.Terms{
		Reference: body.Reference, CustomerID: body.CustomerID, Name: body.Name, Amount: money.Won(body.Amount), TaxFree: money.Won(body.TaxFree),
		Lifetime: seconds(body.ExpiresIn, payment.DefaultLifetime), DepositWithin: seconds(body.DepositWithin, payment.DefaultDepositWithin),
		ReturnURL: body.ReturnURL, Metadata: body.Metadata, Methods: body.Methods, Buyer: a.Checkout.Conceal(ctx, payment.Contact(body.Buyer)),
	}
	outcome, err := a.Checkout.CreateOrder(ctx, r.Actor, terms)
	if err != nil {
		return httpapi.Response{}, err
	}
	r.Subject = outcome.Order.OrderNo
	order := wire.FromOrder(outcome.Order)
	order.CheckoutToken, order.CheckoutURL = outcome.Order.CheckoutToken, checkout.URL(r.BaseURL(a.PublicURL), outcome.Order)
	return httpapi.ReplyOrReplay(http.StatusCreated, order, outcome.Replayed)
}

func (a *API) getOrder(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	order, err := a.Support.Orders.ReadAndExpire(ctx, r.Actor, actor.Viewer, r.Path("orderNo"))
	return orderReply(orders.Outcome{Order: order}, err)
}

func (a *API) closeOrder(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return orderReply(a.Checkout.CloseOrder(ctx, r.Actor, r.Path("orderNo")))
}

func (a *API) sync(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	order, err := a.Support.Sync(ctx, r.Actor, r.Path("orderNo"))
	return orderReply(orders.Outcome{Order: order}, err)
}

func (a *API) refund(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.CreateRefund
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	req := payment.RefundRequest{
		RefundID: body.RefundID, Amount: money.Won(body.Amount), TaxFree: (*money.Won)(body.TaxFree),
		Reason: body.Reason, Operator: body.Operator, Manual: body.Manual, ExpectedRefunded: (*money.Won)(body.ExpectedRefunded),
	}
	if account := body.Account; account != nil {
		req.Account = payment.NewBankAccount(account.Bank, account.Number, account.Holder)
	}
	outcome, err := a.Refunds.Refund(ctx, r.Actor, r.Path("orderNo"), req)
	if err != nil {
		return httpapi.Response{}.Replayed(outcome.Replayed), err
	}
	return httpapi.ReplyOrReplay(http.StatusOK, wire.FromRefund(outcome.Order.Refund(req.RefundID)), outcome.Replayed)
}

func (a *API) takeBackRefund(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.TakeBack
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	return orderReply(a.Refunds.TakeBack(ctx, r.Actor, r.Path("orderNo"), payment.TakeBack(body)))
}

func (a *API) registerDelivery(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.RegisterDelivery
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	return orderReply(a.Deliveries.Register(ctx, r.Actor, r.Path("orderNo"), body.Courier, body.TrackingNumber))
}
