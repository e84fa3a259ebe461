package probe

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/gateway"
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
	case holds(price)(seen) && answer.Verdict != payment.Found:
		return fmt.Errorf("a partial refund got %s", said(answer))
	case !holds(price-part)(seen) || len(seen.Payment.Cancels) != 1:
		p.fail(partialRefund, "after a refund of %d won, a look-up showed %s, in %d cancels", part, said(seen), len(seen.Payment.Cancels))
		return nil
	}
	p.hold(partialRefund, "it returned %d won", part)
	p.partlyRefunded = t
	if err := p.tryRepeatedRefund(ctx, t, refund); err != nil {
		return err
	}
	return p.tryRefundOverBalance(ctx, t)
}

func (p *prober) notePartialRefusal(answer payment.Answer) {
	switch observed := "it was refused with " + said(answer); answer.Reason.Code {
	case "U128":
		p.note(partialRefund, observed, "NICEPAY's sandbox makes no partial refunds. Try one on a small live payment.", fakenicepay.RefusesPartials)
	case "2033":
		p.note(partialRefund, observed, "A partial refund on the day of the payment is refused; make it from the next day.", fakenicepay.RefusesSameDayPartials)
	default:
		p.note(partialRefund, observed, "Partial refunds would be refused. Ask the gateway whether your contract and this card allow them.")
	}
	p.skip(refundedOnce, "no partial refund could be made")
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
	after, err := p.mustLookUp(ctx, t, answered)
	return after.Payment.Balance != before.Payment.Balance, err
}

// tryRepeatedRefund tries each guard alone: the refund's id and, at Toss, the expected balance.
func (p *prober) tryRepeatedRefund(ctx context.Context, t *testPayment, paid payment.Refund) error {
	idIgnored, err := p.paysAgain(ctx, t, payment.Refund{Ref: paid.Ref, Deferrals: paid.Deferrals, Amount: part, Status: payment.RefundCompleted})
	balanceIgnored := true
	if err == nil && p.isToss() {
		balanceIgnored, err = p.paysAgain(ctx, t, payment.Refund{Ref: t.newRef(), Amount: part, BalanceBefore: paid.BalanceBefore})
	}
	switch {
	case err != nil:
		return err
	case idIgnored && balanceIgnored:
		p.fail(refundedOnce, "the same refund, sent again under the same id, was paid again")
	case idIgnored:
		p.note(refundedOnce, "the Idempotency-Key was ignored, but refundableAmount stops a repeat",
			"Refunds rest on a field that Toss has deprecated. Save the exchanges and report this.", faketoss.IgnoresIdempotencyKey)
	case balanceIgnored && p.isToss():
		p.note(refundedOnce, "the Idempotency-Key stops a repeat, but refundableAmount was ignored",
			"Refunds rest on the Idempotency-Key alone.", faketoss.IgnoresExpectedBalance)
		p.balanceIgnored = true
	default:
		p.hold(refundedOnce, "the repeat moved no money")
	}
	return nil
}

func (p *prober) tryRefundOverBalance(ctx context.Context, t *testPayment) error {
	before, err := p.mustLookUp(ctx, t, answered)
	if err != nil {
		return err
	}
	answer := p.refund(ctx, t, &payment.Refund{Ref: t.newRef(), Amount: price + 1})
	after, err := p.mustLookUp(ctx, t, answered)
	if err == nil && after.Payment.Balance != before.Payment.Balance {
		p.fail(refusalsAreFree, "a refund over the balance got %s, and a look-up then showed %s", said(answer), said(after))
	}
	return err
}

func (p *prober) tryRefusalAndFullRefund(ctx context.Context) error {
	t, err := p.pay(ctx, "a refusal and a full refund", false)
	if err != nil {
		return err
	}
	if err := p.tryRefusal(ctx, t); err != nil {
		return err
	}
	if t, err = p.charged(ctx, t, "a full refund, since the last payment is used up"); err != nil {
		return err
	}
	// The list shows whole seconds, and must be able to tell the refund's time from the charge's.
	if err := p.Host.Sleep(ctx, 1100*time.Millisecond); err != nil {
		return err
	}
	if !p.isToss() {
		if t, err = p.tryWholeSumNamed(ctx, t); err != nil {
			return err
		}
	}
	return p.tryFullRefund(ctx, t)
}

