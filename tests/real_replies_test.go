package tests

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/korean"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/web/wire"
)

func TestReplies_InAnotherSpellingAreRead(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.gateway.SetQuirks(fakepg.LooseJSON)
		c := w.paid()
		c.refund("r1", 5000).is(http.StatusOK)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 1000))
		require.Contains(t, string(c.webhooks()[0].Body), "15000.0")
		require.EqualValues(t, 6000, c.read().Refunded, "the webhook was not read")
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
	c := w.paid()
	c.refund("r1", 3000).is(http.StatusOK)
	w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 3000))
	w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 3000))
	c.sync().is(http.StatusOK)
	require.EqualValues(t, 9000, c.read().Refunded)

	// A shop can change its version at any time, which gives the same cancels keys or takes them away.
	w.gateway.SetQuirks()
	c.refund("r2", 3000).is(http.StatusOK)
	w.gateway.SetQuirks(faketoss.OldAPIVersion)
	c.sync().is(http.StatusOK)
	c.ends("PARTIALLY_REFUNDED", price, -3000, -3000, -3000, -3000)
	require.Len(t, c.read().Refunds, 4)
	c.hasOpenCases()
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
			c := w.order().authenticate()
			w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpApprove, Code: code})
			require.Equal(t, code, c.confirm().is(http.StatusPaymentRequired, "payment_failed").Problem().GatewayCode)
			c.ends("OPEN")
		}
		c := w.paid()
		for _, code := range codes[w.gateway.Name()].cancel {
			w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCancel, Code: code})
			require.Equal(t, code, c.refund(code, 1000).is(http.StatusUnprocessableEntity, "refund_refused").Problem().GatewayCode)
		}
		c.ends("PAID", price)
	})
}

func TestAnUnlistedCode_IsGivenWhenTheAttemptEndsUnpaid(t *testing.T) {
	const code = "A_CODE_FROM_NEXT_YEAR"
	onEveryVariant(t, func(t *testing.T, w *world) {
		for _, kind := range []fakepg.FaultKind{fakepg.Fail, fakepg.Decline} {
			c := w.order().authenticate()
			said := c.retry(c.confirmThrough(w.addFault(fakepg.Fault{Kind: kind, Op: fakepg.OpApprove, Code: code}))).is(http.StatusPaymentRequired)
			require.Equal(t, code, said.Problem().GatewayCode)
			require.Equal(t, code, c.read().Attempts[0].GatewayCode)
			require.NotEmpty(t, said.Problem().GatewayMessage)
			c.ends("OPEN")
		}

		c := w.order().authenticate()
		w.addFault(fakepg.Fault{Kind: fakepg.FailAfter, Op: fakepg.OpApprove, Code: code})
		c.confirm().is(http.StatusOK)
		require.Empty(t, c.read().Attempts[0].GatewayCode, "a paid attempt shows an error")
	})
}

func TestAnUnlistedCode_IsGivenWhenTheRefundEndsUnpaid(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		c := w.paid()
		w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCancel, Code: "N999"})
		c.refund("r1", 9000).is(http.StatusGatewayTimeout)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 10_000))
		require.Equal(t, "N999", c.refund("r1", 9000).is(http.StatusUnprocessableEntity, "refund_refused").Problem().GatewayCode)
	})
}

func TestNicePay_AnUnsignedFailureFreesTheOrder(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	w.gateway.SetQuirks(fakenicepay.ShowsUnapprovedAsFailed)
	c := w.order().authenticate()
	c.inject(fakepg.Fail, fakepg.OpApprove)
	c.confirm().is(http.StatusPaymentRequired, "payment_failed")
	c.authenticate().confirm().is(http.StatusOK)
	c.ends("PAID", price)
}

func TestToss_ACancelThatIsAbortedFailsItsRefund(t *testing.T) {
	t.Parallel()
	c := start(t, "toss").paid()
	aborts := object{"reason": "파손 " + faketoss.Aborts}
	for range 5 {
		c.refund("r1", 5000, aborts).is(http.StatusGatewayTimeout)
	}
	require.Equal(t, 1, c.calls(fakepg.OpCancel), "a cancel that Toss is working on was sent again")
	c.pass(time.Minute)
	require.Equal(t, "CANCEL_ABORTED", c.refund("r1", 5000, aborts).is(http.StatusUnprocessableEntity, "refund_refused").Problem().GatewayCode)
	c.refund("r2", 5000).is(http.StatusOK)
	c.ends("PARTIALLY_REFUNDED", price, -5000)
}

func TestToss_ARefundThatIsToldLaterIsSentLater(t *testing.T) {
	t.Parallel()
	for _, quirks := range [][]fakepg.Quirk{nil, {fakepg.ForgetsThrottling}} {
		for _, code := range []string{"FORBIDDEN_CONSECUTIVE_REQUEST", "NOT_AVAILABLE_BANK"} {
			w := start(t, "toss")
			w.gateway.SetQuirks(quirks...)
			c := w.paid()
			w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCancel, Code: code, Times: 6})
			for range 3 {
				c.refund("r1", 5000).is(http.StatusGatewayTimeout, "outcome_unknown")
				w.pass(5 * time.Minute)
			}
			w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 1000))
			c.refund("r1", 5000).is(http.StatusOK)
			require.Equal(t, 7, c.calls(fakepg.OpCancel))
			c.ends("PARTIALLY_REFUNDED", price, -1000, -5000)
		}
	}
}

