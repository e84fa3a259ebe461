package probe

import (
	"context"

	"hanbeon/shared/payments/payment"
)

func (p *prober) tryVirtualAccount(ctx context.Context) error {
	t := p.newPayment()
	err := p.visit(ctx, t, Purchase{Method: payment.PayByVirtualAccount, Purpose: "a virtual account; skip it if your shop offers none"})
	if err != nil {
		return err
	}
	issued := p.approve(ctx, t, price)
	account := issued.Payment.Account
	switch {
	case issued.Verdict != payment.Found || holds(price)(issued) && account == nil:
		p.skip(accountShown, "the approval got %s", said(issued))
		p.skip(depositNeedsAccount, "no account was issued")
		return nil
	case issued.Payment.State != payment.StateWaiting || account.BankName == "" || account.DueAt.IsZero():
		p.fail(accountShown, "the approval got %s, with no bank or deadline that can be read", said(issued))
		return nil
	}

	deposited := false
	if p.Account != nil {
		if deposited, err = p.Buyer.Deposit(ctx, t.key, *account); err != nil {
			return err
		}
	}
	if deposited && holds(price)(p.lookUp(ctx, t, holds(price))) {
		p.hold(accountShown, "it was issued at %s, and took a deposit", account.BankName)
		return p.tryCancelWithoutAccount(ctx, t)
	}

	if p.Account == nil {
		p.skip(depositNeedsAccount, "it needs a deposit, and an account to return that to: pass --bank, --account and --holder")
	} else {
		p.skip(depositNeedsAccount, "no deposit was made")
	}
	switch closed := p.cancelAll(ctx, t); {
	case t.emptied:
		p.hold(accountShown, "it was issued at %s, and closed unfunded", account.BankName)
	case closed.IsError():
		p.fail(accountShown, "closing it got %s", said(closed))
	default:
		p.skip(accountShown, "closing it got %s", said(closed))
	}
	return nil
}

func (p *prober) tryCancelWithoutAccount(ctx context.Context, t *testPayment) error {
	answer := p.cancelAll(ctx, t)
	seen, err := p.mustLookUp(ctx, t, answered)
	switch {
	case err != nil:
	case !holds(price)(seen):
		p.fail(depositNeedsAccount, "a cancel with no account went through, and a look-up then showed %s", said(seen))
	case answer.IsError():
		p.hold(depositNeedsAccount, "a cancel with no account got %s", said(answer))
	default:
		p.skip(depositNeedsAccount, "a cancel with no account got %s", said(answer))
	}
	return err
}
