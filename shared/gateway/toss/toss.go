// Package toss is the adapter for Toss Payments.
package toss

import (
	"context"
	"net/http"
	"net/url"

	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// Gateway implements [gateway.Gateway].
type Gateway struct {
	config gateway.Config
	client gatewayhttp.Client
	// extras makes the calls for cash receipts and escrow.
	extras gatewayhttp.Client
}

// Callers find an optional interface by a type assertion, so only this makes the compiler check these.
var _ interface {
	gateway.Biller
	gateway.MethodRestricter
	gateway.TransactionLister
	gateway.SettlementLister
	gateway.WebhookReader
	gateway.ReceiptIssuer
	gateway.ReceiptLister
	gateway.EscrowTracker
} = (*Gateway)(nil)

// Capabilities implements [gateway.Gateway].
func (g *Gateway) Capabilities() payment.Capabilities {
	keys := payment.KeysOf(g.config.ClientKey, g.config.SecretKey, Driver{}.Livemode(g.config))
	return payment.Capabilities{Usable: true, Keys: keys, ResendsApproval: true, ResendsRefund: true}
}

// Approve implements [gateway.Gateway]. An attempt's payment key never changes, so every request with this
// pgOrderId has the same body. That makes the pgOrderId a safe Idempotency-Key.
func (g *Gateway) Approve(ctx context.Context, query gateway.Query, _ string, amount money.Won) payment.Answer {
	return g.readAnswer(onApprove, g.client.Send(ctx, gatewayhttp.Request{
		Method: http.MethodPost, Path: "/v1/payments/confirm", IdempotencyKey: query.PGOrderID,
		Body: struct {
			PaymentKey string    `json:"paymentKey"`
			OrderID    string    `json:"orderId"`
			Amount     money.Won `json:"amount"`
		}{query.PaymentKey, query.PGOrderID, amount},
	}))
}

// LookUp implements [gateway.Gateway]. Toss refuses a look-up by order id if the secret key is a widget key.
// The code of that refusal is never treated as "no such payment".
func (g *Gateway) LookUp(ctx context.Context, query gateway.Query) payment.Answer {
	path := "/v1/payments/" + url.PathEscape(query.PaymentKey)
	if query.PaymentKey == "" {
		path = "/v1/payments/orders/" + url.PathEscape(query.PGOrderID)
	}
	return g.readAnswer(onLookUp, g.client.Send(ctx, gatewayhttp.Request{Method: http.MethodGet, Path: path}))
}

type cancelRequest struct {
	Reason  string     `json:"cancelReason"`
	Amount  *money.Won `json:"cancelAmount,omitempty"`
	TaxFree *money.Won `json:"taxFreeAmount,omitempty"`
	// Balance makes Toss refuse the cancel unless the payment's balance is exactly this amount. The field is
	// deprecated, but it stops a resend from paying twice if Toss forgets the idempotency key after a 5xx.
	Balance money.Won      `json:"refundableAmount,omitempty"`
	Account *refundAccount `json:"refundReceiveAccount,omitempty"`
}

type refundAccount struct {
	Bank   string `json:"bank"`
	Number string `json:"accountNumber"`
	Holder string `json:"holderName"`
}

// CancelAll implements [gateway.Gateway].
func (g *Gateway) CancelAll(ctx context.Context, query gateway.Query, ref string) payment.Answer {
	return g.cancel(ctx, query.PaymentKey, ref, cancelRequest{Reason: reasonWithTag("결제 미완료로 인한 자동 취소", ref)})
}

// RefundForm implements [gateway.Gateway]. Toss needs the buyer's bank account only to refund a deposit into
// a virtual account.
func (g *Gateway) RefundForm(_ *payment.Order, attempt *payment.Attempt, _ payment.RefundRequest) (payment.RefundForm, error) {
	return payment.RefundForm{WithAccount: attempt.Account != nil}, nil
}

// Refund implements [gateway.Gateway].
func (g *Gateway) Refund(ctx context.Context, query gateway.Query, refund payment.Refund) payment.Answer {
	request := cancelRequest{Reason: reasonWithTag(refund.Reason, refund.Ref), Amount: &refund.Amount, TaxFree: &refund.TaxFree, Balance: refund.BalanceBefore}
	if a := refund.Account; a != nil {
		request.Account = &refundAccount{Bank: a.KnownBank().ShortCode, Number: a.Number, Holder: a.Holder}
	}
	return g.cancel(ctx, query.PaymentKey, refund.Key(), request)
}

func (g *Gateway) cancel(ctx context.Context, paymentKey, idempotencyKey string, request cancelRequest) payment.Answer {
	return g.readAnswer(onCancel, g.client.Send(ctx, gatewayhttp.Request{
		Method: http.MethodPost, Path: "/v1/payments/" + url.PathEscape(paymentKey) + "/cancel", IdempotencyKey: idempotencyKey, Body: request,
	}))
}

// reasonWithTag appends our tag to a cancel's reason, and truncates the reason so that the tag always fits.
// Toss echoes the reason, so the tag identifies the cancel in later look-ups.
func reasonWithTag(reason, ref string) string {
	const maxReason = 200
	tag := payment.Tag(ref)
	return text.Truncate(text.OneLine(reason), maxReason-len(tag)) + tag
}
