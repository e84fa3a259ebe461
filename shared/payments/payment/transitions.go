package payment

import (
	"cmp"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
)

// AttemptStatus is the status of one try at paying an order.
type AttemptStatus string

// The statuses of an attempt.
const (
	AttemptReady             AttemptStatus = "READY"
	AttemptInProgress        AttemptStatus = "IN_PROGRESS"
	AttemptCompleted         AttemptStatus = "COMPLETED"
	AttemptFailed            AttemptStatus = "FAILED"
	AttemptNetCanceling      AttemptStatus = "NET_CANCELING"
	AttemptNetCanceled       AttemptStatus = "NET_CANCELED"
	AttemptWaitingForDeposit AttemptStatus = "WAITING_FOR_DEPOSIT"
	// AttemptAbandoned is still being net-cancelled, but no longer holds its order. The buyer can pay again.
	AttemptAbandoned AttemptStatus = "ABANDONED"
	// AttemptClosing has an empty virtual account that we want to close. If a deposit arrives first, the
	// attempt still completes.
	AttemptClosing AttemptStatus = "CLOSING"
)

// Public returns the status that the API shows. ABANDONED and CLOSING are internal, so the API shows the
// status that came before them.
func (s AttemptStatus) Public() AttemptStatus {
	switch s {
	case AttemptAbandoned:
		return AttemptNetCanceling
	case AttemptClosing:
		return AttemptWaitingForDeposit
	default:
		return s
	}
}

// attemptEffect is what happens along with a change of an attempt's status.
type attemptEffect struct {
	// event is emitted, if it is set.
	event EventType
	// outcome becomes confirm's permanent answer, unless the attempt already has an outcome.
	outcome AttemptStatus
}

// attemptLifecycle lists every change of an attempt's status. An attempt starts as READY.
var attemptLifecycle = record.Lifecycle[AttemptStatus, attemptEffect]{
	{From: AttemptReady, To: AttemptInProgress},
	{From: AttemptInProgress, To: AttemptCompleted, Effect: attemptEffect{EventPaymentCompleted, AttemptCompleted}},
	{From: AttemptInProgress, To: AttemptWaitingForDeposit, Effect: attemptEffect{EventPaymentWaitingForDeposit, AttemptWaitingForDeposit}},
	{From: AttemptInProgress, To: AttemptFailed, Effect: attemptEffect{EventPaymentFailed, AttemptFailed}},

	// Only for a payment that a restore had lost, and that cannot pay the order. See [Order.Adopt].
	{From: AttemptReady, To: AttemptFailed, Effect: attemptEffect{EventPaymentFailed, AttemptFailed}},

	// Once a net-cancel has started, no row leads to a paid status, whatever the gateway shows.
	{From: AttemptInProgress, To: AttemptNetCanceling},
	{From: AttemptNetCanceling, To: AttemptNetCanceled, Effect: attemptEffect{EventPaymentNetCanceled, AttemptNetCanceled}},
	{From: AttemptNetCanceling, To: AttemptAbandoned, Effect: attemptEffect{EventPaymentAbandoned, AttemptNetCanceled}},
	{From: AttemptAbandoned, To: AttemptNetCanceled, Effect: attemptEffect{event: EventPaymentNetCanceled}},

	{From: AttemptWaitingForDeposit, To: AttemptCompleted, Effect: attemptEffect{event: EventPaymentCompleted}},
	{From: AttemptWaitingForDeposit, To: AttemptFailed, Effect: attemptEffect{event: EventPaymentFailed}},
	{From: AttemptWaitingForDeposit, To: AttemptClosing},
	{From: AttemptClosing, To: AttemptCompleted, Effect: attemptEffect{event: EventPaymentCompleted}},
	{From: AttemptClosing, To: AttemptFailed, Effect: attemptEffect{event: EventPaymentFailed}},
	{From: AttemptCompleted, To: AttemptWaitingForDeposit, Effect: attemptEffect{event: EventPaymentDepositReversed}},
}

// refundLifecycle lists every change of a refund's status. A refund starts as IN_PROGRESS.
var refundLifecycle = record.Lifecycle[RefundStatus, EventType]{
	{From: RefundInProgress, To: RefundCompleted, Effect: EventRefundCompleted},
	{From: RefundInProgress, To: RefundFailed, Effect: EventRefundFailed},
	// Only for a refund that was recorded as paid on a person's word. See [Order.TakeBackRefund].
	{From: RefundCompleted, To: RefundFailed, Effect: EventRefundTakenBack},
}

