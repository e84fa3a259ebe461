package support

import (
	"context"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// OpenCase is a case that needs a person, with the order, card or subscription that it belongs to.
type OpenCase struct {
	record.Case
	Record record.Resolvable
}

// OpenCasesOf returns the open cases of one record.
func OpenCasesOf(r record.Resolvable) (open []OpenCase) {
	for _, c := range r.Head().Cases {
		if c.IsOpen() {
			open = append(open, OpenCase{c, r})
		}
	}
	return open
}

// OpenCases lists the open cases of a page of records, oldest record first, with the cursor of the next page.
func (s Support) OpenCases(ctx context.Context, by actor.Actor, span engine.Span) (open []OpenCase, next string, _ error) {
	if err := by.Require(actor.Viewer); err != nil {
		return nil, "", err
	}
	found, next, err := s.Orders.RecordsWithCases(ctx, span)
	for _, r := range found {
		open = append(open, OpenCasesOf(r.(record.Resolvable))...)
	}
	return open, next, err
}

// Attempt returns the attempt that an order's case is about, or nil.
func (c OpenCase) Attempt() *payment.Attempt {
	o, ok := c.Record.(*payment.Order)
	if !ok {
		return nil
	}
	if a := o.Attempt(c.Subject); a != nil {
		return a
	}
	if r := o.Refund(c.Subject); r != nil {
		return o.Attempt(r.PGOrderID)
	}
	return o.ActiveAttempt()
}
