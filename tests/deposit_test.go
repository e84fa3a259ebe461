package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
)

// waiting returns an attempt whose virtual account has been issued.
func (w *world) waiting() *attempt {
	w.t.Helper()
	c := w.order().authenticate(byAccount)
	c.confirm().is(http.StatusOK)
	w.Wait()
	return c
}

func TestDeposit_ReversalAndDepositAgainWithNoWebhook(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order().authenticate(byAccount)
		issued := c.confirm().is(http.StatusOK)
		said := decode[wire.Confirmed](issued)
		require.Equal(t, "WAITING_FOR_DEPOSIT", string(said.Status))
		require.Equal(t, "우리은행", said.Account.Bank)
		require.True(t, said.Account.DueAt.Equal(w.clock.Now().AddDate(0, 0, 7)))
		require.True(t, said.ApprovedAt.IsZero())
		c.prepare().is(http.StatusGone, "awaiting_deposit")
		c.refund("r1", 1).is(http.StatusGone, "awaiting_deposit")
		w.pass(24 * time.Hour)
		c.ends("WAITING_FOR_DEPOSIT")

		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		w.pass(55 * time.Minute)
		c.ends("PAID", price)
		require.WithinDuration(t, w.clock.Now().Add(5*time.Minute), c.events().Events[1].Data.ReversibleUntil, 0)

		w.pass(time.Minute)
		w.succeedsAtGateway(w.gateway.ReverseDeposit(c.key))
		w.pass(4 * time.Minute)
		c.ends("WAITING_FOR_DEPOSIT", price, -price)

		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		w.pass(time.Minute)
		c.ends("PAID", price, -price, price)
		c.emitted("payment.waiting_for_deposit", "payment.completed", "payment.deposit_reversed", "payment.completed")
		require.Equal(t, issued.Body, c.confirm().Body)
	})
}

func TestDeposit_IsFoundAtOnceByWebhook(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		c.ends("PAID", price)
	}, withWebhooks)
}

func TestAccount_Closes(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		closed := func(c *attempt, status, code string) {
			_, err := w.gateway.Deposit(c.key)
			require.Error(t, err, "the account still takes money")
			c.is("FAILED")
			require.Equal(t, status, string(c.read().Status))
			require.Equal(t, code, c.read().Attempts[0].GatewayCode)
		}
		c := w.waiting()
		w.call(post, c.path("/cancel"), nil).is(http.StatusOK)
		closed(c, "CANCELED", "ORDER_CANCELED")

		c = w.waiting()
		c.prepare(object{"abandonDeposit": true}).is(http.StatusOK)
		closed(c, "OPEN", "DEPOSIT_ABANDONED")

		c = w.waiting()
		c.inject(fakepg.LostRequest, fakepg.OpCancel)
		w.call(post, c.path("/cancel"), nil).is(http.StatusGatewayTimeout, "outcome_unknown")
		w.pass(time.Minute)
		closed(c, "CANCELED", "ORDER_CANCELED")

		c = w.waiting()
		w.pass(7 * 24 * time.Hour)
		closed(c, "EXPIRED", "DEPOSIT_DEADLINE_PASSED")
		w.pass(watchFor)
		require.Zero(t, w.pass(watchFor).Due)
	})
}

func TestAccount_ADepositRacingTheCloseWins(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		c.prepare(object{"abandonDeposit": true}).is(http.StatusGone, "order_paid")
		require.Zero(t, c.calls(fakepg.OpCancel))
		c.ends("PAID", price)

		// This one comes after the look-up, with the cancel on its way.
		c = w.waiting()
		closing := c.inject(fakepg.Late, fakepg.OpCancel)
		cancel := inBackground(func() reply { return w.call(post, c.path("/cancel"), nil) })
		<-closing.Struck
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		closing.Release()
		cancel().is(http.StatusGone, "order_paid")
		c.ends("PAID", price)
	})
}

func TestAccount_IssuedAfterTheNetCancelIsClosed(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c, land := w.landLate(byAccount)
		land()
		w.pass(5 * time.Minute)
		_, err := w.gateway.Deposit(c.key)
		require.Error(t, err)
		c.emitted("payment.net_canceled")
	})
}

func TestDeposit_RefundNeedsAnAccountThatIsThenErased(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		w.pass(time.Minute)
		require.Contains(t, c.refund("r1", 5000).is(http.StatusBadRequest).Problem().Detail, "refundAccount")

		account := toAccount("88", "110-222-333444", "예금주")
		c.inject(fakepg.LostRequest, fakepg.OpCancel)
		c.refund("r1", 5000, account).is(http.StatusGatewayTimeout)
		require.NotContains(t, string(w.call(get, c.path(""), nil).Body), "333444")
		w.pass(time.Minute) // reconcile resends it, with the stored account
		c.ends("PARTIALLY_REFUNDED", price, -5000)

		stored, err := testkit.TablesOver(w.store).Orders.Get(t.Context(), c.OrderNo)
		require.NoError(t, err)
		require.Nil(t, stored.Refunds[0].Account)
		require.NotContains(t, string(c.refund("r1", 5000, account).is(http.StatusOK).Body)+w.log.String(), "333444")
	})
}

func TestDeposit_ARefundPaidAfterItWasGivenUpRaisesAnAlarm(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		w.pass(time.Minute)
		late := c.inject(fakepg.Late, fakepg.OpCancel)
		refund := inBackground(func() reply {
			return c.refund("r1", 5000, withAccount)
		})
		<-late.Struck
		w.succeedsAtGateway(w.gateway.ReverseDeposit(c.key))
		w.clock.Advance(gatewayTimeout)
		refund().is(http.StatusUnprocessableEntity, "refund_refused")

		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		w.pass(10 * time.Minute)
		w.pass(10 * time.Minute)
		late.Release()
		w.pass(15 * time.Minute)
		c.ends("PARTIALLY_REFUNDED", price, -price, price, -5000)
		c.hasOpenCases("late_refund")
	})
}

// NICEPAY then shows the account as cancelled, as it does one that was never funded.
func TestDeposit_MadeAgainAndEmptiedByALateRefundIsRecorded(t *testing.T) {
	onEveryVariant(t, func(_ *testing.T, w *world) {
		c := w.deposited()
		late := c.inject(fakepg.Late, fakepg.OpCancel)
		refund := inBackground(func() reply { return c.refund("r1", price, withAccount) })
		<-late.Struck
		w.succeedsAtGateway(w.gateway.ReverseDeposit(c.key))
		w.clock.Advance(gatewayTimeout)
		refund().is(http.StatusUnprocessableEntity, "refund_refused")

		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		late.Release()
		w.pass(15 * time.Minute)
		c.ends("REFUNDED", price, -price, price, -price)
		c.recorded("charge 15000", "deposit_reversal -15000", "charge 15000", "refund -15000")
		c.hasOpenCases("late_refund")
	})
}

// No software can return a deposit: only the buyer knows to which account.
func TestDeposit_OnANetCancelledAttemptIsOneCase(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.order().authenticate(byAccount)
		c.inject(fakepg.Crash, fakepg.OpApprove)
		c.confirm()
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		c.injectAlways(fakepg.LostRequest, "")
		w.pass(stuckAfter)
		w.pass(watchFor)
		c.hasOpenCases("overdue")
		w.gateway.Heal()
		w.passInSteps(4*day, day)
		c.hasOpenCases("stray_money")

		w.call(post, c.path("/cases/2/resolve"), object{"finding": "paid_by_hand", "operator": "finance", "reason": "계좌이체로 반환"}).is(http.StatusOK)
		c.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
		c.hasOpenCases()
	})
}
