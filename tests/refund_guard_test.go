package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

func expectingRefunded(total int) object { return object{"expectedRefundedAmount": total} }

func TestExpectedRefundedAmount_YieldsToARefundWhoseWebhookWasLost(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		for _, kind := range []object{{}, paidByHand} {
			a := w.paid()
			w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 5000))
			a.refund("r1", 5000, kind, expectingRefunded(0)).is(http.StatusUnprocessableEntity, "refunded_meanwhile")
			a.ends("PARTIALLY_REFUNDED", 15_000, -5000)
			a.recorded("charge 15000", "refund -5000")

			// The id is not used up, and its retry replays although the total has changed again.
			first := a.refund("r1", 5000, kind, expectingRefunded(5000)).is(http.StatusOK)
			again := a.refund("r1", 5000, kind, expectingRefunded(5000)).is(http.StatusOK)
			require.Equal(t, first.Body, again.Body)
			require.EqualValues(t, 10_000, a.read().Refunded)
		}
	})
}

func TestExpectedRefundedAmount_MayCountARefundThatIsNotImportedYet(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 5000))
		a.refund("r1", 1000, expectingRefunded(5000)).is(http.StatusOK)
		a.ends("PARTIALLY_REFUNDED", 15_000, -5000, -1000)
	})
}

func TestExpectedRefundedAmount_SendsNothingWithoutALookUp(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.paid()
		a.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
		a.refund("r1", 5000, expectingRefunded(0)).is(http.StatusServiceUnavailable, "unavailable")
		a.ends("PAID", 15_000)
		w.gateway.Heal()
		a.refund("r1", 5000, expectingRefunded(0)).is(http.StatusOK)
	})
}

func TestManualRefund_LooksUpFirst(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 10_000))
		a.refund("r1", 10_000, paidByHand).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		a.recorded("charge 15000", "refund -10000")
	})
}

func TestManualRefund_IsRecordedWithoutAnAnswerAndCheckedLater(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 10_000))
		a.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
		a.refund("r1", 10_000, paidByHand, expectingRefunded(0)).is(http.StatusOK)
		w.pass(time.Minute)
		a.recorded("charge 15000", "refund -10000 by hand")

		w.gateway.Heal()
		w.pass(10 * time.Minute)
		a.recorded("charge 15000", "refund -10000 by hand", "refund -10000")
		a.hasOpenCases("balance_mismatch")
	})
}
