package billingfn

import (
	"context"
	"net/http"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/returnpage"
)

// returnPage changes nothing, because a browser's prefetch or a link scanner must not register a card. The
// page's script sends the confirm request.
func (a *api) returnPage(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	page := returnpage.NewForCard(a.Billing.Gateways.BillingDriver(), r.Path("cardId"), r.Path("token"), r.FormFields())
	switch card, err := a.Billing.Card(ctx, actor.Buyer(page.Token), page.CardID); {
	case err == nil:
		page.Notice = new(a.notice(card, page.Arrival))
	case apperr.IsPublic(err):
		return returnpage.Page{ForCard: true}.Response(httpapi.StatusOf(apperr.CodeOf(err)))
	default:
		// The card could not be read, but the buyer has already authorized it. Serve the page anyway, and its
		// script will retry.
		a.Billing.Orders.Log.WarnContext(ctx, "serving the return page without its card", "error", err)
	}
	return page.Response(http.StatusOK)
}

func (a *api) getNotice(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	card, err := a.Billing.Card(ctx, r.Actor, r.Path("cardId"))
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusOK, a.notice(card, returnpage.ArrivalOf(r.FormFields())))
}

func (a *api) notice(card *billing.Card, arrival returnpage.Arrival) returnpage.Notice {
	return returnpage.CardNotice(card, arrival, a.Billing.Gateways.BillingDriver().BuyerCanceled(arrival.Code), a.Billing.Orders.Host.Now())
}
