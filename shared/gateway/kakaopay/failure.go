package kakaopay

import (
	"cmp"
	"net/http"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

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

// answer classifies the error by the call's column of the [codes] table. A server error proves nothing, whatever its code.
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
