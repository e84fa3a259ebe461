package simulator

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/simulator/memberoracle"
)

// This file checks G10 in a world at rest. It adds the gateway's ledger to each subscription's history
// (subscriberhistory.go), and package memberoracle then replays that history.

// cameLate reports whether a charge was approved after hanbeon was allowed to fail its attempt. That is
// allowed 30 minutes after the last send, or once another send of the same charge has been declined.
func (w *world) cameLate(p fakepg.Payment) bool {
	intents := w.intents[p.OrderID]
	declined := func(other fakepg.Payment) bool { return other.OrderID == p.OrderID && other.Status == fakepg.Declined }
	return intents != nil && (p.PaidAt.Sub(intents.latest) > 30*time.Minute-2*maxSkew || slices.ContainsFunc(w.cardGateway().Charges(), declined))
}

// subscriptionJSON is a subscription as the shop reads it.
type subscriptionJSON struct {
	memberoracle.State
	SubscriptionID, OrderNo, URL string
	Periods                      []memberoracle.Period
	Cases                        []caseJSON
}

// judgeBilling checks the cards, the charge ids and the subscribers of a world at rest.
func (w *world) judgeBilling() {
	records := w.readOrders()
	for _, r := range records {
		for _, a := range r.Attempts {
			if a.ChargeID != "" && count(r.Attempts, func(other attemptJSON) bool { return other.ChargeID == a.ChargeID }) > 1 {
				w.violate("G10", r.OrderNo, "the charge id %s has several attempts", a.ChargeID)
			}
		}
	}
	charges := w.cardGateway().Charges()
	for _, m := range w.memberships {
		w.judgeMembership(m, charges, slices.DeleteFunc(slices.Clone(records), func(r orderJSON) bool { return r.SubscriptionID != m.id }))
	}
	for _, s := range w.subscribers {
		w.judgeCards(s, charges)
	}
	for _, p := range charges {
		if returnedUnasked(p) && slices.ContainsFunc(w.memberships, func(m *membership) bool { return m.charges[p.OrderID] != nil }) {
			w.report.Periods["charged too late, and returned"]++
		}
	}
}

// judgeMembership checks one subscription. records are its orders.
func (w *world) judgeMembership(m *membership, charges []fakepg.Payment, records []orderJSON) {
	var shown subscriptionJSON
	w.read(subscriptionRoute, m.id, &shown)
	m.Answers, m.Periods, m.CardLostAt = append(m.Answers, shown.State), shown.Periods, w.cardLostAt
	m.CardDeletedAt = map[string]time.Time{}
	for _, card := range m.customer.cards {
		m.CardDeletedAt[card.CardID] = card.deletedAt
	}
	m.Stopped, m.GatewayDown = []memberoracle.Span{w.schedulesDown.forOracle(), w.outages["store"].forOracle()}, w.gatewayDown.forOracle()
	w.addReceivedEvents(m)
	w.addLedger(m, charges)
	found, broken := memberoracle.Judge(m.History)
	if broken != nil {
		w.violate(broken.Guarantee, m.id, "%s (at %.3fs)", broken.Detail, broken.At.Sub(w.start).Seconds())
		return
	}
	w.judgeUnpaid(m, found, records)
	w.judgeOutcomes(m)
	w.judgeSubscriptionCases(m, shown.Cases, found)
	w.report.Endings[shown.EndReason]++
	w.report.Periods["paid"] += found.Counts["renewals paid"] + found.Counts["changes of plan paid"]
	addCounts(w.report.Rules, found.Counts)
}

func (s span) forOracle() memberoracle.Span { return memberoracle.Span{From: s.from, To: s.to} }

// addReceivedEvents gives each step the events that the shop received, and requires that none is missing.
func (w *world) addReceivedEvents(m *membership) {
	for i := range m.Steps {
		for j, written := range m.Steps[i].Events {
			got, received := m.received[written.State.Sequence]
			m.Steps[i].Events[j] = got.Event
			if !received {
				w.violate("G8", m.id, "event %d was never delivered", written.State.Sequence)
			}
		}
	}
}

// addLedger tells the history what the gateway did with each charge.
func (w *world) addLedger(m *membership, charges []fakepg.Payment) {
	for _, p := range charges {
		c := m.charges[p.OrderID]
		if c == nil {
			continue
		}
		c.Received = &memberoracle.Plan{Price: memberoracle.Price{Amount: p.Amount, TaxFree: p.TaxFree}, Name: p.OrderName}
		if p.Status == fakepg.Paid && !returnedUnasked(p) {
			c.Paid = true
			for _, e := range p.Cancels {
				c.Refunds = append(c.Refunds, memberoracle.Refund{Price: memberoracle.Price{Amount: -e.Amount, TaxFree: -e.TaxFree}, At: e.At})
			}
		}
	}
	for id, c := range m.charges {
		c.Codes = w.chargeErrors[id]
		if m.customer.hasImported(c.CardID) && slices.ContainsFunc(c.Codes, isKeyError) {
			w.classifyKeyError(c, charges)
		} else if len(slices.Compact(slices.Clone(c.Codes))) == 1 && w.allSendsWereHeard(id) {
			c.Heard = c.Codes[0]
		}
	}
}

// allSendsWereHeard reports whether no fault disturbed any invocation that sent the charge.
func (w *world) allSendsWereHeard(pgOrderID string) bool {
	a := attemptJSON{PGOrderID: pgOrderID, Gateway: cardGatewayName}
	return !slices.ContainsFunc(w.callsAbout(a, span{to: w.now}), func(call gatewayCall) bool { return call.op == fakepg.OpCharge && w.disturbed(call.by, a) })
}

