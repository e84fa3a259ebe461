package restore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
	"hanbeon/shared/billing"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// A renewal in the lost interval made a new order, so nothing stored says which subscription its charge paid.
// The gateway gives the charge's card, amount, name and time, and this file matches by those.

// maxCandidates limits how many subscriptions are suggested for one charge.
const maxCandidates = 10

// matcher matches lost charges with the subscriptions that can have been renewed in the lost interval. It reads those
// subscriptions only when the first lost charge of a saved card needs them.
type matcher struct {
	tables  autopay.Tables
	restore record.Restore

	loaded bool
	byID   map[string]*billing.Subscription
	// byName holds the subscriptions by their order name, and byCard by the hash of their card's customerKey.
	byName, byCard map[string][]*billing.Subscription
	// cards holds their cards by that hash.
	cards map[string]*billing.Card
	// taken holds the periods that this check has given a charge.
	taken map[period]bool
	// unmatched holds the unrecorded payments of each card that this check has not matched yet.
	unmatched map[string][]*Payment
}

func (c *check) newMatcher() *matcher {
	m := &matcher{tables: c.Billing, restore: c.restore, unmatched: map[string][]*Payment{}}
	for _, p := range c.sorted() {
		if p.State != Recorded && p.CardDigest != "" {
			m.unmatched[p.CardDigest] = append(m.unmatched[p.CardDigest], p)
		}
	}
	return m
}

type period struct {
	subscriptionID string
	number         int
}

func (m *matcher) load(ctx context.Context) error {
	m.byID, m.cards, m.taken = map[string]*billing.Subscription{}, map[string]*billing.Card{}, map[period]bool{}
	m.byName, m.byCard = map[string][]*billing.Subscription{}, map[string][]*billing.Subscription{}
	list := func(span engine.Span) ([]*billing.Subscription, string, error) {
		return m.tables.ListSubscriptions(ctx, actor.Self, autopay.SubscriptionFilter{}, span)
	}
	cannotHaveRenewed := func(s *billing.Subscription) bool {
		return s.CardID == "" || s.Status() == billing.Ended && s.EndedAt.Before(m.restore.BackupAt)
	}
	err := eachPageBefore(m.restore, list, func(page []*billing.Subscription) error {
		return m.add(ctx, slices.DeleteFunc(page, cannotHaveRenewed))
	})
	m.loaded = err == nil
	return err
}

func (m *matcher) add(ctx context.Context, subscriptions []*billing.Subscription) error {
	var cardIDs []string
	for _, s := range subscriptions {
		cardIDs = append(cardIDs, s.CardID)
	}
	slices.Sort(cardIDs)
	cards, err := m.tables.Cards.GetAll(ctx, slices.Compact(cardIDs))
	digests := map[string]string{}
	for _, card := range cards {
		digests[card.CardID] = billing.Digest(card.CustomerKey)
		m.cards[digests[card.CardID]] = card
	}
	for _, s := range subscriptions {
		name, digest := text.OneLine(s.Name), digests[s.CardID]
		m.byID[s.SubscriptionID] = s
		m.byName[name] = append(m.byName[name], s)
		m.byCard[digest] = append(m.byCard[digest], s)
		if c := s.PlanChange; c != nil && text.OneLine(c.Name) != name {
			m.byName[text.OneLine(c.Name)] = append(m.byName[text.OneLine(c.Name)], s)
		}
	}
	return err
}

// match finds the card of each lost charge in the batch, and the subscription of each whose order is lost too.
// A job whose charge may or may not be a renewal is blocked for the operator to decide.
func (m *matcher) match(ctx context.Context, batch []*job, decisions Decisions) error {
	charges := slices.DeleteFunc(slices.Clone(batch), func(j *job) bool {
		return j.blocked || len(j.lost) == 0 || !j.lost[0].seen.Payment.FromSavedCard
	})
	if len(charges) > 0 && !m.loaded {
		if err := m.load(ctx); err != nil {
			return err
		}
	}
	// The certain matches come first, so that their periods are no candidates for the other charges.
	var doubtful []*job
	for _, j := range charges {
		if !m.matchIfCertain(j, decisions) {
			doubtful = append(doubtful, j)
		} else if !j.blocked {
			card := j.lost[0].CardDigest
			m.unmatched[card] = slices.DeleteFunc(m.unmatched[card], func(p *Payment) bool { return p.OrderNo() == j.orderNo })
		}
	}
	for _, j := range doubtful {
		m.blockIfMayRenew(j)
	}
	return nil
}

// matchIfCertain sets the job's card, and the subscription that its charge renewed, if any. It may block the job
// instead. It returns false if neither the stored order, the operator nor the charge says what the charge paid for.
func (m *matcher) matchIfCertain(j *job, decisions Decisions) bool {
	lost := j.lost[0]
	j.card = m.cards[lost.CardDigest]
	switch chosen := decisions.Renewals[lost.PGOrderID]; {
	case j.order != nil:
		m.taken[period{j.order.SubscriptionID, j.order.Period}] = true
	case !lost.seen.Payment.MayBeSale() || slices.Contains(decisions.OneOff, lost.PGOrderID):
		// The charge renewed nothing.
	case chosen != "":
		m.assignChosen(j, chosen)
	default:
		s := m.certainMatch(j)
		if s == nil {
			return false
		}
		if earlier := m.earlierCharge(s, j); earlier != nil {
			j.block(Waiting, "the same card's earlier charge "+earlier.PGOrderID+" must be recorded first")
		} else {
			m.assign(j, s)
		}
	}
	return true
}

