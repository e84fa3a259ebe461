package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

// The reasons why a gateway cannot be opened.
var (
	ErrNotSetUp = errors.New("the gateway has no keys")
	ErrTestKeys = errors.New("the gateway has test keys while another has live ones, so a buyer could pay with test money")
)

// Set connects to a stack's gateways. It calls Config each time, so that rotated keys are picked up.
type Set struct {
	Drivers
	Contracts Contracts
	// Config returns a gateway's current keys. They are empty if the shop does not use that gateway.
	Config    func(ctx context.Context, d Driver) (Config, error)
	Transport http.RoundTripper
	Host      clock.Host
}

// Open connects to a gateway with its current keys for one-off payments.
func (s Set) Open(ctx context.Context, name payment.GatewayName) (Gateway, error) {
	driver := s.Find(name)
	if driver == nil {
		return nil, ErrNotSetUp
	}
	config, err := s.Config(ctx, driver)
	if err != nil {
		return nil, err
	}
	if !config.SetUp() {
		return nil, ErrNotSetUp
	}
	if err := driver.Check(config); err != nil {
		return nil, err
	}
	return s.connect(ctx, driver, config)
}

// connect refuses an account with test keys while any account of the stack has live keys. Otherwise a buyer
// could pay for a real order with test money.
func (s Set) connect(ctx context.Context, driver Driver, config Config) (Gateway, error) {
	if !driver.Livemode(config) {
		if live, err := s.Livemode(ctx); err != nil || live {
			return nil, cmp.Or(err, ErrTestKeys)
		}
	}
	return driver.Connect(config, s.Transport, s.Host), nil
}

// OpenBilling connects to a gateway with its current keys for new saved cards.
func (s Set) OpenBilling(ctx context.Context, name payment.GatewayName) (Biller, error) {
	return s.openBiller(ctx, name, func(*Config) {})
}

// openOrdinaryBiller connects with the keys for one-off payments, if those keys work for saved cards too.
func (s Set) openOrdinaryBiller(ctx context.Context, name payment.GatewayName) (Biller, error) {
	return s.openBiller(ctx, name, func(c *Config) { c.Billing = BillingKeys{} })
}

func (s Set) openBiller(ctx context.Context, name payment.GatewayName, adjust func(*Config)) (Biller, error) {
	driver, ok := s.Find(name).(BillingDriver)
	if !ok {
		return nil, ErrNotSetUp
	}
	config, err := s.Config(ctx, driver)
	if err != nil {
		return nil, err
	}
	adjust(&config)
	if config, err = driver.BillingAccount(config); err != nil {
		return nil, err
	}
	g, err := s.connect(ctx, driver, config)
	if err != nil {
		return nil, err
	}
	return g.(Biller), nil
}

// OpenFor connects to the first of [Set.AccountsFor]. It is for a caller that sends nothing to the gateway.
func (s Set) OpenFor(ctx context.Context, a *payment.Attempt) (Gateway, error) {
	accounts, err := s.AccountsFor(ctx, a)
	if err != nil {
		return nil, err
	}
	return accounts[0], nil
}

// Livemode reports whether any account has live keys.
func (s Set) Livemode(ctx context.Context) (bool, error) {
	for _, driver := range s.Drivers {
		config, err := s.Config(ctx, driver)
		if err != nil {
			return false, err
		}
		if HasLiveKeys(driver, config) {
			return true, nil
		}
	}
	return false, nil
}

// HasLiveKeys reports whether the gateway has live keys, either for one-off payments or for saved cards.
func HasLiveKeys(d Driver, c Config) bool {
	forCards := Config{ClientKey: c.Billing.ClientKey, SecretKey: c.Billing.SecretKey}
	return c.SetUp() && d.Livemode(c) || forCards.SetUp() && d.Livemode(forCards)
}
