package memberoracle

import (
	"cmp"
	"slices"
	"time"
)

const (
	noticeAhead     = 7 * day
	consentValidFor = 30 * day
	// longestWait is how long a renewal may wait so that its rise has seven whole days of notice.
	longestWait = 6 * time.Hour
)

// planChange is a plan that starts with a later period.
type planChange struct {
	Plan
	from int
	rise bool
	// noticedAt is the first notice that showed a rise.
	consentedAt, noticedAt time.Time
	// moved is true if a pause or free time has moved the renewals since the request. A rise can then be dropped for a
	// date that no longer holds, so the old price is accepted too.
	moved bool
}

// requested fills in what a request keeps of the present plan.
func (m *model) requested(r *Request) Plan {
	return Plan{Price: r.Plan.Price, Name: cmp.Or(r.Plan.Name, m.plan.Name), Interval: cmp.Or(r.Plan.Interval, m.plan.Interval)}
}

func (p Plan) yearly() int64 {
	return p.Amount * map[string]int64{"week": 52, "month": 12, "year": 1}[p.Interval]
}

// schedule replaces any scheduled change. A lower price starts with the first period that has no order, and a higher
// price with the first renewal that is at least seven days off.
func (m *model) schedule(r *Request, at time.Time) {
	c := &planChange{Plan: m.requested(r), from: m.period, consentedAt: r.ConsentedAt}
	c.rise = c.Amount > m.plan.Amount || c.yearly() > m.plan.yearly()
	if m.orderNo != "" {
		c.from++
	}
	for c.rise && m.calendar.Start(c.from).Before(at.Add(noticeAhead)) {
		c.from++
	}
	m.change = c
	if c.rise {
		m.Counts["rises accepted"]++
	}
	announcedLess := m.announced != Plan{} && m.announced.Amount < m.plansFor(m.period, at)[0].Amount
	if announcedLess && m.orderNo == "" && m.due().Before(at.Add(noticeAhead)) {
		m.violate("the renewal at %s was announced at %d won, and costs more after a late change", show(m.due()), m.announced.Amount)
	}
}

// plansFor returns each plan that a period may have. noticeAt is when a rise that has had no notice would get one.
func (m *model) plansFor(period int, noticeAt time.Time) []Plan {
	c, start := m.change, m.calendar.Start(period)
	switch {
	case c == nil || period < c.from:
		return []Plan{m.plan}
	case !c.rise:
		return []Plan{c.Plan}
	case cmp.Or(c.noticedAt, noticeAt).Add(noticeAhead).After(start.Add(longestWait)), start.After(c.consentedAt.Add(consentValidFor)):
		return []Plan{m.plan}
	case c.moved:
		return []Plan{m.plan, c.Plan}
	}
	return []Plan{c.Plan}
}

// announce checks a subscription.upcoming event, which is the member's notice.
func (m *model) announce(e Event) {
	plan := e.State.Plan
	switch allowed := m.plansFor(m.period, e.At); {
	case !slices.Contains(allowed, plan):
		m.violate("the renewal at %s was announced as %v, and must be one of %v", show(m.due()), plan, allowed)
	case m.tryAt.IsZero() || m.cancel != "" || !reached(m.due().Add(-noticeAhead), e.At):
		m.violateEvents("a notice was emitted, and no charge is planned within seven days")
	case plan != m.plan && m.change.rise:
		m.change.noticedAt, m.mayWait = cmp.Or(m.change.noticedAt, e.At), true
	}
	m.announced = plan
}

// fixPlan checks the plan of a period's first order, and starts a scheduled change.
func (m *model) fixPlan(o *Order) {
	allowed := m.plansFor(m.period, o.CreatedAt)
	i := slices.IndexFunc(allowed, func(p Plan) bool { return p.Price == o.Price && p.Name == o.Name })
	switch c := m.change; {
	case i < 0:
		m.violate("the period from %s was ordered as %v, and must be one of %v", show(m.due()), o.Plan, allowed)
	case allowed[i] == m.plan:
		if c != nil && c.rise && c.from <= m.period {
			m.Counts["renewals that kept the old price for lack of notice or consent"]++
			if m.due().After(c.consentedAt.Add(consentValidFor)) {
				m.change = nil
			}
		}
	case c.rise && !reached(c.noticedAt.Add(noticeAhead), m.now):
		m.violate("the rise to %d won was charged under seven days after its notice at %s", c.Amount, show(c.noticedAt))
	default:
		m.plan, m.calendar, m.change = c.Plan, m.calendar.withInterval(c.Interval, m.period), nil
		if c.rise {
			m.Counts["rises charged"]++
		} else {
			m.Counts["other scheduled changes charged"]++
		}
	}
}
