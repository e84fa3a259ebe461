package payment

import (
	"cmp"
	"time"

	"hanbeon/shared/base/clock"
)

// Intervals between look-ups at the default timing. [clock.Timing.Scaled] scales them.
const (
	shortestGap       = 30 * time.Second
	longestUnknownGap = 5 * time.Minute
	longestWatchGap   = 15 * time.Minute

	// After an attempt changes, its first few requests for a look-up are served at once. Later requests wait
	// with exponential backoff, which limits the cost of a flood of webhooks.
	undelayedRequests  = 3
	longestRequestWait = time.Minute
)

// Intervals that depend on the banks and the calendar, and so are never scaled.
const (
	// longestAccountGap is short enough to find a deposit within an hour, even though reconcile runs only
	// once a minute.
	longestAccountGap = 55 * time.Minute
	longestSlowGap    = 6 * time.Hour
	// goneGatewayGap is for a gateway that seems gone for good. We never stop asking it, because it may hold
	// money that we have not seen.
	goneGatewayGap = 24 * time.Hour
	// An attempt that is still unsettled after slowAfter is polled less and less often.
	slowAfter = 24 * time.Hour
)

// Poll is an attempt's polling schedule: when to look its payment up again, and why.
type Poll struct {
	// At is the time of the next look-up. It is cleared only after the gateway has answered.
	At time.Time `store:"at,omitempty"`
	// Since is when the attempt last changed. The backoff counts from then.
	Since time.Time `store:"since,omitempty"`
	// WatchUntil is the end of the watch. Polling goes on until a look-up that began after this time gets an
	// answer.
	WatchUntil time.Time `store:"watchUntil,omitempty"`
	// UnsettledSince is when we first asked the gateway the question that is still open.
	UnsettledSince time.Time `store:"unsettledSince,omitempty"`
	// Planned is true while a saved card's charge is only waiting for its next look-up, and no look-up is
	// unanswered. That waiting time does not count towards an overdue case.
	Planned bool `store:"planned,omitempty"`
	// RequestedAt is the time of an extra look-up that a webhook or an audit asked for. Requests counts such
	// requests since the attempt last changed.
	RequestedAt time.Time `store:"hintAt,omitempty"`
	Requests    int       `store:"hints,omitempty"`
	// SlowFrom is set when an operator resolves a case while the gateway is not answering. The gateway's
	// silence then opens no new case, and from this time on it is asked only once a day.
	SlowFrom time.Time `store:"stopAt,omitempty"`
	// PayoutPending is set while the refund of a deposit is on its way to the buyer's bank.
	PayoutPending bool `store:"payoutPending,omitempty"`

	// The fields below describe the gateway's latest answers. [Order.Assess] uses them to choose the safe findings.

	// Silent is set before each look-up, and cleared by the gateway's answer.
	Silent bool `store:"silent,omitempty"`
	// CancelPending is true if the latest look-up showed a cancel that the gateway is still working on.
	CancelPending bool `store:"pending,omitempty"`
	// InDoubtUntil is set while unwanted money could still leave the gateway without a new cancel. It
	// becomes doubtEnded when a look-up that began after this time gets an answer. Zero means unknown.
	InDoubtUntil time.Time `store:"doubtTo,omitempty"`
}

// ensurePoll returns the attempt's schedule, and first adds an empty one if the attempt has none.
func (a *Attempt) ensurePoll() *Poll {
	if a.Poll == nil {
		a.Poll = &Poll{}
	}
	return a.Poll
}

// LookUpAt returns the time of the attempt's next look-up, or zero if none is planned.
func (a *Attempt) LookUpAt() time.Time {
	switch {
	case a.Poll == nil:
		return time.Time{}
	case a.Status == AttemptInProgress:
		// Until the attempt is stuck, only the buyer's own retries settle it. A requested look-up has to
		// wait.
		return a.Poll.At
	default:
		return clock.Earliest(a.Poll.At, a.Poll.RequestedAt)
	}
}

// LookUpDue reports whether it is time to ask the gateway about the attempt.
func (a *Attempt) LookUpDue(now time.Time) bool { return clock.Reached(a.LookUpAt(), now) }

// LookUpRequested reports whether a look-up from [Order.RequestLookUp] is due.
func (a *Attempt) LookUpRequested(now time.Time) bool {
	return a.LookUpDue(now) && clock.Reached(a.Poll.RequestedAt, now)
}

