package httpapi

import (
	"errors"
	"net/http"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/web/wire"
)

// StatusOf returns the HTTP status of an error code. Callers rely on one rule: among these statuses, only 409
// and 5xx mean "retry the same request".
func StatusOf(code apperr.Code) int {
	switch code {
	case apperr.CodeInvalidRequest:
		return http.StatusBadRequest
	case apperr.CodeUnauthorized:
		return http.StatusUnauthorized
	case apperr.CodeForbidden:
		return http.StatusForbidden
	case apperr.CodePaymentFailed, apperr.CodePaymentNetCanceled, apperr.CodeRegistrationFailed:
		return http.StatusPaymentRequired
	case apperr.CodeNotFound:
		return http.StatusNotFound
	case apperr.CodeInProgress:
		return http.StatusConflict
	case apperr.CodeOrderPaid, apperr.CodeOrderRefunded, apperr.CodeOrderCanceled, apperr.CodeOrderExpired, apperr.CodeAwaitingDeposit,
		apperr.CodeTooManyAttempts, apperr.CodeTooManyRefunds, apperr.CodeNeedsReview, apperr.CodeReceiptExists, apperr.CodeTooManyReceipts,
		apperr.CodeCardUnusable, apperr.CodeSubscriptionOrder, apperr.CodeSubscriptionEnded, apperr.CodeAlreadySubscribed, apperr.CodeNothingOwed:
		return http.StatusGone
	case apperr.CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	case apperr.CodeIdempotencyMismatch, apperr.CodeAmountMismatch, apperr.CodePaymentKeyUsed, apperr.CodeBadSignature,
		apperr.CodeRefundExceedsBalance, apperr.CodeRefundRefused, apperr.CodeRefundedMeanwhile, apperr.CodeConsentOutOfWindow,
		apperr.CodeSubscriptionState, apperr.CodeCreditTooLarge, apperr.CodeNotCash, apperr.CodeReceiptRefused,
		apperr.CodeNotEscrow, apperr.CodeEscrowState, apperr.CodeEscrowForbidsRefund, apperr.CodeRegisterAtGateway, apperr.CodeDeliveryRefused:
		return http.StatusUnprocessableEntity
	case apperr.CodeOutcomeUnknown:
		return http.StatusGatewayTimeout
	default:
		return http.StatusServiceUnavailable
	}
}

// problem converts an error into an application/problem+json response. An internal error's text is never
// shown to the caller.
func problem(err error) Response {
	shown, ok := errors.AsType[*apperr.Error](err)
	if !ok {
		shown = &apperr.Error{Code: apperr.CodeUnavailable, Detail: "the request could not be completed now; send it again"}
	}
	status := StatusOf(shown.Code)
	resp, _ := Reply(status, wire.Problem{ // plain strings always encode
		Status: status, Code: shown.Code, Title: http.StatusText(status), Detail: shown.Detail,
		GatewayCode: shown.Gateway.Code, GatewayMessage: shown.Gateway.Message,
	})
	resp.headers["Content-Type"] = "application/problem+json"
	switch {
	case status == http.StatusUnauthorized:
		resp.headers["WWW-Authenticate"] = "Bearer"
	case status == http.StatusConflict || status >= http.StatusInternalServerError:
		resp.headers["Retry-After"] = "1"
	}
	return resp
}
