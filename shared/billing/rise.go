package billing

import (
	"cmp"
	"fmt"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
)

// A higher price is charged only at least seven days after its own notice, and for a period that begins within 30
// days of the member's consent.

const (
	// consentValidFor is how long a buyer's consent to a price rise, or to a trial's end, is valid under Korean law.
	consentValidFor = 30 * day
	// waitForNoticeUpTo is how long a renewal may wait so that its rise has seven whole days of notice. A notice is
	// always a little late: the schedule runs once a minute, and a weekly notice follows the previous renewal.
	waitForNoticeUpTo = 6 * time.Hour
)

// CaseRiseLapsed is a price rise that was dropped, because no renewal was left that had both notice and consent.
const CaseRiseLapsed record.CaseKind = "price_rise_lapsed"

// isRiseFrom reports whether a member on the old plan would pay more, in one charge or over a year.
func (p Plan) isRiseFrom(old Plan) bool {
	return p.Amount > old.Amount || p.Amount*p.Interval.perYear() > old.Amount*old.Interval.perYear()
}

// riseAt returns the scheduled change if it is a rise that would apply to the period. Otherwise it returns nil.
func (s *Subscription) riseAt(period int) *PlanChange {
	if c := s.PlanChange; c != nil && c.From <= period && c.isRiseFrom(s.Plan) {
		return c
	}
	return nil
}

// HasScheduledRise reports whether a higher price is scheduled for any period.
func (s *Subscription) HasScheduledRise() bool { return s.riseAt(farPeriod) != nil }

// dueAt returns when the unpaid period is first charged: at its start, or when its rise has had its notice.
func (s *Subscription) dueAt() time.Time {
	if rise := s.riseAt(s.Unpaid); rise != nil && !rise.NoticedAt.IsZero() {
		return later(s.Start(s.Unpaid), rise.NoticedAt.Add(noticeAhead))
	}
	return s.Start(s.Unpaid)
}

// reviewRise runs before a period is announced or gets its order. If the period's rise cannot have its notice in
// time, the rise moves to the next period. If the consent does not reach that far, the rise is dropped.
func (s *Subscription) reviewRise(period int, at clock.Moment) {
	rise := s.riseAt(period)
	if rise == nil {
		return
	}
	if noticedAt := cmp.Or(rise.NoticedAt, at.Now); noticedAt.Add(noticeAhead).After(s.Start(period).Add(waitForNoticeUpTo)) {
		period++
		rise.From, rise.NoticedAt = period, time.Time{}
	}
	if start := s.Start(period); start.After(rise.ConsentedAt.Add(consentValidFor)) {
		s.PlanChange = nil
		s.Cases.Open(record.Case{Kind: CaseRiseLapsed, OpenedAt: at.Now, Detail: fmt.Sprintf(
			"the rise to %d won was dropped: its first renewal with seven days of notice is at %s, over 30 days after the consent at %s",
			rise.Amount, inKorea(start), inKorea(rise.ConsentedAt))})
	}
}

// reviewRiseIfAnnouncing reviews the rise before an event that the notice is about to follow, so that both events
// show the same next amount.
func (s *Subscription) reviewRiseIfAnnouncing(at clock.Moment) {
	if s.Renewal.OpenCharge == "" && clock.Reached(s.announceAt(), at.Now) {
		s.reviewRise(s.Unpaid, at)
	}
}

// checkConsent validates the buyer's consent to a rise. renewal is when the higher price would start.
func checkConsent(consentedAt, renewal, now time.Time) error {
	switch from := renewal.Add(-consentValidFor); {
	case consentedAt.IsZero():
		return apperr.Invalidf("consentedAt is required for a higher price: the time at which the buyer agreed to it")
	case consentedAt.After(now.Add(clockTolerance)):
		return apperr.Invalidf("consentedAt must not be in the future")
	case consentedAt.Before(from):
		return apperr.Errorf(apperr.CodeConsentOutOfWindow,
			"a rise starts at a renewal that is at least 7 days off and within 30 days of the consent; for the renewal at %s, take consent and send it from %s to %s",
			inKorea(renewal), inKorea(from), inKorea(renewal.Add(-noticeAhead)))
	}
	return nil
}
