package billing

import (
	"slices"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// OrderToCredit returns the number of the order that paid for the time that contains now. It returns "" in a trial,
// in free, paused or imported time, and in a period that is not paid.
func (s *Subscription) OrderToCredit(now time.Time) string {
	period := s.PeriodAt(now)
	i := slices.IndexFunc(s.Periods, func(p Period) bool { return p.Number == period && p.Paid })
	if i < 0 || s.PhaseAt(now).Kind != PhaseBilled {
		return ""
	}
	return s.Periods[i].OrderNo
}

// addCredit gives a purchase its credit for the unused part of the present period. That part is valued at the
// period's full price, also if an earlier credit paid for some of it.
func (s *Subscription) addCredit(p *Purchase, credited *payment.Order) error {
	now, phase := p.StartsAt, s.PhaseAt(p.StartsAt)
	orderNo := s.OrderToCredit(now)
	switch {
	case phase.Kind == PhaseImported:
		p.Credit = creditFor(phase.Price, Price{}, phase.Anchor, s.PaidThrough, now)
		return nil
	case orderNo == "":
		return nil
	case credited == nil || credited.OrderNo != orderNo:
		return ErrSubscriptionChanged
	case credited.UnsettledRefund() != nil:
		return credited.BusyError()
	}
	var refunded Price
	refunded.Amount, refunded.TaxFree = credited.RefundedParts()
	period := s.PeriodAt(now)
	if p.Credit = creditFor(phase.Price, refunded, s.Start(period), s.End(period), now); p.Credit.Amount > 0 {
		p.CreditedOrder, p.Refunded = orderNo, refunded.Amount
	}
	return nil
}

// creditFor returns value × the unused whole days ÷ the period's days, rounded up, less the refunds. The taxable and
// the tax-free part are worked out separately, and neither is ever negative.
func creditFor(value, refunded Price, start, end, now time.Time) Price {
	days, unused := money.Won((end.Sub(start)+day-1)/day), money.Won(end.Sub(now)/day)
	share := func(value, refunded money.Won) money.Won { return max((value*unused+days-1)/days-refunded, 0) }
	taxable, taxFree := share(value.Taxable(), refunded.Taxable()), share(value.TaxFree, refunded.TaxFree)
	return Price{Amount: taxable + taxFree, TaxFree: taxFree}
}

// CreditIn returns the credit that was taken off the price of a paid change of plan. It is 0 for any other order.
func (s *Subscription) CreditIn(o *payment.Order) money.Won {
	for _, p := range s.Periods {
		if p.OrderNo == o.OrderNo && IsPurchaseOrder(o) {
			return s.phaseOf(p.Number).Amount - o.Amount
		}
	}
	return 0
}
