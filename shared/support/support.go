// Package support has the use cases of support staff and of whoever is on call: find and list orders, sync an
// order with its gateway, resolve cases, read and resend events, and check the stack's health.
package support

import (
	"context"

	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/settle"
	"hanbeon/shared/support/signin"
	"hanbeon/shared/support/staff"
)

// Support runs the support use cases. All of them refuse a buyer.
type Support struct {
	settle.Settler
	// Prefix is the first part of each new order number. Find uses it to correct the letter case of a pasted
	// number.
	Prefix string
	// BuyerKeys is for the search by a buyer.
	BuyerKeys orders.BuyerKeys
	// BaseURL is the API's address as browsers reach it. Only the doctor needs it.
	BaseURL string
	// Ping posts a test event to the shop. It is nil if events are only pulled.
	Ping func(ctx context.Context) error
	// SignIn and Staff are for the doctor's check of the console.
	SignIn *signin.Provider
	Staff  staff.Staff
	// AlarmSubscribers counts the subscriptions of an alarm topic. It is nil if there is no topic, as in the
	// sandbox.
	AlarmSubscribers telemetry.CountSubscribers
	// Deployment and Billing are for the doctor's checks of the settings.
	Deployment Deployment
	Billing    autopay.Tables
}
