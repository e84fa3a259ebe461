// Package consolefn wires the console function: the web pages for staff.
package consolefn

import (
	"hanbeon/functions/orders/ordersfn"
	"hanbeon/functions/statements/statementsfn"
	"hanbeon/shared/app"
	"hanbeon/shared/support/approvals"
	"hanbeon/shared/web/console"
	"hanbeon/shared/web/httpapi"
)

// New returns the function's routes, ready to serve. The table of pages is [console.Console.Routes].
func New(core app.Core) httpapi.Function { return core.Serve(httpapi.Mount("/console", Console(core))) }

// Console builds the console on the same use cases as the API.
func Console(core app.Core) *console.Console {
	api := ordersfn.NewAPI(core)
	return &console.Console{
		DB: core.DB, SignIn: api.Support.SignIn, Staff: api.Staff, Support: api.Support, Checkout: api.Checkout, Refunds: api.Refunds,
		Receipts: api.Receipts, Deliveries: api.Deliveries,
		Auditor: api.Auditor, Statements: statementsfn.Service(core), Billing: core.Billing, Approvals: approvals.New(api.Support),
		Sales: api.Sales,
	}
}
