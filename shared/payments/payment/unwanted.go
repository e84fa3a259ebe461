package payment

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
)

// Unwanted money is money on an attempt that must not keep it. Either the attempt is being net-cancelled, or
// it has already ended unpaid and the money arrived later (stray money).

// StrayAccount is the state of an empty virtual account on an attempt that must not take money.
type StrayAccount string

// The states. The zero value means that no such account is known of.
const (
	StrayAccountOpen   StrayAccount = "open"
	StrayAccountClosed StrayAccount = "closed"
)

// ReversalStatus is the progress of returning unwanted money.
type ReversalStatus string

// The statuses of a reversal.
const (
	ReversalPending  ReversalStatus = "PENDING"
	ReversalReturned ReversalStatus = "RETURNED"
	// ReversalManual means an operator paid the buyer outside the gateway. The gateway still holds the money.
	ReversalManual ReversalStatus = "MANUAL"
)

// Reversal summarises an attempt's unwanted money. It is derived from the ledger.
type Reversal struct {
	Status ReversalStatus
	// Amount is what the buyer was charged. It is zero if there was only an empty account to close.
	Amount money.Won
	// Owed is the part of Amount that has not been returned yet.
	Owed                  money.Won
	ChargedAt, ReturnedAt time.Time
}

// Reversal returns the summary of the attempt's unwanted money, or nil if it never had any.
func (o *Order) Reversal(a *Attempt) *Reversal {
	r := Reversal{Status: ReversalReturned, Owed: max(o.owed(a), 0)}
	if charge := o.currentCharge(a); charge != nil && !charge.Sale {
		r.Amount, r.ChargedAt = charge.Amount, charge.At
	}
	if number := o.Entries.latestUnreversed(returnOf(a)); number > 0 {
		r.ReturnedAt = o.Entries[number-1].At
	}
	switch {
	case o.returnedByHand(a):
		r.Status = ReversalManual
	case o.mustReturn(a):
		r.Status, r.ReturnedAt = ReversalPending, time.Time{}
	case r.Amount == 0 && a.StrayAccount == "":
		return nil
	}
	return &r
}

// owed is the unwanted money that has not been returned yet. It is negative if more was returned than was
// charged.
func (o *Order) owed(a *Attempt) money.Won {
	return o.Entries.sum(func(e *Entry) bool { return !e.Sale && e.PGOrderID == a.PGOrderID })
}

// PaidByHand returns the part of an attempt's unwanted money that an operator has returned by bank transfer.
func (o *Order) PaidByHand(a *Attempt) money.Won {
	return -o.Entries.sum(func(e *Entry) bool { return returnOf(a)(e) && e.ByHand })
}

func (o *Order) returnedByHand(a *Attempt) bool { return o.PaidByHand(a) > 0 }

// mustReturn reports whether the attempt has unwanted money or an open account to cancel at the gateway.
// After an operator has paid the buyer by hand, a cancel would pay the buyer twice.
func (o *Order) mustReturn(a *Attempt) bool {
	return a.StrayAccount == StrayAccountOpen || o.owed(a) > 0 && !o.returnedByHand(a)
}

// WantsCancel reports whether the order records the intent to cancel the attempt's payment in full. No cancel
// is sent until this is true of the stored order.
func (o *Order) WantsCancel(a *Attempt) bool {
	return a.netCanceling() || a.Status == AttemptClosing || o.mustReturn(a)
}

// CancelFailed handles a cancel that did not settle the attempt. answer is the cancel's reply, and seen is
// the look-up that followed. If the gateway refuses to return money, a case is opened. Polling goes on, and
// closes the case if the money is returned later.
func (o *Order) CancelFailed(pgOrderID string, answer Answer, seen Observation, at clock.Moment) {
	switch a, p := o.Attempt(pgOrderID), seen.Payment; {
	case a.Status == AttemptClosing && o.proves(a, p) && p.State == StateWaiting && p.Account.expired(seen.AskedAt):
		// The gateway accepts no deposit after its own deadline, so the account can be treated as closed.
		o.closeUnfunded(a, at)
		o.reschedule(a, time.Time{}, at)
	case o.owed(a) > 0 && answer.Verdict == Refused && answer.Cause == "" && seen.returnable(a):
		o.reportStrayMoney(a, o.strayMoneyDetail(a)+": "+answer.Reason.Code+" "+answer.Reason.Message, at)
	}
}

// reportStrayMoney opens a stray_money case, or updates the open case. An operator may have resolved an
// identical case by mistake. The money is still owed, so a new case is opened then too.
func (o *Order) reportStrayMoney(a *Attempt, detail string, at clock.Moment) {
	c := Case{Kind: CaseStrayMoney, Subject: a.PGOrderID, Detail: detail}
	if !o.OpenCase(c, at) {
		c.Detail = "as of " + formatKST(at.Now) + ", " + detail
		o.OpenCase(c, at)
	}
}

func (o *Order) strayMoneyDetail(a *Attempt) string {
	return fmt.Sprintf("the gateway refuses to return %d won", o.owed(a))
}

