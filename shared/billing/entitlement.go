package billing

import (
	"time"

	"hanbeon/shared/base/clock"
)

// Entitled reports whether the member should have the service. It reads no clock: every change that time brings
// is stored by [Subscription.FollowCalendar], so that an event reports it.
//
// A member is entitled in paid or free time, while a decline is retried or a new card is awaited, and for the first
// seven days of a hold-up.
func (s *Subscription) Entitled() bool {
	status := s.Status()
	return status != Ended && status != Paused && !s.Joining() && s.Renewal.Delay != DelaySuspended
}

// IsSuspended reports whether a long hold-up has stopped the service of a member whose status does not show that.
func (s *Subscription) IsSuspended() bool { return s.Status() == Active && !s.Entitled() }

// Delay says what has been done about a hold-up, which is a charge that a fault blocks or that gets no answer.
type Delay string

// The stages of a hold-up, after the zero value.
const (
	// DelayReported means that subscription.payment_delayed was emitted.
	DelayReported Delay = "reported"
	// DelaySuspended means that the member is no longer entitled.
	DelaySuspended Delay = "suspended"
)

const (
	reportDelayAfter = day
	suspendAfter     = 7 * day
)

// heldUpSince returns when the present hold-up began, or zero if there is none.
func (s *Subscription) heldUpSince() time.Time {
	// The open charge of a change of plan holds nothing up while the member's time is paid for, or paused.
	if r := s.Renewal; r.HeldUpSince.IsZero() && r.OpenCharge != "" {
		return later(r.OpenSince, s.Start(s.Unpaid))
	}
	return s.Renewal.HeldUpSince
}

// nextDelayAt returns when a hold-up reaches its next stage, or zero.
func (s *Subscription) nextDelayAt() time.Time {
	switch since := s.heldUpSince(); {
	case since.IsZero() || s.Renewal.Delay == DelaySuspended:
		return time.Time{}
	case s.Renewal.Delay == DelayReported:
		return since.Add(suspendAfter)
	default:
		return since.Add(reportDelayAfter)
	}
}

// followDelay moves a hold-up to the stage that it has reached, and reports whether that is a new stage.
func (s *Subscription) followDelay(at clock.Moment) bool {
	if !clock.Reached(s.nextDelayAt(), at.Now) {
		return false
	}
	s.Renewal.Delay = DelayReported
	if clock.Reached(s.nextDelayAt(), at.Now) {
		s.Renewal.Delay, s.Renewal.SuspendedAt = DelaySuspended, at.Now
	}
	s.emit(EventPaymentDelayed, at)
	return true
}

// timeWithoutService returns how long the member has been suspended since the unpaid period began, rounded up to whole
// days. A member who then pays for the whole period gets that time back as free time. Under an hour counts as none.
func (s *Subscription) timeWithoutService(now time.Time) time.Duration {
	lost := now.Sub(later(s.Renewal.SuspendedAt, s.Start(s.Unpaid)))
	if s.Renewal.Delay != DelaySuspended || s.Joining() || lost < time.Hour {
		return 0
	}
	return (lost + day - 1).Truncate(day)
}
