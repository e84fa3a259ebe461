package nicepay

import (
	"cmp"
	"net/http"

	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
)

// ReadWebhook implements [gateway.WebhookReader]. The body is a signed payment object. The webhook of a cancel may
// have the cancel's own orderId, and the cancel's own tid with the payment's as originalTid.
func (g *Gateway) ReadWebhook(_ http.Header, body []byte) (gateway.Notice, bool) {
	var p struct {
		paymentObject
		OriginalTID string `json:"originalTid"`
	}
	if !gatewayhttp.Decode(body, &p) || !g.hasValidSignature(p.paymentObject) {
		return gateway.Notice{}, false
	}
	return gateway.Notice{PGOrderID: string(p.OrderID), PaymentKey: cmp.Or(p.OriginalTID, p.TID), PlainApproval: p.Status == "paid"}, true
}

// WebhookReply implements [gateway.WebhookDriver]. NICEPAY requires exactly this content type and this body.
func (Driver) WebhookReply() (contentType, body string) { return "text/html", "OK" }
