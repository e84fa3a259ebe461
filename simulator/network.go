package simulator

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
)

// atGateway maps the faults that happen inside a gateway to the simulated gateway's own fault kinds.
var atGateway = map[Fault]fakepg.FaultKind{
	garbage: fakepg.Garbage, throttling: fakepg.Throttle, toldLater: fakepg.Throttle, refusal: fakepg.Decline, keysRefused: fakepg.RefuseKeys,
	errorBefore: fakepg.Fail, errorAfter: fakepg.FailAfter,
}

// readOps are the calls that change nothing.
var readOps = []fakepg.Op{fakepg.OpLookUp, fakepg.OpList, fakepg.OpSettlements, fakepg.OpReceiptList, fakepg.OpReceiptLookUp, fakepg.OpEscrowLookUp}

// RoundTrip passes an adapter's request to its simulated gateway, and may inject a fault.
func (p *process) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		body, _ = io.ReadAll(req.Body) // it is in memory
	}
	g := p.gateways[req.URL.Host]
	call := g.Parse(g, req, body)
	if isCashCall(call.Op) && call.OrderID == "" { // so that the timeline has the call
		held, _ := g.Payment(call.PaymentKey)
		call.OrderID = held.OrderID
	}
	if p.load != nil && p.alive() {
		return responseOf(p.load.answer(p, g, call)), nil
	}
	s, refund := site{g.Name(), moneyFaults}, p.refundSentAs(call)
	if p.cash != nil && p.alive() {
		p.checkCashCall(g, call)
	}
	switch {
	case slices.Contains(readOps, call.Op):
		s.faults = lookUpFaults
	case isCashCall(call.Op): // these move no money
	case p.alive() && p.restores != nil:
		p.restores.noteSend(p.store.table, g, call, refund, body)
	case p.alive():
		p.checkIntent(call)
	}
	fault := p.fault(s, call.OrderID, string(call.Op))
	if p.troubles != nil && !p.troubleOver && fault == noFault {
		fault = p.trouble(g, &call, req, body)
	}
	p.noteCall(g, call, fault)
	if refund != nil && p.alive() {
		p.checkResend(g, call, refund, fault)
		if !g.Traits().KeepsCancelReason {
			call.Do = labelling(g, call, refund.Reason)
		}
	}

	var reply fakepg.Reply
	applied := fakepg.Fault{Kind: atGateway[fault]}
	if fault == toldLater && g.Codes().Later != "" {
		applied = fakepg.Fault{Kind: fakepg.Fail, Code: g.Codes().Later}
	}
	receive := func() func() fakepg.Reply { return g.Receive(call, applied) }
	if fault == slowEffect {
		finish := receive()
		receive = func() func() fakepg.Reply { return finish }
	}
	cutOff, _ := req.Context().Deadline()
	err := p.cross(fault, 300*time.Millisecond, cutOff.Sub(p.Now()), func() {
		if reply = p.withSlowCancel(g, call.PaymentKey, receive()()); call.Op == fakepg.OpCharge {
			p.noteCharge(call.OrderID, reply)
		}
		if p.tracing {
			p.note(call.OrderID, "%s: %s %s → HTTP %d %s", p.name, g.Name(), call.Op, reply.Status, gist(reply.Body))
		}
	})
	if err != nil {
		return nil, err
	}
	return responseOf(reply), nil
}

func responseOf(reply fakepg.Reply) *http.Response {
	return &http.Response{StatusCode: reply.Status, Body: io.NopCloser(bytes.NewReader(reply.Body))}
}
