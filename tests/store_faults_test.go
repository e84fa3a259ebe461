package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

func TestStoreFaults_AtEveryWriteChangeNothing(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]awsFault{"reply lost": appliedButUnanswered, "throttled": throttled, "conflict": conflicted} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, w *world) {
				// The SDK tries each request three times, so a fault that fires four times reaches hanbeon's own code.
				var timesFired []func() int
				injectOnWrite := func(text string) { timesFired = append(timesFired, w.aws.inject(4, writing(text), fault)) }
				injectOnWrite("OPEN")
				s := w.order()
				w.aws.heal()
				injectOnWrite("READY")
				a := s.authenticate()
				require.Equal(t, s.OrderNo+"_1", a.id)

				w.aws.heal()
				injectOnWrite("IN_PROGRESS")
				injectOnWrite("payment.completed")
				require.False(t, a.confirm().is(http.StatusOK).Replayed())
				w.aws.heal()
				injectOnWrite("IN_PROGRESS")
				injectOnWrite("refund.completed")
				a.refund("r1", 5000).is(http.StatusOK)

				a.ends("PARTIALLY_REFUNDED", price, -5000)
				a.emitted("payment.completed", "refund.completed")
				require.Equal(t, 2, a.calls(fakepg.OpApprove, fakepg.OpCancel))
				for i, struck := range timesFired {
					require.GreaterOrEqual(t, struck(), 3, "fault %d did not outlast the SDK's three tries", i)
				}
			})
		})
	}
}

func TestStoreFaults_NoIntentNoCall(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().authenticate()
		w.aws.inject(always, awsCall.writes, conflicted)
		a.confirm().is(http.StatusServiceUnavailable, "unavailable")
		require.Empty(t, w.gateway.Calls(""))
		w.aws.heal()
		a.confirm().is(http.StatusOK)

		struck := w.aws.inject(always, writing("IN_PROGRESS"), denied)
		require.False(t, a.refund("r1", 5000).Final())
		require.Positive(t, struck())
		w.aws.heal()
		a.ends("PAID", price)

		// A net-cancel must not be sent before NET_CANCELING is stored. Until then, a retry could still complete the payment.
		a = w.order().authenticate()
		a.inject(fakepg.LostReply, fakepg.OpApprove)
		if w.isToss() { // at NICEPAY, the net-cancel needs no look-up first
			a.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
		}
		struck = w.aws.inject(always, writing("NET_CANCELING"), denied)
		a.confirm().is(http.StatusGatewayTimeout)
		w.pass(stuckAfter)
		require.Positive(t, struck())
		require.Zero(t, a.calls(fakepg.OpCancel, fakepg.OpNetCancel))
	})
}

func TestStoreFaults_AnApprovalThatCannotBeRecordedIsNotReportedPaid(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.order().authenticate()
		w.aws.inject(always, writing("COMPLETED"), denied)
		a.confirm().is(http.StatusGatewayTimeout, "outcome_unknown")
		w.pass(stuckAfter)
		a.ends("OPEN", price, -price)
	})
}

func TestStoreFaults_APhase1WhoseReplyIsLostIsKnownBehindAnotherWrite(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().authenticate()
		struck := w.aws.inject(1, writing("IN_PROGRESS"), func(call awsCall, send func() (*http.Response, error)) (*http.Response, error) {
			defer a.rewrite(func(o *payment.Order) { o.WriteID = "another writer's" })
			return appliedButUnanswered(call, send)
		})
		a.confirm().is(http.StatusOK)
		require.Equal(t, 1, struck())
		a.ends("PAID", price)
	})
}

func TestStoreFaults_ACashReceiptIsStoredWithItsOrderBeforeItIsSent(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().confirmedWith(byTransfer)
		struck := w.aws.inject(always, writing("RECEIPT#"), denied)
		require.False(t, a.issueReceipt("c1").Final())
		require.Positive(t, struck())
		a.receiptsStand("")

		w.aws.heal()
		w.clock.Advance(time.Minute)
		sent, accepted := w.aws.inject(4, writing(`"SENT"`), appliedButUnanswered), w.aws.inject(4, writing(`"ACCEPTED"`), appliedButUnanswered)
		a.issueReceipt("c1").is(http.StatusOK)
		require.GreaterOrEqual(t, min(sent(), accepted()), 3, "the faults must outlast the SDK's three tries")
		require.Equal(t, 1, a.calls(fakepg.OpReceiptIssue))
		a.receiptsStand("hanbeon PENDING 15000", price)
	})
}
