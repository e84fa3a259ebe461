package billing

import (
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

// When says when a cancel or a change of plan takes effect.
type When string

// The times to take effect.
const (
	// AtPeriodEnd is when the time that the buyer has paid for is over.
	AtPeriodEnd When = "period_end"
	// Now is at once. A cancel now refunds nothing.
	Now When = "now"
)

// Check validates that w is one of the two values.
func (w When) Check() error {
	if w != AtPeriodEnd && w != Now {
		return apperr.Invalidf("when must be %s or %s", AtPeriodEnd, Now)
	}
	return nil
}

// IsCanceled reports whether a cancel with this When would change nothing, so that the request is a replay.
func (s *Subscription) IsCanceled(when When) bool {
	return s.Status() == Ended || s.Cancel == Now || s.Cancel == when
}

// StoreCancel records a cancel. After it is stored, no charge is sent or resent. If a charge is open, the
// subscription ends only after that charge's outcome is known, and a successful charge is kept.
func (s *Subscription) StoreCancel(when When, at clock.Moment) {
	s.Cancel, s.CanceledAt = when, at.Now
	s.Renewal.ResendAt, s.Renewal.HeldUpSince = time.Time{}, time.Time{}
	s.dropRetry()
	s.withdrawNotice(at.Now)
	s.emitUpdated(at)
}

// CheckCancelSettled returns the answer to a cancel request: in_progress while a charge is open, and then
// nil.
func (s *Subscription) CheckCancelSettled() error {
	if open := s.Renewal.OpenCharge; open != "" {
		return apperr.Errorf(apperr.CodeInProgress,
			"the cancel is stored and no new charge will be sent, but charge %s is not settled; send this request again", open)
	}
	return nil
}

// IsRunning reports whether there is no cancel and no pause to take back, so that a resume is a replay.
func (s *Subscription) IsRunning() bool {
	return s.Cancel == "" && s.Pause == "" && s.Status() != Ended
}

// Resume takes back a cancel that was to take effect at the period's end, and ends a pause or takes it back.
func (s *Subscription) Resume(at clock.Moment) error {
	if err := s.checkNotEnded(at.Now); err != nil {
		return err
	}
	s.Cancel, s.CanceledAt = "", time.Time{}
	if s.Pause != "" {
		if err := s.checkNoOpenCharge(); err != nil {
			return err
		}
		s.endPause(at.Now)
	}
	s.emitUpdated(at)
	return nil
}
