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
	"hanbeon/sandbox/twins"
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

// configure reads the settings, and simulates the gateways and the sign-in provider that they leave unset.
func (s *Sandbox) configure() (err error) {
	if s.Settings, err = s.readSettings(); err != nil {
		return err
	}
	s.configureSignIn()
	if err := s.configureGateways(); err != nil {
		return err
	}
	return s.Settings.Check()
}

// readSettings reads the environment over the sandbox's own defaults.
func (s *Sandbox) readSettings() (app.Settings, error) {
	// Some defaults depend on whether a gateway is real, so the environment is read twice.
	var given app.Settings
	if err := given.Read(s.options.Getenv); err != nil {
		return given, err
	}
	settings := app.Defaults()
	settings.ShopName = "한번상점"
	// A real gateway needs a contract for each method, and the real timeouts.
	if !slices.ContainsFunc(slices.Collect(maps.Values(given.Gateways)), isRemote) {
		settings.PaymentMethods = simulatedMethods
		if !s.options.RealTiming {
			settings.Timing = quickTiming()
		}
	}
	// The embedded emulator's tables are global to the process.
	prefix := "hanbeon-"
	if s.hasEmbeddedTables() {
		prefix += rand.Text()[:8] + "-"
	}
	settings.AttemptsTable, settings.LocksTable = prefix+"attempts", prefix+"locks"
	settings.StatementsBucket = "hanbeon-" + strings.ToLower(rand.Text()[:8])
	if err := settings.Read(s.options.Getenv); err != nil {
		return settings, err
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
	return settings, nil
}

// configureSignIn has the console use the built-in OpenID Connect provider, unless the settings name another.
func (s *Sandbox) configureSignIn() {
	console := &s.Settings.Console
	console.StackURL = cmp.Or(s.Settings.PublicURL, s.URL)
	if console.Issuer != "" {
		return
	}
	s.provider = &fakeoidc.Provider{Issuer: s.URL + providerPath, RedirectURL: console.StackURL + "/console/callback", Accounts: accounts()}
	console.Issuer, console.ClientID = s.provider.Issuer, fakeoidc.ClientID
	if console.ClientSecretID == "" {
		console.ClientSecret = cmp.Or(console.ClientSecret, fakeoidc.ClientSecret)
	}
}

// configureGateways simulates each gateway that has neither keys nor a URL, and refuses live keys.
func (s *Sandbox) configureGateways() error {
	s.Gateways = map[string]*fakepg.Gateway{}
	for _, driver := range gateways.All {
		config := s.Settings.Gateways[driver.Name()]
		if simulated := twins.All[driver.Name()]; !config.SetUp() {
			config.ClientKey, config.SecretKey = simulated.ClientKey, simulated.SecretKey
			if config.URL == "" {
				config.URL = s.simulate(simulated.Protocol)
			}
		}
		if s.Settings.GatewaySecretID != "" {
			config = gateway.Config{URL: config.URL}
		}
		if gateway.HasLiveKeys(driver, config) {
			url, keys := driver.Settings(&config)
			return fmt.Errorf("a live key or address is in %s or %s; the sandbox forgets its orders, so it takes only test keys",
				strings.Join(slices.Sorted(maps.Keys(keys)), ", "), url)
		}
		s.Settings.Gateways[driver.Name()] = config
	}
	return nil
}

// isRemote reports whether a gateway's settings lead off this machine.
func isRemote(config gateway.Config) bool {
	parsed, err := url.Parse(config.URL)
	if config.URL == "" || err != nil {
		return config.SetUp()
	}
	return !isLoopback(parsed.Hostname())
}
