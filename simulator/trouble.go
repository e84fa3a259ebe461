package simulator

import (
	"net/http"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

// Faults that strike single calls seldom open a case, because a retry gets through. So the worlds of the naive
// operators also have trouble that lasts: long outages, and payments whose cancels do not go through.

const (
	longestCancelTrouble = 5 * time.Hour
	longestLongOutage    = 10 * day
	// slowestPoll is the longest time between two look-ups of an attempt.
	slowestPoll = day
)

// cancelTrouble is what goes wrong with the cancels of one payment.
type cancelTrouble struct {
	// during is the time in which the gateway refuses new cancels. It is zero for a payment with no trouble.
	during span
	// slow is a cancel that the gateway shows as in progress for that time. It is nil if there is none, and once it
	// has been paid.
	slow *fakepg.SlowCancel
}

func (w *world) enableCancelTrouble() {
	w.troubles, w.diesAfterApproval = map[string]*cancelTrouble{}, map[string]bool{}
}

// addTrouble turns cancel trouble on, and may add a long outage.
func (w *world) addTrouble() {
	w.enableCancelTrouble()
	if w.chance(0.6) {
		w.policy = payment.PolicyCancel // it leaves more money to return
	}
	service, from := pick(w.rng, gatewayNames...), w.start.Add(between(w.rng, 0, pick(w.rng, 2*arrivalSpan, 3*time.Hour)))
	switch percentile := w.rng.IntN(100); {
	case percentile < 50:
		w.outages[service] = span{from, from.Add(between(w.rng, time.Hour, longestOutage))}
	case percentile < 57:
		w.outages[service] = span{from, from.Add(between(w.rng, 6*day, longestLongOutage))}
	case percentile < 59: // an event's retries stop after three days
		w.outages["shop"] = span{w.start.Add(arrivalSpan), w.start.Add(4 * day)}
	}
}

// lastingTrouble returns the lasting trouble, if any, of a gateway call that met no other fault.
func (p *process) lastingTrouble(g *fakepg.Gateway, call *fakepg.Call, req *http.Request, body []byte) (fault Fault) {
	if call.Op == fakepg.OpCancel {
		fault = p.troubleCancel(g, call, req, body)
	} else if call.Op == fakepg.OpApprove && p.diesAfterApproval[call.OrderID] {
		fault = deathAfter
	}
	if fault != noFault {
		p.report.Faults[fault]++
		p.note(call.OrderID, "%s: FAULT %s at %s %s", p.name, fault, g.Name(), call.Op)
	}
	return fault
}

// troubleCancel applies a payment's trouble to a cancel. The payment's first cancel draws the trouble.
func (w *world) troubleCancel(g *fakepg.Gateway, call *fakepg.Call, req *http.Request, body []byte) Fault {
	p, _ := g.Payment(call.PaymentKey)
	if p.Status != fakepg.Paid || p.Balance == 0 {
		return noFault
	}
	t := w.troubles[p.Key]
	if t == nil {
		t = &cancelTrouble{}
		w.troubles[p.Key] = t
		lasts := between(w.rng, time.Minute, longestCancelTrouble)
		canceler, isSlow := g.Protocol.(fakepg.SlowCanceler)
		switch {
		case w.chance(0.5):
			t.during = span{w.now.Add(-time.Second), w.now.Add(lasts)}
		case w.chance(0.6) && isSlow && canceler.ShowsSlowCancels(g) && p.Method == fakepg.Card:
			call.Do = w.acceptSlowCancel(g, t, *call, req, body, lasts)
			return slowCancelling
		}
	}
	if t.during.contains(w.now) {
		return refusal
	}
	return noFault
}

// acceptSlowCancel returns a stand-in for call.Do that only accepts the cancel. The cancel is paid or aborted later.
func (w *world) acceptSlowCancel(g *fakepg.Gateway, t *cancelTrouble, call fakepg.Call, req *http.Request, body []byte, lasts time.Duration) func() fakepg.Reply {
	return func() fakepg.Reply {
		accepted, reply := g.Protocol.(fakepg.SlowCanceler).AcceptCancel(g, req, body)
		t.during, t.slow = span{w.now.Add(-time.Second), w.now.Add(lasts)}, &accepted
		w.startActor(lasts, func() {
			t.slow.Aborted = true // unless the cancel is paid below
			if w.chance(0.7) && call.Do().Status == http.StatusOK {
				t.slow = nil
			}
		})
		return reply
	}
}

// withSlowCancel adds a payment's slow cancel, if it has one, to a reply that shows the payment.
func (w *world) withSlowCancel(g *fakepg.Gateway, paymentKey string, reply fakepg.Reply) fakepg.Reply {
	canceler, isSlow := g.Protocol.(fakepg.SlowCanceler)
	if t := w.troubles[paymentKey]; isSlow && t != nil && t.slow != nil {
		return canceler.WithSlowCancel(reply, *t.slow)
	}
	return reply
}

// troubledDuring reports whether the attempt's cancels were held up at any time in a span.
func (w *world) troubledDuring(a attemptJSON, during span) bool {
	t := w.troubles[a.PaymentKey]
	return t != nil && t.during.overlaps(during)
}
