package payment

import (
	"cmp"
	"slices"
	"time"
)

// CaseKind says why a person is needed.
type CaseKind string

// The kinds of case.
const (
	// CaseStrayMoney is money that the gateway refuses to return.
	CaseStrayMoney CaseKind = "stray_money"
	// CaseForeignPayment is a payment key that belongs to another system's order.
	CaseForeignPayment CaseKind = "foreign_payment"
	// CaseAmbiguousRefund is a refund that several cancels could be.
	CaseAmbiguousRefund CaseKind = "ambiguous_refund"
	// CaseLateRefund is a refund that may have been paid after it had ended.
	CaseLateRefund CaseKind = "late_refund"
	// CaseOverdue is a question that the gateway has left open for WatchFor.
	CaseOverdue CaseKind = "overdue"
	// CaseBalanceMismatch is a balance that the record cannot explain.
	CaseBalanceMismatch CaseKind = "balance_mismatch"
	// CaseTaxFreeMismatch is an approval with another tax-free part than the order's.
	CaseTaxFreeMismatch CaseKind = "tax_free_mismatch"
	// CaseUndeliveredEvent is an event that the shop never accepted.
	CaseUndeliveredEvent CaseKind = "undelivered_event"
)

// Case is something on an order that needs a person. It keeps an alarm ringing
// until its cause goes away or an operator resolves it.
type Case struct {
	Number    int       `store:"number"`
	Kind      CaseKind  `store:"kind"`
	PGOrderID string    `store:"attempt,omitempty"`
	Detail    string    `store:"detail"`
	OpenedAt  time.Time `store:"openedAt"`
	ClosedAt  time.Time `store:"closedAt,omitempty"`
	// Resolution is nil on a case that closed by itself.
	Resolution *Resolution `store:"resolution,omitempty"`
}

// Finding is what an operator established about a case's money.
type Finding string

// The findings.
const (
	// FindingReturned says that the buyer has the money back.
	FindingReturned Finding = "returned"
	// FindingNotReturned says that an unsettled refund was not paid.
	FindingNotReturned Finding = "not_returned"
	// FindingNoted closes a case that leaves no money unsettled.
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

// Open reports whether the case still needs a person.
func (c *Case) Open() bool { return c.ClosedAt.IsZero() }

// Case returns the case with that number, or nil.
func (o *Order) Case(number int) *Case {
	return find(o.Cases, func(c *Case) bool { return c.Number == number })
}

// NeedsPerson reports whether any case on the order is open.
func (o *Order) NeedsPerson() bool { return find(o.Cases, (*Case).Open) != nil }

func (o *Order) needsPersonFor(pgOrderID string) bool {
	return nil != find(o.Cases, func(c *Case) bool { return c.Open() && c.PGOrderID == pgOrderID && c.Kind.holdsMoney() })
}

// holdsMoney reports whether the case stands for an unsettled outcome.
func (k CaseKind) holdsMoney() bool {
	return k == CaseStrayMoney || k == CaseAmbiguousRefund || k == CaseOverdue
}

// Findings lists the ways in which an open case can be resolved.
func (o *Order) Findings(c *Case) []Finding {
	a := o.Attempt(c.PGOrderID)
	switch {
	case !c.Kind.holdsMoney():
		return []Finding{FindingNoted}
	case a.Status == AttemptCompleted && o.UnsettledRefund() != nil:
		return []Finding{FindingReturned, FindingNotReturned}
	case a.Status == AttemptInProgress || a.Status == AttemptNetCanceling || a.reversalIs(ReversalPending):
		return []Finding{FindingReturned}
	default:
		return []Finding{FindingNoted}
	}
}

// Resolve closes an open case, and settles its money as the operator found it.
func (o *Order) Resolve(number int, res Resolution, at Moment) error {
	c := o.Case(number)
	if c == nil || !c.Open() {
		return ErrBusy
	}
	if allowed := o.Findings(c); !slices.Contains(allowed, res.Finding) {
		return Invalidf("finding must be one of %v for this case", allowed)
	}
	c.ClosedAt, c.Resolution = at.Now, &res
	if c.Kind == CaseUndeliveredEvent {
		o.Outbox = slices.DeleteFunc(o.Outbox, Delivery.givenUp)
	}
	if !c.Kind.holdsMoney() {
		return nil
	}
	a, r := o.Attempt(c.PGOrderID), o.UnsettledRefund()
	switch {
	case res.Finding == FindingNoted:
		// The operator has checked by other means what the gateway would not say.
		a.poll().WatchUntil, a.Poll.UnsettledSince = time.Time{}, at.Now
	case a.Status != AttemptCompleted:
		o.returnByHand(a, at)
		a.poll().WatchUntil = time.Time{}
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

// openCase adds a case, unless it is open already or an operator has resolved
// the very same one.
func (o *Order) openCase(kind CaseKind, pgOrderID, detail string, at Moment) {
	detail = Truncate(detail, maxText)
	if kind != CaseOverdue && kind.holdsMoney() {
		// The cause is known now, and one sum of money must have one case.
		o.closeCases(CaseOverdue, pgOrderID, at)
	}
	number := 1
	for _, c := range o.Cases {
		if c.Kind == kind && c.PGOrderID == pgOrderID && (c.Open() || c.Resolution != nil && c.Detail == detail) {
			return
		}
		number = c.Number + 1
	}
	if len(o.Cases) >= MaxCases {
		oldest := slices.IndexFunc(o.Cases, func(c Case) bool { return !c.Open() })
		if oldest < 0 {
			return // the alarm is ringing for this order already
		}
		o.Cases = slices.Delete(o.Cases, oldest, oldest+1)
	}
	o.Cases = append(o.Cases, Case{Number: number, Kind: kind, PGOrderID: pgOrderID, Detail: detail, OpenedAt: at.Now})
}

func (o *Order) closeCases(kind CaseKind, pgOrderID string, at Moment) {
	for i := range o.Cases {
		if c := &o.Cases[i]; c.Open() && c.Kind == kind && c.PGOrderID == pgOrderID {
			c.ClosedAt = at.Now
		}
	}
}

// CheckResolved reports whether the case is closed already, and if so whether
// res contradicts how.
func (o *Order) CheckResolved(number int, res Resolution) (closed bool, err error) {
	c := o.Case(number)
	if !c.Open() && (c.Resolution == nil || c.Resolution.Finding != res.Finding) {
		return true, Errorf(CodeIdempotencyMismatch, "the case has closed in another way; read the order before returning any money")
	}
	return !c.Open(), nil
}
