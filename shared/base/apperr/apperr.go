// Package apperr holds the errors that may be shown to a caller. Each has a stable code.
// Any other error is internal: it is logged, and the caller sees only "unavailable".
package apperr

import (
	"errors"
	"fmt"

	"hanbeon/shared/base/text"
)

// IsPublic reports whether err is or wraps an [Error], and so is safe to show to the caller.
func IsPublic(err error) bool { return errors.As(err, new(*Error)) }

// Code is the stable, machine-readable name of an error.
type Code string

// The codes that callers can see.
const (
	CodeInvalidRequest       Code = "invalid_request"
	CodeUnauthorized         Code = "unauthorized"
	CodeForbidden            Code = "forbidden"
	CodePaymentFailed        Code = "payment_failed"
	CodePaymentNetCanceled   Code = "payment_net_canceled"
	CodeNotFound             Code = "not_found"
	CodeInProgress           Code = "in_progress"
	CodeOrderPaid            Code = "order_paid"
	CodeOrderRefunded        Code = "order_refunded"
	CodeOrderCanceled        Code = "order_canceled"
	CodeOrderExpired         Code = "order_expired"
	CodeAwaitingDeposit      Code = "awaiting_deposit"
	CodeTooManyAttempts      Code = "too_many_attempts"
	CodeTooManyRefunds       Code = "too_many_refunds"
	CodeNeedsReview          Code = "needs_review"
	CodeRegistrationFailed   Code = "registration_failed"
	CodeCardUnusable         Code = "card_unusable"
	CodeSubscriptionOrder    Code = "subscription_order"
	CodeSubscriptionEnded    Code = "subscription_ended"
	CodeConsentOutOfWindow   Code = "consent_out_of_window"
	CodeAlreadySubscribed    Code = "already_subscribed"
	CodeNothingOwed          Code = "nothing_owed"
	CodeSubscriptionState    Code = "subscription_state"
	CodeCreditTooLarge       Code = "credit_too_large"
	CodeTooLarge             Code = "too_large"
	CodeIdempotencyMismatch  Code = "idempotency_mismatch"
	CodeAmountMismatch       Code = "amount_mismatch"
	CodePaymentKeyUsed       Code = "payment_key_used"
	CodeBadSignature         Code = "bad_signature"
	CodeRefundExceedsBalance Code = "refund_exceeds_balance"
	CodeRefundRefused        Code = "refund_refused"
	CodeRefundedMeanwhile    Code = "refunded_meanwhile"
	CodeNotCash              Code = "not_cash"
	CodeReceiptExists        Code = "receipt_exists"
	CodeReceiptRefused       Code = "receipt_refused"
	CodeTooManyReceipts      Code = "too_many_receipts"
	CodeNotEscrow            Code = "not_escrow"
	CodeEscrowState          Code = "escrow_state"
	CodeEscrowForbidsRefund  Code = "escrow_forbids_refund"
	CodeRegisterAtGateway    Code = "register_at_gateway"
	CodeDeliveryRefused      Code = "delivery_refused"
	CodeOutcomeUnknown       Code = "outcome_unknown"
	CodeUnavailable          Code = "unavailable"
)

// Error is an error that is safe to show to the caller. Any other error is
// internal: logged, never shown.
type Error struct {
	Code   Code
	Detail string
	// Gateway is the gateway's own code and message, if the gateway refused the request.
	Gateway Reason
}

// Reason is a gateway's own error code and message.
type Reason struct {
	Code    string `store:"code"`
	Message string `store:"message,omitempty"`
}

// The errors that need no further detail.
var (
	ErrUnauthorized = Errorf(CodeUnauthorized, "send the API key, or the checkout token of this order or card, as a Bearer token")
	ErrUnknown      = Errorf(CodeOutcomeUnknown, "the outcome is not known yet and will settle by itself; send this request again")
)

func (e *Error) Error() string { return string(e.Code) + ": " + e.Detail }

// Errorf builds an [Error].
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Invalidf returns a validation error. By convention, the message starts with the name of the field.
func Invalidf(format string, args ...any) error {
	return Errorf(CodeInvalidRequest, format, args...)
}

// CodeOf returns err's code: empty for nil, CodeUnavailable for an internal error.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return CodeUnavailable
}

// Truncated returns a copy whose code and message are short enough to store in a record.
func (r Reason) Truncated() *Reason {
	return &Reason{Code: text.TruncateBytes(r.Code, text.MaxWordBytes), Message: text.TruncateBytes(r.Message, text.MaxMessageBytes)}
}
