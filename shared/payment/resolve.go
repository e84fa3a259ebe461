package payment

import (
	"cmp"
	"slices"
	"time"
)

// Finding is what an operator established about a case's money.
type Finding string

// The findings.
const (
	// FindingReturned says that a refund was paid, or that the operator returns an
	// attempt's money outside the gateway.
	FindingReturned Finding = "returned"
	// FindingNotReturned says that an unsettled refund was not paid.
	FindingNotReturned Finding = "not_returned"
	// FindingNoted says that no money needs to be recorded.
	FindingNoted Finding = "noted"
)

// Resolution is an operator's decision, with who made it and why.
type Resolution struct {
	Finding  Finding `store:"finding"`
	Operator string  `store:"operator"`
	Reason   string  `store:"reason"`
}

// Check returns the first fault in the resolution, naming its field.
func (r Resolution) Check() error {
	if !slices.Contains([]Finding{FindingReturned, FindingNotReturned, FindingNoted}, r.Finding) {
		return Invalidf("finding must be returned, not_returned or noted")
	}
	return cmp.Or(checkText("operator", r.Operator, maxID), checkText("reason", r.Reason, maxText))
}

// Findings lists the ways in which an open case can be resolved.
func (o *Order) Findings(c *Case) []Finding {
	switch a := o.Attempt(c.PGOrderID); {
	case !c.Kind.HoldsMoney():
		return []Finding{FindingNoted}
	case a.Status == AttemptCompleted && o.unsettled(a):
		return []Finding{FindingReturned, FindingNotReturned}
	case a.owes():
		return []Finding{FindingReturned}
	case a.undecided():
		return []Finding{FindingNoted, FindingReturned}
	default:
		return []Finding{FindingNoted}
	}
}

func (a *Attempt) undecided() bool {
	return a.Status == AttemptInProgress || a.Status == AttemptNetCanceling
}

// CheckResolution returns nil if res can close the case, or is what closed it.
func (o *Order) CheckResolution(number int, res Resolution) error {
	switch c := o.Case(number); {
	case c == nil:
		return Errorf(CodeNotFound, "no such case")
	case c.Open() && !slices.Contains(o.Findings(c), res.Finding):
		return Invalidf("finding must be one of %v for this case", o.Findings(c))
	case c.Open():
		return nil
	case c.Resolution == nil:
		return Errorf(CodeIdempotencyMismatch, "the case has closed by itself, since the gateway has settled it; return no money by hand")
	case *c.Resolution != res:
		return Errorf(CodeIdempotencyMismatch, "%s has already resolved the case as %s", c.Resolution.Operator, c.Resolution.Finding)
	}
	return nil
}

// Resolve closes a case, and settles its money as the operator found it.
func (o *Order) Resolve(number int, res Resolution, at Moment) error {
	c := o.Case(number)
	if err := o.CheckResolution(number, res); err != nil || !c.Open() {
		return err
	}
	c.ClosedAt, c.Resolution = at.Now, &res
	if c.Kind == CaseUndeliveredEvent {
		o.Outbox = slices.DeleteFunc(o.Outbox, Delivery.givenUp)
	}
	if !c.Kind.HoldsMoney() {
		return nil
	}

	a, r := o.Attempt(c.PGOrderID), o.UnsettledRefund()
	a.poll().UnsettledSince = at.Now
	switch {
	case res.Finding == FindingNoted && a.undecided():
		// The operator saw no money. An approval can land after that, as after a look-up.
		o.finishNetCancel(a, at)
		a.watchFor(at.WatchFor, at)
	case res.Finding == FindingNoted:
		a.Poll.WatchUntil = time.Time{}
	case a.Status != AttemptCompleted:
		// A cancel of ours may still be on its way.
		o.returnByHand(a, at)
		a.watchFor(at.WatchFor, at)
	case res.Finding == FindingReturned:
		o.completeRefund(a, r, Cancel{}, at)
		o.Hint(a.PGOrderID, at)
	default:
		o.giveUpRefund(a, r, Reason{Code: "NOT_RETURNED", Message: "환불되지 않은 것으로 확인되었습니다."}, at)
		o.Hint(a.PGOrderID, at)
	}
	o.reschedule(a, time.Time{}, at)
	return nil
}
