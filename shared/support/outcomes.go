package support

import (
	"context"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// Outcome names one of the counts in [payment.Outcomes]. The failures have a list of their own, [Support.Failures].
type Outcome string

// The outcomes. OutcomePaid is dated by the payment, and OutcomeLeft by the order's creation.
const (
	OutcomePaid Outcome = "paid"
	OutcomeLeft Outcome = "left"
)

// OutcomeFilter selects the orders behind a count of attempts.
type OutcomeFilter struct {
	Outcome  Outcome
	Livemode bool
	AttemptFilter
}

// WithOutcome lists the orders behind a count, newest first. A page can be short although more pages follow.
func (s Support) WithOutcome(ctx context.Context, by actor.Actor, f OutcomeFilter, span engine.Span) (Page, error) {
	filter, attemptOf := OrderFilter{By: ByPaidAt}, (*payment.Order).ActiveAttempt
	if f.Outcome == OutcomeLeft {
		filter, attemptOf = OrderFilter{By: ByCreatedAt}, (*payment.Order).LeftAttempt
	}
	if err := s.checkAttemptFilter(f.AttemptFilter); err != nil {
		return Page{}, err
	}
	page, err := s.ListOrders(ctx, by, filter, span)
	page.Orders = slices.DeleteFunc(page.Orders, func(o *payment.Order) bool {
		a := attemptOf(o)
		return a == nil || a.Livemode != f.Livemode || !f.matches(a)
	})
	return page, err
}
