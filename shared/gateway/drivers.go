package gateway

import (
	"hanbeon/shared/payments/payment"
	"slices"
	"strings"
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

// FindTyped is [Drivers.Find] for a name that a person has typed. It also accepts the gateway's titles.
func (drivers Drivers) FindTyped(name string) Driver {
	for _, d := range drivers {
		korean, english := d.Title()
		shortKorean := strings.TrimSuffix(korean, "페이먼츠") // people say 토스 for 토스페이먼츠
		if slices.Contains([]string{foldName(string(d.Name())), foldName(korean), foldName(english), shortKorean}, foldName(name)) {
			return d
		}
	}
	return nil
}

// BillingDriver returns the first driver that can save cards, or nil.
func (drivers Drivers) BillingDriver() BillingDriver {
	for _, d := range drivers {
		if biller, ok := d.(BillingDriver); ok {
			return biller
		}
	}
	return nil
}

// Title returns a gateway's display name, or its plain name if no driver is registered for it.
func (drivers Drivers) Title(name payment.GatewayName) (korean, english string) {
	if d := drivers.Find(name); d != nil {
		return d.Title()
	}
	return string(name), string(name)
}

// Names returns the gateways' names, the default first.
func (drivers Drivers) Names() []payment.GatewayName {
	names := make([]payment.GatewayName, len(drivers))
	for i, d := range drivers {
		names[i] = d.Name()
	}
	return names
}
