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

// ending is the result for a buyer who keeps retrying: the last response's status, the order's status and the gateway's
// ledger.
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
				a := w.order(object{"expiresInSeconds": 86400}).authenticate()
				fault := row.fault
				fault.Op = fakepg.OpApprove
				last := a.retry(a.confirmThrough(w.addFault(fault))).is(want.status)

				w.pass(watchFor)
				a.ends(want.order, want.ledger...)
				require.Equal(t, last.Body, a.confirm().Body)
				require.Zero(t, w.pass(watchFor).Due, "work is left over")
				if !w.isToss() {
					require.LessOrEqual(t, a.calls(fakepg.OpApprove), 1, "NICEPAY's approval was resent")
				}
			})
		})
	}
}

func TestNicePay_NetCancelsATimeoutInsideTheRequest(t *testing.T) {
	t.Parallel()
	a := start(t, "nicepay").order().authenticate()
	a.confirmThrough(a.inject(fakepg.Timeout, fakepg.OpApprove)).is(http.StatusPaymentRequired, "payment_net_canceled")
	require.Equal(t, 1, a.calls(fakepg.OpNetCancel))
	require.Zero(t, a.calls(fakepg.OpLookUp))
	a.ends("OPEN", price, -price)
}

func TestToss_ResendsOnlyWhenALookUpSaysNotApprovedYet(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.order().authenticate()
	a.inject(fakepg.LostRequest, fakepg.OpApprove)
	a.confirm().is(http.StatusGatewayTimeout, "outcome_unknown")
	for _, code := range []string{"NOT_FOUND", "NOT_FOUND_MERCHANT", "UNAUTHORIZED_KEY"} {
		w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpLookUp, Code: code})
		a.confirm().is(http.StatusGatewayTimeout)
	}
	a.sync().is(http.StatusOK)
	w.pass(time.Minute)
	require.Zero(t, a.calls(fakepg.OpApprove), "something other than a cleared retry sent an approval")

	// A resend's refusal says nothing about the first send.
	w.addFault(fakepg.Fault{Kind: fakepg.FailAfter, Op: fakepg.OpApprove, Code: "REJECT_CARD_PAYMENT"})
	a.confirm().is(http.StatusOK)
	a.ends("PAID", price)
}

func TestDeath_AfterPhaseOne(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		a := w.order().authenticate()
		arrival, release := w.aws.hold(writing("IN_PROGRESS"))
		answer := inBackground(a.confirm)
		arrival()
		w.clock.Advance(38 * time.Second) // Lambda kills it with its write on the way
		release()
		answer().is(http.StatusInternalServerError)
		a.is("IN_PROGRESS")
		a.confirm().is(http.StatusConflict)

		w.pass(stuckAfter)
		a.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
		require.Zero(t, a.calls(fakepg.OpApprove))
		a.authenticate().confirm().is(http.StatusOK)
		a.ends("PAID", price)
	})
}

func TestDeath_AfterTheApproval(t *testing.T) {
	t.Parallel()
	t.Run("policy cancel", func(t *testing.T) {
		onEveryVariant(t, func(_ *testing.T, w *world) {
			a := w.stuck()
			w.pass(stuckAfter - time.Second)
			a.ends("PROCESSING", price)
			w.pass(time.Second)
			a.ends("OPEN", price, -price)
			a.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
			a.emitted("payment.net_canceled")
		})
	})
	t.Run("policy complete", func(t *testing.T) {
		onEveryVariant(t, func(_ *testing.T, w *world) {
			a, unsent := w.stuck(), w.order().authenticate()
			unsent.inject(fakepg.LostRequest, fakepg.OpApprove)
			unsent.confirm()
			a.inject(fakepg.Fail, fakepg.OpLookUp)
			w.pass(stuckAfter)
			a.ends("PROCESSING", price)
			w.pass(5 * time.Minute)
			a.ends("PAID", price)
			a.confirm().is(http.StatusOK)
			unsent.ends("OPEN")
		}, env("RECOVERY_POLICY", "complete"))
	})
	t.Run("past NICEPAY's hour", func(t *testing.T) {
		onBoth(t, func(t *testing.T, w *world) {
			a := w.stuck()
			w.pass(2 * time.Hour)
			a.ends("EXPIRED", price, -price)
			require.Equal(t, 1, a.calls(fakepg.OpCancel))
		})
	})
}