// A new key is safe only if nothing under the old one can still be paid.
func TestToss_ARefundKeepsItsKeyWhileASendIsUnaccountedFor(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.gateway.SetQuirks(fakepg.ForgetsThrottling)
	c := w.paid()
	c.inject(fakepg.LostRequest, fakepg.OpCancel)
	w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCancel, Code: w.gateway.Codes().Later, Times: 4})
	for range 5 {
		c.refund("r1", 5000).is(http.StatusGatewayTimeout)
	}
	c.refund("r1", 5000).is(http.StatusOK)
	require.Equal(t, []string{c.id + "_r1"}, c.cancelIDs())
	c.ends("PARTIALLY_REFUNDED", price, -5000)
}

func TestNicePay_ATagTellsOurCancelFromTheConsoles(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	c := w.paid()
	c.inject(fakepg.Crash, fakepg.OpCancel)
	c.refund("r1", 3000).is(http.StatusInternalServerError)
	w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 3000))
	w.pass(time.Minute)
	c.refund("r1", 3000).is(http.StatusOK)

	// A tag has come back, so a cancel without one is not ours.
	c.inject(fakepg.LostRequest, fakepg.OpCancel)
	c.refund("r2", 2000).is(http.StatusGatewayTimeout)
	w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 2000))
	c.refund("r2", 2000).is(http.StatusOK)
	c.ends("PARTIALLY_REFUNDED", price, -3000, -3000, -2000, -2000)
	c.hasOpenCases()
}

func TestNicePay_ARefundThatLandsAfterAConsoleRefundPassedForItIsRecordedWithACase(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	c := w.paid()
	// NICEPAY has taken the id of the request, and is slow to pay it. So the resend is refused as a duplicate.
	c.inject(fakepg.Fail, fakepg.OpCancel)
	c.refund("r1", 3000).is(http.StatusGatewayTimeout)
	w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 3000))
	c.refund("r1", 3000).is(http.StatusOK)

	// No webhook tells of it, so only the watch can find it.
	ref := c.id + "_r1"
	w.succeedsAtGateway(w.gateway.Cancel(c.key, fakepg.CancelRequest{Amount: new(int64(3000)), Ref: ref, Reason: "파손 [hanbeon:" + ref + "]"}))
	w.passInSteps(5*time.Minute, time.Minute)
	c.ends("PARTIALLY_REFUNDED", price, -3000, -3000)
	c.hasOpenCases("late_refund")
}

func TestNicePay_ACancelOfOursMayLoseItsTag(t *testing.T) {
	t.Parallel()
	w := start(t, "nicepay")
	c := w.paid()
	c.refund("r1", 1000).is(http.StatusOK)
	w.gateway.SetQuirks(fakenicepay.CutsReason)
	c.inject(fakepg.LostReply, fakepg.OpCancel)
	c.refund("r2", 2000, object{"reason": strings.Repeat("파손", 10)}).is(http.StatusGatewayTimeout)
	w.pass(time.Minute)
	w.pass(time.Minute)
	c.refund("r2", 2000, object{"reason": strings.Repeat("파손", 10)}).is(http.StatusOK)
	c.ends("PARTIALLY_REFUNDED", price, -1000, -2000)
	require.Len(t, c.read().Refunds, 2)
}

func TestOrderName_ReachesTheWindowReadable(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		for _, name := range []string{strings.Repeat(" ", 40) + "감귤 3kg", "\u200b\t감귤\r\n\u3000 3kg ", "\u1100\u1161\u11b7\u1100\u1172\u11af 3kg"} {
			request := decode[wire.Prepared](w.order(object{"orderName": name}).prepare().is(http.StatusOK)).Window.Request.(map[string]any)
			require.Equal(t, "감귤 3kg", request[perGateway(w, "orderName", "goodsName")])
		}
	})
}

func TestReturnPage_ReadsAFormInEUCKR(t *testing.T) {
	t.Parallel()
	const message, form = "카드 인증에 실패하였습니다", "application/x-www-form-urlencoded"
	c := start(t, "nicepay").order().authenticate()
	eucKR, err := korean.EUCKR.NewEncoder().String(message)
	require.NoError(t, err)
	// A browser names no character set when it posts a form.
	for _, sent := range [][2]string{{form + "; charset=EUC-KR", eucKR}, {form, eucKR}, {form, message}, {form + ";charset=utf-8", message}} {
		body := url.Values{"authResultCode": {"9991"}, "authResultMsg": {sent[1]}}.Encode()
		page := c.callAs(client.Client{Header: http.Header{"Content-Type": {sent[0]}}}, post, "/return/nicepay/"+c.id+"/"+c.CheckoutToken, []byte(body))
		require.True(t, strings.Contains(string(page.is(http.StatusOK).Body), message), sent[0])
	}
}
