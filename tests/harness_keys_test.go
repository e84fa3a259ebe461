package tests

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit/fakeaws"
)

// keyPair is a pair of Toss keys.
type keyPair struct{ client, secret string }

var (
	// The simulated Toss has two merchant accounts. By default, a stack has the keys of the first.
	firstAccount  = keyPair{faketoss.ClientKey, faketoss.SecretKey}
	secondAccount = keyPair{faketoss.BillingClientKey, faketoss.BillingSecretKey}
	// widgetKeys can neither issue a receipt, read an escrow nor save a card.
	widgetKeys = keyPair{faketoss.WidgetClientKey, faketoss.WidgetSecretKey}
	// realLookingKeys are not the sandbox's, so a page asks for Toss's own script instead of the simulated window.
	realLookingKeys = keyPair{"test_ck_a", "test_sk_a"}

	// withBillingAccount gives saved cards the second account.
	withBillingAccount = secondAccount.forCards
	// withOnlyAnotherAccount replaces the keys of the first account with those of the second.
	withOnlyAnotherAccount = secondAccount.forPayments
)

func (k keyPair) rotated(n int) keyPair { return keyPair{k.client, faketoss.Rotated(k.secret, n)} }

func (k keyPair) forPayments(s *setup) {
	s.env["TOSS_CLIENT_KEY"], s.env["TOSS_SECRET_KEY"] = k.client, k.secret
}

func (k keyPair) forCards(s *setup) {
	s.env["TOSS_BILLING_CLIENT_KEY"], s.env["TOSS_BILLING_SECRET_KEY"] = k.client, k.secret
}

func (k keyPair) hash() string { return payment.KeysOf(k.client, k.secret, false).Merchant }

// withClientKey gives Toss another client key. The simulated Toss checks only the secret key.
func withClientKey(key string) option { return keyPair{key, faketoss.SecretKey}.forPayments }

func withGatewaySecret(t *testing.T, tossClientKey, tossSecretKey string) option {
	t.Helper()
	return env("GATEWAY_SECRET_ID", newSecret(t, "GatewaySecret", fmt.Sprintf(
		`{"TOSS_CLIENT_KEY":%q,"TOSS_SECRET_KEY":%q,"NICEPAY_CLIENT_KEY":%q,"NICEPAY_SECRET_KEY":%q}`,
		tossClientKey, tossSecretKey, fakenicepay.ClientKey, fakenicepay.SecretKey)))
}

// gatewaySecret has a stray newline, as a pasted key does.
var gatewaySecret = fmt.Sprintf(`{"TOSS_CLIENT_KEY":%q,"TOSS_SECRET_KEY":%q,"NICEPAY_CLIENT_KEY":%q,"NICEPAY_SECRET_KEY":%q}`,
	faketoss.ClientKey, faketoss.SecretKey+"\n", fakenicepay.ClientKey, fakenicepay.SecretKey)

// newSecret stores a secret in the embedded emulator, and returns its id.
func newSecret(t *testing.T, logicalID, value string) string {
	t.Helper()
	id := rand.Text()[:10] + "-" + logicalID
	secrets := secretsmanager.NewFromConfig(sandbox.AWSConfig(fakeaws.Endpoint(), fakeaws.Transport{}))
	_, err := secrets.CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{Name: &id, SecretString: &value})
	require.NoError(t, err)
	return id
}