func (o *Order) observeUnwanted(a *Attempt, seen Observation, at clock.Moment) {
	wasPending, owed, entriesBefore := o.mustReturn(a), o.owed(a), len(o.Entries)
	switch {
	case !seen.Foreign:
		o.recordUnwanted(a, seen, at)
		o.compareBalance(a, seen, at)
		if o.holdsDeposit(a) && seen.Verdict == Found {
			o.doubtDeposit(a, seen.AskedAt)
			o.followReturnPayout(a, seen.Payment, at)
		}
	case a.netCanceling() || !a.ensurePoll().WatchUntil.IsZero():
		// A case is needed only if our approval, whose outcome was unknown, may have charged the foreign payment.
		o.reportForeign(a, seen.Payment, at)
	}

	if o.mustReturn(a) {
		if !wasPending {
			a.beginQuestion(at)
		}
		// An operator pays the amount that the case names, so keep the case's text equal to what is still
		// owed.
		if c := o.Cases.FindOpen(caseAbout(CaseStrayMoney, a)); c != nil && o.owed(a) != owed {
			c.Detail = o.strayMoneyDetail(a)
		}
		return
	}
	returned := !seen.Foreign && seen.Payment.fullyCanceled()
	switch {
	case returned:
		// A payment can be approved only once, so nothing more can arrive and the watch can end.
		a.ensurePoll().WatchUntil = time.Time{}
	case a.netCanceling() && !seen.Foreign:
		// The gateway shows no money, but an approval that is in flight can succeed after any look-up.
		a.watchFor(at.WatchFor, at)
	}
	if a.netCanceling() {
		o.move(a, AttemptNetCanceled, at)
	} else if returned && !o.returnedByHand(a) && o.Entries.latestUnreversed(returnOf(a)) > entriesBefore {
		o.emit(Event{Type: EventPaymentReversed, PGOrderID: a.PGOrderID}, at)
	}
}

// recordUnwanted adds the unwanted money that the gateway shows to the ledger. If an answer merely omits a
// charge that the gateway showed before, the charge stays in the ledger.
func (o *Order) recordUnwanted(a *Attempt, seen Observation, at clock.Moment) {
	p := seen.Payment
	o.reverseDisproved(a, seen, at)
	if o.currentCharge(a) == nil && p.State == StateCharged {
		o.addEntry(a, Entry{Kind: EntryCharge, Amount: p.Amount, At: cmp.Or(p.ApprovedAt, at.Now), Deposit: p.Account != nil})
		// The buyer sees this charge on their card statement. Keep the details, so that support can find it
		// by its approval number. Only the paid attempt keeps a wallet's split, so that the largest order fits its item.
		a.Details = cmp.Or(a.Details, p.Details.WithoutSplit().Sanitized(p.Amount, p.Account != nil))
	}
	charged := o.currentCharge(a) != nil
	if charged && (p.State == StateCharged || p.State == StateVoid) {
		o.recordReturns(a, p, at)
	}

	switch {
	case p.State == StateWaiting && seen.returnable(a):
		a.StrayAccount = StrayAccountOpen
	case p.State == StateVoid && !charged:
		a.StrayAccount = StrayAccountClosed
	case a.StrayAccount == StrayAccountOpen:
		a.StrayAccount = ""
	}
}

// reverseDisproved reverses the entries of unwanted money that the gateway's answer disproves. The caller then
// enters what the gateway shows instead.
func (o *Order) reverseDisproved(a *Attempt, seen Observation, at clock.Moment) {
	p := seen.Payment
	vouchedReturn := func(e *Entry) bool { return returnOf(a)(e) && e.Vouched }
	if seen.LookUp && seen.Verdict == Found && o.Entries.latestUnreversed(vouchedReturn) > 0 {
		// The gateway's own word replaces the operator's, even if the two agree.
		o.correct(vouchedReturn)
	}
	showsMoney := seen.LookUp && p.State == StateCharged
	gatewayReturn := func(e *Entry) bool { return returnOf(a)(e) && !e.ByHand }
	for showsMoney && p.Balance > o.heldByGateway(a) && o.Entries.latestUnreversed(gatewayReturn) > 0 && o.ledgerHasRoom() {
		// The gateway holds money that it had shown as returned, so that money is owed again.
		o.correct(gatewayReturn)
	}
	switch charge := o.currentCharge(a); {
	case charge == nil:
	case charge.Vouched && seen.LookUp && !p.matchesCharge(charge):
		o.correct(chargeOf(a))
	case o.depositUndone(a, p):
		o.reverse(chargeOf(a), EntryDepositReversal, latestUndoTime(p, at))
	case showsMoney && p.Amount != charge.Amount && o.ledgerHasRoom():
		o.correct(chargeOf(a))
	}
}

// matchesCharge reports whether p is the charge that an operator vouched for.
func (p Snapshot) matchesCharge(charge *Entry) bool {
	return p.State == StateCharged && p.Amount == charge.Amount && (p.ApprovedAt.IsZero() || p.ApprovedAt.Sub(charge.At).Abs() <= maxClockSkew)
}

// recordReturns adds an entry for money that has left the gateway and is not in the ledger yet. It adds one
// entry for each new cancel, and then one for any drop in the balance that no listed cancel explains.
func (o *Order) recordReturns(a *Attempt, p Snapshot, at clock.Moment) {
	cancels := slices.SortedStableFunc(slices.Values(p.Cancels), func(x, y Cancel) int { return x.At.Compare(y.At) })
	left := p.Amount
	for _, c := range cancels {
		left -= c.Amount
		if left >= p.Balance && left < o.heldByGateway(a) && o.ledgerHasRoom() {
			o.addEntry(a, Entry{Kind: EntryReturn, Amount: left - o.heldByGateway(a), At: cmp.Or(c.At, at.Now)})
		}
	}
	if p.Balance < o.heldByGateway(a) && (p.Balance == 0 || o.ledgerHasRoom()) {
		o.addEntry(a, Entry{Kind: EntryReturn, Amount: p.Balance - o.heldByGateway(a), At: at.Now})
	}
}
