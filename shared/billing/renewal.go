package billing

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

// A renewal has three writes, and each of them updates the subscription:
//
//	AddOrder     the period gets its order, which fixes the price
//	BeginCharge  a charge of that order is about to be sent
//	EndCharge    its outcome is known

const (
	// maxPeriods limits the size of a subscription's record. Older orders can still be found by customer id.
	maxPeriods = 120

	// The backoff after a fault of ours or of the gateway. If nothing was sent, a retry is cheap, so its
	// longest gap is shorter.
	shortestFaultGap = 5 * time.Minute
	longestFaultGap  = 6 * time.Hour
	longestUnsentGap = 15 * time.Minute

	// resendGap is the time between the look-ups and resends of an open charge.
	resendGap = time.Minute
)

// Renewal is the progress of charging the unpaid period.
type Renewal struct {
	// TryAt is when to charge next. It is zero if the card will not be tried again. The subscription then
	// ends at GiveUpAt, unless it gets a new card.
	TryAt    time.Time `store:"tryAt,omitempty"`
	GiveUpAt time.Time `store:"giveUpAt,omitempty"`
	// OpenCharge is the id of the attempt whose outcome is unknown. While it is set, no other charge starts.
	// OpenSince is its first send. ResendAt is when to look that charge up, and resend it if it is missing.
	OpenCharge string    `store:"openCharge,omitempty"`
	OpenSince  time.Time `store:"openSince,omitempty"`
	ResendAt   time.Time `store:"resendAt,omitempty"`
	// Declines counts the tries that declines have used up. DeclinedCard is the card of the latest decline.
	Declines     int            `store:"declines,omitempty"`
	DeclinedCard string         `store:"declinedCard,omitempty"`
	Failure      *apperr.Reason `store:"failure,omitempty"`
	// HeldUpSince is when a fault of ours or of the gateway began to block the charge. It is zero if none
	// does. Delay is what has been done about that.
	HeldUpSince time.Time `store:"heldUpSince,omitempty"`
	Delay       Delay     `store:"delay,omitempty"`
	// SuspendedAt is when Delay became [DelaySuspended].
	SuspendedAt time.Time `store:"suspendedAt,omitempty"`
	// RetryID is the [Request.ID] of a manual retry that is waiting for its charge. Retries counts the manual
	// retries since the last scheduled try.
	RetryID      string    `store:"retryId,omitempty"`
	RetryAskedAt time.Time `store:"retryAskedAt,omitempty"`
	Retries      int       `store:"retries,omitempty"`
}

// ErrSubscriptionChanged refuses a step of a renewal because the subscription changed after the step was decided.
var ErrSubscriptionChanged = apperr.Errorf(apperr.CodeInProgress, "the subscription has changed meanwhile; send this request again")

// ChargeDue reports whether a new charge may start.
func (s *Subscription) ChargeDue(now time.Time) bool {
	return s.Renewal.OpenCharge == "" && s.Pause == "" && clock.Reached(s.chargeAt(), now) && !clock.Reached(s.joinDeadline(), now)
}

// RenewalDue reports whether [QueueRenewals] has work: a new charge, a resend of the open charge, or the end of a join
// whose charge has come too late.
func (s *Subscription) RenewalDue(now time.Time) bool {
	return s.ChargeDue(now) || clock.Reached(s.Renewal.ResendAt, now) || s.JoinHasLapsed(now)
}

// NextChargeID returns the chargeId for the next charge of the period's order. Concurrent runs that read the same
// order derive the same id, so only one of them charges.
func (s *Subscription) NextChargeID(o *payment.Order) string {
	return cmp.Or(s.Renewal.RetryID, "renewal-"+strconv.Itoa(len(o.Attempts)+1))
}

// OrderOf returns the order number of a period, if that is the latest period with an order. Otherwise it
// returns "".
func (s *Subscription) OrderOf(period int) string {
	if last := len(s.Periods) - 1; last >= 0 && s.Periods[last].Number == period {
		return s.Periods[last].OrderNo
	}
	return ""
}

// openPeriod returns the present period, and fixes its plan.
func (s *Subscription) openPeriod(at clock.Moment) int {
	period := s.PeriodAt(at.Now)
	s.reviewRise(period, at)
	s.startPlanChange(period)
	return s.PeriodAt(at.Now) // after an outage, a shorter interval may have reached a later period
}

