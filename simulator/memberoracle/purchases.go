package memberoracle

import (
	"math"
	"time"
)

const (
	minimumCharge = 100
	// quoteValidFor is how long before its charge the new period of a change of plan now may start.
	quoteValidFor = 2 * time.Minute
)

func (p Price) taxable() int64 { return p.Amount - p.TaxFree }

func (p Price) less(other Price) Price {
	return Price{p.Amount - other.Amount, p.TaxFree - other.TaxFree}
}

func (p Price) plus(other Price) Price {
	return Price{p.Amount + other.Amount, p.TaxFree + other.TaxFree}
}

// exceeds reports whether the taxable or the tax-free part is more than the limit's.
func (p Price) exceeds(limit Price) bool {
	return p.taxable() > limit.taxable() || p.TaxFree > limit.TaxFree
}

// refundedBy returns what the gateway had refunded of the time's charge by then.
func (p paidTime) refundedBy(then time.Time) (sum Price) {
	if p.charge != nil {
		for _, r := range p.charge.Refunds {
			if !r.At.After(then) {
				sum = sum.plus(r.Price)
			}
		}
	}
	return sum
}

// credit is the value × the unused whole days ÷ all the days, rounded up, less the refunds, and at least 0. The taxable
// and the tax-free part are worked out separately.
func (p paidTime) credit(from time.Time, refunded Price) Price {
	days := math.Ceil(p.EndsAt.Sub(p.StartsAt).Hours() / 24)
	unused := float64(p.EndsAt.Sub(from) / day)
	part := func(value, refunded int64) int64 {
		return max(int64(math.Ceil(float64(value)*unused/days))-refunded, 0)
	}
	taxFree := part(p.value.TaxFree, refunded.TaxFree)
	return Price{part(p.value.taxable(), refunded.taxable()) + taxFree, taxFree}
}

// quote checks the start of a change of plan now, and returns what the member must be charged.
func (m *model) quote(c *Charge) Plan {
	r, plan := c.Purchase, m.requested(c.Purchase)
	m.useOnce(r.ChangeID)
	m.credited, m.creditedAt = Price{}, m.now
	if n := len(m.paid); n > 0 {
		m.credited = m.paid[n-1].credit(c.QuotedAt, m.paid[n-1].refundedBy(m.now))
	}
	plan.Price = plan.less(m.credited)
	owed := m.pause == nil && !c.QuotedAt.Before(m.due())
	switch {
	case m.tries > 0 || m.orderNo != "" || owed:
		m.violate("the plan was changed now, and a period is owed")
	case m.pause != nil && !m.pause.started:
		m.violate("the plan was changed now, which would drop the pause that is planned")
	case !reached(c.QuotedAt, m.now) || c.FirstSentAt.Sub(c.QuotedAt) > quoteValidFor+skew:
		m.violate("the new plan starts at %s, which is not the time of its charge", show(c.QuotedAt))
	case r.ConsentedAt.Before(c.QuotedAt.Add(-day)):
		m.violate("the plan was changed now, with a consent from %s", show(r.ConsentedAt))
	case plan.Amount < minimumCharge || plan.TaxFree < 0 || plan.taxable() < 0:
		m.violate("the plan was changed now, and the credit of %v leaves too little to charge", m.credited)
	case r.ExpectedCharge != 0 && r.ExpectedCharge != plan.Amount:
		m.violate("the change costs %d won, and was sent for an expectedCharge of %d", plan.Amount, r.ExpectedCharge)
	}
	return plan
}

// startPurchase starts the new plan and its period, once its charge is paid.
func (m *model) startPurchase(c *Charge) {
	m.Counts["changes of plan paid"]++
	if m.credited.Amount > 0 {
		m.checkCreditIsNotRefunded(m.paid[len(m.paid)-1])
		m.Counts["changes of plan paid, with a credit"]++
	}
	m.plan, m.change, m.pause = m.requested(c.Purchase), nil, nil
	m.moveCharge(c.QuotedAt)
}

// checkCreditIsNotRefunded requires that the member never gets back more than they paid. A period that was partly paid
// with an earlier credit can give a credit above its own charge. Nothing can be refunded after that.
func (m *model) checkCreditIsNotRefunded(old paidTime) {
	before, all := old.refundedBy(m.creditedAt), old.refundedBy(m.creditedAt.AddDate(100, 0, 0))
	if before.Amount > 0 {
		m.Counts["credits that a refund had lowered"]++
	}
	if all == before {
		return
	}
	m.Counts["credited orders refunded later"]++
	left := old.charge.Received.less(before).less(m.credited)
	taxFree := max(left.TaxFree, 0)
	if all.less(before).exceeds(Price{max(left.taxable(), 0) + taxFree, taxFree}) {
		m.violate("%s paid %v, and gave refunds of %v and a credit of %v", old.OrderNo, old.charge.Received.Price, all, m.credited)
	}
}
