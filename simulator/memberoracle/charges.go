package memberoracle

import (
	"math"
	"slices"
	"time"
)

// joinWithin is how long a join may stay unpaid.
const joinWithin = day

// Error codes that the simulated members' cards can give.
const (
	// UnlistedError is in no list of the gateway's, and IssuerError relays an error of the card's issuer.
	UnlistedError = "ISSUER_SAYS_NO"
	IssuerError   = "FAILED_CARD_COMPANY_RESPONSE"
	UnknownKey    = "INVALID_BILL_KEY_REQUEST"
	RemovedKey    = "ALREADY_REMOVED_BILLING_KEY"
	// NoContract is a fault of the shop's contract, which holds a charge up for as long as it lasts.
	NoContract = "NOT_SUPPORTED_METHOD"
)

// Any code that is in neither list is a fault of hanbeon or of the gateway.
var (
	declinesForGood = []string{"INVALID_STOPPED_CARD", "INVALID_CARD_NUMBER", RemovedKey}
	declinesForNow  = []string{"REJECT_CARD_PAYMENT", "RESTRICTED_TRANSFER_ACCOUNT", "BELOW_MINIMUM_AMOUNT", UnlistedError, IssuerError, UnknownKey}
)

// IsPermanent reports whether a charge's error code means that its card can never be charged again.
func IsPermanent(code string) bool { return slices.Contains(declinesForGood, code) }

func isDecline(code string) bool { return IsPermanent(code) || slices.Contains(declinesForNow, code) }

// order checks a renewal's new order, which is always for the present period.
func (m *model) order(o *Order) {
	if m.pause != nil || m.calendar.PeriodAt(o.CreatedAt.Add(skew)) < m.period {
		m.violate("%s was made in paid, free or paused time, before the period from %s", o.OrderNo, show(m.due()))
	}
	m.skipTo(o.CreatedAt)
	if m.orderNo == "" {
		m.fixPlan(o)
		m.skipTo(o.CreatedAt) // after an outage, a shorter interval may have reached a later period
	} else if o.Price != m.plan.Price {
		m.violate("%s replaces an order of %d won, and is for %d", o.OrderNo, m.plan.Amount, o.Amount)
	}
	m.orderNo = o.OrderNo
}

// skipTo moves on from the periods that have gone by unpaid. Their declines still count.
func (m *model) skipTo(t time.Time) {
	for _, period := range m.lapse(t) {
		m.Skipped, m.period, m.orderNo = append(m.Skipped, period), period+1, ""
	}
}

// lapse returns the unpaid periods that were over by t.
func (m *model) lapse(t time.Time) (periods []int) {
	for period := m.period; period < m.calendar.PeriodAt(t); period++ {
		periods = append(periods, period)
		if period > m.period || m.tries == 0 && m.refusedIn != period {
			m.Unpaid = append(m.Unpaid, Span{m.calendar.Start(period), m.calendar.Start(period + 1)})
		}
	}
	return periods
}

// send checks a charge's first intent, and what the gateway received.
func (m *model) send(c *Charge) {
	switch {
	case m.open != nil:
		m.violate("%s was sent while %s was unsettled", c.ID, m.open.ID)
	case m.cancel != "" || c.CardID != m.cardID:
		m.violate("%s was sent after a cancel or a change of card", c.ID)
	}
	want := m.plan
	if c.Purchase != nil {
		want = m.quote(c)
	} else {
		m.checkMayRenew(c)
	}
	if got := c.Received; got != nil && (got.Price != want.Price || got.Name != want.Name) {
		m.violate("%s charged %v for %q, and must charge %v for %q", c.ID, got.Price, got.Name, want.Price, want.Name)
	}
	m.open = c
}

func (m *model) checkMayRenew(c *Charge) {
	switch {
	case c.OrderNo != m.orderNo || m.pause != nil || !reached(m.due(), m.now):
		m.violate("%s was sent in paid, free or paused time; the next period starts at %s", c.ID, show(m.due()))
	case !m.joined && c.FirstSentAt.After(m.joinDeadline().Add(skew)):
		m.violate("%s was sent for a join that is over a day old", c.ID)
	case c.RetryID != "":
		m.useOnce(c.RetryID)
		m.owedSince = earliest(m.owedSince, c.FirstSentAt)
		m.Counts["manual retries sent"]++
	case !reached(m.tryAt, m.now):
		m.violate("%s was sent before the next try, which is at %s", c.ID, show(m.tryAt))
	}
}

