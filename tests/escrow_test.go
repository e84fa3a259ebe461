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
func (c *attempt) escrowIs(status string, parcels ...string) {
	c.t.Helper()
	c.Wait()
	require.EqualValues(c.t, status, c.read().Escrow.Status)
	c.hasParcels(parcels...)
}

func TestEscrow_IsDeliveredOnceForEachProductAndThenConfirmed(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.order().confirmedWith(byTransfer, inEscrow, func(p *fakepg.Purchase) { p.EscrowProducts = 2 })
	require.True(t, c.read().Attempts[0].Details.Escrow)
	require.False(t, decode[wire.Confirmed](c.confirm()).Details.Escrow, "confirm's answer gains no field")
	c.refund("r1", 1000).is(http.StatusUnprocessableEntity, "escrow_forbids_refund")
	require.Zero(t, c.calls(fakepg.OpCancel))

	c.registerDelivery("비둘기", "6891-2345-6789").is(http.StatusBadRequest)
	c.registerDelivery("CJ", "6.89123E+11").is(http.StatusBadRequest)
	c.registerDelivery("NOSUCH", "6891-2345-6789").is(http.StatusUnprocessableEntity, "delivery_refused")
	lost := c.inject(fakepg.LostReply, fakepg.OpDelivery)
	c.registerDelivery("cj 대한통운", "6891-2345-6789").is(http.StatusGatewayTimeout)
	requireStruck(t, lost)
	c.registerDelivery("cj 대한통운", "6891-2345-6789").is(http.StatusOK)
	require.True(t, c.registerDelivery("CJ", "6891 2345 6789").is(http.StatusOK).Replayed())
	c.escrowIs("IN_PROGRESS", "CJ 689123456789", "CJ 689123456789")
	c.registerDelivery("한진", "1111222233").is(http.StatusOK)

	w.passInSteps(8*24*time.Hour, 24*time.Hour) // no webhook is sent, and the buyer's silence confirms
	c.escrowIs("CONFIRMED", "HJ 1111222233", "HJ 1111222233")
	c.registerDelivery("CJ", "689123456789").is(http.StatusUnprocessableEntity, "escrow_state")
	c.refund("r1", 1000).is(http.StatusOK)
	c.ends("PARTIALLY_REFUNDED", price, -1000)
	c.emitted("payment.completed", "escrow.confirmed", "refund.completed")
	c.hasOpenCases()
	w.pass(24 * time.Hour)
	require.Zero(t, w.pass(30*24*time.Hour).Due, "the polling has ended")
}

// partlyDelivered returns an escrow of three products, of which only the first has its delivery.
func (w *world) partlyDelivered() *attempt {
	w.t.Helper()
	c := w.order().confirmedWith(byTransfer, inEscrow, func(p *fakepg.Purchase) { p.EscrowProducts = 3 })
	lost := c.inject(fakepg.LostReply, fakepg.OpDelivery)
	c.registerDelivery("CJ", "689123456789").is(http.StatusGatewayTimeout)
	requireStruck(w.t, lost)
	return c
}

func TestEscrow_IsNotCalledDeliveredWhileAProductWasRefused(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.partlyDelivered()
	refusal := c.inject(fakepg.Decline, fakepg.OpDelivery)
	c.registerDelivery("CJ", "689123456789").is(http.StatusUnprocessableEntity, "delivery_refused")
	requireStruck(t, refusal)
	w.pass(time.Hour)
	c.registerDelivery("CJ", "689123456789").is(http.StatusOK)
	c.escrowIs("IN_PROGRESS", "CJ 689123456789", "CJ 689123456789", "CJ 689123456789")
}

func TestEscrow_AParcelThatCannotBeCorrectedHoldsUpNoOtherProduct(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.partlyDelivered()
	w.pass(fakepg.TransitTime)
	c.registerDelivery("HJ", "1111222233").is(http.StatusUnprocessableEntity, "delivery_refused")
	c.escrowIs("IN_PROGRESS", "CJ 689123456789", "HJ 1111222233", "HJ 1111222233")
}

func TestEscrow_ThatIsNetCancelledWaitsForNoSettlementRow(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order().authenticate(byTransfer, inEscrow)
		crash := c.inject(fakepg.Crash, fakepg.OpApprove)
		c.confirm()
		requireStruck(t, crash)
		w.pass(stuckAfter)
		c.ends("OPEN", price, -price)
		require.True(t, c.read().Attempts[0].Details.Escrow)

		c = w.order().authenticate(byTransfer, inEscrow)
		crash = c.inject(fakepg.Crash, fakepg.OpApprove)
		c.confirm()
		requireStruck(t, crash)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, price))
		w.pass(stuckAfter)
		require.True(t, c.read().Attempts[0].Details.Escrow, "the console had cancelled it before the first look-up")
	})
}

func TestEscrow_ABuyersRequestToCancelIsAcceptedByARefund(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", withWebhooks)
	c := w.order().confirmedWith(byAccount, inEscrow)
	c.escrowIs("AWAITING_DEPOSIT")
	c.registerDelivery("CJ", "689123456789").is(http.StatusGone, "awaiting_deposit")
	w.succeedsAtGateway(w.gateway.Deposit(c.key))
	c.escrowIs("IN_PROGRESS")

	w.succeedsAtGateway(w.gateway.RequestEscrowCancel(c.key))
	c.escrowIs("CANCEL_REQUESTED")
	c.hasOpenCases("escrow_cancel_requested")
	c.registerDelivery("CJ", "689123456789").is(http.StatusUnprocessableEntity, "escrow_state")
	c.refund("r1", price, withAccount).is(http.StatusOK)
	c.escrowIs("CANCELED")
	c.hasOpenCases()
	c.emitted("payment.waiting_for_deposit", "payment.completed", "escrow.cancel_requested", "refund.completed")
}

func TestEscrow_WithNoDeliveryForAWeekIsListedForAPerson(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.order().confirmedWith(byTransfer, inEscrow)
	w.pass(6 * 24 * time.Hour)
	c.hasOpenCases()
	w.pass(25 * time.Hour)
	c.hasOpenCases("escrow_undelivered")
	w.succeedsAtGateway(w.gateway.ConsoleDelivery(c.key))
	w.pass(7 * time.Hour)
	c.hasOpenCases()
}

func TestEscrow_ThatTheAPICannotReachIsLeftToTheGatewaysConsole(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	c := w.order().confirmedWith(byTransfer, inEscrow)
	c.escrowIs("UNTRACKED")
	c.registerDelivery("CJ", "689123456789").is(http.StatusUnprocessableEntity, "register_at_gateway")
	c.refund("r1", 1000).is(http.StatusUnprocessableEntity, "escrow_forbids_refund")
	require.Zero(t, c.calls(fakepg.OpCancel))
	c.refund("r1", price).is(http.StatusOK)
	c.escrowIs("CANCELED")
}

func TestEscrow_IsReadFromTheGatewaysReply(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.gateway.SetQuirks(fakepg.EscrowNotContracted)
		c := w.order().confirmedWith(byTransfer, inEscrow)
		require.Nil(t, c.read().Escrow)
		c.registerDelivery("CJ", "689123456789").is(http.StatusUnprocessableEntity, "not_escrow")
		c.refund("r1", 1000).is(http.StatusOK)
	})
}
