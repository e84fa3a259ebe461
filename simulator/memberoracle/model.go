package memberoracle

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// model is what the subscription must be, after the steps that have been replayed.
type model struct {
	History
	Findings
	violation *Violation
	// now is the time of the present step. movedAt is the latest step that could have held scheduled work back.
	now, movedAt time.Time

	plan     Plan
	calendar Calendar
	// period is the next period to be paid, and dunning is the progress of charging that period.
	period int
	dunning
	change *planChange
	pause  *pause
	// paid holds the time that was paid for, oldest first.
	paid []paidTime
	open *Charge
	// credited is the credit of the latest change of plan now, whose charge began at creditedAt.
	credited   Price
	creditedAt time.Time

	cardID, cancel string
	canceledAt     time.Time
	// consentedBy is when a hosted join got its card. The member accepted the terms before that.
	consentedBy time.Time
	// joined is true once the member has paid, or has had a trial.
	joined, ended bool
	// used holds the changeIds and the retry ids that have taken effect.
	used map[string]bool
	// told holds the state in each event, by sequence. Sequence 0 is what a shop assumes before any event.
	told []State
}

// dunning is reset whenever the next charge gets a new date.
type dunning struct {
	orderNo string
	// tryAt is the earliest time of the next scheduled try. If there is none, the subscription ends at giveUpAt.
	tryAt, giveUpAt time.Time
	// tries counts the tries that declines have used up.
	tries        int
	declinedCard string
	// refusedIn is the latest period in which the gateway answered NoContract.
	refusedIn int
	// announced is the plan in the latest notice of this date. mayWait is true once a notice has shown a rise.
	announced Plan
	mayWait   bool
	holdUp
}

// holdUp is reset by each decline of a scheduled try.
type holdUp struct {
	// owedSince is the earliest time at which a hold-up can have begun. failedAt is the first fault of a scheduled try.
	owedSince, failedAt time.Time
	reported, suspended bool
	suspendedAt         time.Time
}

type pause struct {
	// until is zero for a pause with no end.
	from, until time.Time
	started     bool
	// calendar is restored if the pause is taken back.
	calendar Calendar
}

// paidTime is a paid period, or imported time, which has no number and no charge.
type paidTime struct {
	Period
	value  Price
	charge *Charge
}

// Judge replays a history, and returns its first violation, if any.
func Judge(h History) (Findings, *Violation) {
	m := newModel(h)
	for _, step := range h.Steps {
		m.replay(step)
		if m.violation != nil {
			return m.Findings, m.violation
		}
	}
	if !m.ended {
		m.violate("the subscription has not ended")
	}
	m.checkAnswers()
	m.checkPeriods()
	return m.Findings, m.violation
}

// trialFrom is how far off a start must be to count as a trial.
const trialFrom = 5 * time.Minute

func newModel(h History) *model {
	t := h.Terms
	m := &model{
		History: h, Findings: Findings{Counts: map[string]int{}}, plan: t.Plan, period: 1, cardID: t.CardID,
		used: map[string]bool{}, told: []State{{Status: "PENDING"}}, movedAt: t.CreatedAt,
	}
	m.calendar = Calendar{Anchor: cmp.Or(t.PaidThrough, t.StartsAt, t.CreatedAt), Interval: t.Interval, Day: t.BillingDay}
	m.joined = m.due().Sub(t.CreatedAt) > trialFrom
	if !t.PaidThrough.IsZero() {
		// Imported time is one period, or more if the member has paid further ahead.
		imported := Period{StartsAt: earliest(m.calendar.Start(0), t.CreatedAt), EndsAt: t.PaidThrough}
		m.joined, m.paid = true, []paidTime{{Period: imported, value: t.Price}}
	}
	if !m.isHosted() {
		m.planCharge()
	}
	return m
}

