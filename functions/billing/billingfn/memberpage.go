package billingfn

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/memberpage"
	"hanbeon/shared/web/returnpage"
	"hanbeon/shared/web/wire"
)

// memberPage serves the join and the member's page. The page's script checks the token, by asking for the view.
func (*api) memberPage(_ context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return memberpage.Page{SubscriptionID: r.Path("subscriptionId"), Page: returnpage.Page{Token: r.Path("token")}}.Response()
}

// hostedCardReturn serves the page that a hosted card's window returns to. Like [api.returnPage], it changes nothing.
func (a *api) hostedCardReturn(_ context.Context, r *httpapi.Request) (httpapi.Response, error) {
	returned := returnpage.NewForCard(a.Billing.Gateways.BillingDriver(), r.Path("cardId"), r.Path("token"), r.FormFields())
	return memberpage.Page{SubscriptionID: r.Path("subscriptionId"), Page: returned}.Response()
}

func (a *api) cardWindowPage(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	subscriptionID, cardID, token := r.Path("subscriptionId"), r.Path("cardId"), r.Path("token")
	page := memberpage.Window{SubscriptionID: subscriptionID, ReturnURL: a.hostedCardURL(r, cardID, "return", token)}
	// If the window cannot open, the script goes to the return page, which tells the member why.
	card, g, err := a.Billing.OpenableCard(ctx, token, subscriptionID, cardID)
	if card != nil {
		page.Window = new(g.CardWindow(card.CustomerKey, page.ReturnURL))
	} else if err != nil && !apperr.IsPublic(err) {
		a.Billing.Orders.Log.WarnContext(ctx, "cannot open a card's window", "error", err)
	}
	return page.Response()
}

func (a *api) hostedCardURL(r *httpapi.Request, cardID, page, token string) string {
	parts := []string{"subscriptions", r.Path("subscriptionId"), "cards", cardID, page, token}
	for i := range parts {
		parts[i] = url.PathEscape(parts[i])
	}
	return r.BaseURL(a.PublicURL) + "/" + strings.Join(parts, "/")
}

// readVisit reads who is on a hosted page, and what only their browser knows.
func (a *api) readVisit(r *httpapi.Request) (autopay.Visitor, memberpage.Browser) {
	query, _ := url.ParseQuery(r.Event.RawQueryString) // a malformed pair is left out
	return autopay.Visitor{By: r.Actor, SubscriptionID: r.Path("subscriptionId"), CardID: query.Get("cardId")},
		memberpage.BrowserOf(query, a.Billing.Gateways.BillingDriver())
}

func (a *api) getView(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	who, browser := a.readVisit(r)
	return a.viewReply(ctx, who, browser)
}

func (a *api) viewReply(ctx context.Context, who autopay.Visitor, browser memberpage.Browser) (httpapi.Response, error) {
	m, err := a.Billing.ReadMembership(ctx, who, browser.Receipts)
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusOK, memberpage.Describe(m, browser, a.ShopName))
}

// actAsMember answers with the view, also if the page was stale. The view then says that nothing was done.
func (a *api) actAsMember(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.MemberRequest
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	who, browser := a.readVisit(r)
	req := billing.MemberRequest{Action: body.Action, Stamp: body.Stamp, RequestID: body.RequestID, Consent: body.Consent, Months: int(body.Months)}
	card, err := a.Billing.ActAsMember(ctx, who, req)
	browser.Did, browser.Refused = req.Action, errors.Is(err, billing.ErrStalePage)
	switch {
	case err != nil && !browser.Refused:
		return httpapi.Response{}, err
	case card != nil:
		return httpapi.Reply(http.StatusOK, wire.OpenWindow{WindowURL: a.hostedCardURL(r, card.CardID, "window", card.CheckoutToken)})
	}
	return a.viewReply(ctx, who, browser)
}
