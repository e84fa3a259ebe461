package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

func TestRefund_OncePerID(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		w.order().refund("r1", 1).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		a := w.paid()
		long := object{"reason": strings.Repeat("사유", 100)}
		first := a.refund("r1", 5000, long).is(http.StatusOK)
		a.refund("r1", 6000, long).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
		a.refund("r2", 10_001).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		a.refund("r2", 5000).is(http.StatusOK)
		a.refund("r3", 5000).is(http.StatusOK)

		again := a.refund("r1", 5000, long).is(http.StatusOK)
		require.Equal(t, first.Body, again.Body)
		require.True(t, again.Replayed())
		a.sync().is(http.StatusOK)
		a.ends("REFUNDED", price, -5000, -5000, -5000)
		require.Len(t, a.read().Refunds, 3, "one of ours was imported again")
		a.hasOpenCases()
	})
}

func TestRefund_Faults(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.LostReply, fakepg.Garbage, fakepg.FailAfter, fakepg.Throttle, fakepg.Crash} {
		for _, settler := range []string{"retry", "reconcile"} {
			t.Run(fmt.Sprint(kind, " then ", settler), func(t *testing.T) {
				onEveryVariant(t, func(t *testing.T, w *world) {
					a := w.paid()
					a.inject(kind, fakepg.OpCancel)
					a.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
					require.False(t, a.refund("r1", 5000).Final())
					a.refund("r2", 1000).is(http.StatusConflict, "in_progress")
					require.Equal(t, []string{a.OrderNo}, w.list("status=PROCESSING"))

					w.gateway.Heal()
					w.clock.Advance(lockLease)
					if settler == "reconcile" {
						w.pass(time.Minute)
						a.ends("PARTIALLY_REFUNDED", price, -5000)
					}
					a.refund("r1", 5000).is(http.StatusOK)
					w.pass(watchFor)
					a.ends("PARTIALLY_REFUNDED", price, -5000)
					a.emitted("payment.completed", "refund.completed")
				})
			})
		}
	}
}

func TestRefund_FiveAtOnceNeverExceedTheBalance(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid()
		statuses := map[int]int{}
		for _, r := range together(5, func(i int) reply {
			for {
				if r := a.refund(fmt.Sprint("r", i), 4000); r.Status != http.StatusConflict {
					return r
				}
			}
		}) {
			statuses[r.Status]++
		}
		require.Equal(t, map[int]int{http.StatusOK: 3, http.StatusUnprocessableEntity: 2}, statuses)
		require.Equal(t, 3, a.calls(fakepg.OpCancel))
		a.ends("PARTIALLY_REFUNDED", price, -4000, -4000, -4000)
	})
}

func TestRefund_KeepsTaxableAndTaxFreeApart(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid(object{"taxFreeAmount": 4000})
		taxFree := func(won int) object { return object{"taxFreeAmount": won} }
		a.refund("too much taxable", 11_001, taxFree(0)).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		a.refund("too much tax-free", 5000, taxFree(4001)).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		require.Zero(t, a.calls(fakepg.OpCancel))

		a.refund("r1", 3333, taxFree(1234)).is(http.StatusOK)
		a.refund("r2", 7001, taxFree(0)).is(http.StatusOK)
		require.EqualValues(t, 2766, decode[wire.Refund](a.refund("r3", 4666).is(http.StatusOK)).TaxFree)
		a.ends("REFUNDED", price, -3333, -7001, -4666)
		p, _ := w.gateway.Payment(a.key)
		require.Zero(t, p.TaxFreeBalance)
	})
}

func TestRefund_ARefusalReleasesTheAmount(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid()
		a.inject(fakepg.Decline, fakepg.OpCancel)
		refused := a.refund("r1", price).is(http.StatusUnprocessableEntity, "refund_refused")
		require.Equal(t, w.gateway.Codes().Refused, refused.Problem().GatewayCode)
		a.refund("r2", price).is(http.StatusOK)
		require.Equal(t, refused.Body, a.refund("r1", price).Body)
		a.ends("REFUNDED", price, -price)
		a.emitted("payment.completed", "refund.failed", "refund.completed")
	})
}

func TestRefund_RepeatedErrorsEndAsRefusedAndStayWatched(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid()
		a.inject(fakepg.Fail, fakepg.OpCancel) // it sticks to the refund's id
		a.refund("r1", 5000).is(http.StatusGatewayTimeout)
		for range 3 {
			w.pass(5 * time.Minute)
		}
		a.refund("r1", 5000).is(http.StatusUnprocessableEntity, "refund_refused")
		require.Equal(t, []string{a.id + "_r1"}, a.cancelIDs(), "a resend used a fresh id")

		// The gateway pays it after all.
		w.succeedsAtGateway(w.gateway.Cancel(a.key, fakepg.CancelRequest{Amount: new(int64(5000)), Reason: "고객 요청 [hanbeon:" + a.id + "_r1]"}))
		a.inject(fakepg.Fail, fakepg.OpLookUp)
		a.refund("r2", 1000).is(http.StatusServiceUnavailable)
		a.refund("r2", 1000).is(http.StatusGone, "needs_review")
		a.ends("PARTIALLY_REFUNDED", price, -5000)
		a.hasOpenCases("late_refund")
		a.refund("r1", 5000).is(http.StatusUnprocessableEntity, "refund_refused")
		a.resolveCase(2, "noted").is(http.StatusOK)
		a.refund("r2", 1000).is(http.StatusOK)
	})
}

func TestRefund_FromTheConsoleIsImportedOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 5000))
		// Our refund has the same amount, and its request is lost. The console's refund must not be mistaken for ours.
		a.inject(fakepg.LostRequest, fakepg.OpCancel)
		a.refund("r1", 5000).is(http.StatusGatewayTimeout)
		a.refund("r1", 5000).is(http.StatusOK)
		for range 2 {
			a.sync().is(http.StatusOK)
		}
		a.ends("PARTIALLY_REFUNDED", price, -5000, -5000)
		order := a.read()
		require.Len(t, order.Refunds, 2)
		require.Equal(t, "gateway", string(order.Refunds[0].Source))
		require.Equal(t, "api", string(order.Refunds[1].Source))
	})
}

func TestRefund_TwoCancelsThatCouldBeOursNeedAPerson(t *testing.T) {
	t.Parallel()
	for finding, status := range map[string]int{"returned": http.StatusOK, "not_returned": http.StatusUnprocessableEntity} {
		w := start(t, "nicepay")
		w.gateway.SetQuirks(fakenicepay.HidesReason)
		a := w.paid()
		a.inject(fakepg.Crash, fakepg.OpCancel)
		a.refund("r1", 5000)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 5000))
		w.pass(time.Minute)
		a.hasOpenCases("ambiguous_refund")
		require.Equal(t, 2, a.calls(fakepg.OpCancel), "one resend, whose id is refused as used")

		w.clock.Advance(watchFor / 2)
		a.resolve(finding).is(http.StatusOK)
		w.pass(time.Minute)
		a.refund("r1", 5000).is(status)
		a.ends("PARTIALLY_REFUNDED", price, -5000, -5000)
		require.EqualValues(t, 10_000, a.read().Refunded)
		_, summary := w.audit(today)
		require.Equal(t, 3, summary.Matched)
		require.Zero(t, summary.Differences)
	}
}

func TestRefund_ManualOnlyRecords(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid()
		said := decode[wire.Refund](a.refund("r1", 10_000, paidByHand).is(http.StatusOK))
		require.Equal(t, "manual", string(said.Source))
		require.Equal(t, "finance", said.Operator)
		a.refund("r2", 5001).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		a.refund("r2", 5000).is(http.StatusOK)
		a.sync().is(http.StatusOK)
		a.ends("REFUNDED", price, -5000)
		a.hasOpenCases()

		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 10_000))
		a.sync().is(http.StatusOK)
		a.hasOpenCases("balance_mismatch")
	})
}

// If Toss does not keep a 5xx under its key, only the expected balance stops
// a first send that arrives after the resend has paid.
func TestRefund_ALateFirstSendCannotPayAgain(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.gateway.SetQuirks(fakepg.ForgetsServerErrors)
	a := w.paid()
	a.inject(fakepg.FailAfter, fakepg.OpCancel)
	a.refund("r1", 5000).is(http.StatusOK)

	order, err := testkit.TablesOver(w.store).Orders.Get(t.Context(), a.OrderNo)
	require.NoError(t, err)
	require.Equal(t, payment.Refused, toss.Driver{}.Connect(w.Settings.Gateways[toss.Name], http.DefaultTransport, w.clock).Refund(t.Context(), gateway.Query{PaymentKey: a.key}, order.Refunds[0]).Verdict)
	a.ends("PARTIALLY_REFUNDED", price, -5000)
}

func TestNicePay_ARefundIsResentBeforeAnUntaggedCancelPassesForIt(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		fault     fakepg.FaultKind
		inConsole bool
		ledger    []int64
	}{
		"ours was lost, and the cancel is the console's": {fakepg.LostRequest, true, []int64{price, -3000, -3000}},
		"the reply was lost, and the cancel is ours":     {fakepg.LostReply, false, []int64{price, -3000}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, "nicepay")
			w.gateway.SetQuirks(fakenicepay.HidesReason)
			a := w.paid()
			a.inject(tc.fault, fakepg.OpCancel)
			a.refund("r1", 3000).is(http.StatusGatewayTimeout)
			if tc.inConsole {
				w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 3000))
			}

			// An audit that meets the unsettled refund leaves its cancel to the resend.
			w.clock.Advance(20 * time.Minute)
			a.inject(fakepg.LostRequest, fakepg.OpCancel)
			report, _ := w.audit(today)
			require.Equal(t, audit.Different, report.Status)
			w.pass(time.Minute)

			a.refund("r1", 3000).is(http.StatusOK)
			a.ends("PARTIALLY_REFUNDED", tc.ledger...)
			require.Len(t, a.read().Refunds, len(tc.ledger)-1)
			a.hasOpenCases()
		})
	}
}
