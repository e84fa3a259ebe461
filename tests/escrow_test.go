package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

func (s *sale) registerDelivery(courier, trackingNumber string) reply {
	s.t.Helper()
	return s.call(post, s.path("/delivery"), object{"courier": courier, "trackingNumber": trackingNumber})
}

// escrowIs asserts the status of the order's escrow, and the parcels that the gateway has for it.
func (a *attempt) escrowIs(status string, parcels ...string) {
	a.t.Helper()
	a.Wait()
	require.EqualValues(a.t, status, a.read().Escrow.Status)
	a.hasParcels(parcels...)
}

func TestEscrow_IsDeliveredOnceForEachProductAndThenConfirmed(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.order().confirmedWith(byTransfer, inEscrow, func(p *fakepg.Purchase) { p.EscrowProducts = 2 })
	require.True(t, a.read().Attempts[0].Details.Escrow)
	require.False(t, decode[wire.Confirmed](a.confirm()).Details.Escrow, "confirm's answer gains no field")
	a.refund("r1", 1000).is(http.StatusUnprocessableEntity, "escrow_forbids_refund")
	require.Zero(t, a.calls(fakepg.OpCancel))

	a.registerDelivery("비둘기", "6891-2345-6789").is(http.StatusBadRequest)
	a.registerDelivery("CJ", "6.89123E+11").is(http.StatusBadRequest)
	a.registerDelivery("NOSUCH", "6891-2345-6789").is(http.StatusUnprocessableEntity, "delivery_refused")
	lost := a.inject(fakepg.LostReply, fakepg.OpDelivery)
	a.registerDelivery("cj 대한통운", "6891-2345-6789").is(http.StatusGatewayTimeout)
	requireStruck(t, lost)
	a.registerDelivery("cj 대한통운", "6891-2345-6789").is(http.StatusOK)
	require.True(t, a.registerDelivery("CJ", "6891 2345 6789").is(http.StatusOK).Replayed())
	a.escrowIs("IN_PROGRESS", "CJ 689123456789", "CJ 689123456789")
	a.registerDelivery("한진", "1111222233").is(http.StatusOK)

	w.passInSteps(8*24*time.Hour, 24*time.Hour) // no webhook is sent, and the buyer's silence confirms
	a.escrowIs("CONFIRMED", "HJ 1111222233", "HJ 1111222233")
	a.registerDelivery("CJ", "689123456789").is(http.StatusUnprocessableEntity, "escrow_state")
	a.refund("r1", 1000).is(http.StatusOK)
	a.ends("PARTIALLY_REFUNDED", price, -1000)
	a.emitted("payment.completed", "escrow.confirmed", "refund.completed")
	a.hasOpenCases()
	w.pass(24 * time.Hour)
	require.Zero(t, w.pass(30*24*time.Hour).Due, "the polling has ended")
}

func TestEscrow_ARetryDoesNotRepeatADeliveryThatIsStillRunning(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.gateway.SetQuirks(fakepg.AcceptsSecondDelivery)
	a := w.order().confirmedWith(byTransfer, inEscrow)
	register := func() reply { return a.registerDelivery("CJ", "689123456789") }

	slow := a.inject(fakepg.Late, fakepg.OpDelivery)
	first := inBackground(register)
	<-slow.Struck
	w.clock.Advance(9 * time.Minute)
	first().is(http.StatusInternalServerError) // the function has timed out
	a.inject(fakepg.Throttle, fakepg.OpDelivery)
	register().is(http.StatusGatewayTimeout)
	register() // the gateway says that it is busy, or takes this call in place of the first
	slow.Release()

	register().is(http.StatusOK)
	a.escrowIs("IN_PROGRESS", "CJ 689123456789")
}

func TestEscrow_ADeliveryThatWasRefusedCanBeSentAgainAtOnce(t *testing.T) {
	t.Parallel()
	a := start(t, "toss").order().confirmedWith(byTransfer, inEscrow)
	a.inject(fakepg.Decline, fakepg.OpDelivery)
	a.registerDelivery("CJ", "689123456789").is(http.StatusUnprocessableEntity, "delivery_refused")
	a.registerDelivery("CJ", "689123456789").is(http.StatusOK)
	a.escrowIs("IN_PROGRESS", "CJ 689123456789")
}

// partlyDelivered returns an escrow of three products, of which only the first has its delivery.
func (w *world) partlyDelivered() *attempt {
	w.t.Helper()
	a := w.order().confirmedWith(byTransfer, inEscrow, func(p *fakepg.Purchase) { p.EscrowProducts = 3 })
	lost := a.inject(fakepg.LostReply, fakepg.OpDelivery)
	a.registerDelivery("CJ", "689123456789").is(http.StatusGatewayTimeout)
	requireStruck(w.t, lost)
	return a
}

