// Package nicepay is the adapter for NICEPAY's REST API. It supports the Server-approval model, in which no
// money moves until our server sends the approval.
package nicepay

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"time"

	"hanbeon/shared/base/clock"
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

// Callers find an optional interface by a type assertion, so only this makes the compiler check these.
var _ interface {
	gateway.NetCanceler
	gateway.TransactionLister
	gateway.SettlementLister
	gateway.WebhookReader
	gateway.ReceiptIssuer
	gateway.ReceiptReader
} = (*Gateway)(nil)

// Capabilities implements [gateway.Gateway].
func (g *Gateway) Capabilities() payment.Capabilities {
	keys := payment.KeysOf(g.config.ClientKey, g.config.SecretKey, Driver{}.Livemode(g.config))
	return payment.Capabilities{Usable: true, Keys: keys, ResendsRefund: true, NetCancelWindow: time.Hour}
}

// Approve implements [gateway.Gateway]. The request has no field for the order id, so NICEPAY charges the
// order that the tid was authenticated for. The caller must check the order id in the reply.
func (g *Gateway) Approve(ctx context.Context, query gateway.Query, _ string, amount money.Won) payment.Answer {
	answer, _ := g.readAnswer(onApprove, g.post(ctx, "/v1/payments/"+url.PathEscape(query.PaymentKey), struct {
		Amount money.Won `json:"amount"`
	}{amount}))
	return answer
}

// LookUp implements [gateway.Gateway].
func (g *Gateway) LookUp(ctx context.Context, query gateway.Query) payment.Answer {
	get := func(path string) payment.Answer {
		answer, _ := g.readAnswer(onLookUp, g.client.Send(ctx, gatewayhttp.Request{Method: http.MethodGet, Path: "/v1/payments/" + path}))
		return answer
	}
	if query.PaymentKey != "" {
		return get(url.PathEscape(query.PaymentKey))
	}
	// A look-up by order id needs the payment's date. An approval that was sent just before midnight may be
	// dated the next day, so that day is tried too.
	const lateBy = 10 * time.Minute
	day := func(t time.Time) string { return t.In(clock.KST).Format("20060102") }
	find := "find/" + url.PathEscape(query.PGOrderID) + "?orderDate="
	answer := get(find + day(query.SentAt))
	if next := day(query.SentAt.Add(lateBy)); answer.Verdict == payment.NotFound && next != day(query.SentAt) {
		return get(find + next)
	}
	return answer
}

func (g *Gateway) post(ctx context.Context, path string, body any) gatewayhttp.Reply {
	return g.client.Send(ctx, gatewayhttp.Request{Method: http.MethodPost, Path: path, Body: body})
}

// signatureMatches reports whether signature is the hex SHA-256 hash of the parts followed by our secret key.
func (g *Gateway) signatureMatches(signature string, parts ...string) bool {
	sum := sha256.Sum256([]byte(strings.Join(parts, "") + g.config.SecretKey))
	return subtle.ConstantTimeCompare([]byte(strings.ToLower(signature)), []byte(hex.EncodeToString(sum[:]))) == 1
}
