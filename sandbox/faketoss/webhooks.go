package faketoss

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"time"

	"hanbeon/sandbox/fakepg"
)

const webhookTime = "2006-01-02T15:04:05.000000"

func statusChanged(g *fakepg.Gateway, p fakepg.Payment, at time.Time) fakepg.Webhook {
	return Sign(at, json.RawMessage(g.OK(struct {
		Type      string        `json:"eventType"`
		CreatedAt string        `json:"createdAt"`
		Data      paymentObject `json:"data"`
	}{"PAYMENT_STATUS_CHANGED", at.In(fakepg.KST).Format(webhookTime), show(g, p)}).Body))
}

// Webhooks implements [fakepg.Protocol]. A deposit sends both PAYMENT_STATUS_CHANGED and a deposit callback. The
// charge of a saved card sends nothing.
func (Protocol) Webhooks(g *fakepg.Gateway, p fakepg.Payment, e fakepg.Entry) []fakepg.Webhook {
	shown, at := show(g, p), e.At.In(fakepg.KST)
	createdAt := at.Format(webhookTime)
	var hooks []fakepg.Webhook
	if p.Status != fakepg.Waiting && (p.CustomerKey == "" || e.Kind != fakepg.Charge) {
		hooks = append(hooks, statusChanged(g, p, at))
	}
	if e.Kind == fakepg.Deposit || e.Kind == fakepg.DepositReversal {
		hooks = append(hooks, Sign(at, map[string]string{
			"createdAt": createdAt, "orderId": p.OrderID, "secret": secretOf(p), "status": shown.Status, "transactionKey": e.ID,
		}))
	}
	if e.Kind == fakepg.Cancel && p.Held.Status == fakepg.EscrowCanceled {
		hooks = append(hooks, Protocol{}.EscrowChanged(g, p)...)
	}
	return hooks
}

// Sign makes a webhook of any body.
func Sign(at time.Time, body any) fakepg.Webhook {
	hook := fakepg.Webhook{Header: http.Header{}, Body: fakepg.JSON(0, body).Body}
	mac := hmac.New(sha256.New, []byte(WebhookKey))
	mac.Write(hook.Body)
	mac.Write([]byte(":" + *stamp(at)))
	hook.Header.Set("Tosspayments-Webhook-Transmission-Time", *stamp(at))
	hook.Header.Set("Tosspayments-Webhook-Signature", "v1:b2xkIGtleQ==,v1:"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return hook
}

// BillingDeleted makes the webhook that tells of a deleted key, whether or not the key was deleted.
func BillingDeleted(billingKey string, at time.Time) fakepg.Webhook {
	return Sign(at, object{"eventType": "BILLING_DELETED", "createdAt": at.In(fakepg.KST).Format(webhookTime), "data": object{"billingKey": billingKey, "reason": "USER_REQUEST"}})
}
