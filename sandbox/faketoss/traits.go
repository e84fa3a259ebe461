package faketoss

import (
	"cmp"
	"encoding/json"
	"net/http"
	"time"

	"hanbeon/sandbox/fakepg"
)

// Traits implements [fakepg.Protocol].
func (Protocol) Traits() fakepg.Traits {
	return fakepg.Traits{
		AuthorizationField: "paymentKey", VirtualAccounts: true, ListsTransactions: true, ListsSettlements: true,
		SendsWebhooks: true, WebhookKey: WebhookKey,
		IssuesReceipts: true, ListsReceipts: true, HasEscrow: true, TracksEscrow: true,
		KeepsCancelReason: true, AlwaysTagsCancels: true, DeduplicatesCancels: true,
		HidesOwnReceiptChanges: []fakepg.Quirk{HidesReceiptHistory},
	}
}

// BillingKeys implements [fakepg.CardSaver].
func (Protocol) BillingKeys() (clientKey, secretKey string) {
	return BillingClientKey, BillingSecretKey
}

// SeedKey implements [fakepg.CardSaver].
func (Protocol) SeedKey(g *fakepg.Gateway, secretKey, billingKey, customerKey string) (isNew bool) {
	return SeedKey(g, secretKey, billingKey, customerKey)
}

// ValidCustomerKey implements [fakepg.CardSaver].
func (Protocol) ValidCustomerKey(customerKey string) bool { return ValidCustomerKey(customerKey) }

// DeleteCard implements [fakepg.CardSaver].
func (Protocol) DeleteCard(g *fakepg.Gateway, customerKey string) (fakepg.SavedCard, error) {
	return DeleteCard(g, customerKey)
}

// KeyDeleted implements [fakepg.CardSaver].
func (Protocol) KeyDeleted(billingKey string, at time.Time) fakepg.Webhook {
	return BillingDeleted(billingKey, at)
}

// DeclineCodes implements [fakepg.CardSaver].
func (Protocol) DeclineCodes() fakepg.DeclineCodes {
	return fakepg.DeclineCodes{LowFunds: "REJECT_CARD_PAYMENT", Stopped: "INVALID_STOPPED_CARD", Reissued: Reissued}
}

// ShowsSlowCancels implements [fakepg.SlowCanceler]. Toss cancels a foreign wallet's payment slowly.
func (Protocol) ShowsSlowCancels(g *fakepg.Gateway) bool { return !g.Has(OldAPIVersion) }

// AcceptCancel implements [fakepg.SlowCanceler].
func (p Protocol) AcceptCancel(g *fakepg.Gateway, r *http.Request, body []byte) (fakepg.SlowCancel, fakepg.Reply) {
	var req request
	_ = json.Unmarshal(body, &req) // an unreadable request asks for the whole balance
	held, _ := g.Payment(p.Parse(g, r, body).PaymentKey)
	return fakepg.SlowCancel{Amount: *cmp.Or(req.CancelAmount, &held.Balance), Reason: req.Reason}, lookUp(g, held.Key, held.Merchant)
}

// WithSlowCancel implements [fakepg.SlowCanceler].
func (Protocol) WithSlowCancel(reply fakepg.Reply, cancel fakepg.SlowCancel) fakepg.Reply {
	var shown object
	if reply.Status != http.StatusOK || json.Unmarshal(reply.Body, &shown) != nil || shown == nil {
		return reply
	}
	status := "IN_PROGRESS"
	if cancel.Aborted {
		status = "ABORTED"
	}
	cancels, _ := shown["cancels"].([]any)
	shown["cancels"] = append(cancels, object{"cancelAmount": cancel.Amount, "cancelReason": cancel.Reason, "cancelStatus": status})
	return fakepg.JSON(http.StatusOK, shown)
}
