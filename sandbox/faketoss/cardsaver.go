package faketoss

import (
	"time"

	"hanbeon/sandbox/fakepg"
)

// BillingKeys implements [fakepg.CardSaver].
func (Protocol) BillingKeys() (clientKey, secretKey string) {
	return BillingClientKey, BillingSecretKey
}

// SeedKey implements [fakepg.CardSaver].
func (Protocol) SeedKey(g *fakepg.Gateway, secretKey, billingKey, customerKey string) (isNew bool) {
	return SeedKey(g, secretKey, billingKey, customerKey)
}

// ValidCustomerKey implements [fakepg.CardSaver].
func (Protocol) ValidCustomerKey(customerKey string) bool { return validCustomerKey(customerKey) }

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

// SeedKey makes a billing key exist at the account that secretKey opens, as if an earlier system had been issued it.
// It reports whether the key was new.
func SeedKey(g *fakepg.Gateway, secretKey, billingKey, customerKey string) bool {
	merchant, _ := merchantOf(g, secretKey)
	return g.SeedCard(fakepg.SavedCard{BillingKey: billingKey, CustomerKey: customerKey, Merchant: merchant, Method: fakepg.Card})
}

// DeleteCard deletes a customer's key as the buyer could at Toss, and tells the merchant.
func DeleteCard(g *fakepg.Gateway, customerKey string) (fakepg.SavedCard, error) {
	card, err := g.ChangeCard(customerKey, func(card *fakepg.SavedCard) { card.Deleted = true })
	if err == nil {
		g.Send(BillingDeleted(card.BillingKey, g.Now()))
	}
	return card, err
}
