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

func TestTakeBack_BeforeTheRefundIsMadeAtTheGateway(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.wronglyRefunded()
		vouched := a.read().Refunds[0]
		require.EqualValues(t, "api", vouched.Source)
		require.True(t, vouched.Unconfirmed)
		a.recorded("charge 15000", "refund -15000")

		a.takeRefundBack("r1").is(http.StatusOK)
		a.ends("PAID", 15_000)
		a.hasOpenCases("refund_failed")
		repeat := a.refund("r1", 15_000).is(http.StatusUnprocessableEntity, "refund_refused")
		require.Equal(t, "TAKEN_BACK", decode[wire.Problem](repeat).GatewayCode)

		w.pass(26 * time.Hour)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 15_000))
		a.sync().is(http.StatusOK)
		a.ends("REFUNDED", 15_000, -15_000)
		require.EqualValues(t, 15_000, a.read().Refunded)
		a.emitted("payment.completed", "refund.completed", "refund.taken_back", "refund.completed")
		a.hasOpenCases()
	})
}

func TestTakeBack_AfterTheRefundHasCountedTwice(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.wronglyRefunded()
		w.pass(26 * time.Hour)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 15_000))
		a.sync().is(http.StatusOK)
		require.EqualValues(t, 30_000, a.read().Refunded)

		require.EqualValues(t, 15_000, decode[wire.Order](a.takeRefundBack("r1").is(http.StatusOK)).Refunded)
		w.pass(time.Minute)
		a.ends("REFUNDED", 15_000, -15_000)
		a.recorded("charge 15000", "refund -15000", "refund -15000", "correction 15000")
		a.hasOpenCases()
	})
}

func TestTakeBack_IsRefusedIfItsLookUpShowsTheRefund(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.wronglyRefunded()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 15_000))
		a.takeRefundBack("r1").is(http.StatusBadRequest, "invalid_request")
		a.ends("REFUNDED", 15_000, -15_000)
		require.False(t, a.read().Refunds[0].Unconfirmed)
	})
}

func TestTakeBack_WithoutAnAnswerAllowsNoSecondRefundYet(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.wronglyRefunded()
		a.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
		a.takeRefundBack("r1").is(http.StatusOK)
		a.refund("r2", 15_000).is(http.StatusGone, "needs_review")
		w.pass(2 * watchFor)
		a.refund("r2", 15_000).is(http.StatusServiceUnavailable)
		a.ends("PAID", 15_000)
	})
}

func TestTakeBack_OfAManualRefundHappensOnceWhateverItsID(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	for _, id := range []string{"반품 2090/03/14?#%2F", ".."} {
		a := w.paid()
		a.refund(id, 5000, paidByHand).is(http.StatusOK)
		for _, click := range together(3, func(int) reply { return a.takeRefundBack(id) }) {
			click.is(http.StatusOK)
		}
		require.Equal(t, "true", a.takeRefundBack(id).is(http.StatusOK).Header.Get("Idempotent-Replayed"))
		a.takeRefundBack("another").is(http.StatusNotFound)
		a.recorded("charge 15000", "refund -5000 by hand", "correction 5000 by hand")
		a.emitted("payment.completed", "refund.completed", "refund.taken_back")
		a.hasOpenCases()
	}
}

func TestBouncedRefund_IsReportedOnceAndShownUntilItsCaseIsResolved(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.waiting()
	w.succeedsAtGateway(w.gateway.Deposit(a.key))
	w.pass(time.Minute)
	bouncing := withAccount.with(object{"reason": faketoss.Bounces})
	first := a.refund("r1", 15_000, bouncing).is(http.StatusOK)
	w.passInSteps(2*time.Hour, 30*time.Minute)
	a.sync().is(http.StatusOK)
	buyerSeesBounce := func() bool {
		return decode[wire.Payment](a.asBuyer(get, "/payments/"+a.id, nil).is(http.StatusOK)).RefundBounced
	}
	require.True(t, buyerSeesBounce())
	require.True(t, a.read().Refunds[0].Bounced)
	require.Equal(t, first.Body, a.refund("r1", 15_000, bouncing).is(http.StatusOK).Body)

	a.resolve("noted").is(http.StatusOK)
	a.sync().is(http.StatusOK)
	require.False(t, buyerSeesBounce())
	a.emitted("payment.waiting_for_deposit", "payment.completed", "refund.completed", "refund.bounced")
}

func TestTakeBack_DoesNotEnlargeAFullRefundThatIsBeingConfirmed(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a, by := w.paid(), w.staff(actor.Support)
	a.refund("r1", 5000, paidByHand).is(http.StatusOK)
	submit := func(step, amount string) screen {
		return by.post(a.path("/refund?after=1"), "step", step, "scope", "all", "amount", amount, "reason", "파손")
	}
	require.Contains(t, submit("", "").html, `name="amount" value="10000"`)
	a.takeRefundBack("r1").is(http.StatusOK)
	submit("confirm", "10000").is(http.StatusBadRequest)
	a.ends("PAID", 15_000)
}
