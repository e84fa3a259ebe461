package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// Event is a change to a record. The JSON is the same whether it is posted to the shop or read from the API.
type Event struct {
	ID        string            `json:"id"`
	Type      payment.EventType `json:"type"`
	Timestamp time.Time         `json:"timestamp"`
	Data      EventData         `json:"data"`
}

// EventData is the record's state after the change. An order's event sets the order fields; a card's or
// subscription's event sets only BillingData.
type EventData struct {
	OrderNo         string              `json:"orderNo"`
	Reference       string              `json:"reference"`
	Sequence        int                 `json:"sequence"`
	OrderStatus     payment.OrderStatus `json:"orderStatus"`
	Amount          money.Won           `json:"amount"`
	Refunded        money.Won           `json:"refundedAmount"`
	Livemode        bool                `json:"livemode"`
	PGOrderID       string              `json:"pgOrderId,omitempty"`
	RefundID        string              `json:"refundId,omitempty"`
	ReceiptID       string              `json:"receiptId,omitempty"`
	ReversibleUntil time.Time           `json:"reversibleUntil,omitzero"`
	// Paid is true while the shop holds money for the order.
	Paid           bool              `json:"paid"`
	CustomerID     string            `json:"customerId,omitempty"`
	Metadata       map[string]string `json:"metadata,omitempty"`
	RefundAmount   money.Won         `json:"refundAmount,omitempty"`
	GatewayCode    string            `json:"gatewayCode,omitempty"`
	GatewayMessage string            `json:"gatewayMessage,omitempty"`
	SubscriptionID string            `json:"subscriptionId,omitempty"`

	BillingData
}

// BillingData holds the card or the subscription that an event is about. At most one field is set.
type BillingData struct {
	Card         *Card         `json:"card,omitempty"`
	Subscription *Subscription `json:"subscription,omitempty"`
}

// MarshalJSON omits the order fields from a card's or subscription's event, so that a receiver cannot mistake
// it for an order's event.
func (d EventData) MarshalJSON() ([]byte, error) {
	type ofOrder EventData
	if d.BillingData == (BillingData{}) {
		return Marshal(ofOrder(d))
	}
	return Marshal(d.BillingData)
}

// Marshal encodes JSON without HTML escaping, which could make metadata six times as long.
func Marshal(value any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(encoded.Bytes()), err
}

// Events is a page of events.
type Events struct {
	Events     []Event `json:"events"`
	NextCursor *string `json:"nextCursor"`
	// Undelivered is set only when listing one order's events. It holds the sequence numbers of the events
	// that the shop has not accepted yet.
	Undelivered []int `json:"undelivered,omitempty"`
}

// FromEvent converts an event of an order, a card or a subscription.
func FromEvent(event record.Event) Event {
	if e, ofOrder := event.(payment.Event); ofOrder {
		return fromOrderEvent(e)
	}
	e := event.(billing.Event)
	shown := Event{ID: e.Meta().ID(), Type: e.Type, Timestamp: local(e.At)}
	if e.Card != nil {
		shown.Data.Card = new(fromCardState(*e.Card, e.Sequence))
	} else {
		shown.Data.Subscription = new(fromSubscriptionState(*e.Subscription, e.Sequence))
	}
	return shown
}

func fromOrderEvent(e payment.Event) Event {
	failure := cmp.Or(e.Failure, &apperr.Reason{})
	return Event{ID: e.Meta().ID(), Type: e.Type, Timestamp: local(e.At), Data: EventData{
		OrderNo: e.OrderNo, Reference: e.Reference, Sequence: e.Sequence, OrderStatus: e.OrderStatus, Amount: e.Amount,
		Refunded: e.Refunded, Livemode: e.Livemode, PGOrderID: e.PGOrderID, RefundID: e.RefundID, ReversibleUntil: local(e.ReversibleUntil),
		Paid: e.OrderStatus.Paid(), CustomerID: e.CustomerID, Metadata: e.Metadata, RefundAmount: e.RefundAmount,
		GatewayCode: failure.Code, GatewayMessage: failure.Message, SubscriptionID: e.SubscriptionID, ReceiptID: e.ReceiptID,
	}}
}

// FromEvents converts a list of events.
func FromEvents[E record.Event](events []E) Events {
	page := Events{Events: make([]Event, len(events))}
	for i, e := range events {
		page.Events[i] = FromEvent(e)
	}
	return page
}
