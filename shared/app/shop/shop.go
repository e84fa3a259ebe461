// Package shop wires the function that the shop's backend and the command line call.
package shop

import (
	"hanbeon/shared/app"
	"hanbeon/shared/app/audits"
	"hanbeon/shared/app/members"
	"hanbeon/shared/checkout"
	"hanbeon/shared/httpapi"
	"hanbeon/shared/httpapi/shopapi"
	"hanbeon/shared/refunds"
	"hanbeon/shared/support"
)

// API wires the use cases that the shop's backend and the console share.
func API(core app.Core) shopapi.API {
	api := shopapi.API{
		Checkout: checkout.Checkout{Settler: core.Settler, Prefix: core.Settings.OrderPrefix},
		Refunds:  refunds.Refunds{Settler: core.Settler},
		Support: support.Support{
			Settler: core.Settler, Store: core.Store, Documents: core.Store, Prefix: core.Settings.OrderPrefix,
			SignIn: members.Provider(core), Staff: members.Staff(core),
		},
		Auditor:   audits.Auditor(core),
		Staff:     members.Staff(core),
		Customers: core.Customers,
	}
	if core.Receiver != nil {
		api.Support.Ping = core.Receiver.Ping
	}
	return api
}

// Orders wires functions/orders.
func Orders(core app.Core) httpapi.Function { return core.Serve(API(core).Routes()) }
