package fakepg

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"sync"
)

// FaultKind is what goes wrong with a call.
type FaultKind string

// The faults. Each says whether the call takes effect, and what the caller gets.
const (
	Decline     FaultKind = "decline"      // no; a definite refusal
	Fail        FaultKind = "error"        // no; an error code
	FailAfter   FaultKind = "error_after"  // yes; an error code
	Garbage     FaultKind = "garbage"      // yes; an unreadable reply
	Throttle    FaultKind = "throttle"     // no; HTTP 429
	RefuseKeys  FaultKind = "refuse_keys"  // no; "who are you?", even to a repeat
	LostRequest FaultKind = "lost_request" // no; a broken connection
	LostReply   FaultKind = "lost_reply"   // yes; a broken connection
	Hang        FaultKind = "hang"         // no; silence
	Timeout     FaultKind = "timeout"      // yes; silence
	Late        FaultKind = "late"         // after a delay; the reply, if it still waits
	Crash       FaultKind = "crash"        // yes; the calling function is killed
)

// FaultKinds lists the faults.
func FaultKinds() []FaultKind {
	return []FaultKind{Decline, Fail, FailAfter, Garbage, Throttle, RefuseKeys, LostRequest, LostReply, Hang, Timeout, Late, Crash}
}

// Always is the Times of a fault that stays until it is cleared.
const Always = -1

// Fault is a fault aimed at some calls.
type Fault struct {
	Kind FaultKind `json:"kind"`
	// Op is empty for any call.
	Op Op `json:"op"`
	// OrderID is an orderNo or a pgOrderId, or empty for any order.
	OrderID string `json:"orderId"`
	// Times is how many calls it strikes. Zero means one.
	Times int `json:"times"`
	// Code and Status replace the gateway's usual error.
	Code   string `json:"code"`
	Status int    `json:"status"`
	// DelayMS is how late a Late call is. If zero, it waits for Release.
	DelayMS int `json:"delayMs"`
}

// Check names what is wrong with the fault.
func (f Fault) Check() error {
	ops := []Op{
		OpBegin, OpApprove, OpLookUp, OpCancel, OpNetCancel, OpList, OpSettlements, OpIssue, OpCharge, OpDeleteKey,
		OpReceiptIssue, OpReceiptCancel, OpReceiptList, OpReceiptLookUp, OpEscrowLookUp, OpDelivery, OpDeliveryCorrection,
	}
	switch {
	case !slices.Contains(FaultKinds(), f.Kind):
		return fmt.Errorf("kind must be one of %v", FaultKinds())
	case f.Op != "" && !slices.Contains(ops, f.Op):
		return fmt.Errorf("op must be one of %v, or left out for any call", ops)
	case f.Status != 0 && (f.Status < 200 || f.Status > 599), f.DelayMS < 0, f.Times < Always:
		return fmt.Errorf("status must be from 200 to 599, delayMs at least 0, and times at least %d", Always)
	}
	return nil
}

// Injected is a fault that has been added to a gateway, and waits for a matching call.
type Injected struct {
	Fault
	// Struck is closed once a call has met the fault and is waiting, or done.
	Struck chan struct{}

	strike, land     sync.Once
	released, landed chan struct{}
}

// Release lets a Late call take effect, and waits until it has.
func (i *Injected) Release() {
	close(i.released)
	<-i.landed
}

// Inject adds a fault. Faults strike in the order in which they were added.
func (g *Gateway) Inject(fault Fault) *Injected {
	g.mu.Lock()
	defer g.mu.Unlock()
	fault.Times = cmp.Or(fault.Times, 1)
	injected := &Injected{Fault: fault, Struck: make(chan struct{}), released: make(chan struct{}), landed: make(chan struct{})}
	g.faults = append(g.faults, injected)
	return injected
}

// Heal removes all faults, and each [Rejection] that still waits for its row.
func (g *Gateway) Heal() {
	g.dropRejections()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.faults = nil
}

// takeFault returns the fault that strikes a call, if any, and a copy of its terms.
func (g *Gateway) takeFault(call Call) (*Injected, Fault) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, f := range g.faults {
		if (f.Op == "" || f.Op == call.Op) && Under(call.OrderID, f.OrderID) {
			if f.Times--; f.Times == 0 {
				g.faults = slices.Delete(g.faults, i, i+1)
			}
			return f, f.Fault
		}
	}
	return nil, Fault{}
}

// carryOut applies the faults that change what the gateway itself does.
func (g *Gateway) carryOut(call Call, fault Fault) Reply {
	code := cmp.Or(fault.Code, g.Codes().Unclear)
	switch {
	case fault.Kind == FailAfter:
		call.Do()
	case fault.Kind == Decline && call.Declined != nil:
		return call.Declined(cmp.Or(fault.Code, g.Codes().Declined))
	case fault.Kind == Decline && call.Op == OpApprove:
		code = cmp.Or(fault.Code, g.Codes().Declined)
		if g.Decline(call.PaymentKey, code) != nil {
			return call.Do() // an approved payment cannot be declined
		}
	case fault.Kind == Decline || fault.Kind == Fail:
		if fault.Kind == Decline { // a call that charges nothing is refused instead
			code = cmp.Or(fault.Code, call.Refusal, g.Codes().Refused)
		}
		if call.Failed != nil {
			call.Failed(code)
		}
	default:
		return call.Do()
	}
	return g.Error(code, fault.Status)
}

// spoil cuts the reply in half if the fault is [Garbage].
func (f Fault) spoil(reply Reply) Reply {
	if f.Kind == Garbage {
		return Reply{Status: cmp.Or(f.Status, http.StatusOK), Body: reply.Body[:len(reply.Body)/2]}
	}
	return reply
}
