package payment

import (
	"time"

	"hanbeon/shared/base/clock"
)

// An operator may pay a buyer by hand only if the gateway cannot return the same money as well. The code
// here keeps track of that on the attempt's [Poll], for [Order.Assess].

// goneAfter is how long a gateway must be silent about a payment before we assume that it will stay so.
const goneAfter = 7 * 24 * time.Hour

// doubtEnded is the value of [Poll.InDoubtUntil] when nothing is in doubt. The zero time cannot mean that. The
// previous release drops the field whenever it writes the order, and its own cancels may be in flight too.
var doubtEnded = time.Unix(0, 0).UTC()

// inDoubt reports whether the unwanted money could leave the gateway without a new cancel, or nobody knows.
func (p *Poll) inDoubt() bool { return !p.InDoubtUntil.Equal(doubtEnded) }

func (a *Attempt) cancelPending() bool { return a.Poll != nil && a.Poll.CancelPending }

// noteAnswer records what a conclusive answer shows about money that could still move.
func (o *Order) noteAnswer(a *Attempt, seen Observation, at clock.Moment) {
	if seen.Verdict == NotFound && o.heldByGateway(a) > 0 {
		return // the gateway showed this money before, so "no such payment" does not say where it is
	}
	p := a.ensurePoll()
	p.Silent = false
	if seen.LookUp {
		p.CancelPending = len(seen.Payment.PendingRefs) > 0
		switch {
		case p.InDoubtUntil.IsZero() && o.needsPersonFor(a):
			o.startDoubt(a, at)
		case clock.Reached(p.InDoubtUntil, seen.AskedAt):
			p.InDoubtUntil = doubtEnded
		}
	}
}

// startDoubt is called when a case opens, and after the previous release has written an order that has a case.
// Before that, nobody recorded which cancels got no reply.
func (o *Order) startDoubt(a *Attempt, at clock.Moment) {
	if o.holdsDeposit(a) {
		o.doubtDeposit(a, at.Now)
	} else {
		o.DoubtCancel(a.PGOrderID, at)
	}
}

// doubtDeposit keeps an unwanted deposit in doubt until the gateway has shown it after the last moment at which
// its bank could undo it. No cancel of ours can return a deposit, so nothing else is in doubt.
func (o *Order) doubtDeposit(a *Attempt, shownAt time.Time) {
	a.ensurePoll().InDoubtUntil = doubtEnded
	if until := o.depositUndoableUntil(a); shownAt.Before(until) {
		a.Poll.InDoubtUntil = until
	}
}

// holdsDeposit reports whether the attempt's money is a deposit. Our cancels cannot return a deposit, because
// they carry no bank account.
func (o *Order) holdsDeposit(a *Attempt) bool {
	charge := o.currentCharge(a)
	return charge != nil && charge.Deposit
}

// CancelCouldRaceOperator reports whether an operator could pay the attempt's money by hand while a cancel
// is in flight. [Order.DoubtCancel] must then be stored before the cancel is sent.
func (o *Order) CancelCouldRaceOperator(a *Attempt) bool {
	return o.needsPersonFor(a) && !o.holdsDeposit(a)
}

// DoubtCancel records that a cancel may reach the gateway at any time within WatchFor.
func (o *Order) DoubtCancel(pgOrderID string, at clock.Moment) {
	o.Attempt(pgOrderID).ensurePoll().InDoubtUntil = at.Now.Add(at.WatchFor)
}

// CancelAnswered undoes DoubtCancel if the gateway replied to the cancel, since that cancel is then no longer
// in flight. before is the value that InDoubtUntil had, which may be about an earlier cancel.
func (o *Order) CancelAnswered(pgOrderID string, answer Answer, before time.Time) {
	if p := o.Attempt(pgOrderID).Poll; p != nil && (answer.Verdict != Unknown || answer.IsError()) {
		p.InDoubtUntil = before
	}
}
