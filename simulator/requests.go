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
	"hanbeon/shared/web/httpapi"
	"hanbeon/simulator/memberoracle"
)

// answer is the response that a caller saw. Status 0 means that no response arrived.
type answer struct {
	status int
	body   string
}

// final reports whether the API's retry rule lets the caller stop.
func (a answer) final() bool {
	return a.status != 0 && a.status != http.StatusConflict && a.status < http.StatusInternalServerError
}

// into decodes the answer's body.
func (a answer) into(target any) { decode(a.body, target) }

// decode reads JSON that hanbeon has written. JSON that cannot be read is a bug that ends the run.
func decode(body string, target any) {
	if err := json.Unmarshal([]byte(body), target); err != nil {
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
	function, timeout := functionOf(r.route)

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
		w.note(r.id, "%s answered %d %s", r.route, got.status, codeIn([]byte(got.body)))
	}
	return got
}

// functionOf returns the function that serves a route, and that function's timeout.
func functionOf(route string) (newHandler func(app.Core) httpapi.Function, timeout time.Duration) {
	isUnder := func(path string) bool { return strings.Contains(route, " "+path) }
	switch {
	case route == prepareRoute:
		return preparefn.New, requestTimeout
	case route == confirmRoute:
		return confirmfn.New, requestTimeout
	case route == webhookRoute:
		return webhookfn.New, requestTimeout
	case route == chargeRoute || isUnder("/cards") || isUnder("/subscriptions") || isUnder("/restore"):
		return billingfn.Serve, billingTimeout
	default:
		return ordersfn.New, requestTimeout
	}
}

// The routes that are named in several places.
const (
	prepareRoute      = "POST /payments/prepare"
	confirmRoute      = "POST /payments/confirm"
	chargeRoute       = "POST /orders/{orderNo}/charge"
	refundRoute       = "POST /orders/{orderNo}/refunds"
	orderRoute        = "GET /orders/{orderNo}"
	resendRoute       = "POST /orders/{orderNo}/events/resend"
	webhookRoute      = "POST /webhooks/{gateway}"
	createOrderRoute  = "POST /orders"
	cancelOrderRoute  = "POST /orders/{orderNo}/cancel"
	syncRoute         = "POST /orders/{orderNo}/sync"
	createCardRoute   = "POST /cards"
	cardRoute         = "GET /cards/{cardId}"
	deleteCardRoute   = "POST /cards/{cardId}/delete"
	subscribeRoute    = "POST /subscriptions"
	subscriptionRoute = "GET /subscriptions/{subscriptionId}"
)

// How long callers keep retrying.
const (
	// patient is the patience of the return page, which waits longer than STUCK_AFTER.
	patient = 200 * time.Second
	// untilAnswered outlasts every outage of the store.
	untilAnswered = 6 * longestOutage
	// throughTheHold is the patience of a caller that retries from a queue.
	throughTheHold = 3 * day
	// stubborn outlasts every outage of a subscriber world. It is for a caller that must get an answer.
	stubborn = 2 * longestBillingOutage
)

// untilFinal retries a request with backoff, as the API's retry rule says, until the answer is final or patience
// has run out.
func (w *world) untilFinal(patience time.Duration, send func() answer) answer {
	giveUp := w.now.Add(patience)
	for pause := time.Second; ; pause = min(pause*2, max(40*time.Second, patience/40)) {
		if got := send(); got.final() || !w.now.Before(giveUp) {
			return got
		}
		w.sleep(between(w.rng, pause/2, pause))
	}
}

// post sends a request with the shop's key, and retries it for as long as patience allows.
func (w *world) post(route, id, body string, patience time.Duration) answer {
	return w.untilFinal(patience, func() answer { return w.send(request{route: route, credential: apiKey, id: id, body: body}) })
}

// untilFinalWithCopy is like untilFinal, for a caller who sometimes sends a second copy of the request, as with a double tap.
func (w *world) untilFinalWithCopy(patience time.Duration, send func() answer) (got answer) {
	if _, isScripted := w.faults.(*scriptedFaults); isScripted || !w.chance(0.25) {
		return w.untilFinal(patience, send)
	}
	w.together(func() { got = w.untilFinal(patience, send) }, func() { send() })
	return got
}

// somePatience draws how long a caller keeps retrying.
func (w *world) somePatience() time.Duration { return pick(w.rng, 0, 10*time.Second, patient, patient) }

func jsonOf(value any) string { return string(fakepg.JSON(0, value).Body) }

type object = map[string]any

// read gets a record once the faults have stopped. Any answer but 200 is then a violation.
func (w *world) read(route, id string, into any) {
	got := w.send(request{route: route, credential: apiKey, id: id})
	if got.status != http.StatusOK {
		w.violate("G4", id, "%s answered %d with no faults", route, got.status)
		return
	}
	got.into(into)
}
