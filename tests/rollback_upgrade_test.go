package tests

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

// The released code brings members into every state, in two stacks. In one stack the released code then goes on alone,
// and in the other today's code takes over. Both must charge the same amounts on the same days.

// The times below count from 09:00 on the day of the upgrade.
const (
	// midChargeAt is the first of the charges that are open at the upgrade. They follow each other within one lease.
	midChargeAt  = 3 * time.Hour
	midChargeGap = 20 * time.Second
	upgradeAt    = midChargeAt + 4*midChargeGap
	comparedAt   = 17*day + 12*time.Hour

	// noBillingContract holds a charge up, and says nothing about the card.
	noBillingContract = "NOT_SUPPORTED_METHOD"
)

// storedMember is a weekly subscription of the released code, unless its terms say otherwise.
type storedMember struct {
	joinsAt time.Duration
	// trial is how long after joining the first period starts.
	trial time.Duration
	terms object
	steps []memberStep
	// state is the status at the upgrade, followed by "open" if a charge is open.
	state string
	// want is the payments from the day of the upgrade on, as paidSince gives them, and then the final status. It is
	// empty if the days depend on the month.
	want string
	// released is what the released code does instead, if the behaviour was changed on purpose.
	released string
}

type memberStep struct {
	at time.Duration
	do func(*membership)
}

func cardAnswers(at time.Duration, code string) memberStep {
	return memberStep{at, func(m *membership) { m.card.declines(code) }}
}

func asksPrice(at time.Duration, amount int) memberStep {
	return memberStep{at, func(m *membership) {
		m.change("/price", object{"amount": amount, "consentedAt": m.clock.Now()}).is(http.StatusOK)
	}}
}

func cancels(at time.Duration, when string, status int) memberStep {
	return memberStep{at, func(m *membership) { m.cancel(when).is(status) }}
}

func getsNewCard(at time.Duration) memberStep {
	return memberStep{at, func(m *membership) {
		m.change("/card", object{"cardId": m.registered(object{"customerId": m.card.CustomerID}).CardID}).is(http.StatusOK)
	}}
}

// inMidCharge returns a member whose renewal is the nth that is open at the upgrade, because it meets that fault.
func inMidCharge(n int, fault fakepg.FaultKind, want string, steps ...memberStep) storedMember {
	renewsAt := midChargeAt + time.Duration(n)*midChargeGap
	strike := memberStep{renewsAt - midChargeGap, func(m *membership) { m.injectFault(fault, fakepg.OpCharge) }}
	return storedMember{joinsAt: renewsAt - week, steps: append(steps, strike), state: "ACTIVE open", want: want}
}

