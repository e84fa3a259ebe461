// Package nicepay is the adapter for NICEPAY's REST API, in its Server-approval
// model.
package nicepay

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hanbeon/shared/gatewayhttp"
	"hanbeon/shared/host"
	"hanbeon/shared/payment"
	"hanbeon/shared/service"
)

// NICEPAY's two environments, which have separate keys.
const (
	LiveURL    = "https://api.nicepay.co.kr"
	SandboxURL = "https://sandbox-api.nicepay.co.kr"
)

// Config is a merchant's access to NICEPAY.
type Config struct {
	// URL may be empty: the client key then chooses the environment.
	URL       string `env:"NICEPAY_API_URL"`
	SecretKey string `env:"NICEPAY_SECRET_KEY"`
	ClientKey string `env:"NICEPAY_CLIENT_KEY"`
}

// SetUp reports whether the shop has given any key.
func (c Config) SetUp() bool { return c.SecretKey != "" || c.ClientKey != "" }

// BaseURL is where calls go. Sandbox client keys start with S1_ or S2_.
func (c Config) BaseURL() string {
	switch {
	case c.URL != "":
		return c.URL
	case strings.HasPrefix(c.ClientKey, "S1_") || strings.HasPrefix(c.ClientKey, "S2_"):
		return SandboxURL
	default:
		return LiveURL
	}
}

// Livemode reports whether the keys move real money. Live client keys start
// with R1_ or R2_.
func (c Config) Livemode() bool {
	return c.BaseURL() == LiveURL || strings.HasPrefix(c.ClientKey, "R1_") || strings.HasPrefix(c.ClientKey, "R2_")
}

// Check refuses keys that cannot be used safely.
func (c Config) Check() error {
	switch {
	case c.SecretKey == "" || c.ClientKey == "":
		return errors.New("NICEPAY_SECRET_KEY and NICEPAY_CLIENT_KEY must both be set")
	case c.SecretKey == c.ClientKey || len(c.SecretKey) > 3 && c.SecretKey[2] == '_' && strings.ContainsAny(c.SecretKey[:1], "RS"):
		return errors.New("NICEPAY_SECRET_KEY holds a client key")
	}
	return nil
}

// Gateway implements [service.Gateway].
type Gateway struct {
	config Config
	client gatewayhttp.Client
}

// New returns the gateway for a checked config.
func New(config Config, transport http.RoundTripper, h host.Host) *Gateway {
	return &Gateway{config, gatewayhttp.Client{
		Transport: transport, Host: h, BaseURL: config.BaseURL(), User: config.ClientKey, Password: config.SecretKey,
	}}
}

// Traits implements [service.Gateway].
func (g *Gateway) Traits() service.Traits {
	return service.Traits{Livemode: g.config.Livemode(), NetCancelWindow: time.Hour}
}

// Approve implements [service.Gateway]. The request cannot name the order, so
// the charge lands under whichever order id the tid was authenticated for.
func (g *Gateway) Approve(ctx context.Context, _, tid string, amount payment.Won) payment.Answer {
	answer, _ := g.read(classifyApproval, g.post(ctx, "/v1/payments/"+url.PathEscape(tid), struct {
		Amount payment.Won `json:"amount"`
	}{amount}))
	return answer
}

// LookUp implements [service.Gateway].
func (g *Gateway) LookUp(ctx context.Context, tid string) payment.Answer {
	answer, _ := g.read(classifyLookUp, g.client.Send(ctx, gatewayhttp.Request{Method: http.MethodGet, Path: "/v1/payments/" + url.PathEscape(tid)}))
	return answer
}

// NetCancel implements [service.Gateway].
func (g *Gateway) NetCancel(ctx context.Context, pgOrderID string) payment.Answer {
	answer, _ := g.read(classifyCancel, g.post(ctx, "/v1/payments/netcancel", struct {
		OrderID string `json:"orderId"`
	}{pgOrderID}))
	return answer
}

type cancelRequest struct {
	Reason string `json:"reason"`
	// Ref goes in orderId, which here names the cancel and cannot be used twice.
	Ref     string       `json:"orderId"`
	Amount  *payment.Won `json:"cancelAmt,omitempty"`
	TaxFree payment.Won  `json:"taxFreeAmt,omitempty"`
	Account string       `json:"refundAccount,omitempty"`
	Bank    string       `json:"refundBankCode,omitempty"`
	Holder  string       `json:"refundHolder,omitempty"`
}

// CancelAll implements [service.Gateway].
func (g *Gateway) CancelAll(ctx context.Context, tid, ref string) payment.Answer {
	return g.cancel(ctx, tid, cancelRequest{Reason: "결제 미완료로 인한 자동 취소", Ref: ref})
}

// Refund implements [service.Gateway].
func (g *Gateway) Refund(ctx context.Context, tid string, refund payment.Refund) payment.Answer {
	const maxReasonBytes = 100
	request := cancelRequest{
		Reason: payment.TruncateBytes(refund.Reason, maxReasonBytes), Ref: refund.Ref, Amount: &refund.Amount, TaxFree: refund.TaxFree,
	}
	if a := refund.Account; a != nil {
		request.Account, request.Bank, request.Holder = a.Number, a.Bank, a.Holder
	}
	return g.cancel(ctx, tid, request)
}

func (g *Gateway) cancel(ctx context.Context, tid string, request cancelRequest) payment.Answer {
	answer, cancelledTID := g.read(classifyCancel, g.post(ctx, "/v1/payments/"+url.PathEscape(tid)+"/cancel", request))
	// This reply is the only place where NICEPAY ties a cancel to our request.
	for i, c := range answer.Payment.Cancels {
		if c.ID == cancelledTID {
			answer.Payment.Cancels[i].Ref = request.Ref
		}
	}
	return answer
}

func (g *Gateway) post(ctx context.Context, path string, body any) gatewayhttp.Reply {
	return g.client.Send(ctx, gatewayhttp.Request{Method: http.MethodPost, Path: path, Body: body})
}

// signs reports whether signature is that of before, amount and after.
func (g *Gateway) signs(signature, before string, amount payment.Won, after string) bool {
	sum := sha256.Sum256([]byte(before + strconv.FormatInt(int64(amount), 10) + after + g.config.SecretKey))
	return subtle.ConstantTimeCompare([]byte(strings.ToLower(signature)), []byte(hex.EncodeToString(sum[:]))) == 1
}
