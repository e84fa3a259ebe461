package toss

import "hanbeon/shared/payment"

// class is what an error code proves. The zero value proves nothing, which is
// the class of every code that is not listed here. Among those are
// ALREADY_PROCESSED_PAYMENT, DUPLICATED_ORDER_ID, PROVIDER_ERROR and all 5xx
// codes, after which the buyer may have been charged, and FDS_ERROR, after
// which the buyer can still verify and pay.
type class struct {
	verdict payment.Verdict
	trouble payment.Trouble
}

// classifyAny knows the codes that mean the same on every endpoint.
func classifyAny(code string, onSetup payment.Verdict) class {
	switch code {
	case "UNAUTHORIZED_KEY", "INCORRECT_BASIC_AUTH_FORMAT", "API_KEY_ACCESS_DENIED", "INVALID_API_KEY", "NOT_FOUND_MERCHANT",
		"NOT_FOUND_TERMINAL_ID", "INVALID_UNREGISTERED_SUBMALL", "NOT_REGISTERED_BUSINESS", "INVALID_IDEMPOTENCY_KEY", "FORBIDDEN_REQUEST":
		return class{onSetup, payment.TroubleSetup}
	case "IDEMPOTENT_REQUEST_PROCESSING", "ALREADY_PROCESSING_REQUEST", "DUPLICATED_REQUEST", "ALREADY_REFUNDING_PAYMENT":
		return class{trouble: payment.TroubleBusy}
	default:
		return class{}
	}
}

func classifyConfirm(code string) class {
	switch code {
	case // declined
		"INVALID_REJECT_CARD", "INVALID_CARD_EXPIRATION", "INVALID_STOPPED_CARD", "INVALID_CARD_LOST_OR_STOLEN",
		"INVALID_CARD_NUMBER", "INVALID_AUTHORIZE_AUTH", "INVALID_ACCOUNT_INFO_RE_REGISTER", "RESTRICTED_TRANSFER_ACCOUNT",
		"NOT_ALLOWED_POINT_USE", "NOT_AVAILABLE_PAYMENT", "REJECT_CARD_PAYMENT", "REJECT_CARD_COMPANY", "REJECT_ACCOUNT_PAYMENT",
		"REJECT_TOSSPAY_INVALID_ACCOUNT", "INVALID_PASSWORD", "NOT_AVAILABLE_BANK",
		// over a limit
		"BELOW_MINIMUM_AMOUNT", "EXCEED_MAX_AMOUNT", "EXCEED_MAX_PAYMENT_AMOUNT", "EXCEED_MAX_MONTHLY_PAYMENT_AMOUNT",
		"EXCEED_MAX_DAILY_PAYMENT_COUNT", "EXCEED_MAX_ONE_DAY_WITHDRAW_AMOUNT", "EXCEED_MAX_ONE_TIME_WITHDRAW_AMOUNT",
		"EXCEED_MAX_AUTH_COUNT", "EXCEED_MAX_ONE_DAY_AMOUNT",
		// instalments
		"EXCEED_MAX_CARD_INSTALLMENT_PLAN", "INVALID_CARD_INSTALLMENT_PLAN",
		"NOT_SUPPORTED_INSTALLMENT_PLAN_CARD_OR_MERCHANT", "NOT_SUPPORTED_MONTHLY_INSTALLMENT_PLAN",
		// nothing to approve
		"NOT_FOUND_PAYMENT_SESSION", "NOT_FOUND_PAYMENT", "INVALID_REQUEST":
		return class{verdict: payment.Refused}
	default:
		return classifyAny(code, payment.Refused)
	}
}

// classifyLookUp takes one code for "no such payment". The other 404s mean a
// wrong path or a wrong kind of key.
func classifyLookUp(code string) class {
	switch code {
	case "NOT_FOUND_PAYMENT":
		return class{verdict: payment.NotFound}
	case "FORBIDDEN_CONSECUTIVE_REQUEST":
		return class{trouble: payment.TroubleThrottled}
	default:
		return classifyAny(code, payment.Unknown)
	}
}

// classifyCancel leaves ALREADY_CANCELED_PAYMENT unknown, for a look-up to verify.
func classifyCancel(code string) class {
	switch code {
	case "FORBIDDEN_CONSECUTIVE_REQUEST":
		return class{payment.Refused, payment.TroubleThrottled}
	case "NOT_CANCELABLE_PAYMENT", "NOT_CANCELABLE_AMOUNT", "NOT_CANCELABLE_PAYMENT_FOR_DORMANT_USER", "EXCEED_MAX_REFUND_DUE",
		"NOT_ALLOWED_PARTIAL_REFUND", "NOT_ALLOWED_PARTIAL_REFUND_WAITING_DEPOSIT", "REFUND_REJECTED",
		"EXCEED_CANCEL_AMOUNT_DISCOUNT_AMOUNT", "NOT_MATCHES_REFUNDABLE_AMOUNT", "INVALID_REQUEST", "NOT_FOUND_PAYMENT",
		"NOT_AVAILABLE_BANK", "EXCEED_CANCEL_LIMIT",
		"INVALID_REFUND_ACCOUNT_INFO", "INVALID_REFUND_ACCOUNT_NUMBER", "INVALID_BANK", "FORBIDDEN_BANK_REFUND_REQUEST":
		return class{verdict: payment.Refused}
	default:
		return classifyAny(code, payment.Refused)
	}
}
