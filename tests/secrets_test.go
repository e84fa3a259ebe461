package tests

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit/fakeaws"
)

func TestSecrets_AShopMaySetUpOneGateway(t *testing.T) {
	t.Parallel()
	secret := fmt.Sprintf(`{"TOSS_CLIENT_KEY":"","NICEPAY_CLIENT_KEY":%q,"NICEPAY_SECRET_KEY":%q}`, fakenicepay.ClientKey, fakenicepay.SecretKey)
	w := start(t, "nicepay", env("GATEWAY_SECRET_ID", newSecret(t, "GatewaySecret", secret)))
	s := w.order()
	require.Contains(t, string(s.prepare(object{"gateway": nil}).is(http.StatusOK).Body), `"gateway":"nicepay"`)
	s.at("toss").prepare().is(http.StatusBadRequest)
	s.authenticate().confirm().is(http.StatusOK)
	w.call(post, "/audits/"+today, nil)
	w.Wait()
	require.Contains(t, string(w.call(get, "/audits/"+today, nil).Body), `"status":"clean"`)
}

// Keys of the other mode would answer "no such payment" about real money.
func TestSecrets_AnAttemptIsNotSettledWithKeysOfTheOtherMode(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.stuck()
	a.rewrite(func(o *payment.Order) { o.Attempts[0].Livemode = true })
	w.pass(stuckAfter)
	w.pass(2 * watchFor)
	require.Zero(t, a.calls(fakepg.OpLookUp, fakepg.OpCancel))
	a.hasOpenCases("overdue")
}

func TestSecrets_RotateWithNoDeployAndOutliveAnOutage(t *testing.T) {
	t.Parallel()
	id := newSecret(t, "ApiKeySecret", "old-key")
	w := start(t, "toss", env("API_KEY_SECRET_ID", id))
	accepts := func(key string) bool {
		return w.callAs(client.Client{Credential: key}, get, "/cases", nil).Status == http.StatusOK
	}
	require.True(t, accepts("old-key"))

	secrets := secretsmanager.NewFromConfig(sandbox.AWSConfig(fakeaws.Endpoint(), fakeaws.Transport{}))
	_, err := secrets.PutSecretValue(t.Context(), &secretsmanager.PutSecretValueInput{SecretId: &id, SecretString: new("new-key\n")})
	require.NoError(t, err)
	require.False(t, slices.ContainsFunc(w.aws.during(func() { require.True(t, accepts("old-key")) }), readsSecret))

	w.clock.Advance(5 * time.Minute)
	w.aws.inject(1, readsSecret, denied)
	require.True(t, accepts("old-key"))
	w.clock.Advance(time.Minute)
	require.False(t, accepts("old-key"))
	require.True(t, accepts("new-key"))
}
