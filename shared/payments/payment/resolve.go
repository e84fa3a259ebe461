package payment

import (
	"cmp"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
)

// CheckResolution validates a resolution. The error names the first invalid field.
func CheckResolution(r record.Resolution) error {
	all := []record.Finding{FindingReturned, FindingPaidByHand, FindingNotReturned, FindingSameAccount, FindingDone, FindingNotDone, FindingNoted}
	if !slices.Contains(all, r.Finding) {
		return apperr.Invalidf("finding must be one of %v", all)
	}
	return cmp.Or(checkText("operator", r.Operator, maxID), checkText("reason", r.Reason, maxText))
}

// CheckResolves returns nil if res can close the case, or if res repeats the resolution that closed it.
func (o *Order) CheckResolves(number int, res record.Resolution) error {
	return o.Cases.CheckResolves(number, res, o.Assess)
}

// Resolve closes a case, and does what [Order.Assess] says that the finding would do. If the case is about an
// unsettled outcome (see [Order.DecidesMoney]), seen must be a look-up that was just made and observed.
func (o *Order) Resolve(number int, res record.Resolution, seen Observation, at clock.Moment) error {
	c := o.Cases.Find(number)
	if err := o.CheckResolves(number, res); err != nil || !c.IsOpen() {
		return err
	}
	option, _ := o.Assess(*c).Option(res.Finding)
	resolved, a, decidesMoney := *c, o.Attempt(c.Subject), o.DecidesMoney(*c)
	if err := o.checkLookUpAllows(option.Effect, a, seen); err != nil {
		return err
	}
	o.ResolveCase(c, res, at.Now)

	switch option.Effect {
	case EffectLinksAccounts:
		a.planLookUpSoon(at)
		a.Poll.At = at.Now
		return nil
	case EffectTakesBackRefund:
		return o.TakeBackRefund(TakeBack{RefundID: o.refundOfCase(resolved).RefundID, Operator: res.Operator, Reason: res.Reason}, at)
	case EffectRecordsReceiptCall, EffectRetriesReceiptCall:
		a.passFindingToReceipts(at)
	case EffectCompletesRefund:
		o.completeOnOperatorsWord(a, seen, at)
	case EffectFailsRefund:
		o.giveUpRefund(a, o.UnsettledRefund(), apperr.Reason{Code: "NOT_RETURNED", Message: "환불되지 않은 것으로 확인되었습니다."}, at)
	case EffectRecordsTransfer:
		o.endAttempt(a, &Entry{Kind: EntryReturn, Amount: -option.Transfer, At: at.Now, ByHand: true}, at)
	case EffectRecordsReturn:
		o.endAttempt(a, &Entry{Kind: EntryReturn, Amount: -o.owed(a), At: at.Now, Vouched: true}, at)
	case EffectEndsAttempt:
		o.endAttempt(a, nil, at)
	default:
	}

	if !decidesMoney {
		if resolved.Key == contradictionKey && a.Poll != nil && !o.unsettled(a) {
			a.Poll.UnsettledSince = time.Time{} // the gateway did answer, so this time is not overdue
		}
		return nil
	}
	o.reschedule(a, time.Time{}, at)
	if a.Poll != nil && !seen.Conclusive(a) {
		a.Poll.SlowFrom = at.Now.Add(goneAfter)
	}
	return nil
}

// checkLookUpAllows refuses an effect that the look-up made just now contradicts, or does not support.
func (o *Order) checkLookUpAllows(effect record.Effect, a *Attempt, seen Observation) error {
	switch p := seen.Payment; effect {
	case EffectRecordsTransfer:
		// Somebody may have cancelled the payment a moment ago, and the operator would then pay it again.
		if stillHeld := seen.returnable(a) && p.State == StateCharged && p.Balance == o.owed(a); !stillHeld {
			return apperr.Errorf(apperr.CodeUnavailable, "the gateway must first say that it still holds the money; transfer nothing yet")
		}
	case EffectCompletesRefund:
		disproved := o.proves(a, p) && p.State == StateCharged && p.Balance >= p.balanceAfterCancels()
		if disproved && len(o.candidateCancels(o.UnsettledRefund(), seen)) == 0 {
			return apperr.Invalidf(`finding cannot be "returned": the gateway shows no cancel for this refund`)
		}
	default:
	}
	return nil
}

// endAttempt ends an attempt unpaid on an operator's decision. returned is the entry for its money, or nil.
func (o *Order) endAttempt(a *Attempt, returned *Entry, at clock.Moment) {
	wasClosed := a.Closed()
	o.StartNetCancel(a.PGOrderID, at)
	if returned != nil {
		o.addEntry(a, *returned)
	}
	if a.StrayAccount == StrayAccountOpen {
		a.StrayAccount = ""
	}
	switch {
	case a.netCanceling():
		o.move(a, AttemptNetCanceled, at)
	case a.awaitsDeposit():
		a.CloseReason = cmp.Or(a.CloseReason, closedByOperator)
		o.closeUnfunded(a, at)
	case wasClosed && returned != nil:
		o.emit(Event{Type: EventPaymentReversed, PGOrderID: a.PGOrderID}, at)
	}
	// An approval, a deposit or a cancel of ours may still be on its way.
	a.watchFor(at.WatchFor, at)
}

// completeOnOperatorsWord completes the unsettled refund, which an operator says that the gateway has paid.
func (o *Order) completeOnOperatorsWord(a *Attempt, seen Observation, at clock.Moment) {
	r := o.UnsettledRefund()
	if found := o.candidateCancels(r, seen); len(found) > 0 && found[0].Amount <= r.Amount {
		o.completeRefund(a, r, found[0], at)
	} else {
		r.Vouched, r.Unverified = true, true
		o.completeByHand(r, at)
	}
	a.watchFor(at.WatchFor, at)
}

// TransferFor returns the sum that the operator who resolved a case must send to the buyer, or zero. It is
// read from the ledger, because the gateway may have returned a part since the operator read the case.
func (o *Order) TransferFor(c Case) money.Won {
	if c.Resolution == nil || c.Resolution.Finding != FindingPaidByHand {
		return 0
	}
	return -o.Entries.sum(func(e *Entry) bool { return e.ByHand && e.PGOrderID == c.Subject && e.At.Equal(c.ClosedAt) })
}

// Unconfirmed reports whether an entry says that the gateway moved money on an operator's word alone, or
// corrects such an entry. A refund's entry of this kind is also ByHand, which keeps it out of the gateway's balance.
func (o *Order) Unconfirmed(e Entry) bool {
	return e.Vouched || e.ByHand && e.Reverses > 0 && o.Entries[e.Reverses-1].Vouched
}
