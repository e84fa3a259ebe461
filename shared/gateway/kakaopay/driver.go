package kakaopay

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// Name is the gateway's name in requests and in stored attempts.
const Name payment.GatewayName = "kakaopay"

// DefaultURL serves test keys and live keys alike.
const DefaultURL = "https://open-api.kakaopay.com"

const (
	// testCID is the merchant code that all developers share for one-off test payments.
	testCID   = "TC0ONETIME"
	cidLength = 10
)

// Driver implements [gateway.Driver]. The merchant code (cid) is held in the config's ClientKey.
type Driver struct{}

// Name implements [gateway.Driver].
func (Driver) Name() payment.GatewayName { return Name }

// Title implements [gateway.Driver].
func (Driver) Title() (korean, english string) { return "카카오페이", "Kakao Pay" }

// Settings implements [gateway.Driver].
func (Driver) Settings(c *gateway.Config) (url string, keys map[string]*string) {
	return "KAKAOPAY_API_URL", map[string]*string{"KAKAOPAY_CID": &c.ClientKey, "KAKAOPAY_SECRET_KEY": &c.SecretKey}
}

// BaseURL implements [gateway.Driver].
func (Driver) BaseURL(c gateway.Config) string { return cmp.Or(c.URL, DefaultURL) }

// Livemode implements [gateway.Driver]. Every known test cid starts with TC.
func (Driver) Livemode(c gateway.Config) bool { return !strings.HasPrefix(c.ClientKey, "TC") }

// Check implements [gateway.Driver].
func (d Driver) Check(c gateway.Config) error {
	switch {
	case c.SecretKey == "" || c.ClientKey == "":
		return errors.New("KAKAOPAY_CID and KAKAOPAY_SECRET_KEY must both be set")
	case len(c.ClientKey) != cidLength:
		return errors.New("KAKAOPAY_CID must be the merchant code of 10 characters, such as " + testCID + ", and not the application's Client ID")
	case !d.Livemode(c) && c.ClientKey != testCID:
		return errors.New("KAKAOPAY_CID is a test code for recurring payments; for one-off payments, use " + testCID)
	}
	return nil
}

// CheckTestKeys implements [gateway.Driver].
func (Driver) CheckTestKeys(c gateway.Config) error {
	if c.ClientKey != testCID {
		return errors.New("KAKAOPAY_CID must be " + testCID)
	}
	return nil
}

// Connect implements [gateway.Driver].
func (d Driver) Connect(c gateway.Config, transport http.RoundTripper, h clock.Host) gateway.Gateway {
	return &Gateway{c, gatewayhttp.Client{Transport: transport, Host: h, BaseURL: d.BaseURL(c), Authorization: "SECRET_KEY " + c.SecretKey}}
}

// SetupAdvice implements [gateway.Driver].
func (Driver) SetupAdvice() string {
	return "Check KAKAOPAY_CID and KAKAOPAY_SECRET_KEY in the gateway secret. Issuing a new key ends the old one at once. " +
		"In Kakao Pay's developer center, check that the application uses the online payment API, and that its daily quota is not spent."
}
