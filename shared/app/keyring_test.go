package app_test

import (
	"context"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/app"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// coreWith returns a core whose Secrets Manager is the map. A secret that is not in the map cannot be read.
func coreWith(settings app.Settings, secrets map[string]string) (app.Core, *testkit.Clock) {
	host := new(testkit.Clock)
	return app.New(settings, app.World{Host: host, Log: io.Discard, Secrets: func(_ context.Context, id string) (string, error) {
		if value, ok := secrets[id]; ok {
			return value, nil
		}
		return "", errors.New("unreachable")
	}}), host
}

func TestSecrets_AreCachedAndOutliveAnOutage(t *testing.T) {
	t.Parallel()
	secrets := map[string]string{}
	core, host := coreWith(app.Settings{Console: app.ConsoleSettings{ClientSecretID: "id"}}, secrets)
	_, err := core.ConsoleSecret(t.Context())
	require.ErrorContains(t, err, "reading secret id")

	for _, step := range []struct {
		name         string
		after        time.Duration
		stored, want string
	}{
		{"the first read is trimmed", 0, " one\n", "one"},
		{"a rotation waits for the cache", 2 * time.Minute, "two", "one"},
		{"and applies after five minutes", 3 * time.Minute, "two", "two"},
		{"an outage keeps the old value", 5 * time.Minute, "", "two"},
		{"with no retry at once", 29 * time.Second, "three", "two"},
		{"but after 30 seconds", time.Second, "three", "three"},
	} {
		host.Advance(step.after)
		if secrets["id"] = step.stored; step.stored == "" {
			delete(secrets, "id")
		}
		got, err := core.ConsoleSecret(t.Context())
		require.NoError(t, err, step.name)
		require.Equal(t, step.want, got, step.name)
	}
}

func TestGatewayKeys(t *testing.T) {
	t.Parallel()
	const stored = `{"TOSS_CLIENT_KEY": "test_ck_stored", "TOSS_SECRET_KEY": " test_sk_stored "}`
	for name, tt := range map[string]struct {
		inSettings       gateway.Config
		secrets          map[string]string
		wantKey, wantErr string
	}{
		"from the secret":         {secrets: map[string]string{"id": stored}, wantKey: "test_sk_stored"},
		"the settings come first": {inSettings: gateway.Config{ClientKey: "test_ck_a", SecretKey: "test_sk_a"}, secrets: map[string]string{"id": stored}, wantKey: "test_sk_a"},
		"an unreadable secret":    {wantErr: "reading secret id: unreachable"},
		"bad JSON is not quoted":  {secrets: map[string]string{"id": "test_sk_bare"}, wantErr: "the gateway secret must be a JSON object of strings"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			core, _ := coreWith(app.Settings{GatewaySecretID: "id", Gateways: map[payment.GatewayName]gateway.Config{"toss": tt.inSettings}}, tt.secrets)
			config, err := core.Gateways.Config(t.Context(), core.Gateways.Find("toss"))
			if tt.wantErr != "" {
				require.EqualError(t, err, tt.wantErr)
				return
			}
			require.NoError(t, err)
			require.Equal(t, tt.wantKey, config.SecretKey)
		})
	}
}

func TestGatewayKeys_FollowARotation(t *testing.T) {
	t.Parallel()
	secrets := map[string]string{}
	core, host := coreWith(app.Settings{GatewaySecretID: "id"}, secrets)
	for _, key := range []string{"test_sk_old", "test_sk_new"} {
		secrets["id"] = `{"TOSS_SECRET_KEY":"` + key + `"}`
		host.Advance(5 * time.Minute)
		config, err := core.Gateways.Config(t.Context(), core.Gateways.Find("toss"))
		require.NoError(t, err)
		require.Equal(t, key, config.SecretKey)
	}
}

func TestServe_AcceptsEachKeyOfARotation(t *testing.T) {
	t.Parallel()
	core, _ := coreWith(app.Settings{APIKeySecretID: "id"}, map[string]string{"id": "old\nnew"})
	keys, err := core.Serve(nil).APIKeys(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{"old", "new"}, keys)
}
