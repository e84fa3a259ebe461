package confirmfn

import (
	"context"
	"net/http"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/returnpage"
)

// returnPage changes nothing, because a browser's prefetch or a link scanner must not move money. The page's
// script sends the confirm request.
func (a api) returnPage(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	page, status := a.pageFor(ctx, r)
	return page.Response(status)
}

func (a api) pageFor(ctx context.Context, r *httpapi.Request) (_ returnpage.Page, status int) {
	driver := a.Checkout.Gateways.Find(payment.GatewayName(r.Path("gateway")))
	if driver == nil {
		return returnpage.Page{}, http.StatusNotFound
	}
	page := returnpage.New(driver, r.Path("pgOrderId"), r.Path("token"), r.FormFields())
	switch notice, err := a.notice(ctx, r, actor.Buyer(page.Token), page.Arrival); {
	case err == nil:
		page.Notice = &notice
	case apperr.IsPublic(err):
		return returnpage.Page{}, httpapi.StatusOf(apperr.CodeOf(err))
	default:
		// The order could not be read, but the buyer has already authenticated. Serve the page anyway, and
		// its script will retry.
		a.Checkout.Orders.Log.WarnContext(ctx, "serving the return page without its order", "error", err)
	}
	return page, http.StatusOK
}

func (a api) getNotice(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	notice, err := a.notice(ctx, r, r.Actor, returnpage.ArrivalOf(r.FormFields()))
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusOK, notice)
}

// notice returns the notice about the attempt in the request's path.
func (a api) notice(ctx context.Context, r *httpapi.Request, by actor.Actor, arrival returnpage.Arrival) (returnpage.Notice, error) {
	order, attempt, err := a.Checkout.Orders.Attempt(ctx, by, r.Path("pgOrderId"))
	if err != nil {
		return returnpage.Notice{}, err
	}
	situation, err := returnpage.SituationOf(ctx, a.Checkout, order, attempt, arrival)
	if err != nil {
		return returnpage.Notice{}, err
	}
	if checkout.IsHosted(attempt) {
		situation.CheckoutURL, situation.Shop = checkout.URL(r.BaseURL(a.PublicURL), order), a.ShopName
	}
	return returnpage.PaymentNotice(situation), nil
}
