package nicepay

import (
	"context"
	"net/url"
	"slices"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// The limits of a cancel's fields. NICEPAY does not say whether it counts bytes in UTF-8 or in EUC-KR. We
// count UTF-8, which is never shorter for Korean text.
const (
	maxReasonBytes   = 100
	maxAccountDigits = 16
	maxHolderBytes   = 10
)

type cancelRequest struct {
	Reason string `json:"reason"`
	// Key is sent as orderId. On a cancel, that field identifies the cancel request and not the payment, and
	// NICEPAY refuses a value that was used before.
	Key string `json:"orderId"`
	// If Amount is sent, NICEPAY treats the cancel as partial, even if it is the whole amount.
	Amount  money.Won `json:"cancelAmt,omitempty"`
	TaxFree money.Won `json:"taxFreeAmt,omitempty"`
	Account string    `json:"refundAccount,omitempty"`
	Bank    string    `json:"refundBankCode,omitempty"`
	Holder  string    `json:"refundHolder,omitempty"`
}

// NetCancel implements [gateway.NetCanceler].
func (g *Gateway) NetCancel(ctx context.Context, query gateway.Query) payment.Answer {
	return g.readAnswer(onCancel, g.post(ctx, "/v1/payments/netcancel", struct {
		OrderID string `json:"orderId"`
	}{query.PGOrderID}))
}

// CancelAll implements [gateway.Gateway].
func (g *Gateway) CancelAll(ctx context.Context, query gateway.Query, ref string) payment.Answer {
	return g.cancel(ctx, query.PaymentKey, ref, cancelRequest{Reason: "결제 미완료로 인한 자동 취소", Key: ref})
}

// RefundForm implements [gateway.Gateway]. A refund of the whole amount is sent as a full cancel, because
// NICEPAY refuses a partial cancel of the whole amount, and some merchants and cards allow no partial cancel
// at all.
//
// The buyer's bank account is sent for a virtual account. It is also sent for a bank transfer or a phone
// payment, which NICEPAY refunds to a bank account once the payment can no longer be reversed.
func (g *Gateway) RefundForm(order *payment.Order, attempt *payment.Attempt, req payment.RefundRequest) (payment.RefundForm, error) {
	form := payment.RefundForm{
		Full:        req.Amount == order.Amount,
		WithAccount: attempt.Account != nil || slices.Contains([]string{"bank", "cellphone"}, attempt.Method),
	}
	switch a := req.Account; {
	case attempt.Escrow != nil && !form.Full:
		return form, apperr.Errorf(apperr.CodeEscrowForbidsRefund, "the payment is in escrow, and NICEPAY refunds an escrow only in full; nothing was sent")
	case a == nil || !form.WithAccount:
		// No account is sent, so its limits do not apply.
	case len(a.Number) > maxAccountDigits:
		return form, apperr.Invalidf("refundAccount.accountNumber has %d digits; NICEPAY takes %d", len(a.Number), maxAccountDigits)
	case len(a.Holder) > maxHolderBytes:
		return form, apperr.Invalidf("refundAccount.holderName has %d bytes; NICEPAY takes %d, which is three Hangul syllables. "+
			"For a longer name, refund in NICEPAY's console", len(a.Holder), maxHolderBytes)
	}
	return form, nil
}

// Refund implements [gateway.Gateway].
func (g *Gateway) Refund(ctx context.Context, query gateway.Query, refund payment.Refund) payment.Answer {
	request := cancelRequest{Reason: refund.Reason, Key: refund.Key()}
	if !refund.Full {
		request.Amount, request.TaxFree = refund.Amount, refund.TaxFree
	}
	if a := refund.Account; a != nil {
		request.Account, request.Bank, request.Holder = a.Number, a.KnownBank().Code, a.Holder
	}
	return g.cancel(ctx, query.PaymentKey, refund.Ref, request)
}

func (g *Gateway) cancel(ctx context.Context, tid, ref string, request cancelRequest) payment.Answer {
	tag := payment.Tag(ref)
	request.Reason = text.TruncateBytes(text.OneLine(request.Reason), maxReasonBytes-len(tag)) + tag
	p, answer := g.readPayment(onCancel, g.post(ctx, "/v1/payments/"+url.PathEscape(tid)+"/cancel", request))
	// The reply may repeat the orderId of the request, which is the cancel's own id and not the payment's.
	if answer.Payment.PGOrderID == request.Key {
		answer.Payment.PGOrderID = payment.AttemptOfRef(ref)
	}
	// NICEPAY does not always echo the reason, which carries our tag. The cancelledTid in this reply is then
	// the only link between the cancel and our request.
	for i, c := range answer.Payment.Cancels {
		if c.ID == p.CancelledTID {
			answer.Payment.Cancels[i].Ref = ref
		}
	}
	return answer
}
