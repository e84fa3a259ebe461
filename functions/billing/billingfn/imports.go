package billingfn

import (
	"context"
	"fmt"
	"net/http"

	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func (a *api) importCard(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.ImportCard
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	outcome, err := a.Billing.ImportCard(ctx, r.Actor, billing.ImportTerms(body))
	if err != nil {
		return httpapi.Response{}, err
	}
	r.Subject = outcome.Card.CardID
	return httpapi.ReplyOrReplay(http.StatusCreated, wire.FromCard(outcome.Card), outcome.Replayed)
}

func (a *api) checkImport(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	var body wire.CheckImport
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	var members []billing.ImportedMember
	for i, m := range body.Members {
		paidThrough, err := firstChargeOf(fmt.Sprintf("members[%d].paidThrough", i), m.PaidThrough)
		if err != nil {
			return httpapi.Response{}, err
		}
		members = append(members, billing.ImportedMember{
			Plan:      billing.Plan{Price: billing.Price{Amount: money.Won(m.Amount), TaxFree: money.Won(m.TaxFree)}, Name: m.Name, Interval: m.Interval},
			Reference: m.Reference, CustomerID: m.CustomerID, Product: m.Product, BillingKey: m.BillingKey, CustomerKey: m.CustomerKey,
			PaidThrough: paidThrough, BillingDay: int(m.BillingDay),
		})
	}
	check, err := a.Billing.CheckImport(ctx, r.Actor, members, body.ReplaceKeys)
	if err != nil {
		return httpapi.Response{}, err
	}
	shown := wire.ImportCheck{Livemode: check.Livemode, Members: make([]wire.MemberCheck, len(members))}
	for i, m := range check.Members {
		shown.Members[i] = wire.MemberCheck{SubscriptionID: m.SubscriptionID, CardID: m.CardID, ReplaceKeysOf: m.ReplaceKeysOf, OtherReferences: m.OtherReferences}
		for _, problem := range m.Problems {
			shown.Members[i].Problems = append(shown.Members[i].Problems, wire.ImportProblem(problem))
		}
	}
	return httpapi.Reply(http.StatusOK, shown)
}
