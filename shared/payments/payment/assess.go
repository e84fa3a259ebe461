package payment

import (
	"cmp"
	"slices"

	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
)

// Assess works out what is known about an open case's money, and which findings are safe.
//
// A finding is offered only if a mistaken operator cannot pay the buyer twice with it. A claim about the gateway
// is checked by a later look-up. A transfer cannot be undone, so paid_by_hand is offered only when the gateway
// is known to hold the money and nothing else can still return it.
func (o *Order) Assess(c Case) record.Assessment {
	found := record.Assessment{Situation: record.Situation(c.Kind), Options: []record.Option{OptionNoted}}
	a, r := o.Attempt(c.Subject), o.refundOfCase(c)
	switch {
	case c.Kind == record.CaseUndeliveredEvent:
		found.Options[0].Effect = EffectDropsEvents
	case a == nil:
	case isOwnReceiptCase(c):
		found = assessOwnReceipt(c)
	case isReceiptCase(c):
		found = assessGatewayReceipt(c)
	case (c.Kind == CaseEscrowCancelRequested || c.Kind == CaseEscrowUndelivered) && o.RefundedByHand(a) > 0:
		found.Situation = SituationEscrowRefundedByHand
	case o.DecidesMoney(c):
		found = o.assessOpenQuestion(a)
	case c.Kind == CaseRefundFailed && r != nil:
		found = o.assessFailedRefund(r)
	case c.Kind == CaseLateRefund && r != nil:
		found.Situation, found.Unknown = SituationRefundInSum, UnknownRefund
	case c.Kind == CaseBalanceMismatch && r != nil && o.CheckTakeBack(r.RefundID) == nil:
		found = record.Assessment{
			Situation: SituationRefundDisproved, Owed: r.Amount, Options: []record.Option{{Finding: FindingNotReturned, Effect: EffectTakesBackRefund}},
		}
	case c.Kind == CaseBalanceMismatch && o.netPaid(a) < 0:
		found.Situation = SituationOverpaid
	}
	if a != nil {
		found.Held = o.heldByGateway(a)
	}
	if c.Kind == CaseMerchantChanged && c.Key != "" {
		found.Options = append(found.Options, OptionSameAccount)
	}
	return found
}

// assessOpenQuestion assesses a case about an unsettled outcome. It looks only at the attempt, so the kind of case makes
// no difference.
func (o *Order) assessOpenQuestion(a *Attempt) record.Assessment {
	endAttempt := []record.Option{{Finding: FindingNoted, Effect: EffectEndsAttempt}}
	switch {
	case o.refunding(a) && a.cancelPending():
		return record.Assessment{Situation: SituationCancelPending, Unknown: UnknownRefund}
	case o.refunding(a):
		// paid_by_hand is never offered here, because a send of this refund may still be in flight.
		return record.Assessment{Situation: SituationRefundUnknown, Unknown: UnknownRefund, Options: []record.Option{
			{Finding: FindingReturned, Effect: EffectCompletesRefund}, {Finding: FindingNotReturned, Effect: EffectFailsRefund},
		}}
	case o.owed(a) > 0 && o.mustReturn(a):
		return o.assessUnwantedMoney(a)
	case a.awaitsDeposit() || a.StrayAccount == StrayAccountOpen:
		return record.Assessment{Situation: SituationDepositUnknown, Unknown: UnknownDeposit, Options: endAttempt}
	case o.unsettled(a):
		return record.Assessment{Situation: SituationChargeUnknown, Unknown: UnknownCharge, Options: endAttempt}
	default:
		return record.Assessment{Situation: SituationNothingAtStake, Options: []record.Option{OptionNoted}}
	}
}

func (o *Order) assessUnwantedMoney(a *Attempt) record.Assessment {
	found, p := record.Assessment{Owed: o.owed(a), Unknown: UnknownReturn}, cmp.Or(a.Poll, &Poll{})
	switch {
	case p.Silent:
		// However long the silence lasts, no transfer is offered. The advice is to cancel in the gateway's console,
		// and no look-up could show that somebody has done so.
		found.Situation = SituationReturnUnknown
		if o.ledgerHasRoom() {
			found.Options = []record.Option{{Finding: FindingReturned, Effect: EffectRecordsReturn}}
		}
	case p.CancelPending:
		found.Situation = SituationCancelPending
	case p.inDoubt():
		found.Situation = SituationReturnInDoubt
	default:
		found.Situation, found.Unknown = SituationReturnRefused, ""
		found.Options = []record.Option{{Finding: FindingPaidByHand, Effect: EffectRecordsTransfer, Transfer: found.Owed}}
	}
	return found
}

// assessFailedRefund offers no transfer. The buyer is paid by a new refund, which has its own safeguards.
func (o *Order) assessFailedRefund(r *Refund) record.Assessment {
	found := record.Assessment{
		Situation: SituationRefundOwed, Owed: o.stillOwedFor(r), Options: []record.Option{{Finding: FindingNoted, Effect: EffectDropsRefund}},
	}
	// The gateway could pay this refund late, or a retry of it, which has the same amount.
	mayLand := func(other *Refund) bool {
		return other.Amount == r.Amount && (other.Status == RefundInProgress || !other.WatchUntil.IsZero())
	}
	if find(o.Refunds, mayLand) != nil {
		found.Situation, found.Unknown = SituationRefundMayLand, UnknownRefund
	} else if o.mayBeInSum(r) {
		found.Situation, found.Unknown = SituationRefundInSum, UnknownRefund
	}
	return found
}

// mayBeInSum reports whether a cancelled sum that could include the refund was imported. The result is still true
// after the sum's case is resolved, because a resolution does not record what the operator found.
func (o *Order) mayBeInSum(r *Refund) bool {
	return slices.ContainsFunc(o.Cases, func(c Case) bool { return c.Kind == CaseLateRefund && c.Key == r.Ref })
}

// refundOfCase returns the refund that a case is about, or nil. Such a case has the refund's Ref as its Key.
func (o *Order) refundOfCase(c Case) *Refund {
	return find(o.Refunds, func(r *Refund) bool { return r.Ref != "" && r.Ref == c.Key })
}

// RefundedByHand is the part of an attempt's payment that the shop has returned by its own transfer, and that the gateway still holds.
func (o *Order) RefundedByHand(a *Attempt) money.Won { return o.heldByGateway(a) - o.netPaid(a) }

// netPaid is what the buyer has paid on an attempt, less all that went back by any route.
func (o *Order) netPaid(a *Attempt) money.Won {
	return o.Entries.sum(func(e *Entry) bool { return e.PGOrderID == a.PGOrderID })
}
