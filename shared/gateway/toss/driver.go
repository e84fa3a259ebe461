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
	return strings.HasPrefix(c.SecretKey, "live_") || strings.HasPrefix(c.ClientKey, "live_")
}

// Check implements [gateway.Driver].
func (Driver) Check(c gateway.Config) error { return checkPair("TOSS", c.ClientKey, c.SecretKey) }

// extrasKey returns the secret key for the calls about cash receipts and escrow, or "" if the shop has none. A widget
// key may not make those calls. A second key of the wrong kind or mode counts as none, so that it cannot stop payments.
func extrasKey(c gateway.Config) string {
	switch {
	case keyKind(c.SecretKey) != "gsk":
		return c.SecretKey
	case keyKind(c.ExtrasKey) == "sk" && strings.HasPrefix(c.ExtrasKey, "live_") == strings.HasPrefix(c.SecretKey, "live_"):
		return c.ExtrasKey
	default:
		return ""
	}
}

// checkPair rejects two keys that cannot work together. It also rejects a secret key that was entered as the
// client key, because the client key is sent to every browser. prefix is the start of the settings' names,
// for the error message.
func checkPair(prefix, clientKey, secretKey string) error {
	var fault string
	switch {
	case secretKey == "" || clientKey == "":
		fault = "%[1]s_SECRET_KEY and %[1]s_CLIENT_KEY must both be set"
	case strings.HasSuffix(keyKind(clientKey), "sk") || clientKey == secretKey:
		fault = "%s_CLIENT_KEY holds a secret key"
	case strings.HasSuffix(keyKind(secretKey), "ck"):
		fault = "%s_SECRET_KEY holds a client key"
	case strings.HasPrefix(secretKey, "live_") != strings.HasPrefix(clientKey, "live_"):
		fault = "%[1]s_SECRET_KEY and %[1]s_CLIENT_KEY must both be test keys or both be live keys"
	case keyKind(secretKey) == "gsk" && keyKind(clientKey) == "ck", keyKind(secretKey) == "sk" && keyKind(clientKey) == "gck":
		fault = "%[1]s_SECRET_KEY and %[1]s_CLIENT_KEY must be one pair: gsk goes with gck, sk with ck"
	default:
		return nil
	}
	return fmt.Errorf(fault, prefix)
}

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

// keyKind returns the middle part of a key, such as the "sk" of "test_sk_…". Secret keys have sk and client
// keys have ck. Widget keys have gsk and gck.
func keyKind(key string) string {
	if parts := strings.SplitN(key, "_", 3); len(parts) == 3 {
		return parts[1]
	}
	return ""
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
