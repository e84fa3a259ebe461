package sandbox_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/twins"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
	"hanbeon/tests/testkit/short"
)

func options(env map[string]string) sandbox.Options {
	return sandbox.Options{Getenv: func(name string) string { return env[name] }}
}

func TestStart_RefusesLiveKeysAndOtherInterfaces(t *testing.T) {
	t.Parallel()
	for want, refused := range map[string]sandbox.Options{
		"live key":        options(map[string]string{"TOSS_CLIENT_KEY": "live_ck_a", "TOSS_SECRET_KEY": "live_sk_a"}),
		"NICEPAY_API_URL": options(map[string]string{"NICEPAY_CLIENT_KEY": "0a1b2c", "NICEPAY_SECRET_KEY": "s"}),
		"KAKAOPAY_CID":    options(map[string]string{"KAKAOPAY_CID": "C123456789", "KAKAOPAY_SECRET_KEY": "s"}),
		"only a loopback": {Listen: ":0"},
		"LOCK_LEASE":      options(map[string]string{"GATEWAY_TIMEOUT": "30s"}),
	} {
		_, err := sandbox.Start(t.Context(), refused)
		require.ErrorContains(t, err, want)
	}
}

// Nothing here is called, so no request leaves the machine.
func TestStart_TestKeysMeanTheRealGatewayAndItsTimeouts(t *testing.T) {
	t.Parallel()
	s, err := sandbox.Start(t.Context(), options(map[string]string{"TOSS_CLIENT_KEY": "test_ck_a", "TOSS_SECRET_KEY": "test_sk_a"}))
	require.NoError(t, err)
	defer s.Close()
	require.Equal(t, "https://api.tosspayments.com", toss.Driver{}.BaseURL(s.Settings.Gateways[toss.Name]))
	require.Equal(t, 30*time.Second, s.Settings.Timing.GatewayTimeout)
	require.NotContains(t, s.Gateways, "toss")
	require.Len(t, s.Gateways, len(twins.All)-1)
}

func TestSandboxes_ShareTablesAndAHandlerOutlivesItsCaller(t *testing.T) {
	t.Parallel()
	store, ctx := fakeaws.NewStore(t), t.Context()
	env := map[string]string{"AWS_ENDPOINT_URL_DYNAMODB": fakeaws.Endpoint(), "ATTEMPTS_TABLE": store.Attempts, "LOCKS_TABLE": store.Locks}
	start := func() (*sandbox.Sandbox, client.Client) {
		o := options(env)
		o.Host = new(testkit.Clock)
		s, err := sandbox.Start(ctx, o)
		require.NoError(t, err)
		t.Cleanup(s.Close)
		return s, client.Client{URL: s.URL, Credential: sandbox.APIKey, Patience: time.Minute}
	}
	first, viaFirst := start()
	env["TOSS_API_URL"] = first.Settings.Gateways[toss.Name].URL
	_, viaSecond := start()

	var order wire.Order
	var prepared wire.Prepared
	_, err := viaFirst.Do(ctx, http.MethodPost, "/orders", wire.CreateOrder{Reference: "r", Amount: 1000, Name: "n"}, &order)
	require.NoError(t, err)
	_, err = viaSecond.Do(ctx, http.MethodPost, "/payments/prepare", wire.Prepare{OrderNo: order.OrderNo}, &prepared)
	require.NoError(t, err)
	toss := first.Gateways["toss"]
	fields := toss.Callback(toss.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: 1000}))

	slow := toss.Inject(fakepg.Fault{Kind: fakepg.Late})
	impatient, hangUp := context.WithCancel(ctx)
	go func() { <-slow.Struck; hangUp() }()
	_, err = viaSecond.Once(impatient, http.MethodPost, "/payments/confirm", fields)
	require.ErrorIs(t, err, context.Canceled)
	slow.Release()

	// The clock stands still, so only the first handler can have freed the lock.
	resp, err := viaFirst.Do(ctx, http.MethodPost, "/payments/confirm", fields, new(wire.Confirmed))
	require.NoError(t, err)
	require.True(t, resp.Replayed())
	require.Equal(t, int64(1000), toss.Entries("").Net())
}