// tryWholeSumNamed returns the payment on which to try the full form.
func (p *prober) tryWholeSumNamed(ctx context.Context, t *testPayment) (*testPayment, error) {
	ref := t.newRef()
	named := p.refund(ctx, t, &payment.Refund{Ref: ref, Amount: price})
	if named.Verdict == payment.Found {
		p.note(wholeSumNamed, "a cancel that named the whole sum was paid", "hanbeon leaves the amount out all the same.")
		return p.charged(ctx, nil, "a full refund that names no amount")
	}
	if !named.IsError() {
		return nil, fmt.Errorf("a refund got %s", said(named))
	}
	// The refusal has used the id up, unless a full cancel does not check it.
	observed := "naming it got " + said(named)
	if p.refund(ctx, t, &payment.Refund{Ref: ref, Amount: price, Full: true}).Verdict == payment.Found {
		p.note(wholeSumNamed, observed+", and a full cancel could then use the same id", coped, fakenicepay.FullCancelIgnoresID)
	} else {
		p.hold(wholeSumNamed, "%s", observed)
	}
	return t, nil
}

const byAmount = " A refund whose reply is lost is recognised by its amount, so a console refund of the same amount can pass for it."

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
	case !holds(0)(seen) || len(seen.Payment.Cancels) != 1:
		p.fail(fullRefund, "it got %s, and a look-up then showed %s, in %d cancels", said(answer), said(seen), len(seen.Payment.Cancels))
		return nil
	case strings.HasPrefix(seen.Payment.Cancels[0].Ref, t.orderID):
		p.hold(echoedReason, "our tag came back")
	case p.isToss():
		p.fail(echoedReason, "our tag did not come back")
	case strings.HasPrefix(seen.Payment.Cancels[0].Reason, refundReason):
		p.note(echoedReason, "the reason came back with our tag cut off", coped+byAmount, fakenicepay.CutsReason)
	default:
		p.note(echoedReason, "our tag did not come back", coped+byAmount, fakenicepay.HidesReason)
	}
	p.hold(fullRefund, "it returned all %d won", price)
	p.fullyRefunded = t
	return nil
}

// tryStickyErrors forces errors with Toss's test header, on a payment that does not exist.
func (p *prober) tryStickyErrors(ctx context.Context) error {
	if !p.isToss() {
		return nil
	}
	absent := &testPayment{orderID: p.id + "-absent", key: absentKey}
	var forgotten []fakepg.Quirk
	var observed []string
	for _, forced := range []struct {
		code  string
		quirk fakepg.Quirk
	}{{"FAILED_INTERNAL_SYSTEM_PROCESSING", fakepg.ForgetsServerErrors}, {"FORBIDDEN_CONSECUTIVE_REQUEST", fakepg.ForgetsThrottling}} {
		refund := payment.Refund{Ref: absent.newRef(), Amount: part, Reason: refundReason}
		p.recorder.changeNext(func(h http.Header) { h.Set("TossPayments-Test-Code", forced.code) })
		send := func(ctx context.Context) payment.Answer {
			return p.gateway.Refund(ctx, gateway.Query{PaymentKey: absent.key}, refund)
		}
		first, second := p.call(ctx, send), p.call(ctx, send)
		if first.Reason.Code != forced.code || second.Reason.Code != forced.code && !second.IsError() {
			p.skip(stickyErrors, "forcing %s got %s, and its repeat %s", forced.code, said(first), said(second))
			return nil
		}
		if second.Reason.Code != forced.code {
			forgotten, observed = append(forgotten, forced.quirk), append(observed, forced.code)
		}
	}
	if len(forgotten) == 0 {
		p.hold(stickyErrors, "a forced server error and a forced \"later\" were both replayed")
		return nil
	}
	p.note(stickyErrors, "a forced "+strings.Join(observed, " or ")+" was not replayed", coped, forgotten...)
	if p.balanceIgnored && slices.Contains(forgotten, fakepg.ForgetsServerErrors) {
		p.fail(refundedOnce, "refundableAmount is ignored, and an Idempotency-Key is forgotten after a server error")
	}
	return nil
}
