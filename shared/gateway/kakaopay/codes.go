package kakaopay

import (
	"cmp"
	"net/http"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// codes is the only place that says what a Kakao Pay error code means. Kakao Pay's own list could not be read, so
// only the errors of its API gateway, which come before any payment is touched, count as refusals.
//
// An empty column, an empty row and a missing row all mean "unknown", and hanbeon then looks the payment up.
var codes = map[string]row{
	"-400":     {ready: refusedForSetup, approve: refused, cancel: refused, isVague: true}, // a bad request; for ready, also a domain that is not registered
	"-401":     badSetup,                                                                   // a wrong secret key
	"-403":     badSetup,                                                                   // the application does not use the payment API
	"-404":     badSetup,                                                                   // a wrong URL
	quotaSpent: badSetup,                                                                   // the daily quota is spent, so a retry cannot help before midnight
	"-731":     badSetup,                                                                   // a wrong cid

	"-500": {}, // an internal error
	"-503": {}, // maintenance
	"-702": {}, // the tid is already paid
	"-780": {}, // the approval failed, but also: the bank's result is unknown, or another transaction is under way
	"-781": {}, // the cancel failed
	"-785": {}, // a duplicate approval or cancel
}

const quotaSpent = "-429"

// row is one error code's line in the [codes] table, with a column for each call.
type row struct {
	ready, approve, lookUp, cancel meaning
	// isVague is true for a code that is given for many faults of a request, which may include an unknown tid.
	isVague bool
}

// unexplainedCode returns the error code of a reply that blames the request for no known reason. Otherwise it returns "".
func unexplainedCode(reply gatewayhttp.Reply) gatewayhttp.Text {
	var f failure
	if !reply.Decode(&f) || reply.Status != http.StatusBadRequest && reply.Status != http.StatusNotFound {
		return ""
	}
	if r, listed := codes[string(f.Code)]; listed && !r.isVague {
		return ""
	}
	return f.Code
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

// failure is the body of an error.
type failure struct {
	Code    gatewayhttp.Text `json:"error_code"`
	Message string           `json:"error_message"`
	// Extras has the card's or the bank's own result, whose message is in Korean.
	Extras struct {
		Code    gatewayhttp.Text `json:"method_result_code"`
		Message string           `json:"method_result_message"`
	} `json:"extras"`
}

func (f failure) answer(call column, reply gatewayhttp.Reply) payment.Answer {
	reason := apperr.Reason{Code: string(f.Code), Message: cmp.Or(f.Extras.Message, f.Message)}
	if f.Code == quotaSpent {
		reason.Message = "카카오페이의 하루 호출 한도를 넘어, 자정까지 이용할 수 없습니다."
	}
	if f.Extras.Code != "" {
		reason.Code += "/" + string(f.Extras.Code)
	}
	if reply.Status >= http.StatusInternalServerError {
		return payment.Answer{Reason: reason}
	}
	m := call(codes[string(f.Code)])
	return payment.Answer{Verdict: m.verdict, Cause: m.cause, Reason: reason}
}
