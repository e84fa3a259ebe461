package audit

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// slack is how much our time and the gateway's time for one movement may differ. Rows this close to the day
// are read too, so that a payment at midnight raises no false alarm.
const slack = 10 * time.Minute

// day is one KST day.
type day struct{ start, end time.Time }

func (d day) contains(t time.Time) bool { return !t.Before(d.start) && t.Before(d.end) }

// comparison matches one gateway's list against our orders.
type comparison struct {
	day     day
	summary Summary
	// rows holds the gateway's movements by payment key, until they are matched.
	rows        map[string][]payment.Movement
	differences []Difference

	list list
	// incomplete is the cause of a gap in the list that could hide a row of the day, or the row of one of the
	// day's movements. It is nil if the whole day could be compared.
	incomplete error
	// disputed holds the payments whose rows disagree with the ledger.
	disputed []*comparedPayment
	// cleared holds the payments that agree but whose order has an open case. An earlier audit of the day may
	// have opened that case, which can then be closed.
	cleared []*comparedPayment
	// unclaimed holds the differences whose rows belong to no stored attempt.
	unclaimed []Difference

	// subjects holds the payments to look up, at a gateway that has no list.
	subjects []Subject
	// routine counts the differences at such a gateway that a look-up will resolve. They raise no alarm, because
	// a look-up is the only way to learn of a cancel in that gateway's console.
	routine int
}

// comparedPayment is one payment, with our record of it and the gateway's rows for it.
type comparedPayment struct {
	order   *payment.Order
	attempt *payment.Attempt
	theirs  []payment.Movement
	// gaps are the parts of the list that could not be read, and could hold more rows of the payment.
	gaps gateway.Gaps
	// seen is the look-up of a disputed payment.
	seen payment.Observation
	// depositListedAt is the time of a disputed payment's latest row of money coming in, or zero.
	depositListedAt time.Time
}

func newComparison(name payment.GatewayName, d day, l list) *comparison {
	c := &comparison{day: d, summary: Summary{Gateway: name}, rows: map[string][]payment.Movement{}, list: l}
	c.noteGap(l.gaps, d.start, d.end)
	for _, row := range l.rows {
		if row.At.IsZero() {
			row.At = d.start // treat a row with no readable time as a row that has only a date
		}
		if row.Amount != 0 {
			c.rows[row.PaymentKey] = append(c.rows[row.PaymentKey], row)
		} else {
			c.countNoMoney(row)
		}
	}
	return c
}

// noteGap marks the comparison as incomplete if a gap could hide a row between two times, and reports whether
// it did so.
func (c *comparison) noteGap(gaps gateway.Gaps, start, end time.Time) bool {
	i := slices.IndexFunc(gaps, func(gap gateway.Gap) bool { return gap.Overlaps(start, end) })
	if i >= 0 {
		c.incomplete = cmp.Or(c.incomplete, gaps[i].Cause)
	}
	return i >= 0
}

func (c *comparison) addOrder(order *payment.Order) {
	for i := range order.Attempts {
		switch a := &order.Attempts[i]; {
		case a.Gateway != c.summary.Gateway || a.PaymentKey == "":
		case c.summary.ByLookUp:
			c.subjects = append(c.subjects, Subject{order, a})
		default:
			c.addAttempt(order, a)
		}
	}
}

// addAttempt compares an attempt with the rows under its payment key.
func (c *comparison) addAttempt(order *payment.Order, a *payment.Attempt) {
	p := &comparedPayment{order: order, attempt: a, theirs: c.rows[a.PaymentKey], gaps: c.list.gapsFor(a)}
	// This attempt may only have tried a payment key that really paid another system's order, or a saved-card
	// charge of ours. If the attempt has no entries, leave such rows for their real owner.
	prefix, _, _ := strings.Cut(order.OrderNo, "-")
	paidElsewhere := len(p.theirs) > 0 && (a.Foreign != "" || !strings.HasPrefix(p.theirs[0].PGOrderID, prefix+"-"))
	if paidElsewhere && len(order.Movements(a)) == 0 {
		return
	}
	delete(c.rows, a.PaymentKey)

	hasUnreadableRow := slices.ContainsFunc(p.gaps, func(gap gateway.Gap) bool { return gap.PaymentKey != "" })
	switch {
	case hasUnreadableRow || len(c.day.try(p).differences) > 0:
		c.disputed = append(c.disputed, p)
		return
	case order.Cases.AnyOpen():
		c.cleared = append(c.cleared, p)
	}
	c.match(p)
}

// try compares one payment alone, without adding anything to the audit's totals.
func (d day) try(p *comparedPayment) comparison {
	trial := comparison{day: d}
	trial.noteGap(p.gaps, d.start, d.end)
	trial.match(p)
	return trial
}

// preferLookUp replaces the list's rows with the look-up's movements where a list can mislead. A list keeps
// the row of a deposit that the bank reversed, and some lists merge a payment and its cancel into one row.
func (p *comparedPayment) preferLookUp(listMayMerge bool, at clock.Moment) {
	shown := p.seen.Payment
	listMayMislead := shown.Account != nil || listMayMerge && len(shown.Cancels) > 0
	if p.seen.Verdict != payment.Found || !p.seen.Conclusive(p.attempt) || !listMayMislead {
		return
	}
	for _, row := range p.theirs {
		if row.Amount > 0 && row.At.After(p.depositListedAt) {
			p.depositListedAt = row.At
		}
	}
	order := p.withListedDeposit()
	p.theirs = order.ShownMovements(order.Attempt(p.attempt.PGOrderID), p.seen, p.depositListedAt, at)
}

