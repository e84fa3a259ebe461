package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/web/wire"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// deposited returns an attempt whose deposit hanbeon has seen, a minute after the account was issued.
func (w *world) deposited() *attempt {
	w.t.Helper()
	c := w.waiting()
	w.clock.Advance(time.Minute)
	w.succeedsAtGateway(w.gateway.Deposit(c.key))
	c.sync().is(http.StatusOK)
	return c
}

func TestAbandonDeposit_TheNewAttemptHasTimeOfItsOwn(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		abandon := object{"abandonDeposit": true}
		c, slow := w.waiting(), w.waiting()
		w.pass(31 * time.Minute)
		c.prepare(abandon).is(http.StatusOK)

		// Here reconcile closes the account, and the buyer's retry comes after that.
		slow.inject(fakepg.LostRequest, fakepg.OpCancel)
		slow.prepare(abandon).is(http.StatusGatewayTimeout)
		w.pass(time.Minute)
		slow.prepare(abandon).is(http.StatusOK)

		w.pass(20 * time.Minute)
		c.authenticate().confirm().is(http.StatusOK)
		c.ends("PAID", price)
		w.pass(10 * time.Minute)
		slow.ends("EXPIRED")
	})
}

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
		c := w.deposited()
		w.succeedsAtGateway(w.gateway.ReverseDeposit(c.key))
		c.injectAlways(fakepg.Fail, fakepg.OpLookUp)
		c.refund("r1", price, withAccount).is(http.StatusServiceUnavailable)
		require.Zero(t, c.calls(fakepg.OpCancel))
		w.gateway.Heal()
		c.refund("r1", price, withAccount).is(http.StatusGone, "awaiting_deposit")

		// This one is undone after the look-up, with the refund on its way.
		c = w.deposited()
		late := c.inject(fakepg.Late, fakepg.OpCancel)
		refund := inBackground(func() reply { return c.refund("r1", price, withAccount) })
		<-late.Struck
		w.succeedsAtGateway(w.gateway.ReverseDeposit(c.key))
		late.Release()
		require.Equal(t, "DEPOSIT_REVERSED", refund().is(http.StatusUnprocessableEntity, "refund_refused").Problem().GatewayCode)
		c.ends("OPEN", price, -price)
		c.recorded("charge 15000", "deposit_reversal -15000")
	})
}

func TestAudit_CountsOnlyTheDepositThatStands(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		seen, unseen, undone, neverSeen := w.deposited(), w.deposited(), w.deposited(), w.waiting()
		w.clock.Advance(time.Minute)
		w.succeedsAtGateway(w.gateway.Deposit(neverSeen.key))
		for _, c := range []*attempt{seen, unseen, undone, neverSeen} {
			w.succeedsAtGateway(w.gateway.ReverseDeposit(c.key))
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

func TestDepositWithinSeconds_BoundsWhatTheBrowserAskedFor(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		for90Days := func(p *fakepg.Purchase) { p.Method, p.ValidSeconds = fakepg.VirtualAccount, 90*24*3600 }
		isClosed := func(c *attempt) {
			_, err := w.gateway.Deposit(c.key)
			require.Error(t, err, "the account still takes money")
		}
		for within, terms := range map[time.Duration]object{7 * day: {}, time.Hour: {"depositWithinSeconds": 3600}} {
			c := w.order(terms, object{"expiresInSeconds": 60}).authenticate(for90Days)
			require.WithinDuration(t, w.clock.Now().Add(within), decode[wire.Confirmed](c.confirm().is(http.StatusOK)).Account.DueAt, 0)
			w.pass(within - time.Second)
			c.ends("WAITING_FOR_DEPOSIT")
			w.pass(time.Second)
			c.ends("EXPIRED")
			isClosed(c)
		}

		c := w.order(object{"depositWithinSeconds": 0}).authenticate(for90Days)
		require.Equal(t, "DEPOSIT_NOT_ALLOWED", c.confirm().is(http.StatusPaymentRequired).Problem().GatewayCode)
		isClosed(c)
		c.authenticate().confirm().is(http.StatusOK)

		for _, seconds := range []int64{-1, 90*24*3600 + 1, 1 << 62} {
			refusal := w.call(post, "/orders", orderBody().with(object{"depositWithinSeconds": seconds})).is(http.StatusBadRequest)
			require.Contains(t, refusal.Problem().Detail, "depositWithinSeconds")
		}
		w.call(post, "/orders", orderBody().with(object{"reference": c.Reference})).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
	})
}

func TestDeposit_WithNoWebhookIsFoundWithinAnHour(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.waiting()
		w.pass(5 * day)
		w.succeedsAtGateway(w.gateway.Deposit(c.key))
		// A minute is left for reconcile's schedule.
		w.pass(59 * time.Minute)
		c.ends("PAID", price)
		require.Equal(t, 3, c.calls(fakepg.OpLookUp))
	})
}
