// Package support answers the questions of support staff and whoever is on
// call: where is this order, what needs a person, is the stack healthy.
package support

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"hanbeon/shared/payment"
	"hanbeon/shared/service"
	"hanbeon/shared/telemetry"
)

// Catalog lists what the store holds. Its lists can lag a write by a moment,
// and each returns the cursor of its next page, or "".
type Catalog interface {
	// Orders returns those of the orders that exist.
	Orders(ctx context.Context, orderNos []string) ([]*payment.Order, error)
	// OrdersByStatus lists newest first, and all statuses for "". It may
	// include orders whose status is another by now.
	OrdersByStatus(ctx context.Context, status payment.OrderStatus, span Span) ([]*payment.Order, string, error)
	OrdersWithCases(ctx context.Context, span Span) ([]*payment.Order, string, error)
	OrderNosWithCases(ctx context.Context, limit int) ([]string, error)
	// EventsIn lists oldest first.
	EventsIn(ctx context.Context, span Span) ([]payment.Event, string, error)

	// Beat records that reconcile has run; LastBeat says when it last did.
	Beat(ctx context.Context, at time.Time) error
	LastBeat(ctx context.Context) (time.Time, error)
	// Probe reads from each table and index.
	Probe(ctx context.Context) error
}

// Span selects a page of a time range. From is included and To is not; either
// may be zero.
type Span struct {
	From, To time.Time
	Cursor   string
	Limit    int
}

// Desk is the support desk.
type Desk struct {
	Service *service.Service
	Catalog Catalog
	// Ping posts a test event to the shop. It is nil if events are only pulled.
	Ping func(ctx context.Context) error
}

// Page is some orders and the cursor of the rest.
type Page struct {
	Orders []*payment.Order
	Next   string
}

// ByReference returns the orders that have had a reference, newest first.
func (d *Desk) ByReference(ctx context.Context, reference string, span Span) (Page, error) {
	if err := payment.CheckReference(reference); err != nil {
		return Page{}, err
	}
	page, err := Page{Next: span.Cursor}, error(nil)
	if page.Next == "" {
		page.Next, err = d.Service.Store.OrderNoByReference(ctx, reference)
	}
	for err == nil && page.Next != "" && len(page.Orders) < span.Limit {
		var order *payment.Order
		if order, err = d.Service.Order(ctx, page.Next); err == nil {
			page.Orders, page.Next = append(page.Orders, order), order.Previous
		}
	}
	return noneIfMissing(page, err)
}

// ByPGOrderID returns the order that has that attempt, if any.
func (d *Desk) ByPGOrderID(ctx context.Context, pgOrderID string) (Page, error) {
	order, _, err := d.Service.Attempt(ctx, service.TheShop, pgOrderID)
	return noneIfMissing(Page{Orders: []*payment.Order{order}}, err)
}

// ByPaymentKey returns the order that was confirmed with that key, if any.
func (d *Desk) ByPaymentKey(ctx context.Context, paymentKey string) (Page, error) {
	if err := payment.CheckPaymentKey(paymentKey); err != nil {
		return Page{}, err
	}
	pgOrderID, err := d.Service.Store.ClaimOn(ctx, paymentKey)
	if err != nil {
		return noneIfMissing(Page{}, err)
	}
	return d.ByPGOrderID(ctx, pgOrderID)
}

func noneIfMissing(page Page, err error) (Page, error) {
	if errors.Is(err, service.ErrNotFound) || payment.CodeOf(err) == payment.CodeNotFound {
		return Page{}, nil
	}
	return page, err
}

// ByStatus lists orders by the time they were created, newest first. PROCESSING
// lists every order with an unknown outcome, those of refunds included.
func (d *Desk) ByStatus(ctx context.Context, status payment.OrderStatus, span Span) (Page, error) {
	if status == payment.OrderProcessing {
		return d.unknown(ctx, span)
	}
	if status != "" && !slices.Contains(payment.OrderStatuses(), status) {
		return Page{}, payment.Invalidf("status must be one of %v", payment.OrderStatuses())
	}
	orders, next, err := d.Catalog.OrdersByStatus(ctx, status, span)
	orders = slices.DeleteFunc(orders, func(o *payment.Order) bool { return status != "" && o.Status() != status })
	return Page{Orders: orders, Next: next}, err
}

func (d *Desk) unknown(ctx context.Context, span Span) (Page, error) {
	nominations, err := d.Service.Store.Nominate(ctx, time.Time{})
	if err != nil {
		return Page{}, err
	}
	// Due times move while a caller pages; order numbers do not.
	var orderNos []string
	for _, n := range nominations {
		if span.Cursor == "" || n.OrderNo < span.Cursor {
			orderNos = append(orderNos, n.OrderNo)
		}
	}
	slices.Sort(orderNos)
	slices.Reverse(orderNos)
	var page Page
	if len(orderNos) > span.Limit {
		orderNos, page.Next = orderNos[:span.Limit], orderNos[span.Limit-1]
	}
	orders, err := d.Catalog.Orders(ctx, orderNos)
	page.Orders = slices.DeleteFunc(orders, func(o *payment.Order) bool {
		return o.Due().UnknownSince.IsZero() || o.CreatedAt.Before(span.From) || !span.To.IsZero() && !o.CreatedAt.Before(span.To)
	})
	return page, err
}

// maxCasesCounted bounds the heartbeat's query. The alarm needs only "any".
const maxCasesCounted = 100

// Heartbeat records a finished reconcile run, for the alarms and the doctor.
func (d *Desk) Heartbeat(ctx context.Context, report service.Report) error {
	orderNos, err := d.Catalog.OrderNosWithCases(ctx, maxCasesCounted)
	if err != nil {
		return err
	}
	d.Service.Log.LogAttrs(ctx, slog.LevelInfo, "reconciled",
		slog.Int("due", report.Due), slog.Int("failed", report.Failed), slog.Int("left", report.Left),
		slog.Any("ordersWithCases", orderNos), telemetry.OpenCases.Of(len(orderNos)), telemetry.ReconcileRuns.Of(1))
	return d.Catalog.Beat(ctx, d.Service.Host.Now().UTC())
}
