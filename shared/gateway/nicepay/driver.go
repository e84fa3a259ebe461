package nicepay

import (
	"errors"
	"net/http"
	"strings"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// Name is the gateway's name in requests and in stored attempts.
const Name payment.GatewayName = "nicepay"

// NICEPAY's two environments, which have separate keys.
const (
	LiveURL    = "https://api.nicepay.co.kr"
	SandboxURL = "https://sandbox-api.nicepay.co.kr"
)

// Driver implements [gateway.Driver].
type Driver struct{}

// Callers find an optional interface by a type assertion, so only this makes the compiler check these.
var _ interface {
	gateway.WebhookDriver
	gateway.AmountLimiter
} = Driver{}

// Name implements [gateway.Driver].
func (Driver) Name() payment.GatewayName { return Name }

// Title implements [gateway.Driver].
func (Driver) Title() (korean, english string) { return "나이스페이", "NICEPAY" }

// Settings implements [gateway.Driver].
func (Driver) Settings(c *gateway.Config) (url string, keys map[string]*string) {
	return "NICEPAY_API_URL", map[string]*string{"NICEPAY_CLIENT_KEY": &c.ClientKey, "NICEPAY_SECRET_KEY": &c.SecretKey}
}

func isSandboxKey(clientKey string) bool {
	return strings.HasPrefix(clientKey, "S1_") || strings.HasPrefix(clientKey, "S2_")
}

// looksLikeClientKey reports whether a key has the prefix of a client key, such as R1_ or S2_.
func looksLikeClientKey(key string) bool {
	return len(key) > 3 && (key[0] == 'R' || key[0] == 'S') && key[2] == '_'
}

// BaseURL implements [gateway.Driver]. Unless the URL is set, the client key's prefix selects sandbox or
// live.
func (Driver) BaseURL(c gateway.Config) string {
	switch {
	case c.URL != "":
		return c.URL
	case isSandboxKey(c.ClientKey):
		return SandboxURL
	default:
		return LiveURL
	}
}

// Livemode implements [gateway.Driver]. Live client keys start with R1_ or R2_.
func (d Driver) Livemode(c gateway.Config) bool {
	return d.BaseURL(c) == LiveURL || strings.HasPrefix(c.ClientKey, "R1_") || strings.HasPrefix(c.ClientKey, "R2_")
}

// Check implements [gateway.Driver].
func (Driver) Check(c gateway.Config) error {
	switch {
	case c.SecretKey == "" || c.ClientKey == "":
		return errors.New("NICEPAY_SECRET_KEY and NICEPAY_CLIENT_KEY must both be set")
	case c.SecretKey == c.ClientKey || looksLikeClientKey(c.SecretKey):
		return errors.New("NICEPAY_SECRET_KEY holds a client key")
	}
	return nil
}

// CheckTestKeys implements [gateway.Driver].
func (d Driver) CheckTestKeys(c gateway.Config) error {
	if d.Livemode(c) || !isSandboxKey(c.ClientKey) {
		return errors.New("NICEPAY_CLIENT_KEY must start with S1_ or S2_, and NICEPAY_API_URL must not be the live API")
	}
	return nil
}

// Connect implements [gateway.Driver].
func (d Driver) Connect(c gateway.Config, transport http.RoundTripper, h clock.Host) gateway.Gateway {
	return &Gateway{c, gatewayhttp.Client{Transport: transport, Host: h, BaseURL: d.BaseURL(c), Authorization: gatewayhttp.BasicAuth(c.ClientKey, c.SecretKey)}}
}

// SetupAdvice implements [gateway.Driver].
func (Driver) SetupAdvice() string {
	return "Check NICEPAY_CLIENT_KEY and NICEPAY_SECRET_KEY in the gateway secret. If they are right, add this stack's address to the allow-list in NICEPAY's console."
}

// DoubtAboutKeys implements [gateway.KeyDoubter]. NICEPAY's samples have an S1_ key for Client approval and an S2_ key
// for Server approval. Its manual does not promise that the digit means this, so such a key is not refused.
func (g *Gateway) DoubtAboutKeys() (doubt, fix string) {
	if key := g.config.ClientKey; !looksLikeClientKey(key) || key[1] != '1' {
		return "", ""
	}
	return "NICEPAY_CLIENT_KEY looks like a Client-approval key, which charges inside the window before hanbeon has recorded anything",
		"Check the key's type in NICEPAY's console. If it is not Server approval, issue a key of that type, and put it in the gateway secret."
}
