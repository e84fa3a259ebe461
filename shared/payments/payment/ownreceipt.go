package payment

import (
	"cmp"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
)

// OwnReceipt is the order's summary of the cash receipts that hanbeon has issued for an attempt. The receipts are a
// record of their own, in package cashreceipt, and each write of that record updates this summary in the same
// transaction. Their timer, cases and events belong to the order.
type OwnReceipt struct {
	// Latest is the receipt that was requested last, and Requests counts all that were requested.
	Latest   Receipt `store:"latest,omitempty"`
	Requests int     `store:"requests,omitempty"`
	// Standing is the sum that the receipts stand for at the gateway. Issued is their amount before any refund.
	Standing money.Won `store:"standing,omitempty"`
	Issued   money.Won `store:"issued,omitempty"`
	// Undecided is true while a call has no known outcome, or the tax office has yet to answer.
	Undecided bool `store:"undecided,omitempty"`
	// Reissuing is true if Latest is pending only because it is being issued again, after the tax office had taken it.
	Reissuing bool `store:"reissuing,omitempty"`
	// Followed is the result of [Order.CashToReceipt] that the receipts were last compared with. If the order now gives
	// another result, the receipts are due at once. So no refund has to remember to schedule them.
	Followed money.Won `store:"followed,omitempty"`
	// CheckAt is when the receipts next have work, or zero.
	CheckAt time.Time `store:"checkAt,omitempty"`
}

// CashToReceipt returns the amount that hanbeon's receipt for the attempt must stand for, and its tax-free part. That
// is the cash that the shop still holds, or nothing if the gateway has a valid receipt of its own.
func (o *Order) CashToReceipt(a *Attempt) (amount, taxFree money.Won) {
	if o.HasGatewayReceipt(a) {
		return 0, 0
	}
	return o.cashHeld(a)
}

// HasGatewayReceipt reports whether the gateway has a valid cash receipt of its own for the attempt.
func (o *Order) HasGatewayReceipt(a *Attempt) bool { return o.standingAtGateway(a) > 0 }

// DepositMayChangeUntil returns how long the attempt's deposit may still be undone, or be made again. It is zero for
// any other payment.
func (o *Order) DepositMayChangeUntil(a *Attempt, now time.Time) time.Time {
	if a.awaitsDeposit() {
		return now.Add(depositUndoable)
	}
	return o.depositUndoableUntil(a)
}

// receiptWorkAt returns when hanbeon's receipts for the attempt next have work, or zero.
func (o *Order) receiptWorkAt(a *Attempt) time.Time {
	if a.OwnReceipt == nil {
		return time.Time{}
	}
	if cash, _ := o.CashToReceipt(a); cash != a.OwnReceipt.Followed {
		return o.CreatedAt // any time in the past would do
	}
	return a.OwnReceipt.CheckAt
}

// ReceiptWorkDue reports whether hanbeon's receipts for the attempt have work now.
func (o *Order) ReceiptWorkDue(a *Attempt, now time.Time) bool {
	return clock.Reached(o.receiptWorkAt(a), now)
}

// BeginReceiptWork is stored in the write that takes the lock. It plans a retry, so that a crash loses no work, and an
// order that always fails is not tried in every run.
func (o *Order) BeginReceiptWork(pgOrderID string, at clock.Moment) {
	if a := o.Attempt(pgOrderID); a.OwnReceipt != nil {
		own := *a.OwnReceipt
		own.Followed, _ = o.CashToReceipt(a)
		own.CheckAt = at.Now.Add(at.StuckAfter)
		a.OwnReceipt = &own
	}
}

// NoteOwnReceipt stores the summary of hanbeon's receipts, and emits their events. cases are all that a person must
// look at now, so any other open case about these receipts is closed.
func (o *Order) NoteOwnReceipt(pgOrderID string, own OwnReceipt, cases []Case, at clock.Moment) {
	a := o.Attempt(pgOrderID)
	if a.Closed() {
		// Many attempts can end after an undone deposit. Their receipts are never shown, so they take no room on the order.
		own.Latest, own.Requests, own.Issued = Receipt{}, 0, 0
	}
	o.announceReceipt(a, cmp.Or(a.OwnReceipt, &OwnReceipt{}).Latest, own.Latest, at)
	a.OwnReceipt = &own

	for i := range o.Cases {
		c := &o.Cases[i]
		stillTrue := slices.ContainsFunc(cases, func(other Case) bool { return other.Kind == c.Kind && other.Key == c.Key })
		if c.IsOpen() && c.Subject == pgOrderID && isOwnReceiptCase(*c) && !stillTrue {
			c.ClosedAt = at.Now
		}
	}
	for _, c := range cases {
		c.Subject = pgOrderID
		o.OpenCase(c, at)
	}
	o.reviewGatewayReceipt(a, at)
}

func isReceiptCase(c Case) bool {
	return slices.Contains([]record.CaseKind{CaseReceiptUnknown, CaseReceiptFailed, CaseReceiptTooLarge, CaseReceiptTooSmall}, c.Kind)
}

func isOwnReceiptCase(c Case) bool { return isReceiptCase(c) && c.Key != gatewayCaseKey }

// FindingOn returns an operator's finding on the attempt's case with the same kind and Key as c, or "" if there is none.
func (o *Order) FindingOn(pgOrderID string, c Case) record.Finding {
	for _, other := range slices.Backward(o.Cases) {
		if other.Kind == c.Kind && other.Key == c.Key && other.Subject == pgOrderID && other.Resolution != nil {
			return other.Resolution.Finding
		}
	}
	return ""
}

func assessOwnReceipt(c Case) record.Assessment {
	done, notDone := record.Option{Finding: FindingDone, Effect: EffectRecordsReceiptCall}, record.Option{Finding: FindingNotDone, Effect: EffectRetriesReceiptCall}
	found := record.Assessment{Situation: record.Situation(c.Kind), Options: []record.Option{OptionNoted}}
	switch c.Kind {
	case CaseReceiptUnknown:
		found.Options = []record.Option{done, notDone}
	case CaseReceiptTooLarge:
		found.Options = []record.Option{done, notDone, OptionNoted}
	}
	return found
}

// passFindingToReceipts makes the attempt's receipts due. Their next run reads the finding from the resolved case.
func (a *Attempt) passFindingToReceipts(at clock.Moment) {
	own := *a.OwnReceipt
	own.CheckAt = at.Now
	a.OwnReceipt = &own
}
