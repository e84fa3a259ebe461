package billing

import (
	"strconv"
	"strings"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// This file works out what staff are shown about a subscription before they change it.

// Revision identifies the state from which a person was told what a change would do. It differs after every event.
// It also differs once the paid time has run out, because from then on a resume charges and free time forgives a period.
func (s *Subscription) Revision(now time.Time) string {
	if now.Before(s.ServedUntil()) {
		return strconv.Itoa(s.Sequence)
	}
	return strconv.Itoa(s.Sequence) + "-due"
}

// Range is the times that a request may give, both ends included.
type Range struct{ Earliest, Latest time.Time }

// Contains reports whether t is in the range.
func (r Range) Contains(t time.Time) bool { return !t.Before(r.Earliest) && !t.After(r.Latest) }

// PauseEnds returns when a dated pause may end. The charge at the end of the pause must get its notice.
func (s *Subscription) PauseEnds(now time.Time) Range {
	return Range{later(s.ServedUntil().Add(day), now.Add(noticeAhead)), now.Add(longestGap)}
}

// FreeTimeEnds returns when free time may end.
func (s *Subscription) FreeTimeEnds(now time.Time) Range {
	ends := Range{later(s.Start(s.Unpaid), now).Add(time.Nanosecond), now.Add(longestGap)}
	if s.PaidThrough.IsZero() && !s.consentCoversTrialUntil(ends.Latest) {
		ends.Latest = s.Join.ConsentedAt.Add(consentValidFor)
	}
	return ends
}

// ExpectedAmount returns the amount of the next charge. Unlike [SubscriptionState.NextAmount], it foresees a rise
// that will be dropped when its notice is due.
func (s *Subscription) ExpectedAmount(at clock.Moment) money.Won {
	return s.AtNextNotice(at).PlanOf(s.Unpaid).Amount
}

// AtNextNotice returns a copy whose scheduled rise has moved or been dropped, if that will happen at the next notice.
func (s *Subscription) AtNextNotice(at clock.Moment) *Subscription {
	future := s.Clone()
	at.Now = later(at.Now, s.announceAt())
	if s.OrderOf(s.Unpaid) == "" && !s.pausedWithNoDate() {
		future.reviewRise(s.Unpaid, at)
	}
	return future
}

// ExpiryOfLink returns when the link with that token expires, or zero if the subscription has no such link.
func (s *Subscription) ExpiryOfLink(token string) time.Time {
	if link := s.linkWith(Digest(token)); link != nil {
		return link.ExpiresAt
	}
	return time.Time{}
}

// IsPurchaseOrder reports whether an order was charged for a change of plan now.
func IsPurchaseOrder(o *payment.Order) bool {
	if o.SubscriptionID == "" || len(o.Attempts) == 0 || o.Attempts[0].Charge == nil {
		return false
	}
	return strings.HasPrefix(o.Attempts[0].Charge.ChargeID, planPrefix)
}

// CreditIn returns the credit that was taken off the price of a paid change of plan. It is 0 for any other order.
func (s *Subscription) CreditIn(o *payment.Order) money.Won {
	for _, p := range s.Periods {
		if p.OrderNo == o.OrderNo && IsPurchaseOrder(o) {
			return s.phaseOf(p.Number).Amount - o.Amount
		}
	}
	return 0
}
