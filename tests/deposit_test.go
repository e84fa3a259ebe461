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

func TestDeposit_ReversalAndDepositAgainWithNoWebhook(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().authenticate(byAccount)
		issued := a.confirm().is(http.StatusOK)
		said := decode[wire.Confirmed](issued)
		require.Equal(t, "WAITING_FOR_DEPOSIT", string(said.Status))
		require.Equal(t, "우리은행", said.Account.Bank)
		require.True(t, said.Account.DueAt.Equal(w.clock.Now().AddDate(0, 0, 7)))
		require.True(t, said.ApprovedAt.IsZero())
		a.prepare().is(http.StatusGone, "awaiting_deposit")
		a.refund("r1", 1).is(http.StatusGone, "awaiting_deposit")
		w.pass(24 * time.Hour)
		a.ends("WAITING_FOR_DEPOSIT")

		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		w.pass(55 * time.Minute)
		a.ends("PAID", price)
		require.WithinDuration(t, w.clock.Now().Add(5*time.Minute), a.events().Events[1].Data.ReversibleUntil, 0)

		w.pass(time.Minute)
		w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
		w.pass(4 * time.Minute)
		a.ends("WAITING_FOR_DEPOSIT", price, -price)

		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		w.pass(time.Minute)
		a.ends("PAID", price, -price, price)
		a.emitted("payment.waiting_for_deposit", "payment.completed", "payment.deposit_reversed", "payment.completed")
		require.Equal(t, issued.Body, a.confirm().Body)
	})
}

func TestDeposit_IsFoundAtOnceByWebhook(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		a.ends("PAID", price)
	}, withWebhooks)
}

func TestAccount_Closes(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		closed := func(a *attempt, status, code string) {
			_, err := w.gateway.Deposit(a.key)
			require.Error(t, err, "the account still takes money")
			a.is("FAILED")
			require.Equal(t, status, string(a.read().Status))
			require.Equal(t, code, a.read().Attempts[0].GatewayCode)
		}
		a := w.waiting()
		w.call(post, a.path("/cancel"), nil).is(http.StatusOK)
		closed(a, "CANCELED", "ORDER_CANCELED")

		a = w.waiting()
		a.prepare(object{"abandonDeposit": true}).is(http.StatusOK)
		closed(a, "OPEN", "DEPOSIT_ABANDONED")

		a = w.waiting()
		a.inject(fakepg.LostRequest, fakepg.OpCancel)
		w.call(post, a.path("/cancel"), nil).is(http.StatusGatewayTimeout, "outcome_unknown")
		w.pass(time.Minute)
		closed(a, "CANCELED", "ORDER_CANCELED")

		a = w.waiting()
		w.pass(7 * 24 * time.Hour)
		closed(a, "EXPIRED", "DEPOSIT_DEADLINE_PASSED")
		w.pass(watchFor)
		require.Zero(t, w.pass(watchFor).Due)
	})
}

func TestAccount_ADepositRacingTheCloseWins(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		a.prepare(object{"abandonDeposit": true}).is(http.StatusGone, "order_paid")
		require.Zero(t, a.calls(fakepg.OpCancel))
		a.ends("PAID", price)

		// The next deposit comes after the look-up, while the cancel is on its way.
		a = w.waiting()
		closing := a.inject(fakepg.Late, fakepg.OpCancel)
		cancel := inBackground(func() reply { return w.call(post, a.path("/cancel"), nil) })
		<-closing.Struck
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		closing.Release()
		cancel().is(http.StatusGone, "order_paid")
		a.ends("PAID", price)
	})
}

func TestAccount_IssuedAfterTheNetCancelIsClosed(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a, land := w.landLate(byAccount)
		land()
		w.pass(5 * time.Minute)
		_, err := w.gateway.Deposit(a.key)
		require.Error(t, err)
		a.emitted("payment.net_canceled")
	})
}

func TestDeposit_RefundNeedsAnAccountThatIsThenErased(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		w.pass(time.Minute)
		require.Contains(t, a.refund("r1", 5000).is(http.StatusBadRequest).Problem().Detail, "refundAccount")

		account := toAccount("88", "110-222-333444", "예금주")
		a.inject(fakepg.LostRequest, fakepg.OpCancel)
		a.refund("r1", 5000, account).is(http.StatusGatewayTimeout)
		require.NotContains(t, string(w.call(get, a.path(""), nil).Body), "333444")
		w.pass(time.Minute) // reconcile resends it, with the stored account
		a.ends("PARTIALLY_REFUNDED", price, -5000)

		stored, err := testkit.TablesOver(w.store).Orders.Get(t.Context(), a.OrderNo)
		require.NoError(t, err)
		require.Nil(t, stored.Refunds[0].Account)
		require.NotContains(t, string(a.refund("r1", 5000, account).is(http.StatusOK).Body)+w.log.String(), "333444")
	})
}

func TestDeposit_ARefundPaidAfterItWasGivenUpRaisesAnAlarm(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		w.pass(time.Minute)
		late := a.inject(fakepg.Late, fakepg.OpCancel)
		refund := inBackground(func() reply {
			return a.refund("r1", 5000, withAccount)
		})
		<-late.Struck
		w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
		w.clock.Advance(gatewayTimeout)
		refund().is(http.StatusUnprocessableEntity, "refund_refused")

		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		w.pass(10 * time.Minute)
		w.pass(10 * time.Minute)
		late.Release()
		w.pass(15 * time.Minute)
		a.ends("PARTIALLY_REFUNDED", price, -price, price, -5000)
		a.hasOpenCases("late_refund")
	})
}

