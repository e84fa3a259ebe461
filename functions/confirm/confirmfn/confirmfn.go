// Package confirmfn wires the confirm function: the confirm route and the buyer's return page.
package confirmfn

import (
	"hanbeon/shared/app"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/web/httpapi"
)

// New returns the function's routes, ready to serve.
func New(core app.Core) httpapi.Function {
	core.Merchants = core.Merchants.WithoutSearch()
	return core.Serve(api{Checkout: checkout.Checkout{Settler: core.Settler}, PublicURL: core.Settings.PublicURL, ShopName: core.Settings.ShopName}.routes())
}
