package gateway

import (
	"context"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
	"hanbeon/shared/payments/payment"
)

// BillingKeys are the API keys of the merchant account that is used for saved cards. They are not the billing
// key (빌링키) of a card.
type BillingKeys struct{ ClientKey, SecretKey, WebhookKey string }

// SetUp reports whether the shop has given any key.
func (k BillingKeys) SetUp() bool { return k.SecretKey != "" || k.ClientKey != "" }

// BillingDriver is the driver of a gateway that can save cards. Its Connect method must return a [Biller].
type BillingDriver interface {
	Driver
	// BillingAccount returns the validated config of the account to use for saved cards. It fails with
	// [ErrNotSetUp] if c has no keys that work for saved cards.
	BillingAccount(c Config) (Config, error)
	// BillingAdvice is the advice that `hanbeon doctor` prints when the gateway refuses that account's calls.
	BillingAdvice() string
	// ReadCardReturn reads the result of the window for saving a card. It returns the authorization on
	// success, and otherwise the gateway's reason, if the gateway gave one.
	ReadCardReturn(fields Fields) (billing.Authorization, apperr.Reason)
}

// Biller is a gateway that is connected with the keys of the account for saved cards. Its methods remove the
// card's keys from the error codes and messages that they return.
type Biller interface {
	Gateway
	// CardWindow returns the arguments for the gateway's browser SDK.
	CardWindow(customerKey, returnURL string) CardWindow
	// Issue exchanges the card's stored authorization for a billing key. It is idempotent: a retry gets the
	// same billing key.
	Issue(ctx context.Context, card *billing.Card) billing.Issued
	// Charge charges the order's amount to the card. The gateway charges each pgOrderID at most once.
	Charge(ctx context.Context, card *billing.Card, order *payment.Order, pgOrderID string) payment.Answer
	// DeleteKey deletes the card's billing key at the gateway. The verdict is Found if the key was deleted,
	// and NotFound if the gateway has no such key.
	DeleteKey(ctx context.Context, card *billing.Card) payment.Answer
}

// CardWindow is what a page needs to open the gateway's window for saving a card.
type CardWindow struct {
	ClientKey   string `json:"clientKey"`
	CustomerKey string `json:"customerKey"`
	// Request is in the shape that the gateway's SDK takes.
	Request any `json:"request"`
}
