package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
)

// In these flows a restore coincides with a fault. The simulator's restore worlds meet such flows too.

func TestRestore_AFailedLookUpDoesNotSayThatARefundWasNeverPaid(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.paid()
		saved := w.backUp()
		a.refund("r1", 5000).is(http.StatusOK)
		w.restoreFrom(saved)

		a.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
		a.refund("r1", 5000).is(http.StatusGatewayTimeout)
		w.gateway.Heal()
		// No check has run, so this request both imports the refund and gives it its id.
		a.refund("r1", 5000).is(http.StatusOK)
		w.finishRestore()
		a.refund("r1", 5000).is(http.StatusOK)
		a.ends("PARTIALLY_REFUNDED", price, -5000)
	})
}

func TestRestore_AnAmbiguousRefundKeepsTheHold(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	w.gateway.SetQuirks(fakenicepay.HidesReason)
	a := w.paid()
	a.inject(fakepg.Crash, fakepg.OpCancel)
	a.refund("r1", 3000).is(http.StatusInternalServerError)
	saved := w.backUp() // the dead function still holds the lock, so r1 is unsettled in the backup
	w.clock.Advance(lockLease)
	a.refund("r1", 3000).is(http.StatusOK)
	a.refund("r2", 3000).is(http.StatusOK)
	w.restoreFrom(saved)
	w.clock.Advance(watchFor)

	// Either cancel could be r1, so neither is recorded, and r2 cannot get its id back yet.
	require.Contains(t, w.checkRestore().Unrecorded.First[0].Detail, `refund "r1" is not settled`)
	a.refund("r2", 3000).is(http.StatusConflict)
	w.tryToFinishRestore().is(http.StatusGone, "needs_review")

	a.resolveCase(len(a.read().Cases), "returned").is(http.StatusOK)
	require.Empty(t, w.checkRestore().Blocker)
	a.refund("r2", 3000).is(http.StatusOK)
	w.tryToFinishRestore().is(http.StatusOK)
	a.refund("r2", 3000).is(http.StatusOK)
	a.ends("PARTIALLY_REFUNDED", price, -3000, -3000)
}

func TestRestore_RecordsAnAccountThatWasEmptiedInTheLostInterval(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		saved := w.backUp()
		closed, refunded := w.waiting(), w.waiting()
		w.call(post, closed.path("/cancel"), nil).is(http.StatusOK)
		w.clock.Advance(time.Minute)
		w.succeedsAtGateway(w.gateway.Deposit(refunded.key))
		refunded.sync().is(http.StatusOK)
		toBank := toAccount("20", "1234567890", "예금주")
		refunded.refund("r1", price, toBank).is(http.StatusOK)
		w.restoreFrom(saved)

		require.Empty(t, w.checkRestore().Unrecorded.First)
		refunded.refund("r1", price, toBank).is(http.StatusOK)
		w.finishRestore()
		refunded.ends("REFUNDED", price, -price)
		report, _ := w.audit(today)
		require.Empty(t, report.Differences)
	})
}

func TestRestore_AnAccountThatTheBuyerGaveUpDoesNotDisplaceTheirPayment(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	s := w.order()
	account := s.authenticate(byAccount)
	account.inject(fakepg.Crash, fakepg.OpApprove)
	account.confirm().is(http.StatusInternalServerError)
	saved := w.backUp()

	// The account cannot be closed, so its attempt is abandoned and the buyer pays by card.
	s.injectAlways(fakepg.LostRequest, fakepg.OpCancel)
	w.passInSteps(2*stuckAfter, stuckAfter)
	byCard := s.authenticate()
	byCard.confirm().is(http.StatusOK)
	w.gateway.Heal()
	w.restoreFrom(saved)

	w.finishRestore()
	w.pass(5 * time.Minute)
	s.ends("PAID", price)
	byCard.confirm().is(http.StatusOK)
}

