package kakaopay

import (
	"hanbeon/shared/payments/payment"
)

// row is one error code's line in the [codes] table, with a column for each call.
type row struct {
	ready, approve, lookUp, cancel meaning
	// isVague is true for a code that is given for many faults of a request, which may include an unknown tid.
	isVague bool
}

// meaning is what an error code proves about one call. The zero value proves nothing: money may have moved.
type meaning struct {
	verdict payment.Verdict
	cause   payment.Cause
}

var (
	refused         = meaning{verdict: payment.Refused}
	refusedForSetup = meaning{verdict: payment.Refused, cause: payment.CauseSetup}
	// badSetup raises an alarm, so it is never for a code that a buyer's input can cause.
	badSetup = row{ready: refusedForSetup, approve: refusedForSetup, cancel: refusedForSetup, lookUp: meaning{cause: payment.CauseSetup}}
)

// column picks the meaning for one kind of call from a row.
type column func(row) meaning

func onReady(r row) meaning   { return r.ready }
func onApprove(r row) meaning { return r.approve }
func onLookUp(r row) meaning  { return r.lookUp }
func onCancel(r row) meaning  { return r.cancel }
