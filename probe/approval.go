package probe

import (
	"context"
	"errors"
	"fmt"

	"hanbeon/shared/payments/payment"
)

func (p *prober) tryApprovalAndPartialRefund(ctx context.Context) error {
	t, err := p.pay(ctx, "approvals and partial refunds")
	if err != nil {
		return err
	}
	for _, step := range []func(context.Context, *testPayment) error{p.tryEarlyLookUp, p.tryApproval, p.tryRepeatedApproval, p.tryPartialRefund} {
		if err := step(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

func (p *prober) tryEarlyLookUp(ctx context.Context, t *testPayment) error {
	seen := p.lookUp(ctx, t, answeredOrRefused)
	observed := "it got " + said(seen)
	switch {
	case showsMoney(seen):
		p.fail(serverApproval, "before any approval, a look-up showed %s", said(seen))
		return errors.New("the gateway charges inside its window")
	case !answered(seen):
		p.note(unapprovedLookUp, observed,
			"That counts as no answer, so a payment whose approval was lost would hold its order until an operator steps in. Save the exchanges and report this.")
		return nil
	case p.recordKnown(unapprovedLookUp, seen, observed):
	default:
		p.hold(unapprovedLookUp, "%s", observed)
	}
	p.hold(serverApproval, "before the approval, a look-up showed no money")
	return nil
}

func (p *prober) tryApproval(ctx context.Context, t *testPayment) error {
	approval := p.approve(ctx, t, price)
	switch shown := approval.Payment; {
	case approval.Verdict == payment.Refused || approval.Cause != "" || approval.IsError():
		return fmt.Errorf("the first approval got %s", said(approval))
	case holds(price)(approval) && shown.PGOrderID == t.orderID && shown.Amount == price && !shown.NotWon:
		p.hold(readable, "both name this order and its amount")
	default:
		p.fail(readable, "the approval got %s", said(approval))
	}
	if p.profile.afterApproval != nil && t.charged {
		p.profile.afterApproval()
	}

	seen, err := p.mustLookUp(ctx, t, holds(price))
	// An error code is an answer too, unless it is about the keys.
	if !holds(price)(seen) && (err == nil || seen.IsError() && seen.Cause == "") {
		p.fail(truthfulLookUp, "after the approval, look-ups kept getting %s", said(seen))
		return errors.New("the other checks need look-ups that tell the truth")
	}
	if err == nil {
		t.approvalLag = t.lagged
		p.hold(truthfulLookUp, "it showed the approval")
	}
	return err
}

func (p *prober) tryRepeatedApproval(ctx context.Context, t *testPayment) error {
	known := len(p.payments)
	if p.gateway.Capabilities().ResendsApproval {
		p.approve(ctx, t, price) // as a buyer's retry sends it, under the same idempotency key
	}
	repeat := p.approveAnew(ctx, t, price)
	seen, err := p.lookUpAfterLag(ctx, t, answered)
	switch observed := "it got " + said(repeat); {
	case err != nil:
		return err
	case !holds(price)(seen) || len(p.payments) > known:
		p.fail(approvedOnce, "the repeat got %s, and a look-up then showed %s", said(repeat), said(seen))
		return errors.New("the gateway charges twice")
	case repeat.Verdict != payment.Found && !repeat.IsError():
		return fmt.Errorf("a repeated approval got %s", said(repeat))
	case p.recordKnown(repeatedApproval, repeat, observed):
	case repeat.Verdict == payment.Found:
		p.note(repeatedApproval, observed, "hanbeon never repeats an approval at this gateway.")
	default:
		p.hold(repeatedApproval, "%s", observed)
	}
	p.hold(approvedOnce, "after the repeat, the payment still held %d won", price)
	return nil
}

// tryRefusal asks for the wrong amount, which is the one refusal that anybody can force.
func (p *prober) tryRefusal(ctx context.Context, t *testPayment) error {
	refusal := p.approveAnew(ctx, t, price+1)
	seen, err := p.lookUpAfterLag(ctx, t, answeredOrRefused)
	switch {
	case err != nil && seen.IsError():
		p.skip(refusalsAreFree, "a look-up of the refused payment got %s", said(seen))
	case err != nil:
		return err
	case refusal.Verdict == payment.Refused && showsMoney(seen):
		p.fail(refusalsAreFree, "an approval got %s, and a look-up then showed %s", said(refusal), said(seen))
	case refusal.Verdict == payment.Refused:
		p.hold(refusalsAreFree, "an approval of the wrong amount got %s, and charged nothing", said(refusal))
	case showsMoney(seen):
		p.note(refusalsAreFree, "an approval of the wrong amount was charged",
			"The gateway does not hold an approval to what the buyer saw in the window. hanbeon always asks for the order's amount.")
	case !refusal.IsError():
		p.skip(refusalsAreFree, "an approval of the wrong amount got %s", said(refusal))
	case p.recordKnown(refusalsAreFree, refusal, "an approval of the wrong amount got "+said(refusal)+", and charged nothing"):
	default:
		p.note(refusalsAreFree, "an approval of the wrong amount got "+said(refusal),
			"That is not a known refusal, so hanbeon would look the payment up before it answers the buyer.")
	}
	return nil
}
