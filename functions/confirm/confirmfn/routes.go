package confirmfn

import (
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/web/httpapi"
)

// api holds the use cases that the handlers call.
type api struct {
	Checkout checkout.Checkout
	// PublicURL is the base of checkout addresses. If it is empty, the request's own host is used.
	PublicURL string
	ShopName  string
}

// routes is the function's route table.
func (a api) routes() httpapi.Routes {
	return httpapi.Routes{
		"POST /payments/confirm":                     {Access: httpapi.ShopOrBuyer, Handle: a.confirm},
		"GET /payments/{pgOrderId}":                  {Access: httpapi.ShopOrBuyer, Handle: a.getPayment},
		"GET /payments/{pgOrderId}/notice":           {Access: httpapi.ShopOrBuyer, Handle: a.getNotice},
		"GET /return/{gateway}/{pgOrderId}/{token}":  {Access: httpapi.Anyone, Handle: a.returnPage},
		"POST /return/{gateway}/{pgOrderId}/{token}": {Access: httpapi.Anyone, Handle: a.returnPage},
	}
}
