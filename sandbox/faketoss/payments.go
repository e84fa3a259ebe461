package faketoss

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"hanbeon/sandbox/fakepg"
)

func minimum(method fakepg.Method) int64 {
	if method == fakepg.Transfer || method == fakepg.VirtualAccount {
		return 200
	}
	return 100
}

func confirm(g *fakepg.Gateway, req request) fakepg.Reply {
	if req.OrderID == "" {
		return fail("INVALID_REQUEST")
	}
	if p, err := g.Payment(req.PaymentKey); err == nil && p.Amount == req.Amount && p.Amount < minimum(p.Method) {
		_ = g.Decline(p.Key, "BELOW_MINIMUM_AMOUNT") // so small a payment was never approved
		return fail("BELOW_MINIMUM_AMOUNT")
	}
	p, err := g.Approve(req.PaymentKey, req.OrderID, req.Amount)
	switch {
	case err == nil, errors.Is(err, fakepg.ErrApproved) && g.Has(RepeatsApproval):
		shown := show(g, p)
		shown.Secret = new(secretOf(p))
		return g.OK(shown)
	case errors.Is(err, fakepg.ErrApproved):
		return fail("ALREADY_PROCESSED_PAYMENT")
	case errors.Is(err, fakepg.ErrOrderUsed):
		return fail("DUPLICATED_ORDER_ID")
	case errors.Is(err, fakepg.ErrWrongOrder), errors.Is(err, fakepg.ErrWrongAmount):
		return fail("FORBIDDEN_REQUEST")
	default:
		return fail("NOT_FOUND_PAYMENT_SESSION")
	}
}

func lookUp(g *fakepg.Gateway, key, merchant string) fakepg.Reply {
	p, err := g.Payment(key)
	if err != nil || p.Merchant != merchant || p.ApprovedAt.IsZero() && g.Has(HidesUnapproved) || p.Balance > 0 && g.Has(fakepg.HidesPayments) {
		return fail("NOT_FOUND_PAYMENT")
	}
	return g.OK(show(g, p))
}

// bankCode matches Toss's own codes: two digits for a bank, or S and one more
// character for a securities firm. 국민은행 is 06, although 04 looks more likely.
var bankCode = regexp.MustCompile(`^(0[2367]|1[12]|2[037]|3[124579]|4[58]|5[04]|64|71|8[189]|9[02]|S[0-9A-Z])$`)

func cancel(g *fakepg.Gateway, key, ref string, req request) fakepg.Reply {
	const maxReason = 200
	if req.Reason == "" || utf8.RuneCountInString(req.Reason) > maxReason {
		return fail("INVALID_REQUEST")
	}
	asked := fakepg.CancelRequest{Amount: req.CancelAmount, TaxFree: req.TaxFree, Reason: req.Reason, Ref: ref}
	if !g.Has(IgnoresExpectedBalance) {
		asked.IfBalance = req.Refundable
	}
	if account := req.Account; account != nil {
		if strings.Trim(account.Number, "0123456789") != "" {
			return fail("INVALID_REFUND_ACCOUNT_NUMBER")
		}
		if !bankCode.MatchString(account.Bank) {
			return fail("INVALID_BANK")
		}
		asked.Bank = account.Bank
	}
	p, err := g.Payment(key)
	switch {
	case p.Status == fakepg.Waiting && !g.Now().Before(p.DueAt) && g.Has(KeepsLapsedAccounts):
		return fail("NOT_CANCELABLE_PAYMENT")
	case p.Status == fakepg.Paid && p.Billed(g.Now()):
		return fail("EXCEED_MAX_REFUND_DUE")
	case err != nil:
	case strings.Contains(req.Reason, Aborts):
		p, err = g.Abort(key, *cmp.Or(req.CancelAmount, &p.Balance), req.Reason)
	default:
		p, err = g.Cancel(key, asked)
	}
	if err != nil {
		return refuseCancel(g, err)
	}
	return g.OK(show(g, p))
}

func refuseCancel(g *fakepg.Gateway, err error) fakepg.Reply {
	switch {
	case errors.Is(err, fakepg.ErrCancelled):
		return fail("ALREADY_CANCELED_PAYMENT")
	case errors.Is(err, fakepg.ErrOverBalance):
		return fail("NOT_CANCELABLE_AMOUNT")
	case errors.Is(err, fakepg.ErrOtherBalance):
		return fail("NOT_MATCHES_REFUNDABLE_AMOUNT")
	case errors.Is(err, fakepg.ErrPartial):
		return fail("NOT_ALLOWED_PARTIAL_REFUND_WAITING_DEPOSIT")
	case errors.Is(err, fakepg.ErrEscrowPartial):
		return fail("NOT_ALLOWED_PARTIAL_REFUND")
	case errors.Is(err, fakepg.ErrNeedsAccount):
		return fail("INVALID_REFUND_ACCOUNT_INFO")
	case errors.Is(err, fakepg.ErrUnapproved) && g.Has(ForbidsEarlyCancel):
		return fail("NOT_CANCELABLE_PAYMENT")
	default:
		return fail("NOT_FOUND_PAYMENT")
	}
}
