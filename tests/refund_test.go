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
		c := w.paid()
		long := object{"reason": strings.Repeat("사유", 100)}
		first := c.refund("r1", 5000, long).is(http.StatusOK)
		c.refund("r1", 6000, long).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
		c.refund("r2", 10_001).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		c.refund("r2", 5000).is(http.StatusOK)
		c.refund("r3", 5000).is(http.StatusOK)

		again := c.refund("r1", 5000, long).is(http.StatusOK)
		require.Equal(t, first.Body, again.Body)
		require.True(t, again.Replayed())
		c.sync().is(http.StatusOK)
		c.ends("REFUNDED", price, -5000, -5000, -5000)
		require.Len(t, c.read().Refunds, 3, "one of ours was imported again")
		c.hasOpenCases()
	})
}

func TestRefund_Faults(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	t.Parallel()
	for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.LostReply, fakepg.Garbage, fakepg.FailAfter, fakepg.Throttle, fakepg.Crash} {
		for _, settler := range []string{"retry", "reconcile"} {
			t.Run(fmt.Sprint(kind, " then ", settler), func(t *testing.T) {
				onEveryVariant(t, func(t *testing.T, w *world) {
					c := w.paid()
					c.inject(kind, fakepg.OpCancel)
					c.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
					require.False(t, c.refund("r1", 5000).Final())
					c.refund("r2", 1000).is(http.StatusConflict, "in_progress")
					require.Equal(t, []string{c.OrderNo}, w.list("status=PROCESSING"))

					w.gateway.Heal()
					w.clock.Advance(lockLease)
					if settler == "reconcile" {
						w.pass(time.Minute)
						c.ends("PARTIALLY_REFUNDED", price, -5000)
					}
					c.refund("r1", 5000).is(http.StatusOK)
					w.pass(watchFor)
					c.ends("PARTIALLY_REFUNDED", price, -5000)
					c.emitted("payment.completed", "refund.completed")
				})
			})
		}
	}
}

func TestRefund_FiveAtOnceNeverExceedTheBalance(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid()
		statuses := map[int]int{}
		for _, r := range together(5, func(i int) reply {
			for {
				if r := c.refund(fmt.Sprint("r", i), 4000); r.Status != http.StatusConflict {
					return r
				}
			}
		}) {
			statuses[r.Status]++
		}
		require.Equal(t, map[int]int{http.StatusOK: 3, http.StatusUnprocessableEntity: 2}, statuses)
		require.Equal(t, 3, c.calls(fakepg.OpCancel))
		c.ends("PARTIALLY_REFUNDED", price, -4000, -4000, -4000)
	})
}

func TestRefund_KeepsTaxableAndTaxFreeApart(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid(object{"taxFreeAmount": 4000})
		taxFree := func(won int) object { return object{"taxFreeAmount": won} }
		c.refund("too much taxable", 11_001, taxFree(0)).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		c.refund("too much tax-free", 5000, taxFree(4001)).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		require.Zero(t, c.calls(fakepg.OpCancel))

		c.refund("r1", 3333, taxFree(1234)).is(http.StatusOK)
		c.refund("r2", 7001, taxFree(0)).is(http.StatusOK)
		require.EqualValues(t, 2766, decode[wire.Refund](c.refund("r3", 4666).is(http.StatusOK)).TaxFree)
		c.ends("REFUNDED", price, -3333, -7001, -4666)
		p, _ := w.gateway.Payment(c.key)
		require.Zero(t, p.TaxFreeBalance)
	})
}

func TestConfirm_WithAnotherTaxFreePartIsPaidAndFlagged(t *testing.T) {
	t.Parallel()
	c := start(t, "toss").order().authenticate(func(p *fakepg.Purchase) { p.TaxFree = 9000 })
	c.confirm().is(http.StatusOK)
	c.hasOpenCases("tax_free_mismatch")
	c.refund("all", price).is(http.StatusOK)
	c.ends("REFUNDED", price, -price)
}

func TestRefund_ARefusalReleasesTheAmount(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid()
		c.inject(fakepg.Decline, fakepg.OpCancel)
		refused := c.refund("r1", price).is(http.StatusUnprocessableEntity, "refund_refused")
		require.Equal(t, w.gateway.Codes().Refused, refused.Problem().GatewayCode)
		c.refund("r2", price).is(http.StatusOK)
		require.Equal(t, refused.Body, c.refund("r1", price).Body)
		c.ends("REFUNDED", price, -price)
		c.emitted("payment.completed", "refund.failed", "refund.completed")
	})
}

