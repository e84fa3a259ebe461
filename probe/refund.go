package probe

import (
	"context"
	"fmt"
	"strings"
	"time"

	"hanbeon/shared/payments/payment"
)

func (p *prober) tryPartialRefund(ctx context.Context, t *testPayment) error {
	refund := payment.Refund{Ref: t.newRef(), Amount: part, BalanceBefore: price}
	answer := p.refund(ctx, t, &refund)
	if answer.Verdict == payment.Refused && answer.IsError() {
		p.notePartialRefusal(answer)
		return nil
	}
	seen, err := p.mustLookUp(ctx, t, holds(price-part))
	switch {
	case err != nil:
		return err
	case holds(price)(seen) && answer.IsError():
		p.notePartialRefusal(answer)
		return nil
	case holds(price)(seen) && answer.Verdict != payment.Found:
		return fmt.Errorf("a partial refund got %s", said(answer))
	case !holds(price-part)(seen) || !showsOneCancel(seen):
		p.fail(partialRefund, "after a refund of %d won, a look-up showed %s, in %d cancels", part, said(seen), len(seen.Payment.Cancels))
		return nil
	}
	p.hold(partialRefund, "it returned %d won", part)
	p.partlyRefunded, t.refundLag = t, t.lagged
	if err := p.tryRepeatedRefund(ctx, t, refund); err != nil {
		return err
	}
	return p.tryRefundOverBalance(ctx, t)
}

func (p *prober) notePartialRefusal(answer payment.Answer) {
	p.noteOther(partialRefund, answer, "it was refused with "+said(answer),
		"Partial refunds would be refused. Ask the gateway whether your contract and this card allow them.")
	p.skip(refundedOnce, "no partial refund could be made")
}

// showsOneCancel allows for a gateway that may show only the total of a payment's cancels.
func showsOneCancel(seen payment.Answer) bool {
	cancels := len(seen.Payment.Cancels)
	return cancels == 1 || cancels == 0 && seen.Payment.CancelTotals != nil
}

// paysAgain sends a refund that has been paid, and reports whether money moved.
func (p *prober) paysAgain(ctx context.Context, t *testPayment, refund payment.Refund) (bool, error) {
	before, err := p.mustLookUp(ctx, t, answered)
	if err != nil {
		return false, err
	}
	answer := p.refund(ctx, t, &refund)
	if answer.Verdict != payment.Found && !answer.IsError() {
		return false, fmt.Errorf("a repeated refund got %s", said(answer))
	}
	after, err := p.lookUpAfterLag(ctx, t, answered)
	return after.Payment.Balance != before.Payment.Balance, err
}

// tryRepeatedRefund leaves the question to the gateway's profile if that has its own way to ask.
func (p *prober) tryRepeatedRefund(ctx context.Context, t *testPayment, paid payment.Refund) error {
	switch {
	case p.profile.repeatRefund != nil:
		return p.profile.repeatRefund(ctx, t, paid)
	case !p.gateway.Capabilities().ResendsRefund:
		return nil
	}
	paidAgain, err := p.ignoresRefundID(ctx, t, paid)
	if err == nil {
		p.recordRepeatedRefund(paidAgain)
	}
	return err
}

// ignoresRefundID sends a refund again under its id, with no expected balance.
func (p *prober) ignoresRefundID(ctx context.Context, t *testPayment, paid payment.Refund) (bool, error) {
	return p.paysAgain(ctx, t, payment.Refund{Ref: paid.Ref, Deferrals: paid.Deferrals, Amount: part, Status: payment.RefundCompleted})
}

func (p *prober) recordRepeatedRefund(paidAgain bool) {
	if paidAgain {
		p.fail(refundedOnce, "the same refund, sent again under the same id, was paid again")
	} else {
		p.hold(refundedOnce, "the repeat moved no money")
	}
}

func (p *prober) tryRefundOverBalance(ctx context.Context, t *testPayment) error {
	before, err := p.mustLookUp(ctx, t, answered)
	if err != nil {
		return err
	}
	answer := p.refund(ctx, t, &payment.Refund{Ref: t.newRef(), Amount: price + 1})
	after, err := p.lookUpAfterLag(ctx, t, answered)
	if err == nil && after.Payment.Balance != before.Payment.Balance {
		p.fail(refusalsAreFree, "a refund over the balance got %s, and a look-up then showed %s", said(answer), said(after))
	}
	return err
}

func (p *prober) tryRefusalAndFullRefund(ctx context.Context) error {
	t, err := p.pay(ctx, "a refusal and a full refund")
	if err != nil {
		return err
	}
	if err := p.tryRefusal(ctx, t); err != nil {
		return err
	}
	if p.profile.afterRefusal != nil {
		if err := p.profile.afterRefusal(ctx, t); err != nil {
			return err
		}
	}
	if t, err = p.paidPayment(ctx, t, "a full refund, since the last payment is used up"); err != nil {
		return err
	}
	// The list shows whole seconds, and must be able to tell the refund's time from the charge's.
	if err := p.Host.Sleep(ctx, 1100*time.Millisecond); err != nil {
		return err
	}
	if p.profile.beforeFullRefund != nil {
		if t, err = p.profile.beforeFullRefund(ctx, t); err != nil {
			return err
		}
	}
	return p.tryFullRefund(ctx, t)
}

func (p *prober) tryFullRefund(ctx context.Context, t *testPayment) error {
	var answer payment.Answer
	if !t.emptied {
		order := &payment.Order{Amount: price}
		form, err := p.gateway.RefundForm(order, &payment.Attempt{}, payment.RefundRequest{Amount: price})
		if err != nil {
			return err
		}
		answer = p.refund(ctx, t, &payment.Refund{Ref: t.newRef(), Amount: price, BalanceBefore: price, Full: form.Full})
	}
	seen, err := p.mustLookUp(ctx, t, holds(0))
	switch {
	case err != nil:
		return err
	case !holds(0)(seen) && answer.Verdict != payment.Found && !answer.IsError():
		return fmt.Errorf("a full refund got %s", said(answer))
	case !holds(0)(seen) || !showsOneCancel(seen):
		p.fail(fullRefund, "it got %s, and a look-up then showed %s, in %d cancels", said(answer), said(seen), len(seen.Payment.Cancels))
		return nil
	case len(seen.Payment.Cancels) == 1 && strings.HasPrefix(seen.Payment.Cancels[0].Ref, t.orderID):
		p.hold(echoedTag, "our tag came back")
	default:
		p.noteOther(echoedTag, seen, "our tag did not come back", strings.TrimSpace(byAmount))
	}
	p.hold(fullRefund, "it returned all %d won", price)
	p.fullyRefunded = t
	return nil
}
