package billing

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

// MemberAction is something that a member can do on a hosted page.
type MemberAction string

// The actions.
const (
	// ActCard opens a card window. See hostedcard.go.
	ActCard   MemberAction = "card"
	ActRetry  MemberAction = "retry"
	ActResume MemberAction = "resume"
	ActPause  MemberAction = "pause"
	// ActCancel cancels at the period's end.
	ActCancel MemberAction = "cancel"
)

// MaxPauseMonths is the longest pause with a date that a member can choose.
const MaxPauseMonths = 3

// MemberRequest is a member's request for an action.
type MemberRequest struct {
	Action MemberAction
	// Stamp is the [Visit.Stamp] of the page on which the member chose the action.
	Stamp string
	// RequestID makes [ActCard] idempotent. Consent is true if a joining member has accepted the terms.
	RequestID string
	Consent   bool
	// Months is the length of a pause. Zero pauses until the member resumes.
	Months int
}

// Check validates the request. The error names the first invalid field.
func (r MemberRequest) Check() error {
	switch actions := []MemberAction{ActCard, ActRetry, ActResume, ActPause, ActCancel}; {
	case !slices.Contains(actions, r.Action):
		return apperr.Invalidf("action must be one of %v", actions)
	case r.Stamp == "":
		return apperr.Invalidf("stamp is required")
	case r.Months < 0 || r.Months > MaxPauseMonths:
		return apperr.Invalidf("months must be from 0 to %d", MaxPauseMonths)
	case r.Action == ActCard:
		return payment.CheckID("requestId", r.RequestID)
	}
	return nil
}

// ErrStalePage refuses an action that was chosen on a page which no longer shows the truth.
var ErrStalePage = errors.New("the subscription has changed since the page was shown")

// Stamp identifies what a page shows. It works as an optimistic lock, so that an old tab cannot undo a newer choice.
//
// Every choice emits an event, which raises the sequence. The other parts change with no event: the manual retries,
// whether a new card is charged at once, and the day from which a join's dates are counted.
func (v Visit) Stamp() string {
	today := ""
	if v.IsJoin() {
		today = clock.DayOf(v.At.Now)
	}
	return fmt.Sprintf("%d/%d/%t/%s", v.Sequence, v.Renewal.Retries, v.Owes(), today)
}

// Offers reports whether the member may take the action now.
func (v Visit) Offers(action MemberAction) bool {
	switch {
	case v.Expired || v.Entrance == ByCard || v.Status() == Ended || v.Cancel == Now:
		return false
	case v.IsJoin():
		return v.Joining() && v.offersInJoin(action)
	case action == ActCancel:
		return v.Cancel == ""
	case v.Held:
		return false // what the page would promise may be wrong, since the lost interval is not known yet
	}
	switch action {
	case ActCard:
		return v.Cancel == "" && !v.OutOfWindows()
	case ActRetry:
		return v.Status() == PastDue && !v.Charging() && !v.HeldUp() && v.CheckMayRetry(v.At.Now) == nil
	case ActResume:
		return !v.IsRunning() && v.Clone().Resume(v.At) == nil
	default: // ActPause
		return v.AllowPause && v.Pause == "" && !v.Owes() && v.CheckMayPause(v.At.Now) == nil
	}
}

func (v Visit) offersInJoin(action MemberAction) bool {
	if action == ActCancel {
		return !v.Held && v.HeldUp() && v.Cancel == "" // the member need not wait for a charge that may come hours later
	}
	return action == ActCard && !v.Held && v.AwaitsCard() && !v.Registering() && !v.OutOfWindows()
}

// Check returns nil if the request may be carried out during this visit.
func (v Visit) Check(req MemberRequest) error {
	current := req.Stamp == v.Stamp()
	if req.Action == ActCancel {
		// A renewal that has just fallen due must not refuse the cancel that would stop it.
		current = strings.HasPrefix(req.Stamp, strconv.Itoa(v.Sequence)+"/")
	}
	switch {
	case !current || !v.Offers(req.Action):
		return ErrStalePage
	case v.IsJoin() && req.Action == ActCard && !req.Consent:
		return apperr.Invalidf("consent is required: the member must accept the terms of automatic payment")
	}
	return nil
}

// PauseEnd returns the end of a pause of that many months, or zero for a pause with no end.
func (v Visit) PauseEnd(months int) time.Time {
	if months == 0 {
		return time.Time{}
	}
	return Calendar{Anchor: v.ServedUntil(), Interval: Monthly}.Start(months + 1)
}

// isDone reports whether what the request asks for is in effect, so that the request is a replay.
func (v Visit) isDone(req MemberRequest) bool {
	switch req.Action {
	case ActCancel:
		return v.Cancel != ""
	case ActResume:
		return v.IsRunning()
	case ActPause:
		return v.Cancel == "" && v.HasPause(v.PauseEnd(req.Months))
	case ActRetry:
		return v.HasRetry(req.retry())
	default:
		return false
	}
}

// retry derives the retry's id from the stamp. So a double tap, or two tabs, cause one charge.
func (r MemberRequest) retry() Request { return RetryRequest("member " + r.Stamp) }

// After returns the visit as it would be after an action other than [ActCard], so that a page can say what the action
// will do. If the action would be refused, nothing differs.
func (v Visit) After(req MemberRequest) Visit {
	after := v.Clone()
	if after.apply(v, req) == nil {
		v.Subscription = after
	}
	return v
}

// Act carries out a member's request, other than [ActCard]. It reports false for a replay.
func (s *Subscription) Act(pass Pass, req MemberRequest, at clock.Moment) (changed bool, _ error) {
	v, err := s.Admit(pass, at)
	if err != nil || v.isDone(req) {
		return false, err
	}
	if err := v.Check(req); err != nil {
		return false, err
	}
	if !pass.Held {
		s.FollowCalendar(at) // the action must start from the state that the member was shown
	}
	return true, s.apply(v, req)
}

func (s *Subscription) apply(v Visit, req MemberRequest) error {
	change := func(s *Subscription, at clock.Moment) error {
		switch req.Action {
		case ActCancel:
			s.StoreCancel(AtPeriodEnd, at)
			return nil
		case ActResume:
			return s.Resume(at)
		case ActPause:
			return s.PlanPause(v.PauseEnd(req.Months), at)
		default: // ActRetry
			return s.AskForRetry(req.retry(), at)
		}
	}
	if v.Held {
		return s.WhileHeld(change, v.At)
	}
	return change(s, v.At)
}
