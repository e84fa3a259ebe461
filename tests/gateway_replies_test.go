package tests

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
)

func TestReplies_InAnotherSpellingAreRead(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.gateway.SetQuirks(fakepg.LooseJSON)
		a := w.paid()
		a.refund("r1", 5000).is(http.StatusOK)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 1000))
		require.Contains(t, string(a.webhooks()[0].Body), "15000.0")
		require.EqualValues(t, 6000, a.read().Refunded, "the webhook was not read")
		_, summary := w.audit(today)
		require.Empty(t, summary.Error)
		require.Equal(t, 3, summary.Matched)
		require.Zero(t, summary.Differences)
	}, withWebhooks)
}

func TestToss_AKeyWithAnOldAPIVersion(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.gateway.SetQuirks(faketoss.OldAPIVersion)
	account := w.waiting().read().Attempts[0].Account
	require.Equal(t, "우리은행", account.Bank)
	require.Equal(t, "20", account.BankCode)

	// The three cancels have one amount and one second, so little tells them apart.
	a := w.paid()
	a.refund("r1", 3000).is(http.StatusOK)
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 3000))
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 3000))
	a.sync().is(http.StatusOK)
	require.EqualValues(t, 9000, a.read().Refunded)

	// A shop can change its version at any time, which gives the same cancels keys or takes them away.
	w.gateway.SetQuirks()
	a.refund("r2", 3000).is(http.StatusOK)
	w.gateway.SetQuirks(faketoss.OldAPIVersion)
	a.sync().is(http.StatusOK)
	a.ends("PARTIALLY_REFUNDED", price, -3000, -3000, -3000, -3000)
	require.Len(t, a.read().Refunds, 4)
	a.hasOpenCases()
}

func TestRefusals_AreToldAtOnce(t *testing.T) {
	codes := map[string]struct{ approve, cancel []string }{
		"toss": {
			[]string{"NOT_SUPPORTED_CARD_TYPE", "MAINTAINED_METHOD", "EXCEEDS_TRANSFER_AMOUNT_MAXIMUM"},
			[]string{"EXCEED_MAX_REFUND_AMOUNT", "NOT_SUPPORTED_REFUND", "NOT_ALLOWED_REFUND_BANK", "INVALID_REFUND_AMOUNT"},
		},
		"nicepay": {[]string{"3051", "3091", "3033", "4116"}, []string{"2024", "2031", "1615"}},
	}
	onBoth(t, func(t *testing.T, w *world) {
		for _, code := range codes[w.gateway.Name()].approve {
			a := w.order().authenticate()
			w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpApprove, Code: code})
			require.Equal(t, code, a.confirm().is(http.StatusPaymentRequired, "payment_failed").Problem().GatewayCode)
			a.ends("OPEN")
		}
		a := w.paid()
		for _, code := range codes[w.gateway.Name()].cancel {
			w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCancel, Code: code})
			require.Equal(t, code, a.refund(code, 1000).is(http.StatusUnprocessableEntity, "refund_refused").Problem().GatewayCode)
		}
		a.ends("PAID", price)
	})
}

func TestAnUnlistedCode_IsGivenWhenTheAttemptEndsUnpaid(t *testing.T) {
	const code = "A_CODE_FROM_NEXT_YEAR"
	onEveryVariant(t, func(t *testing.T, w *world) {
		for _, kind := range []fakepg.FaultKind{fakepg.Fail, fakepg.Decline} {
			a := w.order().authenticate()
			said := a.retry(a.confirmThrough(w.addFault(fakepg.Fault{Kind: kind, Op: fakepg.OpApprove, Code: code}))).is(http.StatusPaymentRequired)
			require.Equal(t, code, said.Problem().GatewayCode)
			require.Equal(t, code, a.read().Attempts[0].GatewayCode)
			require.NotEmpty(t, said.Problem().GatewayMessage)
			a.ends("OPEN")
		}

		a := w.order().authenticate()
		w.addFault(fakepg.Fault{Kind: fakepg.FailAfter, Op: fakepg.OpApprove, Code: code})
		a.confirm().is(http.StatusOK)
		require.Empty(t, a.read().Attempts[0].GatewayCode, "a paid attempt shows an error")
	})
}

func TestAnUnlistedCode_IsGivenWhenTheRefundEndsUnpaid(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid()
		w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCancel, Code: "N999"})
		a.refund("r1", 9000).is(http.StatusGatewayTimeout)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 10_000))
		require.Equal(t, "N999", a.refund("r1", 9000).is(http.StatusUnprocessableEntity, "refund_refused").Problem().GatewayCode)
	})
}

func TestNicePay_AnUnsignedFailureFreesTheOrder(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	w.gateway.SetQuirks(fakenicepay.ShowsUnapprovedAsFailed)
	a := w.order().authenticate()
	a.inject(fakepg.Fail, fakepg.OpApprove)
	a.confirm().is(http.StatusPaymentRequired, "payment_failed")
	a.authenticate().confirm().is(http.StatusOK)
	a.ends("PAID", price)
}

