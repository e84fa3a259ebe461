package tests

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/tests/testkit/short"
)

// ending is what a buyer who keeps retrying is finally told, and the ledger then.
type ending struct {
	status int
	order  string
	ledger []int64
}

var (
	paidOnce  = ending{http.StatusOK, "PAID", []int64{price}}
	returned  = ending{http.StatusPaymentRequired, "OPEN", []int64{price, -price}}
	neverPaid = ending{http.StatusPaymentRequired, "OPEN", nil}
)

// confirmThrough confirms into a fault, and lets a silent gateway time out.
func (c *attempt) confirmThrough(fault *fakepg.Injected) reply {
	answer := inBackground(c.confirm)
	<-fault.Struck
	if fault.Kind == fakepg.Hang || fault.Kind == fakepg.Timeout || fault.Kind == fakepg.Late {
		c.clock.Advance(gatewayTimeout)
	}
	return answer()
}

// retry follows the rule, as a patient buyer does.
func (c *attempt) retry(r reply) reply {
	for try := 0; !r.Final() && try < 5; try++ {
		c.clock.Advance(lockLease)
		r = c.confirm()
	}
	return r
}

func TestApprovalFaults(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	type row struct {
		fault         fakepg.Fault
		toss, nicepay ending
	}
	rows := []row{
		{fakepg.Fault{Kind: fakepg.LostRequest}, paidOnce, neverPaid},
		{fakepg.Fault{Kind: fakepg.Hang}, paidOnce, neverPaid},
		{fakepg.Fault{Kind: fakepg.Throttle}, paidOnce, neverPaid},
		{fakepg.Fault{Kind: fakepg.LostReply}, paidOnce, returned},
		{fakepg.Fault{Kind: fakepg.Timeout}, paidOnce, returned},
		{fakepg.Fault{Kind: fakepg.Garbage}, paidOnce, paidOnce},
		{fakepg.Fault{Kind: fakepg.Garbage, Status: 502}, paidOnce, paidOnce},
		{fakepg.Fault{Kind: fakepg.Crash}, paidOnce, paidOnce},
		{fakepg.Fault{Kind: fakepg.FailAfter}, paidOnce, paidOnce},
		{fakepg.Fault{Kind: fakepg.FailAfter, Code: "A_CODE_FROM_NEXT_YEAR", Status: 403}, paidOnce, paidOnce},
		{fakepg.Fault{Kind: fakepg.Fail, Code: "PROVIDER_ERROR"}, neverPaid, neverPaid},
		{fakepg.Fault{Kind: fakepg.Decline}, neverPaid, neverPaid},
	}
	for _, code := range []string{"ALREADY_PROCESSED_PAYMENT", "DUPLICATED_ORDER_ID", "U112"} {
		for _, status := range []int{400, 409} {
			rows = append(rows,
				row{fakepg.Fault{Kind: fakepg.FailAfter, Code: code, Status: status}, paidOnce, paidOnce},
				row{fakepg.Fault{Kind: fakepg.Fail, Code: code, Status: status}, neverPaid, neverPaid})
		}
	}
	for _, row := range rows {
		t.Run(fmt.Sprint(row.fault.Kind, row.fault.Code, row.fault.Status), func(t *testing.T) {
			onEveryVariant(t, func(t *testing.T, w *world) {
				want := perGateway(w, row.toss, row.nicepay)
				c := w.order(object{"expiresInSeconds": 86400}).authenticate()
				fault := row.fault
				fault.Op = fakepg.OpApprove
				last := c.retry(c.confirmThrough(w.addFault(fault))).is(want.status)

				w.pass(watchFor)
				c.ends(want.order, want.ledger...)
				require.Equal(t, last.Body, c.confirm().Body)
				require.Zero(t, w.pass(watchFor).Due, "work is left over")
				if !w.isToss() {
					require.LessOrEqual(t, c.calls(fakepg.OpApprove), 1, "NICEPAY's approval was resent")
				}
			})
		})
	}
}

