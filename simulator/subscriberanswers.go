package simulator

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"hanbeon/simulator/memberoracle"
)

// This file checks each answer about a subscription as it arrives.

// checkTookEffect requires that a change which answered 200 has taken effect. A change with no changeId and no date
// may store nothing, because the subscription can be in that state already.
func (w *world) checkTookEffect(m *membership, r *memberoracle.Request, got answer) {
	var shown subscriptionJSON
	got.into(&shown)
	m.Answers = append(m.Answers, shown.State)
	stored := slices.ContainsFunc(m.Steps, func(s memberoracle.Step) bool { return s.Request == r })
	switch {
	case r.Action == memberoracle.Cancel && shown.Cancel == "" && shown.Status != "ENDED",
		r.Action == memberoracle.Cancel && m.open != nil && m.open.FirstSentAt.Before(w.now.Add(-longestLag)),
		!stored && (r.ChangeID != "" || !r.Date.IsZero()):
		w.violate("G10", m.id, "%s answered 200, and has not taken effect", r.Action)
	}
}

// checkOutcome checks G5 for a request that charges: once it has answered 200 or 402, it keeps that answer. part returns
// the part of an answer that may not change.
func (w *world) checkOutcome(m *membership, r request, got answer, part func(answer) any) {
	switch earlier, known := w.outcomes[m.id+r.body]; {
	case known && got.final() && part(got) != part(earlier):
		w.violate("G5", m.id, "%s answered %d %s, and later %d %s", r.body, earlier.status, earlier.body, got.status, got.body)
	case got.status == http.StatusOK || got.status == http.StatusPaymentRequired:
		w.outcomes[m.id+r.body] = got
	}
}

// checkRetry checks G3 and G5 for a manual retry.
func (w *world) checkRetry(m *membership, r request, got answer) {
	w.checkOutcome(m, r, got, func(a answer) any { return a })
	if got.status != http.StatusOK {
		return
	}
	var said struct{ PGOrderID string }
	got.into(&said)
	if _, err := w.cardGateway().ApprovedFor(said.PGOrderID); err != nil || m.charges[said.PGOrderID] == nil {
		w.violate("G3", m.id, "a retry said that %s was paid, and the ledger has no such payment", said.PGOrderID)
	}
}

// checkNotLockedOut requires that a product is refused only while another of the customer's subscriptions has it.
func (w *world) checkNotLockedOut(s *subscriber, got answer, askedAt time.Time) {
	holds := func(m *membership) bool {
		return m.customer == s && m.product != "" && (m.endedAt.IsZero() || m.endedAt.After(askedAt))
	}
	if !strings.Contains(got.body, "already_subscribed") {
		return
	}
	w.report.Rules["second subscriptions refused"]++
	if !slices.ContainsFunc(w.memberships, holds) {
		w.violate("G10", s.name, "%s was refused the product, and has no live subscription to it", s.name)
	}
}
