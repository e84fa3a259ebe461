package billingfn

import (
	"context"
	"net/http"
	"strings"

	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func cardReply(outcome autopay.CardOutcome, err error) (httpapi.Response, error) {
	if err != nil {
		return httpapi.Response{}.Replayed(outcome.Replayed), err
	}
	return httpapi.ReplyOrReplay(http.StatusOK, wire.FromCard(outcome.Card), outcome.Replayed)
}

func (a *api) createCard(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.CreateCard
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	outcome, g, err := a.Billing.CreateCard(ctx, r.Actor, billing.CardTerms(body))
	if err != nil {
		return httpapi.Response{}, err
	}
	card, shown := outcome.Card, wire.FromCard(outcome.Card)
	returnURL := strings.Join([]string{r.BaseURL(a.PublicURL), "cards", card.CardID, "return", card.CheckoutToken}, "/")
	r.Subject = card.CardID
	shown.CheckoutToken, shown.Window = card.CheckoutToken, new(g.CardWindow(card.CustomerKey, returnURL))
	return httpapi.ReplyOrReplay(http.StatusCreated, shown, outcome.Replayed)
}

func (a *api) getCard(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	card, err := a.Billing.ReadAndExpireCard(ctx, r.Actor, r.Path("cardId"))
	return cardReply(autopay.CardOutcome{Card: card}, err)
}

func (a *api) listCards(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	query, span, err := r.ReadQuery(a.Billing.Orders.Host.Now(), "customerId")
	if err != nil {
		return httpapi.Response{}, err
	}
	found, next, err := a.Billing.ListCards(ctx, r.Actor, query.Get("customerId"), span)
	if err != nil {
		return httpapi.Response{}, err
	}
	body := wire.Cards{Cards: []wire.Card{}, NextCursor: httpapi.NextCursor(next)}
	for _, card := range found {
		body.Cards = append(body.Cards, wire.FromCard(card))
	}
	return httpapi.Reply(http.StatusOK, body)
}

func (a *api) confirmCard(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.ConfirmCard
	if err := r.Decode(&body, httpapi.IgnoreOthers); err != nil {
		return httpapi.Response{}, err
	}
	return cardReply(a.Billing.ConfirmCard(ctx, r.Actor, r.Path("cardId"), billing.Authorization(body)))
}

func (a *api) deleteCard(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return cardReply(a.Billing.DeleteCard(ctx, r.Actor, r.Path("cardId")))
}