func TestEscrow_IsNotCalledDeliveredWhileAProductWasRefused(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.partlyDelivered()
	refusal := a.inject(fakepg.Decline, fakepg.OpDelivery)
	a.registerDelivery("CJ", "689123456789").is(http.StatusUnprocessableEntity, "delivery_refused")
	requireStruck(t, refusal)
	w.pass(time.Hour)
	a.registerDelivery("CJ", "689123456789").is(http.StatusOK)
	a.escrowIs("IN_PROGRESS", "CJ 689123456789", "CJ 689123456789", "CJ 689123456789")
}

func TestEscrow_AParcelThatCannotBeCorrectedHoldsUpNoOtherProduct(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.partlyDelivered()
	w.pass(fakepg.TransitTime)
	a.registerDelivery("HJ", "1111222233").is(http.StatusUnprocessableEntity, "delivery_refused")
	a.escrowIs("IN_PROGRESS", "CJ 689123456789", "HJ 1111222233", "HJ 1111222233")
}

func TestEscrow_ThatIsNetCancelledWaitsForNoSettlementRow(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().authenticate(byTransfer, inEscrow)
		crash := a.inject(fakepg.Crash, fakepg.OpApprove)
		a.confirm()
		requireStruck(t, crash)
		w.pass(stuckAfter)
		a.ends("OPEN", price, -price)
		require.True(t, a.read().Attempts[0].Details.Escrow)

		a = w.order().authenticate(byTransfer, inEscrow)
		crash = a.inject(fakepg.Crash, fakepg.OpApprove)
		a.confirm()
		requireStruck(t, crash)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, price))
		w.pass(stuckAfter)
		require.True(t, a.read().Attempts[0].Details.Escrow, "the console had cancelled it before the first look-up")
	})
}

func TestEscrow_ABuyersRequestToCancelIsAcceptedByARefund(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", withWebhooks)
	a := w.order().confirmedWith(byAccount, inEscrow)
	a.escrowIs("AWAITING_DEPOSIT")
	a.registerDelivery("CJ", "689123456789").is(http.StatusGone, "awaiting_deposit")
	w.succeedsAtGateway(w.gateway.Deposit(a.key))
	a.escrowIs("IN_PROGRESS")

	w.succeedsAtGateway(w.gateway.RequestEscrowCancel(a.key))
	a.escrowIs("CANCEL_REQUESTED")
	a.hasOpenCases("escrow_cancel_requested")
	a.registerDelivery("CJ", "689123456789").is(http.StatusUnprocessableEntity, "escrow_state")
	a.refund("r1", price, withAccount).is(http.StatusOK)
	a.escrowIs("CANCELED")
	a.hasOpenCases()
	a.emitted("payment.waiting_for_deposit", "payment.completed", "escrow.cancel_requested", "refund.completed")
}

func TestEscrow_WithNoDeliveryForAWeekIsListedForAPerson(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	a := w.order().confirmedWith(byTransfer, inEscrow)
	w.pass(6 * 24 * time.Hour)
	a.hasOpenCases()
	w.pass(25 * time.Hour)
	a.hasOpenCases("escrow_undelivered")
	w.succeedsAtGateway(w.gateway.ConsoleDelivery(a.key))
	w.pass(7 * time.Hour)
	a.hasOpenCases()
}

func TestEscrow_ThatTheAPICannotReachIsLeftToTheGatewaysConsole(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	a := w.order().confirmedWith(byTransfer, inEscrow)
	a.escrowIs("UNTRACKED")
	a.registerDelivery("CJ", "689123456789").is(http.StatusUnprocessableEntity, "register_at_gateway")
	a.refund("r1", 1000).is(http.StatusUnprocessableEntity, "escrow_forbids_refund")
	require.Zero(t, a.calls(fakepg.OpCancel))
	a.refund("r1", price).is(http.StatusOK)
	a.escrowIs("CANCELED")
}

func TestEscrow_IsReadFromTheGatewaysReply(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.gateway.SetQuirks(fakepg.EscrowNotContracted)
		a := w.order().confirmedWith(byTransfer, inEscrow)
		require.Nil(t, a.read().Escrow)
		a.registerDelivery("CJ", "689123456789").is(http.StatusUnprocessableEntity, "not_escrow")
		a.refund("r1", 1000).is(http.StatusOK)
	})
}
