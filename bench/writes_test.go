package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

func TestAPaidOrderWithNoBuyerTakesAtMost40WriteUnits(t *testing.T) {
	t.Parallel()
	plain := paidOrderWrites(t.Context(), payment.PayBySamsungPay, wire.Buyer{}).total()
	require.LessOrEqual(t, plain, 40)
	require.Greater(t, paidOrderWrites(t.Context(), "", sampleBuyer).total(), plain, "the meter must see further items")
}
