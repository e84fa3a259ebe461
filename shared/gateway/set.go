package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"hanbeon/shared/host"
	"hanbeon/shared/payment"
)

// Drivers are the gateways that a stack can use, the default first.
type Drivers []Driver

// Find returns the driver with that name, or nil.
func (drivers Drivers) Find(name payment.GatewayName) Driver {
	for _, d := range drivers {
		if d.Name() == name {
			return d
		}
	}
	return nil
}

// Title is what people call a gateway. One that has no driver goes by its name.
func (drivers Drivers) Title(name payment.GatewayName) (korean, english string) {
	if d := drivers.Find(name); d != nil {
		return d.Title()
	}
	return string(name), string(name)
}

// Names lists the gateways.
func (drivers Drivers) Names() []payment.GatewayName {
	names := make([]payment.GatewayName, len(drivers))
	for i, d := range drivers {
		names[i] = d.Name()
	}
	return names
}

// Why a gateway cannot be opened.
var (
	ErrNotSetUp = errors.New("the gateway has no keys")
	ErrTestKeys = errors.New("the gateway has test keys while another has live ones, so a buyer could pay with test money")
)

// Set opens a stack's gateways.
type Set struct {
	Drivers
	// Config returns a gateway's present keys, which may be none.
	Config    func(ctx context.Context, d Driver) (Config, error)
	Transport http.RoundTripper
	Host      host.Host
}

// Open returns a gateway with its present keys. A stack takes money in one mode,
// so while any gateway has live keys, one with test keys is refused.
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
	if !driver.Livemode(config) {
		if live, err := s.Livemode(ctx); err != nil || live {
			return nil, cmp.Or(err, ErrTestKeys)
		}
	}
	return driver.Connect(config, s.Transport, s.Host), nil
}

// Livemode reports whether any gateway has live keys.
func (s Set) Livemode(ctx context.Context) (bool, error) {
	for _, driver := range s.Drivers {
		if config, err := s.Config(ctx, driver); err != nil || config.SetUp() && driver.Livemode(config) {
			return err == nil, err
		}
	}
	return false, nil
}
