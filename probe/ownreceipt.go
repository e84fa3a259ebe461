package probe

import (
	"context"
	"fmt"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

// What the gateways' documents leave open about the receipt that a gateway issues from its window.
var (
	ownReceiptShown   = question{id: "own_receipt_shown", claim: "A payment shows the gateway's own receipt, with its history"}
	ownReceiptFollows = question{id: "own_receipt_follows", claim: "A refund cancels the gateway's own receipt, in a row of its own"}

	ownReceiptQuestions = []question{ownReceiptShown, ownReceiptFollows}
)

const assumesReceiptFollows = "hanbeon then assumes that each refund reduces the receipt, and cannot see a rejection by the tax office."

func (p *prober) tryOwnReceipt(ctx context.Context) error {
	t, _, err := p.payAndApprove(ctx, Purchase{
		Method: payment.PayByTransfer, CashReceipt: true, Purpose: "the gateway's own cash receipt; ask for one in the window, to " + nobodysNumber,
	})
	if err != nil {
		return err
	}
	switch seen := p.lookUp(ctx, t, func(a payment.Answer) bool { return a.Payment.Receipt != nil }); {
	case seen.Payment.Receipt == nil:
		for _, q := range ownReceiptQuestions {
			p.skip(q, "the payment showed no receipt; a test account may issue none")
		}
		return nil
	case seen.Payment.Receipt.HidesCancels:
		p.noteOther(ownReceiptShown, seen, "it shows only that a receipt exists", coped)
		p.skip(ownReceiptFollows, "the payment shows no history")
		return nil
	}
	p.hold(ownReceiptShown, "it did")

	if refund := p.refund(ctx, t, &payment.Refund{Ref: t.newRef(), Amount: price, Full: true}); refund.Verdict != payment.Found {
		return fmt.Errorf("a refund got %s", said(refund))
	}
	ended := func(a payment.Answer) bool {
		r := a.Payment.Receipt
		return a.Verdict == payment.Found && (r == nil || r.Canceled >= r.Issued)
	}
	seen, err := p.mustLookUp(ctx, t, ended)
	switch {
	case err != nil:
	case ended(seen):
		p.recordShape(ownReceiptFollows, p.recorder.last().received, "it did")
	default:
		p.note(ownReceiptFollows, "the receipt still stood after a full refund",
			"hanbeon opens a case for each such refund, and a person cancels the receipt in the gateway's console.", fakepg.KeepsReceiptOnRefund)
		p.report.LeftReceipts = append(p.report.LeftReceipts, Unreturned{OrderID: t.orderID, Why: "the refund did not cancel it"})
	}
	return err
}
