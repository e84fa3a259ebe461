// Package kakaopay is the adapter for Kakao Pay's own API (online/v1), for one-off payments and refunds.
//
// Kakao Pay has no idempotency key, net-cancel, webhook or list, so a look-up by tid settles every doubt. The tid
// comes from a call that prepare makes. Only Kakao Pay's page on a single payment could be read. The rest follows
// integrators' reports, so the adapter must be right whichever way those turn out.
package kakaopay

import (
	"context"
	"net/http"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// Gateway implements [gateway.Gateway].
type Gateway struct {
	config gateway.Config
	client gatewayhttp.Client
}

// Callers find an optional interface by a type assertion, so only this makes the compiler check it.
var _ gateway.Beginner = (*Gateway)(nil)

// Capabilities implements [gateway.Gateway]. The cid alone names the merchant account, and nothing at Kakao Pay is
// scoped to the secret key. So a new secret key changes neither hash.
func (g *Gateway) Capabilities() payment.Capabilities {
	return payment.Capabilities{Usable: true, Keys: payment.KeysOf(g.cid(), "", Driver{}.Livemode(g.config))}
}

func (g *Gateway) cid() string { return g.config.ClientKey }

// Approve implements [gateway.Gateway].
func (g *Gateway) Approve(ctx context.Context, query gateway.Query, pgToken string, amount money.Won) payment.Answer {
	if sessionValue(query, sessionCID) != g.cid() {
		// Under another cid, no look-up could ever show how the approval had ended.
		return payment.Answer{Verdict: payment.Refused, Reason: apperr.Reason{Code: "CID_CHANGED", Message: "결제를 처음부터 다시 시작해 주세요."}}
	}
	reply := g.post(ctx, "approve", struct {
		CID     string    `json:"cid"`
		TID     string    `json:"tid"`
		OrderID string    `json:"partner_order_id"`
		UserID  string    `json:"partner_user_id"`
		Token   string    `json:"pg_token"`
		Amount  money.Won `json:"total_amount"`
	}{g.cid(), query.PaymentKey, query.PGOrderID, userID(query.PGOrderID), pgToken, amount})
	return g.readAnswer(onApprove, reply, query, paymentObject.approved)
}

// LookUp implements [gateway.Gateway]. Kakao Pay has no look-up by order id.
func (g *Gateway) LookUp(ctx context.Context, query gateway.Query) payment.Answer {
	if query.PaymentKey == "" && query.Session != nil {
		query.PaymentKey = query.Session.PaymentKey
	}
	if query.PaymentKey == "" {
		return payment.Answer{}
	}
	reply := g.sendLookUp(ctx, query.PaymentKey)
	answer := g.readAnswer(onLookUp, reply, query, paymentObject.lookedUp)
	if g.hasForgotten(ctx, query, reply) {
		answer.Verdict = payment.NotFound
	}
	return answer
}

// hasForgotten reports whether the reply to a look-up means that Kakao Pay has forgotten a tid that expired unpaid. Its
// code for an unknown tid is not published. So this asks about a tid that cannot exist, and compares the two errors.
func (g *Gateway) hasForgotten(ctx context.Context, query gateway.Query, reply gatewayhttp.Reply) bool {
	const madeUpTID = "T0000000000000000000"
	code := unexplainedCode(reply)
	return code != "" && g.hasExpired(query) && unexplainedCode(g.sendLookUp(ctx, madeUpTID)) == code
}

// sendLookUp sends a look-up, which Kakao Pay calls "order".
func (g *Gateway) sendLookUp(ctx context.Context, tid string) gatewayhttp.Reply {
	return g.post(ctx, "order", struct {
		CID string `json:"cid"`
		TID string `json:"tid"`
	}{g.cid(), tid})
}

func (g *Gateway) post(ctx context.Context, call string, body any) gatewayhttp.Reply {
	return g.client.Send(ctx, gatewayhttp.Request{Method: http.MethodPost, Path: "/online/v1/payment/" + call, Body: body})
}

// userID returns the partner_user_id of an attempt. Kakao Pay forbids personal data and login ids there, so it is the
// order number and not the shop's customer id.
func userID(pgOrderID string) string {
	if orderNo, ok := payment.OrderNoOf(pgOrderID); ok {
		return orderNo
	}
	return pgOrderID
}
