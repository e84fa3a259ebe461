package probe

import (
	"context"
	"fmt"

	"hanbeon/shared/payments/payment"
)

// returnEverything cancels each payment that is not known to be empty, even if ctx has ended. It trusts no
// look-up that says "no such payment", since that may be what is broken. It can be called more than once.
func (p *prober) returnEverything(ctx context.Context) {
	for _, t := range p.payments {
		if !t.emptied && !t.cleanedUp {
			t.cleanedUp = true
			if why := p.returnMoney(context.WithoutCancel(ctx), t); why != "" {
				p.report.Unreturned = append(p.report.Unreturned, Unreturned{OrderID: t.orderID, Why: why})
			}
		}
	}
}

// returnMoney gives back whatever the payment holds. It returns "", or why the payment may still hold money.
func (p *prober) returnMoney(ctx context.Context, t *testPayment) (why string) {
	// An approval that got no answer may still land, and must not do so after the clean-up.
	for !t.charged && p.Host.Now().Before(t.mayLandUntil) {
		p.lookUp(ctx, t, func(payment.Answer) bool { return t.charged })
	}
	if t.key == "" && p.lookUp(ctx, t, answered).Verdict == payment.NotFound {
		return "" // a charge that was never made
	}
	// A look-up that lags would have a cancel name the wrong amount.
	isCurrent := func(a payment.Answer) bool {
		if a.Payment.MayLag && t.charged {
			return hasState(payment.StateCharged)(a) && a.Payment.Balance <= t.leastBalance
		}
		return answered(a)
	}
	for range lookUpTries {
		if t.emptied {
			return ""
		}
		cancel := p.cancelAll(ctx, t)
		if t.emptied {
			return ""
		}
		seen := p.lookUp(ctx, t, isCurrent)
		balance := seen.Payment.Balance
		if seen.Verdict != payment.Found {
			balance = t.leastBalance // CancelAll may need a look-up, but a refund does not
		}
		if balance > 0 {
			// A deposit needs an account, and a gateway may want the rest of a payment named.
			refund := payment.Refund{Ref: t.newRef(), Amount: balance, Full: len(seen.Payment.Cancels) == 0 && balance == t.counted}
			if seen.Payment.Account != nil {
				refund.Account = p.Account
			}
			cancel = p.refund(ctx, t, &refund)
		}
		neverCharged := !t.charged && answered(seen) && seen.Payment.State != payment.StateWaiting
		if t.emptied || neverCharged {
			return ""
		}
		why = fmt.Sprintf("a cancel got %s, and a look-up %s", said(cancel), said(seen))
		if refused(cancel) {
			break
		}
		_ = p.Host.Sleep(ctx, max(lookUpPause, p.lag)) // ctx never ends
	}
	return why
}
