package tests

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

// overdueRefund returns a paid attempt whose refund r1 never reached the gateway, and has an overdue case. The
// gateway stays silent until it is healed.
func (w *world) overdueRefund(amount int) *attempt {
	w.t.Helper()
	c := w.paid()
	c.inject(fakepg.LostRequest, fakepg.OpCancel)
	c.refund("r1", amount).is(http.StatusGatewayTimeout)
	c.silenceUntilOverdue()
	return c
}

func TestEntries_NameEachMovementOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid(object{"taxFreeAmount": 5000})
		paidAt := w.clock.Now()
		w.clock.Advance(time.Hour)
		for range 2 {
			c.refund("r1", 3000, object{"taxFreeAmount": 1000}).is(http.StatusOK)
			c.sync().is(http.StatusOK)
		}
		entry := object{"via": "gateway", "sale": true, "pgOrderId": c.id}
		require.Equal(t, []object{
			entry.with(object{"entryId": c.OrderNo + "_e1", "kind": "charge", "amount": 15000.0, "taxFreeAmount": 5000.0, "at": paidAt.Format(time.RFC3339)}),
			entry.with(object{
				"entryId": c.OrderNo + "_e2", "kind": "refund", "amount": -3000.0, "taxFreeAmount": -1000.0, "refundId": "r1", "at": w.clock.Now().Format(time.RFC3339),
			}),
		}, decode[struct{ Entries []object }](w.call(get, c.path(""), nil)).Entries)

		c = w.stuck()
		w.pass(stuckAfter)
		c.recorded("charge 15000 no sale", "return -15000 no sale")
	})
}

func TestRefund_WronglyResolvedAsReturnedTakesNoLaterCancelForItsOwn(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		c := w.overdueRefund(3000)
		c.resolve("returned").is(http.StatusOK)
		w.gateway.Heal()
		c.refund("r2", 3000).is(http.StatusOK)
		c.refund("r1", 3000).is(http.StatusOK)
		w.pass(10 * time.Minute)
		c.ends("PARTIALLY_REFUNDED", price, -3000)
		require.EqualValues(t, 6000, c.read().Refunded)
		c.hasOpenCases("balance_mismatch")

		c.resolveCase(2, "noted").is(http.StatusBadRequest)
		c.resolveCase(2, "not_returned").is(http.StatusOK)
		require.EqualValues(t, 3000, c.read().Refunded)
	})
}

func TestRefund_ThatIsUnknownIsPaidByHandOnlyAfterItHasFailedForGood(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.overdueRefund(3000)
		c.resolve("paid_by_hand").is(http.StatusBadRequest)
		c.resolve("not_returned").is(http.StatusOK)
		c.refund("r2", 3000, paidByHand).is(http.StatusGone, "needs_review")
		w.gateway.Heal()
		w.passInSteps(2*watchFor, watchFor)
		c.hasOpenCases("refund_failed")

		c.refund("r2", 3000, paidByHand).is(http.StatusOK)
		c.hasOpenCases()
		c.recorded("charge 15000", "refund -3000 by hand")
		c.ends("PARTIALLY_REFUNDED", price)
	})
}

func TestRefund_IsNotResolvedAsReturnedAgainstTheGatewaysWord(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.overdueRefund(3000)
		w.gateway.Heal()
		require.Contains(t, c.resolve("returned").is(http.StatusBadRequest).Problem().Detail, "shows no cancel")
		w.pass(watchFor)
		c.ends("PARTIALLY_REFUNDED", price, -3000)
		c.hasOpenCases()
	})
}

func TestRefund_ThatWasGivenUpBlocksWhatCouldBeItsRetry(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.overdueRefund(3000)
		c.resolve("not_returned").is(http.StatusOK)
		w.gateway.Heal()
		sent := c.calls(fakepg.OpCancel)
		c.refund("r2", 3000).is(http.StatusGone, "needs_review")
		c.refund("r2", 3000, paidByHand).is(http.StatusGone, "needs_review")
		require.Equal(t, sent, c.calls(fakepg.OpCancel))
		c.refund("another", 1000).is(http.StatusOK)

		// The watch ends only with a look-up, however long ago it was due to.
		w.clock.Advance(watchFor)
		c.inject(fakepg.Fail, fakepg.OpLookUp)
		c.refund("r2", 3000).is(http.StatusServiceUnavailable)
		c.refund("r2", 3000).is(http.StatusOK)
		c.ends("PARTIALLY_REFUNDED", price, -1000, -3000)
	})
}

