package payment

import (
	"fmt"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
)

// Observe updates an attempt from what its gateway showed. Confirms, retries, webhooks, audits and reconcile
// all use it. An inconclusive observation records no money and changes no status, though it may open a case.
func (o *Order) Observe(pgOrderID string, seen Observation, at clock.Moment) {
	a := o.Attempt(pgOrderID)
	if a.Status == AttemptReady {
		return
	}
	seen = o.Interpret(pgOrderID, seen, at)
	if seen.Conclusive(a) {
		o.noteAnswer(a, seen, at)
		a.noteIssue(seen.Payment)
		seen = o.withEmptiedDeposit(a, seen, at)
	}
	otherSum := o.showsOtherSum(a, seen)
	switch {
	case seen.OtherMerchant && o.NothingAtStake(a) && a.ensurePoll().WatchUntil.IsZero():
		// These keys can never show the payment, and no approval of it is in flight. Nobody has to act.
		o.reschedule(a, seen.AskedAt, at)
		return
	case seen.OtherMerchant:
		o.reportOtherMerchant(a, seen, at)
		return
	case a.approved() && o.contradicts(a, seen) && !otherSum:
		// A proven payment cannot change or disappear. So polling goes on until the gateway shows the payment
		// correctly again, or until an operator has resolved a case with these same figures.
		if seen.LookUp && !o.reportContradiction(a, seen, at) {
			o.reschedule(a, seen.AskedAt, at)
		}
		return
	case !seen.Conclusive(a):
		return
	}

	a.adoptKey(seen.Payment)
	a.ensurePoll().SlowFrom = time.Time{}
	o.closeCases(a, at, CaseMerchantChanged)
	switch {
	case a.Status == AttemptInProgress:
		o.observeInProgress(a, seen, at)
	case otherSum:
		o.rejectOtherSum(a, seen, at)
	case o.showsReturnedDeposit(a, seen, at):
		o.rejectReturnedDeposit(a, seen, at)
	case a.approved():
		o.Cases.Close(contradictionOf(a), at.Now)
		o.observeApproved(a, seen, at)
	default:
		o.observeUnwanted(a, seen, at)
	}
	o.noteUnwantedEscrow(a, seen.Payment)
	o.reschedule(a, seen.AskedAt, at)
}

// observeApproved records the deposits, refunds, cash receipt and escrow of an approved payment.
func (o *Order) observeApproved(a *Attempt, seen Observation, at clock.Moment) {
	a.noteEscrow(seen.Payment)
	if a.Account != nil {
		o.observeAccount(a, seen, at)
	}
	switch {
	case a.Status != AttemptCompleted:
		o.forgetDeposit(a, at)
	case seen.LookUp:
		o.matchCancels(a, seen, at)
		o.endUnseenRefund(a, seen, at)
		o.endRefundWatches(seen)
		o.followPayout(a, seen.Payment, at)
	case seen.Payment.Balance != o.heldByGateway(a):
		// A reply may be a replay with an old balance, so ask for a look-up before trusting the difference.
		o.RequestLookUp(a.PGOrderID, at)
	}
	o.compareBalance(a, seen, at)
	o.observeGatewayReceipt(a, seen, at)
	o.reviewGatewayReceipt(a, at)
	o.reviewEscrow(a, at)
}

// compareBalance compares the ledger with the balance that a look-up showed. It is a second check on every
// transition: if no new entry explains what the gateway did, it opens a case with both figures.
func (o *Order) compareBalance(a *Attempt, seen Observation, at clock.Moment) {
	if !seen.LookUp || o.refunding(a) || o.HasMoreToImport(a.PGOrderID, seen) {
		return
	}
	ours, theirs := o.heldByGateway(a), seen.Payment.Balance
	if seen.Payment.State != StateCharged {
		theirs = 0
	}
	var charged money.Won
	if charge := o.currentCharge(a); charge != nil {
		charged = charge.Amount
	}
	kept := o.netPaid(a)

	mismatch := Case{Kind: CaseBalanceMismatch, Subject: a.PGOrderID}
	switch {
	case ours != theirs:
		mismatch.Detail = fmt.Sprintf("the gateway holds %d won; our record says %d", theirs, ours)
	case kept < 0 || o.returnedByHand(a) && o.owed(a) != 0:
		mismatch.Detail = fmt.Sprintf("%d won was refunded of %d, counting manual refunds", charged-kept, charged)
	default:
		o.Cases.Close(mismatch, at.Now)
		return
	}
	o.OpenCase(mismatch, at)
}

// contradicts reports whether the gateway's answer cannot be true of a payment that it has already proven.
func (o *Order) contradicts(a *Attempt, seen Observation) bool {
	p := seen.Payment
	if seen.Conclusive(a) {
		return !o.proves(a, p) || p.State == StatePending
	}
	// A gateway may lower its balance a moment before it lists our cancel.
	return p.PaymentKey == a.PaymentKey && p.Inconsistent && !o.refunding(a)
}

// ExpectedAfter returns a copy of the order as it will be after a look-up has shown seen. It does not change
// o.
func (o *Order) ExpectedAfter(pgOrderID string, seen Observation, at clock.Moment) *Order {
	next := o.Clone()
	seen = o.Interpret(pgOrderID, seen, at)
	for {
		next.MarkStored()
		next.Observe(pgOrderID, seen, at)
		if next.Next(pgOrderID, Run{Done: []Action{ActionLookUp}, Seen: seen}, at).Action == ActionReject {
			next.Reject(pgOrderID, seen, at)
		}
		if !next.HasMoreToImport(pgOrderID, seen) {
			return next
		}
	}
}