func TestToss_ACancelThatIsAbortedFailsItsRefund(t *testing.T) {
	t.Parallel()
	a := start(t, "toss").paid()
	aborts := object{"reason": "파손 " + faketoss.Aborts}
	for range 5 {
		a.refund("r1", 5000, aborts).is(http.StatusGatewayTimeout)
	}
	require.Equal(t, 1, a.calls(fakepg.OpCancel), "a cancel that Toss is working on was sent again")
	a.pass(time.Minute)
	require.Equal(t, "CANCEL_ABORTED", a.refund("r1", 5000, aborts).is(http.StatusUnprocessableEntity, "refund_refused").Problem().GatewayCode)
	a.refund("r2", 5000).is(http.StatusOK)
	a.ends("PARTIALLY_REFUNDED", price, -5000)
}

func TestToss_ARefundThatIsToldLaterIsSentLater(t *testing.T) {
	t.Parallel()
	for _, quirks := range [][]fakepg.Quirk{nil, {fakepg.ForgetsThrottling}} {
		for _, code := range []string{"FORBIDDEN_CONSECUTIVE_REQUEST", "NOT_AVAILABLE_BANK"} {
			w := start(t, "toss")
			w.gateway.SetQuirks(quirks...)
			a := w.paid()
			w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCancel, Code: code, Times: 6})
			for range 3 {
				a.refund("r1", 5000).is(http.StatusGatewayTimeout, "outcome_unknown")
				w.pass(5 * time.Minute)
			}
			w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 1000))
			a.refund("r1", 5000).is(http.StatusOK)
			require.Equal(t, 7, a.calls(fakepg.OpCancel))
			a.ends("PARTIALLY_REFUNDED", price, -1000, -5000)
		}
	}
}

// A new idempotency key is safe only if no request with the old key can still be paid.
func TestToss_ARefundKeepsItsKeyWhileASendIsUnaccountedFor(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.gateway.SetQuirks(fakepg.ForgetsThrottling)
	a := w.paid()
	a.inject(fakepg.LostRequest, fakepg.OpCancel)
	w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCancel, Code: w.gateway.Codes().Later, Times: 4})
	for range 5 {
		a.refund("r1", 5000).is(http.StatusGatewayTimeout)
	}
	a.refund("r1", 5000).is(http.StatusOK)
	require.Equal(t, []string{a.id + "_r1"}, a.cancelIDs())
	a.ends("PARTIALLY_REFUNDED", price, -5000)
}

func TestNicePay_ATagTellsOurCancelFromTheConsoles(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	a := w.paid()
	a.inject(fakepg.Crash, fakepg.OpCancel)
	a.refund("r1", 3000).is(http.StatusInternalServerError)
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 3000))
	w.pass(time.Minute)
	a.refund("r1", 3000).is(http.StatusOK)

	// NICEPAY has now echoed our tag once. So a cancel without a tag is not ours.
	a.inject(fakepg.LostRequest, fakepg.OpCancel)
	a.refund("r2", 2000).is(http.StatusGatewayTimeout)
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 2000))
	a.refund("r2", 2000).is(http.StatusOK)
	a.ends("PARTIALLY_REFUNDED", price, -3000, -3000, -2000, -2000)
	a.hasOpenCases()
}

func TestNicePay_ARefundThatLandsAfterAConsoleRefundPassedForItIsRecordedWithACase(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	a := w.paid()
	// NICEPAY has taken the id of the request, and is slow to pay it. So the resend is refused as a duplicate.
	a.inject(fakepg.Fail, fakepg.OpCancel)
	a.refund("r1", 3000).is(http.StatusGatewayTimeout)
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 3000))
	a.refund("r1", 3000).is(http.StatusOK)

	// NICEPAY now pays our refund. It sends no webhook, so only the watch's look-ups can find the cancel.
	ref := a.id + "_r1"
	w.succeedsAtGateway(w.gateway.Cancel(a.key, fakepg.CancelRequest{Amount: new(int64(3000)), Ref: ref, Reason: "파손 [hanbeon:" + ref + "]"}))
	w.passInSteps(5*time.Minute, time.Minute)
	a.ends("PARTIALLY_REFUNDED", price, -3000, -3000)
	a.hasOpenCases("late_refund")
}

func TestNicePay_ACancelOfOursMayLoseItsTag(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	a := w.paid()
	a.refund("r1", 1000).is(http.StatusOK)
	w.gateway.SetQuirks(fakenicepay.CutsReason)
	a.inject(fakepg.LostReply, fakepg.OpCancel)
	a.refund("r2", 2000, object{"reason": strings.Repeat("파손", 10)}).is(http.StatusGatewayTimeout)
	w.pass(time.Minute)
	w.pass(time.Minute)
	a.refund("r2", 2000, object{"reason": strings.Repeat("파손", 10)}).is(http.StatusOK)
	a.ends("PARTIALLY_REFUNDED", price, -1000, -2000)
	require.Len(t, a.read().Refunds, 2)
}
