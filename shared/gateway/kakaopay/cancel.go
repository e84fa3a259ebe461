package kakaopay

import (
	"context"

	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

type cancelRequest struct {
	CID     string    `json:"cid"`
	TID     string    `json:"tid"`
	Amount  money.Won `json:"cancel_amount"`
	TaxFree money.Won `json:"cancel_tax_free_amount"`
	// VAT is worked out by Kakao Pay if it is left out.
	VAT *money.Won `json:"cancel_vat_amount,omitempty"`
	// Balance should make Kakao Pay refuse the cancel unless exactly this much is left. Nobody has reported such a
	// refusal, so nothing relies on it.
	Balance money.Won `json:"cancel_available_amount,omitempty"`
	// Payload is our ref, which a look-up may show on the cancel's row.
	Payload string `json:"payload"`
}

// CancelAll implements [gateway.Gateway]. A cancel must name its amounts, so the payment is looked up first. If that
// shows nothing to cancel, the answer is that of the look-up.
func (g *Gateway) CancelAll(ctx context.Context, query gateway.Query, ref string) payment.Answer {
	var p paymentObject
	answer := g.readAnswer(onLookUp, g.sendLookUp(ctx, query.PaymentKey), query, func(shown paymentObject) payment.Snapshot {
		p = shown
		return p.lookedUp()
	})
	balance := answer.Payment.Balance
	if answer.Payment.State != payment.StateCharged || balance == 0 {
		return answer
	}
	return g.cancel(ctx, query, cancelRequest{
		Amount: balance, TaxFree: p.Amount.TaxFree.Won() - p.canceledTaxFree(), VAT: p.Available.VAT.WonOrNil(), Balance: balance, Payload: ref,
	})
}

// RefundForm implements [gateway.Gateway].
func (g *Gateway) RefundForm(*payment.Order, *payment.Attempt, payment.RefundRequest) (payment.RefundForm, error) {
	return payment.RefundForm{}, nil
}

// Refund implements [gateway.Gateway].
func (g *Gateway) Refund(ctx context.Context, query gateway.Query, refund payment.Refund) payment.Answer {
	return g.cancel(ctx, query, cancelRequest{Amount: refund.Amount, TaxFree: refund.TaxFree, Balance: refund.BalanceBefore, Payload: refund.Ref})
}

func (g *Gateway) cancel(ctx context.Context, query gateway.Query, request cancelRequest) payment.Answer {
	request.CID, request.TID = g.cid(), query.PaymentKey
	return g.readAnswer(onCancel, g.post(ctx, "cancel", request), query, func(p paymentObject) payment.Snapshot { return p.canceled(request.Payload) })
}
