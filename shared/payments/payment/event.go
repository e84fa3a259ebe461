package payment

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
)

// EventType names a change that the shop needs to know of.
type EventType string

// The types of event.
const (
	EventPaymentCompleted         EventType = "payment.completed"
	EventPaymentFailed            EventType = "payment.failed"
	EventPaymentAbandoned         EventType = "payment.abandoned"
	EventPaymentNetCanceled       EventType = "payment.net_canceled"
	EventPaymentReversed          EventType = "payment.reversed"
	EventPaymentWaitingForDeposit EventType = "payment.waiting_for_deposit"
	EventPaymentDepositReversed   EventType = "payment.deposit_reversed"
	EventRefundCompleted          EventType = "refund.completed"
	EventRefundFailed             EventType = "refund.failed"
	EventRefundTakenBack          EventType = "refund.taken_back"
	EventRefundBounced            EventType = "refund.bounced"
	EventCashReceiptIssued        EventType = "cash_receipt.issued"
	EventCashReceiptFailed        EventType = "cash_receipt.failed"
	EventEscrowConfirmed          EventType = "escrow.confirmed"
	EventEscrowCancelRequested    EventType = "escrow.cancel_requested"
	EventOrderCanceled            EventType = "order.canceled"
	EventOrderExpired             EventType = "order.expired"
)

// Event is one change to an order. It carries the order's state after the change, so a receiver needs only
// the event with the highest sequence number.
type Event struct {
	OrderNo     string            `store:"orderNo"`
	Sequence    int               `store:"sequence"`
	Type        EventType         `store:"type"`
	At          time.Time         `store:"at"`
	Reference   string            `store:"reference"`
	OrderStatus OrderStatus       `store:"orderStatus"`
	Amount      money.Won         `store:"amount"`
	Refunded    money.Won         `store:"refunded,omitempty"`
	Livemode    bool              `store:"live,omitempty"`
	PGOrderID   string            `store:"attempt,omitempty"`
	RefundID    string            `store:"refund,omitempty"`
	CustomerID  string            `store:"customer,omitempty"`
	Metadata    map[string]string `store:"metadata,omitempty"`
	// SubscriptionID is set if the order is a period of a subscription.
	SubscriptionID string `store:"subscription,omitempty"`
	// RefundAmount is the amount of the refund that the event is about.
	RefundAmount money.Won `store:"refundAmount,omitempty"`
	// ReceiptID is set if the event is about a cash receipt that hanbeon issued.
	ReceiptID string `store:"receiptId,omitempty"`
	// Failure is why the event's refund, cash receipt or attempt failed, if the reason is known.
	Failure *apperr.Reason `store:"failure,omitempty"`
	// ReversibleUntil is set for a deposit. A bank that undoes a deposit usually does so by this time.
	ReversibleUntil time.Time `store:"reversibleUntil,omitempty"`
	// MovedOn is the KST day of the sale or refund that the event is about, if that is not the day of At.
	MovedOn string `store:"movedOn,omitempty"`
	// Booked is true if the event was stored together with new ledger entries. The first event of such a write has
	// the write's [Order.NewSales] in Sales.
	Booked bool       `store:"booked,omitempty"`
	Sales  SalesByDay `store:"sales,omitempty"`
	// Count is set if the event changes how many attempts have succeeded, have failed or were left.
	Count *AttemptCount `store:"count,omitempty"`
	// AnsweredBy is set if the event proves that this gateway has just answered a call.
	AnsweredBy GatewayName `store:"answeredBy,omitempty"`
}

// Meta implements [record.Event].
func (e Event) Meta() record.EventMeta {
	return record.EventMeta{RecordID: e.OrderNo, Sequence: e.Sequence, Type: string(e.Type), At: e.At, Subject: e.PGOrderID}
}

// Day is the KST day on which the event's money counts, as yyyy-mm-dd.
func (e Event) Day() string { return cmp.Or(e.MovedOn, clock.DayOf(e.At)) }

// dayIfNotToday returns the KST day on which money moved. It returns "" if that day is today or unknown.
func dayIfNotToday(moved time.Time, at clock.Moment) string {
	if moved.IsZero() || clock.DayOf(moved) == clock.DayOf(at.Now) {
		return ""
	}
	return clock.DayOf(moved)
}

func (o *Order) emit(e Event, at clock.Moment) {
	o.Sequence++
	e.OrderNo, e.Sequence, e.At, e.Reference = o.OrderNo, o.Sequence, at.Now, o.Reference
	e.OrderStatus, e.Amount, e.Refunded = o.Status(), o.Amount, o.Refunded()
	e.CustomerID, e.Metadata, e.SubscriptionID = o.CustomerID, o.Metadata, o.SubscriptionID
	// Livemode comes from the attempt that holds the order. If no attempt does, it comes from the event's own
	// attempt, or from the latest attempt if the event is about the order itself.
	for _, a := range o.Attempts {
		if e.PGOrderID == "" || e.PGOrderID == a.PGOrderID {
			e.Livemode = a.Livemode
		}
	}
	if a := o.ActiveAttempt(); a != nil {
		e.Livemode = a.Livemode
	}
	o.NewEvents = append(o.NewEvents, e)
}
