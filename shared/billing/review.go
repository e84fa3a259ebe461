package billing

import (
	"strconv"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
)

// This file works out what staff and members are shown about a subscription before they change it.

// Revision identifies the state from which a person was told what a change would do. It differs after every event.
// It also differs once the paid time has run out, because from then on a resume charges and free time forgives a period.
func (s *Subscription) Revision(now time.Time) string {
	if now.Before(s.ServedUntil()) {
		return strconv.Itoa(s.Sequence)
	}
	return strconv.Itoa(s.Sequence) + "-due"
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
