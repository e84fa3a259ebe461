package tests

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

// addFault injects a fault at the default gateway. The test fails at its end if no call has met the fault, because
// the test would then have checked a flow with no fault in it.
func (w *world) addFault(fault fakepg.Fault) *fakepg.Injected {
	t := w.t
	t.Helper()
	injected := w.gateway.Inject(fault)
	t.Cleanup(func() {
		t.Helper()
		if !t.Failed() && !t.Skipped() && !hasStruck(injected) {
			t.Errorf("this fault never fired: %+v", fault)
		}
	})
	return injected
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
