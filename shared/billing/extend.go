package billing

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

func extendRequest(to time.Time) Request {
	return Request{ID: extendPrefix + strconv.FormatInt(to.UnixMilli(), 10)}
}

// IsExtendedTo reports whether free time that ends at to was given already, so that the request is a replay.
func (s *Subscription) IsExtendedTo(to time.Time) bool {
	return slices.ContainsFunc(s.Requests, func(r Request) bool { return r.ID == extendRequest(to).ID })
}

// forgetExtensions lets the shop give the same free time again, after a change of plan has replaced it.
func (s *Subscription) forgetExtensions() {
	s.Requests = slices.DeleteFunc(s.Requests, func(r Request) bool { return strings.HasPrefix(r.ID, extendPrefix) })
}

// FreeTimeEnds returns when free time may end.
func (s *Subscription) FreeTimeEnds(now time.Time) Range {
	ends := Range{later(s.Start(s.Unpaid), now).Add(time.Nanosecond), now.Add(longestGap)}
	if s.PaidThrough.IsZero() && !s.consentCoversTrialUntil(ends.Latest) {
		ends.Latest = s.Join.ConsentedAt.Add(consentValidFor)
	}
	return ends
}

// Extend gives free time: the next charge moves to to, and later periods are counted from there. A period that is
// owed is forgiven.
func (s *Subscription) Extend(to time.Time, at clock.Moment) error {
	since := s.Start(s.Unpaid)
	switch err := cmp.Or(s.checkNotEnded(at.Now), s.checkNoOpenCharge(), s.checkNotOnJoinPage()); {
	case err != nil:
		return err
	case s.Pause != "":
		return refuseInState("the subscription has a pause; resume it before giving free time")
	case !to.After(later(since, at.Now)) || to.After(at.Now.Add(longestGap)):
		return apperr.Invalidf("to must be after %s, and at most two years off", inKorea(later(since, at.Now)))
	case s.PaidThrough.IsZero() && !s.consentCoversTrialUntil(to):
		return apperr.Errorf(apperr.CodeConsentOutOfWindow, "the member's consent at joining covers a first charge only until %s",
			inKorea(s.Join.ConsentedAt.Add(consentValidFor)))
	}
	if s.OrderOf(s.Unpaid) != "" {
		// The forgiven period keeps its number and its order, which expires unpaid.
		s.Unpaid, since = s.Unpaid+1, at.Now
	}
	gap := PhaseFree
	if s.PaidThrough.IsZero() {
		gap = PhaseTrial
	}
	s.moveUnpaid(gap, since, to, at.Now)
	s.remember(extendRequest(to), at.Now)
	s.emitUpdated(at)
	return nil
}
