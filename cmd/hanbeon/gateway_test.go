package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/web/wire"
)

func TestGateway_PausesAfterAsking(t *testing.T) {
	t.Parallel()
	o := newOperator(t, map[string]string{"PAYMENT_METHODS": "card,tosspay"})
	require.Contains(t, o.answering("n\n", exitFailed, "gateway", "pause", "toss"), "buyers cannot choose them: tosspay.")
	require.Regexp(t, `toss +test +no call on record +- +- +card`, o.types(0, "gateway"))
	o.answering("네\n", 0, "gateway", "pause", "Toss Payments", "--reason", "결제창 장애")
	require.Regexp(t, `toss +test +paused by API key on-call at .* KST: 결제창 장애 +- +- +card, tosspay`, o.types(0, "gateway", "list"))
	_, err := o.Reconcile()
	require.NoError(t, err)
	require.Regexp(t, `warning +pauses +toss was paused`, o.types(0, "doctor"))
	require.Contains(t, o.types(0, "gateway", "resume", "TOSS"), "toss is not paused")
	require.Contains(t, o.types(exitUsage, "gateway", "pause", "inicis"), "must be one of [toss nicepay kakaopay]")
}

func TestRestore_ReadsPastedPaymentKeys(t *testing.T) {
	t.Parallel()
	named, err := restoreCmd{Payments: []string{"KakaoPay=T1, \"T2\"\r\nT3\t", "카카오페이=T4"}}.namedPayments()
	require.NoError(t, err)
	require.Equal(t, []wire.NamedPayment{
		{Gateway: "kakaopay", PaymentKey: "T1"}, {Gateway: "kakaopay", PaymentKey: "T2"}, {Gateway: "kakaopay", PaymentKey: "T3"}, {Gateway: "kakaopay", PaymentKey: "T4"},
	}, named)
	_, err = restoreCmd{Payments: []string{"T1,T2"}}.namedPayments()
	require.ErrorContains(t, err, "an equals sign")
}
