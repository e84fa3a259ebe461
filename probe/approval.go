package probe

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

const coped = "hanbeon is tested with this."

func (p *prober) tryApprovalAndPartialRefund(ctx context.Context) error {
	t, err := p.pay(ctx, "approvals and partial refunds", false)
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
	seen := p.lookUp(ctx, t, func(a payment.Answer) bool { return answered(a) || a.IsError() })
	observed := "it got " + said(seen)
	switch state := seen.Payment.State; {
	case showsMoney(seen):
		p.fail(serverApproval, "before any approval, a look-up showed %s", said(seen))
		return errors.New("the gateway charges inside its window")
	case !answered(seen):
		p.note(unapprovedLookUp, observed,
			"That counts as no answer, so a payment whose approval was lost would hold its order until an operator steps in. Save the exchanges and report this.")
		return nil
	case p.isToss() && seen.Verdict == payment.NotFound:
		p.note(unapprovedLookUp, observed, coped, faketoss.HidesUnapproved)
	case !p.isToss() && state == payment.StatePending:
		p.note(unapprovedLookUp, observed, coped, fakenicepay.ShowsUnapprovedAsReady)
	case !p.isToss() && state == payment.StateFailed:
		p.note(unapprovedLookUp, observed, coped+" Such an attempt fails at once, and is watched for a late approval.", fakenicepay.ShowsUnapprovedAsFailed)
	default:
		p.hold(unapprovedLookUp, "%s", observed)
	}
	p.hold(serverApproval, "before the approval, a look-up showed no money")
	return nil
}

var versionField = regexp.MustCompile(`"version"\s*:\s*"([\d.-]+)"`)

func (p *prober) tryApproval(ctx context.Context, t *testPayment) error {
	approval := p.approve(ctx, t, price)
	if approval.Verdict == payment.Refused || approval.Cause != "" {
		return fmt.Errorf("the first approval got %s", said(approval))
	}
	if shown := approval.Payment; holds(price)(approval) && shown.PGOrderID == t.orderID && shown.Amount == price && !shown.NotWon {
		p.hold(readable, "both name this order and its amount")
	} else if approval.IsError() {
		return fmt.Errorf("the first approval got %s", said(approval))
	} else {
		p.fail(readable, "the approval got %s", said(approval))
	}
	if version := versionField.FindSubmatch(p.recorder.last()); p.isToss() && version != nil {
		// The numbered versions, 1.0 to 1.4, sort before the dated ones.
		if observed := "it is " + string(version[1]); string(version[1]) >= "2022-11-16" {
			p.hold(apiVersion, "%s", observed)
		} else {
			p.note(apiVersion, observed, coped+" A live key has a version of its own; 2022-11-16 is the best known.", faketoss.OldAPIVersion)
		}
	}

	seen, err := p.mustLookUp(ctx, t, holds(price))
	if err == nil && !holds(price)(seen) {
		p.fail(truthfulLookUp, "after the approval, look-ups kept getting %s", said(seen))
		return errors.New("the other checks need look-ups that tell the truth")
	}
	if err == nil {
		p.hold(truthfulLookUp, "it showed the approval")
	}
	return err
}

func (p *prober) tryRepeatedApproval(ctx context.Context, t *testPayment) error {
	known := len(p.payments)
	if p.isToss() {
		p.approve(ctx, t, price) // as a buyer's retry sends it, under the same idempotency key
	}
	repeat := p.approveAnew(ctx, t, price)
	seen, err := p.mustLookUp(ctx, t, answered)
	switch observed := "it got " + said(repeat); {
	case err != nil:
		return err
	case !holds(price)(seen) || len(p.payments) > known:
		p.fail(approvedOnce, "the repeat got %s, and a look-up then showed %s", said(repeat), said(seen))
		return errors.New("the gateway charges twice")
	case repeat.Verdict != payment.Found && !repeat.IsError():
		return fmt.Errorf("a repeated approval got %s", said(repeat))
	case repeat.Verdict == payment.Found && p.isToss():
		p.note(repeatedApproval, observed, coped, faketoss.RepeatsApproval)
	case repeat.Reason.Code == "2201":
		p.note(repeatedApproval, observed, coped, fakenicepay.OtherCodes)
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
	seen, err := p.mustLookUp(ctx, t, func(a payment.Answer) bool { return answered(a) || a.IsError() })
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
	default:
		p.note(refusalsAreFree, "an approval of the wrong amount got "+said(refusal),
			"That is not a known refusal, so hanbeon would look the payment up before it answers the buyer.")
	}
	return nil
}

// spentAuthentication lists the codes that say that there is nothing left to approve.
var spentAuthentication = []string{"A245", "A210", "U121", "ALREADY_PROCESSED_PAYMENT", "ALREADY_CANCELED_PAYMENT", "NOT_FOUND_PAYMENT_SESSION"}

func (p *prober) tryNetCancel(ctx context.Context) error {
	t, err := p.pay(ctx, "a net-cancel", false)
	if err != nil {
		return err
	}
	cancel := func(t *testPayment) payment.Answer {
		canceler, ok := p.gateway.(gateway.NetCanceler)
		if !ok {
			return p.cancelAll(ctx, t)
		}
		return p.ask(ctx, t, func(ctx context.Context) payment.Answer {
			return canceler.NetCancel(ctx, gateway.Query{PGOrderID: t.orderID})
		})
	}
	early := cancel(t)
	approval := p.approve(ctx, t, price)
	switch observed := fmt.Sprintf("the cancel got %s, and the approval then %s", said(early), said(approval)); {
	case approval.IsError() && !slices.Contains(spentAuthentication, approval.Reason.Code):
		p.skip(earlyCancel, "%s, which may have another cause", observed)
	case approval.IsError() && !p.isToss():
		p.note(earlyCancel, observed, coped, fakenicepay.NetCancelBlocksApproval)
	case approval.IsError():
		p.note(earlyCancel, observed, "That is safer than hanbeon assumes.")
	case !holds(price)(approval):
		p.skip(earlyCancel, "%s", observed)
	case early.Reason.Code == "NOT_CANCELABLE_PAYMENT":
		p.note(earlyCancel, observed, coped, faketoss.ForbidsEarlyCancel)
	default:
		p.hold(earlyCancel, "%s", observed)
	}

	if t, err = p.charged(ctx, t, "a net-cancel, since the last payment was not approved"); err != nil {
		return err
	}
	answer := cancel(t)
	if !holds(0)(answer) && !answer.IsError() && !holds(0)(p.lookUp(ctx, t, holds(0))) {
		return fmt.Errorf("a net-cancel got %s", said(answer))
	}
	seen, err := p.mustLookUp(ctx, t, holds(0))
	if err == nil && holds(0)(seen) {
		p.hold(netCancel, "it returned all %d won", price)
	} else if err == nil {
		p.fail(netCancel, "it got %s, and a look-up then showed %s", said(answer), said(seen))
	}
	return err
}
