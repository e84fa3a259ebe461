package billing

import (
	"cmp"
	"fmt"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
)

const (
	// noticeAhead is the notice that Korean rules require before a first charge or a new price.
	noticeAhead = 7 * day
	// deliverNoticeWithin is how long the shop's receiver may refuse a required notice before a person is needed.
	deliverNoticeWithin = 6 * time.Hour
)

// CaseNoticeUndelivered is a required subscription.upcoming event that the shop has not accepted. The member may
// therefore not know that their free time ends, or that their price rises.
const CaseNoticeUndelivered record.CaseKind = "notice_undelivered"

// Notice is a required subscription.upcoming event whose delivery is being watched.
type Notice struct {
	Sequence int `store:"sequence"`
	// CheckAt is when to open a case if the event is still in the outbox. Reported is true once that was done.
	CheckAt  time.Time `store:"checkAt"`
	Reported bool      `store:"reported,omitempty"`
	// ChargeAt is the date of the charge that the event announces.
	ChargeAt time.Time `store:"chargeAt"`
}

// announceAt returns when to emit subscription.upcoming for the unpaid period, or zero.
func (s *Subscription) announceAt() time.Time {
	if s.Announced >= s.Unpaid || s.NextChargeAt().IsZero() {
		return time.Time{}
	}
	return s.Start(s.Unpaid).Add(-noticeAhead)
}

// announce emits subscription.upcoming if its time has come, and reports whether the subscription changed.
func (s *Subscription) announce(at clock.Moment) bool {
	if !clock.Reached(s.announceAt(), at.Now) {
		return false
	}
	s.reviewRise(s.Unpaid, at)
	s.Announced = s.Unpaid
	rise := s.riseAt(s.Unpaid)
	if rise != nil {
		rise.NoticedAt = cmp.Or(rise.NoticedAt, at.Now)
		s.Renewal.TryAt = later(s.Renewal.TryAt, s.dueAt())
	}
	if !at.Now.Before(s.Start(s.Unpaid)) {
		return true // the charge is already due, so it is too late for a notice
	}
	s.emit(EventUpcoming, at)
	// Only the notice of a rise, or of the first charge after a trial, free time or a pause, is watched.
	if gap := s.gapBeforeUnpaid().Kind; rise != nil || gap != "" && gap != PhaseImported {
		// After a short trial, the case must still open in time for somebody to act.
		wait := min(deliverNoticeWithin, s.dueAt().Sub(at.Now)/2)
		s.Notice = &Notice{Sequence: s.Sequence, CheckAt: at.Now.Add(wait + time.Millisecond).Truncate(time.Millisecond), ChargeAt: s.dueAt()}
	}
	return true
}

// noticeCheckAt returns when [Subscription.checkNotice] has work, or zero.
func (s *Subscription) noticeCheckAt() time.Time {
	if n := s.Notice; n != nil && (!n.Reported || s.Outbox.Find(n.Sequence) == nil) {
		return n.CheckAt
	}
	return time.Time{}
}

// checkNotice opens a case for a notice that is still undelivered, and stops watching a notice that was delivered.
func (s *Subscription) checkNotice(at clock.Moment) (changed bool) {
	switch n := s.Notice; {
	case !clock.Reached(s.noticeCheckAt(), at.Now):
		return false
	case s.Outbox.Find(n.Sequence) == nil:
		s.stopWatchingNotice(at.Now)
	default:
		n.Reported = true
		s.Cases.Open(record.Case{Kind: CaseNoticeUndelivered, OpenedAt: at.Now, Detail: fmt.Sprintf(
			"the shop has not accepted event %d, which is the member's notice of the charge at %s", n.Sequence, inKorea(n.ChargeAt))})
	}
	return true
}

// stopWatchingNotice closes the notice's case, unless the charge's date has passed. The member may then have been
// charged with no notice, which is for a person to judge.
func (s *Subscription) stopWatchingNotice(now time.Time) {
	if now.Before(s.Notice.ChargeAt) {
		s.Cases.Close(record.Case{Kind: CaseNoticeUndelivered}, now)
	}
	s.Notice = nil
}

// withdrawNotice stops watching the notice of a charge that was canceled or moved. If the charge is planned again,
// it gets a new notice.
func (s *Subscription) withdrawNotice(now time.Time) {
	if s.Notice != nil {
		s.stopWatchingNotice(now)
		s.Announced = min(s.Announced, s.Unpaid-1)
	}
}
