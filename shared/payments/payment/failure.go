package payment

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
)

// MethodUnknown stands for the method of an attempt that was prepared with none. A gateway does not say how a
// declined payment was to be paid.
const MethodUnknown Method = "unknown"

// noAnswer is the reason of an attempt that was net-cancelled with no error from its gateway.
var noAnswer = apperr.Reason{Code: "NO_ANSWER", Message: "결제사의 응답을 받지 못했습니다."}

// ChosenMethod is the way to pay that the buyer set out with, or the virtual account that they got. [Details] has how they paid in the end.
func (a *Attempt) ChosenMethod() Method {
	switch {
	case a.Chosen != "":
		return a.Chosen
	case a.Charge != nil:
		return PayByCard
	case a.Account != nil:
		return PayByVirtualAccount
	default:
		return MethodUnknown
	}
}

// EndedUnpaid reports whether the attempt was declined or net-cancelled, or had a virtual account that closed empty.
func (a *Attempt) EndedUnpaid() bool { return a.releasedOrder() }

// FailureReason says why an attempt ended unpaid.
func (a *Attempt) FailureReason() apperr.Reason { return FailureReasonOf(a.Failure) }

// FailureReasonOf is [Attempt.FailureReason] for the failure that an attempt or its event stores.
func FailureReasonOf(stored *apperr.Reason) apperr.Reason { return *cmp.Or(stored, &noAnswer) }

// FailedAt dates a failed attempt by when it reached its gateway. That is when the buyer tried to pay, however long
// a net-cancel then took.
func (o *Order) FailedAt(a *Attempt) time.Time { return cmp.Or(a.StartedAt, o.CreatedAt) }

// LastFailure returns the latest failed attempt of an order that no attempt holds, or nil.
func (o *Order) LastFailure() (last *Attempt) {
	if o.ActiveAttempt() != nil {
		return nil
	}
	for i := range o.Attempts {
		if a := &o.Attempts[i]; a.EndedUnpaid() && (last == nil || !a.StartedAt.Before(last.StartedAt)) {
			last = a
		}
	}
	return last
}
