package cashreceipt

import (
	"cmp"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// These durations depend on the gateways and the tax office, so [clock.Timing.Scaled] never shortens them.
const (
	// shortestWatch leaves the gateway time to add a receipt of its own, which the look-up before each poll would show.
	shortestWatch = 10 * time.Minute
	// voidWatch is how long a slip is still looked for after we have given it up.
	voidWatch = 24 * time.Hour
	// silentAnswerAfter applies to a gateway that shows no status. A receipt that still has its issue number after
	// this time counts as confirmed.
	silentAnswerAfter = 4 * 24 * time.Hour
)

// Sighting is what a look-up has shown of one slip. The verdict is NotFound only if the gateway could have shown the slip.
type Sighting struct {
	payment.Answer
	AskedAt time.Time
	Issue   Row
	// Cancels has the slip's cancels, from a gateway that lists them.
	Cancels []Row
	// Balance is what the slip stands for, from a gateway that lists no cancels. It is nil if the gateway does not say.
	Balance *money.Won
}

// ShowsCancels reports whether the sighting would show a cancel that has reached the gateway.
func (seen Sighting) ShowsCancels(gateway Capabilities) bool {
	return seen.Verdict == payment.Found && (gateway.Lists || seen.Balance != nil)
}

// SlipsToLookUp returns the slips that are watched or need a call. If all is true, it returns every slip that the
// gateway can look up.
func (b *Book) SlipsToLookUp(f Facts, all bool) (slips []Slip) {
	for _, s := range b.Clone().Slips {
		needsCall := s.standing() > 0 && (s.Retired || s.standing() != f.Cash)
		if s.findable(f) && (all || needsCall || s.Call != nil || !s.WatchedSince.IsZero()) {
			slips = append(slips, s)
		}
	}
	return slips
}

func (s *Slip) findable(f Facts) bool { return f.Gateway.Lists || s.Key != "" }

// DaysToList returns the days whose lists can have a row of the slip. Today's list shows a cancel that somebody has
// just made in the gateway's console.
func (s *Slip) DaysToList(now time.Time) []string {
	days := append(slices.Clone(s.Days), clock.DayOf(now))
	if c := s.Call; c != nil {
		// A call that is sent just before midnight may be dated the next day.
		days = append(days, clock.DayOf(c.FirstSentAt), clock.DayOf(c.LastSentAt), clock.DayOf(clock.Earliest(c.LastSentAt.Add(time.Hour), now)))
	}
	slices.Sort(days)
	return slices.Compact(days)
}

// Observe records what a look-up has shown of a slip.
func (b *Book) Observe(ref string, seen Sighting, f Facts, at clock.Moment) {
	s := b.slip(ref)
	if seen.Verdict == payment.Found {
		b.observeIssue(s, seen.Issue, true, at)
		s.noteDay(seen.Issue.Day)
	}
	if s.Status != SlipRejected && seen.ShowsCancels(f.Gateway) {
		b.observeCancels(s, seen, at)
	}

	switch c := s.Call; {
	case c == nil:
		s.endWatch(seen, f)
	case b.mayResend(s, f, at) || seen.AskedAt.Before(c.LastSentAt.Add(at.WatchFor)):
		// The call may still arrive.
	case s.Status == SlipSent && seen.Verdict == payment.NotFound && !c.Arrived:
		b.giveUpIssue(s, seen.AskedAt, at)
	case s.Status != SlipSent && seen.ShowsCancels(f.Gateway):
		s.noteSendDays(at)
		s.Call, s.WatchedSince = nil, at.Now
		s.countCancelFailure(*cmp.Or(c.Error, &apperr.Reason{Code: "NO_ANSWER", Message: "PG사에 취소가 접수되지 않았습니다."}), at)
	}
}

// noteSendDays keeps looking for a call that is given up, on the days on which it could still be listed.
func (s *Slip) noteSendDays(at clock.Moment) {
	for _, day := range s.DaysToList(at.Now) {
		s.noteDay(day)
	}
}

// giveUpIssue ends an issue that the gateway has never shown. The request then gets a new slip.
func (b *Book) giveUpIssue(s *Slip, since time.Time, at clock.Moment) {
	why := *cmp.Or(s.Call.Error, &apperr.Reason{Code: "NO_ANSWER", Message: "PG사에 발급이 접수되지 않았습니다."})
	s.noteSendDays(at)
	s.end(SlipVoid)
	s.WatchedSince = since
	if b.IsActive(s.RequestID) {
		r := b.lastRequest()
		r.LostIssues++
		if r.LostIssues >= maxFailures {
			b.fail(why, true)
		}
	}
}

// observeCancels compares the slip's sums with the gateway's. A list can lag, so a sum that is lower there proves nothing.
func (b *Book) observeCancels(s *Slip, seen Sighting, at clock.Moment) {
	c := &s.Cancels
	accepted, failed, why := seen.cancelSums(s)
	if s.Call != nil && accepted >= c.Accepted+s.Call.Amount {
		s.acceptCancel(s.Call.Amount, at)
	}
	if elsewhere := accepted - c.Accepted; elsewhere > 0 {
		if elsewhere > c.Vouched+c.LeftToPerson && !s.Retired {
			b.Number = "" // somebody has cancelled the slip on purpose, and a new slip would undo that
		}
		c.Accepted = accepted
		c.Unconfirmed += elsewhere
		c.Vouched = max(c.Vouched-elsewhere, 0)
		s.WatchedSince = at.Now
	}
	if failed > c.Failed {
		s.failCancels(failed-c.Failed, why, at)
	}
	if seen.Balance != nil && accepted < c.Accepted && seen.AskedAt.After(s.WatchedSince.Add(at.WatchFor)) {
		// Either a cancel has failed, or the balance means something else than we think. A person must tell which.
		s.failCancels(c.Accepted-accepted, apperr.Reason{Code: "BALANCE_UNCHANGED", Message: "PG사의 현금영수증 잔액에 취소가 반영되지 않았습니다."}, at)
		c.Failures = maxFailures
	}
	for _, row := range seen.Cancels {
		s.noteDay(row.Day)
	}
}

// cancelSums returns the sighting's counterparts of [Cancels.Accepted] and [Cancels.Failed].
func (seen Sighting) cancelSums(s *Slip) (accepted, failed money.Won, why apperr.Reason) {
	if seen.Balance != nil {
		return max(s.Amount-*seen.Balance, 0) + s.Cancels.Failed, s.Cancels.Failed, why
	}
	for _, row := range seen.Cancels {
		accepted += row.Amount
		if row.Status == payment.ReceiptFailed {
			failed += row.Amount
			why = row.Failure
		}
	}
	return accepted, failed, why
}

// endWatch records the tax office's last answers about a slip with no open call, and ends the polling if none is missing.
func (s *Slip) endWatch(seen Sighting, f Facts) {
	watched := seen.AskedAt.Sub(s.WatchedSince)
	if s.Status == SlipVoid && watched >= voidWatch {
		s.WatchedSince = time.Time{}
	}
	if seen.Verdict != payment.Found {
		return
	}
	if s.Status == SlipAccepted && seen.Issue.Status == "" && seen.Issue.IssueNumber != "" && watched >= silentAnswerAfter {
		s.Status = SlipConfirmed
	}
	if c := &s.Cancels; c.Unconfirmed > 0 && seen.confirmsCancels(s, f.Gateway, watched) {
		c.Unconfirmed = 0
		if s.excess(f) == 0 {
			c.Failures, c.Error = 0, nil
		}
	}
	if !s.undecided() && watched >= shortestWatch {
		s.WatchedSince = time.Time{}
	}
}

// confirmsCancels reports whether the tax office has answered about all of the slip's cancels. If the gateway has no list,
// that is assumed once the slip has been watched for long enough.
func (seen Sighting) confirmsCancels(s *Slip, gateway Capabilities, watched time.Duration) bool {
	if !gateway.Lists {
		return watched >= silentAnswerAfter
	}
	accepted, _, _ := seen.cancelSums(s)
	pending := func(row Row) bool { return row.Status != payment.ReceiptIssued && row.Status != payment.ReceiptFailed }
	return accepted >= s.Cancels.Accepted && !slices.ContainsFunc(seen.Cancels, pending)
}