// After the late refund, NICEPAY shows the account as cancelled. An account that was never funded looks the same.
func TestDeposit_MadeAgainAndEmptiedByALateRefundIsRecorded(t *testing.T) {
	onEveryVariant(t, func(_ *testing.T, w *world) {
		a := w.deposited()
		late := a.inject(fakepg.Late, fakepg.OpCancel)
		refund := inBackground(func() reply { return a.refund("r1", price, withAccount) })
		<-late.Struck
		w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
		w.clock.Advance(gatewayTimeout)
		refund().is(http.StatusUnprocessableEntity, "refund_refused")

		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		late.Release()
		w.pass(15 * time.Minute)
		a.ends("REFUNDED", price, -price, price, -price)
		a.recorded("charge 15000", "deposit_reversal -15000", "charge 15000", "refund -15000")
		a.hasOpenCases("late_refund")
	})
}

// hanbeon cannot return a deposit by itself, because only the buyer knows which bank account it should go to.
func TestDeposit_OnANetCancelledAttemptIsOneCase(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.order().authenticate(byAccount)
		a.inject(fakepg.Crash, fakepg.OpApprove)
		a.confirm()
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		a.injectAlways(fakepg.LostRequest, "")
		w.pass(stuckAfter)
		w.pass(watchFor)
		a.hasOpenCases("overdue")
		w.gateway.Heal()
		w.passInSteps(4*day, day)
		a.hasOpenCases("stray_money")

		w.call(post, a.path("/cases/2/resolve"), object{"finding": "paid_by_hand", "operator": "finance", "reason": "계좌이체로 반환"}).is(http.StatusOK)
		a.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
		a.hasOpenCases()
	})
}

func TestDeposit_BringsItsCashReceiptAndItsTime(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().authenticate(byAccount, withWindowReceipt)
		first := a.confirm().is(http.StatusOK).Body
		require.Zero(t, a.read().PaidAt)

		w.Wait()
		w.clock.Advance(time.Hour)
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		require.NotEmpty(t, a.read().Attempts[0].Details.CashReceipt)
		require.WithinDuration(t, w.Now(), a.read().PaidAt, time.Second)
		require.Equal(t, first, a.confirm().Body, "confirm's answer is frozen")

		w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
		a.sync().is(http.StatusOK)
		require.Zero(t, a.read().PaidAt)
		require.Nil(t, a.read().Attempts[0].Details.CashReceipt)
	}, withWebhooks)
}

func TestAbandonDeposit_TheNewAttemptHasTimeOfItsOwn(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		abandon := object{"abandonDeposit": true}
		a, slow := w.waiting(), w.waiting()
		w.pass(31 * time.Minute)
		a.prepare(abandon).is(http.StatusOK)

		// Here reconcile closes the account, and the buyer's retry comes after that.
		slow.inject(fakepg.LostRequest, fakepg.OpCancel)
		slow.prepare(abandon).is(http.StatusGatewayTimeout)
		w.pass(time.Minute)
		slow.prepare(abandon).is(http.StatusOK)

		w.pass(20 * time.Minute)
		a.authenticate().confirm().is(http.StatusOK)
		a.ends("PAID", price)
		w.pass(10 * time.Minute)
		slow.ends("EXPIRED")
	})
}

func TestAbandonDeposit_DoesNotKeepAnOrderAliveForEver(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.waiting()
		deadline := a.read().Attempts[0].Account.DueAt
		w.pass(deadline.Sub(w.Now()) - time.Hour)
		a.prepare(object{"abandonDeposit": true}).is(http.StatusOK)
		a.authenticate(byAccount).confirm().is(http.StatusOK)
		require.WithinDuration(t, deadline, a.read().Attempts[2].Account.DueAt, 0)
		w.pass(time.Hour)
		a.ends("EXPIRED")
	})
}

func TestDepositWithinSeconds_BoundsWhatTheBrowserAskedFor(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		for90Days := func(p *fakepg.Purchase) { p.Method, p.ValidSeconds = fakepg.VirtualAccount, 90*24*3600 }
		isClosed := func(a *attempt) {
			_, err := w.gateway.Deposit(a.key)
			require.Error(t, err, "the account still takes money")
		}
		for within, terms := range map[time.Duration]object{7 * day: {}, time.Hour: {"depositWithinSeconds": 3600}} {
			a := w.order(terms, object{"expiresInSeconds": 60}).authenticate(for90Days)
			require.WithinDuration(t, w.clock.Now().Add(within), decode[wire.Confirmed](a.confirm().is(http.StatusOK)).Account.DueAt, 0)
			w.pass(within - time.Second)
			a.ends("WAITING_FOR_DEPOSIT")
			w.pass(time.Second)
			a.ends("EXPIRED")
			isClosed(a)
		}

		a := w.order(object{"depositWithinSeconds": 0}).authenticate(for90Days)
		require.Equal(t, "DEPOSIT_NOT_ALLOWED", a.confirm().is(http.StatusPaymentRequired).Problem().GatewayCode)
		isClosed(a)
		a.authenticate().confirm().is(http.StatusOK)

		for _, seconds := range []int64{-1, 90*24*3600 + 1, 1 << 62} {
			refusal := w.call(post, "/orders", orderBody().with(object{"depositWithinSeconds": seconds})).is(http.StatusBadRequest)
			require.Contains(t, refusal.Problem().Detail, "depositWithinSeconds")
		}
		w.call(post, "/orders", orderBody().with(object{"reference": a.Reference})).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
	})
}

func TestDeposit_WithNoWebhookIsFoundWithinAnHour(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.waiting()
		w.pass(5 * day)
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		// A minute is left for reconcile's schedule.
		w.pass(59 * time.Minute)
		a.ends("PAID", price)
		require.Equal(t, 3, a.calls(fakepg.OpLookUp))
	})
}
