// Package preparefn wires the prepare function: the route that opens a payment attempt, the hosted checkout, and a
// buyer's request for a cash receipt.
package preparefn

import (
	"hanbeon/shared/app"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/receipts"
	"hanbeon/shared/web/httpapi"
)

// New returns the function's routes, ready to serve.
func New(core app.Core) httpapi.Function {
	core.Merchants = core.Merchants.WithoutSearch()
	return core.Serve(api{
		Checkout: checkout.Checkout{Settler: core.Settler}, Receipts: receipts.Receipts{Settler: core.Settler},
		PublicURL: core.Settings.PublicURL, ShopName: core.Settings.ShopName,
	}.routes())
}
