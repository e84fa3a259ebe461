package httpapi

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/aws/aws-lambda-go/events"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/web/wire"
)

// Response is what a route's handler returns.
type Response struct {
	status   int
	headers  map[string]string
	cookies  []string
	body     string
	isReplay bool
}

// Text builds a response with any content type. Caching is disabled.
func Text(status int, contentType, body string) Response {
	return Response{status: status, body: body, headers: map[string]string{
		"Content-Type": contentType, "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff",
	}}
}

// Reply builds a JSON response.
func Reply(status int, body any) (Response, error) {
	encoded, err := json.Marshal(body)
	return Text(status, "application/json", string(encoded)+"\n"), err
}

// ReplyOrReplay builds the JSON response of an idempotent request. If replayed is true, an earlier request
// had already done the work, and the response gets the Idempotent-Replayed header.
func ReplyOrReplay(status int, body any, replayed bool) (Response, error) {
	resp, err := Reply(status, body)
	return resp.Replayed(replayed), err
}

// SourceHash returns the hash that allows an inline script or style in a Content-Security-Policy. It converts
// CRLF to LF as a browser does, in case git changed the line endings on checkout.
func SourceHash(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// With adds a header.
func (r Response) With(header, value string) Response {
	r.headers[header] = value
	return r
}

// Replayed marks the response as a replay of an earlier request's result. A handler can also return a marked
// empty response with an error, and the error's response then gets the mark.
func (r Response) Replayed(isReplay bool) Response {
	r.isReplay = isReplay
	return r
}

func (r Response) event() events.APIGatewayV2HTTPResponse {
	if r.isReplay {
		r.headers["Idempotent-Replayed"] = "true"
	}
	event := events.APIGatewayV2HTTPResponse{StatusCode: r.status, Headers: r.headers, Cookies: r.cookies, Body: r.body}
	// Lambda carries the body in a JSON string, which would garble a file's bytes.
	if r.headers["Content-Disposition"] != "" {
		event.Body, event.IsBase64Encoded = base64.StdEncoding.EncodeToString([]byte(r.body)), true
	}
	return event
}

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
