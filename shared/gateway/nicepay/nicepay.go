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
	gateway.KeyDoubter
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
	return g.readAnswer(onApprove, g.post(ctx, "/v1/payments/"+url.PathEscape(query.PaymentKey), struct {
		Amount money.Won `json:"amount"`
	}{amount}))
}

// LookUp implements [gateway.Gateway].
func (g *Gateway) LookUp(ctx context.Context, query gateway.Query) payment.Answer {
	if query.PaymentKey != "" {
		return g.readAnswer(onLookUp, g.get(ctx, "/v1/payments/"+url.PathEscape(query.PaymentKey)))
	}
	// A look-up by order id needs the payment's date. An approval that was sent just before midnight may be
	// dated the next day, so that day is tried too.
	const lateBy = 10 * time.Minute
	sentOn, landedBy := dateOf(query.SentAt), dateOf(query.SentAt.Add(lateBy))
	answer := g.findOrder(ctx, query.PGOrderID, sentOn)
	if answer.Verdict == payment.NotFound && landedBy != sentOn {
		return g.findOrder(ctx, query.PGOrderID, landedBy)
	}
	return answer
}

func (g *Gateway) findOrder(ctx context.Context, pgOrderID, date string) payment.Answer {
	return g.readAnswer(onLookUp, g.get(ctx, "/v1/payments/find/"+url.PathEscape(pgOrderID)+"?orderDate="+date))
}

// dateLayout is how NICEPAY takes a date in a query.
const dateLayout = "20060102"

func dateOf(t time.Time) string { return t.In(clock.KST).Format(dateLayout) }

func (g *Gateway) get(ctx context.Context, path string) gatewayhttp.Reply {
	return g.client.Send(ctx, gatewayhttp.Request{Method: http.MethodGet, Path: path})
}

func (g *Gateway) post(ctx context.Context, path string, body any) gatewayhttp.Reply {
	return g.client.Send(ctx, gatewayhttp.Request{Method: http.MethodPost, Path: path, Body: body})
}

// signatureMatches reports whether signature is the hex SHA-256 hash of the parts followed by our secret key.
func (g *Gateway) signatureMatches(signature string, parts ...string) bool {
	sum := sha256.Sum256([]byte(strings.Join(parts, "") + g.config.SecretKey))
	return subtle.ConstantTimeCompare([]byte(strings.ToLower(signature)), []byte(hex.EncodeToString(sum[:]))) == 1
}
