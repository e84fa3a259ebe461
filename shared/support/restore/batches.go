package restore

import (
	"cmp"
	"context"

	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// ordersPerBatch and parallelCalls limit the work that is in flight.
const (
	ordersPerBatch = 100
	parallelCalls  = 16
)

// each calls do for 0 to n-1, a few at a time, and returns the first error.
func (s Service) each(n int, do func(i int) error) error {
	errs := make([]error, n)
	s.Orders.Host.Each(n, parallelCalls, func(i int) { errs[i] = do(i) })
	return cmp.Or(errs...)
}

// eachPageBefore calls use with each page of a list of the records from before the restore. It stops at the first error.
func eachPageBefore[R any](restore record.Restore, list func(engine.Span) (page []R, next string, err error), use func(page []R) error) error {
	span := engine.Span{To: restore.NoticedAt, Limit: ordersPerBatch}
	for {
		page, next, err := list(span)
		if err != nil {
			return err
		}
		if err := use(page); err != nil || next == "" {
			return err
		}
		span.Cursor = next
	}
}

// eachPageOfOrders is [eachPageBefore] for the orders with a status.
func (s Service) eachPageOfOrders(ctx context.Context, restore record.Restore, status payment.OrderStatus, use func([]*payment.Order) error) error {
	list := func(span engine.Span) ([]*payment.Order, string, error) {
		return s.Orders.Catalog().OrdersByStatus(ctx, status, span)
	}
	return eachPageBefore(restore, list, use)
}
