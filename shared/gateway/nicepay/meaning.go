package nicepay

import "hanbeon/shared/payments/payment"

// row is one result code's line in the [codes] table. It has a column for each kind of call, because a code can
// prove something about one call and nothing about another. A column that is left out means "unknown".
type row struct {
	approve meaning
	lookUp  meaning
	// cancel is for net-cancels and refunds too.
	cancel meaning
	// list is for the transaction list and the settlement list.
	list meaning
	// receipt is for the issue and the cancel of a cash receipt.
	receipt meaning
	// buyerCanceled is true if the payment window reports the code when the buyer chooses to leave.
	buyerCanceled bool
}

// meaning is what a result code proves about one call. The zero value proves nothing: money may have moved.
type meaning struct {
	verdict payment.Verdict
	cause   payment.Cause
}

// The values of a column.
var (
	// refused means that this call moved no money.
	refused = meaning{verdict: payment.Refused}
	// refusedForSetup is a refusal of our keys, IP address or contract.
	refusedForSetup = meaning{verdict: payment.Refused, cause: payment.CauseSetup}
	// unknownForSetup is the same fault on a look-up or a list. It does not say whether the payment exists.
	unknownForSetup = meaning{cause: payment.CauseSetup}
	// notFound means that NICEPAY has no such payment at this moment. On a list, it means that the list is empty.
	notFound = meaning{verdict: payment.NotFound}
	// duplicate means that an earlier request under the same id has arrived. That request may have failed.
	duplicate = meaning{cause: payment.CauseDuplicate}
	// throttled means that the call should be retried after a pause.
	throttled = meaning{cause: payment.CauseThrottled}
)

// Rows that many codes share, because the code means the same on every call.
var (
	// badSetup raises an alarm, so it is never for a code that a buyer's input can cause.
	badSetup   = row{approve: refusedForSetup, cancel: refusedForSetup, receipt: refusedForSetup, lookUp: unknownForSetup, list: unknownForSetup}
	notAllowed = row{approve: refused, cancel: refused, receipt: refused}
)

// column picks the meaning for one kind of call from a row.
type column func(row) meaning

func onApprove(r row) meaning { return r.approve }
func onLookUp(r row) meaning  { return r.lookUp }
func onCancel(r row) meaning  { return r.cancel }
func onReceipt(r row) meaning { return r.receipt }
