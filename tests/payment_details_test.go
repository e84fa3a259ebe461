package tests

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

func TestDetails_AreTheSameAtEitherGateway(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		paidBy := func(method fakepg.Method, months int, discount int64) wire.Details {
			a := w.order().authenticate(func(p *fakepg.Purchase) {
				p.Method, p.Installments, p.Discount, p.CashReceipt = method, months, discount, method == fakepg.Transfer
			})
			details := decode[wire.Confirmed](a.confirm().is(http.StatusOK)).Details
			onOrder := a.read().Attempts[0].Details
			onOrder.CardAmount = 0 // only the order has a wallet's split
			require.Equal(t, details, onOrder)
			require.EqualValues(t, method, details.Kind)
			return *details
		}
		card := paidBy(fakepg.Card, 3, 1000)
		require.Equal(t, "신한", card.Issuer)
		require.Equal(t, 3, *card.Installments)
		require.Equal(t, money.Won(1000), card.Discount)
		require.True(t, *card.PartialRefundable)
		require.Regexp(t, `^433012.*\*.* \d{8}$`, card.CardNumber+" "+card.ApprovalNumber)
		require.Equal(t, "카카오페이", paidBy(fakepg.EasyPay, 0, 0).EasyPayProvider)
		transfer := paidBy(fakepg.Transfer, 0, 0)
		require.Equal(t, "KB국민은행", transfer.Issuer)
		require.Equal(t, payment.CashReceiptPersonal, transfer.CashReceipt.Type)
		require.Nil(t, paidBy(fakepg.Phone, 0, 0).Installments)
	})
}