func storedMembers() map[string]storedMember {
	const soon = time.Hour // after joining, or after the upgrade, and on the same day
	const healed = upgradeAt + time.Second
	monthly := object{"interval": "month", "taxFreeAmount": 3300}
	return map[string]storedMember{
		"weekly":  {joinsAt: -9 * day, state: "ACTIVE", want: "5:9900 12:9900 ACTIVE"},
		"monthly": {joinsAt: -15 * day, terms: monthly, state: "ACTIVE"},
		"yearly":  {joinsAt: -15 * day, terms: object{"interval": "year"}, state: "ACTIVE", want: "ACTIVE"},
		"trial":   {joinsAt: -9 * day, trial: 12 * day, state: "PENDING", want: "3:9900 10:9900 17:9900 ACTIVE"},

		"a reduction":           {joinsAt: -2 * day, steps: []memberStep{asksPrice(-day, 5000)}, state: "ACTIVE", want: "5:5000 12:5000 ACTIVE"},
		"an announced rise":     {joinsAt: -9 * day, steps: []memberStep{asksPrice(-3*day, 12_000)}, state: "ACTIVE", want: "5:12000 12:12000 ACTIVE"},
		"a rise not announced":  {joinsAt: -2 * day, steps: []memberStep{asksPrice(-day, 12_000)}, state: "ACTIVE", want: "5:9900 12:12000 ACTIVE"},
		"a rise that has begun": {joinsAt: -15 * day, steps: []memberStep{asksPrice(-9*day, 12_000)}, state: "ACTIVE", want: "6:12000 13:12000 ACTIVE"},
		"a monthly rise":        {joinsAt: -15 * day, terms: object{"interval": "month"}, steps: []memberStep{asksPrice(-day, 12_000)}, state: "ACTIVE"},
		"canceled":              {joinsAt: -2 * day, steps: []memberStep{cancels(-day, "period_end", http.StatusOK)}, state: "ACTIVE", want: "ENDED canceled"},
		"ended":                 {joinsAt: -2 * day, steps: []memberStep{cancels(-day, "now", http.StatusOK)}, state: "ENDED", want: "ENDED canceled"},
		"declined, and paid":    {joinsAt: -9 * day, steps: []memberStep{cardAnswers(-3*day, lowFunds), cardAnswers(healed, "")}, state: "PAST_DUE", want: "1:9900 5:9900 12:9900 ACTIVE"},
		"declined to the end":   {joinsAt: -9 * day, steps: []memberStep{cardAnswers(-3*day, lowFunds)}, state: "PAST_DUE", want: "ENDED payment_failed"},
		"a stopped card":        {joinsAt: -9 * day, steps: []memberStep{cardAnswers(-3*day, stoppedCard)}, state: "PAST_DUE", want: "ENDED payment_failed"},
		"a stopped card, a new": {joinsAt: -9 * day, steps: []memberStep{cardAnswers(-3*day, stoppedCard), getsNewCard(2 * day)}, state: "PAST_DUE", want: "2:9900 5:9900 12:9900 ACTIVE"},
		"a renewal held up":     {joinsAt: -8 * day, steps: []memberStep{cardAnswers(-3*day, noBillingContract), cardAnswers(healed, "")}, state: "ACTIVE", want: "0:9900 6:9900 13:9900 ACTIVE"},
		"a resume after upgrade": {joinsAt: -2 * day, state: "ACTIVE", want: "5:9900 12:9900 ACTIVE", steps: []memberStep{
			cancels(-day, "period_end", http.StatusOK), {2 * day, func(m *membership) { m.change("/resume", nil).is(http.StatusOK) }},
		}},
		"a deleted card": {joinsAt: -2 * day, state: "ACTIVE", want: "ENDED payment_failed", steps: []memberStep{
			{-day, func(m *membership) { m.card.delete().is(http.StatusOK) }},
		}},

		"charged, and then a crash": inMidCharge(1, fakepg.Crash, "0:9900 7:9900 14:9900 ACTIVE"),
		"canceled in mid-charge":    inMidCharge(2, fakepg.Crash, "0:9900 ENDED canceled", cancels(upgradeAt, "period_end", http.StatusConflict)),
		"a charge that was lost":    inMidCharge(3, fakepg.LostRequest, "0:9900 7:9900 14:9900 ACTIVE"),
		"a decline that was lost":   inMidCharge(4, fakepg.LostReply, "1:9900 7:9900 14:9900 ACTIVE", cardAnswers(-day, lowFunds), cardAnswers(12*time.Hour, "")),

		"a trial that ends in a decline": {
			joinsAt: -2 * day, trial: 4 * day, steps: []memberStep{cardAnswers(-day, lowFunds), cardAnswers(2*day+soon, "")}, state: "PENDING",
			want: "3:9900 9:9900 16:9900 ACTIVE", released: "ENDED payment_failed",
		},
		"a join that is held up for two days": {
			joinsAt: -2 * day, trial: time.Minute, steps: []memberStep{cardAnswers(-2*day, noBillingContract), cardAnswers(healed, "")}, state: "PENDING",
			want: "ENDED never_started", released: "0:9900 5:9900 12:9900 ACTIVE",
		},
		"a rise after a renewal that is paid on day 5": {
			joinsAt: -9 * day, steps: []memberStep{cardAnswers(-3*day, lowFunds), asksPrice(-3*day, 12_000), cardAnswers(2*day, "")}, state: "PAST_DUE",
			want: "3:9900 5:9900 12:12000 ACTIVE", released: "3:9900 5:12000 12:12000 ACTIVE",
		},
	}
}

