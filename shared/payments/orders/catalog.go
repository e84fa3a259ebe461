package orders

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// Catalog lists and searches orders. It reads indexes, which can lag a write by a moment. Each page
// comes with the cursor of the next page, or "" after the last. An order that cannot be read is left
// out, under an alarm.
type Catalog struct{ table *engine.Table[*payment.Order] }

// Catalog returns the catalog of this table's orders.
func (t Table) Catalog() Catalog { return Catalog{t.Table} }

// Orders reads the orders with these numbers, and returns them in the same sequence. It skips a number that
// has no order.
func (c Catalog) Orders(ctx context.Context, orderNos []string) ([]*payment.Order, error) {
	return c.table.GetAll(ctx, orderNos)
}

// ReadAndReindex is Orders, and also writes any index entry that an order lacks. It is for a job that
// visits every order once.
func (c Catalog) ReadAndReindex(ctx context.Context, orderNos []string) ([]*payment.Order, error) {
	found, err := c.Orders(ctx, orderNos)
	for _, order := range found {
		err = cmp.Or(err, c.upgradeIndexes(ctx, order))
	}
	return found, err
}

// OrdersByStatus lists newest first, and all statuses for "". The page may include an order whose
// status has changed since it was indexed.
func (c Catalog) OrdersByStatus(ctx context.Context, status payment.OrderStatus, span engine.Span) ([]*payment.Order, string, error) {
	query := engine.Query{Index: engine.ListIndex, Span: span, NewestFirst: true}
	for _, each := range payment.OrderStatuses() {
		if each == status || status == "" && each != payment.OrderProcessing {
			query.Partitions = append(query.Partitions, statusList(each))
		}
	}
	return c.table.List(ctx, query)
}

// EventsIn lists the events of orders, oldest first.
func (c Catalog) EventsIn(ctx context.Context, span engine.Span) ([]payment.Event, string, error) {
	found, next, err := c.table.ListEvents(ctx, span, Kind)
	events := engine.EventsAs[payment.Event](found)
	return events, next, cmp.Or(err, c.upgradeEvents(ctx, events))
}

// Numbered is an order with the number of one of its ledger entries, attempts or refunds. Numbers count from 1.
type Numbered struct {
	Order  *payment.Order
	Number int
}

// Charges lists the ledger entries of charges by when the money came in, newest first.
func (c Catalog) Charges(ctx context.Context, span engine.Span) ([]Numbered, string, error) {
	return c.numbered(ctx, chargesList, span, func(o *payment.Order) int { return len(o.Entries) })
}

// Refunds lists refunds by [payment.Order.RecordedPaidAt], newest first.
func (c Catalog) Refunds(ctx context.Context, span engine.Span) ([]Numbered, string, error) {
	return c.numbered(ctx, refundsList, span, func(o *payment.Order) int { return len(o.Refunds) })
}

// Failures lists the attempts that ended unpaid by [payment.Order.FailedAt], newest first.
func (c Catalog) Failures(ctx context.Context, span engine.Span) ([]Numbered, string, error) {
	return c.numbered(ctx, failuresList, span, func(o *payment.Order) int { return len(o.Attempts) })
}

// numbered skips a number above the order's count. A backup can hold an index item without the write of its order.
func (c Catalog) numbered(ctx context.Context, list engine.Partition, span engine.Span, count func(*payment.Order) int) (found []Numbered, next string, err error) {
	query := engine.Query{Index: engine.ListIndex, Partitions: []engine.Partition{list}, Span: span, NewestFirst: true}
	next, err = c.eachEntry(ctx, query, func(order *payment.Order, entry engine.IndexEntry) {
		number, _ := strconv.Atoi(entry.Part) // numberedItem always writes a number here
		if number <= count(order) {
			found = append(found, Numbered{Order: order, Number: number})
		}
	})
	return found, next, err
}

// Hit is an entry of an index: an order, and the time that it is listed under.
type Hit struct {
	Order *payment.Order
	At    time.Time
}

// ChargedOrders lists the order of each charge, by when the money came in.
func (c Catalog) ChargedOrders(ctx context.Context, span engine.Span, newestFirst bool) ([]Hit, string, error) {
	return c.hits(ctx, engine.Query{Index: engine.ListIndex, Partitions: []engine.Partition{chargesList}, Span: span, NewestFirst: newestFirst})
}

// Unreceipted lists the cash sales that lack a required receipt, by when they were paid.
func (c Catalog) Unreceipted(ctx context.Context, span engine.Span, newestFirst bool) (found []*payment.Order, next string, err error) {
	query := engine.Query{Index: engine.ListIndex, Partitions: []engine.Partition{unreceiptedList}, Span: span, NewestFirst: newestFirst}
	next, err = c.eachEntry(ctx, query, func(order *payment.Order, _ engine.IndexEntry) {
		if order.LacksRequiredReceipt() {
			found = append(found, order)
		}
	})
	return found, next, err
}

// Search lists the entries of some terms, newest first. A reference has only one entry, for its newest order.
func (c Catalog) Search(ctx context.Context, span engine.Span, terms ...Term) ([]Hit, string, error) {
	query := engine.Query{Index: engine.SearchIndex, Span: span, NewestFirst: true}
	for _, term := range terms {
		query.Partitions = append(query.Partitions, term.partition())
	}
	return c.hits(ctx, query)
}

func (c Catalog) hits(ctx context.Context, query engine.Query) (hits []Hit, next string, err error) {
	next, err = c.eachEntry(ctx, query, func(order *payment.Order, entry engine.IndexEntry) {
		hits = append(hits, Hit{Order: order, At: entry.At})
	})
	return hits, next, err
}

// eachEntry calls visit for each entry of a page, with the entry's order. Several entries can belong
// to one order, which is then read only once.
func (c Catalog) eachEntry(ctx context.Context, query engine.Query, visit func(*payment.Order, engine.IndexEntry)) (next string, _ error) {
	entries, next, err := c.table.Store.List(ctx, query)
	if err != nil {
		return "", err
	}
	byNo := map[string]*payment.Order{}
	for _, entry := range entries {
		byNo[entry.RecordID] = nil
	}
	found, err := c.Orders(ctx, slices.Sorted(maps.Keys(byNo)))
	for _, order := range found {
		byNo[order.OrderNo] = order
	}
	for _, entry := range entries {
		if order := byNo[entry.RecordID]; order != nil {
			visit(order, entry)
		}
	}
	return next, err
}
