package simulator

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

// faultsInGateway maps the faults that happen inside a gateway to the simulated gateway's own fault kinds.
var faultsInGateway = map[Fault]fakepg.FaultKind{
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
	refund := p.refundSentAs(call)
	if p.alive() {
		p.checkCall(g, call, refund, body)
	}
	fault := p.drawFault(gatewaySite(g, call.Op), call.OrderID, string(call.Op))
	if p.troubles != nil && !p.troubleOver && fault == noFault {
		fault = p.lastingTrouble(g, &call, req, body)
	}
	p.noteCall(g, call, fault)
	if refund != nil && p.alive() {
		p.checkResend(g, call, refund, fault)
		if !g.Traits().KeepsCancelReason {
			call.Do = withReasonInLedger(g, call, refund.Reason)
		}
	}
	cutOff, _ := req.Context().Deadline()
	return p.callGateway(g, call, fault, cutOff.Sub(p.Now()))
}

func gatewaySite(g *fakepg.Gateway, op fakepg.Op) callSite {
	if slices.Contains(readOps, op) {
		return callSite{g.Name(), lookUpFaults}
	}
	return callSite{g.Name(), moneyFaults}
}

// checkCall shows the oracle a call that is about to be sent. refund is the refund that a cancel is for, or nil.
func (p *process) checkCall(g *fakepg.Gateway, call fakepg.Call, refund *payment.Refund, body []byte) {
	if p.cash != nil {
		p.checkCashCall(g, call)
	}
	switch {
	case slices.Contains(readOps, call.Op) || isCashCall(call.Op): // these move no money
	case p.restores != nil:
		p.restores.noteSend(p.store.table, g, call, refund, body)
	default:
		p.checkIntent(call)
	}
}

// callGateway carries out a call with its fault. wait is how long the caller waits for a reply.
func (p *process) callGateway(g *fakepg.Gateway, call fakepg.Call, fault Fault, wait time.Duration) (*http.Response, error) {
	inGateway := fakepg.Fault{Kind: faultsInGateway[fault]}
	if fault == toldLater && g.Codes().Later != "" {
		inGateway = fakepg.Fault{Kind: fakepg.Fail, Code: g.Codes().Later}
	}
	// A gateway first receives a call, and then finishes it. With slowEffect, it receives the call now and finishes
	// it late. Otherwise it does both when the call arrives.
	var finish func() fakepg.Reply
	if fault == slowEffect {
		finish = g.Receive(call, inGateway)
	}
	var reply fakepg.Reply
	err := p.overNetwork(fault, 300*time.Millisecond, wait, func() {
		if finish == nil {
			finish = g.Receive(call, inGateway)
		}
		reply = p.withSlowCancel(g, call.PaymentKey, finish())
		if call.Op == fakepg.OpCharge {
			p.noteCharge(call.OrderID, reply)
		}
		if p.tracing {
			p.note(call.OrderID, "%s: %s %s → HTTP %d %s", p.name, g.Name(), call.Op, reply.Status, codeIn(reply.Body))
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
