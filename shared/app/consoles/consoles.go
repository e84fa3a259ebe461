// Package consoles wires the function that serves the console.
package consoles

import (
	"hanbeon/shared/app"
	"hanbeon/shared/app/audits"
	"hanbeon/shared/app/shop"
	"hanbeon/shared/app/statements"
	"hanbeon/shared/console"
	"hanbeon/shared/httpapi"
	"hanbeon/shared/subscriptions"
)

// New wires the console to the same use cases as the API.
func New(core app.Core) *console.Console {
	api := shop.API(core)
	return &console.Console{
		Runtime: core.Orders.Runtime, SignIn: api.Support.SignIn, Staff: api.Staff, Support: api.Support, Checkout: api.Checkout, Refunds: api.Refunds,
		Auditor: api.Auditor, Statements: statements.Service(core), Sales: audits.Counter(core), Subscriptions: subscriptions.Subscriptions{Tables: core.Customers},
	}
}

// Serve wires functions/console.
func Serve(core app.Core) httpapi.Function { return core.Serve(httpapi.Mount("/console", New(core))) }
