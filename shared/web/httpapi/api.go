// Package httpapi authenticates an API Gateway event, calls the route's handler, and converts the result into
// an HTTP response. Each function keeps its own routes, in functions/<name>/<name>fn.
package httpapi

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-lambda-go/events"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// Access says which credentials a route accepts.
type Access int

const (
	// ShopOnly accepts only the shop's API key.
	ShopOnly Access = iota
	// ShopOrBuyer also accepts a checkout token. The use case must check that the token belongs to the order
	// or card.
	ShopOrBuyer
	// Anyone needs no Authorization header. It is for gateways' webhooks, and for pages that check a
	// credential in their URL or cookie.
	Anyone
)

// Route is the handler of one method and path.
type Route struct {
	Access Access
	Handle func(ctx context.Context, r *Request) (Response, error)
}

// Routes holds routes by their API Gateway route key.
type Routes map[string]Route

// Function is a Lambda function that serves routes.
type Function struct {
	*engine.DB
	Routes Routes
	// APIKeys returns the currently valid API keys. There are two during a key rotation.
	APIKeys func(ctx context.Context) ([]string, error)
	// StackID is the value of [StackHeader].
	StackID string
}

// StackHeader is on the responses of the routes that anyone may call. With it, `hanbeon doctor` can tell which
// stack answers at an address, and does not have to send the API key to a host that may be somebody else's.
const StackHeader = "Hanbeon-Stack"

// RouteKeys lists the routes, so that a test can compare them with the template's.
func (f Function) RouteKeys() []string { return slices.Sorted(maps.Keys(f.Routes)) }

// Handle is the Lambda handler. It converts every error into a response, so its own error is always nil.
func (f Function) Handle(ctx context.Context, event events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
	started := f.Host.Now()
	ctx = telemetry.With(ctx, "requestId", event.RequestContext.RequestID)
	r := &Request{Event: &event}
	r.Subject = cmp.Or(r.Path("pgOrderId"), r.Path("orderNo"), r.Path("cardId"), r.Path("subscriptionId"))

	resp, err := f.serve(f.WithID(ctx, r.Subject), r)
	ctx = telemetry.With(f.WithID(ctx, r.Subject), "actor", string(r.Actor.Kind))
	if err != nil {
		if !apperr.IsPublic(err) {
			f.LogFailure(ctx, "request failed", err)
		}
		resp = problem(err).Replayed(resp.isReplay)
	}
	if f.Routes[event.RouteKey].Access == Anyone {
		resp = resp.With(StackHeader, f.StackID)
	}
	// Log the route key instead of the path, because the path can contain a checkout token.
	f.Log.LogAttrs(ctx, slog.LevelInfo, "request", slog.String("route", event.RouteKey), slog.Int("status", resp.status),
		slog.String("code", string(apperr.CodeOf(err))), slog.Int64("ms", f.Host.Now().Sub(started).Milliseconds()))
	return resp.event(), nil
}

func (f Function) serve(ctx context.Context, r *Request) (Response, error) {
	route, ok := f.Routes[r.Event.RouteKey]
	if !ok {
		return Response{}, apperr.Errorf(apperr.CodeNotFound, "no such route")
	}
	var err error
	if r.Actor, err = f.authenticate(ctx, route.Access, r.Event.Headers["authorization"]); err != nil {
		return Response{}, err
	}
	if err := r.readBody(); err != nil {
		return Response{}, err
	}
	return route.Handle(telemetry.With(ctx, "actor", string(r.Actor.Kind)), r)
}

func (f Function) authenticate(ctx context.Context, access Access, header string) (actor.Actor, error) {
	scheme, credential, _ := strings.Cut(strings.TrimSpace(header), " ")
	credential = strings.TrimSpace(credential)
	switch {
	case access == Anyone:
		return actor.Actor{}, nil
	case !strings.EqualFold(scheme, "Bearer") || credential == "":
		return actor.Actor{}, apperr.ErrUnauthorized
	case access == ShopOrBuyer && strings.HasPrefix(credential, payment.TokenPrefix):
		return actor.Buyer(credential), nil
	}
	keys, err := f.APIKeys(ctx)
	if err != nil {
		return actor.Actor{}, fmt.Errorf("reading the API key: %w", err)
	}
	given := sha256.Sum256([]byte(credential))
	matches := func(key string) bool {
		want := sha256.Sum256([]byte(key))
		return subtle.ConstantTimeCompare(given[:], want[:]) == 1
	}
	if !slices.ContainsFunc(keys, matches) {
		return actor.Actor{}, apperr.ErrUnauthorized
	}
	return actor.Shop, nil
}