func (m *model) replay(step Step) {
	m.now = step.At
	m.checkDeadlines()
	if m.ended {
		m.violate("the subscription was changed or charged after its end")
	}
	events := step.Events
	switch {
	case step.Request != nil && len(events) > 0:
		m.accept(step.Request, events[0].At)
	case step.Ordered != nil:
		m.order(step.Ordered)
	case step.Sent != nil:
		m.send(step.Sent)
	case step.Settled != nil:
		events = m.settle(step.Settled, events)
	}
	for _, e := range events {
		m.follow(e, step.Replaced)
		m.compare(e)
	}
	if last := m.told[len(m.told)-1]; last.Status != m.status() || last.Entitled != m.entitled() {
		m.violateEvents("no event says that the subscription is %s, with entitled %t", m.status(), m.entitled())
	}
}

func (m *model) isHosted() bool { return m.Terms.CardID == "" }

// due returns the start of the next period to be paid. It means nothing during a pause with no end.
func (m *model) due() time.Time { return m.calendar.Start(m.period) }

// servedUntil returns the end of the paid or free time.
func (m *model) servedUntil() time.Time {
	if m.pause != nil {
		return m.pause.from
	}
	return m.due()
}

func (m *model) paidThrough() time.Time {
	if len(m.paid) == 0 {
		return time.Time{}
	}
	return m.paid[len(m.paid)-1].EndsAt
}

// planCharge starts afresh, after the next charge has got a new date.
func (m *model) planCharge() {
	m.dunning = dunning{tryAt: m.due(), holdUp: holdUp{owedSince: m.servedUntil()}}
	if m.pause != nil {
		m.tryAt = m.pause.until
	}
}

// moveCharge makes the next period start at to. Later periods are counted from there.
func (m *model) moveCharge(to time.Time) {
	m.setCalendar(Calendar{Anchor: to, Interval: m.plan.Interval, Earlier: m.period - 1})
}

func (m *model) setCalendar(c Calendar) {
	m.calendar = c
	if m.change != nil {
		m.change.moved = true
	}
	m.planCharge()
}

func (m *model) status() string {
	switch {
	case m.ended:
		return "ENDED"
	case m.pause != nil && m.pause.started:
		return "PAUSED"
	case m.joined && m.tries > 0:
		return "PAST_DUE"
	case len(m.paid) == 0:
		return "PENDING"
	}
	return "ACTIVE"
}

func (m *model) entitled() bool {
	return m.joined && !m.ended && m.status() != "PAUSED" && !m.suspended
}

func (m *model) cardMayBeLost() bool { return reached(m.CardLostAt[m.cardID], m.now) }

// useOnce requires that a changeId or a retry id takes effect at most once.
func (m *model) useOnce(id string) {
	if m.used[id] {
		m.violate("%s took effect twice", id)
	}
	m.used[id] = id != ""
}

// checkPeriods compares the subscription's own list of periods, which may lack the oldest, with the payments.
func (m *model) checkPeriods() {
	var want, got []string
	describe := func(p Period) string {
		return fmt.Sprintf("%d from %s to %s by %s", p.Number, show(p.StartsAt), show(p.EndsAt), p.OrderNo)
	}
	for _, p := range m.Periods {
		if p.Paid {
			got = append(got, describe(p))
		}
	}
	for _, p := range m.paid {
		if p.charge != nil && (len(m.Periods) == 0 || p.Number >= m.Periods[0].Number) {
			want = append(want, describe(p.Period))
		}
	}
	if !slices.Equal(want, got) {
		m.violate("the paid periods are shown as %q, and the gateway's ledger gives %q", got, want)
	}
}

func (m *model) violate(format string, args ...any) {
	m.violation = cmp.Or(m.violation, &Violation{Guarantee: "G10", At: m.now, Detail: fmt.Sprintf(format, args...)})
}

func (m *model) violateEvents(format string, args ...any) {
	m.violation = cmp.Or(m.violation, &Violation{Guarantee: "G8", At: m.now, Detail: fmt.Sprintf(format, args...)})
}
