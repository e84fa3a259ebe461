package payment

import (
	"cmp"
	"fmt"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/engine/record"
)

// These durations depend on the gateways and the tax office, so [clock.Timing.Scaled] never shortens them.
const (
	// A gateway can add its receipt after the approval, and sends no webhook for that. So a cash payment with no
	// receipt is looked up twice more, at these times after the payment.
	firstLookForReceipt = 10 * time.Minute
	lastLookForReceipt  = 24 * time.Hour
	// TaxOfficeAnswersWithin is two business days, plus Korea's longest holidays.
	TaxOfficeAnswersWithin = 14 * 24 * time.Hour
)

// GatewayReceipt is what look-ups have shown of the gateway's own cash receipt. No money depends on it, and a look-up
// can rebuild it.
type GatewayReceipt struct {
	// Status is PENDING, ISSUED or FAILED. A receipt that has nothing left is shown as CANCELED.
	Status ReceiptStatus `store:"status"`
	// Issued is the receipt's first amount. It is 0 if the receipt failed, or was cancelled for another reason than a refund.
	Issued money.Won `store:"issued,omitempty"`
	// Excess is how much more the receipt stands for than the gateway holds, and may be negative. A gateway normally
	// reduces its receipt with each of its refunds. So the difference stays right after a refund, while an amount would not.
	Excess money.Won `store:"excess,omitempty"`
	// WatchUntil is set while the tax office has yet to answer about the issue or a cancel. Polling stops at this time.
	WatchUntil time.Time      `store:"watchUntil,omitempty"`
	Failure    *apperr.Reason `store:"failure,omitempty"`
}

// gatewayCaseKey is the Key of a case about the gateway's own receipt.
const gatewayCaseKey = "gateway"

// gatewayReceipt returns the state of the gateway's receipt, and false if there is none. Until a look-up has shown
// more, a receipt that the details name counts as issued for the whole payment.
func (o *Order) gatewayReceipt(a *Attempt) (GatewayReceipt, bool) {
	if a.GatewayReceipt != nil {
		return *a.GatewayReceipt, true
	}
	return GatewayReceipt{Status: ReceiptIssued, Issued: o.Amount}, a.namedReceipt() != nil
}

func (a *Attempt) namedReceipt() *CashReceipt {
	return cmp.Or(a.LaterReceipt, cmp.Or(a.Details, &Details{}).CashReceipt)
}

// standingAtGateway is the amount that the gateway's own receipt stands for.
func (o *Order) standingAtGateway(a *Attempt) money.Won {
	r, exists := o.gatewayReceipt(a)
	if !exists {
		return 0
	}
	// It can exceed Issued, if the receipt of an undone deposit still stands beside that of the next deposit.
	return (o.heldByGateway(a) + r.Excess).Clamp(r.Issued + max(r.Excess, 0))
}

func (o *Order) gatewayReceiptView(a *Attempt) *Receipt {
	r, exists := o.gatewayReceipt(a)
	if !exists {
		return nil
	}
	named := cmp.Or(a.namedReceipt(), &CashReceipt{})
	view := &Receipt{Type: named.Type, Status: r.Status, Amount: o.standingAtGateway(a), IssueNumber: named.IssueNumber, URL: named.URL, Failure: r.Failure}
	if view.Status.Valid() && view.Amount == 0 {
		view.Status = ReceiptCanceled
	}
	return view
}

// observeGatewayReceipt records what an approved payment shows of the gateway's receipt. If the payment no longer
// shows a receipt, the stored one stays: wrongly forgetting it would let hanbeon issue a second receipt.
func (o *Order) observeGatewayReceipt(a *Attempt, seen Observation, at clock.Moment) {
	switch {
	case seen.Payment.Receipt == nil:
		return
	case !seen.LookUp && a.GatewayReceipt != nil:
		return // a reply may be a replay, and so may be older than what is stored
	case a.Status != AttemptCompleted && !o.receiptOutlivesDeposit(a, seen, at):
		return
	}
	before := *cmp.Or(o.gatewayReceiptView(a), &Receipt{})
	if !seen.LookUp && a.Outcome == AttemptCompleted {
		before = Receipt{} // the approval has only just named the receipt
	}
	named := seen.Payment.Details.CashReceipt.Sanitized()
	if a.Status == AttemptCompleted && named != nil && *named != *cmp.Or(a.namedReceipt(), &CashReceipt{}) {
		a.LaterReceipt = named
	}
	a.GatewayReceipt = o.updatedGatewayReceipt(a, seen, at)
	o.announceReceipt(a, before, *o.gatewayReceiptView(a), at)
}

// updatedGatewayReceipt returns what to store for the receipt that the payment shows.
func (o *Order) updatedGatewayReceipt(a *Attempt, seen Observation, at clock.Moment) *GatewayReceipt {
	shown, balance := seen.Payment.Receipt, seen.Payment.Balance
	stored := cmp.Or(a.GatewayReceipt, &GatewayReceipt{})
	r := &GatewayReceipt{Status: shown.Status, Issued: shown.Issued.Clamp(o.Amount)}
	if !shown.HidesCancels {
		standing := max(shown.Issued-shown.Canceled, 0)
		r.Excess = standing - balance
		// A receipt that is gone while the payment still has money was not cancelled by refunds.
		wasGoneBefore := a.GatewayReceipt != nil && stored.Issued == 0
		if standing == 0 && (balance > 0 || wasGoneBefore) {
			r.Issued = 0
		}
	}
	waiting := shown.Status == ReceiptPending || shown.CancelPending
	if knownExcess := max(stored.Excess, 0); r.Excess > knownExcess && !o.gatewayHadTimeToFollow(a, seen, at) {
		r.Excess, waiting = knownExcess, true
	}
	if waiting {
		r.WatchUntil = cmp.Or(stored.WatchUntil, at.Now.Add(TaxOfficeAnswersWithin))
	}
	if shown.Status == ReceiptFailed {
		r.Failure = WithoutBuyersNumber(shown.Failure)
	}
	return r
}

