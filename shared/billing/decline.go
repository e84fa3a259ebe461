package billing

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

// decline is a charge that failed because of its card.
type decline struct {
	cardID  string
	triedAt time.Time
	why     *apperr.Reason
	// permanent is true if the card can never be charged again.
	permanent bool
	// manual is true for a retry that the member or the shop asked for.
	manual bool
}

// retryDays returns how long after a renewal's due time each retry of a decline is made.
func (i Interval) retryDays() []time.Duration {
	if i == Weekly {
		return []time.Duration{1 * day, 3 * day, 5 * day}
	}
	return []time.Duration{1 * day, 3 * day, 5 * day, 7 * day}
}

// CardUnusable records that the due charge was not sent because its card cannot be used. This counts as a
// permanent decline.
func (s *Subscription) CardUnusable(card *Card, at clock.Moment) error {
	if !s.ChargeDue(at.Now) || s.CardID != card.CardID {
		return ErrSubscriptionChanged
	}
	s.dropRetry()
	s.recordDecline(decline{cardID: card.CardID, triedAt: at.Now, why: cmp.Or(card.Failure, new(cardUnusable)), permanent: true}, at.Now)
	s.emit(EventPaymentFailed, at)
	s.FollowCalendar(at)
	return nil
}

// recordDecline counts a decline, and schedules either a retry or the end of the subscription.
func (s *Subscription) recordDecline(d decline, now time.Time) {
	r, days := &s.Renewal, s.Interval.retryDays()
	r.Failure = d.why
	if d.manual && !d.permanent {
		return // a manual retry uses up no try and moves no date
	}
	due, periodEnd := s.Start(s.Unpaid), s.End(s.Unpaid)
	lastDay := due.Add(days[len(days)-1])
	// A new card's first decline uses up no try, unless the last retry day has been reached.
	if r.Declines == 0 || !d.manual && (r.DeclinedCard == d.cardID || !d.triedAt.Before(lastDay)) {
		r.Declines++
	}
	r.DeclinedCard, r.TryAt, r.Retries = d.cardID, time.Time{}, 0
	r.HeldUpSince, r.Delay = time.Time{}, "" // a decline is an answer, so it ends a hold-up
	s.CardLost = s.CardLost || d.permanent && s.CardID == d.cardID

	switch {
	case s.CardID != d.cardID:
		r.TryAt = now // the card was changed while this charge was open
	case s.joiningOnPage():
		// The page offers another card, until the join's deadline.
	case isAccountGone(d.why):
		r.GiveUpAt = now.Add(newCardWithin) // the usual retry days went by during the card's hold
	case s.Joining() || r.Declines > len(days):
		r.GiveUpAt = now
	case d.permanent:
		r.GiveUpAt = clock.Earliest(later(lastDay, d.triedAt.Add(day)), periodEnd)
	default:
		if next := later(due.Add(days[r.Declines-1]), d.triedAt.Add(day)); next.Before(periodEnd) {
			r.TryAt = next
		} else {
			r.GiveUpAt = now
		}
	}
}

// endIfDeclined returns when the subscription ends if each of its remaining tries is declined.
func (s *Subscription) endIfDeclined() time.Time {
	future := *s // a shallow copy is enough, because recordDecline changes no slice
	for tryAt := s.Renewal.TryAt; !tryAt.IsZero(); tryAt = future.Renewal.TryAt {
		future.recordDecline(decline{cardID: s.CardID, triedAt: tryAt, permanent: s.CardLost}, tryAt)
	}
	return future.Renewal.GiveUpAt
}
