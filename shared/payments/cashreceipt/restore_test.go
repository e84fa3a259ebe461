package cashreceipt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

func (s *story) adopt(rows ...cashreceipt.Row) {
	s.t.Helper()
	s.facts.Restore = 5000
	s.Adopt(rows, s.facts, s.at)
	s.save()
	require.False(s.t, s.MayLackSlips(s.facts))
}

func TestAdopt_TakesALaterSlipInPlaceOfAnUnansweredIssue(t *testing.T) {
	t.Parallel()
	for number, wantID := range map[string]string{"01012345678": "r1", "01099998888": "restored:2", "010****5678": "restored:2"} {
		s := requested(t, lister)
		s.send(lost)
		s.adopt(cashreceipt.Row{Ref: secondSlip, Amount: 10_000, Type: personal, Number: number})
		s.sendsNothing()
		s.shows(payment.ReceiptPending, 10_000)
		require.Equal(t, wantID, s.shown().ID, number)
	}
}

func TestAdopt_RepeatsAWholeCancelThatFailedUnderANewRef(t *testing.T) {
	t.Parallel()
	s := confirmed(t, lister)
	failed := cancelRow(10_000, payment.ReceiptFailed)
	failed.Ref = firstSlip
	s.adopt(failed)
	call := s.next()
	require.Equal(t, firstSlip+"x5001", call.Ref)
	require.True(t, call.Whole)
}

func TestSplitRef_TakesOnlyASlipsOrderID(t *testing.T) {
	t.Parallel()
	for ref, want := range map[string]bool{"A_1_c12": true, "A_1": false, "A_1_c": false, "A_1_c01": false, "A_1_c1x1": false} {
		_, _, ok := cashreceipt.SplitRef(ref)
		require.Equal(t, want, ok, ref)
	}
}
