package billing

import (
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
)

// The queues of a subscription.
const (
	// QueueRenewals is the queue of charges and resends. They call the gateway, so they are rate limited.
	QueueRenewals record.Queue = "renewals"
	// QueueCalendar is the queue of notices, pauses and endings, which need no gateway.
	QueueCalendar record.Queue = "calendar"
)

// Due returns the subscription's scheduled work.
func (s *Subscription) Due() record.Due {
	var due record.Due
	due.Set(record.QueueEvents, s.Outbox.NextTry())
	if s.Status() == Ended {
		return due
	}
	due.Set(QueueCalendar, clock.Earliest(s.nextDelayAt(), s.noticeCheckAt()))
	if s.Renewal.OpenCharge != "" {
		// Reconcile polls the charge's order, and the write that settles the order also updates the
		// subscription. So only the resend is scheduled here.
		due.Set(QueueRenewals, s.Renewal.ResendAt)
		return due
	}
	due.Set(QueueRenewals, s.chargeAt())
	for _, at := range []time.Time{s.plannedEnd(), s.announceAt(), s.nextPauseStepAt()} {
		due.Set(QueueCalendar, at)
	}
	due.UnknownSince = s.Renewal.HeldUpSince
	return due
}

// FollowCalendar does the work of [QueueCalendar] whose time has come, and reports whether the subscription changed.
func (s *Subscription) FollowCalendar(at clock.Moment) (changed bool) {
	if s.Status() == Ended {
		return false
	}
	if s.endIsDue(at.Now) {
		s.end(at)
		return true
	}
	if s.Renewal.OpenCharge == "" {
		changed = s.followPause(at)
		changed = s.announce(at) || changed
	}
	changed = s.followDelay(at) || changed
	return s.checkNotice(at) || changed
}

// chargeAt is when the unpaid period is next tried, or zero if no try is planned.
func (s *Subscription) chargeAt() time.Time {
	if s.Status() == Ended || s.Cancel != "" || s.pausedWithNoDate() {
		return time.Time{}
	}
	return clock.Earliest(s.Renewal.TryAt, s.Renewal.RetryAskedAt)
}

// NextChargeAt is when the card is next charged, or zero if no charge is planned or the card cannot be charged.
func (s *Subscription) NextChargeAt() time.Time {
	if s.CardLost {
		return time.Time{}
	}
	return s.chargeAt()
}

// plannedEnd is when [Subscription.FollowCalendar] ends the subscription, or zero.
func (s *Subscription) plannedEnd() time.Time {
	switch {
	case s.Status() == Ended:
		return time.Time{}
	case s.Cancel == Now:
		return s.CanceledAt
	case s.Cancel == AtPeriodEnd:
		return s.ServedUntil()
	}
	return clock.Earliest(s.Renewal.GiveUpAt, s.joinDeadline())
}

// endIsDue reports whether to end the subscription now. The end waits for the outcome of an open charge. During
// [Subscription.WhileHeld], only a cancel with [Now] ends the subscription.
func (s *Subscription) endIsDue(now time.Time) bool {
	mayEnd := s.Renewal.OpenCharge == "" && (!s.held || s.Cancel == Now)
	return mayEnd && clock.Reached(s.plannedEnd(), now)
}

// ServedUntil returns the end of the paid or free time, which is when a cancel at the period's end takes effect.
func (s *Subscription) ServedUntil() time.Time {
	return clock.Earliest(s.PausesAt(), s.Start(s.Unpaid))
}

// EndsAt returns when the subscription will end unless something changes. It is zero if no end is expected.
func (s *Subscription) EndsAt() time.Time {
	switch chargePlanned := !s.chargeAt().IsZero(); {
	case chargePlanned && s.CardLost:
		return clock.Earliest(s.endIfDeclined(), s.plannedEnd())
	case chargePlanned && s.Renewal.HeldUpSince.IsZero():
		return time.Time{} // a join's deadline does not matter while its first charge is on its way
	}
	return s.plannedEnd()
}

func (s *Subscription) end(at clock.Moment) {
	switch {
	case s.Cancel != "":
		s.EndReason = EndCanceled
	case s.Renewal.GiveUpAt.IsZero():
		s.EndReason = EndNeverStarted
	default:
		s.EndReason = EndPaymentFailed
	}
	s.EndedAt, s.PlanChange, s.Purchase = at.Now, nil, nil
	s.emit(EventEnded, at)
}

// checkNotEnded refuses a subscription that has ended. That includes a subscription whose end time has
// passed, but whose end the schedule has not stored yet.
func (s *Subscription) checkNotEnded(now time.Time) error {
	if s.Status() == Ended || s.Cancel == Now || s.endIsDue(now) {
		return apperr.Errorf(apperr.CodeSubscriptionEnded, "the subscription has ended; create a new one, with a new reference")
	}
	return nil
}

// checkNoOpenCharge refuses a change whose effect depends on the outcome of the open charge.
func (s *Subscription) checkNoOpenCharge() error {
	if open := s.Renewal.OpenCharge; open != "" {
		return errUnsettled(open)
	}
	return nil
}

func errUnsettled(pgOrderID string) error {
	return apperr.Errorf(apperr.CodeInProgress, "charge %s is not settled; send this request again", pgOrderID)
}

// refuseInState refuses a request that the subscription's present state does not allow.
func refuseInState(format string, args ...any) error {
	return apperr.Errorf(apperr.CodeSubscriptionState, format, args...)
}
