package record

import (
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
)

// MaxCases limits a record's size. At the limit, the oldest closed case is dropped to make room.
const MaxCases = 20

// CaseKind says why a person is needed.
type CaseKind string

// Urgency says how soon a kind of case needs a person.
type Urgency int

// The urgencies. Urgent is the zero value, so a kind that nobody has classified wakes somebody.
const (
	Urgent Urgency = iota
	CanWait
)

// Finding is what an operator established about a case.
type Finding string

// Resolution is an operator's decision, with who made it and why.
type Resolution struct {
	Finding  Finding `store:"finding"`
	Operator string  `store:"operator"`
	Reason   string  `store:"reason"`
}

// Case is something that needs a person. It keeps an alarm ringing until its
// cause goes away or an operator resolves it.
type Case struct {
	Number int      `store:"number"`
	Kind   CaseKind `store:"kind"`
	// Subject is the id of the part of the record that the case is about, such as an attempt. It may be empty.
	Subject string `store:"attempt,omitempty"`
	// Key identifies the cause, where a subject can have several cases of one kind.
	Key      string    `store:"key,omitempty"`
	Detail   string    `store:"detail"`
	OpenedAt time.Time `store:"openedAt"`
	ClosedAt time.Time `store:"closedAt,omitempty"`
	// Resolution is nil unless an operator has resolved the case.
	Resolution *Resolution `store:"resolution,omitempty"`
}

// IsOpen reports whether the case still needs a person.
func (c Case) IsOpen() bool { return c.ClosedAt.IsZero() }

func (c Case) sameCause(other Case) bool {
	return c.Kind == other.Kind && c.Subject == other.Subject && c.Key == other.Key
}

// Resolvable is a record whose cases an operator can resolve.
type Resolvable interface {
	Any
	// Assess says what is known about one of the record's open cases, and how it can be resolved.
	Assess(c Case) Assessment
}

// Cases are a record's cases, oldest first.
type Cases []Case

// Find returns the case with that number, or nil.
func (cases Cases) Find(number int) *Case {
	if i := slices.IndexFunc(cases, func(c Case) bool { return c.Number == number }); i >= 0 {
		return &cases[i]
	}
	return nil
}

// FindOpen returns the first open case that matches, or nil.
func (cases Cases) FindOpen(match func(Case) bool) *Case {
	if i := slices.IndexFunc(cases, func(c Case) bool { return c.IsOpen() && match(c) }); i >= 0 {
		return &cases[i]
	}
	return nil
}

// AnyOpen reports whether the record needs a person.
func (cases Cases) AnyOpen() bool { return slices.ContainsFunc(cases, Case.IsOpen) }

// Open adds a case. If a case with the same cause is open already, it only updates that case's detail.
//
// If an operator has resolved a case with the same cause and the same detail, nothing new has happened.
// Open then adds nothing, and reports false.
func (cases *Cases) Open(c Case) bool {
	if open := cases.FindOpen(c.sameCause); open != nil {
		open.Detail = c.Detail
		return true
	}
	c.Number = 1
	for _, earlier := range *cases {
		if earlier.sameCause(c) && earlier.Resolution != nil && earlier.Detail == c.Detail {
			return false
		}
		c.Number = earlier.Number + 1
	}
	if len(*cases) >= MaxCases {
		oldest := slices.IndexFunc(*cases, func(c Case) bool { return !c.IsOpen() })
		if oldest < 0 {
			return true // all the cases are open, so the alarm is ringing for this record already
		}
		*cases = slices.Delete(*cases, oldest, oldest+1)
	}
	*cases = append(*cases, c)
	return true
}

// Close ends the open case that has the same cause as c, because the cause has gone.
func (cases Cases) Close(c Case, now time.Time) {
	if open := cases.FindOpen(c.sameCause); open != nil {
		open.ClosedAt = now
	}
}

// CheckResolves returns nil if res may resolve the case with that number, or if res is what resolved it
// already.
func (cases Cases) CheckResolves(number int, res Resolution, assess func(Case) Assessment) error {
	switch c := cases.Find(number); {
	case c == nil:
		return apperr.Errorf(apperr.CodeNotFound, "no such case")
	case c.IsOpen():
		return assess(*c).checkOffers(res.Finding)
	case c.Resolution == nil:
		return apperr.Errorf(apperr.CodeIdempotencyMismatch, "the case has closed by itself, since its cause has gone; return no money by hand")
	case *c.Resolution != res:
		return apperr.Errorf(apperr.CodeIdempotencyMismatch, "%s has already resolved the case as %s", c.Resolution.Operator, c.Resolution.Finding)
	}
	return nil
}

// ResolveCase closes an open case with an operator's decision. Resolving an undelivered_event case also
// drops the events whose retries have stopped.
func (h *Header) ResolveCase(c *Case, res Resolution, now time.Time) {
	c.ClosedAt, c.Resolution = now, &res
	if c.Kind == CaseUndeliveredEvent {
		h.Outbox = slices.DeleteFunc(h.Outbox, Delivery.retriesStopped)
	}
}