// orderLifecycle lists every change of an order's status. A row without an event is the result of a change
// to an attempt or a refund, which emits its own event.
var orderLifecycle = record.Lifecycle[OrderStatus, EventType]{
	{From: OrderOpen, To: OrderCanceled, Effect: EventOrderCanceled},
	{From: OrderOpen, To: OrderExpired, Effect: EventOrderExpired},

	{From: OrderOpen, To: OrderProcessing},
	{From: OrderProcessing, To: OrderOpen},
	{From: OrderProcessing, To: OrderPaid},
	{From: OrderProcessing, To: OrderWaitingForDeposit},
	{From: OrderWaitingForDeposit, To: OrderOpen},
	{From: OrderWaitingForDeposit, To: OrderPaid},

	{From: OrderPaid, To: OrderPartiallyRefunded},
	{From: OrderPaid, To: OrderRefunded},
	{From: OrderPartiallyRefunded, To: OrderRefunded},

	// An operator takes back a refund that was never paid.
	{From: OrderRefunded, To: OrderPartiallyRefunded},
	{From: OrderRefunded, To: OrderPaid},
	{From: OrderPartiallyRefunded, To: OrderPaid},
	// A bank can undo a deposit even after a refund. If the buyer deposits again, that refund still counts.
	{From: OrderPaid, To: OrderWaitingForDeposit},
	{From: OrderPartiallyRefunded, To: OrderWaitingForDeposit},
	{From: OrderRefunded, To: OrderWaitingForDeposit},
	{From: OrderWaitingForDeposit, To: OrderPartiallyRefunded},
	{From: OrderWaitingForDeposit, To: OrderRefunded},
}

// statusChange records one call of move, moveRefund or close, for [Order.Check]. It is never stored.
type statusChange struct {
	// order is the order's status after the change.
	order OrderStatus
	// pgOrderID and attempt are set if an attempt changed, and give its new status.
	pgOrderID string
	attempt   AttemptStatus
	// refundID and refund are set if a refund changed, and give its new status.
	refundID string
	refund   RefundStatus
}

// move changes an attempt's status. Add the attempt's ledger entries first, because the event carries the
// order's totals.
func (o *Order) move(a *Attempt, to AttemptStatus, at clock.Moment) {
	effect, err := attemptLifecycle.Effect(a.Status, to)
	if err != nil {
		o.refusedChange = cmp.Or(o.refusedChange, err)
		return
	}
	from := a.Status
	a.Status, a.Outcome = to, cmp.Or(a.Outcome, effect.outcome)
	o.changes = append(o.changes, statusChange{order: o.Status(), pgOrderID: a.PGOrderID, attempt: to})
	a.restartBackOff(at)
	event := Event{Type: effect.event, PGOrderID: a.PGOrderID, Count: o.countMove(a, from)}
	if to == AttemptCompleted || to == AttemptWaitingForDeposit {
		event.AnsweredBy = a.Gateway
	}
	if effect.event == EventPaymentCompleted || effect.event == EventPaymentDepositReversed {
		event.MovedOn = dayIfNotToday(o.latestCharge(a).At, at)
	}
	if to == AttemptCompleted && a.Account != nil {
		event.ReversibleUntil = at.Now.Add(depositUsuallyUndoneWithin)
	}
	if a.releasedOrder() {
		event.Failure = a.Failure
	}
	if effect.event != "" {
		o.emit(event, at)
	}
}

// moveRefund ends a refund. It erases the bank account and the key digest, which only a resend needs.
func (o *Order) moveRefund(r *Refund, to RefundStatus, at clock.Moment) {
	event, err := refundLifecycle.Effect(r.Status, to)
	if err != nil {
		o.refusedChange = cmp.Or(o.refusedChange, err)
		return
	}
	r.Status, r.Account, r.Secret = to, nil, ""
	o.changes = append(o.changes, statusChange{order: o.Status(), refundID: r.RefundID, refund: to})
	a := o.Attempt(r.PGOrderID)
	a.restartBackOff(at)
	o.emit(Event{
		Type: event, PGOrderID: r.PGOrderID, RefundID: r.RefundID, RefundAmount: r.Amount, Failure: r.Failure, MovedOn: dayIfNotToday(r.RefundedAt, at),
	}, at)
	if to == RefundCompleted && r.CancelID != "" {
		o.markAnswered(a)
	}
	o.closeRefundFailedCases(at)
	o.followRefundWithReceipt(a, to == RefundCompleted && r.Source != SourceManual, at)
	o.reviewEscrow(a, at)
}

// close cancels or expires an unpaid order.
func (o *Order) close(to OrderStatus, at clock.Moment) {
	event, err := orderLifecycle.Effect(o.Status(), to)
	if err != nil {
		o.refusedChange = cmp.Or(o.refusedChange, err)
		return
	}
	o.Closed = to
	o.changes = append(o.changes, statusChange{order: to})
	o.emit(Event{Type: event, Count: o.countClose()}, at)
}
