package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestProbe_WithNoKeysTriesTheSimulatedGateways(t *testing.T) {
	t.Parallel()
	o, path := operator{t: t}, filepath.Join(t.TempDir(), "probe.json")
	out := o.types(0, "probe", "--save", path, "--quirk=hides_reason")
	require.Regexp(t, `(?s)toss, SIMULATED.* 0 broken, 0 noted.*none is left.*nicepay, SIMULATED.* 0 broken, 1 noted.*\["hides_reason"\]`, out)
	require.Regexp(t, `(?s)kakaopay, SIMULATED.*held +After 15 minutes.* 0 broken, 0 noted.*none is left`, out)
	require.Regexp(t, `noted +A look-up shows a cancel at once\n +it showed within \d+s\n +→ hanbeon is right`, o.types(0, "probe", "--gateway=kakaopay", "--quirk=lags_behind_cancel"))
	require.Contains(t, o.types(exitUsage, "probe", "--gateway=kakaopay", "--billing"), "saves no cards")
	require.Contains(t, o.types(exitUsage, "probe", "--gateway=kakaopay", "--cash"), "neither cash receipts nor escrow")
	require.Regexp(t, `(?s)toss cash receipts and escrow.*may still stand.*nicepay cash receipts`, o.types(0, "probe", "--cash", "--quirk=refuses_early_receipt_cancel"))
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(saved), "/v1/payments/netcancel")

	require.Regexp(t, `BROKEN +A payment key is approved at most once\n.*\n +→ A retry could charge`, o.types(exitFailed, "probe", "--gateway=toss", "--quirk=approves_twice"))
	require.Regexp(t, `(?s)held +An order id is charged at most once.* 0 broken`, o.types(0, "probe", "--billing", "--save", path))
	saved, err = os.ReadFile(path)
	require.NoError(t, err)
	require.Regexp(t, `/v1/billing/authorizations/issue`, string(saved))
	require.NotRegexp(t, `BiLLingKey|bln_`, string(saved))
	require.Contains(t, o.types(exitUsage, "probe", "--gateway=toss", "--quirk=hides_reason"), "hides_unapproved")
	require.Contains(t, o.types(exitUsage, "probe", "--bank=우라", "--account=1", "--holder=예금주"), `--bank "우라"`)
	o.types(exitUsage, "probe", "--save", filepath.Join(path, "under a file"))
}

func TestProbe_RefusesAnyKeyThatIsNotForTests(t *testing.T) {
	t.Parallel()
	gateway := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the probe sent %s %s with a key that is not for tests", r.Method, r.URL.Path)
	}))
	defer gateway.Close()
	for _, env := range []map[string]string{
		{"TOSS_API_URL": gateway.URL, "TOSS_CLIENT_KEY": "live_ck_a", "TOSS_SECRET_KEY": "live_sk_a"},
		{"TOSS_API_URL": gateway.URL, "TOSS_CLIENT_KEY": "test_ck_a", "TOSS_SECRET_KEY": "sk_a"},
		{"NICEPAY_API_URL": gateway.URL, "NICEPAY_CLIENT_KEY": "R2_a", "NICEPAY_SECRET_KEY": "secret"},
		{"NICEPAY_API_URL": gateway.URL, "NICEPAY_CLIENT_KEY": "0a1b2c", "NICEPAY_SECRET_KEY": "secret"},
		{"KAKAOPAY_API_URL": gateway.URL, "KAKAOPAY_CID": "C123456789", "KAKAOPAY_SECRET_KEY": "secret"},
	} {
		var out strings.Builder
		code := run(t.Context(), []string{"probe"}, &terminal{out: &out, err: &out, getenv: func(name string) string { return env[name] }})
		require.Equal(t, exitUsage, code, out.String())
		require.Contains(t, out.String(), "only test keys")
	}
}
