package billing

import (
	"slices"
	"time"
)

// A subscription's calendar is a list of phases. A billed phase has numbered periods, which all have the same
// plan. The other phases are time for which hanbeon charges nothing, and a billed phase always follows them.
//
// A change appends a phase, and a later phase overrides the earlier ones from its anchor on. Only a phase that has
// no order yet is ever moved or removed. So a period that has an order keeps its dates.

// maxPhases limits the size of a subscription's record.
const maxPhases = 40

// PhaseKind says whether a phase is charged for, and if not, why.
type PhaseKind string

// The kinds of phase.
const (
	PhaseBilled PhaseKind = "billed"
	// PhaseTrial is free time before the first payment, and PhaseFree is free time after a payment.
	PhaseTrial PhaseKind = "trial"
	PhaseFree  PhaseKind = "free"
	// PhaseImported is time that the member paid for in the shop's earlier system.
	PhaseImported PhaseKind = "imported"
	PhasePaused   PhaseKind = "paused"
)

// Plan is what a member buys with each period.
type Plan struct {
	Price
	Name     string   `store:"name"`
	Interval Interval `store:"interval"`
}

// Phase is one stretch of a subscription's calendar.
type Phase struct {
	Plan
	Kind PhaseKind `store:"kind"`
	// From is the number of a billed phase's first period. In any other phase it is the period that follows.
	From int `store:"from"`
	// Anchor is when the phase begins. Day is as in [Calendar].
	Anchor time.Time `store:"anchor"`
	Day    int       `store:"day,omitempty"`
}

func (p Phase) calendar() Calendar {
	return Calendar{Anchor: p.Anchor, Interval: p.Interval, Day: p.Day}
}

// start returns when a period begins by this phase's calendar.
func (p Phase) start(period int) time.Time { return p.calendar().Start(period - p.From + 1) }

// phaseOf returns the billed phase that a period belongs to.
func (s *Subscription) phaseOf(period int) Phase {
	for _, p := range slices.Backward(s.Phases) {
		if p.Kind == PhaseBilled && p.From <= period {
			return p
		}
	}
	return s.Phases[0]
}

// PhaseAt returns the phase that contains t. Before the first phase, it returns the first phase.
func (s *Subscription) PhaseAt(t time.Time) Phase {
	for _, p := range slices.Backward(s.Phases) {
		if !t.Before(p.Anchor) {
			return p
		}
	}
	return s.Phases[0]
}

// Start returns when a period begins. It does not look ahead to a scheduled change of interval.
func (s *Subscription) Start(period int) time.Time { return s.phaseOf(period).start(period) }

// End returns the end of the time that a period is charged for. The next period can begin later, after free time
// or a pause, or earlier, after a change of plan.
func (s *Subscription) End(period int) time.Time { return s.phaseOf(period).start(period + 1) }

// PeriodAt returns the number of the latest period that has begun by t, or 0 if none has.
func (s *Subscription) PeriodAt(t time.Time) int {
	p := s.PhaseAt(t)
	if p.Kind != PhaseBilled {
		return p.From - 1
	}
	return p.From - 1 + p.calendar().PeriodAt(t)
}

// appendPhase adds a phase. At the limit, it forgets the oldest phase and that phase's periods.
func (s *Subscription) appendPhase(p Phase) {
	s.Phases = append(s.Phases, p)
	for len(s.Phases) > maxPhases {
		s.Phases = s.Phases[1:]
		s.Periods = slices.DeleteFunc(s.Periods, func(period Period) bool { return period.Number < s.Phases[0].From })
	}
}

// gapBeforeUnpaid returns the phase of trial, free, imported or paused time that leads up to the unpaid period.
// It returns the zero Phase if the unpaid period directly follows another period.
func (s *Subscription) gapBeforeUnpaid() Phase {
	if n := len(s.Phases); n >= 2 && s.Phases[n-2].Kind != PhaseBilled && s.Phases[n-2].From == s.Unpaid {
		return s.Phases[n-2]
	}
	return Phase{}
}

// moveUnpaid puts a gap of trial, free or paused time before the unpaid period. The gap lasts from since until to. If
// a gap of that kind is already there, only its end moves. The unpaid period must have no order.
func (s *Subscription) moveUnpaid(gap PhaseKind, since, to, now time.Time) {
	if s.gapBeforeUnpaid().Kind == gap {
		s.Phases = s.Phases[:len(s.Phases)-1]
	} else {
		s.appendPhase(Phase{Plan: s.Plan, Kind: gap, From: s.Unpaid, Anchor: since})
	}
	s.appendPhase(Phase{Plan: s.Plan, Kind: PhaseBilled, From: s.Unpaid, Anchor: to})
	s.replanUnpaid(now)
}

// replanUnpaid plans the charge and the notice of the unpaid period again, after its date has moved.
func (s *Subscription) replanUnpaid(now time.Time) {
	s.withdrawNotice(now)
	s.Renewal, s.Announced = Renewal{TryAt: s.Start(s.Unpaid)}, s.Unpaid-1
	if s.Unpaid == 1 {
		s.StartsAt = s.Start(1)
	}
}

// switchPlan changes the plan from a period on. The period keeps its start, and the member keeps
// their day of the month.
func (s *Subscription) switchPlan(period int, plan Plan) {
	next := Phase{Plan: plan, Kind: PhaseBilled, From: period, Anchor: s.Start(period)}
	if old := s.phaseOf(period); old.Interval != Weekly {
		next.Day = old.calendar().dayOfMonth()
	}
	s.Plan = plan
	s.appendPhase(next)
}

// setFirstPhases gives a subscription that has paid nothing its whole calendar: a trial from since until start,
// if since is the earlier, and then periods.
func (s *Subscription) setFirstPhases(since, start time.Time) {
	s.Phases, s.StartsAt = nil, start
	// A shop that sends its own present time as the start means no trial.
	if start.Sub(since) > clockTolerance {
		s.appendPhase(Phase{Plan: s.Plan, Kind: PhaseTrial, From: 1, Anchor: since})
	}
	s.appendPhase(Phase{Plan: s.Plan, Kind: PhaseBilled, From: 1, Anchor: start})
}
