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
			c := w.paid()
			w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 5000))
			c.refund("r1", 5000, kind, expectingRefunded(0)).is(http.StatusUnprocessableEntity, "refunded_meanwhile")
			c.ends("PARTIALLY_REFUNDED", 15_000, -5000)
			c.recorded("charge 15000", "refund -5000")

			// The id is not used up, and its retry replays although the total has changed again.
			first := c.refund("r1", 5000, kind, expectingRefunded(5000)).is(http.StatusOK)
			again := c.refund("r1", 5000, kind, expectingRefunded(5000)).is(http.StatusOK)
			require.Equal(t, first.Body, again.Body)
			require.EqualValues(t, 10_000, c.read().Refunded)
		}
	})
}

func TestExpectedRefundedAmount_MayCountARefundThatIsNotImportedYet(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 5000))
		c.refund("r1", 1000, expectingRefunded(5000)).is(http.StatusOK)
		c.ends("PARTIALLY_REFUNDED", 15_000, -5000, -1000)
	})
}

func TestExpectedRefundedAmount_SendsNothingWithoutALookUp(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.paid()
		c.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
		c.refund("r1", 5000, expectingRefunded(0)).is(http.StatusServiceUnavailable, "unavailable")
		c.ends("PAID", 15_000)
		w.gateway.Heal()
		c.refund("r1", 5000, expectingRefunded(0)).is(http.StatusOK)
	})
}

func TestManualRefund_LooksUpFirst(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 10_000))
		c.refund("r1", 10_000, paidByHand).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")
		c.recorded("charge 15000", "refund -10000")
	})
}

func TestManualRefund_IsRecordedWithoutAnAnswerAndCheckedLater(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 10_000))
		c.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
		c.refund("r1", 10_000, paidByHand, expectingRefunded(0)).is(http.StatusOK)
		w.pass(time.Minute)
		c.recorded("charge 15000", "refund -10000 by hand")

		w.gateway.Heal()
		w.pass(10 * time.Minute)
		c.recorded("charge 15000", "refund -10000 by hand", "refund -10000")
		c.hasOpenCases("balance_mismatch")
	})
}
