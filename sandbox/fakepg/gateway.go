package fakepg

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"
)

// KST is the gateways' zone.
var KST = time.FixedZone("KST", 9*60*60)

// Op is a kind of call, by which faults are aimed.
type Op string

// The kinds of call.
const (
	OpApprove     Op = "approve"
	OpLookUp      Op = "lookup"
	OpCancel      Op = "cancel"
	OpNetCancel   Op = "netcancel"
	OpList        Op = "list"
	OpSettlements Op = "settlements"
	OpIssue       Op = "issue"
	OpCharge      Op = "charge"
	OpDeleteKey   Op = "delete"
)

// Protocol is one gateway's protocol over the book.
type Protocol interface {
	Name() string
	Quirks() Behaviours
	// Parse reads a request, without acting on it.
	Parse(g *Gateway, r *http.Request, body []byte) Call
	// Error is the gateway's reply for a code. A zero status means the usual one.
	Error(code string, status int) Reply
	// Codes are the defaults of injected faults.
	Codes() Codes
	// Callback is what the payment window hands the browser.
	Callback(p Payment) map[string]string
	Webhooks(g *Gateway, p Payment, e Entry) []Webhook
}

// Codes are a gateway's words for common errors. Later is empty at a gateway
// that has no code for "try again later".
type Codes struct{ Declined, Unclear, Refused, Busy, Later, BadKeys string }

// Call is a parsed request.
type Call struct {
	Op         Op
	OrderID    string
	PaymentKey string
	// ReplayKey, if set, makes the first reply that of every repeat.
	ReplayKey string
	// Ref is the id that a cancel was sent under.
	Ref string
	// Partial is set on a cancel that names an amount.
	Partial bool
	Do      func() Reply
	// Begin, if set, runs as soon as the gateway starts on the call, which may be long before Do.
	Begin func()
	// Failed, if set, runs in place of Do when a fault makes the call fail.
	Failed func()
	// Declined, if set, runs in its place when a fault declines the card with a code.
	Declined func(code string) Reply
}

// Reply is a response.
type Reply struct {
	Status int
	Body   []byte
}

// JSON builds a reply.
func JSON(status int, body any) Reply {
	encoded, err := json.Marshal(body)
	if err != nil {
		panic(err)
	}
	return Reply{Status: status, Body: encoded}
}

// Webhook is a notice for the merchant.
type Webhook struct {
	Header http.Header
	Body   []byte
}

// Gateway is a simulated gateway.
type Gateway struct {
	*Book
	Protocol
	// Notify, if set, receives each webhook. Set it before the first call.
	Notify func(Webhook)

	mu       sync.Mutex
	quirks   []Quirk
	faults   []*Injected
	received []Received
	// replies holds nil for a call that is still running.
	replies map[string]*Reply
	used    map[string]bool
	// editSettlements is nil unless a test has set it.
	editSettlements func([]Settlement) []Settlement
	// jumping is set while the clock is being moved. jumped is closed, and replaced, at each jump.
	jumping bool
	jumped  chan struct{}
}

// Received records a call that reached the gateway.
type Received struct {
	Op      Op     `json:"op"`
	OrderID string `json:"orderId"`
	Ref     string `json:"ref,omitempty"`
}

// New returns a gateway with an empty ledger.
func New(protocol Protocol, now func() time.Time, random func() uint64) *Gateway {
	g := &Gateway{Protocol: protocol, replies: map[string]*Reply{}, used: map[string]bool{}, jumped: make(chan struct{})}
	g.Book = &Book{
		now: now, random: random, has: g.Has, payments: map[string]*Payment{}, approved: map[string]*Payment{},
		charges: map[string]*Payment{}, cardsByKey: map[string]*SavedCard{},
	}
	g.onEntry = func(p Payment, e Entry) {
		if g.Notify != nil {
			g.Send(protocol.Webhooks(g, p, e)...)
		}
	}
	return g
}

// Send posts webhooks to the merchant, if it takes any.
func (g *Gateway) Send(hooks ...Webhook) {
	for _, hook := range hooks {
		if g.Notify != nil {
			g.Notify(hook)
		}
	}
}

// Now is the gateway's time.
func (g *Gateway) Now() time.Time { return g.now() }

// Use marks an id as used, and reports whether it was fresh.
func (g *Gateway) Use(id string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	fresh := !g.used[id]
	g.used[id] = true
	return fresh
}

// Used reports whether Use was called for id.
func (g *Gateway) Used(id string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.used[id]
}

// Calls returns the calls about the order ids under prefix.
func (g *Gateway) Calls(prefix string) []Received {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.DeleteFunc(append([]Received{}, g.received...), func(r Received) bool { return !Under(r.OrderID, prefix) })
}

// Receive takes a call in, and returns the function that carries it out. Until
// that has run, a repeat under the same key is told that it is still running.
func (g *Gateway) Receive(call Call, fault Fault) (finish func() Reply) {
	finish, started := g.receive(call, fault)
	if started && call.Begin != nil {
		call.Begin()
	}
	return finish
}

func (g *Gateway) receive(call Call, fault Fault) (finish func() Reply, started bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.received = append(g.received, Received{Op: call.Op, OrderID: call.OrderID, Ref: call.Ref})
	if fault.Kind == Throttle {
		return func() Reply { return Reply{Status: http.StatusTooManyRequests, Body: []byte("Too Many Requests")} }, false
	}
	if fault.Kind == RefuseKeys {
		return func() Reply { return g.Error(g.Codes().BadKeys, 0) }, false
	}
	if first, repeated := g.replies[call.ReplayKey]; repeated {
		if first == nil {
			first = new(g.Error(g.Codes().Busy, 0))
		}
		return func() Reply { return fault.spoil(*first) }, false
	}
	if call.ReplayKey != "" {
		g.replies[call.ReplayKey] = nil
	}
	return func() Reply {
		reply := g.carryOut(call, fault)
		forget := reply.Status >= http.StatusInternalServerError && g.Has(ForgetsServerErrors) ||
			g.Has(ForgetsThrottling) && bytes.Contains(reply.Body, []byte(`"`+g.Codes().Later+`"`))
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.replies[call.ReplayKey] = &reply; forget || call.ReplayKey == "" {
			delete(g.replies, call.ReplayKey)
		}
		return fault.spoil(reply)
	}, true
}
