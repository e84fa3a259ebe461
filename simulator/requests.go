package simulator

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"hanbeon/functions/billing/billingfn"
	"hanbeon/functions/confirm/confirmfn"
	"hanbeon/functions/orders/ordersfn"
	"hanbeon/functions/prepare/preparefn"
	"hanbeon/functions/webhook/webhookfn"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/app"
	"hanbeon/simulator/memberoracle"
)

// answer is the response that a caller saw. Status 0 means that no response arrived.
type answer struct {
	status int
	body   string
}

func (a answer) final() bool {
	return a.status != 0 && a.status != http.StatusConflict && a.status < http.StatusInternalServerError
}

func (a answer) into(target any) {
	if err := json.Unmarshal([]byte(a.body), target); err != nil {
		panic(err)
	}
}

// request is an HTTP request to the stack.
type request struct {
	route, credential, body string
	// id fills the route's first path parameter, and names the order in the timeline.
	id, number string
	header     http.Header
	// terms is set if the request creates a member's subscription, and change if it changes one. They tell the oracle
	// what the body says.
	terms  *joinTerms
	change *memberoracle.Request
}

// send passes a request to the production handler, as API Gateway would.
func (w *world) send(r request) answer {
	event := events.APIGatewayV2HTTPRequest{
		RouteKey: r.route, Body: r.body, Headers: map[string]string{"authorization": "Bearer " + r.credential},
		PathParameters: map[string]string{"orderNo": r.id, "gateway": r.id, "number": r.number, "cardId": r.id, "subscriptionId": r.id},
	}
	event.RequestContext.DomainName = "api.shop.example"
	for name := range r.header {
		event.Headers[strings.ToLower(name)] = r.header.Get(name)
	}
	function, timeout := ordersfn.New, requestTimeout
	switch {
	case r.route == prepareRoute:
		function = preparefn.New
	case r.route == confirmRoute:
		function = confirmfn.New
	case r.route == webhookRoute:
		function = webhookfn.New
	case r.route == chargeRoute || strings.Contains(r.route, " /cards") || strings.Contains(r.route, " /subscriptions") || strings.Contains(r.route, " /restore"):
		function, timeout = billingfn.Serve, billingTimeout
	}

	var got answer
	sent := w.now
	lived := w.invokeFor(r, r.route, timeout, func(ctx context.Context, core app.Core) {
		resp, _ := function(core).Handle(ctx, event)
		got = answer{resp.StatusCode, resp.Body}
	})
	if strings.Contains(got.body, fakepg.BillingKeyPrefix) {
		w.violate("G10", r.id, "%s showed a billing key", r.route)
	}
	if w.cash != nil {
		w.cash.checkNoNumber(r.id, "the answer to "+r.route, got.body)
	}
	if !lived || w.now.Sub(sent) > apiTimeout {
		got = answer{}
	}
	if w.tracing {
		w.note(r.id, "%s answered %d %s", r.route, got.status, gist([]byte(got.body)))
	}
	return got
}

const (
	prepareRoute = "POST /payments/prepare"
	confirmRoute = "POST /payments/confirm"
	chargeRoute  = "POST /orders/{orderNo}/charge"
	refundRoute  = "POST /orders/{orderNo}/refunds"
	orderRoute   = "GET /orders/{orderNo}"
	resendRoute  = "POST /orders/{orderNo}/events/resend"
	webhookRoute = "POST /webhooks/{gateway}"
)

// insist retries a request with backoff, as the API's retry rule says, until the answer is final or patience
// has run out.
func (w *world) insist(patience time.Duration, send func() answer) answer {
	giveUp := w.now.Add(patience)
	for pause := time.Second; ; pause = min(pause*2, max(40*time.Second, patience/40)) {
		if got := send(); got.final() || !w.now.Before(giveUp) {
			return got
		}
		w.sleep(between(w.rng, pause/2, pause))
	}
}
