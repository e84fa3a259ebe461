package payment

import (
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
)

// QueueExpiry holds the unpaid orders that are due to expire.
const QueueExpiry record.Queue = "expiry"

// Each gateway has four queues of its own. So a gateway that is down, or a backlog of one kind of work, does
// not delay the other work.
const (
	// queueBlocking has unknown outcomes that a buyer or the shop is waiting for.
	queueBlocking = "/blocking"
	// queueReturns has money that must go back from attempts that hold no order.
	queueReturns = "/returns"
	// queueWatch has the look-ups that will probably find nothing.
	queueWatch = "/watch"
	// queueReceipts has the work on the cash receipts that hanbeon has issued.
	queueReceipts = "/receipts"
)

// QueueOf returns the queue of the attempt's look-ups.
func (o *Order) QueueOf(a *Attempt) record.Queue {
	switch {
	case !o.unsettled(a):
		return record.Queue(a.Gateway + queueWatch)
	case a.holdsOrder():
		return record.Queue(a.Gateway + queueBlocking)
	default:
		return record.Queue(a.Gateway + queueReturns)
	}
}

// ReceiptQueue returns the queue of the work on the attempt's cash receipts.
func (a *Attempt) ReceiptQueue() record.Queue { return record.Queue(a.Gateway + queueReceipts) }

// Due returns the order's timers: its look-ups, its cash receipts, its expiry and the retries of its events.
func (o *Order) Due() record.Due {
	var due record.Due
	for i := range o.Attempts {
		a := &o.Attempts[i]
		if a.OwnReceipt != nil {
			due.Set(a.ReceiptQueue(), o.receiptWorkAt(a))
		}
		if a.Poll != nil {
			due.Set(o.QueueOf(a), a.LookUpAt())
			if o.unsettled(a) {
				due.UnknownSince = clock.Earliest(due.UnknownSince, a.Poll.UnsettledSince)
			}
		}
	}
	if o.Status() == OrderOpen {
		due.Set(QueueExpiry, o.ExpiresAt)
	}
	due.Set(record.QueueEvents, o.Outbox.NextTry())
	return due
}

// WantsDispatch reports whether the order has work that dispatch should do without waiting for reconcile.
func (o *Order) WantsDispatch(now time.Time) bool {
	return find(o.Attempts, func(a *Attempt) bool { return o.HasUrgentWork(a, now) }) != nil
}

// HasUrgentWork reports whether a requested look-up of the attempt is due, or its cash receipt has work.
func (o *Order) HasUrgentWork(a *Attempt, now time.Time) bool {
	return a.LookUpRequested(now) || o.ReceiptWorkDue(a, now)
}
