package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/payments/payment"
)

func TestStoreFaults_AtEveryWriteChangeNothing(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]awsFault{"reply lost": appliedButUnanswered, "throttled": throttled, "conflict": conflicted} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, w *world) {
				// Four times outlasts the SDK's own retries.
				var timesFired []func() int
				injectOnWrite := func(text string) { timesFired = append(timesFired, w.aws.inject(4, writing(text), fault)) }
				injectOnWrite("OPEN")
				s := w.order()
				w.aws.heal()
				injectOnWrite("READY")
				c := s.authenticate()
				require.Equal(t, s.OrderNo+"_1", c.id)

				w.aws.heal()
				injectOnWrite("IN_PROGRESS")
				injectOnWrite("payment.completed")
				require.False(t, c.confirm().is(http.StatusOK).Replayed())
				w.aws.heal()
				injectOnWrite("IN_PROGRESS")
				injectOnWrite("refund.completed")
				c.refund("r1", 5000).is(http.StatusOK)

				c.ends("PARTIALLY_REFUNDED", price, -5000)
				c.emitted("payment.completed", "refund.completed")
				require.Equal(t, 2, c.calls(fakepg.OpApprove, fakepg.OpCancel))
				for i, struck := range timesFired {
					require.GreaterOrEqual(t, struck(), 3, "fault %d did not outlast the SDK's three tries", i)
				}
			})
		})
	}
}

func TestStoreFaults_NoIntentNoCall(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order().authenticate()
		w.aws.inject(always, awsCall.writes, conflicted)
		c.confirm().is(http.StatusServiceUnavailable, "unavailable")
		require.Empty(t, w.gateway.Calls(""))
		w.aws.heal()
		c.confirm().is(http.StatusOK)

		struck := w.aws.inject(always, writing("IN_PROGRESS"), denied)
		require.False(t, c.refund("r1", 5000).Final())
		require.Positive(t, struck())
		w.aws.heal()
		c.ends("PAID", price)

		// With policy complete not yet ruled out, a cancel must wait for NET_CANCELING.
		c = w.order().authenticate()
		c.inject(fakepg.LostReply, fakepg.OpApprove)
		c.injectAlways(fakepg.LostRequest, fakepg.OpLookUp)
		struck = w.aws.inject(always, writing("NET_CANCELING"), denied)
		c.confirm().is(http.StatusGatewayTimeout)
		w.pass(stuckAfter)
		require.Positive(t, struck())
		require.Zero(t, c.calls(fakepg.OpCancel, fakepg.OpNetCancel))
	})
}

func TestStoreFaults_AnApprovalThatCannotBeRecordedIsNotReportedPaid(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		c := w.order().authenticate()
		w.aws.inject(always, writing("COMPLETED"), denied)
		c.confirm().is(http.StatusGatewayTimeout, "outcome_unknown")
		w.pass(stuckAfter)
		c.ends("OPEN", price, -price)
	})
}

func TestStoreFaults_APhase1WhoseReplyIsLostIsKnownBehindAnotherWrite(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order().authenticate()
		struck := w.aws.inject(1, writing("IN_PROGRESS"), func(call awsCall, send func() (*http.Response, error)) (*http.Response, error) {
			defer c.rewrite(func(o *payment.Order) { o.WriteID = "another writer's" })
			return appliedButUnanswered(call, send)
		})
		c.confirm().is(http.StatusOK)
		require.Equal(t, 1, struck())
		c.ends("PAID", price)
	})
}

func TestTheLogCheck_FindsASecretWhereverItStands(t *testing.T) {
	t.Parallel()
	for _, line := range []string{`"Bearer some-key"`, "key=" + sandbox.APIKey, "token ct_ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "(" + faketoss.SecretKey, "계좌" + refundAccountNumber} {
		require.NotEmpty(t, secretsIn(line), line)
	}
}

func TestStoreFaults_ACashReceiptIsStoredWithItsOrderBeforeItIsSent(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.order().confirmedWith(byTransfer)
		struck := w.aws.inject(always, writing("RECEIPT#"), denied)
		require.False(t, c.issueReceipt("c1").Final())
		require.Positive(t, struck())
		c.receiptsStand("")

		w.aws.heal()
		w.clock.Advance(time.Minute)
		sent, accepted := w.aws.inject(4, writing(`"SENT"`), appliedButUnanswered), w.aws.inject(4, writing(`"ACCEPTED"`), appliedButUnanswered)
		c.issueReceipt("c1").is(http.StatusOK)
		require.GreaterOrEqual(t, min(sent(), accepted()), 3, "the faults must outlast the SDK's three tries")
		require.Equal(t, 1, c.calls(fakepg.OpReceiptIssue))
		c.receiptsStand("hanbeon PENDING 15000", price)
	})
}
