package probe

import (
	"fmt"
	"slices"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// said describes an answer for the report, in words that can follow "it got".
func said(answer payment.Answer) string {
	switch p := answer.Payment; {
	case answer.Verdict == payment.Found && p.State == payment.StateCharged:
		return fmt.Sprintf("a payment of %d won with %d left", p.Amount, p.Balance)
	case answer.Verdict == payment.Found && p.State == payment.StateUnknown:
		return fmt.Sprintf("a payment of %d won whose status does not fit its balance", p.Amount)
	case answer.Verdict == payment.Found:
		return map[payment.State]string{
			payment.StatePending: "a payment that is not approved yet",
			payment.StateWaiting: "an unfunded account", payment.StateVoid: "a closed account", payment.StateFailed: "a failed payment",
		}[p.State]
	case answer.Reason.Code != "":
		return "the code " + answer.Reason.Code
	case answer.Cause == payment.CauseNoReply:
		return "no reply"
	case answer.Cause != "":
		return "a server error, or word to slow down"
	default:
		return "a reply that cannot be read"
	}
}

// The functions below test an answer. A look-up takes such a test, and asks again until the answer passes.

func always(payment.Answer) bool { return true }

func hasCode(codes ...string) func(payment.Answer) bool {
	return func(a payment.Answer) bool { return slices.Contains(codes, a.Reason.Code) }
}

func hasVerdict(verdict payment.Verdict) func(payment.Answer) bool {
	return func(a payment.Answer) bool { return a.Verdict == verdict }
}

func hasState(state payment.State) func(payment.Answer) bool {
	return func(a payment.Answer) bool { return a.Verdict == payment.Found && a.Payment.State == state }
}

// holds matches a charged payment that has exactly that balance left.
func holds(balance money.Won) func(payment.Answer) bool {
	return func(a payment.Answer) bool {
		return a.Verdict == payment.Found && a.Payment.State == payment.StateCharged && a.Payment.Balance == balance
	}
}

// answered reports whether the gateway has either shown the payment, or said that it has no such payment.
func answered(a payment.Answer) bool {
	return a.Verdict == payment.Found || a.Verdict == payment.NotFound
}

// showsMoney reports whether the payment has a balance. A state that we cannot read counts too, since it may hide money.
func showsMoney(a payment.Answer) bool {
	return a.Verdict == payment.Found && (a.Payment.Balance > 0 || a.Payment.State == payment.StateUnknown)
}

func isEmptied(a payment.Answer) bool {
	return holds(0)(a) || a.Verdict == payment.Found && a.Payment.State == payment.StateVoid
}

// answeredOrRefused also accepts an error code.
func answeredOrRefused(a payment.Answer) bool { return answered(a) || a.IsError() }

// refused reports whether the gateway has turned a call down for good, and not for a passing fault.
func refused(a payment.Answer) bool { return a.Verdict == payment.Refused && a.Cause == "" }
