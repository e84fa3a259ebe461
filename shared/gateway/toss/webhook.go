package toss

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// ReadWebhook implements [gateway.WebhookReader].
func (g *Gateway) ReadWebhook(header http.Header, body []byte) (gateway.Notice, bool) {
	var event struct {
		Type string `json:"eventType"`
		Data struct {
			OrderID    string `json:"orderId"`
			PaymentKey string `json:"paymentKey"`
			Status     string `json:"status"`
			// The webhook of an asynchronous cancel has no orderId. Our tag in CancelReason identifies the
			// order.
			CancelReason string `json:"cancelReason"`
			BillingKey   string `json:"billingKey"`
			TargetID     string `json:"targetId"`
		} `json:"data"`
		// The body of an escrow's webhook is not documented. Its payment key is the escrow's targetId, here or in Data.
		Entity struct {
			TargetID string `json:"targetId"`
		} `json:"entityBody"`
		// A deposit callback has no eventType, and has its fields at the top level instead of under data.
		OrderID string `json:"orderId"`
		Secret  string `json:"secret"`
	}
	if !g.hasValidSignature(header, body) || !gatewayhttp.Decode(body, &event) {
		return gateway.Notice{}, false
	}
	if event.Type == "BILLING_DELETED" {
		return gateway.Notice{DeletedKey: event.Data.BillingKey}, event.Data.BillingKey != ""
	}
	if event.Type == "escrow.changed" {
		key := cmp.Or(event.Entity.TargetID, event.Data.TargetID, event.Data.PaymentKey)
		return gateway.Notice{PaymentKey: key}, key != ""
	}
	if event.OrderID != "" {
		return gateway.Notice{PGOrderID: event.OrderID, Secret: event.Secret, HasSecret: true}, true
	}
	_, ref := payment.CutTag(event.Data.CancelReason)
	notice := gateway.Notice{
		PGOrderID: cmp.Or(event.Data.OrderID, payment.AttemptOfRef(ref)), PaymentKey: event.Data.PaymentKey,
		PlainApproval: event.Type == "PAYMENT_STATUS_CHANGED" && event.Data.Status == "DONE",
	}
	return notice, notice.PGOrderID != ""
}

// hasValidSignature verifies the webhook's signature. It returns true if the shop has set no webhook key,
// because Toss gives none to merchants that use only the widget. The key looks like hex, but the HMAC uses it
// as plain text.
func (g *Gateway) hasValidSignature(header http.Header, body []byte) bool {
	if g.config.WebhookKey == "" {
		return true
	}
	mac := hmac.New(sha256.New, []byte(g.config.WebhookKey))
	mac.Write(body)
	mac.Write([]byte(":" + header.Get("Tosspayments-Webhook-Transmission-Time")))
	want := []byte(base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return slices.ContainsFunc(strings.Split(header.Get("Tosspayments-Webhook-Signature"), ","), func(signature string) bool {
		return hmac.Equal([]byte(strings.TrimPrefix(strings.TrimSpace(signature), "v1:")), want)
	})
}

// WebhookReply implements [gateway.WebhookDriver]. Toss checks only for HTTP 200, and ignores the body.
func (Driver) WebhookReply() (contentType, body string) { return "text/html", "OK" }
