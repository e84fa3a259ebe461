package billing

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

// PauseState says how far a pause has come. It is "" if there is no pause.
type PauseState string

// The states of a pause.
const (
	// PausePlanned is a pause that starts when the paid period ends.
	PausePlanned PauseState = "planned"
	PauseStarted PauseState = "started"
)

// noDate is the start of the period that follows a pause with no end. It is too far off ever to be due.
var noDate = time.Date(9000, time.January, 1, 0, 0, 0, 0, time.UTC)

func (s *Subscription) pausedWithNoDate() bool {
	return s.Pause != "" && s.Start(s.Unpaid).Equal(noDate)
}

// PausesAt returns the start of the pause that is planned or has begun, or zero.
func (s *Subscription) PausesAt() time.Time {
	if s.Pause == "" || s.Status() == Ended {
		return time.Time{}
	}
	return s.gapBeforeUnpaid().Anchor
}

// ResumesAt returns the end of the pause, or zero if there is no pause or it has no date.
func (s *Subscription) ResumesAt() time.Time {
	if s.PausesAt().IsZero() || s.pausedWithNoDate() {
		return time.Time{}
	}
	return s.Start(s.Unpaid)
}

// HasPause reports whether the subscription has a pause with that end, so that the request is a replay.
func (s *Subscription) HasPause(until time.Time) bool {
	return !s.PausesAt().IsZero() && s.ResumesAt().Equal(until)
}

// PlanPause pauses the subscription when its paid period ends, or moves the end of its pause. until is zero for a
// pause that lasts until [Subscription.Resume].
func (s *Subscription) PlanPause(until time.Time, at clock.Moment) error {
	if err := s.CheckMayPause(at.Now); err != nil {
		return err
	}
	since := s.ServedUntil()
	if ends := s.PauseEnds(at.Now); !until.IsZero() && !ends.Contains(until) {
		return apperr.Invalidf("until must be %s or later, and at most two years off; leave it out to pause until a resume", inKorea(ends.Earliest))
	}
	s.moveUnpaid(PhasePaused, since, cmp.Or(until, noDate), at.Now)
	// A started pause never goes back to planned, even if this machine's clock is behind the clock that started the pause.
	s.Pause = cmp.Or(s.Pause, PausePlanned)
	if !at.Now.Before(s.PausesAt()) {
		s.Pause = PauseStarted
	}
	s.emitUpdated(at)
	return nil
}

// PauseEnds returns when a dated pause may end. The charge at the end of the pause must get its notice.
func (s *Subscription) PauseEnds(now time.Time) Range {
	return Range{later(s.ServedUntil().Add(day), now.Add(noticeAhead)), now.Add(longestGap)}
}

// CheckMayPause returns nil if the subscription can be paused, or else an error that says why not.
func (s *Subscription) CheckMayPause(now time.Time) error {
	switch err := cmp.Or(s.checkNotEnded(now), s.checkNoOpenCharge()); {
	case err != nil:
		return err
	case s.Cancel != "":
		return refuseInState("the subscription is canceled; resume it before a pause")
	case s.Status() == Pending || s.Status() == PastDue || s.OrderOf(s.Unpaid) != "":
		return refuseInState("a pause follows a paid period, and the present period is not paid")
	}
	return nil
}

// endPause takes back a pause that has not begun. A pause that has begun ends with a new period, which starts now.
//
// The clock decides whether the pause has begun, and not the stored [PauseState]. The schedule may not have stored the
// start yet, and the member must not pay for the time since then. Or a machine whose clock is ahead may have stored the
// start, and a period that began now would overlap the paid period.
func (s *Subscription) endPause(now time.Time) {
	if now.Before(s.PausesAt()) {
		s.Phases = s.Phases[:len(s.Phases)-2] // the pause, and the billed phase that follows it
		s.replanUnpaid(now)
	} else {
		s.moveUnpaid(PhasePaused, s.PausesAt(), clock.Earliest(now, s.Start(s.Unpaid)), now)
	}
	s.Pause = ""
}

// nextPauseStepAt returns when the pause starts or ends, whichever is next, or zero.
func (s *Subscription) nextPauseStepAt() time.Time {
	if s.Pause == PausePlanned {
		return s.PausesAt()
	}
	return s.ResumesAt()
}

// followPause starts or ends the pause if the time for that has come, and reports whether it did.
func (s *Subscription) followPause(at clock.Moment) bool {
	switch {
	case s.Cancel != "" || !clock.Reached(s.nextPauseStepAt(), at.Now):
		return false
	case clock.Reached(s.ResumesAt(), at.Now):
		s.Pause = ""
	default:
		s.Pause = PauseStarted
	}
	s.emit(EventUpdated, at)
	return true
}
