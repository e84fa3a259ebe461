package toss

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// Name is the gateway's name in requests and in stored attempts.
const Name payment.GatewayName = "toss"

// DefaultURL is the API address for both test keys and live keys.
const DefaultURL = "https://api.tosspayments.com"

// Driver implements [gateway.Driver].
type Driver struct{}

// Callers find an optional interface by a type assertion, so only this makes the compiler check these.
var _ interface {
	gateway.BillingDriver
	gateway.WebhookDriver
	gateway.AmountLimiter
} = Driver{}

// Name implements [gateway.Driver].
func (Driver) Name() payment.GatewayName { return Name }

// Title implements [gateway.Driver].
func (Driver) Title() (korean, english string) { return "토스페이먼츠", "Toss Payments" }

// Settings implements [gateway.Driver]. The webhook key is what Toss's console calls the security key. If it
// is set, a webhook without a valid signature is ignored.
func (Driver) Settings(c *gateway.Config) (url string, keys map[string]*string) {
	return "TOSS_API_URL", map[string]*string{
		"TOSS_CLIENT_KEY": &c.ClientKey, "TOSS_SECRET_KEY": &c.SecretKey, "TOSS_WEBHOOK_KEY": &c.WebhookKey, "TOSS_API_SECRET_KEY": &c.ExtrasKey,
		"TOSS_BILLING_CLIENT_KEY": &c.Billing.ClientKey, "TOSS_BILLING_SECRET_KEY": &c.Billing.SecretKey, "TOSS_BILLING_WEBHOOK_KEY": &c.Billing.WebhookKey,
	}
}

// BaseURL implements [gateway.Driver].
func (Driver) BaseURL(c gateway.Config) string { return cmp.Or(c.URL, DefaultURL) }

// Livemode implements [gateway.Driver].
func (Driver) Livemode(c gateway.Config) bool {
	return isLiveKey(c.SecretKey) || isLiveKey(c.ClientKey)
}

// Check implements [gateway.Driver].
func (Driver) Check(c gateway.Config) error { return checkPair("TOSS", c.ClientKey, c.SecretKey) }

// BillingAccount implements [gateway.BillingDriver]. It returns the separate billing keys if they are set,
// and otherwise the ordinary keys. Widget keys cannot be used for billing at Toss.
func (d Driver) BillingAccount(c gateway.Config) (gateway.Config, error) {
	own := c.Billing
	switch {
	case own.SetUp() && keyKind(own.ClientKey) == "gck":
		return c, errors.New("TOSS_BILLING_CLIENT_KEY is a widget key; billing takes the ck and sk keys of the MID that is contracted for it")
	case own.SetUp():
		account := gateway.Config{URL: c.URL, ClientKey: own.ClientKey, SecretKey: own.SecretKey, WebhookKey: cmp.Or(own.WebhookKey, c.WebhookKey)}
		return account, checkPair("TOSS_BILLING", own.ClientKey, own.SecretKey)
	case !c.SetUp() || keyKind(c.ClientKey) == "gck":
		return c, fmt.Errorf("%w for saved cards: set TOSS_BILLING_CLIENT_KEY and TOSS_BILLING_SECRET_KEY", gateway.ErrNotSetUp)
	}
	return c, d.Check(c)
}

// CheckTestKeys implements [gateway.Driver].
func (Driver) CheckTestKeys(c gateway.Config) error {
	if !strings.HasPrefix(c.SecretKey, "test_") || !strings.HasPrefix(c.ClientKey, "test_") {
		return errors.New("TOSS_SECRET_KEY and TOSS_CLIENT_KEY must start with test_")
	}
	return nil
}

// Connect implements [gateway.Driver].
func (d Driver) Connect(c gateway.Config, transport http.RoundTripper, h clock.Host) gateway.Gateway {
	clientWith := func(secretKey string) gatewayhttp.Client {
		return gatewayhttp.Client{Transport: transport, Host: h, BaseURL: d.BaseURL(c), Authorization: gatewayhttp.BasicAuth(secretKey, "")}
	}
	return &Gateway{config: c, client: clientWith(c.SecretKey), extras: clientWith(extrasKey(c))}
}

// SetupAdvice implements [gateway.Driver].
func (Driver) SetupAdvice() string {
	return "Check TOSS_SECRET_KEY in the gateway secret. If it is right, allow this stack's address or country in Toss's developer centre."
}

// BillingAdvice implements [gateway.BillingDriver].
func (Driver) BillingAdvice() string {
	return "Check TOSS_BILLING_SECRET_KEY in the gateway secret. If it is right, allow this stack's address or country for that MID."
}
