package app

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/store/dynamo"
	"hanbeon/shared/web/wire"
)

// initTimeout limits how long Init can delay the start of a function.
const initTimeout = 2 * time.Second

// Init does at start-up what the first request would otherwise wait for. Lambda is widely reported to give init a
// whole core, while a 256 MB function's handler gets a seventh of one.
//
// Side by side, it reads the given secrets, reads whether the table was restored, and primes the codecs. The reads
// also load the root certificates and connect to DynamoDB. After a failure the function still starts, and the first
// request that needs the answer reads it.
func (c Core) Init(ctx context.Context, secrets ...Secret) {
	ctx, cancel := context.WithTimeout(ctx, initTimeout)
	defer cancel()
	var steps sync.WaitGroup
	for _, secret := range secrets {
		steps.Go(func() {
			if _, err := c.keys[secret](ctx); err != nil {
				c.DB.Log.WarnContext(ctx, "could not read a secret at start-up", "error", err)
			} else if secret == GatewaySecret {
				primeAdapters(ctx, c.Gateways)
			}
		})
	}
	steps.Go(primeCodecs)
	if _, err := c.DB.Restore(ctx); err != nil {
		c.DB.Log.WarnContext(ctx, "could not read the table at start-up", "error", err)
	}
	steps.Wait()
}

// primeCodecs encodes the types that a payment uses, because a codec inspects each type on its first use.
func primeCodecs() {
	_, _ = json.Marshal([]any{ // only the side effect is wanted
		events.APIGatewayV2HTTPRequest{}, events.APIGatewayV2HTTPResponse{}, wire.Confirm{}, wire.Confirmed{}, telemetry.Envelope{},
	})
	dynamo.Prime(&payment.Order{Attempts: []payment.Attempt{{}}})
}

// primeAdapters has the adapter of each gateway that is set up decode a made-up reply, for the same reason.
func primeAdapters(ctx context.Context, gateways gateway.Set) {
	gateways.Transport = offline{}
	for _, name := range gateways.Names() {
		if adapter, err := gateways.Open(ctx, name); err == nil {
			adapter.LookUp(ctx, gateway.Query{PGOrderID: "none", PaymentKey: "none"})
		}
	}
}

// offline is a transport that sends nothing, and answers every request with an empty JSON object.
type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}"))}, nil
}