// NewOrder returns an order for the present period. If an outage has skipped whole periods, they are not
// charged, and the order gets a missed_periods case that names them.
func (s *Subscription) NewOrder(orderNo, checkoutToken string, at clock.Moment) *payment.Order {
	next := s.Clone()
	period := next.openPeriod(at)
	o := next.newOrder(period, next.Plan, orderNo, checkoutToken, at.Now)
	if period > s.Unpaid {
		o.OpenCase(payment.Case{Kind: payment.CaseMissedPeriods, Detail: fmt.Sprintf("subscription %s was not charged from %s to %s (periods %d to %d)",
			s.SubscriptionID, clock.DayOf(s.Start(s.Unpaid)), clock.DayOf(next.Start(period)), s.Unpaid, period-1)}, at)
	}
	return o
}

func (s *Subscription) newOrder(period int, plan Plan, orderNo, checkoutToken string, now time.Time) *payment.Order {
	o := payment.NewOrder(payment.Terms{
		Reference: PeriodReference{s.SubscriptionID, period}.String(), CustomerID: s.CustomerID, Name: plan.Name,
		Amount: plan.Amount, TaxFree: plan.TaxFree, Metadata: s.Metadata, Lifetime: s.End(period).Sub(now),
	}, orderNo, checkoutToken, now)
	o.SubscriptionID, o.Period, o.Previous = s.SubscriptionID, period, s.OrderOf(period)
	return o
}

// AddOrder records a new order as the order of its period, which fixes the period's price. The order was
// built from an earlier read of the subscription, so it is refused if NewOrder would now build a different
// order.
func (s *Subscription) AddOrder(o *payment.Order, at clock.Moment) error {
	if s.PurchaseOf(o.OrderNo) != nil {
		return nil // the order of a change of plan now gets its period only once it is paid
	}
	if !s.ChargeDue(at.Now) || at.Now.Before(s.dueAt()) {
		return ErrSubscriptionChanged
	}
	want := s.NewOrder(o.OrderNo, o.CheckoutToken, at)
	sameCase := func(a, b payment.Case) bool { return a.Detail == b.Detail }
	if o.Period != want.Period || o.Previous != want.Previous || o.Name != want.Name || o.Amount != want.Amount || o.TaxFree != want.TaxFree ||
		!slices.EqualFunc(o.Cases, want.Cases, sameCase) {
		return ErrSubscriptionChanged
	}
	// If an outage has outlasted a declined period, the declines still count: the subscription stays PAST_DUE until
	// it is paid.
	s.Unpaid = s.openPeriod(at)
	s.Announced, s.Purchase = o.Period, nil
	s.putPeriod(Period{Number: o.Period, OrderNo: o.OrderNo})
	return nil
}

// putPeriod stores a period's order, and replaces any earlier order of that period.
func (s *Subscription) putPeriod(period Period) {
	s.Periods = append(slices.DeleteFunc(s.Periods, func(p Period) bool { return p.Number == period.Number }), period)
	slices.SortFunc(s.Periods, func(a, b Period) int { return cmp.Compare(a.Number, b.Number) })
	s.Periods = s.Periods[max(len(s.Periods)-maxPeriods, 0):]
}

// paidThroughPeriod moves on from a period that has been paid, and plans the next renewal.
func (s *Subscription) paidThroughPeriod(period int) {
	s.Unpaid, s.PaidThrough, s.Pause = period+1, s.End(period), ""
	s.Renewal = Renewal{TryAt: s.Start(s.Unpaid)}
}

// BeginCharge records a charge as open. It runs before the first send and before every resend. So nothing is
// sent after a cancel or a change of card, or for a period that is already paid.
func (s *Subscription) BeginCharge(o *payment.Order, a *payment.Attempt, at clock.Moment) error {
	request := Request{ID: a.Charge.ChargeID, OrderNo: o.OrderNo}
	switch {
	case s.Cancel != "" || s.CardID != a.Charge.CardID:
		return ErrSubscriptionChanged
	case s.Renewal.OpenCharge == a.PGOrderID:
		return nil // a resend
	case s.PurchaseOf(o.OrderNo) != nil:
		if !s.quoteIsValid(at.Now) {
			return ErrSubscriptionChanged
		}
		s.remember(s.Purchase.Request, at.Now)
	case !s.ChargeDue(at.Now) || s.OrderOf(s.Unpaid) != o.OrderNo:
		return ErrSubscriptionChanged
	case isRetryID(request.ID) || s.Renewal.RetryID != "":
		if request.ID != s.Renewal.RetryID {
			return ErrSubscriptionChanged
		}
		s.dropRetry()
		s.remember(request, at.Now)
		s.Renewal.Retries++
	}
	s.Renewal.OpenCharge, s.Renewal.OpenSince, s.Renewal.ResendAt = a.PGOrderID, at.Now, at.Now.Add(at.Scaled(resendGap))
	return nil
}

