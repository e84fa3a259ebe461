package payment_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

func TestCheckPayable(t *testing.T) {
	t.Parallel()
	canceled := func(t *testing.T) *story { return unpaid(t).must((*payment.Order).Close).must((*payment.Order).Close) }
	unrecorded := func(t *testing.T) *story {
		return unpaid(t).do(func(o *payment.Order, at clock.Moment) {
			o.OpenCase(payment.Case{Kind: payment.CaseUnrecordedPayment}, at)
		})
	}
	for name, test := range map[string]struct {
		from setup
		want apperr.Code
	}{
		"open":                       {unpaid, ""},
		"after a decline":            {declined, ""},
		"past its time":              {later(unpaid, 30*time.Minute), apperr.CodeOrderExpired},
		"in progress, past its time": {later(started, time.Hour), apperr.CodeInProgress},
		"canceled":                   {canceled, apperr.CodeOrderCanceled},
		"waiting for a deposit":      {waiting, apperr.CodeAwaitingDeposit},
		"paid":                       {paid, apperr.CodeOrderPaid},
		"refunded":                   {then(paid, charged(0, untaggedCancel("a", price))), apperr.CodeOrderRefunded},
		"an unrecorded payment":      {unrecorded, apperr.CodeNeedsReview},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := test.from(t)
			requireCode(t, test.want, s.CheckPayable(s.at.Now))
		})
	}
}

func TestExpire_OnlyAnOpenOrderWhoseTimeIsUp(t *testing.T) {
	t.Parallel()
	require.Equal(t, payment.OrderOpen, unpaid(t).after(30*time.Minute-1).do((*payment.Order).Expire).Status())
	require.Equal(t, payment.OrderExpired, unpaid(t).after(30*time.Minute).do((*payment.Order).Expire).Status())
	require.Equal(t, payment.OrderProcessing, started(t).after(time.Hour).do((*payment.Order).Expire).Status())
}

func TestPrepare_TakesTwentyAttempts(t *testing.T) {
	t.Parallel()
	s := unpaid(t)
	require.NoError(t, s.Prepare("gateway", false, "first", s.at))
	for range 19 {
		require.NoError(t, s.Prepare("gateway", false, "", s.at))
	}
	requireCode(t, apperr.CodeTooManyAttempts, s.Prepare("gateway", false, "", s.at))
	require.Equal(t, attemptID, s.AttemptByPrepareKey("first").PGOrderID)
	require.Nil(t, s.AttemptByPrepareKey(""))
}

func TestCheckSameTerms_IgnoresTheLifetime(t *testing.T) {
	t.Parallel()
	terms := validTerms()
	terms.Lifetime = time.Minute
	require.NoError(t, unpaid(t).CheckSameTerms(terms))
	terms.Amount++
	require.ErrorContains(t, unpaid(t).CheckSameTerms(terms), "free again")
	require.ErrorContains(t, paid(t).CheckSameTerms(terms), "keeps its reference")
}

func TestAcceptsToken(t *testing.T) {
	t.Parallel()
	require.True(t, unpaid(t).AcceptsToken("ct_token"))
	require.False(t, unpaid(t).AcceptsToken("ct_other"))
	require.False(t, (&payment.Order{}).AcceptsToken(""))
}

func TestOrderNumbers(t *testing.T) {
	t.Parallel()
	require.Equal(t, "SHOP-261231090000-1A2B", payment.NewOrderNo("SHOP", epoch, 0x1a2b))
	prefix, day := payment.SplitOrderNo(orderNo)
	require.Equal(t, "SHOP", prefix)
	require.Equal(t, "2026-12-31", day)
	for pgOrderID, want := range map[string]string{attemptID: orderNo, orderNo: "", orderNo + "_x": "", "LEGACY_1": ""} {
		got, ok := payment.OrderNoOf(pgOrderID)
		require.Equal(t, want, got, pgOrderID)
		require.Equal(t, want != "", ok, pgOrderID)
	}
}

func TestCutTag(t *testing.T) {
	t.Parallel()
	for tagged, want := range map[string]struct{ reason, ref string }{
		"파손" + payment.Tag("A_1_r1"):                {"파손", "A_1_r1"},
		"파손 [hanbeon:fake]" + payment.Tag("A_1_r1"): {"파손 [hanbeon:fake]", "A_1_r1"},
		"파손 [hanbeon:cut off":                       {"파손 [hanbeon:cut off", ""},
	} {
		reason, ref := payment.CutTag(tagged)
		require.Equal(t, want.reason, reason)
		require.Equal(t, want.ref, ref)
	}
	require.Equal(t, "A_1", payment.AttemptOfRef("A_1_r1"))
}

func TestDetails_Sanitized(t *testing.T) {
	t.Parallel()
	type details = payment.Details
	for name, test := range map[string]struct{ shown, want details }{
		"a whole card number":  {details{Kind: "card", CardNumber: "1234-5678-9012-3456"}, details{Kind: "card", CardNumber: "123456******3456"}},
		"a masked card number": {details{Kind: "card", CardNumber: "12345678****3456"}, details{Kind: "card", CardNumber: "12345678****3456"}},
		"impossible numbers":   {details{Installments: new(100), Discount: price + 1}, details{Kind: "other"}},
		"a wallet's code":      {details{Kind: "easy_pay", EasyPayProvider: "Apple Pay"}, details{Kind: "easy_pay", EasyPayProvider: "애플페이"}},
		"an unknown wallet":    {details{Kind: "easy_pay", EasyPayProvider: "새페이"}, details{Kind: "easy_pay", EasyPayProvider: "새페이"}},
		"parts that add up": {
			details{Kind: "easy_pay", CardAmount: price - 3, WalletAmount: 2, PointAmount: 1},
			details{Kind: "easy_pay", CardAmount: price - 3, WalletAmount: 2, PointAmount: 1},
		},
		"parts that fall short": {details{Kind: "easy_pay", CardAmount: price - 2, PointAmount: 1}, details{Kind: "easy_pay"}},
		"a negative part":       {details{Kind: "easy_pay", CardAmount: -1, PointAmount: price + 1}, details{Kind: "easy_pay"}},
		"parts that overflow":   {details{Kind: "easy_pay", CardAmount: 1<<63 - 1, WalletAmount: 1<<63 - 1, PointAmount: price + 2}, details{Kind: "easy_pay"}},
		"a receipt's script URL": {
			details{Kind: "transfer", CashReceipt: &payment.CashReceipt{IssueNumber: "1", URL: "javascript:alert(1)"}},
			details{Kind: "transfer", CashReceipt: &payment.CashReceipt{IssueNumber: "1"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.Equal(t, &test.want, test.shown.Sanitized(price, false))
		})
	}
}
