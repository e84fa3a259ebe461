package fakepg

import (
	"bytes"
	"net/http"
	"slices"
	"sync"
	"time"
)

// KST is the gateways' zone.
var KST = time.FixedZone("KST", 9*60*60)

// Gateway is a simulated gateway.
type Gateway struct {
	*Book
	Protocol
	// Notify, if set, receives each webhook. Set it before the first call.
	Notify func(Webhook)
	// WindowURL is where a begun payment sends the buyer, with a slash and its key added. Set it before the first call.
	WindowURL string

	mu       sync.Mutex
	quirks   []Quirk
	lag      time.Duration
	faults   []*Injected
	received []Received
	// replies holds the first reply under each [Call.ReplayKey], or nil while that call is still running.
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
	g.WindowURL, g.lag = "https://sandbox.invalid/window", DefaultLag
	g.Book = &Book{
		now: now, random: random, has: g.Has, payments: map[string]*Payment{}, approved: map[string]*Payment{},
		charges: map[string]*Payment{}, cardsByKey: map[string]*SavedCard{}, begun: map[string]string{}, ids: longIDs{},
		traits: protocol.Traits(), receipts: receiptLedger{byKey: map[string]*Receipt{}, byPayment: map[string][]*Receipt{}},
	}
	if ids, has := protocol.(IDWriter); has {
		g.ids = ids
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

// Use marks an id that the gateway takes only once, such as that of a cancel, and reports whether it was fresh.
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

// Load fills the gateway with payments and entries that were recorded earlier. The ids of their cancels are used.
func (g *Gateway) Load(payments []Payment, entries Entries) {
	g.Book.Load(payments, entries)
	for _, e := range entries {
		g.Use(e.Ref)
	}
}

// Calls returns the calls about the order ids under prefix.
func (g *Gateway) Calls(prefix string) []Received {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.DeleteFunc(append([]Received{}, g.received...), func(r Received) bool { return !Under(r.OrderID, prefix) })
}

// Receive takes a call in, and returns the function that carries it out. Until
// that has run, a repeat under the same key is told that it is still running.
func (g *Gateway) Receive(call Call, fault Fault) func() Reply {
	finish, started := g.receive(call, fault)
	if started && call.Begin != nil {
		call.Begin()
	}
	if call.Reshape == nil {
		return finish
	}
	return func() Reply { return call.Reshape(finish()) }
}

func (g *Gateway) receive(call Call, fault Fault) (finish func() Reply, started bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.received = append(g.received, Received{Op: call.Op, OrderID: call.OrderID, Ref: call.Ref})
	if fault.Kind == Throttle {
		return g.throttled, false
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
		g.remember(call.ReplayKey, reply)
		return fault.spoil(reply)
	}, true
}

func (g *Gateway) throttled() Reply {
	if code := g.Codes().Throttled; code != "" {
		return g.Error(code, http.StatusTooManyRequests)
	}
	return Reply{Status: http.StatusTooManyRequests, Body: []byte("Too Many Requests")}
}

// remember keeps a call's reply for its repeats, unless a quirk has the gateway forget that kind of reply.
func (g *Gateway) remember(replayKey string, reply Reply) {
	if replayKey == "" {
		return
	}
	isServerError := reply.Status >= http.StatusInternalServerError
	saysLater := bytes.Contains(reply.Body, []byte(`"`+g.Codes().Later+`"`))
	forget := isServerError && g.Has(ForgetsServerErrors) || saysLater && g.Has(ForgetsThrottling)
	g.mu.Lock()
	defer g.mu.Unlock()
	if forget {
		delete(g.replies, replayKey)
	} else {
		g.replies[replayKey] = &reply
	}
}
