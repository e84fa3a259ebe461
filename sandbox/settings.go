package sandbox

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakeoidc"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/app"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
)

// The sandbox's fixed secrets, unless the environment gives others.
const (
	APIKey       = "sandbox-api-key"
	BuyerKey     = "sandbox-buyer-key"
	EventsSecret = "whsec_aGFuYmVvbi1zYW5kYm94LWV2ZW50cy1zZWNyZXQ="
)

// simulatedMethods is the default of PAYMENT_METHODS while every gateway is simulated, and so needs no contract.
const simulatedMethods = "card,kakaopay,naverpay,tosspay,payco,samsungpay,applepay,transfer,virtual_account,phone,escrow"

const dynamoDBEndpoint = "AWS_ENDPOINT_URL_DYNAMODB"

// quickTiming lets a person watch a net-cancel happen.
func quickTiming() clock.Timing {
	return clock.Timing{GatewayTimeout: 2 * time.Second, LockLease: 3 * time.Second, StuckAfter: 5 * time.Second, WatchFor: 30 * time.Second}
}

// configure reads the settings, and simulates each gateway that they leave unset.
func (s *Sandbox) configure() error {
	var given app.Settings
	if err := given.Read(s.options.Getenv); err != nil {
		return err
	}
	settings := app.Defaults()
	settings.ShopName = "한번상점"
	if !slices.ContainsFunc(slices.Collect(maps.Values(given.Gateways)), isRemote) {
		settings.PaymentMethods = simulatedMethods
	}
	// A real gateway needs the real timeouts.
	if !s.options.RealTiming && !slices.ContainsFunc(slices.Collect(maps.Values(given.Gateways)), isRemote) {
		settings.Timing = quickTiming()
	}
	// The embedded emulator's tables are global to the process.
	prefix := "hanbeon-"
	if s.options.Getenv(dynamoDBEndpoint) == "" {
		prefix += rand.Text()[:8] + "-"
	}
	settings.AttemptsTable, settings.LocksTable = prefix+"attempts", prefix+"locks"
	settings.StatementsBucket = "hanbeon-" + strings.ToLower(rand.Text()[:8])
	if err := settings.Read(s.options.Getenv); err != nil {
		return err
	}
	if settings.APIKeySecretID == "" {
		settings.APIKey = cmp.Or(settings.APIKey, APIKey)
	}
	if settings.BuyerKeySecretID == "" {
		settings.BuyerKey = cmp.Or(settings.BuyerKey, BuyerKey)
	}
	if settings.EventsSecretID == "" {
		settings.EventsSecret = cmp.Or(settings.EventsSecret, EventsSecret)
	}

	settings.Console.StackURL = cmp.Or(settings.PublicURL, s.URL)
	if settings.Console.Issuer == "" {
		s.provider = &fakeoidc.Provider{Issuer: s.URL + providerPath, RedirectURL: settings.Console.StackURL + "/console/callback", Accounts: accounts()}
		settings.Console.Issuer, settings.Console.ClientID = s.provider.Issuer, fakeoidc.ClientID
		if settings.Console.ClientSecretID == "" {
			settings.Console.ClientSecret = cmp.Or(settings.Console.ClientSecret, fakeoidc.ClientSecret)
		}
	}

	s.Gateways = map[string]*fakepg.Gateway{}
	for _, driver := range gateways.All {
		config := settings.Gateways[driver.Name()]
		if simulated := Simulated[driver.Name()]; !config.SetUp() {
			config.ClientKey, config.SecretKey = simulated.ClientKey, simulated.SecretKey
			if config.URL == "" {
				config.URL = s.simulate(simulated.Protocol)
			}
		}
		if settings.GatewaySecretID != "" {
			config = gateway.Config{URL: config.URL}
		}
		forCards := gateway.Config{ClientKey: config.Billing.ClientKey, SecretKey: config.Billing.SecretKey}
		if config.SetUp() && driver.Livemode(config) || forCards.SetUp() && driver.Livemode(forCards) {
			url, keys := driver.Settings(&config)
			return fmt.Errorf("a live key or address is in %s or %s; the sandbox forgets its orders, so it takes only test keys",
				strings.Join(slices.Sorted(maps.Keys(keys)), ", "), url)
		}
		settings.Gateways[driver.Name()] = config
	}
	s.Settings = settings
	return settings.Check()
}

// isRemote reports whether a gateway's settings lead off this machine.
func isRemote(config gateway.Config) bool {
	parsed, err := url.Parse(config.URL)
	if config.URL == "" || err != nil {
		return config.SetUp()
	}
	return !isLoopback(parsed.Hostname())
}
