package payment

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
)

// Check returns the first invariant that the order breaks. before is the stored order that this order will
// replace. Check runs before every write, so a bug in a transition stops one order instead of corrupting it.
func (o *Order) Check(before *Order) error {
	return cmp.Or(o.refusedChange, o.checkHistory(before), o.checkAttempts(), o.checkRefunds(), o.checkTransitions(before), o.checkEscrows(before))
}

// CheckComplete validates an order that was just read. Only a manual edit of the table can leave out the
// parts that it checks, and all other code assumes that they are there.
func (o *Order) CheckComplete() error {
	lacksAttempt := func(pgOrderID string) bool { return o.Attempt(pgOrderID) == nil }
	brokenRefund := func(r *Refund) bool { return lacksAttempt(r.PGOrderID) || r.Status == RefundFailed && r.Failure == nil }
	brokenAttempt := func(a *Attempt) bool {
		return a.Outcome == AttemptFailed && a.Failure == nil || a.awaitsDeposit() && (a.Account == nil || a.Poll == nil)
	}
	brokenCase := func(c Case) bool {
		if lacksAttempt(c.Subject) && (c.Key == contradictionKey || o.DecidesMoney(c) || isReceiptCase(c)) {
			return true
		}
		return c.Kind == CaseRefundFailed && o.refundOfCase(c) == nil || isOwnReceiptCase(c) && o.Attempt(c.Subject).OwnReceipt == nil
	}
	switch {
	case find(o.Refunds, brokenRefund) != nil:
		return errors.New("a refund lacks its attempt, or the reason why it failed")
	case find(o.Attempts, brokenAttempt) != nil:
		return errors.New("an attempt lacks its account, or the reason why it failed")
	case o.Cases.FindOpen(brokenCase) != nil:
		return errors.New("a case lacks its attempt, its refund or its cash receipt")
	}
	return nil
}

// checkHistory checks that nothing has changed that callers were already told, or that is already in the
// ledger.
func (o *Order) checkHistory(before *Order) error {
	switch {
	case len(o.Attempts) < len(before.Attempts) || len(o.Refunds) < len(before.Refunds):
		return errors.New("an attempt or a refund was removed")
	case len(o.Entries) < len(before.Entries) || !slices.Equal(o.Entries[:len(before.Entries)], before.Entries):
		return errors.New("a ledger entry was changed")
	case len(o.Entries)-o.NewEntries != len(before.Entries)-before.NewEntries:
		return errors.New("a new ledger entry would be left out of the indexes")
	case before.Closed != "" && o.Closed != before.Closed:
		return errors.New("a closed order was opened")
	}
	for i := range before.Attempts {
		was, a := &before.Attempts[i], &o.Attempts[i]
		outcomeChanged := was.Outcome != "" && a.Outcome != was.Outcome
		keyChanged := was.PaymentKey != "" && a.PaymentKey != was.PaymentKey
		reopened := was.Closed() && a.Status != was.Status
		if outcomeChanged || keyChanged || reopened {
			return fmt.Errorf("%s changed its outcome, its payment key or its final status", a.PGOrderID)
		}
	}
	for i := range before.Refunds {
		was, r := &before.Refunds[i], &o.Refunds[i]
		statusKept := r.Status == was.Status || was.CanTakeBack() && r.TakenBack()
		if was.Status != RefundInProgress && (!statusKept || r.Amount != was.Amount) {
			return fmt.Errorf("refund %d changed its outcome", i+1)
		}
	}
	return nil
}

func (o *Order) checkAttempts() error {
	for i := range o.Attempts {
		a := &o.Attempts[i]
		charge := o.currentCharge(a)
		switch sold := charge != nil && charge.Sale; {
		case a.holdsOrder() && (o.Closed != "" || a != o.ActiveAttempt()):
			return fmt.Errorf("%s holds an order that is closed, or that another attempt holds", a.PGOrderID)
		case sold != (a.Status == AttemptCompleted) || sold && charge.Amount != o.Amount:
			return fmt.Errorf("%s is %s, which its ledger entries do not bear out", a.PGOrderID, a.Status)
		case (o.unsettled(a) || a.awaitsDeposit()) && a.LookUpAt().IsZero():
			return fmt.Errorf("%s is unsettled, and no look-up is planned", a.PGOrderID)
		}
	}
	return nil
}

func (o *Order) checkRefunds() error {
	var completed money.Won
	for i := range o.Refunds {
		switch r := &o.Refunds[i]; {
		case r.Status == RefundCompleted:
			completed += r.Amount
		case r.Status == RefundInProgress && (r != o.UnsettledRefund() || o.Attempt(r.PGOrderID).Status != AttemptCompleted):
			return fmt.Errorf("refund %d is unsettled beside another, or on an unpaid attempt", i+1)
		}
	}
	if entered := -o.Entries.sum(func(e *Entry) bool { return e.RefundID != "" }); entered != completed {
		return fmt.Errorf("the refunds come to %d won, and their ledger entries to %d", completed, entered)
	}
	return nil
}

// checkTransitions enforces the three tables. One write can hold several changes of a status, so comparing
// the old status with the new one is not enough. The recorded changes are replayed from the old status, and
// they must end at the new one. A status that was assigned directly fails, even if the table has a row for
// it, because the row's event and outcome would be missing.
func (o *Order) checkTransitions(before *Order) error {
	changes := o.changes[min(len(before.changes), len(o.changes)):]
	for i := range o.Attempts {
		a, path := &o.Attempts[i], []AttemptStatus{AttemptReady}
		if i < len(before.Attempts) {
			path[0] = before.Attempts[i].Status
		}
		for _, c := range changes {
			if c.attempt != "" && c.pgOrderID == a.PGOrderID {
				path = append(path, c.attempt)
			}
		}
		if err := checkPath(attemptLifecycle, path, a.Status); err != nil {
			return fmt.Errorf("attempt %s: %w", a.PGOrderID, err)
		}
	}
	for i := range o.Refunds {
		r, path := &o.Refunds[i], []RefundStatus{RefundInProgress}
		if i < len(before.Refunds) {
			path[0] = before.Refunds[i].Status
		}
		for _, c := range changes {
			if c.refund != "" && c.refundID == r.RefundID {
				path = append(path, c.refund)
			}
		}
		if err := checkPath(refundLifecycle, path, r.Status); err != nil {
			return fmt.Errorf("refund %d: %w", i+1, err)
		}
	}
	path := []OrderStatus{before.Status()}
	for _, c := range changes {
		path = append(path, c.order)
	}
	if err := checkPath(orderLifecycle, path, o.Status()); err != nil {
		return fmt.Errorf("the order: %w", err)
	}
	return nil
}

// checkPath returns an error unless the recorded path follows the table and ends at the current status.
func checkPath[S ~string, E any](table record.Lifecycle[S, E], path []S, current S) error {
	if last := path[len(path)-1]; last != current {
		return fmt.Errorf("the status went from %s to %s without a transition", last, current)
	}
	return table.Check(path...)
}
