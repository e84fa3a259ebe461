package payment

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

// These durations depend on the banks, so [clock.Timing.Scaled] never shortens them.
const (
	// depositUsuallyUndoneWithin is the time within which a bank usually undoes a deposit, if it does so at
	// all.
	depositUsuallyUndoneWithin = 5 * time.Minute
	// depositUndoable is how long we poll for an undone deposit. The gateway may send no webhook about it.
	depositUndoable = 72 * time.Hour
	// payoutWithin is how long the bank transfer of a refund may take: two business days, plus Korea's
	// longest holidays.
	payoutWithin = 14 * 24 * time.Hour
)

// OnlyAwaitsDeposit reports whether the attempt has an open virtual account and nothing else to ask the
// gateway. Most look-ups are for such attempts and find nothing. So they are first made without the lock,
// which costs only one small write.
func (a *Attempt) OnlyAwaitsDeposit(now time.Time) bool {
	return a.Status == AttemptWaitingForDeposit && !a.Account.expired(now) && a.Poll.RequestedAt.IsZero() && a.Poll.UnsettledSince.IsZero()
}

// StillUnfunded handles a look-up that was made without the lock. If the account is still open and empty, it
// plans the next look-up and returns true. Otherwise it changes nothing, and the caller must settle the
// attempt under the lock.
func (o *Order) StillUnfunded(pgOrderID string, p Snapshot, at clock.Moment) bool {
	a := o.Attempt(pgOrderID)
	if !a.OnlyAwaitsDeposit(at.Now) || !o.proves(a, p) || p.State != StateWaiting {
		return false
	}
	a.noteIssue(p)
	o.reschedule(a, at.Now, at)
	return true
}

func (o *Order) observeAccount(a *Attempt, seen Observation, at clock.Moment) {
	p := seen.Payment
	if a.Status == AttemptCompleted && o.depositUndone(a, p) {
		o.reverse(chargeOf(a), EntryDepositReversal, latestUndoTime(p, at))
		if p.State == StateCharged {
			// The deposit was undone and made again between two look-ups, so the order stays paid.
			o.addSaleEntry(a, p, at)
			return
		}
		o.move(a, AttemptWaitingForDeposit, at)
	}
	switch {
	case !a.awaitsDeposit():
	case p.State == StateCharged:
		a.CloseReason = ""
		o.addSaleEntry(a, p, at)
		o.move(a, AttemptCompleted, at)
	case p.State != StateWaiting:
		o.closeUnfunded(a, at)
	case a.Account.expired(at.Now):
		o.StartClosing(a.PGOrderID, closeDeadline, at)
	}
}

// forgetDeposit drops the cash receipt and the escrow of a deposit that is no longer there, and gives up any refund of it.
func (o *Order) forgetDeposit(a *Attempt, at clock.Moment) {
	a.LaterReceipt, a.GatewayReceipt = nil, nil
	if a.Escrow != nil {
		a.Escrow = &Escrow{Tracked: a.Escrow.Tracked, Status: EscrowInProgress} // the next deposit has a new escrow
	}
	if r := o.UnsettledRefund(); r != nil {
		o.giveUpRefund(a, r, apperr.Reason{Code: "DEPOSIT_REVERSED", Message: "입금이 취소되어 환불할 금액이 없습니다."}, at)
	}
}

// depositUndone reports whether p shows that the attempt's current charge was a deposit that the bank has
// undone.
func (o *Order) depositUndone(a *Attempt, p Snapshot) bool {
	charge := o.currentCharge(a)
	// If nothing was refunded, and the gateway shows a later deposit or another amount, the deposit was undone
	// and made again between two look-ups.
	another := p.approvedAfter(charge.At) || p.Amount != charge.Amount
	madeAgain := p.State == StateCharged && p.Account != nil && another && o.heldByGateway(a) == charge.Amount && !charge.Vouched
	return o.ledgerHasRoom() && (p.State == StateWaiting || p.closedEmpty(charge.At) || madeAgain)
}

// approvedAfter reports whether p shows a deposit that was made after depositAt. It ignores a difference of
// up to a second, because gateways give some times in whole seconds.
func (p Snapshot) approvedAfter(depositAt time.Time) bool {
	return p.ApprovedAt.Sub(depositAt) > time.Second
}

// latestUndoTime returns the latest time at which the bank can have undone a deposit. No gateway reports the
// real time.
func latestUndoTime(p Snapshot, at clock.Moment) time.Time {
	if p.State == StateCharged {
		return cmp.Or(p.ApprovedAt, at.Now)
	}
	return at.Now
}

// closedEmpty reports whether p is an account that was closed with nothing in it, although we saw a deposit
// at depositAt. That means that the deposit was undone, not refunded.
func (p Snapshot) closedEmpty(depositAt time.Time) bool {
	if p.State != StateVoid && (p.State != StateFailed || p.Account == nil) {
		return false
	}
	if !p.MaybeFunded {
		return true
	}
	// NICEPAY shows a refunded account and an account that was closed empty both as cancelled. For the empty
	// account, paidAt is the time of issue, which is before the deposit that we saw.
	paidAt := p.ApprovedAt
	return len(p.Cancels) == 0 || !paidAt.IsZero() && paidAt.Before(depositAt) && !paidAt.Equal(depositAt.Truncate(time.Second))
}

// DepositInDoubt reports whether the attempt's deposit is so recent that the bank may well still undo it.
func (o *Order) DepositInDoubt(a *Attempt, now time.Time) bool {
	return a.Account != nil && now.Before(o.ChargedAt(a).Add(depositUsuallyUndoneWithin))
}

// depositUndoableUntil returns when we stop polling for the attempt's deposit to be undone. It is zero if the
// gateway holds no deposit.
func (o *Order) depositUndoableUntil(a *Attempt) time.Time {
	if charge := o.currentCharge(a); charge != nil && charge.Deposit && o.heldByGateway(a) > 0 {
		return charge.At.Add(depositUndoable)
	}
	return time.Time{}
}

// followPayout keeps polling until the refund of a deposit has reached the buyer's bank. It opens a case if
// the transfer fails or takes too long.
func (o *Order) followPayout(a *Attempt, p Snapshot, at clock.Moment) {
	a.ensurePoll().PayoutPending = false
	if p.Payout == PayoutNone || len(o.Refunds) == 0 {
		return
	}
	last := o.latestTransferredRefund()
	if p.Payout == PayoutPending && at.Now.Sub(last.RequestedAt) < payoutWithin {
		a.Poll.PayoutPending = true
		return
	}
	o.reportBounce(a, last, at)
}