// blockIfMayRenew blocks a job with no certain match, if its charge could be a renewal. Any other such charge is adopted
// as a one-off.
func (m *matcher) blockIfMayRenew(j *job) {
	// A charge that has been refunded in full paid for nothing, so a wrong guess cannot charge anybody twice.
	if !j.lost[0].seen.Payment.HoldsAnything() {
		return
	}
	if candidates := m.candidates(j); len(candidates) > 0 {
		j.block(NeedsDecision, "its card and price do not show which subscription it renewed, and some were due", candidates...)
	} else if slices.ContainsFunc(m.related(j), func(s *billing.Subscription) bool { return isUnpaid(s, j) }) {
		// This check has given the period to another charge. That match can still fail, for example because an
		// overlapping check has recorded the other charge elsewhere.
		j.block(Waiting, "it may be a renewal, unless another charge is recorded for the same period")
	}
}

// owes is [isUnpaid], but also returns false if this check has given the period to another charge.
func (m *matcher) owes(s *billing.Subscription, j *job) bool {
	return isUnpaid(s, j) && !m.taken[period{s.SubscriptionID, s.PeriodOfOrder(j.orderNo)}]
}

// isUnpaid reports whether the subscription has an unpaid period in which the job's order was made.
func isUnpaid(s *billing.Subscription, j *job) bool {
	number := s.PeriodOfOrder(j.orderNo)
	return number > 0 && !s.HasPaid(number)
}

func (m *matcher) assign(j *job, s *billing.Subscription) {
	j.renews = s
	m.taken[period{s.SubscriptionID, s.PeriodOfOrder(j.orderNo)}] = true
}

func (m *matcher) assignChosen(j *job, subscriptionID string) {
	s := m.byID[subscriptionID]
	if s == nil {
		j.block(NeedsDecision, fmt.Sprintf("the backup has no live subscription %.64q", subscriptionID), m.candidates(j)...)
	} else if refusal, refused := errors.AsType[*apperr.Error](s.CheckMayAdopt(j.orderNo, j.card)); refused {
		j.block(NeedsDecision, refusal.Detail, m.candidates(j)...)
	} else if !m.owes(s, j) {
		j.block(NeedsDecision, "another charge has just renewed subscription "+subscriptionID, m.candidates(j)...)
	} else {
		m.assign(j, s)
	}
}

// certainMatch returns a subscription that owed exactly the charge's amount, under its name and on its card, or
// nil. A renewal's order is made as soon as the renewal is due. So of several such subscriptions, the charge
// belongs to the one that fell due last.
func (m *matcher) certainMatch(j *job) (match *billing.Subscription) {
	if j.card == nil {
		return nil
	}
	charge := j.lost[0].seen.Payment
	for _, s := range m.byCard[j.lost[0].CardDigest] {
		if m.owes(s, j) && fits(s, j.orderNo, charge) && (match == nil || dueAt(s, j).After(dueAt(match, j))) {
			match = s
		}
	}
	// Another of the customer's subscriptions may have moved to this card or this price in the lost interval.
	isLikelier := func(s *billing.Subscription) bool {
		return s.CustomerID == match.CustomerID && m.owes(s, j) && dueAt(s, j).After(dueAt(match, j))
	}
	if match == nil || slices.ContainsFunc(m.byName[charge.OrderName], isLikelier) {
		return nil
	}
	return match
}

// earlierCharge returns an unmatched payment on the job's card, made earlier in the subscription's period, or nil.
// That payment may be the renewal, and the job's charge the first of a subscription that the backup lacks.
func (m *matcher) earlierCharge(s *billing.Subscription, j *job) *Payment {
	for _, p := range m.unmatched[j.lost[0].CardDigest] {
		if p.State != Recorded && p.OrderNo() < j.orderNo && s.PeriodOfOrder(p.OrderNo()) == s.PeriodOfOrder(j.orderNo) {
			return p
		}
	}
	return nil
}

// fits reports whether the charge has the name and the price of the period in which its order was made.
func fits(s *billing.Subscription, orderNo string, charge payment.Snapshot) bool {
	plan := s.PlanOf(s.PeriodOfOrder(orderNo))
	return text.OneLine(plan.Name) == charge.OrderName && plan.Amount == charge.Amount
}

// dueAt returns when the subscription fell due for the job's order. A member can resume at any time during a pause.
func dueAt(s *billing.Subscription, j *job) time.Time {
	return clock.Earliest(s.PausesAt(), s.Start(s.PeriodOfOrder(j.orderNo)))
}

// related returns the subscriptions that the charge could belong to after a change in the lost interval. A new
// price leaves the card and the name as they were, and a new card leaves the name. A card pays only for its own
// customer.
func (m *matcher) related(j *job) []*billing.Subscription {
	sameName := m.byName[j.lost[0].seen.Payment.OrderName]
	if j.card == nil {
		return sameName
	}
	otherCustomer := func(s *billing.Subscription) bool { return s.CustomerID != j.card.CustomerID }
	return slices.DeleteFunc(slices.Concat(m.byCard[j.lost[0].CardDigest], sameName), otherCustomer)
}

// candidates returns some of the related subscriptions that the charge could have renewed.
func (m *matcher) candidates(j *job) (found []Candidate) {
	for _, s := range m.related(j) {
		c := Candidate{SubscriptionID: s.SubscriptionID, CustomerID: s.CustomerID, Reference: s.Reference, Amount: s.PlanOf(s.PeriodOfOrder(j.orderNo)).Amount}
		if len(found) < maxCandidates && m.owes(s, j) && !slices.Contains(found, c) {
			found = append(found, c)
		}
	}
	return found
}
