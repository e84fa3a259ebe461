package support

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// Failure is a row of the list of attempts that ended unpaid.
type Failure struct {
	*payment.Attempt
	Order *payment.Order
	At    time.Time
}

// AttemptFilter selects attempts. The zero value selects all.
type AttemptFilter struct {
	Gateway payment.GatewayName
	// Method is compared with [payment.Attempt.ChosenMethod].
	Method  payment.Method
	Channel payment.Channel
}

// FailureFilter selects failed attempts. The zero value selects all.
type FailureFilter struct {
	AttemptFilter
	// Code is compared with that of [payment.Attempt.FailureReason].
	Code string
}

func (s Support) checkAttemptFilter(f AttemptFilter) error {
	if names := s.Gateways.Names(); f.Gateway != "" && !slices.Contains(names, f.Gateway) {
		return apperr.Invalidf("gateway must be one of %v", names)
	}
	if f.Channel != "" && !slices.Contains(payment.Channels(), f.Channel) {
		return apperr.Invalidf("channel must be one of %v", payment.Channels())
	}
	if f.Method == "" || f.Method == payment.MethodUnknown {
		return nil
	}
	return f.Method.Check("method")
}

func (f FailureFilter) matches(a *payment.Attempt) bool {
	return a.EndedUnpaid() && f.AttemptFilter.matches(a) && (f.Code == "" || typed.Fold(a.FailureReason().Code) == typed.Fold(f.Code))
}

func (f AttemptFilter) matches(a *payment.Attempt) bool {
	return (f.Gateway == "" || a.Gateway == f.Gateway) && (f.Method == "" || a.ChosenMethod() == f.Method) && (f.Channel == "" || a.Channel() == f.Channel)
}

// latest returns the order's latest matching failure in the span, or nil.
func (f FailureFilter) latest(o *payment.Order, span engine.Span) (latest *payment.Attempt) {
	for i := range o.Attempts {
		a := &o.Attempts[i]
		if !f.matches(a) || !span.Contains(o.FailedAt(a)) {
			continue
		}
		if latest == nil || !a.StartedAt.Before(latest.StartedAt) {
			latest = a
		}
	}
	return latest
}

// Failures lists the attempts that ended unpaid, newest first, and returns the cursor of the next page. The filter
// is applied after a page is read, so a page can be short although more pages follow.
func (s Support) Failures(ctx context.Context, by actor.Actor, filter FailureFilter, span engine.Span) (rows []Failure, next string, _ error) {
	if err := cmp.Or(by.Require(actor.Viewer), s.checkAttemptFilter(filter.AttemptFilter)); err != nil {
		return nil, "", err
	}
	found, next, err := s.Orders.Catalog().Failures(ctx, span)
	for _, each := range found {
		if a := &each.Order.Attempts[each.Number-1]; filter.matches(a) {
			rows = append(rows, Failure{Attempt: a, Order: each.Order, At: each.Order.FailedAt(a)})
		}
	}
	return rows, next, err
}

// byFailedAt lists each order at its latest failure in the span, so that pagination returns the order only once.
func (s Support) byFailedAt(ctx context.Context, by actor.Actor, filter FailureFilter, span engine.Span) (Page, error) {
	rows, next, err := s.Failures(ctx, by, filter, span)
	page := Page{Next: next}
	for _, row := range rows {
		if row.Attempt == filter.latest(row.Order, span) {
			page.Orders = append(page.Orders, row.Order)
		}
	}
	return page, err
}