func TestRestore_ARenewalGoesToTheSubscriptionThatFellDueForIt(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	weekly := object{"interval": "week"}
	card := w.registered()
	left := card.subscribe(weekly)
	w.tick(24 * time.Hour)
	stayed := card.subscribe(weekly)
	w.tick(24 * time.Hour)
	moved := w.member(weekly)
	saved := w.backUp()

	left.cancel("period_end").is(http.StatusOK)
	moved.change("/card", object{"cardId": card.CardID}).is(http.StatusOK)
	w.tickInSteps(7*24*time.Hour, 24*time.Hour)
	ofMoved := moved.latest().OrderNo + "_1"
	w.restoreFrom(saved)

	// Both charges have the card, the name and the price of the subscription that was canceled.
	status := w.checkRestore()
	require.Equal(t, 1, status.Unrecorded.Count)
	require.Equal(t, ofMoved, status.Unrecorded.First[0].PGOrderID)
	require.Zero(t, w.checkRestore(object{"renewals": object{ofMoved: moved.id}}).Unrecorded.Count)
	left.cancel("period_end").is(http.StatusOK)
	w.finishRestore()
	w.tick(time.Hour)
	require.EqualValues(t, 5*fee, w.gateway.Entries("").Net(), "three joins and two renewals")
	require.Len(t, stayed.read().Periods, 2)
	require.Len(t, left.read().Periods, 1)
}

func TestRestore_ARequestDoesNotEndASubscriptionThatOnlyLooksOverdue(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	weekly := object{"interval": "week"}
	renewed := w.member(weekly)
	w.tick(24 * time.Hour)
	resumed := w.member(weekly)
	resumed.cancel("period_end").is(http.StatusOK)
	saved := w.backUp()

	resumed.change("/resume", nil).is(http.StatusOK)
	w.tick(6 * 24 * time.Hour)
	w.restoreFrom(saved)
	w.tick(24 * time.Hour)

	// One member cancels before their lost renewal is recorded. The other's period has ended during the hold.
	renewed.cancel("period_end").is(http.StatusOK)
	resumed.change("/resume", nil).is(http.StatusOK)
	w.finishRestore()
	w.tick(time.Hour)
	for _, m := range []*membership{renewed, resumed} {
		require.Equal(t, "ACTIVE", string(m.read().Status))
	}
	require.EqualValues(t, 4*fee, w.gateway.Entries("").Net())
}

func TestRestore_AFailedChargeDoesNotEndAJoinThatWasPaidInTheLostInterval(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	card := w.registered()
	lost := w.injectFaultAlways(fakepg.LostRequest, fakepg.OpCharge)
	m := card.subscribe()
	<-lost.Struck
	require.NotEmpty(t, m.read().OpenCharge)
	saved := w.backUp()

	w.pass(31 * time.Minute)
	w.gateway.Heal()
	w.tick(time.Hour)
	m.hasStatusAndCharges("ACTIVE", "03-14")
	w.tick(2 * 24 * time.Hour)
	w.restoreFrom(saved)
	w.pass(time.Minute)
	require.Empty(t, m.read().OpenCharge)
	w.finishRestore()
	w.tick(time.Hour)
	m.hasStatusAndCharges("ACTIVE", "03-14")
}

func TestRestore_ALostJoinDoesNotTakeThePeriodOfAnotherSubscription(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	weekly := object{"interval": "week"}
	card := w.registered()
	earlier := card.subscribe(weekly)
	saved := w.backUp()

	w.tick(7 * 24 * time.Hour)
	renewal := earlier.latest()
	w.tick(24 * time.Hour)
	card.subscribe(weekly)
	w.restoreFrom(saved)

	renewal.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
	require.Equal(t, 2, w.checkRestore().Unrecorded.Count, "the join's charge must wait for the renewal's")
	w.gateway.Heal()
	w.checkRestore()
	require.Zero(t, w.checkRestore().Unrecorded.Count)
	require.Equal(t, renewal.OrderNo, earlier.latest().OrderNo)
}

func TestRestore_AChargeIsAOneOffOnlyOnceThePeriodIsRecordedAsPaid(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.member(object{"interval": "week"})
	saved := w.backUp()
	w.tick(7 * 24 * time.Hour)
	joined := w.member().latest()
	w.restoreFrom(saved)

	// The first check matches the renewal, but cannot know that the match will be stored.
	left := w.checkRestore().Unrecorded.First
	require.Len(t, left, 1)
	require.Equal(t, "waiting", string(left[0].State))
	require.Zero(t, w.checkRestore().Unrecorded.Count)
	joined.ends("PAID", fee)
}