// DecidedWithoutGateway reports whether an operator resolved the attempt's case while the gateway was not
// answering.
func (a *Attempt) DecidedWithoutGateway() bool { return a.Poll != nil && !a.Poll.SlowFrom.IsZero() }

// RequestLookUp asks for an extra look-up of the attempt. It returns false and changes nothing if a look-up
// is already requested, or if the attempt never reached the gateway.
func (o *Order) RequestLookUp(pgOrderID string, at clock.Moment) bool {
	a := o.Attempt(pgOrderID)
	if a == nil || a.Status == AttemptReady || a.Poll != nil && !a.Poll.RequestedAt.IsZero() {
		return false
	}
	p := a.ensurePoll()
	p.RequestedAt = at.Now
	if extra := p.Requests - undelayedRequests; extra >= 0 {
		wait := time.Second << (2 * min(extra, 4)) // 1, 4, 16, 64 and 256 seconds
		p.RequestedAt = at.Now.Add(at.Scaled(min(wait, longestRequestWait)))
	}
	p.Requests++
	return true
}

// BeginSettling is stored in the write that takes the lock, before the gateway is called.
func (o *Order) BeginSettling(pgOrderID string, policy Policy, at clock.Moment) {
	a := o.Attempt(pgOrderID)
	switch {
	case o.Next(pgOrderID, Run{Policy: policy}, at).Action == ActionGiveUp:
		// This step needs no gateway. Taking it here stores the intent to cancel without a write of its own.
		o.StartNetCancel(pgOrderID, at)
	case a.Status == AttemptInProgress && a.Charge == nil && !a.stuck(at):
		return // the look-up that Start planned for StuckAfter is kept
	case a.Status == AttemptWaitingForDeposit && a.Account.expired(at.Now):
		o.StartClosing(pgOrderID, closeDeadline, at)
	}
	o.planRetry(a, at)
}

// planRetry plans the next look-up before the current one is made. A crash then loses nothing, and an order
// that always fails is retried with backoff instead of in every run. RequestedAt is cleared here, so that a
// webhook that arrives during the look-up gets a look-up of its own.
func (o *Order) planRetry(a *Attempt, at clock.Moment) {
	p := a.ensurePoll()
	if p.Planned {
		p.Planned, p.UnsettledSince = false, at.Now
	}
	p.RequestedAt, p.UnsettledSince = time.Time{}, cmp.Or(p.UnsettledSince, at.Now)
	// The backoff counts from the first try at the current question, not from the start of the attempt.
	firstTry := p.UnsettledSince
	if p.Since.After(firstTry) {
		firstTry = p.Since
	}
	p.At = at.BackOff(firstTry, at.Scaled(shortestGap), longestRetryGap(at.Now.Sub(firstTry), at.Timing))

	if clock.Reached(p.SlowFrom, at.Now) {
		p.At = at.Now.Add(goneGatewayGap)
	}
	p.Silent = true

	// A settled attempt has no money at stake. If each one got a case after an hour, an outage would bury the
	// cases that matter.
	overdueAfter := goneAfter
	if o.unsettled(a) {
		overdueAfter = at.WatchFor
	}
	if p.SlowFrom.IsZero() && at.Now.Sub(p.UnsettledSince) > overdueAfter && !o.needsPersonFor(a) && !o.leftOpenByOperator(a) {
		o.OpenCase(Case{Kind: CaseOverdue, Subject: a.PGOrderID, Detail: o.openQuestion(a) + " since " + formatKST(p.UnsettledSince)}, at)
	}
}

// longestRetryGap caps the backoff of a question that has been open for that long.
func longestRetryGap(waited time.Duration, t clock.Timing) time.Duration {
	switch {
	case waited > slowAfter:
		return min(waited/24, longestSlowGap)
	case waited > time.Hour:
		return longestUnknownGap
	default:
		return min(t.Scaled(longestUnknownGap), t.WatchFor/4)
	}
}

// openQuestion describes what has not been settled about the attempt, for the text of an overdue case.
func (o *Order) openQuestion(a *Attempt) string {
	switch {
	case a.Status == AttemptClosing || a.StrayAccount == StrayAccountOpen:
		return "the closing of the virtual account has been unsettled"
	case o.refunding(a):
		if r := o.UnsettledRefund(); r.SendOnce && r.Failure != nil {
			return "a refund, whose only send got the error " + r.Failure.Code + ", has been unsettled"
		}
		return "a refund has been unsettled"
	case o.unsettled(a):
		return "a payment has been unsettled"
	default:
		return "routine look-ups have had no usable answer"
	}
}

