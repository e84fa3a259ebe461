// Package twins lists the simulated gateways. It is apart from the sandbox, so that a test can use them without
// compiling the functions and the emulator of AWS.
package twins

import (
	"hanbeon/sandbox/fakekakaopay"
	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/gateway/kakaopay"
	"hanbeon/shared/gateway/nicepay"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
)

// Twin is a simulated gateway, with the keys that it takes.
type Twin struct {
	Protocol             fakepg.Protocol
	ClientKey, SecretKey string
}

// Takes reports whether the secret key is one of the simulated gateway's own.
func (t Twin) Takes(secretKey string) bool {
	if saver, saves := t.Protocol.(fakepg.CardSaver); saves {
		if _, billingSecretKey := saver.BillingKeys(); secretKey == billingSecretKey {
			return true
		}
	}
	return secretKey == t.SecretKey
}

// All has the twin of each gateway.
var All = map[payment.GatewayName]Twin{
	toss.Name:     {faketoss.Protocol{}, faketoss.ClientKey, faketoss.SecretKey},
	nicepay.Name:  {fakenicepay.Protocol{}, fakenicepay.ClientKey, fakenicepay.SecretKey},
	kakaopay.Name: {fakekakaopay.Protocol{}, fakekakaopay.CID, fakekakaopay.SecretKey},
}
