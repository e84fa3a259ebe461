// Package gateways registers the gateways that hanbeon can use.
package gateways

import (
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/kakaopay"
	"hanbeon/shared/gateway/nicepay"
	"hanbeon/shared/gateway/toss"
)

// All lists the gateways, the default first. The contract tests in this package run against each of them.
var All = gateway.Drivers{
	toss.Driver{},
	nicepay.Driver{},
	kakaopay.Driver{},
}
