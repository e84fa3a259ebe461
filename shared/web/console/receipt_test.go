package console

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit/source"
)

func TestNumberFault_ExplainsEveryFault(t *testing.T) {
	t.Parallel()
	faults := source.Constants(t, "NumberFault", "../../payments/cashreceipt")
	require.Len(t, numberFaults, len(faults))
	for _, fault := range faults {
		for _, l := range []language{korean, english} {
			require.NotEmpty(t, l.numberFault(payment.CashReceiptPersonal, cashreceipt.NumberError{Fault: cashreceipt.NumberFault(fault)}), fault)
		}
	}
}

// The lists split the sales by when they were paid, and each row shows a deadline. The two must agree.
func TestMissingReceipts_AreInTimeUntilTheirDeadline(t *testing.T) {
	t.Parallel()
	midnight := time.Date(2090, 2, 27, 0, 0, 0, 0, clock.KST).UTC()
	for _, paidAt := range []time.Time{midnight.Add(-time.Second), midnight, midnight.Add(9 * time.Hour)} {
		deadline := payment.ReceiptDeadline(paidAt).UTC()
		require.False(t, paidAt.Before(payment.ReceiptInTimeFrom(deadline)), paidAt)
		require.True(t, paidAt.Before(payment.ReceiptInTimeFrom(deadline.Add(time.Second))), paidAt)
	}
}
