package billing

import (
	"slices"
)

// The stored formats of a card.
const (
	formatProvenCard = 1
	// CardFormat adds an imported key that has not paid yet. A release that knows only format 1 would fail such a
	// card at its first key error, although the error may be a mistake in the import. It also adds a hosted card
	// whose registration is not over.
	CardFormat = 2
)

// Format returns the oldest stored format that holds the card.
func (c *Card) Format() int64 {
	// A release that knows no hosted cards would register this card without attaching it, and would emit card.registered.
	awaitsAttachment := c.SubscriptionID != "" && (c.Status == CardPending || c.Issue != nil)
	if c.Unproven && c.BillingKey != "" || awaitsAttachment {
		return CardFormat
	}
	return formatProvenCard
}

// The stored formats of a subscription.
const (
	// formatOneCalendar has one calendar, from "anchor" and "interval", and at most one scheduled change of price. The
	// release that knows only this format drops the phases when it writes, and they are then derived again.
	formatOneCalendar = 1
	// SubscriptionFormat adds products, hosted joins, imports, pauses, free time and changes of plan.
	SubscriptionFormat = 2
)

// Format returns the oldest stored format that holds the subscription.
func (s *Subscription) Format() int64 {
	changesPlan := slices.ContainsFunc(s.Requests, Request.changesPlan)
	if s.Product != "" || s.Join != nil || s.Purchase != nil || changesPlan || !s.hasOneCalendar() {
		return SubscriptionFormat
	}
	return formatOneCalendar
}

// hasOneCalendar reports whether the phases differ only in their price, after a trial at most.
func (s *Subscription) hasOneCalendar() bool {
	plain := Calendar{Anchor: s.StartsAt, Interval: s.Interval}
	for i, p := range s.Phases {
		continues := p.Kind == PhaseBilled && p.Interval == s.Interval && p.Anchor.Equal(plain.Start(p.From)) &&
			(p.Interval == Weekly || p.calendar().dayOfMonth() == plain.dayOfMonth())
		if !continues && (i > 0 || p.Kind != PhaseTrial || p.From != 1) {
			return false
		}
	}
	return true
}

// Upgrade fills in what a subscription lacks if it was last written by a release with no phases.
func (s *Subscription) Upgrade() {
	if len(s.Phases) > 0 {
		return
	}
	s.setFirstPhases(s.CreatedAt, s.StartsAt)
	if c := s.PlanChange; c != nil {
		c.Name, c.Interval = s.Name, s.Interval
		// That release did not store when it emitted a notice. It emitted each at its usual time if it could.
		if c.From <= s.Announced {
			c.NoticedAt = s.Start(c.From).Add(-noticeAhead)
		}
	}
}

// UpgradeEvent gives entitled to a subscription's event that was stored without it.
func UpgradeEvent(e Event) Event {
	if old := e.Subscription; old != nil && old.Entitled == nil {
		inTrial := old.Status == Pending && old.StartsAt.Sub(old.CreatedAt) > clockTolerance
		e.Subscription = new(*old)
		e.Subscription.Entitled = new(old.Status == Active || old.Status == PastDue || inTrial)
	}
	return e
}
