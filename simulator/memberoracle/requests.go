package memberoracle

import "time"

// accept applies a request that took effect at a time.
func (m *model) accept(r *Request, at time.Time) {
	m.movedAt = m.now
	switch r.Action {
	case Cancel:
		m.cancel, m.canceledAt, m.failedAt = r.When, at, time.Time{}
	case Resume:
		m.resume(at)
	case Pause:
		m.planPause(r.Date, at)
	case Extend:
		m.extend(r.Date, at)
	case ChangeCard:
		m.changeCard(r.CardID, at)
	case ChangePlan:
		m.useOnce(r.ChangeID)
		m.schedule(r, at)
	case SetProduct, Purchase: // a purchase takes effect only through its charge
	}
}

func (m *model) planPause(until, at time.Time) {
	switch {
	case len(m.paid) == 0 || m.orderNo != "" || m.tries > 0 || m.open != nil:
		m.violate("a pause was accepted, and the present period is not paid")
	case !until.IsZero() && (until.Before(at.Add(noticeAhead)) || !until.After(m.servedUntil())):
		m.violate("a pause until %s was accepted, which leaves no time for the notice or for the pause", show(until))
	}
	if m.pause == nil {
		m.pause = &pause{from: m.due(), calendar: m.calendar}
	}
	m.pause.until = until
	if until.IsZero() {
		m.setCalendar(m.calendar)
	} else {
		m.moveCharge(until)
	}
}

// resume takes back a cancel, and a pause that has not begun. After a pause that has begun, a new period starts.
func (m *model) resume(at time.Time) {
	if m.cancel == "now" {
		m.violate("a cancel for now was taken back")
	}
	p := m.pause
	m.cancel, m.pause = "", nil
	switch {
	case p == nil:
	case at.Before(p.from):
		m.setCalendar(p.calendar)
	default:
		m.moveCharge(earliest(at, p.until))
		m.Counts["pauses ended by a resume"]++
	}
}

// extend gives free time, and forgives a period that is owed.
func (m *model) extend(to, at time.Time) {
	if m.pause != nil || m.open != nil || !to.After(latest(m.due(), at)) {
		m.violate("free time until %s was accepted during a pause or a charge, or does not move the next charge later", show(to))
	}
	if m.isHosted() && len(m.paid) == 0 && to.After(m.consentedBy.Add(consentValidFor)) {
		m.violate("a hosted trial was extended to %s, which the consent at joining does not cover", show(to))
	}
	if m.orderNo != "" {
		m.period++
		m.Counts["periods forgiven"]++
	}
	m.joined = true
	m.moveCharge(to)
}

// changeCard has an owed period tried at once. A hosted join starts, or starts again, with its card.
func (m *model) changeCard(cardID string, at time.Time) {
	m.cardID, m.movedAt = cardID, m.now
	if m.isHosted() && !m.joined && m.open == nil {
		orderNo := m.orderNo
		m.moveCharge(at.Add(time.Duration(m.Terms.TrialDays) * day))
		m.orderNo, m.joined, m.consentedBy = orderNo, m.Terms.TrialDays > 0, at
		m.Counts["cards that started a hosted join"]++
	}
	if m.pause == nil {
		m.tryAt, m.giveUpAt = latest(m.due(), at), time.Time{}
		m.owedSince = earliest(m.owedSince, m.tryAt)
	}
}