func isKeyError(code string) bool {
	return code == memberoracle.UnknownKey || code == memberoracle.RemovedKey
}

// classifyKeyError decides what a key error on an imported card means. Until some imported key has paid, the import may
// have used the wrong merchant account. The error then counts as a hold-up, and not as a decline.
func (w *world) classifyKeyError(c *memberoracle.Charge, charges []fakepg.Payment) {
	proves := func(p fakepg.Payment) bool {
		return strings.HasPrefix(p.CustomerKey, importedKey) && p.Status == fakepg.Paid && p.PaidAt.Before(c.LastSentAt.Add(time.Hour))
	}
	if !slices.ContainsFunc(charges, proves) {
		c.Codes = append(slices.DeleteFunc(slices.Clone(c.Codes), isKeyError), memberoracle.NoContract)
		w.report.Rules["key errors before any imported key had paid"]++
	}
}

var missedPattern = regexp.MustCompile(`periods (\d+) to (\d+)`)

// judgeUnpaid requires an outage for each period that went by with no payment and no decline. It also requires that
// the missed_periods cases name exactly the periods that were skipped.
func (w *world) judgeUnpaid(m *membership, found memberoracle.Findings, records []orderJSON) {
	var attempts []attemptJSON
	var reported []int
	for _, r := range records {
		attempts = append(attempts, r.Attempts...)
		for _, c := range r.Cases {
			if match := missedPattern.FindStringSubmatch(c.Detail); match != nil {
				from, _ := strconv.Atoi(match[1])
				for to, _ := strconv.Atoi(match[2]); from <= to; from++ {
					reported = append(reported, from)
				}
			}
		}
	}
	slices.Sort(reported)
	if !slices.Equal(reported, found.Skipped) {
		w.violate("G10", m.id, "the periods %v were skipped, and %v are reported missed", found.Skipped, reported)
	}
	w.report.Periods["missed in an outage, with a case"] += len(reported)
	for _, period := range found.Unpaid {
		if !w.outagesFill(span{period.From, period.To}, attempts) {
			w.violate("G10", m.id, "the period from %s was never charged, and no outage explains that", period.From)
		}
	}
}

// outagesFill reports whether the outages of the schedules and of the gateway left under a day of a period in
// which to charge. A day is enough for several tries, since the longest backoff is six hours.
// attempts are those of the subscription's orders.
func (w *world) outagesFill(period span, attempts []attemptJSON) bool {
	stopped, gatewayDown := period.intersect(w.prolongOutage(w.schedulesDown, attempts)), period.intersect(w.prolongOutage(w.gatewayDown, attempts))
	return period.length()-stopped.length()-gatewayDown.length()+stopped.intersect(gatewayDown).length() < day
}

// judgeOutcomes requires that a change of plan now was paid if it answered 200, and only if it did not answer 402.
func (w *world) judgeOutcomes(m *membership) {
	for _, r := range m.repeatable {
		if r.change == nil || r.change.Action != memberoracle.Purchase {
			continue
		}
		paid := false
		for _, c := range m.charges {
			paid = paid || c.Purchase == r.change && c.Paid
		}
		if got := w.outcomes[m.id+r.body]; got.status != 0 && paid != (got.status == http.StatusOK) {
			w.violate("G3", m.id, "the change %s answered %d, and the ledger says paid: %t", r.change.ChangeID, got.status, paid)
		}
	}
}

var noticePattern = regexp.MustCompile(`event (\d+)`)

// judgeSubscriptionCases counts the subscription's own cases that reached a person, and requires a cause for each.
func (w *world) judgeSubscriptionCases(m *membership, cases []caseJSON, found memberoracle.Findings) {
	for _, c := range cases {
		hasCause := false
		switch c.Kind {
		case "price_rise_lapsed":
			hasCause = found.Counts["rises accepted"] > found.Counts["rises charged"]
		case "notice_undelivered":
			sequence, _ := strconv.Atoi(noticePattern.FindStringSubmatch(c.Detail)[1])
			hasCause = m.received[sequence].lastAt.After(c.OpenedAt.Add(-longestLag))
		case "undelivered_event":
			hasCause = !c.isOpen()
		}
		if !hasCause {
			w.violate("G4", m.id, "the case %s has no cause", c.Kind)
		}
		if c.reachedPerson() {
			w.report.Alarms[c.Kind]++
		}
	}
}

// judgeCards checks that a deleted card is not charged and has lost its billing key, and that a false webhook
// has not disabled a good card. A deletion may answer 200 without the gateway after a week of retries.
func (w *world) judgeCards(s *subscriber, charges []fakepg.Payment) {
	for _, card := range s.cards {
		var shown struct{ Status string }
		w.read(cardRoute, card.CardID, &shown)
		atGateway, _ := w.cardGateway().ChangeCard(card.Window.CustomerKey, func(*fakepg.SavedCard) {})
		chargedLater := func(p fakepg.Payment) bool {
			return p.CustomerKey == atGateway.CustomerKey && p.Balance > 0 && p.PaidAt.After(card.deletedAt)
		}
		switch deleted := !card.deletedAt.IsZero(); {
		case deleted && slices.ContainsFunc(charges, chargedLater):
			w.violate("G10", card.CardID, "a card of %s was charged after its deletion was answered", s.name)
		case deleted && !atGateway.Deleted:
			w.violate("G10", card.CardID, "a card of %s was reported deleted, and the gateway still has its key", s.name)
		case shown.Status != "ACTIVE" && w.cardLostAt[card.CardID].IsZero():
			w.violate("G10", card.CardID, "a good card of %s is %s", s.name, shown.Status)
		}
	}
}
