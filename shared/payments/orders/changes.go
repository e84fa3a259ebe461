package orders

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// This file tells the audit, the books and the daily sales which orders have changed. They read the list of events,
// which costs a write nothing more. Only a change that comes with no event needs an item of its own.

// SalesChange is an event, or a write that had none. An item of entriesList stores it under the names that an event uses.
type SalesChange struct {
	// At is zero if the item has no value.
	At time.Time `store:"at"`
	// Sales is what the change did to the daily sales, and is often empty.
	Sales payment.SalesByDay `store:"sales,omitempty"`

	// The other fields are set only for an event. Reason is why the counted attempt failed, if it did.
	Count      *payment.AttemptCount `store:"-"`
	Reason     apperr.Reason         `store:"-"`
	AnsweredBy payment.GatewayName   `store:"-"`
	// Uncounted is true if an earlier release ended an attempt, and so stored no Count.
	Uncounted bool `store:"-"`
}

// withSales returns the order's new events, as they are stored.
func withSales(o *payment.Order) []payment.Event {
	if o.NewEntries == 0 || len(o.NewEvents) == 0 {
		return o.NewEvents
	}
	events := slices.Clone(o.NewEvents)
	for i := range events {
		events[i].Booked = true
	}
	events[0].Sales = o.NewSales()
	return events
}

// eventlessChange lists a write that has no event, if it changes the ledger or anything else that a statement shows.
func eventlessChange(before, o *payment.Order, now time.Time) []engine.Item {
	switch {
	case len(o.NewEvents) > 0:
		return nil
	case o.NewEntries > 0:
		item := numberedItem(o, len(o.Entries), entriesList, now)
		item.Value = SalesChange{At: now, Sales: o.NewSales()}
		return []engine.Item{item}
	case before.Version == 0 || slices.Equal(before.Bookings(), o.Bookings()):
		return nil
	default:
		// Each change moves the same item. The books need only the latest, since they read the whole order again.
		return []engine.Item{indexItem(o, "CHANGED", engine.Listing{List: entriesList, Position: engine.Position{At: now, RecordID: o.OrderNo}})}
	}
}

func changesQuery(span engine.Span) engine.Query {
	query := engine.EventsQuery(span, Kind)
	query.Partitions = append(query.Partitions, entriesList)
	return query
}

// EachOrderNoChanged visits the orders that had an event, a new ledger entry or a changed booking between two times. It
// may name an order more than once.
func (c Catalog) EachOrderNoChanged(ctx context.Context, from, to time.Time, visit func(orderNo string)) error {
	return c.table.Store.Walk(ctx, changesQuery(engine.Span{From: from, To: to}), func(entry engine.IndexEntry) { visit(entry.Key.Name) })
}

// OrderNosChanged collects what [Catalog.EachOrderNoChanged] visits. It is for spans of a day or so.
func (c Catalog) OrderNosChanged(ctx context.Context, from, to time.Time) (orderNos []string, _ error) {
	err := c.EachOrderNoChanged(ctx, from, to, func(orderNo string) { orderNos = append(orderNos, orderNo) })
	return orderNos, err
}

// alwaysCounted are the types of event to which today's code always gives a count.
var alwaysCounted = []payment.EventType{
	payment.EventPaymentCompleted, payment.EventPaymentDepositReversed, payment.EventPaymentFailed, payment.EventPaymentAbandoned,
}

// Changes lists changes, oldest first.
func (c Catalog) Changes(ctx context.Context, span engine.Span) (changes []SalesChange, next string, err error) {
	events, next, err := engine.ListValues[payment.Event](ctx, c.table.DB, changesQuery(span), plainFormat)
	err = cmp.Or(err, c.upgradeEvents(ctx, events))
	for _, e := range events {
		if !e.Booked {
			e.Sales = append(e.Sales, salesOfOlderEvent(e)...)
		}
		changes = append(changes, SalesChange{
			At: e.At, Sales: e.Sales, Count: e.Count, Reason: payment.FailureReasonOf(e.Failure), AnsweredBy: e.AnsweredBy,
			Uncounted: e.Count == nil && slices.Contains(alwaysCounted, e.Type),
		})
	}
	return changes, next, err
}

// UnknownOutcomes returns the orders that are waiting for a gateway's answer about money. It finds them by their timers,
// because listing the start of every confirm would cost each payment another write.
func (c Catalog) UnknownOutcomes(ctx context.Context, now time.Time) ([]*payment.Order, error) {
	items, err := c.table.DueItems(ctx, now) // it has every unknown outcome, due or not
	if err != nil {
		return nil, err
	}
	var orderNos []string
	for _, item := range items {
		if !item.UnknownSince.IsZero() {
			orderNos = append(orderNos, item.ID)
		}
	}
	return c.Orders(ctx, orderNos)
}