// restartBackOff resets the backoff after a change. The intervals should grow only while nothing happens.
func (a *Attempt) restartBackOff(at clock.Moment) {
	if p := a.Poll; p != nil {
		p.Since, p.Requests = at.Now, 0
	}
}

// planLookUpSoon is called before a call to the gateway. If that call or its reply is lost, the look-up finds
// out what happened.
func (a *Attempt) planLookUpSoon(at clock.Moment) {
	p := a.ensurePoll()
	if !p.SlowFrom.IsZero() {
		p.SlowFrom, p.UnsettledSince = time.Time{}, time.Time{} // the operator's decision does not cover this new call
	}
	p.At = at.Now.Add(at.Scaled(shortestGap))
	p.Since = at.Now
	p.UnsettledSince = cmp.Or(p.UnsettledSince, at.Now)
}

// beginQuestion is planLookUpSoon for a settled attempt that becomes unsettled. It restarts the time that counts towards an
// overdue case, because earlier routine look-ups that failed say nothing about the new call.
func (a *Attempt) beginQuestion(at clock.Moment) {
	a.ensurePoll().UnsettledSince = time.Time{}
	a.planLookUpSoon(at)
}

func (a *Attempt) watchFor(d time.Duration, at clock.Moment) {
	p := a.ensurePoll()
	p.Since = at.Now
	if at.Now.Add(d).After(p.WatchUntil) {
		p.WatchUntil = at.Now.Add(d)
	}
}

// unsettled reports whether a call that moves the attempt's money must still be sent, or has an unknown
// outcome.
func (o *Order) unsettled(a *Attempt) bool {
	return a.Status == AttemptInProgress || o.WantsCancel(a) || o.refunding(a)
}

// UnknownAt returns the gateway at which the order has an unknown outcome, or "".
func (o *Order) UnknownAt() GatewayName {
	return cmp.Or(find(o.Attempts, o.unsettled), &Attempt{}).Gateway
}

// NothingAtStake reports whether the attempt has ended unpaid, with no money at its gateway and nothing left
// to cancel.
func (o *Order) NothingAtStake(a *Attempt) bool {
	return a.Closed() && !o.unsettled(a) && o.heldByGateway(a) == 0 && !o.needsPersonFor(a)
}

// reschedule plans the next look-up of a settled attempt, or ends its polling, and closes the cases that
// waited for it to settle. askedAt is when the look-up that was just answered began, or zero if there was
// none. An unsettled attempt keeps the retry that is already planned.
func (o *Order) reschedule(a *Attempt, askedAt time.Time, at clock.Moment) {
	if o.unsettled(a) {
		return
	}
	o.closeCases(a, at, CaseOverdue, CaseStrayMoney, CaseAmbiguousRefund, CaseMerchantChanged)
	p := a.ensurePoll()
	p.UnsettledSince, p.Planned = time.Time{}, false
	p.At = clock.Earliest(o.nextLookForMoney(a, askedAt, at), clock.Earliest(o.nextLookForReceipt(a, askedAt, at), o.nextLookForEscrow(a, at)))
	switch {
	case !p.At.IsZero():
	case p.Requests > 0 || !p.RequestedAt.IsZero():
		*p = Poll{RequestedAt: p.RequestedAt, Requests: p.Requests}
	default:
		a.Poll = nil
	}
}

// nextLookForMoney returns when to look a settled attempt up because its money could still move, or zero.
func (o *Order) nextLookForMoney(a *Attempt, askedAt time.Time, at clock.Moment) time.Time {
	p := a.Poll
	after := func(longest time.Duration) time.Time { return at.BackOff(p.Since, at.Scaled(shortestGap), longest) }
	switch undoableUntil := o.depositUndoableUntil(a); {
	case a.Status == AttemptWaitingForDeposit:
		return clock.Earliest(after(longestAccountGap), a.Account.DueAt)
	case askedAt.Before(p.WatchUntil):
		return clock.Earliest(after(min(at.Scaled(longestWatchGap), at.WatchFor/4)), p.WatchUntil)
	case p.PayoutPending || p.CancelPending:
		return after(longestSlowGap)
	case askedAt.Before(undoableUntil):
		return clock.Earliest(after(longestSlowGap), undoableUntil)
	default:
		return time.Time{}
	}
}
