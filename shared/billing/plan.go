package billing

import (
	"cmp"
	"fmt"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// PlanRequest is a request to change the plan: at the period's end (price.go) or now (purchase.go).
type PlanRequest struct {
	PriceRequest
	ChangeID string
	When     When
	// Name and Interval are empty to keep the present ones.
	Name     string
	Interval Interval
	// ExpectedCharge, if set, is the charge that the member was shown for a change now.
	ExpectedCharge *money.Won
}

// Check validates what does not depend on the subscription. The error names the first invalid field.
func (r PlanRequest) Check() error {
	if r.When == AtPeriodEnd && r.ExpectedCharge != nil && *r.ExpectedCharge != 0 {
		return apperr.Invalidf("expectedCharge must be 0 or left out, since a change at the period's end charges nothing now")
	}
	return cmp.Or(r.When.Check(), cmp.Or(r.Interval, Monthly).Check(), payment.CheckOrderName(cmp.Or(r.Name, "unchanged")))
}

// Request returns the entry by which a repeat of the request is recognised. consentedAt and expectedCharge are not
// compared, because a shop may compute them again for each try.
func (r PlanRequest) Request() Request {
	terms := fmt.Sprintf("%s %d %d %q %s", r.When, r.Amount, r.taxFreeForDigest(), r.Name, r.Interval)
	return Request{ID: planPrefix + Digest(r.ChangeID), Terms: Digest(terms)}
}

func (s *Subscription) planFor(req PlanRequest) (Plan, error) {
	price, err := s.priceFor(req.PriceRequest)
	return Plan{Price: price, Name: cmp.Or(req.Name, s.Name), Interval: cmp.Or(req.Interval, s.Interval)}, err
}

// ChangePlanAtPeriodEnd schedules a plan by the same rules as [Subscription.ChangePrice].
func (s *Subscription) ChangePlanAtPeriodEnd(req PlanRequest, at clock.Moment) error {
	plan, err := s.planFor(req)
	if err != nil {
		return err
	}
	if err := s.schedulePlan(plan, req.ConsentedAt, at); err != nil {
		return err
	}
	s.remember(req.Request(), at.Now)
	return nil
}

// Preview is what a change of plan would cost.
type Preview struct {
	// Charge is charged now, after Credit was taken off the new price. Both are zero for a change at the period's end.
	Charge, Credit money.Won
	// NextChargeAt is the first charge of the new plan's full price.
	NextChargeAt time.Time
}

// PreviewPlan works out a change of plan, and refuses what the change itself would refuse. It needs no consent,
// because a shop shows the preview in order to get that. credited is as for [Subscription.Quote].
func (s *Subscription) PreviewPlan(req PlanRequest, credited *payment.Order, at clock.Moment) (Preview, error) {
	req.ConsentedAt, req.ExpectedCharge = cmp.Or(req.ConsentedAt, at.Now), nil
	if req.When == Now {
		purchase, err := s.Quote(req, credited, at)
		if err != nil {
			return Preview{}, err
		}
		return Preview{Charge: purchase.Charge().Amount, Credit: purchase.Credit.Amount, NextChargeAt: purchase.phase(1).start(2)}, nil
	}
	after := s.Clone()
	if err := after.ChangePlanAtPeriodEnd(req, at); err != nil {
		return Preview{}, err
	}
	if after.PlanChange == nil || after.NextChargeAt().IsZero() {
		return Preview{NextChargeAt: after.NextChargeAt()}, nil
	}
	return Preview{NextChargeAt: after.PlanChangeAt()}, nil
}

// PlanChangeAt returns when the scheduled change starts. It is zero if there is no such change, or if that waits for
// the end of a pause with no date.
func (s *Subscription) PlanChangeAt() time.Time {
	if s.PlanChange == nil || s.pausedWithNoDate() {
		return time.Time{}
	}
	return s.Start(max(s.PlanChange.From, s.Unpaid))
}
