// Package billingfn wires the billing function: the routes of saved cards, subscriptions and restores, and the
// renewals.
package billingfn

import (
	"context"

	"github.com/aws/aws-lambda-go/events"

	"hanbeon/shared/app"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/web/httpapi"
)

// Event is the function's input. It is an HTTP request from API Gateway, a list of subscriptions that the
// dispatch function wants renewed at once, or, if both are empty, a scheduled invocation.
type Event struct {
	events.APIGatewayV2HTTPRequest
	app.RenewEvent
}

// New returns the function's Lambda handler.
func New(core app.Core) func(context.Context, Event) (any, error) {
	server, service := Serve(core), Service(core)
	return func(ctx context.Context, event Event) (any, error) {
		switch {
		case event.RouteKey != "":
			return server.Handle(ctx, event.APIGatewayV2HTTPRequest)
		case len(event.IDs) > 0:
			return service.RenewNow(app.InBackground(ctx), engine.Handover(event.RenewEvent)), nil
		default:
			return service.RunDue(app.InBackground(ctx))
		}
	}
}

// Serve returns the part of the handler that serves HTTP requests.
func Serve(core app.Core) httpapi.Function {
	handlers := &api{Billing: Service(core), Restore: Restore(core), PublicURL: core.Settings.PublicURL, ShopName: core.Settings.ShopName}
	return core.Serve(handlers.routes())
}

// Service builds the use cases of cards, charges and subscriptions.
func Service(core app.Core) autopay.Service {
	return autopay.Service{
		Tables: core.Billing, Settler: core.Settler, OrderPrefix: core.Settings.OrderPrefix,
		Pacer: autopay.Pacer{DB: core.DB, Rate: core.Settings.BillingRate},
	}
}
