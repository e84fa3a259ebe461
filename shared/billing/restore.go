package billing

import (
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

// After a table is restored from a backup, a subscription may have been renewed in the lost interval. Its
// period looks unpaid, and must take the lost charge instead of being charged again.

// HasPaid reports whether the period is recorded as paid.
func (s *Subscription) HasPaid(period int) bool {
	return slices.ContainsFunc(s.Periods, func(p Period) bool { return p.Number == period && p.Paid })
}

// PeriodOfOrder returns the period in which an order number was made, or 0 if the subscription had not begun. An
// order that was made during a pause belongs to the period after it, since the member must have resumed.
func (s *Subscription) PeriodOfOrder(orderNo string) int {
	// The number names only a second, and a period can begin in the middle of that second.
	orderedBy := payment.TimeInOrderNo(orderNo).Add(time.Second - time.Millisecond)
	if orderedBy.Before(s.CreatedAt) {
		return 0
	}
	if clock.Reached(s.PausesAt(), orderedBy) {
		return max(s.PeriodAt(orderedBy), s.Unpaid)
	}
	return s.PeriodAt(orderedBy)
}

// CheckMayAdopt returns nil if a lost charge of that order can have renewed the subscription. card is the charged
// card, or nil if that is lost too.
func (s *Subscription) CheckMayAdopt(orderNo string, card *Card) error {
	switch period := s.PeriodOfOrder(orderNo); {
	case card != nil && card.CustomerID != s.CustomerID:
		return apperr.Errorf(apperr.CodeNeedsReview, "subscription %s is of another customer than the charged card", s.SubscriptionID)
	case period == 0 || s.HasPaid(period):
		return apperr.Errorf(apperr.CodeNeedsReview, "subscription %s had no unpaid period when the charge was made", s.SubscriptionID)
	}
	return nil
}

// Reassign makes a rebuilt order the order of another subscription's period, or of none if owner is nil.
func Reassign(o *payment.Order, owner *Subscription) {
	to := &payment.Order{Reference: o.OrderNo}
	if owner != nil {
		to = owner.AsOrderOfPeriod(o)
	}
	o.SubscriptionID, o.Period, o.Previous = to.SubscriptionID, to.Period, to.Previous
	o.Reference, o.CustomerID, o.Metadata = to.Reference, to.CustomerID, to.Metadata
}

// AsOrderOfPeriod takes an order that was rebuilt from a lost charge, and returns it as the order of the period
// in which it was made. It keeps the charged amount, because the price may have changed in the lost interval.
func (s *Subscription) AsOrderOfPeriod(rebuilt *payment.Order) *payment.Order {
	period := s.PeriodOfOrder(rebuilt.OrderNo)
	o := s.newOrder(period, s.PlanOf(period), rebuilt.OrderNo, rebuilt.CheckoutToken, rebuilt.CreatedAt)
	o.Amount, o.TaxFree = rebuilt.Amount, rebuilt.TaxFree
	return o
}

// AdoptPayment records that a lost charge has paid the order's period. The subscription may have ended, or
// have adopted a later period already.
func (s *Subscription) AdoptPayment(o *payment.Order, at clock.Moment) error {
	switch {
	case s.Renewal.OpenCharge != "":
		return apperr.Errorf(apperr.CodeInProgress, "charge %s of the subscription is not settled yet", s.Renewal.OpenCharge)
	case s.HasPaid(o.Period):
		return ErrSubscriptionChanged
	}
	if s.Pause != "" && o.Period == s.Unpaid {
		s.endPause(later(o.CreatedAt, s.PausesAt()))
	}
	s.startPlanChange(o.Period)
	s.putPeriod(Period{Number: o.Period, OrderNo: o.OrderNo, Paid: true})
	if o.Period >= s.Unpaid {
		s.Announced = max(s.Announced, o.Period)
		s.paidThroughPeriod(o.Period)
	}
	s.emit(EventRenewed, at)
	return nil
}

// DisownPayment undoes AdoptPayment, for a charge that turns out to have paid for something else. The period is owed
// again. Only the latest period can be disowned, because no earlier period is ever charged.
func (s *Subscription) DisownPayment(o *payment.Order, at clock.Moment) error {
	if s.OrderOf(s.Unpaid-1) != o.OrderNo {
		return apperr.Errorf(apperr.CodeNeedsReview, "subscription %s has a later period than that of order %s; correct the later charge first", s.SubscriptionID, o.OrderNo)
	}
	s.Periods = s.Periods[:len(s.Periods)-1]
	s.Unpaid, s.PaidThrough = o.Period, s.endOfPaidTime()
	s.Renewal = Renewal{TryAt: s.Start(o.Period)}
	s.disowned = true
	s.emit(EventUpdated, at)
	return nil
}

// endOfPaidTime returns the end of the latest paid period, or else of the imported time, or else zero.
func (s *Subscription) endOfPaidTime() time.Time {
	for _, p := range slices.Backward(s.Periods) {
		if p.Paid {
			return s.End(p.Number)
		}
	}
	if s.Phases[0].Kind == PhaseImported {
		return s.Phases[1].Anchor
	}
	return time.Time{}
}

// WhileHeld applies a change to a subscription that is on hold. Such a subscription may have been paid
// or resumed in the lost interval, so an end that looks overdue neither takes effect nor refuses the change.
func (s *Subscription) WhileHeld(change func(*Subscription, clock.Moment) error, at clock.Moment) error {
	s.held = true
	defer func() { s.held = false }()
	return change(s, at)
}