func (m *model) joinDeadline() time.Time { return m.Terms.CreatedAt.Add(joinWithin) }

// settle applies the outcome of the open charge. It checks the event that reports the outcome, if there must be one,
// and returns the other events.
func (m *model) settle(c *Charge, events []Event) []Event {
	if m.open != c {
		m.violate("%s was settled, and was not the open charge", c.ID)
		return nil
	}
	m.open, m.movedAt = nil, m.now
	reported := func(eventType string) bool { return len(events) > 0 && events[0].Type == eventType }
	switch {
	case c.Paid && !reported(renewed):
		m.violateEvents("%s was paid, and no event says so", c.ID)
		return nil
	case c.Paid:
		m.pay(c, events[0].At)
	case c.Purchase != nil:
		m.Counts["changes of plan not paid"]++
		return events
	case reported(paymentFailed):
		code := events[0].State.GatewayCode
		if !slices.ContainsFunc(c.Codes, isDecline) {
			m.violate("%s was counted as a decline, and the gateway answered %q", c.ID, c.Codes)
		}
		if code == UnlistedError || code == IssuerError || code == UnknownKey {
			m.Counts["declines by an unlisted code, an issuer's error or an unknown key"]++
		}
		m.decline(decline{c.CardID, c.LastSentAt, IsPermanent(code), c.RetryID != ""}, events[0].At)
	case isDecline(c.Heard):
		m.violateEvents("%s was declined with %s, and no event says so", c.ID, c.Heard)
		return nil
	default:
		if slices.Contains(c.Codes, NoContract) {
			m.refusedIn = m.period
		}
		if c.RetryID == "" {
			m.failedAt = earliest(m.failedAt, m.now)
		}
		return events
	}
	m.compare(events[0])
	return events[1:]
}

// pay moves on to the next period. A member who was suspended for an hour or more of the paid period gets each day of
// that back, as free time.
func (m *model) pay(c *Charge, at time.Time) {
	var lost time.Duration
	if m.suspended && c.Purchase == nil {
		lost = at.Sub(latest(m.suspendedAt, m.due()))
	}
	if c.Purchase != nil {
		m.startPurchase(c)
	} else {
		m.Counts["renewals paid"]++
		if c.RetryID != "" {
			m.Counts["renewals paid, by a manual retry"]++
		}
	}
	period := Period{Number: m.period, StartsAt: m.due(), EndsAt: m.calendar.Start(m.period + 1), OrderNo: c.OrderNo}
	m.paid, m.joined = append(m.paid, paidTime{period, m.plan.Price, c}), true
	m.period++
	m.planCharge()
	if lost >= time.Hour {
		m.moveCharge(m.due().Add(time.Duration(math.Ceil(lost.Hours()/24)) * day))
		m.Counts["suspensions made good with free time"]++
	}
}

type decline struct {
	cardID            string
	triedAt           time.Time
	permanent, manual bool
}

// decline plans the next try. The tries are 1, 3, 5 and 7 days after the period's start (weekly: 1, 3 and 5), at least a
// day apart, and before the period's end. A manual retry uses no try, and nor does a new card before the last day.
func (m *model) decline(d decline, at time.Time) {
	if d.manual && !d.permanent {
		m.Counts["manual retries declined"]++
		return
	}
	days := []int{1, 3, 5, 7}
	if m.plan.Interval == "week" {
		days = days[:3]
	}
	onDay := func(try int) time.Time {
		return latest(m.due().Add(time.Duration(days[try-1])*day), d.triedAt.Add(day))
	}
	lastDay, periodEnd := m.due().Add(time.Duration(days[len(days)-1])*day), m.calendar.Start(m.period+1)
	if m.tries == 0 || !d.manual && (d.cardID == m.declinedCard || !d.triedAt.Before(lastDay)) {
		m.tries++
	}
	m.declinedCard, m.tryAt = d.cardID, time.Time{}
	switch {
	case d.cardID != m.cardID:
		m.tryAt = at // the member has a new card already
	case !m.joined && m.isHosted(): // the page offers another card
	case !m.joined || m.tries > len(days):
		m.giveUpAt = at
	case d.permanent:
		m.giveUpAt = earliest(onDay(len(days)), periodEnd)
	case onDay(m.tries).Before(periodEnd):
		m.tryAt = onDay(m.tries)
	default:
		m.giveUpAt = at
	}
	m.holdUp = holdUp{owedSince: m.tryAt}
}
