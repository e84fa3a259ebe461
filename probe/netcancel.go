package probe

import (
	"context"
	"fmt"
	"slices"

	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

func (p *prober) tryNetCancel(ctx context.Context) error {
	t, err := p.pay(ctx, "a net-cancel")
	if err != nil {
		return err
	}
	p.tryEarlyCancel(ctx, t)
	if t, err = p.paidPayment(ctx, t, "a net-cancel, since the last payment was not approved"); err != nil {
		return err
	}
	answer := p.sendNetCancel(ctx, t)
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

// tryEarlyCancel cancels a payment that is not approved yet, and then approves it.
func (p *prober) tryEarlyCancel(ctx context.Context, t *testPayment) {
	early := p.sendNetCancel(ctx, t)
	approval := p.approve(ctx, t, price)
	switch observed := fmt.Sprintf("the cancel got %s, and the approval then %s", said(early), said(approval)); {
	case approval.IsError() && !slices.Contains(p.profile.spentAuthentication, approval.Reason.Code):
		p.skip(earlyCancel, "%s, which may have another cause", observed)
	case approval.IsError():
		p.noteOther(earlyCancel, approval, observed, "That is safer than hanbeon assumes.")
	case !holds(price)(approval):
		p.skip(earlyCancel, "%s", observed)
	case !slices.Contains(p.profile.spentAuthentication, early.Reason.Code) && p.recordKnown(earlyCancel, early, observed):
	default:
		p.hold(earlyCancel, "%s", observed)
	}
}

// sendNetCancel uses an ordinary cancel at a gateway that has no call for a net-cancel, as hanbeon does.
func (p *prober) sendNetCancel(ctx context.Context, t *testPayment) payment.Answer {
	canceler, ok := p.gateway.(gateway.NetCanceler)
	if !ok {
		return p.cancelAll(ctx, t)
	}
	return p.ask(ctx, t, func(ctx context.Context) payment.Answer {
		return canceler.NetCancel(ctx, gateway.Query{PGOrderID: t.orderID})
	})
}