// withListedDeposit returns a copy of the order that knows what the list shows about its deposit.
func (p *comparedPayment) withListedDeposit() *payment.Order {
	order := p.order.Clone()
	order.NoteListedDeposit(p.attempt.PGOrderID, p.seen.Payment, p.depositListedAt)
	return order
}

// match pairs our movements with the gateway's rows: first by equal amount, then by direction alone. It
// records every pair, and everything that is left over.
func (c *comparison) match(p *comparedPayment) {
	// The newest movement comes first, so that it wins a tie. A row that has only a date is equally near to an
	// undone deposit and to the deposit that replaced it, and must be paired with the replacement.
	ours := p.order.Movements(p.attempt)
	slices.Reverse(ours)
	ours, theirs := c.pair(p, ours, p.theirs, sameAmount)
	ours, theirs = c.pair(p, ours, theirs, sameDirection)
	for _, row := range theirs {
		if row.Amount > 0 || !p.order.ClosedUnfunded(p.attempt) {
			c.record(p.order, row, 0, row.Amount)
		} else {
			c.countNoMoney(row) // a gateway may list the closing of an empty virtual account as a cancel
		}
	}
	for _, movement := range slices.Backward(ours) {
		if !movement.Undone {
			c.recordUnlisted(p, movement)
		}
	}
}

// recordUnlisted records one of our movements that has no row. That is a difference only if the part of the
// list that would have the row was read.
func (c *comparison) recordUnlisted(p *comparedPayment, m payment.Movement) {
	if c.day.contains(m.At) && c.noteGap(p.gaps, m.At.Add(-slack), m.At.Add(slack)) {
		c.summary.Here.add(m.Amount)
	} else {
		c.record(p.order, m, m.Amount, 0)
	}
}

func (c *comparison) countNoMoney(row payment.Movement) {
	if c.day.contains(row.At) {
		c.summary.NoMoneyRows++
	}
}

func sameAmount(x, y money.Won) bool    { return x == y }
func sameDirection(x, y money.Won) bool { return (x > 0) == (y > 0) }

// pair pairs each row with the nearest of our movements that is alike and within slack, and records the pair.
// It returns what is left over on both sides.
func (c *comparison) pair(p *comparedPayment, ours, theirs []payment.Movement, alike func(x, y money.Won) bool) (oursLeft, theirsLeft []payment.Movement) {
	gap := func(movement, row payment.Movement) (time.Duration, bool) {
		apart := timeBetween(movement, row)
		return apart, apart <= slack && alike(movement.Amount, row.Amount)
	}
	return PairNearest(ours, theirs, gap, func(movement, row payment.Movement) {
		if c.day.contains(row.At) {
			// If the movement's own time is in a gap, its real row may be in that gap, and this row may be another movement's.
			c.noteGap(p.gaps, movement.At, movement.At.Add(1))
		}
		if movement.Undone {
			c.countNoMoney(row)
		} else {
			c.record(p.order, row, movement.Amount, row.Amount)
		}
	})
}

// timeBetween returns how far apart our movement and a gateway's row are. A row may have a date and no time,
// as every row in NICEPAY's manual does. Such a row counts as within slack of any movement on that date.
func timeBetween(movement, row payment.Movement) time.Duration {
	apart := movement.At.Sub(row.At).Abs()
	if y, month, d := movement.At.In(clock.KST).Date(); row.At.Equal(time.Date(y, month, d, 0, 0, 0, 0, clock.KST)) {
		return min(apart, slack)
	}
	return apart
}

// addLeftovers handles the rows that belong to no attempt. A row with one of our order ids is a difference.
// Any other row is counted as another system's.
func (c *comparison) addLeftovers(ours func(pgOrderID string) bool) {
	accounted := len(c.differences)
	for _, key := range slices.Sorted(maps.Keys(c.rows)) {
		for _, row := range c.rows[key] {
			if ours(row.PGOrderID) {
				c.record(&payment.Order{}, row, 0, row.Amount)
			} else if c.day.contains(row.At) {
				c.summary.ForeignRows++
			}
		}
	}
	c.unclaimed = c.differences[accounted:]
}

// record adds a movement to the summary, and adds a difference if the two amounts disagree. m is the
// gateway's row, or our movement if there is no row. A movement outside the day is ignored.
func (c *comparison) record(order *payment.Order, m payment.Movement, here, atGateway money.Won) {
	if !c.day.contains(m.At) {
		return
	}
	kind := AmountDiffers
	if here == 0 {
		kind = OnlyAtGateway
	} else {
		c.summary.Here.add(here)
	}
	if atGateway == 0 {
		kind = OnlyHere
	} else {
		c.summary.AtGateway.add(atGateway)
	}
	if here == atGateway && !m.NotWon {
		c.summary.Matched++
		return
	}
	c.summary.Differences++
	c.differences = append(c.differences, Difference{
		Kind: kind, Gateway: c.summary.Gateway, At: m.At.In(clock.KST),
		PGOrderID: text.Truncate(m.PGOrderID, 64), PaymentKey: text.Truncate(m.PaymentKey, 200),
		Reference: order.Reference, OrderName: order.Name, Here: here, AtGateway: atGateway,
	})
}
