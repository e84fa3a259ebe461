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

func TestEntries_NameEachMovementOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid(object{"taxFreeAmount": 5000})
		paidAt := w.clock.Now()
		w.clock.Advance(time.Hour)
		for range 2 {
			a.refund("r1", 3000, object{"taxFreeAmount": 1000}).is(http.StatusOK)
			a.sync().is(http.StatusOK)
		}
		entry := object{"via": "gateway", "sale": true, "pgOrderId": a.id}
		require.Equal(t, []object{
			entry.with(object{"entryId": a.OrderNo + "_e1", "kind": "charge", "amount": 15000.0, "taxFreeAmount": 5000.0, "at": paidAt.Format(time.RFC3339)}),
			entry.with(object{
				"entryId": a.OrderNo + "_e2", "kind": "refund", "amount": -3000.0, "taxFreeAmount": -1000.0, "refundId": "r1", "at": w.clock.Now().Format(time.RFC3339),
			}),
		}, decode[struct{ Entries []object }](w.call(get, a.path(""), nil)).Entries)

		a = w.stuck()
		w.pass(stuckAfter)
		a.recorded("charge 15000 no sale", "return -15000 no sale")
	})
}

func TestRefund_WronglyResolvedAsReturnedTakesNoLaterCancelForItsOwn(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		a := w.overdueRefund(3000)
		a.resolve("returned").is(http.StatusOK)
		w.gateway.Heal()
		a.refund("r2", 3000).is(http.StatusOK)
		a.refund("r1", 3000).is(http.StatusOK)
		w.pass(10 * time.Minute)
		a.ends("PARTIALLY_REFUNDED", price, -3000)
		require.EqualValues(t, 6000, a.read().Refunded)
		a.hasOpenCases("balance_mismatch")

		a.resolveCase(2, "noted").is(http.StatusBadRequest)
		a.resolveCase(2, "not_returned").is(http.StatusOK)
		require.EqualValues(t, 3000, a.read().Refunded)
	})
}

func TestRefund_ThatIsUnknownIsPaidByHandOnlyAfterItHasFailedForGood(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.overdueRefund(3000)
		a.resolve("paid_by_hand").is(http.StatusBadRequest)
		a.resolve("not_returned").is(http.StatusOK)
		a.refund("r2", 3000, paidByHand).is(http.StatusGone, "needs_review")
		w.gateway.Heal()
		w.passInSteps(2*watchFor, watchFor)
		a.hasOpenCases("refund_failed")

		a.refund("r2", 3000, paidByHand).is(http.StatusOK)
		a.hasOpenCases()
		a.recorded("charge 15000", "refund -3000 by hand")
		a.ends("PARTIALLY_REFUNDED", price)
	})
}

func TestRefund_IsNotResolvedAsReturnedAgainstTheGatewaysWord(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.overdueRefund(3000)
		w.gateway.Heal()
		require.Contains(t, a.resolve("returned").is(http.StatusBadRequest).Problem().Detail, "shows no cancel")
		w.pass(watchFor)
		a.ends("PARTIALLY_REFUNDED", price, -3000)
		a.hasOpenCases()
	})
}

func TestRefund_ThatWasGivenUpBlocksWhatCouldBeItsRetry(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.overdueRefund(3000)
		a.resolve("not_returned").is(http.StatusOK)
		w.gateway.Heal()
		sent := a.calls(fakepg.OpCancel)
		a.refund("r2", 3000).is(http.StatusGone, "needs_review")
		a.refund("r2", 3000, paidByHand).is(http.StatusGone, "needs_review")
		require.Equal(t, sent, a.calls(fakepg.OpCancel))
		a.refund("another", 1000).is(http.StatusOK)

		// The watch's hour is over, but the watch ends only after a look-up has answered.
		w.clock.Advance(watchFor)
		a.inject(fakepg.Fail, fakepg.OpLookUp)
		a.refund("r2", 3000).is(http.StatusServiceUnavailable)
		a.refund("r2", 3000).is(http.StatusOK)
		a.ends("PARTIALLY_REFUNDED", price, -1000, -3000)
	})
}

func TestRefund_NeedsItsTaxFreePartWhileThatIsAmbiguous(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid(object{"amount": 47_000, "taxFreeAmount": 20_000})
		require.Contains(t, a.refund("r1", 20_000).is(http.StatusBadRequest).Problem().Detail, "taxFreeAmount")
		a.refund("r1", 20_000, paidByHand).is(http.StatusBadRequest)
		a.refund("r1", 47_001).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		a.refund("r1", 20_000, object{"taxFreeAmount": 20_000}).is(http.StatusOK)
		require.True(t, a.refund("r1", 20_000).is(http.StatusOK).Replayed())
		require.Zero(t, decode[wire.Refund](a.refund("r2", 1000).is(http.StatusOK)).TaxFree)
		a.ends("PARTIALLY_REFUNDED", 47_000, -20_000, -1000)
	})
}

func TestConsoleRefunds_AreImportedInBatchesAndLeaveTheShopItsOwn(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		const unseen = payment.MaxObservedEntries - 8
		a := w.paid()
		for range unseen {
			w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 10))
		}
		for _, call := range w.aws.during(func() { a.sync().is(http.StatusOK) }) {
			require.LessOrEqual(t, call.items(), 100, "DynamoDB takes 100 items in a transaction")
		}
		require.Equal(t, 10*unseen, int(a.read().Refunded))
		require.Len(t, a.events().Events, 1+unseen)
		a.hasOpenCases()
		for i := range 2 {
			a.refund(fmt.Sprint("r", i), 10).is(http.StatusOK)
		}

		for range 10 {
			w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 10))
		}
		require.Contains(t, a.refund("one-more", 10).is(http.StatusGone, "too_many_refunds").Problem().Detail, "console")
		a.hasOpenCases("balance_mismatch")
	})
}

func TestStrayMoney_ThatIsPartlyReturnedIsOwedInPart(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.refusedForAnHour()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 10_000))
		w.pass(5 * time.Minute)
		a.hasOpenCases("stray_money")
		require.Contains(t, a.read().Cases[0].Detail, " 5000 won")

		resolved := decode[wire.Order](a.resolve("paid_by_hand").is(http.StatusOK))
		require.EqualValues(t, 5000, resolved.Cases[0].Transfer)
		a.recorded("charge 15000 no sale", "return -10000 no sale", "return -5000 by hand no sale")
		report, _ := w.audit(today)
		require.Empty(t, report.Differences)
		a.hasOpenCases()
	})
}

func TestResolve_ThatStallsWhileReconcileReturnsTheMoneyIsRefused(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.refusedForAnHour()
		w.gateway.Heal()

		// Reconcile's clock is past the lease, as it is once a holder has been frozen.
		later := w.redeployed(func(s *setup) { s.Host = aheadBy(w.clock, 10*time.Minute) })
		arrival, release := w.aws.hold(writing("on-call"))
		resolve := inBackground(func() reply { return a.resolve("paid_by_hand") })
		arrival()
		later.pass(0)
		release()
		resolve().is(http.StatusUnprocessableEntity)
		a.ends("EXPIRED", price, -price)
		a.recorded("charge 15000 no sale", "return -15000 no sale")
	})
}

func TestRefund_BeyondTheBalanceOfATaxableOrderHasNoTaxFreePart(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid()
		a.refund("by hand", 12_000, paidByHand).is(http.StatusOK)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 5000))
		refunds := decode[wire.Order](a.sync().is(http.StatusOK)).Refunds
		require.Equal(t, 5000, int(refunds[1].Amount))
		require.Zero(t, refunds[1].TaxFree)
	})
}
