package toss

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/billing"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// CardWindow implements [gateway.Biller]. The request is the argument of the SDK's requestBillingAuth.
func (g *Gateway) CardWindow(customerKey, returnURL string) gateway.CardWindow {
	return gateway.CardWindow{ClientKey: g.config.ClientKey, CustomerKey: customerKey, Request: struct {
		Method     string `json:"method"`
		SuccessURL string `json:"successUrl"`
		FailURL    string `json:"failUrl"`
	}{"CARD", returnURL, returnURL}}
}

// ReadCardReturn implements [gateway.BillingDriver]. The window returns to the same URL on success and on
// failure, so the fields decide which it was.
func (d Driver) ReadCardReturn(fields gateway.Fields) (billing.Authorization, apperr.Reason) {
	_, failure := d.ReadReturn(fields)
	return billing.Authorization{AuthKey: fields["authKey"], CustomerKey: fields["customerKey"]}, failure
}

// billingObject is the part of Toss's Billing that we use.
type billingObject struct {
	BillingKey  string     `json:"billingKey"`
	CustomerKey string     `json:"customerKey"`
	Method      string     `json:"method"`
	Card        cardObject `json:"card"`
	// Older API versions send CardCompany and CardNumber instead of Card.
	CardCompany string           `json:"cardCompany"`
	CardNumber  gatewayhttp.Text `json:"cardNumber"`
	Transfers   []struct {
		BankName string `json:"bankName"`
	} `json:"transfers"`
}

func (b billingObject) details() payment.Details {
	m := methodObjects{Card: b.Card}
	m.Card.Company, m.Card.Number = cmp.Or(b.Card.Company, b.CardCompany), cmp.Or(b.Card.Number, b.CardNumber)
	if len(b.Transfers) > 0 {
		m.Transfer.Bank = b.Transfers[0].BankName
	}
	return m.details(b.Method)
}

// Issue implements [gateway.Biller]. A card's authKey never changes, so the card's id is a safe
// Idempotency-Key.
func (g *Gateway) Issue(ctx context.Context, card *billing.Card) billing.Issued {
	reply := g.client.Send(ctx, gatewayhttp.Request{
		Method: http.MethodPost, Path: "/v1/billing/authorizations/issue", IdempotencyKey: card.CardID,
		Body: map[string]string{"authKey": card.Issue.AuthKey, "customerKey": card.CustomerKey},
	})
	if reply.Status != http.StatusOK {
		return billing.Issued{Answer: redact(card, readError(onIssue, reply))}
	}
	var b billingObject
	if !reply.Decode(&b) || !isUsableBillingKey(b.BillingKey) || b.CustomerKey != card.CustomerKey {
		return billing.Issued{Answer: reply.Unreadable()}
	}
	return billing.Issued{Answer: payment.Answer{Verdict: payment.Found}, BillingKey: b.BillingKey, Details: b.details()}
}

// isUsableBillingKey rejects a key that is too long to store. The key becomes a segment of a URL's path, so it also
// rejects a key that is empty or only dots.
func isUsableBillingKey(key string) bool {
	return strings.Trim(key, ".") != "" && len(key) <= billing.MaxBillingKey
}

func keyPath(card *billing.Card) string { return "/v1/billing/" + url.PathEscape(card.BillingKey) }

// Charge implements [gateway.Biller]. An attempt's card never changes, so its pgOrderId is a safe
// Idempotency-Key.
func (g *Gateway) Charge(ctx context.Context, card *billing.Card, order *payment.Order, pgOrderID string) payment.Answer {
	answer := g.readAnswer(onCharge, g.client.Send(ctx, gatewayhttp.Request{
		Method: http.MethodPost, Path: keyPath(card), IdempotencyKey: pgOrderID,
		Body: struct {
			CustomerKey string    `json:"customerKey"`
			Amount      money.Won `json:"amount"`
			OrderID     string    `json:"orderId"`
			OrderName   string    `json:"orderName"`
			TaxFree     money.Won `json:"taxFreeAmount"`
		}{card.CustomerKey, order.Amount, pgOrderID, text.Truncate(order.WindowName(), maxOrderName), order.TaxFree},
	}))
	return redact(card, answer)
}

// DeleteKey implements [gateway.Biller].
func (g *Gateway) DeleteKey(ctx context.Context, card *billing.Card) payment.Answer {
	reply := g.client.Send(ctx, gatewayhttp.Request{Method: http.MethodDelete, Path: keyPath(card)})
	// Toss reports success with HTTP 200 and an empty body. JSON is accepted too. Any other body is probably
	// a proxy's error page.
	isEmpty := reply.Err == nil && len(bytes.TrimSpace(reply.Body)) == 0
	if reply.Status == http.StatusOK && (isEmpty || reply.Decode(new(struct{}))) {
		return payment.Answer{Verdict: payment.Found}
	}
	return redact(card, readError(onDeleteKey, reply))
}

// shortestSecret is the length below which an imported customer key, such as "7", is not redacted. Such a key is no
// secret, and redacting it would damage unrelated words.
const shortestSecret = 8

// secretsOf returns the card's billing key, authKey and customer key, as far as the card has them.
func secretsOf(card *billing.Card) (secrets []string) {
	if card.BillingKey != "" {
		secrets = append(secrets, card.BillingKey)
	}
	if card.Issue != nil && card.Issue.AuthKey != "" {
		secrets = append(secrets, card.Issue.AuthKey)
	}
	if len(card.CustomerKey) >= shortestSecret {
		secrets = append(secrets, card.CustomerKey)
	}
	return secrets
}

// redact removes the card's secrets from the answer's error codes and messages, because Toss's messages may quote the
// request.
func redact(card *billing.Card, answer payment.Answer) payment.Answer {
	secrets := secretsOf(card)
	// One secret may begin with another. The replacer takes the first that matches, so the longest must come first.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var replacements []string
	for _, secret := range secrets {
		replacements = append(replacements, secret, "…", url.PathEscape(secret), "…", url.QueryEscape(secret), "…")
	}
	hide := strings.NewReplacer(replacements...).Replace
	for _, reason := range []*apperr.Reason{&answer.Reason, &answer.Payment.Failure} {
		reason.Code, reason.Message = hide(reason.Code), hide(reason.Message)
	}
	return answer
}
