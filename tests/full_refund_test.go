package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
)

func TestFullRefund_NamesNoAmount(t *testing.T) {
	t.Parallel()
	for _, quirks := range [][]fakepg.Quirk{nil, {fakenicepay.RefusesSameDayPartials}, {fakenicepay.RefusesPartials}} {
		w := start(t, "nicepay")
		w.gateway.SetQuirks(quirks...)
		a := w.paid(object{"taxFreeAmount": 4000})
		require.EqualValues(t, 4000, decode[object](a.refund("all", price).is(http.StatusOK))["taxFreeAmount"])
		a.ends("REFUNDED", price, -price)
		a.hasOpenCases()
	}
}

func TestFullRefund_WaitsForALookUp(t *testing.T) {
	onNicePay(t, func(t *testing.T, w *world) {
		a := w.paid()
		for _, fault := range []fakepg.Fault{{Kind: fakepg.LostRequest}, {Kind: fakepg.Garbage}, {Kind: fakepg.Fail, Code: "U107"}} {
			fault.Op = fakepg.OpLookUp
			w.addFault(fault)
			a.refund("all", price).is(http.StatusServiceUnavailable, "unavailable")
		}
		require.Zero(t, a.calls(fakepg.OpCancel))
		a.refund("all", price).is(http.StatusOK)
		a.ends("REFUNDED", price, -price)
	})
}

func TestFullRefund_KeepsItsFormWhenItIsResent(t *testing.T) {
	t.Parallel()
	for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.Throttle, fakepg.LostReply, fakepg.Crash} {
		t.Run(string(kind), func(t *testing.T) {
			onNicePay(t, func(_ *testing.T, w *world) {
				a := w.paid()
				fault := a.inject(kind, fakepg.OpCancel)
				a.refund("all", price)
				<-fault.Struck
				w.pass(time.Minute)
				a.refund("all", price).is(http.StatusOK)
				a.ends("REFUNDED", price, -price)
				a.hasOpenCases()
			})
		})
	}
}

// A cancel with no amount refunds all that the gateway holds. After a manual refund, that is more than the buyer is
// owed.
func TestFullRefund_IsOnlyForAnUntouchedPayment(t *testing.T) {
	onNicePay(t, func(_ *testing.T, w *world) {
		a := w.paid()
		a.refund("by hand", 5000, paidByHand).is(http.StatusOK)
		a.refund("the rest", 10_000).is(http.StatusOK)
		a.ends("REFUNDED", price, -10_000)

		a = w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 1000))
		a.refund("all", price).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		a.ends("PARTIALLY_REFUNDED", price, -1000)
	})
}

func TestFullRefund_ThatAConsoleRefundOvertakesRecordsWhatMoved(t *testing.T) {
	onNicePay(t, func(t *testing.T, w *world) {
		overtaken := map[string]func(a *attempt, console func()){
			"its reply arrives": func(a *attempt, console func()) {
				slow := a.inject(fakepg.Late, fakepg.OpCancel)
				answer := inBackground(func() reply { return a.refund("all", price) })
				<-slow.Struck
				console()
				slow.Release()
				answer().is(http.StatusOK)
			},
			"it lands after a look-up": func(a *attempt, console func()) {
				slow := a.inject(fakepg.Late, fakepg.OpCancel)
				answer := inBackground(func() reply { return a.refund("all", price) })
				<-slow.Struck
				console()
				w.clock.Advance(gatewayTimeout)
				answer().is(http.StatusGatewayTimeout)
				slow.Release()
			},
			"it is resent": func(a *attempt, console func()) {
				a.inject(fakepg.LostRequest, fakepg.OpCancel)
				a.refund("all", price).is(http.StatusGatewayTimeout)
				console()
			},
		}
		for name, overtake := range overtaken {
			a := w.paid(object{"taxFreeAmount": 4000})
			overtake(a, func() { w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 3000)) })
			w.pass(time.Minute)

			said := decode[object](a.refund("all", price, object{"taxFreeAmount": 4000}).is(http.StatusOK))
			require.Equal(t, 12_000.0, said["amount"], name)
			require.Equal(t, 15_000.0, said["requestedAmount"], name)
			a.ends("REFUNDED", price, -3000, -12_000)
			require.EqualValues(t, price, a.read().Refunded, name)
			a.hasOpenCases("short_refund")
		}
	})
}
