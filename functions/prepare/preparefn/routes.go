package preparefn

import (
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/receipts"
	"hanbeon/shared/web/httpapi"
)

// api holds the use cases that the handlers call.
type api struct {
	Checkout checkout.Checkout
	Receipts receipts.Receipts
	// PublicURL is the base of return URLs. If it is empty, the request's own host is used.
	PublicURL string
	ShopName  string
}

// routes is the function's route table.
func (a api) routes() httpapi.Routes {
	return httpapi.Routes{
		"POST /payments/prepare":          {Access: httpapi.ShopOrBuyer, Handle: a.prepare},
		"POST /payments/cash-receipt":     {Access: httpapi.ShopOrBuyer, Handle: a.requestReceipt},
		"GET /checkout/{orderNo}/{token}": {Access: httpapi.Anyone, Handle: a.checkoutPage},
		"GET /checkout/{orderNo}":         {Access: httpapi.ShopOrBuyer, Handle: a.getCheckoutView},
		"POST /checkout/{orderNo}":        {Access: httpapi.ShopOrBuyer, Handle: a.tap},
	}
}
