// Package ordersfn wires the orders function: the routes that the shop's backend and the command line call.
package ordersfn

import (
	"hanbeon/shared/app"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/finance/sales"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/deliveries"
	"hanbeon/shared/payments/receipts"
	"hanbeon/shared/payments/refunds"
	"hanbeon/shared/support"
	"hanbeon/shared/support/signin"
	"hanbeon/shared/support/staff"
	"hanbeon/shared/web/httpapi"
)

// New returns the function's routes, ready to serve.
func New(core app.Core) httpapi.Function { return core.Serve(NewAPI(core).routes()) }

// NewAPI builds the use cases behind the routes.
func NewAPI(core app.Core) *API {
	return &API{
		Checkout:   checkout.Checkout{Settler: core.Settler, Prefix: core.Settings.OrderPrefix, BuyerKeys: core.BuyerKeys},
		Refunds:    refunds.Refunds{Settler: core.Settler},
		Receipts:   receipts.Receipts{Settler: core.Settler},
		Deliveries: deliveries.Deliveries{Settler: core.Settler},
		Support: support.Support{
			Settler: core.Settler, Ping: core.Ping, Prefix: core.Settings.OrderPrefix, BuyerKeys: core.BuyerKeys,
			SignIn: signInProvider(core), Staff: Staff(core), AlarmSubscribers: core.AlarmSubscribers,
			Deployment: deployment(core), Billing: core.Billing,
		},
		Auditor:   audit.New(core.Orders, core.Gateways, core.Settings.OrderPrefix),
		Sales:     sales.Counter{Runtime: core.Orders.Runtime, Catalog: core.Orders.Catalog(), Documents: core.DB},
		Staff:     Staff(core),
		Billing:   core.Billing,
		PublicURL: core.Settings.PublicURL,
	}
}

// Staff builds the use cases that manage members of staff.
func Staff(core app.Core) staff.Staff {
	return staff.Staff{Members: engine.NewTable(core.DB, staff.Kind), WallClock: core.WallClock}
}

func deployment(core app.Core) support.Deployment {
	settings := core.Settings
	return support.Deployment{
		Stack:    support.Stack{Name: settings.StackName, ID: settings.StackID(), PublicURL: settings.PublicURL, DomainURL: settings.DomainURL},
		ShopName: settings.ShopName, BillingRate: settings.BillingRate,
		HasDefaultPrefix:   settings.OrderPrefix == app.Defaults().OrderPrefix,
		GatewaySecretNames: core.GatewaySecretNames,
	}
}

// signInProvider builds the client of the shop's OpenID Connect provider.
func signInProvider(core app.Core) *signin.Provider {
	settings := core.Settings.Console
	return &signin.Provider{
		Issuer: settings.Issuer, ClientID: settings.ClientID, Secret: core.ConsoleSecret, StackURL: settings.StackURL, Transport: core.Gateways.Transport,
	}
}
