// Package members wires staff and their sign-in, which the shop manages and the console uses.
package members

import (
	"hanbeon/shared/app"
	"hanbeon/shared/signin"
	"hanbeon/shared/staff"
)

// Staff wires the use cases of members.
func Staff(core app.Core) staff.Staff {
	return staff.Staff{Runtime: core.Orders.Runtime, Store: core.Store, WallClock: core.WallClock}
}

// Provider wires the shop's OpenID Connect provider.
func Provider(core app.Core) *signin.Provider {
	settings := core.Settings.Console
	return &signin.Provider{
		Issuer: settings.Issuer, ClientID: settings.ClientID, Secret: core.ConsoleSecret, StackURL: settings.StackURL, Transport: core.Gateways.Transport,
	}
}