func TestNicePay_NetCancelsATimeoutInsideTheRequest(t *testing.T) {
	t.Parallel()
	c := start(t, "nicepay").order().authenticate()
	c.confirmThrough(c.inject(fakepg.Timeout, fakepg.OpApprove)).is(http.StatusPaymentRequired, "payment_net_canceled")
	require.Equal(t, 1, c.calls(fakepg.OpNetCancel))
	require.Zero(t, c.calls(fakepg.OpLookUp))
	c.ends("OPEN", price, -price)
}

func TestToss_ResendsOnlyWhenALookUpSaysNotApprovedYet(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.order().authenticate()
	c.inject(fakepg.LostRequest, fakepg.OpApprove)
	c.confirm().is(http.StatusGatewayTimeout, "outcome_unknown")
	for _, code := range []string{"NOT_FOUND", "NOT_FOUND_MERCHANT", "UNAUTHORIZED_KEY"} {
		w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpLookUp, Code: code})
		c.confirm().is(http.StatusGatewayTimeout)
	}
	c.sync().is(http.StatusOK)
	w.pass(time.Minute)
	require.Zero(t, c.calls(fakepg.OpApprove), "something other than a cleared retry sent an approval")

	// A resend's refusal says nothing about the first send.
	w.addFault(fakepg.Fault{Kind: fakepg.FailAfter, Op: fakepg.OpApprove, Code: "REJECT_CARD_PAYMENT"})
	c.confirm().is(http.StatusOK)
	c.ends("PAID", price)
}

func TestDeath_AfterPhaseOne(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		c := w.order().authenticate()
		arrival, release := w.aws.hold(writing("IN_PROGRESS"))
		answer := inBackground(c.confirm)
		arrival()
		w.clock.Advance(38 * time.Second) // Lambda kills it with its write on the way
		release()
		answer().is(http.StatusInternalServerError)
		c.is("IN_PROGRESS")
		c.confirm().is(http.StatusConflict)

		w.pass(stuckAfter)
		c.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
		require.Zero(t, c.calls(fakepg.OpApprove))
		c.authenticate().confirm().is(http.StatusOK)
		c.ends("PAID", price)
	})
}

func TestDeath_AfterTheApproval(t *testing.T) {
	t.Parallel()
	t.Run("policy cancel", func(t *testing.T) {
		onEveryVariant(t, func(_ *testing.T, w *world) {
			c := w.stuck()
			w.pass(stuckAfter - time.Second)
			c.ends("PROCESSING", price)
			w.pass(time.Second)
			c.ends("OPEN", price, -price)
			c.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
			c.emitted("payment.net_canceled")
		})
	})
	t.Run("policy complete", func(t *testing.T) {
		onEveryVariant(t, func(_ *testing.T, w *world) {
			c, unsent := w.stuck(), w.order().authenticate()
			unsent.inject(fakepg.LostRequest, fakepg.OpApprove)
			unsent.confirm()
			c.inject(fakepg.Fail, fakepg.OpLookUp)
			w.pass(stuckAfter)
			c.ends("PROCESSING", price)
			w.pass(5 * time.Minute)
			c.ends("PAID", price)
			c.confirm().is(http.StatusOK)
			unsent.ends("OPEN")
		}, env("RECOVERY_POLICY", "complete"))
	})
	t.Run("past NICEPAY's hour", func(t *testing.T) {
		onBoth(t, func(t *testing.T, w *world) {
			c := w.stuck()
			w.pass(2 * time.Hour)
			c.ends("EXPIRED", price, -price)
			require.Equal(t, 1, c.calls(fakepg.OpCancel))
		})
	})
}

func TestNetCancel_SurvivesEachFaultOfItsOwn(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.LostReply, fakepg.Garbage, fakepg.Fail, fakepg.FailAfter, fakepg.Throttle, fakepg.Crash} {
		t.Run(string(kind), func(t *testing.T) {
			onEveryVariant(t, func(_ *testing.T, w *world) {
				c := w.stuck()
				c.inject(kind, perGateway(w, fakepg.OpCancel, fakepg.OpNetCancel))
				for range 3 {
					w.clock.Advance(5 * time.Minute)
					_, _ = w.Reconcile() // a crash kills the run
				}
				c.ends("OPEN", price, -price)
				// The order is let go first if the first run could not finish the net-cancel.
				if len(c.events().Events) > 1 {
					c.emitted("payment.abandoned", "payment.net_canceled")
				} else {
					c.emitted("payment.net_canceled")
				}
			})
		})
	}
}