func TestNetCancel_SurvivesEachFaultOfItsOwn(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.LostReply, fakepg.Garbage, fakepg.Fail, fakepg.FailAfter, fakepg.Throttle, fakepg.Crash} {
		t.Run(string(kind), func(t *testing.T) {
			onEveryVariant(t, func(_ *testing.T, w *world) {
				a := w.stuck()
				a.inject(kind, perGateway(w, fakepg.OpCancel, fakepg.OpNetCancel))
				for range 3 {
					w.clock.Advance(5 * time.Minute)
					_, _ = w.Reconcile() // a crash kills the run
				}
				a.ends("OPEN", price, -price)
				// If the first run could not finish the net-cancel, it has abandoned the attempt, so that the buyer can pay again.
				if len(a.events().Events) > 1 {
					a.emitted("payment.abandoned", "payment.net_canceled")
				} else {
					a.emitted("payment.net_canceled")
				}
			})
		})
	}
}

func TestLock_ALapsedOneThatTTLHasNotRemovedIsTaken(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.stuck()
		w.clock.Advance(lockLease - time.Second)
		a.confirm().is(http.StatusConflict, "in_progress")
		w.clock.Advance(time.Second)
		a.confirm().is(http.StatusOK)
		a.ends("PAID", price)
	})
}

func TestLock_AStaleHolderRecordsNothing(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.order().authenticate()
		arrival, release := w.aws.hold(writing("COMPLETED"))
		stale := inBackground(a.confirm)
		arrival()
		w.pass(stuckAfter)
		release()
		stale().is(http.StatusInternalServerError)
		a.is("NET_CANCELED")
		a.ends("OPEN", price, -price)
		a.emitted("payment.net_canceled")
	})
}

func TestWatch_ReversesAnApprovalThatLandsAfterTheNetCancel(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		a, land := w.landLate()
		a.at("toss").authenticate().confirm().is(http.StatusOK)
		w.pass(time.Minute)
		land()
		charged := len(w.gateway.Entries(a.id)) > 0 // one variant blocks it

		// hanbeon watches for a late approval for an hour, and after that until a look-up has answered.
		a.injectAlways(fakepg.Fail, fakepg.OpLookUp)
		w.pass(2 * watchFor)
		w.gateway.Heal()
		w.pass(5 * time.Minute)

		require.Zero(t, w.gateway.Entries(a.id).Net())
		a.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
		if charged {
			a.emitted("payment.net_canceled", "payment.completed", "payment.reversed")
		}
		require.EqualValues(t, price, w.Gateways["toss"].Entries(a.OrderNo).Net())
		require.Zero(t, w.pass(watchFor).Due)
	})
}

func TestWhosePayment_AnotherSystemsIsNeverCancelled(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		for _, fault := range []fakepg.FaultKind{fakepg.Garbage, fakepg.LostReply, fakepg.Crash} {
			foreign := w.gateway.Authenticate(fakepg.Purchase{OrderID: "LEGACY-" + string(fault), Amount: price})
			w.succeedsAtGateway(w.gateway.Approve(foreign.Key, "", price))
			a := w.order().authenticate()
			w.injectFault(fault, fakepg.OpApprove)
			a.confirmWith(a.withPaymentKey(foreign.Key))
			w.pass(stuckAfter)
			w.pass(watchFor)

			a.confirmWith(a.withPaymentKey(foreign.Key)).is(http.StatusPaymentRequired)
			require.EqualValues(t, price, w.gateway.Entries(foreign.OrderID).Net())
			a.ends("EXPIRED")
			a.hasOpenCases("foreign_payment")
			a.resolve("returned").is(http.StatusBadRequest)
			a.resolve("noted").is(http.StatusOK)
			a.hasOpenCases()
		}
	})
}

// NICEPAY's approval request has no order id. So NICEPAY charges under the id of the order that the key belongs to.
func TestWhosePayment_AnotherOrdersUnpaidKeyPaysNeither(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		a, other := w.order().authenticate(), w.order().authenticate()
		a.confirmWith(a.withPaymentKey(other.key)).is(http.StatusPaymentRequired)
		other.confirm().is(http.StatusUnprocessableEntity, "payment_key_used")
		require.Zero(t, w.gateway.Entries("").Net())
		a.ends("OPEN")
		other.authenticate().confirm().is(http.StatusOK)
		w.pass(watchFor)
		require.EqualValues(t, price, w.gateway.Entries("").Net())
	})
}
