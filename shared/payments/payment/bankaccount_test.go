package payment_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/payments/payment"
)

func TestMaskedAccount_KeepsOnlyTheBankAndTheLastDigits(t *testing.T) {
	t.Parallel()
	for number, want := range map[string]payment.MaskedAccount{"1002-123-456789": "020:6789", "12345": "020:45", "1": "020:"} {
		masked := payment.NewBankAccount("우리", number, "예금주").Masked()
		require.Equal(t, want, masked)
		require.Equal(t, "우리은행", masked.BankName())
	}
}