func TestLock_ALapsedOneThatTTLHasNotRemovedIsTaken(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.stuck()
		w.clock.Advance(lockLease - time.Second)
		c.confirm().is(http.StatusConflict, "in_progress")
		w.clock.Advance(time.Second)
		c.confirm().is(http.StatusOK)
		c.ends("PAID", price)
	})
}

func TestLock_AStaleHolderRecordsNothing(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.order().authenticate()
		arrival, release := w.aws.hold(writing("COMPLETED"))
		stale := inBackground(c.confirm)
		arrival()
		w.pass(stuckAfter)
		release()
		stale().is(http.StatusInternalServerError)
		c.is("NET_CANCELED")
		c.ends("OPEN", price, -price)
		c.emitted("payment.net_canceled")
	})
}

// landLate returns an attempt whose attempt has closed with its approval still on the way.
func (w *world) landLate(choices ...func(*fakepg.Purchase)) (c *attempt, land func()) {
	c = w.order().authenticate(choices...)
	late := c.inject(fakepg.Late, fakepg.OpApprove)
	c.confirmThrough(late)
	w.pass(stuckAfter)
	c.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
	return c, late.Release
}

func TestWatch_ReversesAnApprovalThatLandsAfterTheNetCancel(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		c, land := w.landLate()
		c.at("toss").authenticate().confirm().is(http.StatusOK)
		w.pass(time.Minute)
		land()
		charged := len(w.gateway.Entries(c.id)) > 0 // one variant blocks it

		// The watch outlives its hour until a look-up has answered.
		c.injectAlways(fakepg.Fail, fakepg.OpLookUp)
		w.pass(2 * watchFor)
		w.gateway.Heal()
		w.pass(5 * time.Minute)

		require.Zero(t, w.gateway.Entries(c.id).Net())
		c.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
		if charged {
			c.emitted("payment.net_canceled", "payment.completed", "payment.reversed")
		}
		require.EqualValues(t, price, w.Gateways["toss"].Entries(c.OrderNo).Net())
		require.Zero(t, w.pass(watchFor).Due)
	})
}

func TestWhosePayment_AnotherSystemsIsNeverCancelled(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		for _, fault := range []fakepg.FaultKind{fakepg.Garbage, fakepg.LostReply, fakepg.Crash} {
			foreign := w.gateway.Authenticate(fakepg.Purchase{OrderID: "LEGACY-" + string(fault), Amount: price})
			w.succeedsAtGateway(w.gateway.Approve(foreign.Key, "", price))
			c := w.order().authenticate()
			w.injectFault(fault, fakepg.OpApprove)
			c.confirmWith(c.withPaymentKey(foreign.Key))
			w.pass(stuckAfter)
			w.pass(watchFor)

			c.confirmWith(c.withPaymentKey(foreign.Key)).is(http.StatusPaymentRequired)
			require.EqualValues(t, price, w.gateway.Entries(foreign.OrderID).Net())
			c.ends("EXPIRED")
			c.hasOpenCases("foreign_payment")
			c.resolve("returned").is(http.StatusBadRequest)
			c.resolve("noted").is(http.StatusOK)
			c.hasOpenCases()
		}
	})
}

// NICEPAY's approval names no order, so it charges under the other one's id.
func TestWhosePayment_AnotherOrdersUnpaidKeyPaysNeither(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		c, other := w.order().authenticate(), w.order().authenticate()
		c.confirmWith(c.withPaymentKey(other.key)).is(http.StatusPaymentRequired)
		other.confirm().is(http.StatusUnprocessableEntity, "payment_key_used")
		require.Zero(t, w.gateway.Entries("").Net())
		c.ends("OPEN")
		other.authenticate().confirm().is(http.StatusOK)
		w.pass(watchFor)
		require.EqualValues(t, price, w.gateway.Entries("").Net())
	})
}
