// Package autopay holds the use cases of automatic payment (자동결제): saving a card, charging it, and
// managing and renewing subscriptions. The rules are in package billing.
//
// A use case that needs only the store is a method of [Tables]. A use case that calls the gateway is a
// method of [Service]. Start reading at renew.go.
package autopay

import (
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// Tables reads and writes cards and subscriptions. None of its methods calls a gateway.
type Tables struct {
	Cards         *engine.Table[*billing.Card]
	Subscriptions *engine.Table[*billing.Subscription]
	// revision is set by [Tables.AtRevision].
	revision *string
}

// NewTables returns the tables of cards and subscriptions.
func NewTables(db *engine.DB) Tables {
	return Tables{Cards: engine.NewTable(db, CardKind), Subscriptions: engine.NewTable(db, SubscriptionKind)}
}

// Service adds the use cases that call the gateway: registering, charging and deleting a card, and
// renewing subscriptions.
type Service struct {
	Tables
	settle.Settler
	Pacer Pacer
	// OrderPrefix starts the order number of each period's order.
	OrderPrefix string

	// onThrottled, if set, is called each time that the gateway throttles a charge.
	onThrottled func()
}

// newToken returns a new secret for the URL of an order, a card, a join or a link.
func (t Tables) newToken() string { return payment.TokenPrefix + t.Cards.NewID(3) }

// ifChanged adapts a method of the model that reports whether it changed its record. If it did not, nothing is written.
func ifChanged[R any](change func(R, clock.Moment) bool) engine.Change[R] {
	return func(r R, at clock.Moment) error {
		if !change(r, at) {
			return engine.ErrUnchanged
		}
		return nil
	}
}

// noChange is the change with which a new card is stored as it is.
func noChange(*billing.Card, clock.Moment) error { return nil }
