package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/web/wire"
)

func (s *sale) takeRefundBack(refundID string) reply {
	s.t.Helper()
	return s.call(post, s.path("/refunds/take-back"), object{"refundId": refundID, "operator": "finance", "reason": "지급되지 않음"})
}

// wronglyRefunded returns an order whose full refund r1 never reached the gateway, and which an operator has
// resolved as returned. The gateway answers again.
func (w *world) wronglyRefunded() *attempt {
	w.t.Helper()
	c := w.overdueRefund(price)
	c.resolve("returned").is(http.StatusOK)
	w.gateway.Heal()
	c.ends("REFUNDED", 15_000)
	return c
}

func TestTakeBack_BeforeTheRefundIsMadeAtTheGateway(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.wronglyRefunded()
		vouched := c.read().Refunds[0]
		require.EqualValues(t, "api", vouched.Source)
		require.True(t, vouched.Unconfirmed)
		c.recorded("charge 15000", "refund -15000")

		c.takeRefundBack("r1").is(http.StatusOK)
		c.ends("PAID", 15_000)
		c.hasOpenCases("refund_failed")
		repeat := c.refund("r1", 15_000).is(http.StatusUnprocessableEntity, "refund_refused")
		require.Equal(t, "TAKEN_BACK", decode[wire.Problem](repeat).GatewayCode)

		w.pass(26 * time.Hour)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 15_000))
		c.sync().is(http.StatusOK)
		c.ends("REFUNDED", 15_000, -15_000)
		require.EqualValues(t, 15_000, c.read().Refunded)
		c.emitted("payment.completed", "refund.completed", "refund.taken_back", "refund.completed")
		c.hasOpenCases()
	})
}

func TestTakeBack_AfterTheRefundHasCountedTwice(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.wronglyRefunded()
		w.pass(26 * time.Hour)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 15_000))
		c.sync().is(http.StatusOK)
		require.EqualValues(t, 30_000, c.read().Refunded)

		require.EqualValues(t, 15_000, decode[wire.Order](c.takeRefundBack("r1").is(http.StatusOK)).Refunded)
		w.pass(time.Minute)
		c.ends("REFUNDED", 15_000, -15_000)
		c.recorded("charge 15000", "refund -15000", "refund -15000", "correction 15000")
		c.hasOpenCases()
	})
}

func TestTakeBack_IsRefusedIfItsLookUpShowsTheRefund(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.wronglyRefunded()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 15_000))
		c.takeRefundBack("r1").is(http.StatusBadRequest, "invalid_request")
		c.ends("REFUNDED", 15_000, -15_000)
		require.False(t, c.read().Refunds[0].Unconfirmed)
	})
}

func TestTakeBack_WithoutAnAnswerAllowsNoSecondRefundYet(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.wronglyRefunded()
		c.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
		c.takeRefundBack("r1").is(http.StatusOK)
		c.refund("r2", 15_000).is(http.StatusGone, "needs_review")
		w.pass(2 * watchFor)
		c.refund("r2", 15_000).is(http.StatusServiceUnavailable)
		c.ends("PAID", 15_000)
	})
}

func TestTakeBack_OfAManualRefundHappensOnceWhateverItsID(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	for _, id := range []string{"반품 2090/03/14?#%2F", ".."} {
		c := w.paid()
		c.refund(id, 5000, paidByHand).is(http.StatusOK)
		for _, click := range together(3, func(int) reply { return c.takeRefundBack(id) }) {
			click.is(http.StatusOK)
		}
		require.Equal(t, "true", c.takeRefundBack(id).is(http.StatusOK).Header.Get("Idempotent-Replayed"))
		c.takeRefundBack("another").is(http.StatusNotFound)
		c.recorded("charge 15000", "refund -5000 by hand", "correction 5000 by hand")
		c.emitted("payment.completed", "refund.completed", "refund.taken_back")
		c.hasOpenCases()
	}
}

func TestBouncedRefund_IsReportedOnceAndShownUntilItsCaseIsResolved(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.waiting()
	w.succeedsAtGateway(w.gateway.Deposit(c.key))
	w.pass(time.Minute)
	bouncing := withAccount.with(object{"reason": faketoss.Bounces})
	first := c.refund("r1", 15_000, bouncing).is(http.StatusOK)
	w.passInSteps(2*time.Hour, 30*time.Minute)
	c.sync().is(http.StatusOK)
	buyerSeesBounce := func() bool {
		return decode[wire.Payment](c.asBuyer(get, "/payments/"+c.id, nil).is(http.StatusOK)).RefundBounced
	}
	require.True(t, buyerSeesBounce())
	require.True(t, c.read().Refunds[0].Bounced)
	require.Equal(t, first.Body, c.refund("r1", 15_000, bouncing).is(http.StatusOK).Body)

	c.resolve("noted").is(http.StatusOK)
	c.sync().is(http.StatusOK)
	require.False(t, buyerSeesBounce())
	c.emitted("payment.waiting_for_deposit", "payment.completed", "refund.completed", "refund.bounced")
}

func TestTakeBack_DoesNotEnlargeAFullRefundThatIsBeingConfirmed(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c, by := w.paid(), w.staff(actor.Support)
	c.refund("r1", 5000, paidByHand).is(http.StatusOK)
	submit := func(step, amount string) screen {
		return by.post(c.path("/refund?after=1"), "step", step, "scope", "all", "amount", amount, "reason", "파손")
	}
	require.Contains(t, submit("", "").html, `name="amount" value="10000"`)
	c.takeRefundBack("r1").is(http.StatusOK)
	submit("confirm", "10000").is(http.StatusBadRequest)
	c.ends("PAID", 15_000)
}
