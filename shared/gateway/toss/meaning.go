package toss

import "hanbeon/shared/payments/payment"

// row is one error code's line in the [codes] table. It has a column for each kind of call, because a code can
// prove something about one call and nothing about another. A column that is left out means "unknown".
type row struct {
	approve meaning
	// charge is for charging a saved card. It also classifies the failure that a look-up shows on an aborted
	// payment, and the errors of issuing a billing key (see onIssue).
	charge chargeMeaning
	lookUp meaning
	// cancel is for refunds too, which use the same endpoint.
	cancel    meaning
	deleteKey meaning
	// list is for every list, and for reading an escrow.
	list meaning
	// receipt is for the issue and the cancel of a cash receipt. It also classifies the errors of a delivery (see onDelivery).
	receipt meaning
	// buyerCanceled is true if the payment window reports the code when the buyer chooses to leave.
	buyerCanceled bool
	// outsideContract is true if the code, on a list of cash receipts, means that the merchant cannot have issued any.
	outsideContract bool
}

// meaning is what an error code proves about one call. The zero value proves nothing: money may have moved.
type meaning struct {
	verdict payment.Verdict
	cause   payment.Cause
	decline payment.Decline
}

// The values of every column except charge.
var (
	// refused means that this call moved no money.
	refused = meaning{verdict: payment.Refused}
	// refusedForNow means that this call moved no money, and that the same call can succeed later.
	refusedForNow = meaning{verdict: payment.Refused, cause: payment.CauseThrottled}
	// refusedForSetup is a refusal of our keys, IP address or contract.
	refusedForSetup = meaning{verdict: payment.Refused, cause: payment.CauseSetup}
	// unknownForSetup is the same fault on a look-up, a list or a deletion. It does not say whether the thing exists.
	unknownForSetup = meaning{cause: payment.CauseSetup}
	// notFound means that Toss has no such payment or billing key at this moment.
	notFound = meaning{verdict: payment.NotFound}
	// busy means that an earlier call for the same payment is still running.
	busy = meaning{cause: payment.CauseBusy}
	// duplicate means that an earlier request under the same order id has arrived.
	duplicate = meaning{cause: payment.CauseDuplicate}
	// throttled means that the call should be retried after a pause.
	throttled = meaning{cause: payment.CauseThrottled}
)

// chargeMeaning is a type of its own so that `charge: refused` does not compile. A code that refuses a charge
// must say whose fault that is, because a subscription reacts differently: a card's fault uses up one of the
// renewal's retries, while any other fault is retried without limit, under an alarm.
type chargeMeaning meaning

// The values of the charge column. All but the last two mean that the call moved no money.
var (
	// cardForNow blames the card or the bank account, and a retry on a later day may succeed.
	cardForNow = chargeMeaning{verdict: payment.Refused, decline: payment.DeclineForNow}
	// cardForGood blames a card or a bank account that can never be charged again.
	cardForGood = chargeMeaning{verdict: payment.Refused, decline: payment.DeclineForGood}
	// keyUnknown means that this merchant account does not know the billing key.
	keyUnknown = chargeMeaning{verdict: payment.Refused, decline: payment.DeclineKeyUnknown}
	// keyMismatch means that the customer key is not the one that the billing key was issued with.
	keyMismatch = chargeMeaning{verdict: payment.Refused, decline: payment.DeclineKeyMismatch}
	// keyDeleted means that the billing key was deleted at Toss.
	keyDeleted = chargeMeaning{verdict: payment.Refused, decline: payment.DeclineKeyDeleted}
	// ourFault blames our request, the shop's contract or the gateway's side. The buyer could do nothing about it.
	ourFault = chargeMeaning(refused)
	// ourSetup blames our keys, IP address or contract as a whole.
	ourSetup = chargeMeaning(refusedForSetup)

	// unclearDecline leaves the outcome unknown. If the look-ups then show that nothing was charged, it blames the card.
	unclearDecline = chargeMeaning{decline: payment.DeclineForNow}
	// chargeBusy means that an earlier send of the same charge is still running.
	chargeBusy = chargeMeaning(busy)
)

// Rows that many codes share, because the code means the same on every call.
var (
	// badSetup raises an alarm, so it is never for a code that a buyer's input can cause.
	badSetup = row{
		approve: refusedForSetup, charge: ourSetup, cancel: refusedForSetup, receipt: refusedForSetup,
		lookUp: unknownForSetup, deleteKey: unknownForSetup, list: unknownForSetup,
	}
	notAllowed   = row{approve: refused, charge: ourFault, cancel: refused, receipt: refused, outsideContract: true}
	stillRunning = row{approve: busy, charge: chargeBusy, lookUp: busy, cancel: busy, deleteKey: busy, list: busy, receipt: busy}
)

// rowOf returns a code's row. An error with no code says nothing at all.
func rowOf(code string) row {
	if r, listed := codes[code]; listed || code == "" {
		return r
	}
	return unlisted
}

// column picks the meaning for one kind of call from a row.
type column func(row) meaning

func onApprove(r row) meaning   { return r.approve }
func onCharge(r row) meaning    { return meaning(r.charge) }
func onLookUp(r row) meaning    { return r.lookUp }
func onCancel(r row) meaning    { return r.cancel }
func onDeleteKey(r row) meaning { return r.deleteKey }
func onList(r row) meaning      { return r.list }
func onReceipt(r row) meaning   { return r.receipt }

// onDelivery treats an unlisted code as a refusal, because we know none of the codes of Toss's escrow API.
// That is safe: a delivery moves no money, and the escrow is read again before any retry.
func onDelivery(r row) meaning {
	if r == unlisted {
		return refused
	}
	return r.receipt
}

// onIssue follows the charge column, since Toss checks the same card with the same codes. The exception is a
// refusal of our own keys: an earlier try may have issued the billing key, so the outcome stays unknown.
func onIssue(r row) meaning {
	if r.charge == ourSetup {
		return unknownForSetup
	}
	return meaning{verdict: r.charge.verdict, cause: r.charge.cause}
}
