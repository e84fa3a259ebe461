package preparefn

import (
	"context"
	"net/http"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/checkoutpage"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

// checkoutPage changes nothing, because a messenger fetches a payment link to make its preview.
func (a api) checkoutPage(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	page := checkoutpage.New(r.Path("orderNo"), r.Path("token"))
	switch view, err := a.checkoutView(ctx, r, actor.Buyer(page.Token)); {
	case err == nil:
		page.View = &view
	case apperr.CodeOf(err) == apperr.CodeUnauthorized:
		return checkoutpage.Page{}.Response(http.StatusUnauthorized)
	default:
		// Serve the page anyway, and its script will retry.
		a.Checkout.Orders.Log.WarnContext(ctx, "serving the checkout without its order", "error", err)
	}
	return page.Response(http.StatusOK)
}

func (a api) getCheckoutView(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	view, err := a.checkoutView(ctx, r, r.Actor)
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusOK, view)
}

func (a api) checkoutView(ctx context.Context, r *httpapi.Request, by actor.Actor) (checkoutpage.View, error) {
	order, err := a.Checkout.Orders.Read(ctx, by, r.Path("orderNo"))
	if err != nil {
		return checkoutpage.View{}, err
	}
	return checkoutpage.Read(ctx, a.Checkout, order, a.ShopName, r.FormFields())
}

func (a api) tap(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body struct {
		Method  payment.Method        `json:"method"`
		Escrow  bool                  `json:"escrow"`
		TapID   string                `json:"tapId"`
		Skip    []payment.GatewayName `json:"skip"`
		Attempt string                `json:"attempt"`
		Code    string                `json:"code"`
		Abandon string                `json:"abandon"`
	}
	// A page that was loaded before a rollback may send fields that this release does not know.
	if err := r.Decode(&body, httpapi.IgnoreOthers); err != nil {
		return httpapi.Response{}, err
	}
	tapped, err := a.Checkout.Tap(ctx, r.Actor, checkout.Tap{
		OrderNo: r.Path("orderNo"), Method: body.Method, ID: body.TapID, Skip: body.Skip, LastAttempt: body.Attempt, LastCode: body.Code,
		Escrow: body.Escrow, Abandon: body.Abandon, BaseURL: r.BaseURL(a.PublicURL),
	})
	if err != nil {
		return httpapi.Response{}, err
	}
	answer := struct {
		Prepared *wire.Prepared      `json:"prepared,omitempty"`
		Failed   payment.GatewayName `json:"failed,omitempty"`
	}{Failed: tapped.Failed}
	if tapped.Prepared != nil {
		r.Subject, answer.Prepared = tapped.Prepared.Attempt.PGOrderID, new(showPrepared(*tapped.Prepared, body.Method))
	}
	return httpapi.Reply(http.StatusOK, answer)
}
