// Package recurring wires the function for saved cards and subscriptions.
package recurring

import (
	"context"

	"github.com/aws/aws-lambda-go/events"

	"hanbeon/shared/app"
	"hanbeon/shared/billing"
	"hanbeon/shared/cards"
	"hanbeon/shared/charges"
	"hanbeon/shared/httpapi"
	"hanbeon/shared/httpapi/billingapi"
	"hanbeon/shared/renewals"
	"hanbeon/shared/subscriptions"
)

// Renewals wires the work that is due, with the use cases of cards and charges.
func Renewals(core app.Core) renewals.Renewals {
	relays := core.Customers.Relays(app.Poster[billing.Event](core))
	pacer := charges.Pacer{Runtime: core.Orders.Runtime, Store: core.Store.Paces(), Rate: core.Settings.BillingRate}
	return renewals.Renewals{
		Charges: charges.Charges{Settler: core.Settler, Customers: core.Customers, Pacer: pacer},
		Cards:   cards.Cards{Tables: core.Customers, Orders: core.Orders, Gateways: core.Gateways, Relay: relays.Cards},
		Relay:   relays.Subscriptions, Prefix: core.Settings.OrderPrefix,
	}
}

// Serve wires the routes of functions/billing.
func Serve(core app.Core) httpapi.Function {
	r := Renewals(core)
	return core.Serve(billingapi.API{
		Cards: r.Cards, Charges: r.Charges, Subscriptions: subscriptions.Subscriptions{Tables: core.Customers}, PublicURL: core.Settings.PublicURL,
	}.Routes())
}

// Event is a request from API Gateway, or one from dispatch, or else the schedule.
type Event struct {
	events.APIGatewayV2HTTPRequest
	app.RenewEvent
}

// Handler wires functions/billing.
func Handler(core app.Core) func(context.Context, Event) (any, error) {
	api, r := Serve(core), Renewals(core)
	return func(ctx context.Context, event Event) (any, error) {
		switch {
		case event.RouteKey != "":
			return api.Handle(ctx, event.APIGatewayV2HTTPRequest)
		case len(event.SubscriptionIDs) > 0:
			return r.RenewNow(app.InBackground(ctx), event.SubscriptionIDs), nil
		default:
			return r.Run(app.InBackground(ctx))
		}
	}
}
