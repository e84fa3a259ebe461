package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"time"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/store/dynamo"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
)

const price = 15_000

// rig is a sandbox with production's timing, which counts its functions' calls to AWS.
type rig struct {
	*sandbox.Sandbox
	toss  *fakepg.Gateway
	shop  client.Client
	store *dynamo.Store
	calls atomic.Int64
}

// newRig starts a sandbox with the settings in env. If watch is set, it gets the body of each request to AWS.
func newRig(ctx context.Context, options sandbox.Options, env map[string]string, watch func(body []byte)) *rig {
	r := new(rig)
	options.RealTiming = true
	options.Getenv = func(name string) string { return env[name] }
	options.WrapAWS = func(_ string, next http.RoundTripper) http.RoundTripper {
		return testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
			if r.calls.Add(1); watch != nil {
				body := must(io.ReadAll(req.Body))
				req.Body = io.NopCloser(bytes.NewReader(body))
				watch(body)
			}
			return next.RoundTrip(req)
		})
	}
	r.Sandbox = must(sandbox.Start(ctx, options))
	r.toss, r.shop = r.Gateways["toss"], client.Client{URL: r.URL, Credential: sandbox.APIKey, Patience: time.Minute}
	r.store = &dynamo.Store{Client: fakeaws.Client(), Attempts: r.Settings.AttemptsTable, Locks: r.Settings.LocksTable}
	return r
}

// checkout is an order whose buyer is back from the payment window.
type checkout struct {
	orderNo, token string
	body           map[string]any
}

func (r *rig) newCheckout(ctx context.Context) checkout {
	return r.newCheckoutWith(ctx, "", wire.Buyer{})
}

// newCheckoutWith uses texts of the length that a real shop's have.
func (r *rig) newCheckoutWith(ctx context.Context, method payment.Method, buyer wire.Buyer) checkout {
	var order wire.Order
	var prepared wire.Prepared
	must(r.shop.Do(ctx, http.MethodPost, "/orders", wire.CreateOrder{
		Reference: rand.Text(), CustomerID: rand.Text()[:12], Amount: price, Name: "제주 감귤 3kg 외 2건", ReturnURL: "https://www.shop.example/checkout/done",
		Buyer: buyer,
	}, &order))
	must(r.shop.Do(ctx, http.MethodPost, "/payments/prepare", wire.Prepare{OrderNo: order.OrderNo, Gateway: toss.Name, Method: method}, &prepared))
	key := r.toss.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: price}).Key
	return checkout{order.OrderNo, order.CheckoutToken, map[string]any{"orderId": prepared.PGOrderID, "paymentKey": key, "amount": price}}
}

// confirmAsBuyer sends the checkout's confirm once, with the checkout token, as the buyer's browser does.
func (r *rig) confirmAsBuyer(ctx context.Context, c checkout) client.Response {
	return must(client.Client{URL: r.URL, Credential: c.token}.Once(ctx, http.MethodPost, "/payments/confirm", c.body))
}

// keepConnections lets that many concurrent callers of the sandbox reuse their connections.
func keepConnections(callers int) {
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = callers
}

// buildCommand builds the hanbeon command into a folder, and returns its path.
func buildCommand(ctx context.Context, dir string) string {
	path := filepath.Join(dir, "hanbeon")
	try(exec.CommandContext(ctx, "go", "build", "-o", path, "./cmd/hanbeon").Run())
	return path
}
