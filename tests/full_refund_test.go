package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
)

// onNicePay runs a test with a NICEPAY that echoes a cancel's reason, and again with a NICEPAY that hides the reason.
func onNicePay(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	underQuirks(t, "nicepay", [][]fakepg.Quirk{{fakenicepay.HidesReason}}, test)
}

func TestFullRefund_NamesNoAmount(t *testing.T) {
	t.Parallel()
	for _, quirks := range [][]fakepg.Quirk{nil, {fakenicepay.RefusesSameDayPartials}, {fakenicepay.RefusesPartials}} {
		w := start(t, "nicepay")
		w.gateway.SetQuirks(quirks...)
		c := w.paid(object{"taxFreeAmount": 4000})
		require.EqualValues(t, 4000, decode[object](c.refund("all", price).is(http.StatusOK))["taxFreeAmount"])
		c.ends("REFUNDED", price, -price)
		c.hasOpenCases()
	}
}

func TestFullRefund_WaitsForALookUp(t *testing.T) {
	onNicePay(t, func(t *testing.T, w *world) {
		c := w.paid()
		for _, fault := range []fakepg.Fault{{Kind: fakepg.LostRequest}, {Kind: fakepg.Garbage}, {Kind: fakepg.Fail, Code: "U107"}} {
			fault.Op = fakepg.OpLookUp
			w.addFault(fault)
			c.refund("all", price).is(http.StatusServiceUnavailable, "unavailable")
		}
		require.Zero(t, c.calls(fakepg.OpCancel))
		c.refund("all", price).is(http.StatusOK)
		c.ends("REFUNDED", price, -price)
	})
}

func TestFullRefund_KeepsItsFormWhenItIsResent(t *testing.T) {
	t.Parallel()
	for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.Throttle, fakepg.LostReply, fakepg.Crash} {
		t.Run(string(kind), func(t *testing.T) {
			onNicePay(t, func(_ *testing.T, w *world) {
				c := w.paid()
				fault := c.inject(kind, fakepg.OpCancel)
				c.refund("all", price)
				<-fault.Struck
				w.pass(time.Minute)
				c.refund("all", price).is(http.StatusOK)
				c.ends("REFUNDED", price, -price)
				c.hasOpenCases()
			})
		})
	}
}

// A cancel with no amount takes all that the gateway holds, which is more than
// was asked if a part went back by hand.
func TestFullRefund_IsOnlyForAnUntouchedPayment(t *testing.T) {
	onNicePay(t, func(_ *testing.T, w *world) {
		c := w.paid()
		c.refund("by hand", 5000, paidByHand).is(http.StatusOK)
		c.refund("the rest", 10_000).is(http.StatusOK)
		c.ends("REFUNDED", price, -10_000)

		c = w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 1000))
		c.refund("all", price).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		c.ends("PARTIALLY_REFUNDED", price, -1000)
	})
}

func TestFullRefund_ThatAConsoleRefundOvertakesRecordsWhatMoved(t *testing.T) {
	onNicePay(t, func(t *testing.T, w *world) {
		overtaken := map[string]func(c *attempt, console func()){
			"its reply arrives": func(c *attempt, console func()) {
				slow := c.inject(fakepg.Late, fakepg.OpCancel)
				answer := inBackground(func() reply { return c.refund("all", price) })
				<-slow.Struck
				console()
				slow.Release()
				answer().is(http.StatusOK)
			},
			"it lands after a look-up": func(c *attempt, console func()) {
				slow := c.inject(fakepg.Late, fakepg.OpCancel)
				answer := inBackground(func() reply { return c.refund("all", price) })
				<-slow.Struck
				console()
				w.clock.Advance(gatewayTimeout)
				answer().is(http.StatusGatewayTimeout)
				slow.Release()
			},
			"it is resent": func(c *attempt, console func()) {
				c.inject(fakepg.LostRequest, fakepg.OpCancel)
				c.refund("all", price).is(http.StatusGatewayTimeout)
				console()
			},
		}
		for name, overtake := range overtaken {
			c := w.paid(object{"taxFreeAmount": 4000})
			overtake(c, func() { w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 3000)) })
			w.pass(time.Minute)

			said := decode[object](c.refund("all", price, object{"taxFreeAmount": 4000}).is(http.StatusOK))
			require.Equal(t, 12_000.0, said["amount"], name)
			require.Equal(t, 15_000.0, said["requestedAmount"], name)
			c.ends("REFUNDED", price, -3000, -12_000)
			require.EqualValues(t, price, c.read().Refunded, name)
			c.hasOpenCases("short_refund")
		}
	})
}
