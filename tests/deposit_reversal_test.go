package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/finance/audit"
)

func TestDeposit_IsWatchedForThreeDays(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		soon, late, kept := w.deposited(), w.deposited(), w.deposited()
		w.passInSteps(6*time.Minute, time.Minute)
		w.succeedsAtGateway(w.gateway.ReverseDeposit(soon.key))
		w.passInSteps(10*time.Minute, time.Minute)
		soon.ends("WAITING_FOR_DEPOSIT", price, -price)

		w.passInSteps(71*time.Hour, time.Hour)
		w.succeedsAtGateway(w.gateway.ReverseDeposit(late.key))
		w.passInSteps(2*time.Hour, time.Hour)
		late.ends("WAITING_FOR_DEPOSIT", price, -price)
		late.recorded("charge 15000", "deposit_reversal -15000")

		require.Less(t, kept.calls(fakepg.OpLookUp), 30)
		require.Zero(t, kept.read().Attempts[0].NextLookAt)
	})
}

func TestDeposit_ThatWasUndoneIsNeverReportedRefunded(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		a := w.deposited()
		w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
		a.injectAlways(fakepg.Fail, fakepg.OpLookUp)
		a.refund("r1", price, withAccount).is(http.StatusServiceUnavailable)
		require.Zero(t, a.calls(fakepg.OpCancel))
		w.gateway.Heal()
		a.refund("r1", price, withAccount).is(http.StatusGone, "awaiting_deposit")

		// The next deposit is undone after the look-up, while the refund is on its way.
		a = w.deposited()
		late := a.inject(fakepg.Late, fakepg.OpCancel)
		refund := inBackground(func() reply { return a.refund("r1", price, withAccount) })
		<-late.Struck
		w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
		late.Release()
		require.Equal(t, "DEPOSIT_REVERSED", refund().is(http.StatusUnprocessableEntity, "refund_refused").Problem().GatewayCode)
		a.ends("OPEN", price, -price)
		a.recorded("charge 15000", "deposit_reversal -15000")
	})
}

func TestAudit_CountsOnlyTheDepositThatStands(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		seen, unseen, undone, neverSeen := w.deposited(), w.deposited(), w.deposited(), w.waiting()
		w.clock.Advance(time.Minute)
		w.succeedsAtGateway(w.gateway.Deposit(neverSeen.key))
		for _, a := range []*attempt{seen, unseen, undone, neverSeen} {
			w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
		}
		seen.sync().is(http.StatusOK)
		w.clock.Advance(20 * time.Minute)
		w.succeedsAtGateway(w.gateway.Deposit(seen.key))
		w.succeedsAtGateway(w.gateway.Deposit(unseen.key))
		w.pass(time.Hour)

		report, summary := w.audit(today)
		totals := audit.Totals{Movements: 2, Charged: 2 * price}
		require.Equal(t, audit.Clean, report.Status, "%+v", report.Differences)
		require.Equal(t, totals, summary.Here, "%+v", report.Differences)
		require.Equal(t, totals, summary.AtGateway, "%+v", report.Differences)
		seen.recorded("charge 15000", "deposit_reversal -15000", "charge 15000")
		unseen.recorded("charge 15000", "deposit_reversal -15000", "charge 15000")
	})
}