// receiptOutlivesDeposit reports whether the gateway still shows a valid receipt for a deposit that the bank has undone.
func (o *Order) receiptOutlivesDeposit(a *Attempt, seen Observation, at clock.Moment) bool {
	shown := seen.Payment.Receipt
	return !shown.HidesCancels && shown.Issued > shown.Canceled && o.gatewayHadTimeToFollow(a, seen, at)
}

// gatewayHadTimeToFollow reports whether a look-up came long enough after the last movement of money at the gateway.
// A gateway may cancel its receipt a little after the refund.
func (o *Order) gatewayHadTimeToFollow(a *Attempt, seen Observation, at clock.Moment) bool {
	recent := func(e *Entry) bool {
		return e.PGOrderID == a.PGOrderID && !e.ByHand && e.Amount < 0 && seen.AskedAt.Before(e.At.Add(at.WatchFor))
	}
	return find(o.Entries, recent) == nil
}

// followRefundWithReceipt is called for every change of a refund. If the gateway has paid the refund, look-ups must check
// that it has reduced its receipt too. After a manual refund, they must notice when a person has done that.
func (o *Order) followRefundWithReceipt(a *Attempt, paidByGateway bool, at clock.Moment) {
	if r, exists := o.gatewayReceipt(a); exists && r.Issued > 0 && paidByGateway {
		r.WatchUntil = at.Now.Add(TaxOfficeAnswersWithin)
		a.GatewayReceipt = &r
	}
	o.reviewGatewayReceipt(a, at)
	if next := o.nextLookForReceipt(a, at.Now, at); !next.IsZero() {
		a.ensurePoll().At = clock.Earliest(a.ensurePoll().At, next)
	}
}

// reviewGatewayReceipt opens and closes the cases about the gateway's receipt. Neither gateway documents a call that
// cancels the receipt of a payment, so a person must do that in the gateway's console.
func (o *Order) reviewGatewayReceipt(a *Attempt, at clock.Moment) {
	r, _ := o.gatewayReceipt(a)
	cash, _ := o.cashHeld(a)
	standing := o.standingAtGateway(a)

	tooLarge := fmt.Sprintf("the gateway's cash receipt stands for %d won, and the shop holds %d", standing, cash)
	o.keepCase(standing > cash, Case{Kind: CaseReceiptTooLarge, Subject: a.PGOrderID, Key: gatewayCaseKey, Detail: tooLarge}, at)
	failed := "the tax office rejected the gateway's cash receipt: " + Explain(r.Failure)
	unreplaced := r.Status == ReceiptFailed && cash > 0 && a.PaidInCash() && a.OwnReceipt == nil
	o.keepCase(unreplaced, Case{Kind: CaseReceiptFailed, Subject: a.PGOrderID, Key: gatewayCaseKey, Detail: failed}, at)
}

// nextLookForReceipt returns when to look the payment up again for the gateway's receipt, or zero.
func (o *Order) nextLookForReceipt(a *Attempt, askedAt time.Time, at clock.Moment) time.Time {
	r, exists := o.gatewayReceipt(a)
	tooLarge := func(c Case) bool { return caseAbout(CaseReceiptTooLarge, a)(c) && c.Key == gatewayCaseKey }
	switch paidAt := o.ChargedAt(a); {
	case askedAt.Before(r.WatchUntil):
		return at.BackOff(r.WatchUntil.Add(-TaxOfficeAnswersWithin), at.WatchFor, 2*longestSlowGap)
	case o.Cases.FindOpen(tooLarge) != nil:
		return at.Now.Add(goneGatewayGap) // the case closes by itself once somebody has cancelled the receipt
	case exists || !a.PaidInCash() || a.Status != AttemptCompleted:
	case a.Charge == nil && askedAt.Before(paidAt.Add(firstLookForReceipt)):
		// A saved bank account's charge gets only the last look-up. BillingRate does not limit look-ups, so during a long
		// backlog of renewals the first ones would exceed the gateway's rate limit, and the charges would be throttled.
		return paidAt.Add(firstLookForReceipt)
	case askedAt.Before(paidAt.Add(lastLookForReceipt)):
		return paidAt.Add(lastLookForReceipt)
	}
	return time.Time{}
}

// assessGatewayReceipt offers only to close the case, because a look-up would overrule any other finding.
func assessGatewayReceipt(c Case) record.Assessment {
	found := record.Assessment{Situation: record.Situation(c.Kind), Options: []record.Option{OptionNoted}}
	if c.Kind == CaseReceiptTooLarge {
		found.Situation = SituationGatewayReceiptTooLarge
	}
	return found
}

// WithoutBuyersNumber returns a gateway's error about a cash receipt, ready to store. The gateway's message may repeat
// the buyer's phone number or business number.
func WithoutBuyersNumber(why apperr.Reason) *apperr.Reason {
	why.Message = text.MaskLongNumbers(why.Message)
	return why.Truncated()
}

// Explain returns a gateway's error as text for the detail of a case. why may be nil.
func Explain(why *apperr.Reason) string {
	if why == nil || *why == (apperr.Reason{}) {
		return "no reason was given"
	}
	return text.OneLine(why.Code + " " + why.Message)
}
