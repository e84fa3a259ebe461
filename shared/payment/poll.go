package payment

import (
	"cmp"
	"slices"
	"time"
)

// Gaps between looks at a gateway, at the default timing.
const (
	shortestPoll       = 30 * time.Second
	longestUnknownPoll = 5 * time.Minute
	longestWatchPoll   = 15 * time.Minute

	// The first hints after a change are followed at once. Later ones wait
	// longer and longer, which bounds what a flood of webhooks can cost.
	freeHints       = 3
	longestHintWait = time.Minute
)

// Poll schedules the looks at an attempt's gateway.
type Poll struct {
	// At is the next look. Only an answer can clear it.
	At time.Time `store:"at,omitempty"`
	// Since is the attempt's last change; the gaps grow from there.
	Since time.Time `store:"since,omitempty"`
	// WatchUntil keeps the looks going until one that began after it answers.
	WatchUntil time.Time `store:"watchUntil,omitempty"`
	// UnsettledSince is when we began to ask without getting to the end of it.
	UnsettledSince time.Time `store:"unsettledSince,omitempty"`
	// HintAt is a look that a webhook or an audit asked for.
	HintAt time.Time `store:"hintAt,omitempty"`
	Hints  int       `store:"hints,omitempty"`
}

func (a *Attempt) poll() *Poll {
	if a.Poll == nil {
		a.Poll = &Poll{}
	}
	return a.Poll
}

// LookAt is when the gateway should next be asked about the attempt, or zero.
func (a *Attempt) LookAt() time.Time {
	switch {
	case a.Poll == nil:
		return time.Time{}
	case a.Status == AttemptInProgress:
		// Until it is stuck, the attempt is its buyer's to settle. A hint waits.
		return a.Poll.At
	default:
		return earliest(a.Poll.At, a.Poll.HintAt)
	}
}

// LookDue reports whether it is time to ask the gateway about the attempt.
func (a *Attempt) LookDue(now time.Time) bool { return reached(a.LookAt(), now) }

// LooksDue returns the attempts that are due a look, the longest overdue first.
func (o *Order) LooksDue(now time.Time) []string {
	due := slices.DeleteFunc(slices.Clone(o.Attempts), func(a Attempt) bool { return !a.LookDue(now) })
	slices.SortStableFunc(due, func(a, b Attempt) int { return a.LookAt().Compare(b.LookAt()) })
	ids := make([]string, len(due))
	for i, a := range due {
		ids[i] = a.PGOrderID
	}
	return ids
}

// Hint asks for a look at the attempt. It reports false if that changes
// nothing: a look is already asked for, or the gateway never saw the attempt.
func (o *Order) Hint(pgOrderID string, at Moment) bool {
	a := o.Attempt(pgOrderID)
	if a == nil || a.Status == AttemptReady || a.Poll != nil && !a.Poll.HintAt.IsZero() {
		return false
	}
	p := a.poll()
	p.HintAt = at.Now
	if extra := p.Hints - freeHints; extra >= 0 {
		p.HintAt = at.Now.Add(at.Scaled(min(time.Second<<min(2*extra, 8), longestHintWait)))
	}
	p.Hints++
	return true
}

// BeginLook is written before the gateway is asked. It schedules the next look
// first, so that a crash loses nothing and a bad order cannot eat every run.
// It uses up the hint now, so that one arriving during the look survives.
func (o *Order) BeginLook(pgOrderID string, at Moment) {
	a := o.Attempt(pgOrderID)
	if a.Status == AttemptInProgress && !a.Stuck(at) {
		return
	}
	p := a.poll()
	p.HintAt, p.UnsettledSince = time.Time{}, cmp.Or(p.UnsettledSince, at.Now)
	// The gaps grow from our first try at the present question, however old the attempt.
	firstTry := p.UnsettledSince
	if p.Since.After(firstTry) {
		firstTry = p.Since
	}
	p.At = at.backOff(firstTry, at.Scaled(shortestPoll), min(at.Scaled(longestUnknownPoll), at.WatchFor/4))
	if at.Now.Sub(p.UnsettledSince) > at.WatchFor && !o.needsPersonFor(pgOrderID) {
		o.openCase(CaseOverdue, pgOrderID, o.question(a)+" has had no usable answer since "+inKorea(p.UnsettledSince), at)
	}
}

// question says what the gateway is being asked about the attempt.
func (o *Order) question(a *Attempt) string {
	switch {
	case a.Closing != "":
		return "the closing of the virtual account"
	case a.Status == AttemptCompleted && o.unsettled(a):
		return "a refund, which may have been paid,"
	case o.unsettled(a):
		return "a payment, for which the buyer may have been charged,"
	default:
		return "a routine look-up, with no money known to be at stake,"
	}
}

// changed restarts the back-offs, which slow down only while nothing happens.
func (a *Attempt) changed(at Moment) {
	if p := a.Poll; p != nil {
		p.Since, p.Hints = at.Now, 0
	}
}

// expectLook schedules a look soon, in case the call that follows is lost.
func (a *Attempt) expectLook(at Moment) {
	p := a.poll()
	p.At, p.Since, p.UnsettledSince = at.Now.Add(at.Scaled(shortestPoll)), at.Now, cmp.Or(p.UnsettledSince, at.Now)
}

func (a *Attempt) watchFor(d time.Duration, at Moment) {
	a.poll().Since = at.Now
	a.extendWatch(at.Now.Add(d))
}

func (a *Attempt) extendWatch(until time.Time) {
	if p := a.poll(); until.After(p.WatchUntil) {
		p.WatchUntil = until
	}
}

// unsettled reports whether a call that moves the attempt's money is owed or
// has an unknown outcome.
func (o *Order) unsettled(a *Attempt) bool {
	r := o.UnsettledRefund()
	return a.Status == AttemptInProgress || a.WantsCancel() || r != nil && r.PGOrderID == a.PGOrderID
}

// reschedule sets the next look after an answer to a look-up begun at askedAt.
func (o *Order) reschedule(a *Attempt, askedAt time.Time, at Moment) {
	if o.unsettled(a) {
		return
	}
	for _, kind := range []CaseKind{CaseOverdue, CaseStrayMoney, CaseAmbiguousRefund} {
		o.closeCases(kind, a.PGOrderID, at)
	}
	p := a.poll()
	p.UnsettledSince = time.Time{}
	next := at.backOff(p.Since, at.Scaled(shortestPoll), min(at.Scaled(longestWatchPoll), at.WatchFor/4))
	switch {
	case a.Status == AttemptWaitingForDeposit:
		p.At = earliest(next, a.Account.DueAt)
	case askedAt.Before(p.WatchUntil):
		p.At = earliest(next, p.WatchUntil)
	case p.Hints > 0 || !p.HintAt.IsZero():
		*p = Poll{HintAt: p.HintAt, Hints: p.Hints}
	default:
		a.Poll = nil
	}
}

// HintDue reports whether a hinted look is waiting to be made.
func (o *Order) HintDue(now time.Time) bool {
	return nil != find(o.Attempts, func(a *Attempt) bool { return a.LookDue(now) && reached(a.Poll.HintAt, now) })
}