func TestRefund_NeedsItsTaxFreePartWhileThatIsAmbiguous(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid(object{"amount": 47_000, "taxFreeAmount": 20_000})
		require.Contains(t, c.refund("r1", 20_000).is(http.StatusBadRequest).Problem().Detail, "taxFreeAmount")
		c.refund("r1", 20_000, paidByHand).is(http.StatusBadRequest)
		c.refund("r1", 47_001).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		c.refund("r1", 20_000, object{"taxFreeAmount": 20_000}).is(http.StatusOK)
		require.True(t, c.refund("r1", 20_000).is(http.StatusOK).Replayed())
		require.Zero(t, decode[wire.Refund](c.refund("r2", 1000).is(http.StatusOK)).TaxFree)
		c.ends("PARTIALLY_REFUNDED", 47_000, -20_000, -1000)
	})
}

func TestConsoleRefunds_AreImportedInBatchesAndLeaveTheShopItsOwn(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		const unseen = payment.MaxObservedEntries - 8
		c := w.paid()
		for range unseen {
			w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 10))
		}
		for _, call := range w.aws.during(func() { c.sync().is(http.StatusOK) }) {
			require.LessOrEqual(t, call.items(), 100, "DynamoDB takes 100 items in a transaction")
		}
		require.Equal(t, 10*unseen, int(c.read().Refunded))
		require.Len(t, c.events().Events, 1+unseen)
		c.hasOpenCases()
		for i := range 2 {
			c.refund(fmt.Sprint("r", i), 10).is(http.StatusOK)
		}

		for range 10 {
			w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 10))
		}
		require.Contains(t, c.refund("one-more", 10).is(http.StatusGone, "too_many_refunds").Problem().Detail, "console")
		c.hasOpenCases("balance_mismatch")
	})
}

func TestStrayMoney_ThatIsPartlyReturnedIsOwedInPart(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.refusedForAnHour()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 10_000))
		w.pass(5 * time.Minute)
		c.hasOpenCases("stray_money")
		require.Contains(t, c.read().Cases[0].Detail, " 5000 won")

		resolved := decode[wire.Order](c.resolve("paid_by_hand").is(http.StatusOK))
		require.EqualValues(t, 5000, resolved.Cases[0].Transfer)
		c.recorded("charge 15000 no sale", "return -10000 no sale", "return -5000 by hand no sale")
		report, _ := w.audit(today)
		require.Empty(t, report.Differences)
		c.hasOpenCases()
	})
}

func TestResolve_ThatStallsWhileReconcileReturnsTheMoneyIsRefused(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.refusedForAnHour()
		w.gateway.Heal()

		// Reconcile's clock is past the lease, as it is once a holder has been frozen.
		later := w.redeployed(func(s *setup) { s.Host = aheadBy(w.clock, 10*time.Minute) })
		arrival, release := w.aws.hold(writing("on-call"))
		resolve := inBackground(func() reply { return c.resolve("paid_by_hand") })
		arrival()
		later.pass(0)
		release()
		resolve().is(http.StatusUnprocessableEntity)
		c.ends("EXPIRED", price, -price)
		c.recorded("charge 15000 no sale", "return -15000 no sale")
	})
}

func TestRefund_BeyondTheBalanceOfATaxableOrderHasNoTaxFreePart(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid()
		c.refund("by hand", 12_000, paidByHand).is(http.StatusOK)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 5000))
		refunds := decode[wire.Order](c.sync().is(http.StatusOK)).Refunds
		require.Equal(t, 5000, int(refunds[1].Amount))
		require.Zero(t, refunds[1].TaxFree)
	})
}
