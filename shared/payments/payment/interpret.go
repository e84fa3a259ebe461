package payment

import (
	"cmp"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
)

// Some gateways' look-ups can be read only beside the order's own ledger: they may lag behind a reply, or give the sum
// of the cancels and not each cancel's amount. This file turns such a look-up into an ordinary one.

// CancelTotals is set on a snapshot whose list of cancels may lack rows, amounts or tax-free parts. The sum of all
// cancels is then the snapshot's amount less its balance.
type CancelTotals struct {
	// TaxFree is the tax-free part of that sum.
	TaxFree money.Won
	// LatestAt is the time of the latest cancel, or zero.
	LatestAt time.Time
}

// Interpret returns an observation whose cancels all have amounts, and that is inconclusive if it is older than
// what the ledger already knows. A second call changes nothing more.
func (o *Order) Interpret(pgOrderID string, seen Observation, at clock.Moment) Observation {
	a, p := o.Attempt(pgOrderID), &seen.Payment
	switch {
	case seen.Verdict != Found || !a.owns(*p):
	case p.MayLag && o.isBehindLedger(a, *p, at):
		p.State, p.Inconsistent, p.Cancels = StateUnknown, false, nil
	case p.CancelTotals != nil && p.State == StateCharged:
		p.HasLostTag = slices.ContainsFunc(p.Cancels, o.isLostCancel)
		p.HidAmounts = !addUpTo(p.Cancels, p.Amount-p.Balance)
		p.Cancels = o.cancelsFromTotals(a, *p)
		p.CancelTotals, p.MayLag = nil, false
	}
	return seen
}

// isBehindLedger reports whether p lacks money that the gateway's reply has shown as moved. After WatchFor such a
// look-up is believed, and opens a case.
func (o *Order) isBehindLedger(a *Attempt, p Snapshot, at clock.Moment) bool {
	isRecent := func(e Entry) bool {
		return e.PGOrderID == a.PGOrderID && !e.ByHand && !e.Vouched && at.Now.Before(e.At.Add(at.WatchFor))
	}
	if !slices.ContainsFunc(o.Entries, isRecent) {
		return false
	}
	if p.State != StateCharged {
		return true
	}
	// A lower balance can be behind too, if it shows a console cancel and not yet the refund that followed that cancel.
	isUnlisted := func(c Cancel) bool { return len(p.Cancels) > 0 && !slices.ContainsFunc(p.Cancels, c.isSameAs) }
	held := o.heldByGateway(a)
	return p.Balance > held || p.Balance < held && slices.ContainsFunc(o.cancelsOfRecentRefunds(a, at), isUnlisted)
}

func (c Cancel) isSameAs(other Cancel) bool {
	return c.ID == other.ID || c.Ref != "" && c.Ref == other.Ref
}

// recordedCancels returns the cancels that the attempt's refunds were matched with.
func (o *Order) recordedCancels(a *Attempt) (all []Cancel) {
	for _, r := range o.Refunds {
		if r.PGOrderID == a.PGOrderID && r.CancelID != "" {
			all = append(all, Cancel{ID: r.CancelID, Ref: r.Ref, Amount: r.Amount, TaxFree: r.TaxFree, At: cmp.Or(r.CanceledAt, r.RefundedAt)})
		}
	}
	return all
}

// cancelsOfRecentRefunds returns those of the recorded cancels that we sent, and that a look-up may not show yet.
func (o *Order) cancelsOfRecentRefunds(a *Attempt, at clock.Moment) []Cancel {
	return slices.DeleteFunc(o.recordedCancels(a), func(c Cancel) bool { return c.Ref == "" || !at.Now.Before(c.At.Add(at.WatchFor)) })
}