// PlanResend reports whether a resend of the open charge is due. If so, it schedules the next resend with
// backoff, until payment.ResendChargeFor is over.
func (s *Subscription) PlanResend(a *payment.Attempt, at clock.Moment) bool {
	r := &s.Renewal
	if r.OpenCharge != a.PGOrderID || !clock.Reached(r.ResendAt, at.Now) {
		return false
	}
	r.ResendAt = at.BackOff(a.StartedAt, at.Scaled(resendGap), resendGap)
	if r.ResendAt.After(a.StartedAt.Add(payment.ResendChargeFor)) {
		r.ResendAt = time.Time{}
	}
	return true
}

// EndCharge applies the outcome of the open charge: paid, declined, or failed through no fault of the card.
func (s *Subscription) EndCharge(o *payment.Order, a *payment.Attempt, at clock.Moment) {
	r := &s.Renewal
	if r.OpenCharge != a.PGOrderID {
		return // possible only after a table restore; no error, so that the order can still store its outcome
	}
	heldUpSince := s.heldUpSince()
	r.OpenCharge, r.OpenSince, r.ResendAt = "", time.Time{}, time.Time{}
	if r.Delay != "" {
		r.HeldUpSince = heldUpSince // the shop has been told of this hold-up, so its seven days must not start again
	}
	paid, manual := a.Status == payment.AttemptCompleted, isRetryID(a.Charge.ChargeID)
	switch {
	case s.PurchaseOf(o.OrderNo) != nil:
		s.endPurchase(paid, at)
	case paid:
		s.recordRenewal(o.Period, at)
	case a.Charge.Decline.BlamesCard():
		s.recordDecline(decline{cardID: a.Charge.CardID, triedAt: a.Charge.SentAt, why: a.Failure, permanent: a.Charge.Decline.IsPermanent(), manual: manual}, at.Now)
		s.emit(EventPaymentFailed, at)
	case !manual:
		r.Failure = a.Failure
		s.retryAfterFault(longestFaultGap, at)
	}
	s.FollowCalendar(at)
}

// recordRenewal applies the payment of the latest period. If a hold-up had suspended the member, the time without
// service follows the period as free time.
func (s *Subscription) recordRenewal(period int, at clock.Moment) {
	s.Periods[len(s.Periods)-1].Paid = true
	lost := s.timeWithoutService(at.Now)
	s.paidThroughPeriod(period)
	if lost > 0 {
		s.moveUnpaid(PhaseFree, s.PaidThrough, s.PaidThrough.Add(lost), at.Now)
	}
	s.reviewRiseIfAnnouncing(at)
	s.emit(EventRenewed, at)
}

// Postpone schedules a retry of a charge that could not be sent, through no fault of the card. A manual retry is
// dropped instead, because whoever asked for it is waiting for an answer.
func (s *Subscription) Postpone(at clock.Moment) error {
	if !s.ChargeDue(at.Now) {
		return ErrSubscriptionChanged
	}
	if !s.dropRetry() {
		s.retryAfterFault(longestUnsentGap, at)
	}
	return nil
}

// retryAfterFault schedules a retry with backoff. Unlike a decline, a fault uses up no try and never ends the
// subscription.
func (s *Subscription) retryAfterFault(longest time.Duration, at clock.Moment) {
	r := &s.Renewal
	r.HeldUpSince = cmp.Or(r.HeldUpSince, at.Now)
	shortest := at.Scaled(shortestFaultGap)
	if deadline := s.joinDeadline(); !deadline.IsZero() {
		// After a long hold-up, the backoff could outlast the join, which would then end with no further try.
		longest = min(longest, max(deadline.Sub(at.Now)/2, shortest))
	}
	r.TryAt = at.BackOff(r.HeldUpSince, shortest, longest)
}
