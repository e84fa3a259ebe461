package nicepay

import (
	"encoding/json"
	"net/http"

	"hanbeon/shared/service"
)

// ReadWebhook implements [service.Gateway]. The body is a signed payment object.
func (g *Gateway) ReadWebhook(_ http.Header, body []byte) (service.Notice, bool) {
	var p paymentObject
	if json.Unmarshal(body, &p) != nil || !g.authentic(p) {
		return service.Notice{}, false
	}
	return service.Notice{PGOrderID: p.OrderID, PaymentKey: p.TID, PlainApproval: p.Status == "paid"}, true
}
