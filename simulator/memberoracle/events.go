package memberoracle

import (
	"slices"
	"time"
)

const (
	renewed        = "subscription.renewed"
	paymentFailed  = "subscription.payment_failed"
	paymentDelayed = "subscription.payment_delayed"
	upcoming       = "subscription.upcoming"
	ended          = "subscription.ended"

	reportDelayAfter = day
	suspendAfter     = 7 * day
)

// follow applies a change that time brings, once an event reports it. The schedule can be late, so the event gives the
// moment. The change must not be early, and checkDeadlines limits how late it is.
func (m *model) follow(e Event, replaced bool) {
	switch e.Type {
	case renewed:
		m.violate("an event says that a period was paid, and the gateway's ledger has no such payment")
	case paymentFailed:
		if !m.cardMayBeLost() || m.pause != nil || !reached(m.due(), e.At) {
			m.violate("a try was used up with no charge, and the card is good or nothing is owed")
		}
		m.decline(decline{cardID: m.cardID, triedAt: e.At, permanent: true}, e.At)
	case paymentDelayed:
		m.followHoldUp(e)
	case upcoming:
		m.announce(e)
	case ended:
		m.end(e, replaced)
	default:
		m.followPause(e)
		if m.isHosted() && e.State.CardID != m.cardID {
			m.changeCard(e.State.CardID, e.At) // the member registered it on the hosted page
		}
	}
}

func (m *model) followHoldUp(e Event) {
	after := reportDelayAfter
	// A pause cannot end while the charge of a change of plan is open. The member is not entitled at either stage of
	// that hold-up, so only the time tells the stages apart.
	firstReportInPause := e.State.Status == "PAUSED" && !reached(m.owedSince.Add(suspendAfter), e.At)
	if m.joined && !e.State.Entitled && !firstReportInPause {
		after, m.suspended, m.suspendedAt = suspendAfter, true, e.At
		m.Counts["hold-ups that suspended a member"]++
	}
	m.reported = true
	if m.owedSince.IsZero() || !reached(m.owedSince.Add(after), e.At) {
		m.violateEvents("a delay was reported with entitled %t, and the charge is owed only since %s", e.State.Entitled, show(m.owedSince))
	}
}

func (m *model) followPause(e Event) {
	switch p := m.pause; {
	case p == nil:
	case e.State.PausesAt.IsZero() && reached(p.until, e.At):
		m.pause, m.movedAt = nil, m.now
		m.Counts["pauses ended on their date"]++
	case e.State.Status == "PAUSED" && !p.started && reached(p.from, e.At):
		p.started, m.holdUp = true, holdUp{owedSince: p.until}
	}
}

// plannedEnd returns when and why the subscription ends, unless something changes.
func (m *model) plannedEnd() (at time.Time, reason string) {
	switch {
	case m.cancel == "now":
		return m.canceledAt, "canceled"
	case m.cancel != "":
		return m.servedUntil(), "canceled"
	case !m.giveUpAt.IsZero():
		return m.giveUpAt, "payment_failed"
	case !m.joined:
		return m.joinDeadline(), "never_started"
	}
	return time.Time{}, ""
}

func (m *model) end(e Event, replaced bool) {
	at, reason := m.plannedEnd()
	if awaitsCard := m.isHosted() && !m.joined && (m.tryAt.IsZero() || m.cancel != ""); replaced && awaitsCard {
		at = e.At
		m.Counts["joins replaced by a new join"]++
	}
	if !reached(at, e.At) || reason != e.State.EndReason || m.open != nil {
		m.violate("the subscription ended as %s after %d tries, and its end is planned for %s as %q", e.State.EndReason, m.tries, show(at), reason)
	}
	if m.pause == nil {
		m.lapse(earliest(at, e.At))
	}
	m.ended = true
}

// compare requires that an event shows the model's state.
func (m *model) compare(e Event) {
	got := e.State
	switch {
	case got.Sequence != len(m.told):
		m.violateEvents("event %d follows event %d", got.Sequence, len(m.told)-1)
	case got.Status != m.status() || got.Entitled != m.entitled():
		m.violateEvents("event %d says %s with entitled %t, and must say %s with %t", got.Sequence, got.Status, got.Entitled, m.status(), m.entitled())
	case got.CardID != m.cardID || got.Cancel != m.cancel:
		m.violateEvents("event %d has the card %s and the cancel %q, and must have %s and %q", got.Sequence, got.CardID, got.Cancel, m.cardID, m.cancel)
	case !got.PaidThrough.Equal(m.paidThrough()):
		m.violate("event %d says paid through %s, and must say %s", got.Sequence, show(got.PaidThrough), show(m.paidThrough()))
	case got.Plan != m.plan && e.Type != upcoming:
		m.violate("event %d has the plan %v, and must have %v", got.Sequence, got.Plan, m.plan)
	case !m.mayChargeAt(got.NextChargeAt, e.At):
		m.violate("event %d says that the next charge is at %s, and must say %s", got.Sequence, show(got.NextChargeAt), show(m.nextChargeAt()))
	case !got.NextChargeAt.IsZero() && !m.mayCost(got.NextAmount):
		m.violate("event %d says that the next charge is of %d won, which no request asked for", got.Sequence, got.NextAmount)
	}
	m.told = append(m.told, got)
}

func (m *model) nextChargeAt() time.Time {
	if m.ended || m.cancel != "" {
		return time.Time{}
	}
	return m.tryAt
}

// mayChargeAt reports whether an event at a time may give that date for the next charge.
func (m *model) mayChargeAt(said, at time.Time) bool {
	switch want := m.nextChargeAt(); {
	case said.Equal(want):
		return true
	case said.IsZero():
		return m.cardMayBeLost()
	case m.ended || m.cancel != "" || m.pause != nil && m.pause.until.IsZero():
		return false
	case m.mayWait && !said.Before(m.due()) && !said.After(m.due().Add(longestWait)):
		return true
	}
	// A fault puts an overdue try off by a backoff. A manual retry is due from when it was asked for.
	return reached(m.tryAt, at) || reached(m.due(), at) && reached(said, at)
}

// mayCost reports whether the next charge may have that amount. Whether a rise applies is open until its notice.
func (m *model) mayCost(amount int64) bool {
	if c := m.change; c != nil && c.from <= m.period {
		return amount == c.Amount || c.rise && amount == m.plan.Amount
	}
	return amount == m.plan.Amount
}

// checkAnswers requires that no response showed a status, or a value of entitled, that the shop's events lack.
func (m *model) checkAnswers() {
	i := slices.IndexFunc(m.Answers, func(a State) bool {
		return a.Sequence >= len(m.told) || a.Status != m.told[a.Sequence].Status || a.Entitled != m.told[a.Sequence].Entitled
	})
	if i >= 0 {
		a := m.Answers[i]
		m.violateEvents("after event %d, a response said %s with entitled %t, and no event did", a.Sequence, a.Status, a.Entitled)
	}
}