func TestWriteSamples_PointContainersAtThisMachine(t *testing.T) {
	t.Parallel()
	s, err := sandbox.Start(t.Context(), sandbox.Options{NoStream: true, NoWebhooks: true, RealTiming: true})
	require.NoError(t, err)
	defer s.Close()
	dir := t.TempDir()
	_, err = s.WriteSamples(t.Context(), dir, "0.0.0.0")
	require.ErrorContains(t, err, "private address")

	// Docker Desktop resolves this name to the machine's loopback.
	_, err = s.WriteSamples(t.Context(), dir, "host.docker.internal")
	require.NoError(t, err)
	text, err := os.ReadFile(filepath.Join(dir, sandbox.EnvFile))
	require.NoError(t, err)
	var env struct{ Parameters map[string]string }
	require.NoError(t, json.Unmarshal(text, &env))
	toss, err := url.Parse(env.Parameters["TOSS_API_URL"])
	require.NoError(t, err)
	require.Equal(t, "host.docker.internal", toss.Hostname())

	for path, want := range map[string]int{
		toss.Path + "/v1/payments/key": http.StatusUnauthorized, "/toss/v1/payments/key": http.StatusNotFound,
		toss.Path + "/v2/escrows/key": http.StatusUnauthorized,
		toss.Path + "/ledger":         http.StatusNotFound, "/orders": http.StatusNotFound,
	} {
		resp, err := client.Client{URL: "http://127.0.0.1:" + toss.Port()}.Once(t.Context(), http.MethodGet, path, nil)
		require.NoError(t, err, path)
		require.Equal(t, want, resp.Status, path)
	}
	kakaoPay := strings.Replace(env.Parameters["KAKAOPAY_API_URL"], "host.docker.internal", "127.0.0.1", 1)
	resp, err := client.Client{URL: kakaoPay}.Once(t.Context(), http.MethodPost, "/online/v1/payment/order", nil)
	require.NoError(t, err)
	require.Contains(t, string(resp.Body), `"error_code":-400`)
}

func TestFill_LeavesAMonthWhoseBooksAreTheGateways(t *testing.T) {
	short.SkipOutsideCI(t, "repeats one flow many times")
	t.Parallel()
	fake := new(testkit.Clock)
	s, err := sandbox.Start(t.Context(), sandbox.Options{Fill: true, Host: fake})
	require.NoError(t, err)
	defer s.Close()
	require.Equal(t, fake.Now().Unix(), s.Now().Unix())

	api, recorded, days := client.Client{URL: s.URL, Credential: sandbox.APIKey}, int64(0), map[string]bool{}
	for cursor := new(""); cursor != nil; {
		var page wire.Orders
		_, err := api.Do(t.Context(), http.MethodGet, "/orders?limit=100&cursor="+*cursor, nil, &page)
		require.NoError(t, err)
		for _, order := range page.Orders {
			days[clock.DayOf(order.CreatedAt)] = true
			for _, e := range order.Entries {
				recorded += int64(e.Amount)
			}
		}
		cursor = page.NextCursor
	}
	require.Len(t, days, 30)
	var held int64
	for name, g := range s.Gateways {
		require.Positive(t, g.Entries("").Net(), name)
		held += g.Entries("").Net()
	}
	require.Equal(t, held, recorded)
	var cases wire.Cases
	_, err = api.Do(t.Context(), http.MethodGet, "/cases", nil, &cases)
	require.NoError(t, err)
	require.Len(t, cases.Cases, 2)

	var byCall fakepg.Receipts
	escrows := 0
	for _, g := range s.Gateways {
		byCall = append(byCall, slices.DeleteFunc(g.Receipts(""), fakepg.Receipt.ByGateway)...)
		for _, e := range g.Entries("") {
			if p, _ := g.Payment(e.Key); p.Held.Status == fakepg.EscrowInProgress {
				escrows++
			}
		}
	}
	require.EqualValues(t, 120_000, byCall.Standing())
	require.Equal(t, 1, escrows)
	var unreceipted wire.Orders
	_, err = api.Do(t.Context(), http.MethodGet, "/orders?cashReceipt=missing", nil, &unreceipted)
	require.NoError(t, err)
	require.Len(t, unreceipted.Orders, 1)

	var members wire.Subscriptions
	_, err = api.Do(t.Context(), http.MethodGet, "/subscriptions", nil, &members)
	require.NoError(t, err)
	states := map[string]string{}
	for _, m := range members.Subscriptions {
		states[m.CustomerID] = strings.TrimSpace(fmt.Sprintln(m.Status, m.Entitled, m.EndReason))
	}
	require.Subset(t, states, map[string]string{
		"member-paused": "PAUSED false", "member-pausing": "ACTIVE true", "member-trying": "PENDING true", "member-joining": "PENDING false",
		"member-gone": "ENDED false never_started", "member-imported": "ACTIVE true", "member-upgraded": "ACTIVE true",
	})
}