// club is one stack with all of storedMembers. The released code serves it until upgrade is called.
type club struct {
	// stack is the code that serves the API, and moveTo runs that code's schedules up to a time.
	stack   *world
	moveTo  func(time.Time)
	dayZero time.Time
	members map[string]*membership
	// script holds the steps that are still to come, in the order of their times.
	script []clubStep
}

type clubStep struct {
	at time.Duration
	do func()
}

func newClub(old *releasedStack, dayZero time.Time) *club {
	c := &club{stack: old.world, dayZero: dayZero, members: map[string]*membership{}}
	c.moveTo = func(to time.Time) {
		old.advanceByDays(dayZero.Add(-day), to)
		old.advance(to.Sub(old.clock.Now()))
	}
	for name, stored := range storedMembers() {
		c.script = append(c.script, clubStep{stored.joinsAt, func() {
			c.members[name] = old.weeklyMember(name, object{"startsAt": old.clock.Now().Add(stored.trial)}.with(stored.terms))
		}})
		for _, step := range stored.steps {
			c.script = append(c.script, clubStep{step.at, func() { step.do(c.member(name)) }})
		}
	}
	slices.SortStableFunc(c.script, func(a, b clubStep) int { return cmp.Compare(a.at, b.at) })
	return c
}

func (c *club) member(name string) *membership {
	m := c.members[name]
	return &membership{c.stack, m.id, m.card}
}

// playUntil does each step up to that time, and runs the schedules in between.
func (c *club) playUntil(until time.Duration) {
	for at := time.Duration(1<<63 - 1); len(c.script) > 0 && c.script[0].at <= until; c.script = c.script[1:] {
		if c.script[0].at != at {
			at = c.script[0].at
			c.moveTo(c.dayZero.Add(at))
		}
		c.script[0].do()
	}
	c.moveTo(c.dayZero.Add(until))
}

// outcome returns a member's payments and final status, and then what the subscription says about the future.
func (c *club) outcome(name string) (past, future string) {
	s := c.member(name).read()
	past = strings.TrimSpace(fmt.Sprintf("%s %s %s", c.stack.paidSince(c.dayZero, name), s.Status, s.EndReason))
	return past, fmt.Sprintf("%d (%d tax-free) through %s; %d at %s", s.Amount, s.TaxFree, inKorea(s.PaidThrough), s.NextAmount, inKorea(s.NextChargeAt))
}

func upgradeStoredMembers(t *testing.T, binary string) {
	upgraded, control := startNearRealTime(t, "toss"), startNearRealTime(t, "toss")
	dayZero := control.clock.Now().Add(15 * day)
	upgradedOld := startReleased(upgraded, binary)
	today, released := newClub(upgradedOld, dayZero), newClub(startReleased(control, binary), dayZero)
	for _, c := range []*club{today, released} {
		c.playUntil(upgradeAt)
		for name, stored := range storedMembers() {
			s := c.member(name).read()
			state := string(s.Status)
			if s.OpenCharge != "" {
				state += " open"
			}
			require.Equal(t, stored.state, state, name)
		}
	}

	upgradedOld.rollForward()
	today.stack, today.moveTo = upgraded, func(to time.Time) { require.NoError(t, upgraded.MoveClock(t.Context(), to)) }
	today.playUntil(comparedAt)
	released.playUntil(comparedAt)
	for name, stored := range storedMembers() {
		past, future := today.outcome(name)
		releasedPast, releasedFuture := released.outcome(name)
		assert.Equal(t, cmp.Or(stored.want, releasedPast), past, name)
		assert.Equal(t, cmp.Or(stored.released, past), releasedPast, "%s, in the released code", name)
		if stored.want == "" {
			assert.Regexp(t, `^1[3-6]:\d+ ACTIVE$`, past, "%s renews 28 to 31 days after joining", name)
		}
		if stored.released == "" {
			assert.Equal(t, releasedFuture, future, name)
		}
	}
}
