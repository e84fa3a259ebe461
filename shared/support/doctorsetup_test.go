package support_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
	"hanbeon/tests/testkit"
)

func TestExamine_FindsMistakesOfGoingLive(t *testing.T) {
	t.Parallel()
	type change = func(*testkit.InMemory, *support.Support)
	keys := func(name payment.GatewayName, client, secret, extras string) change {
		return func(s *testkit.InMemory, _ *support.Support) {
			s.Settings.Gateways[name] = gateway.Config{URL: "http://" + string(name), ClientKey: client, SecretKey: secret, ExtrasKey: extras}
		}
	}
	widgetKeys := func(extras string) change {
		return keys("toss", faketoss.WidgetClientKey, faketoss.WidgetSecretKey, extras)
	}
	liveKeys := func(s *testkit.InMemory, d *support.Support) {
		clear(s.Settings.Gateways)
		keys("toss", "live_ck_a", "live_sk_a", "")(s, d)
	}
	named := func(name string) change {
		return func(_ *testkit.InMemory, d *support.Support) { d.Deployment.Name = name }
	}
	defaultPrefix := func(_ *testkit.InMemory, d *support.Support) { d.Deployment.HasDefaultPrefix = true }
	testPrefix := func(_ *testkit.InMemory, d *support.Support) { d.Prefix = "TEST" }
	methods := func(setting string) change {
		return func(s *testkit.InMemory, d *support.Support) {
			d.Gateways.Contracts = s.Gateways.ReadContracts(setting)
		}
	}
	secretHas := func(names ...string) change {
		return func(_ *testkit.InMemory, d *support.Support) {
			d.Deployment.GatewaySecretNames = func(context.Context) ([]string, error) { return names, nil }
		}
	}
	domain := func(_ *testkit.InMemory, d *support.Support) { d.Deployment.DomainURL = "https://new.example" }
	refuses := func(host string) change {
		return func(s *testkit.InMemory, d *support.Support) {
			d.Gateways.Transport = s.Intercepted(func(req *http.Request) *testkit.Canned {
				if req.URL.Host != "kakaopay" {
					return nil
				}
				body, _ := io.ReadAll(req.Body) // it is in memory
				if req.Body = io.NopCloser(bytes.NewReader(body)); !bytes.Contains(body, []byte(host)) {
					return nil
				}
				return &testkit.Canned{Status: http.StatusBadRequest, Body: []byte(`{"error_code":-400,"error_message":"domain"}`)}
			}).Gateways.Transport
		}
	}
	shopName := func(_ *testkit.InMemory, d *support.Support) { d.Deployment.ShopName = "감귤 상점" }
	buyerKey := func(secret string, err error) change {
		return func(_ *testkit.InMemory, d *support.Support) {
			d.BuyerKeys = func(context.Context) (string, error) { return secret, err }
		}
	}
	clientApproval := func(s *testkit.InMemory, d *support.Support) {
		config := s.Settings.Gateways["nicepay"]
		keys("nicepay", "S1_"+config.ClientKey[3:], config.SecretKey, "")(s, d)
		d.Gateways.Transport = s.Intercepted(func(req *http.Request) *testkit.Canned {
			if req.URL.Host == "nicepay" {
				req.SetBasicAuth(config.ClientKey, config.SecretKey) // the simulated gateway knows only one key
			}
			return nil
		}).Gateways.Transport
	}

	for name, tt := range map[string]struct {
		changes []change
		check   string
		want    support.Health
		says    string
	}{
		"test keys in the live stack":    {[]change{named("hanbeon-live")}, "environment", support.Failing, "has test keys"},
		"test keys in production":        {[]change{named("Pay-PROD-2")}, "environment", support.Failing, "has test keys"},
		"live keys in the test stack":    {[]change{named("hanbeon-test"), liveKeys}, "environment", support.Failing, "has live keys"},
		"live keys in the live stack":    {[]change{named("hanbeon-live"), liveKeys, defaultPrefix}, "environment", support.Healthy, "hanbeon-live"},
		"test keys in the test stack":    {[]change{named("hanbeon-test")}, "environment", support.Healthy, "hanbeon-test"},
		"a test stack's default prefix":  {[]change{named("hanbeon-test"), defaultPrefix}, "environment", support.Warning, "OrderPrefix=TEST"},
		"a live stack's test prefix":     {[]change{named("hanbeon-live"), liveKeys, testPrefix}, "environment", support.Warning, "prefix TEST"},
		"a name that only contains live": {[]change{named("olive-delivery")}, "environment", support.Skipped, "neither"},
		"a name that says both":          {[]change{named("live-commerce-test")}, "environment", support.Skipped, "neither"},
		"mixed modes":                    {[]change{named("hanbeon-live"), keys("toss", "live_ck_a", "live_sk_a", "")}, "environment", support.Skipped, "mode first"},

		"no shop name": {nil, "shop name", support.Warning, "ShopName"},
		"a shop name":  {[]change{shopName}, "shop name", support.Healthy, "감귤 상점"},

		"a buyer key":             {[]change{buyerKey("key", nil)}, "buyer key", support.Healthy, "can be found"},
		"an empty buyer key":      {[]change{buyerKey(" ", nil)}, "buyer key", support.Warning, "BuyerKeySecret"},
		"an unreadable buyer key": {[]change{buyerKey("", io.ErrUnexpectedEOF)}, "buyer key", support.Failing, "cannot be read"},

		"right names":             {[]change{secretHas("KAKAOPAY_CID", "TOSS_API_SECRET_KEY")}, "secret", support.Healthy, "KAKAOPAY_CID"},
		"a misspelt name":         {[]change{secretHas("KAKAO_CID")}, "secret", support.Warning, `"KAKAO_CID"`},
		"a name in lower case":    {[]change{secretHas("kakaopay_cid ")}, "secret", support.Warning, `"kakaopay_cid "`},
		"a key in a name's place": {[]change{secretHas("live_sk_pasted")}, "secret", support.Warning, "may be a key"},

		"a registered domain":        {[]change{domain}, "kakaopay", support.Healthy, "and https://new.example"},
		"a domain not registered":    {[]change{domain, refuses("new.example")}, "kakaopay", support.Warning, "Register https://new.example"},
		"the address not registered": {[]change{domain, refuses("pay.example")}, "kakaopay", support.Failing, "domain of https://pay.example"},
		"keys with no button":        {[]change{methods("card")}, "methods", support.Healthy, "no button uses kakaopay"},

		"a Server-approval key": {nil, "nicepay", support.Healthy, "accepts"},
		"a Client-approval key": {[]change{clientApproval}, "nicepay", support.Warning, "Client-approval"},

		"a right second key": {[]change{widgetKeys(faketoss.SecretKey)}, "receipts", support.Healthy, "toss"},
		"a wrong second key": {[]change{widgetKeys("test_sk_wrong")}, "receipts", support.Failing, "refuses the second secret key"},

		"no escrow":                {[]change{methods("transfer")}, "escrow", support.Skipped, "docs/escrow.md"},
		"escrow":                   {[]change{methods("transfer,escrow")}, "escrow", support.Healthy, "through hanbeon for toss, and in the console of nicepay."},
		"escrow with widget keys":  {[]change{methods("transfer,escrow"), widgetKeys("")}, "escrow", support.Warning, "gateway's console"},
		"escrow at the other only": {[]change{methods("transfer,escrow@nicepay"), widgetKeys("")}, "escrow", support.Healthy, "console of nicepay"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, doctor := routed{}.stack(t)
			for _, change := range tt.changes {
				change(s, &doctor)
			}
			checks, err := doctor.Examine(t.Context(), actor.Shop)
			require.NoError(t, err)
			check := checks[slices.IndexFunc(checks, func(c support.Check) bool { return c.Name == tt.check })]
			require.Equal(t, tt.want, check.Health, check.Detail)
			require.Contains(t, check.Detail+". "+check.Fix, tt.says)
			for _, check := range checks {
				require.Equal(t, check.Health == support.Failing || check.Health == support.Warning, check.Fix != "", "the fix of %+v", check)
				require.NotContains(t, check.Detail+check.Fix, "_sk_", "a secret key is shown")
			}
		})
	}
}
