package tests

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

// addFault injects a fault at the default gateway. The test fails at its end if no call has met the fault, because
// the test would then have checked a flow with no fault in it.
func (w *world) addFault(fault fakepg.Fault) *fakepg.Injected {
	t := w.t
	t.Helper()
	if keepsSilent(fault.Kind) {
		w.overlap()
	}
	injected := w.gateway.Inject(fault)
	t.Cleanup(func() {
		t.Helper()
		if !t.Failed() && !t.Skipped() && !hasStruck(injected) {
			t.Errorf("this fault never fired: %+v", fault)
		}
	})
	return injected
}

// keepsSilent reports whether a call that meets the fault gets no answer until the test moves the clock or releases it.
func keepsSilent(kind fakepg.FaultKind) bool {
	return kind == fakepg.Hang || kind == fakepg.Timeout || kind == fakepg.Late
}

func hasStruck(fault *fakepg.Injected) bool {
	select {
	case <-fault.Struck:
		return true
	default:
		return false
	}
}

// requireStruck asserts that the fault has fired already.
func requireStruck(t *testing.T, fault *fakepg.Injected) {
	t.Helper()
	require.True(t, hasStruck(fault), "the fault has not fired yet")
}

// injectFault applies a fault to the next gateway call of that kind, for any order. An empty op matches every kind.
func (w *world) injectFault(kind fakepg.FaultKind, op fakepg.Op) *fakepg.Injected {
	w.t.Helper()
	return w.addFault(fakepg.Fault{Kind: kind, Op: op})
}

// injectFaultAlways applies a fault to all gateway calls of that kind, until the gateway's Heal is called.
func (w *world) injectFaultAlways(kind fakepg.FaultKind, op fakepg.Op) *fakepg.Injected {
	w.t.Helper()
	return w.addFault(fakepg.Fault{Kind: kind, Op: op, Times: fakepg.Always})
}

// inject is injectFault for the calls about this order only.
func (s *sale) inject(kind fakepg.FaultKind, op fakepg.Op) *fakepg.Injected {
	s.t.Helper()
	return s.addFault(fakepg.Fault{Kind: kind, Op: op, OrderID: s.OrderNo})
}

// injectAlways is injectFaultAlways for the calls about this order only.
func (s *sale) injectAlways(kind fakepg.FaultKind, op fakepg.Op) *fakepg.Injected {
	s.t.Helper()
	return s.addFault(fakepg.Fault{Kind: kind, Op: op, OrderID: s.OrderNo, Times: fakepg.Always})
}

// confirmThrough sends a confirm that meets the fault. If the fault keeps the gateway silent, it advances the clock to
// the timeout.
func (a *attempt) confirmThrough(fault *fakepg.Injected) reply {
	answer := inBackground(a.confirm)
	<-fault.Struck
	if keepsSilent(fault.Kind) {
		a.clock.Advance(gatewayTimeout)
	}
	return answer()
}

// retry sends the confirm again until its answer is final, as the integration guide says to.
func (a *attempt) retry(r reply) reply {
	for try := 0; !r.Final() && try < 5; try++ {
		a.clock.Advance(lockLease)
		r = a.confirm()
	}
	return r
}

// sent counts the calls of one kind that have reached the gateway.
func (w *world) sent(op fakepg.Op) int {
	return len(slices.DeleteFunc(w.gateway.Calls(""), func(r fakepg.Received) bool { return r.Op != op }))
}

// calls counts this order's calls of these kinds that reached the gateway.
func (s *sale) calls(ops ...fakepg.Op) int {
	return len(slices.DeleteFunc(s.gateway.Calls(s.OrderNo), func(r fakepg.Received) bool { return !slices.Contains(ops, r.Op) }))
}

// cancelIDs returns the distinct ids of this order's cancel requests that reached the gateway.
func (s *sale) cancelIDs() (ids []string) {
	for _, call := range s.gateway.Calls(s.OrderNo) {
		if call.Op == fakepg.OpCancel && !slices.Contains(ids, call.Ref) {
			ids = append(ids, call.Ref)
		}
	}
	return ids
}
