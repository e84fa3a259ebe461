package support

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// OrderTime names the time of an order that a list's range applies to.
type OrderTime string

// The times. With ByDefault the range applies to the creation, with three exceptions. For an approval number and for
// missing receipts it applies to the charge, and for an amount to either.
const (
	ByDefault    OrderTime = ""
	ByCreatedAt  OrderTime = "createdAt"
	ByPaidAt     OrderTime = "paidAt"
	ByRefundedAt OrderTime = "refundedAt"
	ByFailedAt   OrderTime = "failedAt"
)

// Lookup names the orders that have a value in a field. The zero value names all orders.
type Lookup struct {
	// Field may be any of a buyer's three. The form of Value decides which of them is searched.
	Field orders.Field
	Value string
}

// The fields that only a [Lookup] has.
const (
	FieldPGOrderID orders.Field = "pgOrderId"
	// FieldMissingReceipt takes no value.
	FieldMissingReceipt orders.Field = "cashReceipt"
)

// OrderFilter selects the orders that meet all of its conditions.
type OrderFilter struct {
	Lookup
	By     OrderTime
	Status payment.OrderStatus
	// Amount does not filter if it is nil.
	Amount *money.Won
	// Failure needs ByFailedAt.
	Failure FailureFilter
}

func (s Support) checkOrderFilter(f OrderFilter) error {
	switch {
	case !slices.Contains([]OrderTime{ByDefault, ByCreatedAt, ByPaidAt, ByRefundedAt, ByFailedAt}, f.By):
		return apperr.Invalidf("by must be createdAt, paidAt, refundedAt or failedAt")
	case f.By != ByFailedAt && f.Failure != FailureFilter{}:
		return apperr.Invalidf("gateway, method and gatewayCode need by=failedAt")
	case f.Amount != nil:
		if err := money.CheckAmounts(*f.Amount, 0); err != nil {
			return err
		}
	}
	return cmp.Or(checkStatus(f.Status), s.checkAttemptFilter(f.Failure.AttemptFilter))
}

// ListOrders returns a page of the orders that a filter selects, newest first. It reads the index of one condition
// and then applies the others, so a page can be short although more pages follow.
func (s Support) ListOrders(ctx context.Context, by actor.Actor, f OrderFilter, span engine.Span) (Page, error) {
	if err := cmp.Or(by.Require(actor.Viewer), s.checkOrderFilter(f)); err != nil {
		return Page{}, err
	}
	page, err := s.readIndex(ctx, by, f, span)
	page.Orders = slices.DeleteFunc(page.Orders, func(o *payment.Order) bool {
		return !f.isInRange(o, span) || !hasStatus(o, f.Status) || f.Amount != nil && o.Amount != *f.Amount
	})
	return page, err
}

// readIndex returns a page from the index of one of the filter's conditions.
func (s Support) readIndex(ctx context.Context, by actor.Actor, f OrderFilter, span engine.Span) (Page, error) {
	switch {
	case f.Field != "":
		if f.By != ByDefault {
			// The field's index may be sorted by another time than the range is about.
			span.From, span.To = time.Time{}, time.Time{}
		}
		return s.lookUp(ctx, by, f.Lookup, span)
	case f.By == ByRefundedAt:
		return s.byRefundedAt(ctx, by, span)
	case f.By == ByFailedAt:
		return s.byFailedAt(ctx, by, f.Failure, span)
	case f.Amount != nil:
		return s.ByAmount(ctx, by, *f.Amount, span)
	case f.By == ByPaidAt:
		return s.byPaidAt(ctx, span)
	default:
		return s.ByStatus(ctx, by, f.Status, span)
	}
}

func (s Support) lookUp(ctx context.Context, by actor.Actor, l Lookup, span engine.Span) (Page, error) {
	switch l.Field {
	case orders.FieldReference:
		return s.ByReference(ctx, by, l.Value, span)
	case orders.FieldPaymentKey:
		return s.ByPaymentKey(ctx, by, l.Value)
	case FieldPGOrderID:
		return s.ByPGOrderID(ctx, by, l.Value)
	case orders.FieldCustomer:
		return s.ByCustomer(ctx, by, l.Value, span)
	case orders.FieldApproval:
		return s.ByApproval(ctx, by, l.Value, span)
	case orders.FieldAccount:
		return s.byAccount(ctx, l.Value, span)
	case orders.FieldBuyerName, orders.FieldBuyerPhone, orders.FieldBuyerEmail:
		return s.byBuyer(ctx, l.Value, span)
	case FieldMissingReceipt:
		return s.Unreceipted(ctx, by, span, true)
	default:
		return Page{}, apperr.Invalidf("orders cannot be listed by %s", l.Field)
	}
}

func (f OrderFilter) isInRange(o *payment.Order, span engine.Span) bool {
	switch f.By {
	case ByPaidAt:
		return !o.PaidAt().IsZero() && span.Contains(o.PaidAt())
	case ByRefundedAt:
		return latestRefund(o, span) != nil
	case ByFailedAt:
		return f.Failure.latest(o, span) != nil
	case ByDefault:
		if f.Field == orders.FieldApproval || f.Field == FieldMissingReceipt || f.Field == "" && f.Amount != nil {
			return true // the index has applied the range
		}
	case ByCreatedAt:
	}
	return span.Contains(o.CreatedAt)
}

// hasStatus treats PROCESSING as [Support.ByStatus] does.
func hasStatus(o *payment.Order, status payment.OrderStatus) bool {
	return status == "" || o.Status() == status || status == payment.OrderProcessing && !o.Due().UnknownSince.IsZero()
}