func TestRefund_RepeatedErrorsEndAsRefusedAndStayWatched(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid()
		c.inject(fakepg.Fail, fakepg.OpCancel) // it sticks to the refund's id
		c.refund("r1", 5000).is(http.StatusGatewayTimeout)
		for range 3 {
			w.pass(5 * time.Minute)
		}
		c.refund("r1", 5000).is(http.StatusUnprocessableEntity, "refund_refused")
		require.Equal(t, []string{c.id + "_r1"}, c.cancelIDs(), "a resend used a fresh id")

		// The gateway pays it after all.
		w.succeedsAtGateway(w.gateway.Cancel(c.key, fakepg.CancelRequest{Amount: new(int64(5000)), Reason: "고객 요청 [hanbeon:" + c.id + "_r1]"}))
		c.inject(fakepg.Fail, fakepg.OpLookUp)
		c.refund("r2", 1000).is(http.StatusServiceUnavailable)
		c.refund("r2", 1000).is(http.StatusGone, "needs_review")
		c.ends("PARTIALLY_REFUNDED", price, -5000)
		c.hasOpenCases("late_refund")
		c.refund("r1", 5000).is(http.StatusUnprocessableEntity, "refund_refused")
		c.resolveCase(2, "noted").is(http.StatusOK)
		c.refund("r2", 1000).is(http.StatusOK)
	})
}

func TestRefund_FromTheConsoleIsImportedOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 5000))
		// Ours has the same amount and never arrives, so the console's must not pass for it.
		c.inject(fakepg.LostRequest, fakepg.OpCancel)
		c.refund("r1", 5000).is(http.StatusGatewayTimeout)
		c.refund("r1", 5000).is(http.StatusOK)
		for range 2 {
			c.sync().is(http.StatusOK)
		}
		c.ends("PARTIALLY_REFUNDED", price, -5000, -5000)
		order := c.read()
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
		c := w.paid()
		c.inject(fakepg.Crash, fakepg.OpCancel)
		c.refund("r1", 5000)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 5000))
		w.pass(time.Minute)
		c.hasOpenCases("ambiguous_refund")
		require.Equal(t, 2, c.calls(fakepg.OpCancel), "one resend, whose id is refused as used")

		w.clock.Advance(watchFor / 2)
		c.resolve(finding).is(http.StatusOK)
		w.pass(time.Minute)
		c.refund("r1", 5000).is(status)
		c.ends("PARTIALLY_REFUNDED", price, -5000, -5000)
		require.EqualValues(t, 10_000, c.read().Refunded)
		_, summary := w.audit(today)
		require.Equal(t, 3, summary.Matched)
		require.Zero(t, summary.Differences)
	}
}

func TestRefund_ManualOnlyRecords(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid()
		said := decode[wire.Refund](c.refund("r1", 10_000, paidByHand).is(http.StatusOK))
		require.Equal(t, "manual", string(said.Source))
		require.Equal(t, "finance", said.Operator)
		c.refund("r2", 5001).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		c.refund("r2", 5000).is(http.StatusOK)
		c.sync().is(http.StatusOK)
		c.ends("REFUNDED", price, -5000)
		c.hasOpenCases()

		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 10_000))
		c.sync().is(http.StatusOK)
		c.hasOpenCases("balance_mismatch")
	})
}

// If Toss does not keep a 5xx under its key, only the expected balance stops
// a first send that arrives after the resend has paid.
func TestRefund_ALateFirstSendCannotPayAgain(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.gateway.SetQuirks(fakepg.ForgetsServerErrors)
	c := w.paid()
	c.inject(fakepg.FailAfter, fakepg.OpCancel)
	c.refund("r1", 5000).is(http.StatusOK)

	order, err := testkit.TablesOver(w.store).Orders.Get(t.Context(), c.OrderNo)
	require.NoError(t, err)
	require.Equal(t, payment.Refused, toss.Driver{}.Connect(w.Settings.Gateways[toss.Name], http.DefaultTransport, w.clock).Refund(t.Context(), gateway.Query{PaymentKey: c.key}, order.Refunds[0]).Verdict)
	c.ends("PARTIALLY_REFUNDED", price, -5000)
}