// cancelsFromTotals returns the recorded cancels, and new cancels for the rise in the cancelled sum since then.
func (o *Order) cancelsFromTotals(a *Attempt, p Snapshot) []Cancel {
	recorded := o.recordedCancels(a)
	rise, taxFreeRise := p.Amount-p.Balance, p.CancelTotals.TaxFree
	for _, c := range recorded {
		rise -= c.Amount
		taxFreeRise -= c.TaxFree
	}
	fresh := slices.DeleteFunc(slices.Clone(p.Cancels), func(c Cancel) bool { return slices.ContainsFunc(recorded, c.isSameAs) })
	if !addUpTo(fresh, rise) {
		fresh = o.divideRise(a, p, fresh, rise)
	}
	shareTaxFree(taxFreeRise, fresh, o.refundsWithoutCancel(a), p.CancelsTagged)
	return append(recorded, fresh...)
}

// shareTaxFree divides a tax-free sum among cancels whose rows have no tax-free part. A cancel that paid one of our
// refunds gets that refund's part, and the other cancels share the rest.
func shareTaxFree(taxFree money.Won, cancels []Cancel, refunds []Refund, tagged bool) {
	var others []*Cancel
	for i := range cancels {
		c := &cancels[i]
		paid := slices.IndexFunc(refunds, func(r Refund) bool {
			return r.Amount == c.Amount && (c.Ref == r.Ref || c.Ref == "" && !tagged)
		})
		if paid < 0 {
			others = append(others, c)
			continue
		}
		c.TaxFree = taxFree.Clamp(refunds[paid].TaxFree)
		taxFree -= c.TaxFree
		refunds = slices.Delete(refunds, paid, paid+1)
	}
	for _, c := range others {
		c.TaxFree = taxFree.Clamp(c.Amount)
		taxFree -= c.TaxFree
	}
}

// addUpTo reports whether every cancel has an amount, and those amounts have that sum.
func addUpTo(cancels []Cancel, sum money.Won) bool {
	for _, c := range cancels {
		if c.Amount <= 0 {
			return false
		}
		sum -= c.Amount
	}
	return sum == 0
}

// refundsWithoutCancel returns the refunds that we sent, and that a new cancel could have paid.
func (o *Order) refundsWithoutCancel(a *Attempt) []Refund {
	return slices.DeleteFunc(slices.Clone(o.Refunds), func(r Refund) bool {
		mayBePaid := r.Status == RefundInProgress || r.Vouched || r.GivenUp
		return r.PGOrderID != a.PGOrderID || r.Ref == "" || r.CancelID != "" || !mayBePaid
	})
}

// divideRise gives a refund its own amount if a row carries its tag, or if an operator has vouched for it. What is left
// of the rise becomes one cancel, which may stand for several.
func (o *Order) divideRise(a *Attempt, p Snapshot, rows []Cancel, rise money.Won) (cancels []Cancel) {
	refunds := o.refundsWithoutCancel(a)
	isOfRefund := func(c Cancel) bool {
		return slices.ContainsFunc(refunds, func(r Refund) bool { return r.Ref == c.Ref })
	}
	latest := Cancel{ID: "sum-" + (p.Amount - p.Balance).Digits(), At: p.CancelTotals.LatestAt}
	if others := slices.DeleteFunc(slices.Clone(rows), isOfRefund); len(others) > 0 {
		slices.SortStableFunc(others, func(x, y Cancel) int { return x.At.Compare(y.At) })
		latest = others[len(others)-1]
	}
	for _, r := range refunds {
		switch i := slices.IndexFunc(rows, func(c Cancel) bool { return c.Ref == r.Ref }); {
		case i >= 0 && r.Amount <= rise:
			cancels = append(cancels, Cancel{ID: rows[i].ID, Ref: r.Ref, Amount: r.Amount, At: rows[i].At})
			rise -= r.Amount
		case r.Vouched && r.Amount < rise:
			cancels = append(cancels, Cancel{ID: "part-" + r.Ref, Ref: r.Ref, Amount: r.Amount, At: latest.At})
			rise -= r.Amount
		}
	}
	if rise > 0 {
		cancels = append(cancels, Cancel{ID: latest.ID, Amount: rise, At: latest.At, MayBeSeveral: true})
	}
	return cancels
}
